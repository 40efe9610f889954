package bitcode

import (
	"fmt"
	"maps"
	"slices"
)

// This file reads the container, as "LLVM Bitcode File Format" describes it: nested blocks of
// records, each a code and numbers, packed by abbreviations that the file defines.

// What an entry of a block starts with.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	unabbreviated
	firstAbbreviation
)

// The encodings of an abbreviation's operands.
const (
	literal = iota
	fixed
	variable
	array
	char6
	blob
)

type operand struct {
	encoding int
	value    uint64 // a literal, or a width
}

type abbreviation []operand

// A record's slices are valid until the next one is read.
type record struct {
	code     int
	operands []uint64
	blob     []byte
}

// A block can be read any number of times, and concurrently.
type block struct {
	id     int
	width  int // of the number that starts an entry
	offset int // of data in the file
	data   []byte
	shared map[int][]abbreviation // what BLOCKINFO has defined so far, by block; never changed
	depth  int
}

// A bitReader's first failure sticks, and reads after it return zero.
type bitReader struct {
	*block
	pos int64 // in bits
	err error
}

func (r *bitReader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("at offset %d: %s", int64(r.offset)+r.pos/8, fmt.Sprintf(format, args...))
	}
}

func (r *bitReader) left() int64 { return 8*int64(len(r.data)) - r.pos }

func (r *bitReader) fixed(width int) (v uint64) {
	if int64(width) > r.left() {
		r.failf("a block is cut short")
	}
	for got := 0; got < width && r.err == nil; {
		skip := int(r.pos & 7)
		n := min(8-skip, width-got)
		v |= uint64(r.data[r.pos>>3]>>skip) & (1<<n - 1) << got
		got += n
		r.pos += int64(n)
	}
	return v
}

// variable reads chunks whose top bit says that another follows.
func (r *bitReader) variable(width int) (v uint64) {
	more := uint64(1) << (width - 1)
	for shift := 0; ; shift += width - 1 {
		chunk := r.fixed(width)
		if v |= chunk &^ more << shift; chunk&more == 0 {
			return v
		}
	}
}

// count reads a number of items, each of which takes a bit or more.
func (r *bitReader) count(width int) int {
	const most = 1 << 24
	n := r.variable(width)
	if n > uint64(r.left()) || n > most {
		r.failf("a record has %d operands", n)
		return 0
	}
	return int(n)
}

func (r *bitReader) align() { r.fixed(int(-r.pos & 31)) }

// bytes reads n bytes at a word's boundary, and the padding after them.
func (r *bitReader) bytes(n uint64) []byte {
	if r.align(); n > uint64(r.left()/8) {
		r.failf("%d bytes run past the end of their block", n)
	}
	if r.err != nil {
		return nil
	}
	data := r.data[r.pos/8:][:n]
	r.pos += 8 * int64(n)
	r.align()
	return data
}

// walk calls visit for each record of a block, and enter for each block in it. Either may be nil.
func (b block) walk(visit func(record), enter func(block) error) error {
	r := &bitReader{block: &b}
	abbreviations := slices.Clone(b.shared[b.id])
	var operands []uint64
	for r.err == nil {
		switch id := r.fixed(b.width); id {
		case endBlock:
			return r.err
		case enterBlock:
			r.enter(enter)
		case defineAbbreviation:
			abbreviations = append(abbreviations, r.abbreviation())
		default:
			rec := r.record(id, abbreviations, operands[:0])
			if operands = rec.operands; r.err == nil && visit != nil {
				visit(rec)
			}
		}
	}
	return r.err
}

func (r *bitReader) enter(enter func(block) error) {
	const deepest, widest = 32, 32
	inner := block{id: int(uint16(r.variable(8))), width: int(min(r.variable(4), widest+1)), shared: r.shared, depth: r.depth + 1}
	r.align()
	words := r.fixed(32)
	inner.offset = r.offset + int(r.pos/8)
	if inner.data = r.bytes(4 * words); inner.width < 2 || inner.width > widest || inner.depth > deepest {
		r.failf("a block has entries of %d bits at depth %d", inner.width, inner.depth)
	}
	switch {
	case r.err != nil:
	case inner.id == blockInfo:
		r.shared, r.err = inner.readInfo()
	case enter != nil:
		r.err = enter(inner)
	}
}

// readInfo reads BLOCKINFO, which defines abbreviations for other blocks.
func (b block) readInfo() (map[int][]abbreviation, error) {
	const chooseBlock = 1
	r, chosen := &bitReader{block: &b}, 0
	shared := map[int][]abbreviation{}
	maps.Copy(shared, b.shared)
	for id := r.fixed(b.width); id != endBlock; id = r.fixed(b.width) {
		if id == defineAbbreviation {
			shared[chosen] = append(slices.Clip(shared[chosen]), r.abbreviation())
		} else if rec := r.record(id, nil, nil); rec.code == chooseBlock && len(rec.operands) > 0 {
			chosen = int(uint8(rec.operands[0]))
		}
		if len(shared[chosen]) > 1024 {
			r.failf("a block has too many abbreviations")
		}
	}
	return shared, r.err
}

func (r *bitReader) abbreviation() abbreviation {
	const longest = 256
	a := make(abbreviation, min(r.count(5), longest+1))
	for i := range a {
		if r.fixed(1) == 1 {
			a[i] = operand{literal, r.variable(8)}
			continue
		}
		a[i].encoding = int(r.fixed(3))
		if a[i].encoding == fixed || a[i].encoding == variable {
			a[i].value = r.variable(5)
		}
		if a[i].encoding == literal || a[i].encoding > blob || a[i].value > 64 || a[i].encoding == array && i != len(a)-2 {
			r.failf("an abbreviation is not valid")
		}
	}
	if len(a) == 0 || len(a) > longest {
		r.failf("an abbreviation has %d operands", len(a))
	}
	return a
}

func (r *bitReader) record(id uint64, abbreviations []abbreviation, operands []uint64) (rec record) {
	switch {
	case id == unabbreviated:
		operands = append(operands, r.variable(6))
		for range r.count(6) {
			operands = append(operands, r.variable(6))
		}
	case id < firstAbbreviation || id-firstAbbreviation >= uint64(len(abbreviations)):
		r.failf("there is no abbreviation %d", id)
	default:
		operands, rec.blob = r.abbreviated(abbreviations[id-firstAbbreviation], operands)
	}
	if len(operands) == 0 {
		r.failf("a record has no code")
		return rec
	}
	rec.code = int(operands[0] & 0x7fffffff)
	rec.operands = slices.Delete(operands, 0, 1)
	return rec
}

func (r *bitReader) abbreviated(a abbreviation, operands []uint64) (_ []uint64, data []byte) {
	for i, op := range a {
		switch op.encoding {
		case array:
			for range r.count(6) {
				operands = append(operands, r.scalar(a[i+1]))
			}
			return operands, data
		case blob:
			data = r.bytes(r.variable(6))
		default:
			operands = append(operands, r.scalar(op))
		}
	}
	return operands, data
}

func (r *bitReader) scalar(op operand) uint64 {
	switch {
	case op.encoding == char6:
		return uint64("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[r.fixed(6)])
	case op.encoding == fixed:
		return r.fixed(int(op.value))
	case op.encoding == variable && op.value > 0:
		return r.variable(int(op.value))
	}
	return op.value
}
