package sums

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// View shows all of a text, a row for each line. mark makes the row from a line
// without its ending or a byte order mark, which View then puts back.
func View(key string, blob part.Blob, mark func(line string) part.Row) part.Part {
	rows := func(yield func(part.Row, error) bool) {
		r := part.NewReader(blob)
		for first := true; ; first = false {
			data, err := r.ReadSlice('\n')
			if len(data) > 0 && !yield(markLine(string(data), first, mark), nil) {
				return
			}
			switch {
			case err == nil:
			case errors.Is(err, io.EOF) && len(data) == 0:
				return
			case errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull):
				if !yield(part.Row{Text: `\ No newline here`}, nil) {
					return
				}
			default:
				yield(part.Row{}, err)
				return
			}
		}
	}
	return part.Part{Key: key, Reads: part.Whole(blob), Shows: part.Whole(blob), Rows: rows}
}

func markLine(line string, first bool, mark func(string) part.Row) part.Row {
	line = strings.TrimSuffix(line, "\n")
	body := strings.TrimSuffix(line, "\r")
	ending := line[len(body):]
	body, marked := strings.CutPrefix(body, byteOrderMark)
	if marked && !first {
		return part.Row{Text: line}
	}
	row := mark(body).Add(ending)
	if marked {
		row.Text, row.Fields = byteOrderMark+row.Text, slices.Clone(row.Fields)
		for i := range row.Fields {
			row.Fields[i].Start += len(byteOrderMark)
			row.Fields[i].End += len(byteOrderMark)
		}
	}
	return row
}
