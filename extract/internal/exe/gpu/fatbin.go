package gpu

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// NVIDIA does not document the layout. The meanings here are inferred from the output of
// fatbinary, so every other field is shown as it is stored.
const (
	fatbinMagic      = "\x50\xed\x55\xba"
	fatbinHeaderSize = 16
	minImageHeader   = 64
	maxImageHeader   = 64 << 10

	kindPTX   = 1
	kindCubin = 2

	flagLZ4     = 0x2000
	flagZstd    = 0x8000
	flagSuffixA = 0x100000 // sm_90a
	flagSuffixF = 0x200000 // sm_100f

)

// Fatbin is the format of NVIDIA's fat binaries, as in a .nv_fatbin section.
var Fatbin = part.Format{
	Name:    "fatbin",
	Summary: "CUDA fat binaries: cubins and PTX for each target, plain, LZ4 or zstd",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(fatbinMagic)) },
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		return openSection(blob, env, "fat binary", fatbinSize, func(one part.Blob) (*part.Opened, error) {
			return openFatbin(one, env)
		})
	},
}

// fatbinSize returns the size of the container that blob starts with. A container that is cut
// short has the size that is left, and an error.
func fatbinSize(blob part.Blob) (int64, error) {
	header, err := part.Read(blob, 0, fatbinHeaderSize)
	if err != nil {
		return 0, err
	}
	if !bytes.HasPrefix(header, []byte(fatbinMagic+"\x01\x00\x10\x00")) {
		return 0, errors.New("it does not start with the header of version 1")
	}
	images, err := within("the images", fatbinHeaderSize, binary.LittleEndian.Uint64(header[8:]), blob.Size())
	if err != nil {
		return blob.Size(), err
	}
	return images.End(), nil
}

func openFatbin(blob part.Blob, env part.Env) (*part.Opened, error) {
	opened := &part.Opened{Generator: "CUDA toolkit"} // and not the compiler of the file around it
	defer declareTargets(opened)
	size, damage := fatbinSize(blob)
	blob = part.Window(blob, 0, size)
	for off, count := int64(fatbinHeaderSize), int64(1); off < size; count++ {
		if err := limits.Check(limits.Members, "members", count, env.Limits().Members); err != nil {
			return opened, err
		}
		image, err := readImage(blob, off)
		if err != nil {
			return opened, fmt.Errorf("image at offset %d: %w", off, err)
		}
		opened.Parts = append(opened.Parts, image.member(blob), image.headerView())
		off = image.payload.End()
	}
	if damage == nil {
		opened.Parts = append(opened.Parts, view("layout", part.Span(0, fatbinHeaderSize), part.Property("size", part.Derived, size)))
	}
	return opened, damage
}

// An image is an entry of a fat binary.
type image struct {
	header  []byte
	start   int64
	payload part.Extent // with its padding

	kind, format        int
	compressedSize      int64
	optionsAt           int // where the place of the options is recorded, or 0
	minor, major, sm    int
	identAt, identSize  int
	flags, unknown      uint64
	decodedSizeAsStored uint64
}

func readImage(blob part.Blob, off int64) (*image, error) {
	fixed, err := part.Read(blob, off, minImageHeader)
	if err != nil {
		return nil, err
	}
	in := cursor.Little(fixed)
	m := &image{start: off, kind: in.U16(), format: in.U16()}
	headerSize, payloadSize := int64(in.Uint(4)), in.Uint(8)
	m.compressedSize, m.optionsAt = int64(in.Uint(4)), in.U32()
	m.minor, m.major, m.sm = in.U16(), in.U16(), in.U32()
	m.identAt, m.identSize = in.U32(), in.U32()
	m.flags, m.unknown, m.decodedSizeAsStored = in.Uint(8), in.Uint(8), in.Uint(8)
	if headerSize < minImageHeader || headerSize > maxImageHeader {
		return nil, fmt.Errorf("it claims a header of %d bytes", headerSize)
	}
	if m.header, err = part.Read(blob, off, headerSize); err != nil {
		return nil, err
	}
	if m.payload, err = within("its data", uint64(off+headerSize), payloadSize, blob.Size()); err != nil {
		return nil, err
	}
	if m.compressedSize > m.payload.Len {
		return nil, fmt.Errorf("%d compressed bytes do not fit in its %d", m.compressedSize, m.payload.Len)
	}
	return m, nil
}

// name is the target, followed by the kind unless that is machine code: "sm_90a", "sm_75 PTX".
func (m *image) name() string {
	name := fmt.Sprint("sm_", m.sm)
	switch {
	case m.flags&flagSuffixA != 0:
		name += "a"
	case m.flags&flagSuffixF != 0:
		name += "f"
	}
	switch m.kind {
	case kindCubin:
		return name
	case kindPTX:
		return name + " PTX"
	}
	return fmt.Sprintf("%s kind %d", name, m.kind)
}

func (m *image) method() string {
	switch m.flags & (flagLZ4 | flagZstd) {
	case 0:
		return "none"
	case flagLZ4:
		return "LZ4"
	case flagZstd:
		return "zstd"
	}
	return "unknown"
}

func (m *image) member(blob part.Blob) part.Part {
	if m.method() != "LZ4" && m.method() != "zstd" {
		return stored(m.name(), blob, m.payload)
	}
	source := part.Window(blob, m.payload.Off, m.compressedSize)
	size := int64(m.decodedSizeAsStored & (1<<63 - 1))
	p := stored(m.name(), blob, part.Extent{Off: m.payload.Off, Len: m.compressedSize})
	p.Encoding = part.RowsOf(part.Property("method", part.Encoding, m.method()))
	p.Member = func(d part.Decoder) (part.Blob, error) {
		decode := codec.Zstd
		if m.method() == "LZ4" {
			decode = codec.LZ4Block
		}
		return d.Decode(size, func(w io.Writer) error {
			if _, err := decode.Exactly(w, source, size, d.Limits()); err != nil {
				return fmt.Errorf("%s data at offset %d: %w", m.method(), m.payload.Off, err)
			}
			return nil
		})
	}
	return p
}

func (m *image) headerView() part.Part {
	shows := part.Span(m.start, minImageHeader)
	rows := []part.Row{
		part.Property("format", part.Producer, fmt.Sprintf("%#x", m.format)),
		part.Property("version", part.Producer, fmt.Sprintf("%d.%d", m.major, m.minor)),
		part.Property("flags", part.Producer, fmt.Sprintf("%#x", m.flags&^(flagLZ4|flagZstd))),
		part.Property("compression", part.Encoding, m.method()),
		part.Property("reserved", part.Content, m.unknown),
	}
	// text adds the row for a string in the rest of the header. One that lies elsewhere is left to hex.
	text := func(name string, role part.Role, off, size int) {
		if off >= minImageHeader && size > 0 && off+size <= len(m.header) {
			shows = append(shows, part.Extent{Off: m.start + int64(off), Len: int64(size)})
			rows = append(rows, part.Property(name, role, string(m.header[off:off+size])))
		}
	}
	text("identifier", part.Plain, m.identAt, m.identSize)
	layout := []int{len(m.header), m.identAt, m.identSize, m.optionsAt}
	if m.optionsAt >= minImageHeader && m.optionsAt+8 <= len(m.header) {
		place := cursor.Little(m.header).At(m.optionsAt)
		off, size := place.U32(), place.U32()
		shows, layout = append(shows, part.Extent{Off: m.start + int64(m.optionsAt), Len: 8}), append(layout, off, size)
		text("options", part.Producer, off, size)
	}
	rows = append(rows,
		part.Property("sizes", part.Derived, fmt.Sprintf("%d stored, %d compressed, %d decoded", m.payload.Len, m.compressedSize, m.decodedSizeAsStored)),
		part.Property("header layout", part.Derived, layout))
	return view(m.name()+" header", shows, rows...)
}
