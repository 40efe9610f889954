// Package elf is the format of ELF files. By default it shows tables by meaning, code by function and
// data by owner, so that what only moved folds away. The raw views are the text of binutils.
package elf

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/payload"
	"bindiff/extract/internal/program"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/paged"
	"bindiff/internal/part"
)

// Format opens executables, libraries, objects and debug files of any class and byte order.
var Format = part.Format{
	Name:    "elf",
	Summary: "ELF executables, libraries, objects and debug files: functions, data, symbols and linking",
	Sniff:   func(head []byte, _ part.Blob) bool { return elffile.HasMagic(head) },
	Open:    open,
}

type section = elffile.Section

// A file is an ELF file that is being taken apart.
type file struct {
	*elffile.File
	env part.Env
	id  string
	// sections are the file's own, or else those that its segments and dynamic table imply.
	sections []section
	taken    []bool     // by section: some part accounts for it
	folded   []*section // taken by a view that does not show each byte, and so also compared by hash
	host     payload.Host

	bounds func() *bounds
	debug  func() *elffile.File // the debug file with the same build ID, or nil
}

func newFile(parsed *elffile.File, env part.Env) *file {
	f := &file{File: parsed, env: env, sections: parsed.Sections, host: payload.Host{Blob: parsed.Blob, Limits: env.Limits()}}
	if len(f.sections) == 0 {
		f.sections = impliedSections(parsed)
	}
	f.taken = make([]bool, len(f.sections))
	f.id, _ = f.BuildID()
	f.bounds = sync.OnceValue(f.findBounds)
	f.debug = sync.OnceValue(func() *elffile.File { return f.byID(f.id) })
	return f
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	parsed, err := elffile.Open(blob)
	if err != nil {
		return nil, err
	}
	f := newFile(parsed, env)
	opened := &part.Opened{Code: part.Processor, Traits: traitsOf(parsed), ID: f.id, Generator: f.generator()}
	for s := range f.free(func(*section) bool { return true }) {
		opened.Regions = append(opened.Regions, part.Region{Name: s.Name, Extent: s.Extent})
	}
	if env.Raw() {
		opened.Parts = f.rawParts()
	} else {
		opened.Parts = f.parts()
	}
	opened.Parts = append(opened.Parts, f.appendedParts(opened.Parts)...)
	opened.Payloads = f.host.Payloads
	return opened, f.Err()
}

// parts lists the default views. Each takes the sections that it accounts for, the narrowest first.
func (f *file) parts() []part.Part {
	f.takeHeaderSections()
	special := f.specialParts()
	linking, notes, link, symbols := f.linkingPart(), f.notesPart(), f.debugLinkParts(), f.symbolsPart()
	payloads := append(f.containerParts(), f.findPayloads()...)
	code := f.programPart()
	f.takeSectionNames()
	parts := slices.Concat(linking, notes, code, payloads, special, f.leftoverParts(), link, symbols)
	return append(parts, f.headersPart(parts))
}

// free yields the sections with bytes that are not yet taken and that match.
func (f *file) free(match func(*section) bool) func(func(*section) bool) {
	return func(yield func(*section) bool) {
		for i := range f.sections {
			if s := &f.sections[i]; !f.taken[i] && s.Extent.Len > 0 && match(s) && !yield(s) {
				return
			}
		}
	}
}

// take notes that a part shows all of a section.
func (f *file) take(s *section) { f.taken[s.Index] = true }

// fold takes the free sections that match for a view of their meaning, and returns their extents.
func (f *file) fold(match func(*section) bool) (extents []part.Extent) {
	for s := range f.free(match) {
		f.take(s)
		f.folded, extents = append(f.folded, s), append(extents, s.Extent)
	}
	return extents
}

func ofType(types ...elf.SectionType) func(*section) bool {
	return func(s *section) bool { return slices.Contains(types, s.Type) }
}

func named(names ...string) func(*section) bool {
	return func(s *section) bool { return slices.Contains(names, s.Name) }
}

func prefixed(prefixes ...string) func(*section) bool {
	return func(s *section) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.Name, prefix) })
	}
}

// holding matches the sections that start where one of the extents does.
func holding(extents ...part.Extent) func(*section) bool {
	return func(s *section) bool {
		return slices.ContainsFunc(extents, func(e part.Extent) bool { return e.Len > 0 && e.Off == s.Extent.Off })
	}
}

// leftoverParts shows the sections that no view has taken, as strings or else as hex.
func (f *file) leftoverParts() (parts []part.Part) {
	for s := range f.free(func(*section) bool { return true }) {
		if !s.Has(elf.SHF_STRINGS) && s.Type != elf.SHT_STRTAB || s.Has(elf.SHF_COMPRESSED) || s.Entsize > 1 {
			parts = append(parts, f.hexPart(s, leftoverRole(s)))
			continue
		}
		f.take(s)
		f.folded = append(f.folded, s)
		parts = append(parts, part.Part{
			Key: "section " + s.Name, Label: "strings in " + s.Name, Command: "readelf --wide --decompress --string-dump=" + s.Name + " {}",
			Reads: []part.Extent{s.Extent}, Shows: []part.Extent{s.Extent},
			Rows: f.stringRows(s),
		})
	}
	return parts
}

// stringRows shows the NUL-terminated strings of a section.
func (f *file) stringRows(s *section) part.Rows {
	return func(yield func(part.Row, error) bool) {
		table := paged.New(f.Data(s), 0)
		for off := uint64(0); table.Has(off); {
			text := table.Bytes(off)
			for _, line := range program.TextLines(text) {
				if !yield(part.Row{Text: line}, nil) {
					return
				}
			}
			if off += uint64(len(text)); !table.Has(off) || table.From(int64(off))[0] == 0 { // else a long one was cut
				off++
			}
		}
	}
}

func leftoverRole(s *section) part.Role {
	if s.Has(elf.SHF_EXECINSTR) {
		return part.Code
	}
	return part.Plain
}

func hexDumpCommand(s *section) string {
	return "readelf --wide --decompress --hex-dump=" + s.Name + " {}"
}

// hexPart takes a section and shows it as readelf's hex dump.
func (f *file) hexPart(s *section, role part.Role) part.Part {
	f.take(s)
	if _, compressed := f.Compression(s); compressed {
		f.folded = append(f.folded, s)
	}
	p := part.Part{
		Key: "section " + program.StableName(s.Name), Label: hexDumpCommand(s), Role: role,
		Reads: []part.Extent{s.Extent}, Shows: []part.Extent{s.Extent},
		Hex: &part.Hex{
			Bytes:     func(d part.Decoder) (part.Blob, error) { return f.Contents(s, d) },
			Row:       elftext.HexRow(s.Addr),
			Realigned: "hex " + s.Name,
		},
	}
	if len(f.Sections) == 0 {
		p.Label, p.Command = p.Hex.Realigned, p.Label
	}
	return p
}

// hash returns the hash of some of the file's bytes. Comparing the files reports any that fail.
func (f *file) hash(e part.Extent) uint64 {
	const small = 4 << 10
	if e.Len <= small {
		data, _ := part.Read(f.Blob, e.Off, e.Len)
		return xxh3.Hash(data)
	}
	h := xxh3.New()
	_ = part.Copy(h, f.Window(e))
	return h.Sum64()
}

func mix(values ...uint64) (h uint64) {
	for _, v := range values {
		h = program.Mix(h+1, v)
	}
	return h
}

// An entry is a record that is one row.
type entry struct {
	row   part.Row // its Key is the record's
	place uint64
}

// listed completes a table with records that are compared by their text.
func listed(table part.Table, entries []entry) part.Table {
	return generated(table, len(entries), func(i int) entry { return entries[i] })
}

// generated is listed for entries that are made on demand.
func generated(table part.Table, n int, at func(i int) entry) part.Table {
	table.Len = n
	table.Record = func(i int) part.Record {
		e := at(i)
		return part.Record{Key: e.row.Key, Digest: xxh3.HashString(e.row.Text), Place: e.place}
	}
	table.Rows = func(i int, _ func(part.Ref) string) part.Rows { return part.RowsOf(at(i).row) }
	return table
}

// recordsPart is a part of tables, or nothing if it has no bytes to show.
func recordsPart(key string, shows, alsoReads []part.Extent, tables func() ([]part.Table, error)) []part.Part {
	if len(shows) == 0 {
		return nil
	}
	return []part.Part{{
		Key: key, Shows: shows, Reads: slices.Concat(shows, alsoReads),
		Records: func() (*part.Records, error) {
			list, err := tables()
			return &part.Records{Tables: list}, err
		},
	}}
}

var errStopped = errors.New("no more rows are wanted")

func hexOf(v uint64) string { return fmt.Sprintf("%#x", v) }
