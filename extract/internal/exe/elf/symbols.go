package elf

import (
	"debug/elf"
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/exe/gpu"
	"bindiff/extract/internal/program"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

const symbolsCommand = "readelf --wide --symbols {}"

// symbolsPart shows the static symbol table, and the groups of sections that its symbols name.
func (f *file) symbolsPart() []part.Part {
	symbols := f.StaticSymbols()
	if symbols == nil || symbols.Len() == 0 {
		return nil
	}
	shows := append(f.fold(holding(symbols.Extents()...)), f.fold(ofType(elf.SHT_GROUP, sectionAddrsig))...)
	return recordsPart("symbol table", shows, []part.Extent{f.SectionsExtent}, func() ([]part.Table, error) {
		used := symbolNames(symbols)
		if names := f.SectionAt(f.NamesIndex); names != nil && names.Extent == symbols.Names.Extent {
			f.addSectionNames(used)
		}
		return []part.Table{
			f.symbolTable(part.Table{Key: "symbols", Noun: "symbol"}, symbols, symbols.Len()-1, func(i int) int { return i + 1 }),
			listed(part.Table{Key: "section groups", Noun: "section group", Role: part.Derived, Command: "readelf"}, f.groupEntries(symbols)),
			used.rest(part.Table{Key: "unused symbol names", Role: part.Padding}, nil),
		}, nil
	})
}

// sectionAddrsig is LLVM's list of the indexes of the symbols whose addresses matter.
const sectionAddrsig elf.SectionType = 0x6fff4c03

// symbolTable completes a table with n symbols, which index picks.
func (f *file) symbolTable(table part.Table, symbols *elffile.Symbols, n int, index func(i int) int) part.Table {
	versions := f.Versions()
	version := func(i int) string {
		if !symbols.Dynamic {
			return ""
		}
		return string(elftext.AppendVersion(nil, symbols.NameBytes(symbols.At(i)), versions.Of(i)))
	}
	table.Len, table.Command = n, symbolsCommand
	table.Record = func(i int) part.Record {
		s := symbols.At(index(i))
		size, value := symbolContent(s, symbols.Dynamic)
		name, _, _ := strings.Cut(symbols.Name(s), "@")
		if isLabel(name) {
			size = 0 // Clang gives the label of a string that string's size
		}
		return part.Record{
			Key:    program.StableName(name),
			Digest: mix(xxh3.Hash(symbols.NameBytes(s)), xxh3.HashString(version(index(i))), xxh3.HashString(f.symbolHome(s)), uint64(s.Info), uint64(s.Other), size, value),
			Place:  mix(s.Value, s.Size, uint64(index(i)), uint64(s.Section)),
		}
	}
	table.Rows = func(i int, _ func(part.Ref) string) part.Rows {
		s := symbols.At(index(i))
		return part.RowsOf(f.symbolRow(s, symbols.Name(s), version(index(i)), symbols.Dynamic))
	}
	return table
}

// symbolContent returns a symbol's size and value, each if it says more than where things lie.
func symbolContent(s elffile.Symbol, dynamic bool) (size, value uint64) {
	if !dynamic || s.Shndx == elf.SHN_UNDEF || s.Type() != elf.STT_FUNC && s.Type() != elftext.TypeIndirect {
		size = s.Size
	}
	if s.Shndx == elf.SHN_ABS || s.Shndx == elf.SHN_COMMON {
		value = s.Value
	}
	return size, value
}

// symbolHome names the section that defines a symbol. Tools that move sections leave those of the
// linker's own markers stale, and so these have none.
func (f *file) symbolHome(s elffile.Symbol) string {
	switch home := f.SectionAt(s.Section); {
	case s.Shndx == elf.SHN_UNDEF && s.Value != 0 && s.Bind() != elf.STB_LOCAL && !f.isInCode(s.Value): // mold leaves local ones from .eh_frame
		return "UND at " + hexOf(s.Value)
	case s.Section == 0 || home == nil:
		return strings.TrimSpace(elftext.SymbolIndex(f.File, s))
	case s.Type() == elf.STT_NOTYPE && f.Type != elf.ET_REL:
		return ""
	default:
		return program.StableName(home.Name)
	}
}

func (f *file) symbolRow(s elffile.Symbol, name, version string, dynamic bool) part.Row {
	kind := fmt.Sprintf("%-7s %-6s %-9s %s ", elftext.SymbolType(f.File, s.Type()), elftext.SymbolBind(f.File, s.Bind()),
		elftext.SymbolVisibility(s.Other)+elftext.SymbolOther(f.Machine, s.Other), f.symbolHome(s))
	stem, _, _ := strings.Cut(name, "@")
	row := part.Keyed(program.StableName(stem))
	switch {
	case s.Type() == elf.STT_SECTION, isLabel(name):
		return row.Mark(part.Derived, kind+name)
	case s.Type() == elf.STT_FILE: // its name is all there is to it, so a row pairs with one of another name
		return part.Row{Text: kind + name}
	case s.Shndx == elf.SHN_UNDEF && f.Type != elf.ET_REL:
		row = row.Mark(part.Linking, kind+elftext.Demangle(name)+version)
	default:
		row = markName(row.Add(kind), name).Add(version)
	}
	size, value := symbolContent(s, dynamic)
	if value != 0 {
		row = row.Add(" = " + hexOf(value))
	}
	if size != 0 && s.Shndx == elf.SHN_UNDEF {
		row = row.Mark(part.Linking, fmt.Sprintf(", %d bytes", size))
	} else if home := f.SectionAt(s.Section); size != 0 && (s.Shndx == elf.SHN_COMMON || home != nil && f.isZeroed(home)) {
		row = row.Mark(part.Content, fmt.Sprintf(", %d bytes", size)) // no bytes show it
	} else if size != 0 {
		row = row.Mark(part.Derived, fmt.Sprintf(", %d bytes", size))
	}
	return row
}

// markName appends a symbol's name to its row.
func markName(row part.Row, name string) part.Row {
	if stem, hash := gpu.UnitID(name); hash != "" {
		row.Key = stem
		return row.Add(stem).Mark(part.RandomID, hash).Advise(gpu.UnitIDAdvice)
	}
	if id := program.MadeID(name); id.End > id.Start {
		return program.MarkName(row, name)
	}
	return row.Add(elftext.Demangle(name))
}

// isLabel reports whether a name is an assembler's own, or marks where code or data starts.
func isLabel(name string) bool {
	return strings.HasPrefix(name, ".L") || len(name) >= 2 && name[0] == '$' && strings.IndexByte("adtx", name[1]) >= 0
}

func (f *file) groupEntries(symbols *elffile.Symbols) (entries []entry) {
	for i := range f.sections {
		s := &f.sections[i]
		if s.Type != elf.SHT_GROUP {
			continue
		}
		const most = 64
		words, name := f.Words(s.Extent, 4), symbols.Name(symbols.At(int(s.Info)))
		var text strings.Builder
		fmt.Fprintf(&text, "%s, flags %#x:", name, words.At(0))
		for k := 1; k < min(words.Len(), most); k++ {
			if member := f.SectionAt(uint32(words.At(k))); member != nil {
				text.WriteString(" " + member.Name)
			}
		}
		entries = append(entries, entry{row: part.Keyed(name).Add(text.String())})
	}
	return entries
}

// usedStrings marks the offsets in a string table that something names.
type usedStrings struct {
	table  *elffile.Strings
	starts []uint64 // a bit an offset
}

func newUsedStrings(table *elffile.Strings) usedStrings {
	return usedStrings{table, make([]uint64, table.Extent.Len/64+1)}
}

func symbolNames(symbols *elffile.Symbols) usedStrings {
	used := newUsedStrings(symbols.Names)
	for i := range symbols.Len() {
		used.add(uint64(symbols.At(i).NameOff))
	}
	return used
}

func (u usedStrings) add(off uint64) {
	if u.table.Has(off) {
		u.starts[off/64] |= 1 << (off % 64)
	}
}

// rest completes a table with the strings that are neither used nor known.
func (u usedStrings) rest(table part.Table, known map[string]bool) part.Table {
	var offsets []uint64
	for off := uint64(0); u.table.Has(off); {
		text := u.table.Bytes(off)
		if len(text) > 0 && u.starts[off/64]>>(off%64)&1 == 0 && !known[string(text)] {
			offsets = append(offsets, off)
		}
		off += uint64(len(text)) + 1
	}
	table.Noun, table.Command = "unused string", "readelf --wide --decompress --string-dump"
	return generated(table, len(offsets), func(i int) entry { return entry{row: program.MarkName(part.Row{}, u.table.String(offsets[i]))} })
}
