package elf

import (
	"debug/elf"
	"strings"

	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

const (
	goInfoName   = ".go.buildinfo"
	goTableName  = ".gopclntab"
	goModuleName = ".go.module" // the places and sizes of the runtime's tables
)

// addGoFunctions adds the functions of Go's own table, and returns the tables that show the rest of it.
func (p *loader) addGoFunctions() []part.Table {
	var sources, digests []entry
	for _, s := range p.unwind {
		text := p.Section(".text")
		if !strings.HasSuffix(s.Name, goTableName) || text == nil {
			continue
		}
		data, _ := part.Read(p.Blob, s.Extent.Off, s.Extent.Len) // nil is no table
		start := text.Addr
		if module, found := p.findGoModule(s.Addr); found {
			p.Go = &program.GoModule{Addr: module, Word: p.loadedWord}
			start = p.GoWord(program.GoText) // with cgo, C code comes first
			digests = append(digests, entry{row: p.GoTableRow(data)})
		}
		functions, files := program.GoFunctions(data, start)
		for _, name := range files {
			sources = append(sources, entry{row: part.Row{Text: name}})
		}
		for i := 0; i < len(functions) && p.StaticSymbols() == nil; i++ {
			p.Symbols = append(p.Symbols, program.Symbol{Addr: functions[i].Addr, Name: p.firstID(nil) + uint32(len(p.goNames))})
			p.goNames = append(p.goNames, functions[i].Name)
		}
	}
	return []part.Table{
		listed(part.Table{Key: "Go source files", Noun: "source file", Command: "strings --all --bytes=8 {}"}, sources),
		listed(part.Table{Key: "Go function table", Command: "readelf --wide --decompress --hex-dump=" + goTableName + " {}"}, digests),
	}
}

// findGoModule finds runtime.moduledata, which starts with a pointer to the table's header and one
// to the names just after that.
func (p *loader) findGoModule(table uint64) (uint64, bool) {
	const longestHeader = 128
	size := p.File.WordSize()
	isModule := func(addr uint64) bool { return p.loadedWord(addr+uint64(size))-table-1 < longestHeader }
	for _, f := range p.Fixups {
		if f.Target == table && isModule(f.Addr) {
			return f.Addr, true
		}
	}
	for i := range p.sections {
		if s := &p.sections[i]; p.Absolute && s.Has(elf.SHF_WRITE) {
			words := p.Words(s.Extent, size)
			for k := range words.Len() {
				if addr := s.Addr + uint64(int64(k)*size); words.At(k) == table && isModule(addr) {
					return addr, true
				}
			}
		}
	}
	return 0, false
}

// loadedWord returns the word at an address with its relocation applied, or 0 if the file lacks it.
func (p *loader) loadedWord(addr uint64) uint64 {
	if fixup := (&reader{addr: addr, fixups: p.Fixups}).fixup(); fixup != nil {
		return fixup.Target
	}
	if holder := p.holder(addr); holder != nil {
		if data, err := part.Read(holder.Data, int64(addr-holder.Addr), p.File.WordSize()); err == nil {
			return p.Word(data)
		}
	}
	return 0
}
