package elf

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// linkingPart shows what the dynamic loader reads: the dynamic table, versions, imports and exports.
func (f *file) linkingPart() []part.Part {
	dynamic, symbols := f.Dynamic(), f.DynamicSymbols()
	var shows []part.Extent
	var interpreter []entry
	for s := range f.free(named(".interp")) {
		const longest = 4 << 10
		if data, err := part.Read(f.Blob, s.Extent.Off, s.Extent.Len); s.Extent.Len <= longest && err == nil {
			interpreter = append(interpreter, entry{row: part.Property("interpreter", part.Linking, strings.TrimRight(string(data), "\x00"))})
			shows = append(shows, f.fold(holding(s.Extent))...)
		}
	}
	if dynamic != nil && dynamic.Len() > 0 {
		shows = append(shows, f.fold(holding(dynamic.Space, dynamic.Strings.Extent))...)
	}
	if symbols != nil && symbols.Len() > 0 {
		shows = append(shows, f.fold(holding(symbols.Extents()...))...)
		shows = append(shows, f.fold(holding(f.Versions().Extents()...))...)
		if dynamic != nil {
			shows = append(shows, f.fold(ofType(elf.SHT_HASH, elf.SHT_GNU_HASH))...)
		}
	}
	return recordsPart("dynamic linking", shows, []part.Extent{f.SectionsExtent}, func() ([]part.Table, error) {
		settings, places := f.dynamicEntries(dynamic)
		table := part.Table{Key: "dynamic section", Noun: "dynamic entry", Origin: part.ForLoader, Role: part.Linking, Command: "readelf --wide --dynamic {}"}
		tables := []part.Table{listed(table, slices.Concat(interpreter, settings))}
		table.Key, table.Origin = "tables for the loader", part.ForImports // code asks for them, as it does for imports
		tables = append(tables, listed(table, places))
		if symbols != nil {
			tables = append(tables, f.dynamicSymbolTables(symbols)...)
			tables = append(tables,
				listed(part.Table{Key: "symbol versions", Noun: "version", Role: part.Linking, Command: "readelf --wide --version-info {}"}, f.versionEntries()),
				f.hashChecks(dynamic, symbols), f.unusedDynamicStrings(dynamic, symbols), blankedStrings(symbols.Names), f.reservedBytes(dynamic, symbols))
		}
		return tables, f.Versions().Err
	})
}

// dynamicEntries returns the entries that hold a setting, and those that only say where a table lies.
func (f *file) dynamicEntries(dynamic *elffile.Dynamic) (settings, places []entry) {
	libraries := 0
	for i := 0; dynamic != nil && i < dynamic.Len(); i++ {
		d := dynamic.At(i)
		tag := elftext.DynamicTag(f.Machine, d.Tag)
		if d.Tag == elf.DT_NULL {
			continue
		}
		if elftext.DynamicString(d.Tag) == "" && isLayoutTag(d.Tag) {
			places = append(places, entry{withVerdict(part.Keyed(tag).Add(tag), f.fitsSections(dynamic, d)), d.Val})
			continue
		}
		row := part.Keyed(tag).Add(fmt.Sprintf("%-14s ", tag)).Mark(part.Linking, elftext.DynamicValue(f.File, d))
		switch d.Tag {
		case elf.DT_NEEDED: // their order decides which library supplies a symbol
			libraries++
			row.Key += fmt.Sprint(" ", libraries)
		case elf.DT_FLAGS, elf.DT_FLAGS_1, elf.DT_BIND_NOW:
			row = row.Advise(linkerFlagsAdvice)
		}
		settings = append(settings, entry{row: row})
	}
	return settings, places
}

const linkerFlagsAdvice = "Give both builds the same linker and LDFLAGS, such as -z relro, -z now and -z noexecstack."

// isLayoutTag reports whether the value of a dynamic entry is an address, a size or a count.
func isLayoutTag(tag elf.DynTag) bool {
	switch tag {
	case elf.DT_FLAGS, elf.DT_FLAGS_1, elf.DT_POSFLAG_1, elf.DT_FEATURE, elf.DT_BIND_NOW, elf.DT_TEXTREL, elf.DT_SYMBOLIC, elf.DT_PLTREL, elf.DT_DEBUG:
		return false
	}
	within := func(first, last elf.DynTag) bool { return tag >= first && tag <= last }
	return within(0, elffile.TagRELR+1) || within(elf.DT_ADDRRNGLO, elf.DT_HIPROC) ||
		within(elffile.TagAndroidREL, elffile.TagAndroidRELA+1) || within(elffile.TagAndroidRELR, elffile.TagAndroidRELR+3)
}

func (f *file) versionEntries() (entries []entry) {
	versions := f.Versions()
	add := func(text string, flags uint16, place uint64) {
		row := part.Keyed(text).Add(text)
		if flags != 0 {
			row = row.Add(" (" + elftext.VersionFlags(flags) + ")")
		}
		entries = append(entries, entry{row, place})
	}
	for _, need := range versions.Needs {
		for _, name := range need.Names {
			add("needs "+name.Name+" from "+need.File+wrongHash(name.Name, name.Hash), name.Flags, uint64(name.Index))
		}
	}
	for _, def := range versions.Defs {
		text := "defines"
		for i, name := range def.Names {
			if i == 0 {
				text += " " + name.Name + wrongHash(name.Name, def.Hash)
			} else {
				text += ", after " + name.Name
			}
		}
		add(text, def.Flags, uint64(def.Index))
	}
	return entries
}

func wrongHash(name string, hash uint32) string {
	if sysvHash([]byte(name)) == hash {
		return ""
	}
	return fmt.Sprintf(" with the wrong hash %#x", hash)
}

func (f *file) dynamicSymbolTables(symbols *elffile.Symbols) []part.Table {
	var imports, exports []int32
	for i := 1; i < symbols.Len(); i++ {
		if symbols.At(i).Shndx == elf.SHN_UNDEF || f.Versions().Of(i).Needed { // or the copy of another file's variable
			imports = append(imports, int32(i))
		} else {
			exports = append(exports, int32(i))
		}
	}
	offered := part.Exports
	if f.Section(goInfoName) != nil && f.ProgByType(elf.PT_INTERP) != nil {
		offered = part.Linking // a Go program offers nothing, and exports cgo's glue if the system's linker finished it
	}
	table := func(t part.Table, indexes []int32) part.Table {
		return f.symbolTable(t, symbols, len(indexes), func(i int) int { return int(indexes[i]) })
	}
	return []part.Table{
		table(part.Table{Key: "imports", Noun: "import", Role: part.Linking, Origin: part.ForImports}, imports),
		table(part.Table{Key: "exports", Noun: "export", Role: offered, Origin: part.ForLoader}, exports),
	}
}

// unusedDynamicStrings lists what is left in .dynstr that nothing names, as after patchelf.
func (f *file) unusedDynamicStrings(dynamic *elffile.Dynamic, symbols *elffile.Symbols) part.Table {
	used := symbolNames(symbols)
	for i := 0; dynamic != nil && i < dynamic.Len(); i++ {
		if d := dynamic.At(i); elftext.DynamicString(d.Tag) != "" {
			used.add(d.Val)
		}
	}
	known := map[string]bool{}
	for _, need := range f.Versions().Needs {
		known[need.File] = true
		for _, name := range need.Names {
			known[name.Name] = true
		}
	}
	for _, def := range f.Versions().Defs {
		for _, name := range def.Names {
			known[name.Name] = true
		}
	}
	return used.rest(part.Table{Key: "unused dynamic strings", Role: part.Linking}, known)
}

// blankedStrings lists the runs of zeros in .dynstr. CMake links with the build folder as the search
// path and overwrites it so when it installs, which leaves the folder's length behind.
func blankedStrings(names *elffile.Strings) part.Table {
	const shortest = 8 // fewer zeros may only align the table
	var entries []entry
	for off := uint64(0); names.Has(off); {
		off += uint64(len(names.Bytes(off))) + 1
		start := off
		for names.Has(off) && names.From(int64(off))[0] == 0 {
			off++
		}
		if off-start >= shortest {
			row := part.Keyed("search path").Add("search path: ").Mark(part.BuildPath, fmt.Sprintf("%d blanked bytes", off-start)).
				Advise("CMake linked with the build folder as the search path, and blanked that when it installed. " +
					"Configure with -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON.")
			entries = append(entries, entry{row: row})
		}
	}
	return listed(part.Table{Key: "blanked dynamic strings", Noun: "blanked string", Command: "readelf --wide --decompress --string-dump"}, entries)
}

// reservedBytes lists the parts of the loader's tables that should be zero and are not.
func (f *file) reservedBytes(dynamic *elffile.Dynamic, symbols *elffile.Symbols) part.Table {
	const longest = 4 << 10
	var entries []entry
	check := func(name string, off, size int64) {
		data, _ := part.Read(f.Blob, off, max(0, min(size, longest))) // comparing the files reports a failing one
		if data = bytes.TrimRight(data, "\x00"); len(data) > 0 {
			entries = append(entries, entry{row: part.Property(name, part.Padding, hex.EncodeToString(data))})
		}
	}
	word := f.WordSize()
	check("symbol 0", symbols.Extent.Off, min(symbols.Extent.Len, 2*word+8))
	check("string 0", symbols.Names.Extent.Off, min(symbols.Names.Extent.Len, 1))
	if dynamic != nil && dynamic.Len() > 0 && dynamic.At(dynamic.Len()-1).Tag == elf.DT_NULL {
		used := int64(2*dynamic.Len()-1) * word
		check("after the last dynamic entry", dynamic.Space.Off+used, dynamic.Space.Len-used)
	}
	return listed(part.Table{Key: "reserved bytes", Command: "readelf --wide --dynamic {}"}, entries)
}
