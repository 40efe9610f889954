package pe

import (
	"bytes"
	"debug/pe"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

type section struct {
	*header.Header
	name   string
	rva    int64       // made up in an object file
	stored part.Extent // with the padding that rounds it up
	placed program.Section
}

// readTables reads the section table at off and the symbol table, and returns their views.
func (f *file) readTables(off, symbolSize int64) ([]part.Part, error) {
	symbolsErr := f.readSymbols(symbolSize)
	table, err := f.readSections(off)
	placed := make([]program.Section, len(f.sections))
	for i, s := range f.sections {
		placed[i] = s.placed
		f.image.CodeAbsent = f.image.CodeAbsent || s.placed.Kind == program.Code && s.placed.Size > 0 && s.stored.Len == 0
	}
	f.image.SetSections(placed)
	view := part.Part{Key: "sections", Shows: []part.Extent{table}, Rows: func(yield func(part.Row, error) bool) {
		for _, s := range f.sections {
			if !yield(s.row(), nil) {
				return
			}
		}
	}}
	return append([]part.Part{view}, f.symbolParts()...), errors.Join(err, symbolsErr)
}

func (s *section) row() part.Row {
	row := part.Keyed(s.name).Add("section")
	if s.Bytes("name")[0] == '/' {
		row = row.Add(" " + s.name)
	}
	return native.Line(row, s.Header)
}

func (f *file) readSections(off int64) (part.Extent, error) {
	const headerCost = 256 // in memory
	layout, table := sectionLayout(), part.Extent{Off: off}
	err := limits.Check(limits.ParseBytes, "bytes of section headers", f.coff.Int("sections")*headerCost, f.env.Limits().ParseBytes)
	if err != nil {
		return table, err
	}
	var next int64
	for i := range f.coff.Int("sections") {
		h, readErr := layout.Read(f.blob, table.End())
		if readErr != nil {
			return table, fmt.Errorf("section header %d: %w", i+1, readErr)
		}
		table.Len += h.At.Len
		s := section{Header: h, name: f.sectionName(h), rva: h.Int("address")}
		size := h.Int("stored")
		if h.Int("flags")&pe.IMAGE_SCN_CNT_UNINITIALIZED_DATA != 0 && h.Int("offset") == 0 { // no bytes show its size
			h.SetRole("size", part.DebugInfo)
			h.SetRole("stored", part.DebugInfo)
		}
		if h.Int("offset") != 0 {
			s.stored = part.Clip(part.Extent{Off: h.Int("offset"), Len: size}, f.blob.Size())
			if s.stored.Len < size && err == nil {
				err = fmt.Errorf("section %s at offset %d has %d of its %d bytes", s.name, h.Int("offset"), s.stored.Len, size)
			}
		}
		if f.optional == nil {
			s.rva = next + objectSpacing
			next = (s.rva + size + objectSpacing) &^ (objectSpacing - 1)
		} else if h.Int("size") != 0 {
			size = h.Int("size")
		}
		data := part.Extent{Off: s.stored.Off, Len: min(s.stored.Len, size)}
		s.placed = program.Section{Name: s.name, Kind: f.kind(s), Addr: f.base + uint64(s.rva), Size: uint64(size), Stored: data}
		f.sections = append(f.sections, s)
		f.image.End = max(f.image.End, s.stored.End())
		f.claimFiller(part.Extent{Off: data.End(), Len: s.stored.Len - data.Len})
	}
	return table, err
}

// claimFiller recognises the words that Windows rounds a section up with when it updates resources.
func (f *file) claimFiller(at part.Extent) {
	const filler, most = "PADDINGXXPADDING", 64 << 10
	data, _ := part.Read(f.blob, at.Off, min(at.Len, most)) // nil is no filler
	if len(data) > 0 && bytes.HasPrefix(bytes.Repeat([]byte(filler), len(data)/len(filler)+1), data) {
		f.image.Derived("filler", part.Extent{Off: at.Off, Len: int64(len(data))})
	}
}

// objectSpacing keeps the made-up addresses of an object file's sections apart.
const objectSpacing = 256

// sectionName reads a name, which if long is "/" and an offset in the string table.
func (f *file) sectionName(h *header.Header) string {
	name, _, _ := bytes.Cut(h.Bytes("name"), []byte{0})
	if digits, ok := bytes.CutPrefix(name, []byte("/")); ok {
		if off, err := strconv.ParseUint(string(digits), 10, 32); err == nil && f.symbols.text(off) != "" {
			h.SetRole("name", part.Derived)
			return f.symbols.text(off)
		}
	}
	return string(name)
}

func (f *file) kind(s section) program.Kind {
	group, _, _ := strings.Cut(s.name, "$")
	managed := f.directories[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].Len > 0 // .NET keeps its bytecode in .text
	switch flags := s.Int("flags"); {
	case group == ".pdata" || group == ".xdata" || group == ".eh_frame" || group == ".llvm_addrsig" || group == ".symtab":
		return program.Opaque
	case flags&(pe.IMAGE_SCN_CNT_CODE|pe.IMAGE_SCN_MEM_EXECUTE) != 0 && !managed:
		return program.Code
	case flags&pe.IMAGE_SCN_MEM_WRITE != 0:
		return program.Variables
	}
	return program.Constants
}

// locate returns the file's bytes from a relative address to the end of its section. An image's
// sections are in the order of their addresses.
func (f *file) locate(rva int64) part.Extent {
	i := sort.Search(len(f.sections), func(i int) bool { return f.sections[i].rva > rva }) - 1
	if i < 0 || rva-f.sections[i].rva >= f.sections[i].stored.Len {
		return part.Extent{}
	}
	s := f.sections[i]
	return part.Extent{Off: s.stored.Off + rva - s.rva, Len: s.stored.Len - (rva - s.rva)}
}

// isLeftOut reports whether a relative address lies in a section of which the file has only the
// header, as one that objcopy split off for its debug information does.
func (f *file) isLeftOut(rva int64) bool {
	return slices.ContainsFunc(f.sections, func(s section) bool {
		return s.Int("stored") == 0 && rva >= s.rva && rva-s.rva < s.Int("size")
	})
}
