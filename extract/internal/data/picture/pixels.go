package picture

import (
	"fmt"
	"io"
	"sync/atomic"

	"bindiff/extract/internal/codec"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

type header struct {
	width, height, depth, colour int
	interlaced                   bool
}

// pixels is the part for the image's rows, inflated and unfiltered, so that neither the level nor
// the choice of filters passes for a change in the picture.
func (p *png) pixels() part.Part {
	stream := part.Join(p.blob, p.data)
	var filters atomic.Pointer[[5]int]
	return part.Part{
		Key: "pixels", Role: part.Content, Shows: p.framed,
		Reads: append(part.Span(8, min(21, p.blob.Size()-8)), p.framed...), // IHDR too
		Member: func(d part.Decoder) (part.Blob, error) {
			return d.Decode(-1, func(w io.Writer) error {
				u, err := newUnfilter(p.header, w, d.Limits())
				if err != nil {
					return err
				}
				defer filters.Store(&u.filters)
				if _, err = codec.Zlib(u, stream, codec.Unknown, d.Limits()); err == nil && len(u.passes) > 0 {
					err = fmt.Errorf("the image data from offset %d ends before the last row", p.data[0].Off)
				}
				return err
			})
		},
		Encoding: func(yield func(part.Row, error) bool) {
			for row, err := range codec.ZlibSettings(stream) {
				if !yield(row, err) || err != nil {
					return
				}
			}
			if used := filters.Load(); used != nil && !yield(part.Property("rows by filter (none, sub, up, average, Paeth)", part.Derived, *used), nil) {
				return
			}
			yield(part.Property("IDAT chunks", part.Derived, len(p.data)), nil)
		},
	}
}

// A pass is a reduced image: the whole one, or one of Adam7's seven.
type pass struct{ rowBytes, rows int }

// An unfilter undoes the filters of PNG's clause 9 on the rows written to it.
type unfilter struct {
	w          io.Writer
	passes     []pass
	pixelBytes int
	row, above []byte // each starts with its filter type
	filters    [5]int
}

func newUnfilter(h header, w io.Writer, lim limits.Limits) (*unfilter, error) {
	bits := h.depth * map[int]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[h.colour]
	if bits == 0 {
		return nil, fmt.Errorf("IHDR at offset 8 is missing, or has depth %d and colour type %d", h.depth, h.colour)
	}
	if err := limits.Check(limits.ParseBytes, "bytes in a row of pixels", int64(h.width*bits/8), lim.ParseBytes); err != nil {
		return nil, err
	}
	grids := [][4]int{{0, 0, 1, 1}} // the first column and row, and the steps
	if h.interlaced {
		grids = [][4]int{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}
	}
	u := &unfilter{w: w, pixelBytes: (bits + 7) / 8}
	for _, g := range grids {
		columns, rows := (h.width-g[0]+g[2]-1)/g[2], (h.height-g[1]+g[3]-1)/g[3]
		if columns > 0 && rows > 0 {
			u.passes = append(u.passes, pass{(columns*bits + 7) / 8, rows})
		}
	}
	return u, nil
}

func (u *unfilter) Write(data []byte) (int, error) {
	total := len(data)
	for len(data) > 0 && len(u.passes) > 0 {
		p := &u.passes[0]
		n := min(len(data), 1+p.rowBytes-len(u.row))
		if u.row, data = append(u.row, data[:n]...), data[n:]; len(u.row) <= p.rowBytes {
			break
		}
		if err := u.finishRow(); err != nil {
			return 0, err
		}
		if p.rows--; p.rows == 0 {
			u.passes, u.above = u.passes[1:], nil
		}
	}
	_, err := u.w.Write(data) // whatever follows the last row
	return total, err
}

func (u *unfilter) finishRow() error {
	if u.above == nil {
		u.above = make([]byte, len(u.row))
	}
	filter, row, above, step := u.row[0], u.row[1:], u.above[1:], u.pixelBytes
	if int(filter) >= len(u.filters) {
		return fmt.Errorf("a row of pixels has the unknown filter %d", filter)
	}
	u.filters[filter]++
	for i := 0; i < len(row) && filter != 0; i++ {
		var left, corner byte
		if i >= step {
			left, corner = row[i-step], above[i-step]
		}
		switch filter {
		case 1:
			row[i] += left
		case 2:
			row[i] += above[i]
		case 3:
			row[i] += byte((int(left) + int(above[i])) / 2)
		default:
			row[i] += paeth(left, above[i], corner)
		}
	}
	u.row, u.above = u.above[:0], u.row
	_, err := u.w.Write(row)
	return err
}

func paeth(left, above, corner byte) byte {
	a, b := int(above)-int(corner), int(left)-int(corner)
	toLeft, toAbove, toCorner := max(a, -a), max(b, -b), max(a+b, -a-b)
	switch {
	case toLeft <= toAbove && toLeft <= toCorner:
		return left
	case toAbove <= toCorner:
		return above
	}
	return corner
}
