package codec

import (
	"io"

	"bindiff/internal/part"
)

// ZlibMember is the part for a stream that fills the given extent of blob. Bytes after the stream's end
// follow its data, except for a line break, which some writers of PDF count as part of a stream.
func ZlibMember(key string, blob part.Blob, at part.Extent) part.Part {
	extents, src := []part.Extent{at}, part.Window(blob, at.Off, at.Len)
	return part.Part{Key: key, Reads: extents, Shows: extents, Encoding: ZlibSettings(src), Member: func(d part.Decoder) (part.Blob, error) {
		return d.Decode(-1, func(w io.Writer) error {
			end, err := Zlib(w, src, Unknown, d.Limits())
			if rest := src.Size() - end; err == nil && rest > int64(len("\r\n")) {
				_, err = io.Copy(w, io.NewSectionReader(src, end, rest))
			}
			return err
		})
	}}
}

// ZlibSettings is the view of a stream's header.
func ZlibSettings(src part.Blob) part.Rows {
	return part.Lazy(func() ([]part.Row, error) {
		header, err := part.Read(src, 0, 2)
		if err != nil {
			return nil, err
		}
		return []part.Row{
			part.Property("zlib level", part.Encoding, [...]string{"fastest", "fast", "default", "best"}[header[1]>>6]),
			part.Property("zlib window", part.Encoding, 256<<(header[0]>>4)),
		}, nil
	})
}
