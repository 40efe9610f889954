package compress

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// XZ is the .xz format. Section numbers refer to version 1.2 of its specification.
var XZ = &Method{
	Name:     "xz",
	summary:  "xz streams: content, check, filters, dictionary, block layout",
	suffixes: []string{".xz", "", ".txz", ".tar"},
	sniff:    func(head []byte) bool { return bytes.HasPrefix(head, []byte(xzMagic)) },
	decode:   decodeXZ,
	store:    storeXZ,
}

const xzMagic = "\xfd7zXZ\x00"

func decodeXZ(s *stream, w io.Writer) error {
	blocks, scanErr := scanXZ(s)
	for _, b := range blocks {
		if err := b.decode(w, s); err != nil {
			return err
		}
	}
	return scanErr
}

// smallestTask is the least data that is worth a task and a place in the store of its own.
const smallestTask = 256 << 10

func storeXZ(s *stream, d part.Decoder) (part.Blob, error) {
	blocks, scanErr := scanXZ(s)
	var tasks []part.Block
	for len(blocks) > 0 {
		n, size := 0, int64(0)
		for ; n < len(blocks) && size < smallestTask; n++ {
			size += blocks[n].size
		}
		tasks = append(tasks, xzTask(s, blocks[:n], size))
		blocks = blocks[n:]
	}
	data, err := d.DecodeBlocks(tasks)
	return data, cmp.Or(err, scanErr)
}

func xzTask(s *stream, blocks []xzBlock, size int64) part.Block {
	first, last := blocks[0], blocks[len(blocks)-1]
	return part.Block{
		Source:   part.Window(s.src, first.start, last.end-first.start),
		Settings: "xz " + first.check.String(),
		Size:     size,
		Fill: func(w io.Writer) error {
			for _, b := range blocks {
				if err := b.decode(w, s); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// scanXZ finds the blocks and verifies all that lies between them. It goes forwards, through the
// LZMA2 chunk headers, so it needs neither the index nor an intact end. The blocks that it returns
// with an error can still be decoded, the last one perhaps only in part.
func scanXZ(s *stream) (blocks []xzBlock, err error) {
	var streams, padding int64
	for more := true; more && err == nil; more = s.at(xzMagic) {
		streams++
		if blocks, err = scanXZStream(s, blocks); err == nil && s.at("\x00\x00\x00\x00") {
			zeros := zeroRun(s.src, s.end) &^ 3 // section 2.2
			padding, s.end = padding+zeros, s.end+zeros
		}
	}
	if len(blocks) > 0 {
		blocks[0].describe(s)
	}
	// The layout also changes with the length of the data, so it is no finding by itself.
	if len(blocks) > 1 {
		s.derived("blocks", fmt.Sprintf("%d, the first of %s", len(blocks), byteSize(blocks[0].size)))
	} else {
		s.derived("blocks", len(blocks))
	}
	s.derived("streams", streams)
	if padding > 0 {
		s.add(part.Property("stream padding", part.Padding, byteSize(padding)))
	}
	return blocks, err
}

func scanXZStream(s *stream, blocks []xzBlock) ([]xzBlock, error) {
	start, first := s.end, len(blocks)
	header, err := s.next(12) // section 2.1.1
	if err != nil {
		return blocks, err
	}
	flags := header[6:8]
	if string(header[:6]) != xzMagic || !endsWithCRC(header[6:]) || flags[0] != 0 || flags[1] > 0x0f {
		return blocks, errorAt(start, "the stream header is corrupt")
	}
	check := xzCheck(flags[1])
	if start == 0 {
		s.setting("check", check)
	}
	for !s.at("\x00") {
		if err := limits.Check(limits.Members, "blocks", int64(len(blocks))+1, s.limits.Members); err != nil {
			return blocks, err
		}
		block, err := scanXZBlock(s, check)
		if block.data != 0 {
			blocks = append(blocks, block)
		}
		if err != nil {
			return blocks, err
		}
	}

	// The blocks determine every byte of the index (section 4) and the footer (section 2.1.2).
	index := binary.AppendUvarint([]byte{0}, uint64(len(blocks)-first))
	for _, b := range blocks[first:] {
		index = binary.AppendUvarint(index, uint64(b.dataEnd-b.start+check.size()))
		index = binary.AppendUvarint(index, uint64(b.size))
	}
	index = append(index, make([]byte, -len(index)&3)...)
	index = binary.LittleEndian.AppendUint32(index, crc32.ChecksumIEEE(index))
	if err := s.expect(index, "the index does not match the blocks"); err != nil {
		return blocks, err
	}
	fields := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4-1)), flags...)
	footer := append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(fields)), fields...)
	return blocks, s.expect(append(footer, "YZ"...), "the stream footer is corrupt")
}

// expect moves past bytes that are known in advance.
func (s *stream) expect(want []byte, problem string) error {
	start := s.end
	got, err := s.next(int64(len(want)))
	if err == nil && !bytes.Equal(got, want) {
		return errorAt(start, "%s", problem)
	}
	return err
}

func endsWithCRC(data []byte) bool {
	n := len(data) - 4
	return crc32.ChecksumIEEE(data[:n]) == binary.LittleEndian.Uint32(data[n:])
}
