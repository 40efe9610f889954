package compress

import (
	"fmt"
	"io"
	"slices"

	"github.com/dsnet/compress/bzip2"

	"bindiff/internal/part"
)

// Bzip2 is the .bz2 format.
var Bzip2 = &Method{
	Name:     "bzip2",
	summary:  "bzip2 streams: content, level",
	suffixes: []string{".bz2", "", ".tbz2", ".tar", ".tbz", ".tar"},
	sniff:    sniffBzip2,
	decode:   decodeBzip2,
}

const (
	bzip2BlockMagic = "\x31\x41\x59\x26\x53\x59"
	bzip2EndMagic   = "\x17\x72\x45\x38\x50\x90"
	bzip2HeadSize   = 10
)

func sniffBzip2(head []byte) bool {
	if len(head) < bzip2HeadSize || string(head[:3]) != "BZh" || head[3] < '1' || head[3] > '9' {
		return false
	}
	magic := string(head[4:bzip2HeadSize])
	return magic == bzip2BlockMagic || magic == bzip2EndMagic
}

func decodeBzip2(s *stream, w io.Writer) error {
	if head := s.peek(bzip2HeadSize); sniffBzip2(head) {
		s.setting("level", fmt.Sprintf("-%c (blocks of %[1]c00 kB)", head[3]))
	}
	// The library takes trailing data for damage, so it is given the streams alone.
	var err error
	if s.end, err = lastBzip2End(s.src); err != nil {
		return err
	}
	if s.end == 0 || sniffBzip2(s.peek(bzip2HeadSize)) {
		s.end = s.src.Size() // the last stream is cut
	}
	r, err := bzip2.NewReader(part.NewReader(part.Window(s.src, 0, s.end)), nil)
	if err != nil {
		return err
	}
	err = drain(w, r)
	return s.locate(r.InputOffset, err)
}

// lastBzip2End returns the offset past the last end of a stream, or 0. An end is a magic number at
// any bit offset, a 32-bit CRC, and padding to a whole byte.
func lastBzip2End(src part.Blob) (int64, error) {
	const endMagic, step = 0x177245385090, 64 << 10
	var ahead uint64 // the 8 bytes from the current one
	for end := src.Size(); end > 0; end -= step {
		start := max(0, end-step)
		data, err := part.Read(src, start, end-start)
		if err != nil {
			return 0, err
		}
		for i, b := range slices.Backward(data) {
			ahead = ahead>>8 | uint64(b)<<56
			for shift := range 8 {
				if past := start + int64(i+(shift+80+7)/8); ahead<<shift>>16 == endMagic && past <= src.Size() {
					return past, nil
				}
			}
		}
	}
	return 0, nil
}
