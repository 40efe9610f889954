package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

const altLinkName = ".gnu_debugaltlink"

// debugSections is the sections of DWARF, with what is needed to relocate them in an object file.
type debugSections struct {
	*file
	relocs  map[int][]*section // by the index of the section that they apply to
	offsets map[int]uint64     // of each among those of its name, as a linker would join them
	loader  func() *loader
}

// takeDebugInfo takes the sections of DWARF and their relocations.
func (f *file) takeDebugInfo() *dwarf.Input {
	d := &debugSections{file: f, relocs: map[int][]*section{}, offsets: map[int]uint64{}}
	d.loader = sync.OnceValue(func() *loader { return f.load(make([]program.Kind, len(f.sections))) })
	sections := slices.Collect(f.free(func(s *section) bool { return !s.Has(elf.SHF_ALLOC) && dwarf.IsSection(s.Name) }))
	joined := map[string]uint64{}
	for _, s := range sections {
		f.take(s)
		size := uint64(s.Extent.Len)
		if c, ok := f.Compression(s); ok {
			size = c.Size
		}
		d.offsets[s.Index] = joined[s.Name]
		joined[s.Name] += size
	}
	for s := range f.free(isRelocs) {
		if _, isDebug := d.offsets[int(s.Info)]; isDebug {
			f.take(s)
			d.relocs[int(s.Info)] = append(d.relocs[int(s.Info)], s)
		}
	}
	in := &dwarf.Input{Program: func() *program.Program { return &d.loader().Program }}
	if link := f.Section(altLinkName); link != nil {
		in.Supplement = func() *dwarf.Input { return f.supplement(link) }
	}
	for _, s := range sections {
		in.Sections = append(in.Sections, d.describe(s))
	}
	return in
}

// lineInfo returns the debug information of the file's code: its own, or else its debug file's, or nil.
func (f *file) lineInfo() *dwarf.Input {
	holder := f.File
	if f.Section(".debug_line") == nil && f.Section(".zdebug_line") == nil {
		holder = f.debug()
	}
	if holder == nil {
		return nil
	}
	return newFile(holder, f.env).takeDebugInfo()
}

func (d *debugSections) describe(s *section) dwarf.Section {
	described := dwarf.Section{Name: s.Name, Stored: []part.Extent{s.Extent}}
	if c, ok := d.Compression(s); ok {
		described.Compression = fmt.Sprintf("%v, aligned to %d", c.Type, c.Align)
	}
	described.Content = func() (part.Blob, error) {
		content, err := d.Contents(s, d.env)
		if err != nil || d.Type != elf.ET_REL || d.relocs[s.Index] == nil {
			return content, err
		}
		return d.relocate(s, content)
	}
	for _, table := range d.relocs[s.Index] {
		described.Stored = append(described.Stored, table.Extent)
	}
	if tables := described.Stored[1:]; len(tables) > 0 {
		described.Unrelocated = func() part.Blob {
			content, _ := d.Contents(s, d.env) // Content reports a failure
			return part.Concat(part.Join(d.Blob, tables), cmp.Or[part.Blob](content, part.Zeros(0)))
		}
	}
	return described
}

// address returns the value of a symbol that a debug section is relocated by.
func (d *debugSections) address(s elffile.Symbol) uint64 {
	if off, isDebug := d.offsets[int(s.Section)]; isDebug {
		return off + s.Value
	}
	return d.loader().address(s)
}

// supplement returns the debug information that dwz moved to another file, if the same side has it.
func (f *file) supplement(link *section) *dwarf.Input {
	data, _ := part.ReadAll(f.Data(link), f.env) // nil has no ID
	_, id, _ := bytes.Cut(data, []byte{0})
	if shared := f.byID(hex.EncodeToString(id)); shared != nil {
		return newFile(shared, f.env).takeDebugInfo()
	}
	return nil
}

// byID returns the debug file with a build ID, or nil.
func (f *file) byID(id string) *elffile.File {
	if id == "" {
		return nil
	}
	blob, err := f.env.ByID(id)
	if err != nil {
		return nil
	}
	debug, _ := elffile.Open(blob) // nil if it is no ELF file
	return debug
}
