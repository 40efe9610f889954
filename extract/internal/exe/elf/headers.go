package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"bindiff/extract/internal/exe/provenance"
	"bindiff/extract/internal/program"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// headersPart shows the file header, segments and sections. It also accounts for what the other parts
// leave: fill between sections, and whatever their views of a section's meaning do not show.
func (f *file) headersPart(others []part.Part) part.Part {
	shows := []part.Extent{f.HeaderExtent, f.ProgsExtent, f.SectionsExtent}
	var names []part.Extent
	if s := f.SectionAt(f.NamesIndex); s != nil && f.NamesIndex != 0 {
		names = []part.Extent{s.Extent}
	}
	shown := slices.Concat(shows, names)
	for _, p := range others {
		shown = append(shown, p.Shows...)
	}
	fill := f.fill(shown)
	var hashed []part.Extent
	for _, s := range f.folded {
		hashed = append(hashed, s.Extent)
	}
	return recordsPart("headers", slices.Concat(shows, names, fill), hashed, func() ([]part.Table, error) {
		const moves = "changed only in place, size or as shown above"
		tables := []part.Table{
			listed(part.Table{Key: "file header", Noun: "header field", Origin: part.ForLoader, Moves: "followed the layout", Command: "readelf --wide --file-header {}"}, f.headerEntries(fill)),
			listed(part.Table{Key: "segments", Noun: "segment", Origin: part.ForLoader, Moves: "changed only in place or size", Command: "readelf --wide --program-header {}"}, f.segmentEntries()),
			listed(part.Table{Key: "sections", Noun: "section", Moves: moves, Command: "readelf --wide --sections {}"}, f.sectionEntries()),
		}
		if symbols := f.StaticSymbols(); len(names) > 0 && (symbols == nil || symbols.Names.Extent != names[0]) {
			used := newUsedStrings(f.Strings(f.NamesIndex))
			f.addSectionNames(used)
			tables = append(tables, used.rest(part.Table{Key: "unused section names", Role: part.Padding}, nil))
		}
		return tables, nil
	})[0]
}

// takeHeaderSections takes the sections that only span the headers, as Guile writes them.
func (f *file) takeHeaderSections() {
	front := f.HeaderExtent
	if f.ProgsExtent.Off == front.End() {
		front.Len += f.ProgsExtent.Len
	}
	within := func(inner, outer part.Extent) bool { return inner.Off >= outer.Off && inner.End() <= outer.End() }
	for s := range f.free(func(s *section) bool { return within(s.Extent, front) || within(s.Extent, f.SectionsExtent) }) {
		f.take(s)
	}
}

// takeSectionNames keeps the table of section names for headersPart.
func (f *file) takeSectionNames() {
	if s := f.SectionAt(f.NamesIndex); s != nil && f.NamesIndex != 0 {
		f.fold(holding(s.Extent))
	}
}

func (f *file) addSectionNames(used usedStrings) {
	for i := range f.Sections {
		used.add(uint64(f.Sections[i].NameOff))
	}
}

// fill returns the padding at the ends of each gap between the shown extents.
func (f *file) fill(shown []part.Extent) (fill []part.Extent) {
	const longest = 4 << 20
	slices.SortFunc(shown, func(a, b part.Extent) int { return cmp.Compare(a.Off, b.Off) })
	var end int64
	for _, e := range shown {
		if e.Len == 0 {
			continue
		}
		if size := e.Off - end; size > 0 && size <= longest {
			gap, _ := part.Read(f.Blob, end, size)
			head := fillLength(gap)
			tail := len(gap) - head - len(bytes.TrimRight(gap[head:], "\x00"))
			for _, run := range []part.Extent{{Off: end, Len: int64(head)}, {Off: e.Off - int64(tail), Len: int64(tail)}} {
				if run.Len > 0 {
					fill = append(fill, run)
				}
			}
		}
		end = max(end, e.End())
	}
	return fill
}

// fillLength is how many bytes of padding data starts with: zeros, and runs of the traps that lld pads
// code with or of the letters that patchelf overwrites moved sections with.
func fillLength(data []byte) int {
	const shortest = 4
	n := 0
	for n < len(data) {
		run := 1
		for n+run < len(data) && data[n+run] == data[n] {
			run++
		}
		if data[n] != 0 && (strings.IndexByte("XZ\xcc\xd4", data[n]) < 0 || run < shortest && data[n] != 0xcc) {
			break
		}
		n += run
	}
	return n
}

func (f *file) headerEntries(fill []part.Extent) []entry {
	field := func(name string, value any) entry { return entry{row: part.Property(name, part.Plain, value)} }
	layout := func(name string, values ...uint64) entry {
		return entry{part.Keyed(name).Mark(part.Derived, name), mix(values...)}
	}
	var padding uint64
	for _, e := range fill {
		padding = mix(padding, uint64(e.Off), f.hash(e))
	}
	return []entry{
		field("identification", fmt.Sprintf("% x", f.Ident)),
		field("type", elftext.FileType(f.File)),
		field("machine", fmt.Sprintf("%s (%d)", elftext.Machine(f.Machine), f.Machine)),
		field("version", f.Version),
		field("flags", elftext.HeaderFlags(f.File)),
		field("sizes of headers", fmt.Sprint(f.Ehsize, f.Phentsize, f.Shentsize)),
		layout("entry point", f.Entry),
		layout("program headers", f.Phoff, uint64(f.Phnum), f.hash(f.ProgsExtent)),
		layout("section headers", f.Shoff, uint64(f.Shnum), uint64(f.Shstrndx), f.hash(f.SectionsExtent), padding),
	}
}

func (f *file) segmentEntries() []entry {
	const mostChecked = 64 // far more than linkers make; each check looks at every section
	entries := make([]entry, len(f.Progs))
	for i, p := range f.Progs {
		entries[i] = entry{withVerdict(f.segmentRow(p, i < mostChecked), f.segmentFits(p)), mix(p.Off, p.Vaddr, p.Paddr, p.Filesz, p.Memsz)}
	}
	return entries
}

// segmentRow shows a segment's type, permissions and alignment. If check is set, it finds out which
// of those only follow from the sections.
func (f *file) segmentRow(p elffile.Prog, check bool) part.Row {
	name, flags := elftext.SegmentType(f.Machine, p.Type), elftext.SegmentFlags(p.Flags)
	if other := p.Flags &^ (elf.PF_R | elf.PF_W | elf.PF_X); other != 0 {
		flags += " " + hexOf(uint64(other))
	}
	row, kind, alignment := part.Keyed(name), fmt.Sprintf("%-14s %s", name, flags), ", aligned to "+hexOf(p.Align)
	check = check && len(f.Sections) > 0
	switch {
	case p.Type == elf.PT_NOTE || p.Type == elf.PT_PHDR: // linkers and patchers make these to fit the sections
		return row.Mark(part.Derived, kind+alignment)
	case p.Type == elf.PT_LOAD && check && p.Flags == f.neededAccess(p) && ^p.Flags&(elf.PF_W|elf.PF_X) != 0:
		return row.Mark(part.Derived, kind).Mark(part.Linking, alignment).Advise(linkerFlagsAdvice)
	case p.Type == elf.PT_LOAD:
		return row.Mark(part.Linking, kind).Advise(linkerFlagsAdvice).Mark(part.Linking, alignment).Advise(linkerFlagsAdvice)
	case p.Type == elf.PT_GNU_STACK && p.Memsz != 0:
		kind += ", of " + hexOf(p.Memsz) + " bytes"
	case p.Type != elf.PT_GNU_STACK && p.Type != elf.PT_GNU_RELRO:
		return row.Add(kind).Mark(part.Derived, alignment)
	}
	row = row.Mark(part.Linking, kind).Advise(linkerFlagsAdvice).Mark(part.Derived, alignment)
	if p.Type == elf.PT_GNU_RELRO && check {
		row = row.Mark(part.DebugInfo, ", over "+f.sectionsIn(p))
	}
	return row
}

// sectionsIn names the first sections that end in a segment.
func (f *file) sectionsIn(p elffile.Prog) string {
	const most = 32
	var names []string
	for i := range f.Sections {
		if s := &f.Sections[i]; len(names) < most && isInMemory(s) && s.Name != relroPaddingName && s.Addr+s.Size-p.Vaddr-1 < p.Memsz {
			names = append(names, s.Name)
		}
	}
	return strings.Join(names, " ")
}

func (f *file) sectionEntries() []entry {
	entries := make([]entry, len(f.sections))
	for i := range f.sections {
		s := &f.sections[i]
		text := fmt.Sprintf("%s %s %s", s.Name, elftext.SectionType(f.Machine, s.Type), elftext.SectionFlags(f.File, s.Flags))
		row := withVerdict(f.withDemands(sectionRow(s, text), s), f.sectionFits(s))
		entries[i] = entry{row, mix(uint64(i), s.Addr, s.Offset, s.Size, s.Addralign, s.Entsize)}
	}
	for _, s := range f.folded {
		entries[s.Index].place = mix(entries[s.Index].place, f.hash(s.Extent))
	}
	return entries
}

// relroPaddingName is the section with which lld and mold fill up the last page that becomes read-only.
const relroPaddingName = ".relro_padding"

// isZeroed reports whether a section is variables that start as zeros, and so have only a size.
func (f *file) isZeroed(s *section) bool {
	return s.Type == elf.SHT_NOBITS && s.Has(elf.SHF_WRITE) && s.Name != relroPaddingName && !f.bounds().codeAbsent
}

// withDemands adds what a section asks of the loader and no bytes show. Only other code explains a
// change in that; a longer string does not.
func (f *file) withDemands(row part.Row, s *section) part.Row {
	const usualAlignment = 64 // compilers raise that of a long string up to here
	// GNU ld ends the section on a word, so one that need not start on a word varies by a few bytes.
	varies := s.Addralign < uint64(f.WordSize()) && s.Size < usualAlignment && !s.Has(elf.SHF_TLS) && !f.isUnplaced()
	if f.isZeroed(s) && !varies {
		row = row.Mark(part.DebugInfo, fmt.Sprintf(", %d bytes", s.Size))
	}
	if s.Has(elf.SHF_ALLOC) && s.Addralign > usualAlignment {
		row = row.Mark(part.DebugInfo, ", aligned to "+hexOf(s.Addralign))
	}
	return row
}

// sectionRow returns the row of a section, whose text starts with its name.
func sectionRow(s *section, text string) part.Row {
	if stem, seed := provenance.LTOSeed(s.Name); seed != "" {
		return part.Keyed(stem).Add(stem).Mark(part.RandomID, seed).Advise(provenance.LTOSeedAdvice).Add(text[len(s.Name):])
	}
	if followsContent(s) {
		return part.Keyed(s.Name).Mark(part.Derived, text)
	}
	return program.MarkName(part.Keyed(program.StableName(s.Name)), text)
}

// followsContent reports whether a section is there only because of what other views show.
func followsContent(s *section) bool {
	return isRelocs(s) || isVersions(s) || isStubs(s) || isSlots(s) || s.Type == elf.SHT_GROUP ||
		prefixed(".text.", ".rodata", ".data.", ".bss.", ".gcc_except_table")(s)
}
