package compress

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"

	"github.com/pierrec/lz4/v4"

	"bindiff/internal/part"
)

// LZ4 is the LZ4 frame format, with the legacy frames that Linux uses.
var LZ4 = &Method{
	Name:     "lz4",
	summary:  "LZ4 frames, also legacy ones: content, block size, checksums",
	suffixes: []string{".lz4", "", ".tlz4", ".tar"},
	sniff:    func(head []byte) bool { return isLZ4Frame(afterSkippable(head)) },
	decode: func(s *stream, w io.Writer) error {
		return s.frames(isLZ4Frame, func(first bool) error {
			if s.at(lz4LegacyMagic) {
				return decodeLegacyLZ4(s, w, first)
			}
			return decodeLZ4Frame(s, w, first)
		})
	},
}

const (
	lz4Magic       = "\x04\x22\x4d\x18"
	lz4LegacyMagic = "\x02\x21\x4c\x18"
	lz4LegacyBlock = 8 << 20
)

// The flags of a frame descriptor.
const (
	lz4Dictionary    = 1 << 0
	lz4ContentSum    = 1 << 2
	lz4ContentSize   = 1 << 3
	lz4BlockSums     = 1 << 4
	lz4SeparateBlock = 1 << 5
)

func isLZ4Frame(head []byte) bool {
	return bytes.HasPrefix(head, []byte(lz4Magic)) || bytes.HasPrefix(head, []byte(lz4LegacyMagic))
}

func decodeLZ4Frame(s *stream, w io.Writer, first bool) error {
	start := s.end
	header, err := s.next(6)
	if err != nil {
		return err
	}
	flags := header[4]
	if first {
		s.setting("frame", "standard")
		s.setting("checksum", either(flags&lz4ContentSum != 0, "XXH32", "none"))
		s.setting("block checksums", either(flags&lz4BlockSums != 0, "XXH32", "none"))
		s.setting("size in header", either(flags&lz4ContentSize != 0, "yes", "no"))
		// lz4 adapts both of these to a small file.
		s.derived("blocks", either(flags&lz4SeparateBlock != 0, "independent", "linked"))
		s.derived("block size", byteSize(1<<(8+2*(header[5]>>4&7))))
	}
	if flags&lz4Dictionary != 0 {
		return errorAt(start, "the frame needs a dictionary, which is not in the file")
	}
	scanErr := skipLZ4Blocks(s, flags)
	err = drain(w, lz4.NewReader(part.NewReader(part.Window(s.src, start, s.end-start))))
	return cmp.Or(s.locate(start, err), scanErr)
}

// skipLZ4Blocks moves from a frame's two bytes of flags to its end.
func skipLZ4Blocks(s *stream, flags byte) error {
	sizeIf := func(flag byte, size int64) int64 { return int64(min(flags&flag, 1)) * size }
	err := s.skip(sizeIf(lz4ContentSize, 8) + 1)
	for err == nil {
		var header []byte
		if header, err = s.next(4); err != nil {
			break
		}
		size := binary.LittleEndian.Uint32(header)
		if size == 0 {
			return s.skip(sizeIf(lz4ContentSum, 4))
		}
		err = s.skip(int64(size&^(1<<31)) + sizeIf(lz4BlockSums, 4))
	}
	return err
}

// decodeLegacyLZ4 decodes a frame that has no end mark: it ends after a block that is not
// full, or at whatever cannot be a block.
func decodeLegacyLZ4(s *stream, w io.Writer, first bool) error {
	if first {
		s.setting("frame", "legacy")
	}
	s.end += int64(len(lz4LegacyMagic))
	var buffer []byte
	for s.src.Size()-s.end > 4 {
		start := s.end
		header, err := s.next(4)
		if err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint32(header))
		if size <= 0 || size > lz4.CompressBlockBound(lz4LegacyBlock) {
			s.end = start
			break
		}
		block, err := s.next(int64(size))
		if err != nil {
			return err
		}
		if need := min(lz4LegacyBlock, 255*size); need > len(buffer) { // LZ4 cannot expand further
			buffer = make([]byte, need)
		}
		n, err := lz4.UncompressBlock(block, buffer)
		if err != nil {
			return errorAt(start, "the block is corrupt")
		}
		if _, err := w.Write(buffer[:n]); err != nil || n < lz4LegacyBlock {
			return err
		}
	}
	return nil
}
