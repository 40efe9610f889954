// Package hexfile opens firmware that is written as lines of hex: Intel HEX and Motorola's S-records.
// Both are records with an address, some bytes and a checksum.
package hexfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Intel is the Intel HEX file.
var Intel = format("intel-hex", "Intel HEX firmware: the bytes at each address", func() parser { return new(intelParser).parse })

// Motorola is the S-record file.
var Motorola = format("s-record", "Motorola S-record firmware: the bytes at each address", func() parser { return parseMotorola })

// A record is a line's data for an address, or else what it states. One that only frames others has neither.
type record struct {
	addr      uint64
	data      []byte
	statement part.Row
}

// A parser reads the lines of one file in order.
type parser func(line []byte) (record, error)

func format(name, summary string, start func() parser) part.Format {
	return part.Format{
		Name: name, Summary: summary, Textual: true,
		Sniff: func(head []byte, _ part.Blob) bool {
			if head[0] != ':' && head[0] != 'S' {
				return false
			}
			first, _, _ := bytes.Cut(head, []byte("\n"))
			_, err := start()(bytes.TrimSpace(first))
			return err == nil
		},
		Open: func(blob part.Blob, env part.Env) (*part.Opened, error) { return open(blob, env, start()) },
	}
}

// A segment is bytes at consecutive addresses.
type segment struct {
	addr uint64
	data []byte
}

func (s *segment) end() uint64 { return s.addr + uint64(len(s.data)) }

func open(blob part.Blob, env part.Env, parse parser) (*part.Opened, error) {
	text, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	var segments []segment
	var statements []part.Row
	number := 0
	for line := range bytes.Lines(text) {
		if line, number = bytes.TrimSpace(line), number+1; len(line) == 0 {
			continue
		}
		r, err := parse(line)
		switch last := len(segments) - 1; {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", number, err)
		case r.statement.Text != "":
			statements = append(statements, r.statement)
		case len(r.data) == 0:
		case last >= 0 && segments[last].end() == r.addr:
			segments[last].data = append(segments[last].data, r.data...)
		default:
			segments = append(segments, segment{r.addr, r.data})
		}
	}
	return &part.Opened{
		Parts: []part.Part{
			{Key: "addresses", Rows: part.RowsOf(append(addressRows(segments), statements...)...)},
			sheet.Encoded(env, blob, part.Whole(blob), "records and line ends"),
		},
		More: len(segments),
		MoreAt: func(i int) part.Part {
			return part.Part{Key: "data", Label: fmt.Sprintf("data at %#x", segments[i].addr), Member: part.Stored(part.FromBytes(segments[i].data))}
		},
	}, nil
}

// addressRows lists the segments. One that starts at the next aligned address moves with the one before.
func addressRows(segments []segment) (rows []part.Row) {
	const widestAlignment = 64
	for i, s := range segments {
		role, alignment := part.Content, min(s.addr&-s.addr, widestAlignment)
		if i > 0 && s.addr-segments[i-1].end() < alignment {
			role = part.Derived
		}
		row := part.Keyed(fmt.Sprint(i)).Add("data at ").Mark(role, fmt.Sprintf("%#x", s.addr))
		rows = append(rows, row.Add(": ").Mark(part.Derived, fmt.Sprint(len(s.data))).Add(" bytes"))
	}
	return rows
}

// checkedBytes decodes a record whose bytes add up to sum, and whose first counts all but uncounted.
// It returns those between that count and the checksum.
func checkedBytes(digits []byte, uncounted int, sum byte) ([]byte, error) {
	data, err := hex.AppendDecode(nil, digits)
	if err != nil || len(data) < 2 || int(data[0]) != len(data)-uncounted {
		return nil, errors.New("the record is not hex of the length that it states")
	}
	for _, b := range data {
		sum -= b
	}
	if sum != 0 {
		return nil, errors.New("the record's checksum is wrong")
	}
	return data[1 : len(data)-1], nil
}
