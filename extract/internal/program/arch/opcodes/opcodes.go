// Package opcodes disassembles AMDGPU and Thumb code by tables, which tools/opcodes learns from what
// llvm-mc prints. A table is read when its first instruction is decoded.
//
// The files are gzipped lines, whose columns are separated by tabs:
//
//	table                              starts the next list of the texts that a field can have
//	run FIRST LAST TEXT                the text for these values; <START STEP d|x> in it is a number,
//	                                   decimal or hex, that counts up from the first value
//	form TARGETS MASK VALUE SIZE PART… the instructions whose bits under MASK are VALUE; a part is text,
//	                                   or "$TABLE LOW WIDTH…" for a field in those stretches of bits
//
// Every bit of an instruction is under its form's mask or in one of its fields, and no two values
// of a field have the same text. So the text accounts for all the bits.
package opcodes

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

var (
	//go:embed amdgpu.gz
	amdgpuFile []byte
	//go:embed thumb.gz
	thumbFile []byte

	amdgpu = sync.OnceValue(func() *file { return parse(amdgpuFile) })
	thumb  = sync.OnceValue(func() *file { return parse(thumbFile) })
)

// AMDGPU returns the instructions of a processor such as "gfx803". Their words have the first 32
// bits in the lower half.
func AMDGPU(target string) func() *Set {
	return sync.OnceValue(func() *Set { return amdgpu().set(target) })
}

// Thumb returns the Thumb instructions. Their words have the first halfword in bits 16 to 31.
var Thumb = sync.OnceValue(func() *Set { return thumb().set("thumb") })

// Literal stands in a text for the word that follows the instruction.
const Literal = "<literal>"

// A Set is the instructions of one processor.
type Set struct {
	forms [1 << indexBits][]*form // by the top bits of the lower 32
}

const indexBits = 10

func indexOf(word uint64) uint32 { return uint32(word) >> (32 - indexBits) }

type form struct {
	mask, value uint64
	size        int
	parts       []part
}

// A part is fixed text, or a field.
type part struct {
	text      string
	runs      []run
	stretches []int64 // the lowest bit and the width of each, the most significant first
}

type run struct {
	first, last int64
	pieces      []piece
}

// A piece is text, and then a number unless its step is 0.
type piece struct {
	text        string
	start, step int64
	hex         bool
	wraps       bool // it is hex of 64 bits, which start holds as a negative number
}

// Decode returns the text and the size in bytes of an instruction. The size is 0 if it is not known.
func (s *Set) Decode(word uint64) (text string, size int) {
	var buffer [128]byte
	for _, f := range s.forms[indexOf(word)] {
		if word&f.mask != f.value {
			continue
		}
		if line, ok := f.appendText(buffer[:0], word); ok {
			// In the tables, every register of a list has a comma before it.
			return strings.ReplaceAll(string(line), "{, ", "{"), f.size
		}
	}
	return "", 0
}

func (f *form) appendText(line []byte, word uint64) ([]byte, bool) {
	for _, p := range f.parts {
		if p.stretches == nil {
			line = append(line, p.text...)
			continue
		}
		var value int64
		for stretch := range slices.Chunk(p.stretches, 2) {
			value = value<<stretch[1] | int64(word>>stretch[0]&(1<<stretch[1]-1))
		}
		i := sort.Search(len(p.runs), func(i int) bool { return p.runs[i].last >= value })
		if i == len(p.runs) || p.runs[i].first > value {
			return nil, false
		}
		line = p.runs[i].appendText(line, value)
	}
	return line, true
}

func (r *run) appendText(line []byte, value int64) []byte {
	for _, p := range r.pieces {
		line = append(line, p.text...)
		switch n := p.start + p.step*(value-r.first); {
		case p.step == 0:
		case p.wraps:
			line = fmt.Appendf(line, "%#x", uint64(n))
		case p.hex:
			line = fmt.Appendf(line, "%#x", n)
		default:
			line = strconv.AppendInt(line, n, 10)
		}
	}
	return line
}

// A file has its tables parsed, and its forms still as lines.
type file struct {
	tables [][]run
	forms  []string
}

func parse(packed []byte) *file {
	f := &file{}
	for line := range strings.Lines(string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))) {
		switch kind, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); kind {
		case "table":
			f.tables = append(f.tables, nil)
		case "run":
			table := &f.tables[len(f.tables)-1]
			*table = append(*table, parseRun(strings.Split(rest, "\t")))
		case "form":
			f.forms = append(f.forms, rest)
		}
	}
	return f
}

func parseRun(columns []string) run {
	r := run{first: number(columns[0]), last: number(columns[1])}
	if r.first == r.last {
		r.pieces = []piece{{text: columns[2]}}
		return r
	}
	for counted := range strings.SplitSeq(columns[2], ">") {
		text, counter, counts := strings.Cut(counted, "<")
		p := piece{text: text}
		if counts {
			words := strings.Fields(counter)
			p.start, p.step, p.hex = number(words[0]), number(words[1]), words[2] == "x"
			p.wraps = p.start < 0 && words[0][0] != '-'
		}
		r.pieces = append(r.pieces, p)
	}
	return r
}

func (f *file) set(target string) *Set {
	s := &Set{}
	for _, line := range f.forms {
		targets, rest, _ := strings.Cut(line, "\t")
		if !strings.Contains(targets, target) {
			continue
		}
		form := f.parseForm(strings.Split(rest, "\t"))
		mask, value := indexOf(form.mask), indexOf(form.value)
		for i := range s.forms {
			if uint32(i)&mask == value {
				s.forms[i] = append(s.forms[i], form)
			}
		}
	}
	return s
}

func (f *file) parseForm(columns []string) *form {
	parsed := &form{
		mask: must(strconv.ParseUint(columns[0], 16, 64)), value: must(strconv.ParseUint(columns[1], 16, 64)), size: int(number(columns[2])),
	}
	for _, column := range columns[3:] {
		p := part{text: column}
		if field, ok := strings.CutPrefix(column, "$"); ok {
			words := strings.Fields(field)
			p.runs = f.tables[number(words[0])]
			for _, word := range words[1:] {
				p.stretches = append(p.stretches, number(word))
			}
		}
		parsed.parts = append(parsed.parts, p)
	}
	return parsed
}

// number parses a decimal of 64 bits, with or without a sign.
func number(text string) int64 {
	if magnitude, negative := strings.CutPrefix(text, "-"); negative {
		return -number(magnitude)
	}
	return int64(must(strconv.ParseUint(text, 10, 64)))
}

// must is for reading the embedded files, which the tests read too.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
