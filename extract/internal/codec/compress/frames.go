package compress

import (
	"encoding/binary"
	"fmt"

	"bindiff/internal/part"
)

// zstd and LZ4 files are both series of frames, and share the skippable kind (RFC 8878, 3.1.2).

func isSkippable(head []byte) bool {
	return len(head) >= 8 && binary.LittleEndian.Uint32(head)&^0xf == 0x184d2a50
}

// afterSkippable returns what follows the skippable frames at the start of head.
func afterSkippable(head []byte) []byte {
	for isSkippable(head) {
		head = head[min(int64(len(head)), 8+int64(binary.LittleEndian.Uint32(head[4:]))):]
	}
	return head
}

// frames calls decode for each frame that sniff accepts, and describes the skippable ones.
func (s *stream) frames(sniff func([]byte) bool, decode func(first bool) error) error {
	count := 0
	for {
		var err error
		switch head := s.peek(8); {
		case isSkippable(head):
			err = s.skippableFrame(head)
		case sniff(head):
			count++
			err = decode(count == 1)
		case s.end == 0:
			return errorAt(0, "no frame starts here")
		default:
			s.derived("frames", count)
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (s *stream) skippableFrame(head []byte) error {
	kind, size := head[0]&0xf, int64(binary.LittleEndian.Uint32(head[4:]))
	data := part.Window(s.src, s.end+8, size)
	if err := s.skip(8 + size); err != nil {
		return err
	}
	switch {
	case kind == 0 && size == 4: // pzstd puts the size of each frame before it
		if s.end == 12 {
			s.setting("encoder", "parallel (a size before each frame)")
		}
	case kind == 0xe && s.end == s.src.Size():
		s.derived("seek table", byteSize(size))
	default:
		s.setting("skippable frame", fmt.Sprintf("type %d", kind))
		for row, err := range hexRows("skipped data", data) {
			if err != nil || len(s.rows) >= maxRows {
				return err
			}
			s.add(row)
		}
	}
	return nil
}
