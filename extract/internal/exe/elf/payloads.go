package elf

import (
	"cmp"
	"debug/elf"
	"strings"

	"bindiff/extract/internal/payload"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// findPayloads searches the code and data that no other view has taken.
func (f *file) findPayloads() []part.Part {
	unread := f.Blob.Size() // sections that share their bytes would multiply the work
	for s := range f.free(func(s *section) bool { return s.Type == elf.SHT_PROGBITS && f.isProgram(s) && !f.isUnwind(s) }) {
		if unread -= s.Extent.Len; unread >= 0 {
			f.host.Search(s.Name, s.Extent)
		}
	}
	if len(f.host.Parts) > 0 {
		f.namePayloads(cmp.Or(f.StaticSymbols(), f.DynamicSymbols()))
	}
	return f.host.Parts
}

func (f *file) namePayloads(table *elffile.Symbols) {
	if table == nil {
		return
	}
	labels := f.host.Labels()
	for i := 1; i < table.Len(); i++ {
		symbol := table.At(i)
		if s := f.SectionAt(symbol.Section); s != nil && symbol.Type() <= elf.STT_OBJECT {
			if label := labels[s.Extent.Off+int64(symbol.Value-s.Addr)]; label != nil && symbol.NameOff != 0 && !isLabel(table.Name(symbol)) {
				*label = table.Name(symbol)
			}
		}
	}
}

// isContainer matches the sections that are best taken as one file if they hold a payload: those
// outside the program, and GLib's resources, whose offsets count from the section's start.
func (f *file) isContainer(s *section) bool {
	return s.Type == elf.SHT_PROGBITS && !s.Has(elf.SHF_COMPRESSED) && (!f.isProgram(s) || strings.HasPrefix(s.Name, ".gresource"))
}

func (f *file) containerParts() (parts []part.Part) {
	unread := f.Blob.Size()
	for s := range f.free(f.isContainer) {
		if unread -= s.Extent.Len; unread >= 0 && payload.Holds(f.Data(s), f.env.Limits()) {
			f.take(s)
			f.host.Whole(s.Name, s.Extent)
			parts = append(parts, f.memberParts(s)...)
		}
	}
	return parts
}

// appendedParts returns what follows the last section or segment, as in an AppImage.
func (f *file) appendedParts(parts []part.Part) []part.Part {
	end := max(f.HeaderExtent.End(), f.ProgsExtent.End())
	for i := range f.sections {
		end = max(end, f.sections[i].Extent.End())
	}
	for i := range f.Progs {
		end = max(end, f.Progs[i].Extent.End())
	}
	return f.host.Appended(end, parts)
}
