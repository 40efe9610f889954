package compress

import (
	"io"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Measure returns the length of the compressed data that src starts with, and of what that decodes
// to. Other bytes may follow it. Where only decoding tells, the decoded data goes to w.
func (m *Method) Measure(w io.Writer, src part.Blob, lim limits.Limits) (stored, decoded int64, err error) {
	s, out := stream{src: src, limits: lim}, checkedWriter{Writer: w}
	switch m {
	case XZ:
		var blocks []xzBlock
		blocks, err = scanXZStream(&s, nil)
		for _, b := range blocks {
			out.size += uint64(b.size)
		}
	case Gzip:
		err = decodeGzip(&s, &out, true)
	default:
		err = m.decode(&s, &out)
	}
	return s.end, int64(out.size), err
}
