package macho

import (
	"fmt"
	"slices"
	"strings"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

type section struct {
	*header.Header
	name string // "__TEXT,__text"
	addr uint64
	cut  bool
}

// Types of sections: the low byte of their flags.
const (
	typeZeroFill, typeLargeZeroFill, typeThreadZeroFill = 1, 12, 18
	typeLiterals4, typeLiterals8, typeLiterals16        = 3, 4, 14
	typePointers, typeLazyPointers, typeThreadPointers  = 6, 7, 20
	typeStubs                                           = 8
	typeInitOffsets                                     = 0x16
)

// newSection describes a section, and adds it to the image.
func (f *file) newSection(h *header.Header) section {
	s := section{Header: h, name: fixedName(h, "segment") + "," + fixedName(h, "name"), addr: header.Uint(h.Bytes("address"), f.order)}
	placed := program.Section{Name: s.name, Kind: s.kind(), Addr: s.addr, Size: uint64(h.Int("size"))}
	switch h.Int("flags") & 0xff {
	case typeZeroFill, typeLargeZeroFill, typeThreadZeroFill:
		h.SetRole("size", part.DebugInfo) // no bytes show it
		f.placed = append(f.placed, placed)
		return s
	case typeStubs:
		placed.EntrySize = uint64(h.Int("stub size"))
	case typeLiterals4:
		placed.EntrySize = 4
	case typeLiterals8:
		placed.EntrySize = 8
	case typeLiterals16:
		placed.EntrySize = 16
	}
	if h.Int("offset") != 0 { // a file of debug symbols keeps the headers of sections that it lacks
		placed.Stored = part.Clip(part.Extent{Off: h.Int("offset"), Len: h.Int("size")}, f.blob.Size())
		s.cut = placed.Stored.Len < h.Int("size")
	}
	f.placed = append(f.placed, placed)
	return s
}

func (s section) kind() program.Kind {
	const instructions = 0x80000400
	followsCode := []string{"__unwind_info", "__eh_frame", "__compact_unwind", "__gcc_except_tab", "__stub_helper"}
	switch typ, segment := s.Int("flags")&0xff, fixedName(s.Header, "segment"); {
	case slices.Contains(followsCode, fixedName(s.Header, "name")) || strings.HasPrefix(s.name, "__DWARF,__apple_"): // indexes of the DWARF
		return program.Opaque
	case typ == typeStubs:
		return program.Stubs
	case typ == typePointers || typ == typeLazyPointers || typ == typeThreadPointers:
		return program.Slots
	case s.Int("flags")&instructions != 0:
		return program.Code
	case segment == "__DATA":
		return program.Variables
	}
	return program.Constants
}

// addInitializers resolves the constructors that are listed by their offsets from base.
func (f *file) addInitializers(base uint64) {
	const size = 4
	for i, s := range f.sections {
		if s.Int("flags")&0xff != typeInitOffsets {
			continue
		}
		for at := s.addr; at-s.addr < uint64(f.placed[i].Stored.Len); at += size {
			f.image.AddFixup(program.Fixup{Addr: at, Target: base + f.image.Load(at, size), Size: size}, "")
		}
		return
	}
}

func (f *file) cutSection() error {
	for _, s := range f.sections {
		if s.cut {
			return fmt.Errorf("section %s at offset %d runs past the end at %d", s.name, s.Int("offset"), f.blob.Size())
		}
	}
	return nil
}

// readRelocations reads an object file's relocations (<mach-o/reloc.h>).
func (f *file) readRelocations() error {
	const entrySize = 8
	budget := f.blob.Size()
	for _, s := range f.sections {
		at := part.Extent{Off: s.Int("relocations at"), Len: s.Int("relocations") * entrySize}
		if at.Len == 0 || f.image.Arch != arch.AMD64 && f.image.Arch != arch.ARM64 {
			continue
		}
		if budget -= at.Len; budget < 0 {
			return fmt.Errorf("the relocations of %s at offset %d overlap others or run past the end", s.name, at.Off)
		}
		table, err := part.Read(f.blob, at.Off, at.Len)
		if err != nil {
			return fmt.Errorf("relocations of %s: %w", s.name, err)
		}
		var addend uint64
		for entry := range slices.Chunk(table, entrySize) {
			addend = f.relocate(s.addr+uint64(f.order.Uint32(entry)), f.order.Uint32(entry[4:]), addend)
		}
		f.image.Derived("relocations", at)
	}
	return nil
}

// relocate adds one relocation. On arm64 an entry can instead hold the next one's addend, which it returns.
func (f *file) relocate(addr uint64, info uint32, addend uint64) uint64 {
	const arm64Subtractor, arm64Addend = 1, 10
	index, relative, external := info&0xffffff, info>>24&1 != 0, info>>27&1 != 0
	fixup, name := program.Fixup{Addr: addr, Type: info >> 28, Size: 1 << (info >> 25 & 3)}, ""
	switch arm := f.image.Arch == arch.ARM64; {
	case arm && fixup.Type == arm64Addend:
		return uint64(int64(index) << 40 >> 40)
	case arm && fixup.Type > arm64Subtractor: // bits of an instruction
		fixup.Size, fixup.Target = 0, addend
	case relative && external:
		fixup.Relative, fixup.Target = true, f.image.LoadSigned(addr, fixup.Size)-uint64(fixup.Size)
	case relative:
		fixup.Relative, fixup.Target = true, f.image.LoadSigned(addr, fixup.Size)+addr
	default:
		fixup.Target = f.image.LoadSigned(addr, fixup.Size)
	}
	if external {
		if s := f.symbol(int(index)); s.defined() {
			fixup.Target += s.value
		} else {
			name = sourceName(s.name)
		}
	}
	f.image.AddFixup(fixup, name)
	return 0
}
