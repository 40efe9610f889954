package compress

import (
	"errors"
	"fmt"
	"io"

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
	for more := true; more; more = sniffBzip2(s.peek(bzip2HeadSize)) {
		if err := skipBzip2Stream(s); err != nil {
			return err
		}
	}
	r, err := bzip2.NewReader(part.NewReader(part.Window(s.src, 0, s.end)), nil)
	if err != nil {
		return err
	}
	err = drain(w, r)
	return s.locate(r.InputOffset, err)
}

// skipBzip2Stream moves past the next end of a stream, or else to the end of the data. An end is a
// magic number at any bit offset, a 32-bit CRC, and padding to a whole byte.
func skipBzip2Stream(s *stream) error {
	const endMagic, magicMask, crcSize = 0x177245385090, 1<<48 - 1, 4
	r := part.NewReader(part.Window(s.src, s.end, s.src.Size()))
	var recent uint64 // the last 8 bytes
	for {
		b, err := r.ReadByte()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		recent, s.end = recent<<8|uint64(b), s.end+1
		for shift := range 8 {
			if recent>>shift&magicMask == endMagic {
				s.end = min(s.end+crcSize, s.src.Size())
				return nil
			}
		}
	}
}
