package goruntime

import (
	"bytes"

	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// foldModules takes the runtime's own copy of the build information's text out of the data, with
// its length. modules is the first copy, which another view shows; a copy that is not equal stays.
func foldModules(p *program.Program, modules []byte) {
	addr, found := findText(p, modules)
	if !found {
		return
	}
	size, word := uint64(len(modules)), uint64(p.WordSize)
	p.Carve("Go build information", program.Opaque, part.Extent{Off: p.Locate(addr).Off, Len: int64(size)})
	var lengths []program.Fixup
	for _, s := range p.Sections {
		for at := s.Addr + word; s.Kind == program.Variables && at-s.Addr < s.Size; at += word {
			if p.Load(at, uint8(word)) == size && p.Pointer(at-word) == addr {
				lengths = append(lengths, program.Fixup{Addr: at, Size: uint8(word), Number: true})
			}
		}
	}
	p.Fixups = append(p.Fixups, lengths...)
	p.SortFixups()
}

// findText returns the address of some text among the constants.
func findText(p *program.Program, text []byte) (uint64, bool) {
	const step = 1 << 20
	var buffer []byte
	if len(text) > 0 {
		buffer = make([]byte, step+len(text))
	}
	for _, s := range p.Sections {
		for off := int64(0); buffer != nil && s.Kind == program.Constants && off < s.Stored.Len; off += step {
			data, _ := part.View(p.Blob, s.Stored.Off+off, min(int64(len(buffer)), s.Stored.Len-off), buffer) // nil holds no text
			if i := bytes.Index(data, text); i >= 0 {
				return s.Addr + uint64(off) + uint64(i), true
			}
		}
	}
	return 0, false
}
