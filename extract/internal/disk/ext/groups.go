package ext

import (
	"fmt"
	"math/bits"
	"slices"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// The offsets of a group descriptor's fields. Each has its upper half at highHalf of that offset.
const (
	blockBitmapAt    = 0x0
	inodeBitmapAt    = 0x4
	inodeTableAt     = 0x8
	freeBlocksAt     = 0xc
	freeInodesAt     = 0xe
	directoriesAt    = 0x10
	groupFlagsAt     = 0x12
	blockBitmapSumAt = 0x18
	inodeBitmapSumAt = 0x1a
	unusedInodesAt   = 0x1c
	groupSumAt       = 0x1e

	inodesUninitialised = 1
	blocksUninitialised = 2
)

var highHalf = map[int]int{
	blockBitmapAt: 0x20, inodeBitmapAt: 0x24, inodeTableAt: 0x28, freeBlocksAt: 0x2c, freeInodesAt: 0x2e,
	directoriesAt: 0x30, unusedInodesAt: 0x32, blockBitmapSumAt: 0x38, inodeBitmapSumAt: 0x3a,
}

// A group is a block group's descriptor.
type group struct {
	at   part.Extent
	data []byte
}

// halves returns the bytes of a field's lower and upper half.
func (g group) halves(off int) (low, high []byte) {
	size := 2
	if off < freeBlocksAt {
		size = 4
	}
	if at, ok := highHalf[off]; ok && at < len(g.data) {
		high = g.data[at : at+size]
	}
	return g.data[off : off+size], high
}

func (g group) field(off int) int64 {
	low, high := g.halves(off)
	return int64(header.Uint(low, le) | header.Uint(high, le)<<(8*len(low)))
}

// take returns a field and clears it.
func (g group) take(off int) int64 {
	value := g.field(off)
	low, high := g.halves(off)
	clear(low)
	clear(high)
	return value
}

func (m *image) readGroups() error {
	count := (m.blocks - m.firstBlock + m.groupBlocks - 1) / m.groupBlocks
	if err := limits.Check(limits.ParseBytes, "bytes of group descriptors", count*m.descriptorSize, m.env.Limits().ParseBytes); err != nil {
		return err
	}
	perBlock := m.blockSize / m.descriptorSize
	for n := range count {
		block := superAt/m.blockSize + 1 + n/perBlock
		if first := n / perBlock * perBlock; first > 0 && m.has("incompatible", incompatMetaGroups) && n/perBlock >= m.super.Int("first meta group") {
			if block = m.firstBlock + first*m.groupBlocks; m.hasSuper(first) {
				block++
			}
		}
		at := part.Extent{Off: block*m.blockSize + n%perBlock*m.descriptorSize, Len: m.descriptorSize}
		data, err := part.Read(m.blob, at.Off, at.Len)
		if err != nil {
			return fmt.Errorf("descriptor of group %d: %w", n, err)
		}
		m.groups = append(m.groups, group{at, data})
	}
	return nil
}

// A bitmap says which of a group's blocks or inodes are in use.
type bitmap struct {
	name                     string
	at, free, sum, unwritten int
}

var bitmaps = []bitmap{
	{"blocks", blockBitmapAt, freeBlocksAt, blockBitmapSumAt, blocksUninitialised},
	{"inodes", inodeBitmapAt, freeInodesAt, inodeBitmapSumAt, inodesUninitialised},
}

func (m *image) bitmapAt(g group, b bitmap) (part.Extent, bool) {
	at := m.span(g.field(b.at), 1)
	return at, g.field(groupFlagsAt)&int64(b.unwritten) == 0 && at == part.Clip(at, m.blob.Size())
}

// groupView has a row for each group's descriptor and bitmaps. Correct checksums are left out, as
// they change with the UUID.
func (m *image) groupView() part.Part {
	view := part.Part{Key: "block groups", Role: part.Derived}
	for _, g := range m.groups {
		view.Shows = append(view.Shows, g.at)
		for _, b := range bitmaps {
			if at, written := m.bitmapAt(g, b); written {
				view.Shows = append(view.Shows, at)
			}
		}
	}
	view.Rows = func(yield func(part.Row, error) bool) {
		for n := range m.groups {
			if row, err := m.groupRow(n); !yield(row, err) || err != nil {
				return
			}
		}
	}
	return view
}

func (m *image) groupRow(n int) (part.Row, error) {
	g := group{data: slices.Clone(m.groups[n].data)}
	var text, wrong string
	if sum := g.take(groupSumAt); sum != m.groupChecksum(n, g.data) {
		wrong += fmt.Sprintf(", wrong checksum %#x", sum)
	}
	for _, b := range bitmaps {
		at, written := m.bitmapAt(g, b)
		free, sum := g.take(b.free), g.take(b.sum)
		text += fmt.Sprintf("%d free %s (bitmap at %d", free, b.name, g.take(b.at))
		if written {
			data, err := part.Read(m.blob, at.Off, at.Len)
			if err != nil {
				return part.Row{}, err
			}
			text += ": " + setBits(data)
			wrong += m.checkBitmap(b, data, free, sum)
		} else if sum != 0 {
			text += fmt.Sprintf(", checksum %#x", sum)
		}
		text += "), "
	}
	text += fmt.Sprintf("%d directories, %d inodes never used, table at %d, flags %#x",
		g.take(directoriesAt), g.take(unusedInodesAt), g.take(inodeTableAt), g.take(groupFlagsAt))
	key := fmt.Sprintf("group %d", n)
	row := part.Keyed(key).Mark(part.Derived, key+": "+text)
	if rest := header.Residue(g.data); rest != "" {
		row = row.Mark(part.Padding, ", other bytes "+rest)
	}
	if wrong != "" {
		row = row.Mark(part.BadChecksum, wrong)
	}
	return row, nil
}

// checkBitmap says where a bitmap disagrees with its descriptor.
func (m *image) checkBitmap(b bitmap, data []byte, free, sum int64) (wrong string) {
	size := m.groupInodes / 8
	if b.at == blockBitmapAt {
		size = m.groupBlocks / 8
		if m.has("read-only", roBigAlloc) {
			size = m.super.Int("clusters per group") / 8
		}
	}
	data = data[:min(size, int64(len(data)))]
	var clearBits, want int64
	for _, v := range data {
		clearBits += int64(bits.OnesCount8(^v))
	}
	if clearBits != free {
		wrong += fmt.Sprintf(", but the bitmap has %d free %s", clearBits, b.name)
	}
	if m.checksums {
		if want = int64(checksum(m.seed, data)); m.descriptorSize == 32 {
			want &= 0xffff
		}
	}
	if sum != want {
		wrong += fmt.Sprintf(", wrong checksum %#x of the bitmap of %s", sum, b.name)
	}
	return wrong
}

// groupChecksum is the right checksum for a descriptor in which that has been cleared.
func (m *image) groupChecksum(n int, descriptor []byte) int64 {
	number := le.AppendUint32(nil, uint32(n))
	if m.checksums {
		return int64(checksum(m.seed, number, descriptor) & 0xffff)
	}
	if !m.has("read-only", roGroupChecksums) {
		return 0
	}
	sum := uint16(0xffff) // CRC-16 with the reflected polynomial 0xa001
	for _, b := range slices.Concat(m.super.Bytes("UUID"), number, descriptor[:groupSumAt], descriptor[groupSumAt+2:]) {
		sum ^= uint16(b)
		for range 8 {
			sum = sum>>1 ^ 0xa001*(sum&1)
		}
	}
	return int64(sum)
}

// setBits lists the ranges of set bits, or sums the bitmap up if they are many.
func setBits(bitmap []byte) string {
	const most = 6
	text, ranges, start := "used", 0, -1
	for i := 0; i <= 8*len(bitmap); i++ {
		set := i < 8*len(bitmap) && bitmap[i/8]>>(i%8)&1 != 0
		if set && start < 0 {
			start = i
		} else if !set && start >= 0 {
			if ranges++; ranges > most {
				return header.SummaryOf(bitmap)
			}
			text, start = text+fmt.Sprintf(" %d-%d", start, i-1), -1
		}
	}
	return text
}
