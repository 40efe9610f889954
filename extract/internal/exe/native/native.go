// Package native holds the views that the PE and Mach-O formats share. Both fill a program as they
// read their headers, and account for the stored form of its sections by hashes.
package native

import (
	"bytes"
	"math"
	"strings"

	"bindiff/extract/internal/exe/provenance"
	"bindiff/extract/internal/payload"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/internal/part"
)

// A File is a program that is being read, with the tables that lead into it.
type File struct {
	program.Program
	End int64 // of the last section in the file, with its padding

	env     part.Env
	host    payload.Host
	stored  []program.Section // those with bytes, in the order of the file
	debug   []dwarf.Section
	derived []derived
	golang  provenance.GoInfo

	entries, exports []program.Entry
}

// derived is a table whose meaning another view shows, or that follows from the code.
type derived struct {
	name    string
	extents []part.Extent
}

// NewFile starts a file. The program gives its blob and architecture.
func NewFile(p program.Program, env part.Env) *File {
	return &File{Program: p, env: env, host: payload.Host{Blob: p.Blob, Limits: env.Limits()}}
}

// SetSections is that of the program. An Opaque section with bytes is one that only follows from
// the code, as unwind tables do.
func (m *File) SetSections(sections []program.Section) {
	for i, s := range sections {
		if s.Stored.Len == 0 {
			continue
		}
		if name := debugName(s.Name); dwarf.IsSection(name) {
			sections[i].Kind = program.Opaque
			content := func() (part.Blob, error) { return part.Window(m.Blob, s.Stored.Off, s.Stored.Len), nil }
			m.debug = append(m.debug, dwarf.Section{Name: name, Stored: []part.Extent{s.Stored}, Content: content})
		}
		m.stored, m.End = append(m.stored, s), max(m.End, s.Stored.End())
	}
	m.Program.SetSections(sections)
}

// debugName returns the name that a section of DWARF has in ELF.
func debugName(name string) string {
	if own, ok := strings.CutPrefix(name, "__DWARF,__"); ok {
		name = "." + own
	}
	if stem, _, found := strings.Cut(name, "debug_str_off"); found { // Mach-O cuts a name at 16 bytes
		name = stem + "debug_str_offsets"
	}
	return name
}

// AddEntry marks code that the loader runs.
func (m *File) AddEntry(name string, addr uint64) {
	m.AddSymbol(addr, name, program.MadeUp)
	m.entries = append(m.entries, m.entry(name, addr))
}

// AddExport marks an exported function or object.
func (m *File) AddExport(name string, addr uint64) {
	m.AddSymbol(addr, name, program.Global)
	m.exports = append(m.exports, m.entry(name, addr))
}

func (m *File) entry(name string, addr uint64) program.Entry {
	if m.Arch == arch.Thumb {
		addr &^= 1
	}
	return program.Entry{Name: name, Addr: addr}
}

// Derived adds bytes to a table that is not compared as data: another view shows what it means, or
// it follows from the code. Its hash is a consequence, so that a change in it alone still shows.
func (m *File) Derived(name string, extents ...part.Extent) {
	if last := len(m.derived) - 1; last < 0 || m.derived[last].name != name {
		m.derived = append(m.derived, derived{name: name})
	}
	table := &m.derived[len(m.derived)-1]
	table.extents = append(table.extents, extents...)
}

// Member returns the part for a nested file, whose bytes are then not compared as data.
func (m *File) Member(key string, at part.Extent, role part.Role) part.Part {
	m.Carve(key, program.Opaque, at)
	shown := []part.Extent{at}
	return part.Part{Key: key, Role: role, Reads: shown, Shows: shown, Member: part.Stored(part.Join(m.Blob, shown))}
}

// maxName is far longer than a real symbol, and bounds the work for names that overlap.
const maxName = math.MaxUint16

// NameAt returns the NUL-terminated string at off in a string table, or "".
func NameAt(table []byte, off uint64) string {
	if off >= uint64(len(table)) {
		return ""
	}
	name, _, _ := bytes.Cut(table[off:min(uint64(len(table)), off+maxName)], []byte{0})
	return string(name)
}
