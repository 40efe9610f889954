package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bindiff/elfview"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// rawParts lists the plain views: the text of readelf and strings, and hex for each other section.
func (f *file) rawParts() []part.Part {
	headers := []part.Extent{f.HeaderExtent, f.ProgsExtent, f.SectionsExtent}
	// Names and indexes tie the tables together, so any of them may change the text of another.
	tables := slices.Clone(headers)
	for s := range f.free(ofType(elf.SHT_STRTAB, elf.SHT_SYMTAB, elf.SHT_DYNSYM, elf.SHT_GNU_VERSYM, elf.SHT_GNU_VERDEF, elf.SHT_GNU_VERNEED)) {
		tables = append(tables, s.Extent)
	}
	var parts []part.Part
	view := func(view elfview.View, role part.Role, shows, alsoReads []part.Extent, mark func(string) part.Row) {
		parts = append(parts, part.Part{
			Key: string(view) + " {}", Role: role, Shows: shows, Reads: slices.Concat(shows, alsoReads), Rows: f.viewRows(view, mark),
		})
	}
	view(elfview.FileHeader, part.Plain, headers[:1], headers, markNumbers)
	view(elfview.ProgramHeaders, part.Derived, headers[1:2], tables, nil)
	view(elfview.Sections, part.Derived, headers[2:], tables, nil)
	if len(f.Sections) > 0 {
		view(elfview.Symbols, part.Derived, f.fold(ofType(elf.SHT_SYMTAB, elf.SHT_DYNSYM)), tables, markSymbol)
		view(elfview.Relocs, part.Derived, f.fold(ofType(elf.SHT_REL, elf.SHT_RELA, elffile.SectionRELR)), tables, nil)
		view(elfview.Versions, part.Derived, f.fold(isVersions), tables, markLinking)
	}
	view(elfview.Dynamic, part.Derived, f.fold(ofType(elf.SHT_DYNAMIC)), tables, markLinking)
	view(elfview.Notes, part.Plain, f.fold(ofType(elf.SHT_NOTE)), nil, markNote)
	parts = append(parts, part.Part{
		Key: string(elfview.Strings) + " {}", Role: part.Derived, // the sections' own views say why
		Text: func() io.Reader { return elftext.Strings(part.NewReader(f.Blob)) },
	})
	for s := range f.free(func(*section) bool { return true }) {
		if parts = append(parts, f.hexPart(s, rawRole(s))); s.Name == debugLinkName {
			parts = append(parts, f.debugLinkPart(s))
		}
	}
	return append(parts, f.checksumsPart())
}

var (
	isRelocs   = (*section).HoldsRelocs
	isVersions = ofType(elf.SHT_GNU_VERSYM, elf.SHT_GNU_VERDEF, elf.SHT_GNU_VERNEED)
)

func rawRole(s *section) part.Role {
	switch {
	case s.Name == debugLinkName:
		return part.BuildID
	case s.Name == ".comment":
		return part.Producer
	case s.Name == ".interp":
		return part.Linking
	case ofType(elf.SHT_STRTAB, elf.SHT_HASH, elf.SHT_GNU_HASH, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY)(s), isStubs(s), isSlots(s), isRelocs(s),
		named(framesName, frameIndexName)(s), strings.HasPrefix(s.Name, ".debug_") && !s.Has(elf.SHF_STRINGS):
		return part.Derived
	case s.Has(elf.SHF_EXECINSTR):
		return part.Code
	}
	return part.Plain
}

// checksumsPart accounts for what readelf leaves out of the tables that it prints, such as the offsets
// of names, and for the stored form of compressed sections.
func (f *file) checksumsPart() part.Part {
	regions := []part.Region{{Name: "file header", Extent: f.HeaderExtent}, {Name: "program headers", Extent: f.ProgsExtent}, {Name: "section headers", Extent: f.SectionsExtent}}
	for _, s := range f.folded {
		if !f.isPlainBuildID(s) {
			regions = append(regions, part.Region{Name: s.Name, Extent: s.Extent})
		}
	}
	p := part.Part{Key: "stored tables", Command: "readelf", Role: part.Derived}
	for _, region := range regions {
		p.Reads = append(p.Reads, region.Extent)
	}
	p.Rows = part.Lazy(func() (rows []part.Row, _ error) {
		for _, region := range regions {
			rows = append(rows, part.Property(region.Name, part.Derived, fmt.Sprintf("%d bytes, XXH3 %016x", region.Len, f.hash(region.Extent))))
		}
		return rows, nil
	})
	return p
}

// viewRows is the text of a view, with each line made a row by mark if that is not nil.
func (f *file) viewRows(view elfview.View, mark func(string) part.Row) part.Rows {
	if mark == nil {
		mark = func(line string) part.Row { return part.Row{Text: line} }
	}
	return func(yield func(part.Row, error) bool) {
		w := &lineWriter{line: func(line string) bool { return yield(mark(line), nil) }}
		// Damage is reported once, when the file is opened, and the stored tables cover what it hides.
		if err := elfview.Write(w, f.Blob, f.Blob.Size(), view, elfview.Options{}); !errors.Is(err, errStopped) && !w.stopped && len(w.rest) > 0 {
			w.line(string(w.rest))
		}
	}
}

// A lineWriter passes on each whole line, until line returns false.
type lineWriter struct {
	line    func(string) bool
	rest    []byte
	stopped bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for data := p; !w.stopped; {
		line, after, whole := bytes.Cut(data, []byte{'\n'})
		if w.rest, data = append(w.rest, line...), after; !whole {
			return len(p), nil
		}
		w.stopped, w.rest = !w.line(string(w.rest)), w.rest[:0]
	}
	return 0, errStopped
}

// markAfter gives a role to what follows the first of the prefixes that the line holds.
func markAfter(line string, role part.Role, prefixes ...string) (part.Row, bool) {
	for _, prefix := range prefixes {
		if i := strings.Index(line, prefix); i >= 0 {
			return part.Row{Text: line[:i+len(prefix)]}.Mark(role, line[i+len(prefix):]), true
		}
	}
	return part.Row{Text: line}, false
}

func markNumbers(line string) part.Row {
	row, _ := markAfter(line, part.Derived, "Entry point address:", "Start of", "Number of", "string table index:")
	return row
}

func markLinking(line string) part.Row {
	row, _ := markAfter(line, part.Linking, ": [", "Flags: ", "Name: ", "File: ")
	return row
}

var symbolLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *\d+: \S+ +\S+ (\S+) +\S+ +\S+ +(\S+) (.+?)(?: \(\d+\))?$`)
})

func markSymbol(line string) part.Row {
	m := symbolLine().FindStringSubmatchIndex(line)
	if m == nil || line[m[2]:m[3]] == "SECTION" {
		return part.Row{Text: line}
	}
	role, key := part.Plain, line[m[6]:m[7]]
	if line[m[4]:m[5]] == "UND" {
		role = part.Linking
	}
	return part.Keyed(key).Add(line[:m[6]]).Mark(role, key).Add(line[m[7]:])
}
