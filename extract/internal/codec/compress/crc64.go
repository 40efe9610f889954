package compress

import (
	"encoding/binary"
	"hash"
	"hash/crc64"
)

// An xzCRC64Hash is the standard library's CRC-64, with long writes folded first where the
// processor can do that.
type xzCRC64Hash struct{ crc uint64 }

var _ hash.Hash = (*xzCRC64Hash)(nil)

const foldSize = 64

func (h *xzCRC64Hash) Write(p []byte) (int, error) {
	table, rest := crc64.MakeTable(crc64.ECMA), p
	if n := len(p) &^ (foldSize - 1); canFold && n > foldSize {
		// The folded bytes have the same remainder as all that went into them.
		var folded [foldSize]byte
		binary.LittleEndian.PutUint64(folded[:], ^h.crc)
		fold(&folded, p[:n], &foldFactors)
		h.crc, rest = crc64.Update(1<<64-1, table, folded[:]), p[n:]
	}
	h.crc = crc64.Update(h.crc, table, rest)
	return len(p), nil
}

// foldFactors move the two halves of 16 bytes forwards by foldSize. A carry-less product of
// reflected numbers gains a factor of x, hence the 1 less.
var foldFactors = [2]uint64{powerOfX(8*foldSize + 64 - 1), powerOfX(8*foldSize - 1)}

// powerOfX is x to the n, modulo the polynomial, reflected.
func powerOfX(n int) uint64 {
	power := uint64(1) << 63
	for range n {
		power = power>>1 ^ crc64.ECMA*(power&1)
	}
	return power
}

func (h *xzCRC64Hash) Sum(b []byte) []byte { return binary.BigEndian.AppendUint64(b, h.crc) }
func (h *xzCRC64Hash) Reset()              { h.crc = 0 }
func (h *xzCRC64Hash) Size() int           { return crc64.Size }
func (h *xzCRC64Hash) BlockSize() int      { return foldSize }
