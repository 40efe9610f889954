package hexfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

func number(data []byte) uint64 { return header.Uint(data, binary.BigEndian) }

// An intelParser keeps what the last address record adds to the addresses that follow it.
type intelParser struct {
	base  uint64
	ended bool
}

// parse reads ":", a count, an address of two bytes, a type, data and a checksum.
func (p *intelParser) parse(line []byte) (record, error) {
	const data, end, segmentBase, segmentStart, linearBase, linearStart = 0, 1, 2, 3, 4, 5
	if len(line) == 0 || line[0] != ':' || p.ended {
		return record{}, errors.New("it is no record, or follows the last")
	}
	fields, err := checkedBytes(line[1:], 5, 0)
	if err != nil {
		return record{}, err
	}
	switch kind, value := fields[2], fields[3:]; kind {
	case data:
		return record{addr: p.base + number(fields[:2]), data: value}, nil
	case end:
		p.ended = true
		return record{statement: part.Property("end", part.Content, fmt.Sprintf("%x", fields))}, nil
	case segmentBase:
		p.base = number(value) << 4
	case linearBase:
		p.base = number(value) << 16
	case segmentStart, linearStart:
		return record{statement: part.Property(fmt.Sprint("start, type ", kind), part.Content, fmt.Sprintf("%#x", value))}, nil
	default:
		return record{}, fmt.Errorf("no record has the type %d", kind)
	}
	return record{}, nil
}

// addressSizes is the bytes of an S-record's address, by its type. Type 4 is reserved.
var addressSizes = map[byte]int{'0': 2, '1': 2, '2': 3, '3': 4, '5': 2, '6': 3, '7': 4, '8': 3, '9': 2}

// parseMotorola reads "S", a type, a count, an address, data and a checksum.
func parseMotorola(line []byte) (record, error) {
	if len(line) < 2 || line[0] != 'S' || addressSizes[line[1]] == 0 {
		return record{}, errors.New("it is no record")
	}
	kind, size := line[1], addressSizes[line[1]]
	fields, err := checkedBytes(line[2:], 1, 0xff)
	if err == nil && len(fields) < size {
		err = errors.New("the record has no address")
	}
	switch {
	case err != nil:
		return record{}, err
	case kind == '0':
		return record{statement: part.Keyed("header").Add("header: " + strconv.Quote(string(fields[size:])))}, nil
	case kind <= '3':
		return record{addr: number(fields[:size]), data: fields[size:]}, nil
	case kind <= '6':
		return record{statement: part.Property("records", part.Derived, number(fields[:size]))}, nil
	}
	return record{statement: part.Property("start", part.Content, fmt.Sprintf("%#x", number(fields[:size])))}, nil
}
