package dwarf

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// maxListedStrings is the size of a string section beyond which only the strings that nothing
// refers to are listed. The others are shown where they are used in any case.
const maxListedStrings = 8 << 20

// stringTable lists a section's strings. One that a table shows in its place is a consequence here.
func (f *file) stringTable(k kind) part.Table {
	s := f.sections[k]
	var offsets []int64
	for off := int64(0); off < s.size; {
		if s.size > maxListedStrings {
			off = s.next(off, false)
		}
		text := s.data.Bytes(uint64(off))
		if len(text) > 0 {
			offsets = append(offsets, off)
		}
		off += int64(len(text)) + 1
	}
	return part.Table{
		Key: s.name, Noun: "string", Role: part.DebugText, Len: len(offsets),
		Record: func(i int) part.Record {
			return part.Record{Digest: xxh3.Hash(s.data.Bytes(uint64(offsets[i])))}
		},
		Title: func(i int) string { return s.data.String(uint64(offsets[i])) },
		Rows: func(i int, _ func(part.Ref) string) part.Rows {
			text := s.data.String(uint64(offsets[i]))
			if end := offsets[i] + int64(len(text)); s.next(offsets[i], false) >= end {
				return part.RowsOf(part.Row{}.Mark(part.Derived, text))
			}
			return part.RowsOf(part.Row{Text: text})
		},
	}
}

// coverHeaders accounts for the headers of the sections that version 5 divides by unit, where they
// say nothing that the units do not.
func (f *file) coverHeaders() {
	for _, k := range []kind{strOffsets, addr, rnglists, loclists} {
		for all := f.sections[k].at(0); all.More(); {
			r, _ := all.contribution()
			version, addressSize, segmentSize := r.uint(2), r.u8(), r.u8()
			if version != 5 || segmentSize != 0 || addressSize != 0 && addressSize != 4 && addressSize != 8 {
				break
			}
			if k == rnglists || k == loclists {
				r.uint(4) // the number of offsets
			}
			_ = r.done() // a cut header is shown as bytes
		}
	}
}

// leftoverSize is the most bytes that one record of leftovers holds.
const leftoverSize = 1 << 10

// leftovers lists the bytes that no other table reached, unless they are all zero. A program
// keeps the addresses and ranges of its split units, which are in other files, so those are
// resolved here.
func (f *file) leftovers() (records []record) {
	for k := abbrev; k < kinds; k++ {
		if k == str || k == lineStr {
			continue
		}
		s := f.sections[k]
		for off := s.next(0, false); off < s.size; {
			start, end := off, min(s.next(off, true), off+leftoverSize)
			off = s.next(end, false)
			if len(bytes.Trim(s.data.Range(start, end-start), "\x00")) > 0 {
				write := func(p *printer) { f.printLeftover(p, k, start, end) }
				records = append(records, record{digest: digestOf(write), write: write})
			}
		}
	}
	return records
}

func (f *file) printLeftover(p *printer, k kind, start, end int64) {
	const rowSize = 32
	all := f.sections[k].at(uint64(start))
	r := all.sub(uint64(end - start))
	word := int64(f.symbols.WordSize)
	for r.More() {
		p.word(r.s.name + ": ")
		switch left := int64(r.Left()); {
		case k == addr && left >= word:
			p.address(f.symbols, r.uint(uint64(word)))
		case k == ranges && left >= 2*word:
			first := r.uint(uint64(word))
			p.address(f.symbols, first)
			p.word(" for ")
			p.number(r.uint(uint64(word)) - first)
		case k == strOffsets && left >= 4:
			off := r.uint(4)
			if text, err := f.sections[str].text(off); err == nil {
				p.field(text, part.DebugText)
			} else {
				p.number(off)
			}
		default:
			p.data(r.Take(uint64(min(left, rowSize))))
		}
		p.end()
	}
}
