// Package dwarf shows a program's debug information, versions 2 to 5, by its meaning. Offsets,
// indexes and addresses are replaced by what they lead to, so a unit differs only if it says
// something else, not because a string before it grew or its code moved.
//
// Three things keep every byte in sight. Each byte that a table shows is marked, and the unmarked
// ones make a table of their own. A unit that cannot be read is compared by a hash of its bytes.
// And each section's size and hash is a row, which shows any change in the encoding alone.
//
// debug/dwarf only finds source lines here: it needs whole sections in memory, allocates for each
// entry, reads no location lists, macros or indexes, and does not say which bytes it has read.
package dwarf

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// An Input is a file's debug information, as its format finds it.
type Input struct {
	Sections []Section // those that IsSection names
	// Program returns the file's sections and symbols, which give addresses their names.
	Program func() *program.Program
	// Supplement is set if dwz moved what several files share to another. It returns that, or nil
	// if it is not at hand.
	Supplement func() *Input
}

// A Section is a section of debug information.
type Section struct {
	Name        string        // as in ELF: ".debug_info"
	Stored      []part.Extent // its bytes, and those of its relocations
	Compression string        // how it is compressed, if it is
	// Content returns it decompressed and relocated. An object file can have several sections of a
	// name, and an offset in one counts from the start of the first.
	Content func() (part.Blob, error)
	// Unrelocated returns what Content does not show: the relocations, and the bytes before they
	// were applied. It is nil if there are none.
	Unrelocated func() part.Blob
}

// IsSection reports whether Parts shows a section with the given name.
func IsSection(name string) bool {
	return slices.ContainsFunc(flavours, func(v flavour) bool {
		_, known := v.kindOf(name)
		return known
	})
}

// Parts returns the views of debug information. It reads no section; the views do.
func Parts(in *Input, env part.Env) (parts []part.Part) {
	for _, v := range flavours {
		if src := findSource(in, env, v); src != nil {
			storage := src.storage()
			// The tables depend on the symbols too, but if those alone differ then no debug information does.
			parts = append(parts, part.Part{Key: v.label, Reads: storage.Reads, Records: src.records}, storage)
		}
	}
	return parts
}

// storage is the part that accounts for the sections as they are stored. Its content is a list of
// their sizes and hashes, so where that is equal the engine blames the compression.
func (src *source) storage() part.Part {
	p := part.Part{Key: src.label + " sections", Role: part.Derived, Member: src.hashes}
	var compression []part.Row
	for _, s := range slices.Concat(src.pieces[:]...) {
		p.Reads = append(p.Reads, s.Stored...)
		if s.Compression != "" {
			compression = append(compression, part.Property(s.Name, part.Encoding, s.Compression))
		}
	}
	if p.Shows = p.Reads; compression != nil {
		p.Encoding = part.RowsOf(compression...)
	}
	return p
}

func (src *source) hashes(part.Decoder) (part.Blob, error) {
	var list bytes.Buffer
	describe := func(name string, blob part.Blob) error {
		var h xxh3.Hasher
		err := part.Copy(&h, blob)
		fmt.Fprintf(&list, "%s: %d bytes #%016x\n", name, blob.Size(), h.Sum64())
		return err
	}
	blobs, err := src.contents()
	var relocations []part.Blob
	for k, pieces := range src.pieces {
		if len(pieces) > 0 {
			err = errors.Join(err, describe(src.prefix+sectionNames[k]+src.suffix, blobs[k]))
		}
		for _, s := range pieces {
			if s.Unrelocated != nil {
				relocations = append(relocations, s.Unrelocated())
			}
		}
	}
	if relocations != nil {
		err = errors.Join(err, describe("relocations", part.Concat(relocations...)))
	}
	return part.FromBytes(list.Bytes()), err
}

// A record is something that is compared as a whole, and printed again if it differs.
type record struct {
	key    uint64 // the hash of its name, or 0 if it has none
	digest uint64
	write  func(*printer)
}

func listTable(key, noun string, records []record) part.Table {
	return part.Table{
		Key: key, Noun: noun, Role: part.DebugInfo, Len: len(records),
		Record: func(i int) part.Record {
			if records[i].key == 0 {
				return part.Record{Digest: records[i].digest}
			}
			return part.Record{Key: strconv.FormatUint(records[i].key, 36), Digest: records[i].digest}
		},
		Title: func(int) string { return noun },
		Rows:  func(i int, _ func(part.Ref) string) part.Rows { return rowsOf(records[i].write) },
	}
}

// unitTable has a record for each of some units.
func unitTable(key string, units []*unit, digest func(*unit) uint64, write func(*unit, *printer)) part.Table {
	return part.Table{
		Key: key, Noun: "unit", Role: part.DebugInfo, Len: len(units),
		Record: func(i int) part.Record { return part.Record{Key: units[i].key, Digest: digest(units[i])} },
		Title:  func(i int) string { return units[i].title },
		Rows: func(i int, _ func(part.Ref) string) part.Rows {
			return rowsOf(func(p *printer) { write(units[i], p) })
		},
	}
}

func (src *source) records() (*part.Records, error) {
	f, err := src.open()
	if err != nil {
		return nil, err
	}
	f.openAlt()
	if err := f.findUnits(); err != nil {
		return nil, err
	}
	src.env.Each(len(f.units), func(i int) { f.units[i].summarize() })
	f.coverHeaders()
	whole := slices.DeleteFunc(slices.Clone(f.units), (*unit).isPartial)
	tables := []part.Table{
		unitTable(src.label+" units", whole, func(u *unit) uint64 { return u.rootDigest }, (*unit).printRoot),
		unitTable(src.label+" entries", whole, func(u *unit) uint64 { return u.entriesDigest }, func(u *unit, p *printer) { u.printEntries(p) }),
		unitTable(src.label+" source positions", whole, func(u *unit) uint64 { return u.positions }, (*unit).printPositions),
		f.sharedEntries(src.label+" types and declarations", whole),
		listTable(src.label+" build directories", "directory", f.sharedDirectories(whole)),
		listTable(src.label+" shared macros", "list of macros", f.sharedMacros()),
		listTable(src.label+" call frames", "frame", f.frames()),
		listTable(src.label+" indexes", "index", f.lookupTables()),
		listTable(src.label+" line programs", "line program", f.loneLinePrograms()),
		listTable(src.label+" bytes that no unit uses", "run of bytes", f.leftovers()),
		f.stringTable(str),
		f.stringTable(lineStr),
	}
	tables[1].Display = part.Separate
	if f.budget.Load() < 0 {
		return nil, fmt.Errorf("the debug information refers to its own bytes over %d times, so only its hashes are compared", maxRereading)
	}
	f.budget.Store(math.MaxInt64) // rows repeat a part of the work that was just done
	return &part.Records{Tables: tables}, nil
}

// summarize takes the digests of a unit's records.
func (u *unit) summarize() {
	u.rootDigest = digestOf(u.printRoot)
	u.entriesDigest = digestOf(func(p *printer) {
		w := u.printEntries(p)
		u.positions, u.movable, u.imports = w.positions, w.movable, w.imports
	})
}

func (u *unit) printPositions(p *printer) {
	p.word(u.title + ": ")
	p.hash(u.positions)
	p.endAs(u.title)
}
