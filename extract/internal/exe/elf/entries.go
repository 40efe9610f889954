package elf

import (
	"debug/elf"
	"slices"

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

// entryPoints returns the code that the loader runs.
func (p *loader) entryPoints() (entries []program.Entry) {
	if p.Entry != 0 {
		entries = append(entries, program.Entry{Name: "entry point", Addr: p.Entry})
	}
	for dynamic, i := p.Dynamic(), 0; dynamic != nil && i < dynamic.Len(); i++ {
		if d := dynamic.At(i); d.Tag == elf.DT_INIT || d.Tag == elf.DT_FINI {
			entries = append(entries, program.Entry{Name: elftext.DynamicTag(p.Machine, d.Tag), Addr: d.Val})
		}
	}
	return entries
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
			return layout.NameAt(p.address(s)) == program.StableName(symbols.Name(s))
		}))
	}
	versions := p.Versions()
	return layout.ExportTable(len(exports), func(i int) program.Entry {
		s := symbols.At(int(exports[i]))
		name := symbols.NameBytes(s)
		entry := program.Entry{Name: program.StableName(string(name)), Addr: p.address(s)}
		if symbols.Dynamic {
			entry.Name += string(elftext.AppendVersion(nil, name, versions.Of(int(exports[i]))))
		}
		return entry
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
