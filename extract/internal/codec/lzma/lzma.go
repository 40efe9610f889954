// Package lzma decodes raw LZMA and LZMA2 streams, as the LZMA SDK's lzma-specification.txt
// describes them. It exists for speed, since LZMA is most of the time spent on a Debian package.
package lzma

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Params are what a container records about a stream.
type Params struct {
	Properties Properties // unused by LZMA2, which carries its own
	Dictionary int64
	Size       int64 // of the decoded data, or -1 if only an end marker ends it
}

// Properties is the byte that packs the numbers of context bits lc, lp and pb.
type Properties byte

// Default is lc=3, lp=0, pb=2, which every preset uses.
const Default Properties = 0x5d

// Valid reports whether the byte is in range.
func (p Properties) Valid() bool { return p < 9*5*5 }

func (p Properties) split() (lc, lp, pb uint) { return uint(p % 9), uint(p / 9 % 5), uint(p / 45) }

// String is the properties as xz's options spell them.
func (p Properties) String() string {
	lc, lp, pb := p.split()
	return fmt.Sprintf("lc=%d,lp=%d,pb=%d", lc, lp, pb)
}

// HeaderSize is the size of the properties and dictionary size that precede most LZMA streams.
const HeaderSize = 5

// ParseHeader reads the first HeaderSize bytes of header.
func ParseHeader(header []byte, size int64) Params {
	return Params{Properties(header[0]), int64(binary.LittleEndian.Uint32(header[1:])), size}
}

// Check returns a *limits.Exceeded if the dictionary is over the limit.
func (p Params) Check(lim limits.Limits) error {
	return limits.Check(limits.DecoderWindow, "bytes of dictionary", p.Dictionary, lim.DecoderWindow)
}

var (
	errCorrupt   = errors.New("the LZMA data is corrupt")
	errEndMarker = errors.New("the LZMA data ends before its declared size")
	errCut       = fmt.Errorf("the LZMA data is cut short: %w", io.ErrUnexpectedEOF)
)

const (
	inputSize     = 1 << 16 // holds the largest LZMA2 chunk
	longestSymbol = 32      // bounds the input that one symbol takes
)

type decoder struct {
	model
	window
	rc     rangeCoder
	filled uint32 // bytes of input that are valid
	input  [inputSize + longestSymbol]byte
}

// run is the inner loop. Tests replace it, to compare the two that there are.
var run = (*decoder).runFastest

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(w io.Writer, p Params) *decoder {
	d := decoders.Get().(*decoder)
	d.start(w, p)
	return d
}

// finish writes what was decoded, even before an error, and gives the error an offset.
func (d *decoder) finish(off int64, err error) (int64, error) {
	if flushErr := d.flush(); flushErr != nil {
		err = flushErr
	} else if err != nil {
		err = fmt.Errorf("at offset %d: %w", off, err)
	}
	d.out = nil
	decoders.Put(d)
	return off, err
}

// Decode writes the data of the LZMA stream at off to w, and returns the offset of its end. After
// an error, w holds all that came before it.
func Decode(w io.Writer, src part.Blob, off int64, p Params, lim limits.Limits) (end int64, err error) {
	if !p.Properties.Valid() {
		return off, fmt.Errorf("at offset %d: invalid LZMA properties %#x", off, byte(p.Properties))
	}
	if err := p.Check(lim); err != nil {
		return off, err
	}
	d := newDecoder(w, p)
	d.reset(p.Properties)
	d.rc.pos, d.filled = 0, 0
	in := source{src, off, src.Size()}
	err = d.decodeStream(&in, p.Size)
	return d.finish(d.offset(&in), err)
}

func (d *decoder) decodeStream(in *source, size int64) error {
	if err := d.startRange(in); err != nil {
		return err
	}
	if size >= 0 {
		if err := d.decode(in, size); err != nil {
			return err
		}
		if err := d.endRange(); !errors.Is(err, errCorrupt) {
			return err
		}
		// A stream of known size may still have an end marker, and nothing else.
		if _, err := d.room(); err != nil {
			return err
		}
		pos := d.pos
		err := d.step(in, 1)
		d.pos = pos
		if !errors.Is(err, errEndMarker) {
			return errCorrupt
		}
		return d.endRange()
	}
	if err := d.decode(in, 1<<62); !errors.Is(err, errEndMarker) {
		return err
	}
	return d.endRange()
}

// source is the range of a blob that has not been read yet.
type source struct {
	blob     part.Blob
	off, end int64
}

func (d *decoder) offset(in *source) int64 { return in.off - int64(d.filled-min(d.rc.pos, d.filled)) }

// refill moves the unread input to the front and reads more behind it.
func (d *decoder) refill(in *source) error {
	kept := copy(d.input[:], d.input[d.rc.pos:d.filled])
	want := int(min(int64(inputSize-kept), in.end-in.off))
	d.rc.pos, d.filled = 0, uint32(kept)
	if want <= 0 {
		return nil
	}
	n, err := in.blob.ReadAt(d.input[kept:kept+want], in.off)
	in.off += int64(n)
	d.filled += uint32(n)
	if n < want {
		return err
	}
	return nil
}

func (d *decoder) startRange(in *source) error {
	if err := d.refill(in); err != nil {
		return err
	}
	if d.filled < 5 {
		return errCut
	}
	if d.input[0] != 0 {
		return errCorrupt
	}
	d.rc = rangeCoder{width: 1<<32 - 1, code: binary.BigEndian.Uint32(d.input[1:]), pos: 5}
	return nil
}

func (d *decoder) endRange() error {
	d.rc = d.normalize(d.rc)
	switch {
	case d.rc.pos > d.filled:
		return errCut
	case d.rc.code != 0:
		return errCorrupt
	}
	return nil
}

// decode decodes exactly n bytes.
func (d *decoder) decode(in *source, n int64) error {
	for n > 0 {
		room, err := d.room()
		if err != nil {
			return err
		}
		start := d.pos
		err = d.step(in, int(min(int64(room), n)))
		n -= int64(d.pos - start)
		if n < 0 {
			d.pos += int(n)
			return errCorrupt
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// step decodes at least one symbol, and stops at n bytes or near the end of the input buffer. The
// last symbols of the input go one at a time, so that one which reads past the end can be undone.
func (d *decoder) step(in *source, n int) error {
	if d.rc.pos+2*longestSymbol >= d.filled && in.off < in.end {
		if err := d.refill(in); err != nil {
			return err
		}
	}
	start := d.pos
	err := run(d, start+n, d.filled-min(d.filled, longestSymbol))
	if d.rc.pos > d.filled {
		d.pos = start
		return errCut
	}
	return err
}
