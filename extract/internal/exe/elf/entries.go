package elf

import (
	"debug/elf"
	"slices"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// This file has the addresses that lead into the code and data from outside. They change with the
// layout, and so are compared by what lies there.

// entryOffset is where the file header holds the entry point.
const entryOffset = 24

// manyExports is the number past which exports that lead to the function or object of their own name
// are left out. Those are paired by that name anyway, and would double the memory needed.
const manyExports = 200_000

// leadingTo completes a table whose records are a name and an address.
func leadingTo(table part.Table, layout *program.Layout, n int, at func(i int) (string, uint64)) part.Table {
	table.Len = n
	table.Record = func(i int) part.Record {
		key, addr := at(i)
		return part.Record{Key: key, Digest: xxh3.HashString(key), Refs: []part.Ref{layout.Ref(addr)}}
	}
	table.Rows = func(i int, name func(part.Ref) string) part.Rows {
		key, addr := at(i)
		return part.RowsOf(part.Property(elftext.Demangle(key), part.Content, name(layout.Ref(addr))))
	}
	return table
}

// entryPoints returns the code that the loader runs.
func (p *loader) entryPoints() (names []string, addresses []uint64) {
	if p.Entry != 0 {
		names, addresses = append(names, "entry point"), append(addresses, p.Entry)
	}
	for dynamic, i := p.Dynamic(), 0; dynamic != nil && i < dynamic.Len(); i++ {
		if d := dynamic.At(i); d.Tag == elf.DT_INIT || d.Tag == elf.DT_FINI {
			names, addresses = append(names, elftext.DynamicTag(p.Machine, d.Tag)), append(addresses, d.Val)
		}
	}
	return names, addresses
}

func (p *loader) entryTable(layout *program.Layout) part.Table {
	names, addresses := p.entryPoints()
	table := part.Table{Key: "entry points", Noun: "entry point", Command: "readelf --wide --file-header {}"}
	return leadingTo(table, layout, len(names), func(i int) (string, uint64) { return names[i], addresses[i] })
}

// exportTable lists what each exported function and object is. The symbol tables show their names.
func (p *loader) exportTable(layout *program.Layout) part.Table {
	symbols := p.DynamicSymbols()
	if p.isUnplaced() {
		symbols = p.StaticSymbols()
	}
	var exports []int32
	for i := 1; symbols != nil && i < symbols.Len(); i++ {
		s := symbols.At(i)
		if typ := s.Type(); s.Section != 0 && s.Bind() != elf.STB_LOCAL && (typ == elf.STT_FUNC || typ == elftext.TypeIndirect || typ == elf.STT_OBJECT && s.Size > 0) {
			exports = append(exports, int32(i))
		}
	}
	if len(exports) > manyExports {
		exports = slices.Clone(slices.DeleteFunc(exports, func(i int32) bool {
			s := symbols.At(int(i))
			return layout.NameAt(p.address(s)) == string(symbols.NameBytes(s))
		}))
	}
	versions := p.Versions()
	table := part.Table{Key: "targets of exports", Noun: "export", Origin: part.FromLinker, Display: part.ChangesOnly, Command: symbolsCommand}
	return leadingTo(table, layout, len(exports), func(i int) (string, uint64) {
		s := symbols.At(int(exports[i]))
		name := symbols.NameBytes(s)
		if symbols.Dynamic {
			return string(name) + string(elftext.AppendVersion(nil, name, versions.Of(int(exports[i])))), p.address(s)
		}
		return string(name), p.address(s)
	})
}

// An overwritten is what a file stores where a relocation will put something else.
type overwritten struct{ addr, value uint64 }

// noteOverwritten keeps what lies under a fixup, unless it is zero or the fixup's own value. In the
// slot of a function, that is where the first call goes.
func (p *loader) noteOverwritten(f *program.Fixup, addend int64) {
	mask := uint64(1)<<(8*f.Size) - 1
	if value := p.Load(f.Addr, f.Size); value != 0 && value != uint64(addend)&mask {
		p.overwritten = append(p.overwritten, overwritten{f.Addr, value})
	}
}

func (p *loader) overwrittenTable(layout *program.Layout) part.Table {
	return part.Table{
		Key: "values under relocations", Noun: "value", Identity: part.ByOwner, Display: part.ChangesOnly, Len: len(p.overwritten), Command: "readelf --wide --relocs {}",
		Record: func(i int) part.Record {
			return part.Record{Refs: []part.Ref{layout.Ref(p.overwritten[i].addr), layout.Ref(p.overwritten[i].value)}}
		},
		Rows: func(i int, name func(part.Ref) string) part.Rows {
			return part.RowsOf(part.Property(name(layout.Ref(p.overwritten[i].addr)), part.Content, name(layout.Ref(p.overwritten[i].value))))
		},
	}
}
