package compress

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"bindiff/extract/internal/codec/filter"
	"bindiff/extract/internal/codec/lzma"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
)

// An xzBlock is a header, LZMA2 data, padding and a check (section 3).
type xzBlock struct {
	start, data, dataEnd, end int64
	size                      int64
	whole                     bool // the check is there

	check      xzCheck
	filters    []xzFilter // in the encoder's order, without the final LZMA2
	dictionary int64
	properties lzma.Properties
	// The sizes in the header, or -1.
	declaredStored, declaredSize int64
}

type xzFilter struct {
	kind   filter.Kind
	option uint32
}

func scanXZBlock(s *stream, check xzCheck) (xzBlock, error) {
	b := xzBlock{start: s.end, check: check}
	first := s.peek(1)
	if len(first) == 0 {
		return b, s.cut()
	}
	header, err := s.next(int64(first[0])*4 + 4)
	if err != nil {
		return b, err
	}
	if err := b.parseHeader(header); err != nil {
		return b, errorAt(b.start, "%w", err)
	}
	if err := (lzma.Params{Dictionary: b.dictionary}).Check(s.limits); err != nil {
		return b, err
	}
	survey, err := lzma.Survey2(s.src, s.end)
	b.data, b.dataEnd, b.size, b.properties = s.end, survey.End, survey.Size, survey.Properties
	s.end = survey.End
	if err == nil {
		err = s.expect(make([]byte, (b.start-s.end)&3), "the block's padding is not zero")
	}
	if err == nil {
		err = s.skip(check.size())
	}
	b.end, b.whole = s.end, err == nil
	if b.whole && (b.declaredStored >= 0 && b.declaredStored != b.dataEnd-b.data || b.declaredSize >= 0 && b.declaredSize != b.size) {
		err = errorAt(b.start, "the sizes in the block header do not match the data")
	}
	return b, err
}

const lzma2Filter = 0x21

func (b *xzBlock) parseHeader(header []byte) error {
	corrupt := errors.New("the block header is corrupt")
	if !endsWithCRC(header) {
		return corrupt
	}
	c := cursor.Little(header[1 : len(header)-4])
	flags := c.U8()
	b.declaredStored, b.declaredSize = -1, -1
	if flags&0x40 != 0 {
		b.declaredStored = int64(c.Uleb())
	}
	if flags&0x80 != 0 {
		b.declaredSize = int64(c.Uleb())
	}
	for left := flags & 3; left >= 0; left-- {
		kind := filter.Kind(c.Uleb())
		options := c.Sub(int(c.Uleb()))
		switch n := options.Left(); {
		case !c.OK():
		case left == 0 && kind == lzma2Filter && n == 1:
			var err error
			if b.dictionary, err = lzma.Dictionary2(byte(options.U8())); err != nil {
				return err
			}
		case left > 0 && kind == filter.Delta && n == 1:
			b.filters = append(b.filters, xzFilter{kind, uint32(options.U8()) + 1})
		case left > 0 && kind != filter.Delta && kind.Known() && (n == 0 || n == 4):
			b.filters = append(b.filters, xzFilter{kind, uint32(options.Uint(n))})
		default:
			return fmt.Errorf("filter %#x is not supported at this place in the chain", uint64(kind))
		}
	}
	if len(bytes.Trim(c.Rest(), "\x00")) > 0 || flags&0x3c != 0 || !c.OK() {
		return corrupt
	}
	return nil
}

func (b *xzBlock) describe(s *stream) {
	var chain []string
	for _, f := range b.filters {
		text := f.kind.String()
		if f.option != 0 {
			text += fmt.Sprintf(either(f.kind == filter.Delta, "=dist=%d", "=start=%d"), f.option)
		}
		chain = append(chain, text)
	}
	chain = append(chain, "lzma2")
	if b.properties != lzma.Default {
		chain[len(chain)-1] += "=" + b.properties.String()
	}
	s.setting("filters", strings.Join(chain, " "))
	s.add(dictionaryRow(b.dictionary, "xz"))
	threading := either(b.declaredSize >= 0, "multi-threaded (sizes in block headers)", "single-threaded")
	s.add(part.Property("encoder", part.Encoding, threading).
		Advise("Run xz in the same mode in every build: -T1 always, or -T2 or more always (-T0 on one core differs before xz 5.4)."))
}

// dictionaryRow names the presets of xz that have a dictionary of this size.
func dictionaryRow(size int64, tool string) part.Row {
	text := byteSize(size)
	presets := map[int64]string{
		256 << 10: "-0", 1 << 20: "-1", 2 << 20: "-2", 4 << 20: "-3 or -4",
		8 << 20: "-5 or -6", 16 << 20: "-7", 32 << 20: "-8", 64 << 20: "-9",
	}
	if preset, found := presets[size]; found {
		text += " (" + tool + " " + preset + ")"
	}
	return part.Property("dictionary", part.Encoding, text).
		Advise("Give " + tool + " the same level in every build, and unset XZ_OPT and XZ_DEFAULTS.")
}

func (b *xzBlock) decode(w io.Writer, s *stream) error {
	sum := b.check.newHash()
	if sum != nil {
		w = io.MultiWriter(sum, w)
	}
	var filters []io.Closer
	for _, f := range b.filters {
		undo := filter.NewWriter(w, f.kind, f.option)
		w, filters = undo, append(filters, undo)
	}
	_, err := lzma.Decode2(w, s.src, b.data, lzma.Params{Dictionary: b.dictionary, Size: b.size}, s.limits)
	for _, f := range slices.Backward(filters) {
		err = cmp.Or(err, f.Close())
	}
	if err != nil || sum == nil || !b.whole {
		return err
	}
	got := sum.Sum(nil)
	if b.check != xzSHA256 {
		slices.Reverse(got) // CRCs are stored little-endian
	}
	want, err := part.Read(s.src, b.end-b.check.size(), b.check.size())
	if err == nil && !bytes.Equal(got, want) {
		return errorAt(b.end-b.check.size(), "the block's %s does not match its data", b.check)
	}
	return err
}

// An xzCheck is a type of integrity check (section 2.1.1.2).
type xzCheck byte

const (
	xzNone   xzCheck = 0
	xzCRC32  xzCheck = 1
	xzCRC64  xzCheck = 4
	xzSHA256 xzCheck = 10
)

func (c xzCheck) size() int64 {
	if c == xzNone {
		return 0
	}
	return 4 << ((c - 1) / 3)
}

func (c xzCheck) String() string {
	switch c {
	case xzNone:
		return "none"
	case xzCRC32:
		return "CRC32"
	case xzCRC64:
		return "CRC64"
	case xzSHA256:
		return "SHA-256"
	}
	return fmt.Sprintf("reserved type %d, not verified", byte(c))
}

func (c xzCheck) newHash() hash.Hash {
	switch c {
	case xzCRC32:
		return crc32.NewIEEE()
	case xzCRC64:
		return new(xzCRC64Hash)
	case xzSHA256:
		return sha256.New()
	}
	return nil
}
