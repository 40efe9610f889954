package compress

import (
	"encoding/binary"
	"fmt"
	"path"
	"strings"
	"sync/atomic"

	"bindiff/internal/part"
)

// Format is the method's line in the table of formats.
func (m *Method) Format() part.Format {
	return part.Format{
		Name:    m.Name,
		Summary: m.summary,
		Kind:    part.Compression,
		Sniff:   func(head []byte, _ part.Blob) bool { return m.sniff(head) },
		Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
			member := m.Member(blob, part.Extent{Len: blob.Size()})
			member.Key, member.Label = "content", m.decodedName(env.Name())
			return &part.Opened{Wrapper: true, Parts: []part.Part{member}}, nil
		},
	}
}

// WithoutSuffix returns a file's name as it would be without compression.
func WithoutSuffix(name string) string {
	switch suffix := path.Ext(name); suffix {
	case ".gz", ".xz", ".zst", ".bz2", ".lzma", ".lz", ".lz4":
		return strings.TrimSuffix(name, suffix)
	case ".tgz", ".txz", ".tzst", ".tbz2", ".tbz", ".tlz":
		return strings.TrimSuffix(name, suffix) + ".tar"
	}
	return name
}

// Member is the part for the compressed data at the given place in blob, with its Encoding. Bytes
// that follow the streams are rows of that. The caller names the part.
func (m *Method) Member(blob part.Blob, at part.Extent) part.Part {
	src := part.Window(blob, at.Off, at.Len)
	var encoding atomic.Pointer[part.Rows]
	return part.Part{
		Reads: []part.Extent{at},
		Shows: []part.Extent{at},
		Member: func(d part.Decoder) (part.Blob, error) {
			decoded, err := m.storeSegments(d, src)
			rows := part.RowsOf(decoded.Encoding...)
			if err == nil && decoded.End < src.Size() {
				rows = withTrailer(decoded.Encoding, part.Window(src, decoded.End, src.Size()), decoded.Data.Size())
			}
			encoding.Store(&rows)
			return decoded.Data, err
		},
		Encoding: func(yield func(part.Row, error) bool) {
			if rows := encoding.Load(); rows != nil {
				(*rows)(yield)
			}
		},
	}
}

// maxSegments is above the number of archives that boot loaders join into one initramfs.
const maxSegments = 16

// storeSegments goes on as Linux does with an initramfs: past zeros, and in other methods.
func (m *Method) storeSegments(d part.Decoder, src part.Blob) (Decoded, error) {
	all, err := m.Store(d, src)
	for n := 2; n <= maxSegments && err == nil && all.End < src.Size(); n++ {
		zeros := zeroRun(src, all.End)
		rest := stream{src: part.Window(src, all.End+zeros, src.Size())}
		method := Sniff(rest.peek(16))
		if method == nil {
			break
		}
		var next Decoded
		if next, err = method.Store(d, rest.src); err != nil {
			err = fmt.Errorf("in the segment at offset %d: %w", all.End+zeros, err)
		}
		all.Encoding = append(all.Encoding, part.Property(fmt.Sprintf("zeros before segment %d", n), part.Derived, zeros))
		all = Decoded{part.Concat(all.Data, next.Data), all.End + zeros + next.End, append(all.Encoding, next.Encoding...)}
	}
	return all, err
}

func (m *Method) decodedName(name string) string {
	for i := 0; i < len(m.suffixes); i += 2 {
		if stem, found := strings.CutSuffix(name, m.suffixes[i]); found && stem != "" {
			return stem + m.suffixes[i+1]
		}
	}
	return name + "-content"
}

// withTrailer is the rows of an encoding followed by those of the bytes after its streams.
func withTrailer(encoding []part.Row, trailer part.Blob, decodedSize int64) part.Rows {
	return func(yield func(part.Row, error) bool) {
		for _, row := range encoding {
			if !yield(row, nil) {
				return
			}
		}
		size, _ := part.Read(trailer, 0, 4)
		switch {
		case zeroRun(trailer, 0) == trailer.Size():
			yield(part.Property("trailing zeros", part.Padding, trailer.Size()), nil)
		case trailer.Size() == 4 && size != nil && int64(binary.LittleEndian.Uint32(size)) == decodedSize:
			yield(part.Property("trailing size", part.Derived, decodedSize), nil) // as in a Linux kernel
		default:
			hexRows("trailing data", trailer)(yield)
		}
	}
}

// hexRows shows bytes that are neither compressed data nor a setting.
func hexRows(name string, b part.Blob) part.Rows {
	const width = 32
	return func(yield func(part.Row, error) bool) {
		r := part.NewReader(b)
		for off := int64(0); off < b.Size(); off += width {
			data, err := r.Peek(int(min(width, b.Size()-off)))
			if err != nil {
				yield(part.Row{}, err)
				return
			}
			text := strings.Map(printable, string(data))
			if !yield(part.Row{}.Mark(part.Content, fmt.Sprintf("%s: %-64x  %s", name, data, text)), nil) {
				return
			}
			_, _ = r.Discard(len(data)) // they are in the buffer
		}
	}
}

func printable(r rune) rune {
	if r < ' ' || r > '~' {
		return '.'
	}
	return r
}

func zeroRun(b part.Blob, off int64) int64 { return (&part.ReadAhead{Blob: b}).ZeroRun(off) }
