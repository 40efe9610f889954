package elf

import (
	"debug/elf"
	"slices"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// Addresses, offsets and sizes in the headers fold, as they follow from the layout. This file checks
// that they do. The verdict holds no number, so a linker's odd habit is the same on both sides.

// withVerdict marks the row of a header that does not fit the rest of the file.
func withVerdict(row part.Row, fits bool) part.Row {
	if fits {
		return row
	}
	return row.Mark(part.Content, " (does not fit the layout)")
}

// bounds is where the sections that are loaded start and end, in memory.
type bounds struct {
	starts, ends map[uint64]bool
	paddedEnds   map[uint64]bool // rounded up to 8 bytes, as patchelf does
	code         []*section
	loads        []elffile.Prog
	codeAbsent   bool // it is a debug file, which keeps only the headers of what is loaded
}

func (f *file) findBounds() *bounds {
	b := &bounds{starts: map[uint64]bool{}, ends: map[uint64]bool{}, paddedEnds: map[uint64]bool{}}
	const most = 64 // far more than linkers make; it bounds the work for each section and symbol
	for i := range f.sections {
		if s := &f.sections[i]; s.Has(elf.SHF_ALLOC) {
			b.starts[s.Addr], b.ends[s.Addr+s.Size], b.paddedEnds[(s.Addr+s.Size+7)&^7] = true, true, true
			b.codeAbsent = b.codeAbsent || s.Has(elf.SHF_EXECINSTR) && s.Type == elf.SHT_NOBITS
			if s.Has(elf.SHF_EXECINSTR) && len(b.code) < most {
				b.code = append(b.code, s)
			}
		}
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD && len(b.loads) < most {
			b.loads = append(b.loads, p)
		}
	}
	return b
}

// isInCode reports whether an address lies in code, as that of the stub for an import does.
func (f *file) isInCode(addr uint64) bool {
	return slices.ContainsFunc(f.bounds().code, func(s *section) bool { return addr-s.Addr < s.Size })
}

// isLoaded reports whether some segment puts size bytes at an offset at the given address.
func (f *file) isLoaded(off, addr, size uint64) bool {
	return slices.ContainsFunc(f.bounds().loads, func(p elffile.Prog) bool {
		return addr-p.Vaddr == off-p.Off && addr-p.Vaddr <= p.Filesz && size <= p.Filesz-(addr-p.Vaddr)
	})
}

// segmentFits reports whether a segment starts and ends where sections, the headers or pages do.
func (f *file) segmentFits(p elffile.Prog) bool {
	const page = 4096
	b, headersEnd := f.bounds(), uint64(f.ProgsExtent.End())
	isEnd := func(size uint64) bool {
		end := p.Vaddr + size
		return size == 0 || b.ends[end] || b.paddedEnds[end] || b.starts[end] || p.Off+size == headersEnd || end%page == 0
	}
	switch {
	case len(f.Sections) == 0 || f.isUnplaced():
		return true
	case p.Align&(p.Align-1) != 0:
		return false
	case p.Type == elf.PT_GNU_STACK:
		return p.Off|p.Vaddr|p.Paddr|p.Filesz == 0
	case p.Memsz == 0 && p.Type != elf.PT_LOAD: // it is only in the file
		return true
	case p.Paddr != p.Vaddr && f.Dynamic() != nil, p.Filesz > p.Memsz, p.Filesz > 0 && !f.isLoaded(p.Off, p.Vaddr, 0):
		return false
	}
	return (b.starts[p.Vaddr] || p.Off <= headersEnd || p.Vaddr%page == 0) && isEnd(p.Filesz) && isEnd(p.Memsz)
}

// neededAccess returns the permissions that the sections in a loaded segment ask for.
func (f *file) neededAccess(p elffile.Prog) elf.ProgFlag {
	access := elf.PF_R
	for i := range f.Sections {
		s := &f.Sections[i]
		if !isInMemory(s) || s.Addr-p.Vaddr >= p.Memsz || s.Size == 0 {
			continue
		}
		if s.Has(elf.SHF_WRITE) {
			access |= elf.PF_W
		}
		if s.Has(elf.SHF_EXECINSTR) {
			access |= elf.PF_X
		}
	}
	return access
}

// sectionFits reports whether a section's header agrees with the segments, with itself and with its name.
func (f *file) sectionFits(s *section) bool {
	const access = uint64(elf.SHF_WRITE | elf.SHF_ALLOC | elf.SHF_EXECINSTR)
	usual := s.Flags & access
	switch {
	case prefixed(".text.")(s):
		usual = uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR)
	case prefixed(".rodata", ".gcc_except_table")(s):
		usual = uint64(elf.SHF_ALLOC)
	case prefixed(".data.", ".bss.")(s):
		usual = uint64(elf.SHF_ALLOC | elf.SHF_WRITE)
	}
	switch {
	case len(f.Sections) == 0 || s.Index == 0:
		return true
	case s.Flags&access != usual, s.Flags>>32 != 0, s.Addralign&(s.Addralign-1) != 0, s.Entsize > max(s.Size, 64), int(s.Link) >= len(f.Sections):
		return false
	case s.Name == ".note.gnu.build-id" && !f.isPlainBuildID(s):
		return false
	case !s.Has(elf.SHF_ALLOC) || f.Type == elf.ET_REL:
		return s.Addr == 0
	}
	return f.isUnplaced() || s.Extent.Len == 0 || f.isLoaded(s.Offset, s.Addr, s.Size)
}

// sizeTags gives, for the dynamic entry with a table's size, the one with its address.
var sizeTags = map[elf.DynTag]elf.DynTag{
	elf.DT_PLTRELSZ: elf.DT_JMPREL, elf.DT_RELASZ: elf.DT_RELA, elf.DT_RELSZ: elf.DT_REL, elf.DT_STRSZ: elf.DT_STRTAB,
	elf.DT_INIT_ARRAYSZ: elf.DT_INIT_ARRAY, elf.DT_FINI_ARRAYSZ: elf.DT_FINI_ARRAY, elf.DT_PREINIT_ARRAYSZ: elf.DT_PREINIT_ARRAY,
	elffile.TagRELRSize: elffile.TagRELR, elffile.TagAndroidRELR + 1: elffile.TagAndroidRELR,
	elffile.TagAndroidREL + 1: elffile.TagAndroidREL, elffile.TagAndroidRELA + 1: elffile.TagAndroidRELA,
}

// fitsSections reports whether a dynamic entry that locates a table names a section's start or end.
func (f *file) fitsSections(dynamic *elffile.Dynamic, d elffile.Dyn) bool {
	if len(f.Sections) == 0 {
		return true
	}
	if tag, isSize := sizeTags[d.Tag]; isSize {
		start, _ := dynamic.Value(tag)
		return d.Val == 0 || f.bounds().ends[start+d.Val]
	}
	switch d.Tag {
	case elf.DT_JMPREL, elf.DT_RELA, elf.DT_REL, elffile.TagRELR, elf.DT_STRTAB, elf.DT_SYMTAB, elf.DT_HASH, elf.DT_GNU_HASH, elf.DT_PLTGOT,
		elf.DT_INIT_ARRAY, elf.DT_FINI_ARRAY, elf.DT_PREINIT_ARRAY, elf.DT_VERSYM, elf.DT_VERDEF, elf.DT_VERNEED,
		elffile.TagAndroidREL, elffile.TagAndroidRELA, elffile.TagAndroidRELR:
		return d.Val == 0 || f.bounds().starts[d.Val]
	case elf.DT_SYMENT, elf.DT_RELAENT, elf.DT_RELENT:
		word := uint64(f.WordSize())
		return d.Val == map[elf.DynTag]uint64{elf.DT_SYMENT: 2*word + 8, elf.DT_RELAENT: 3 * word, elf.DT_RELENT: 2 * word}[d.Tag]
	}
	return true
}
