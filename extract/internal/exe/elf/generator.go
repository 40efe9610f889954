package elf

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"

	"bindiff/extract/internal/exe/provenance"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// generator returns the compiler that wrote the file.
func (f *file) generator() string {
	if version := f.goInfo().Version; version != "" {
		return version
	}
	compiler := f.commentedCompiler()
	if compiler == "" && f.Machine == elf.EM_CUDA { // only NVIDIA's toolkit writes this machine's code
		return "CUDA toolkit"
	}
	if version, isGCC := strings.CutPrefix(compiler, "GCC"); isGCC && f.usesFortranLibrary() {
		return "gfortran" + version
	}
	return compiler
}

// commentedCompiler returns the compiler that .comment names: the last one, since the first is often that of
// the C library's start-up code.
func (f *file) commentedCompiler() string {
	const longest = 4 << 10
	s := f.Section(".comment")
	if s == nil {
		return ""
	}
	data, err := part.Read(f.Blob, s.Extent.Off, min(s.Extent.Len, longest))
	if err != nil {
		return ""
	}
	generator := ""
	for entry := range bytes.SplitSeq(data, []byte{0}) {
		switch text := string(entry); {
		case strings.HasPrefix(text, "rustc "), strings.Contains(text, "clang version"):
			text, _, _ = strings.Cut(text, " (")
			return text
		case strings.HasPrefix(text, "GCC: "):
			_, version, _ := strings.Cut(text, ") ")
			generator = strings.TrimSpace("GCC " + version)
		}
	}
	return generator
}

// usesFortranLibrary reports whether the file calls into libgfortran. gfortran calls itself GCC.
func (f *file) usesFortranLibrary() bool {
	if f.Type != elf.ET_REL {
		return slices.ContainsFunc(f.Versions().Needs, func(need elffile.VersionNeed) bool { return strings.HasPrefix(need.File, "libgfortran") })
	}
	for symbols, i := f.StaticSymbols(), 1; symbols != nil && i < symbols.Len(); i++ {
		if s := symbols.At(i); s.Shndx == elf.SHN_UNDEF && bytes.HasPrefix(symbols.NameBytes(s), []byte("_gfortran_")) {
			return true
		}
	}
	return false
}

// goInfo returns a Go program's build information. For any other file it is empty.
func (f *file) goInfo() provenance.GoInfo {
	s := f.Section(goInfoName)
	if s == nil || s.Extent.Len > provenance.MaxSize {
		return provenance.GoInfo{}
	}
	data, _ := part.Read(f.Blob, s.Extent.Off, s.Extent.Len) // nil gives an empty view
	return provenance.GoBuildInfo(data)
}

// goInfoParts shows a Go program's build information, and which linker finished the program. Only
// the system's brings the C library's start-up code, and with it .init.
func (f *file) goInfoParts(s *section) []part.Part {
	linker := "Go's own linker"
	if f.Section(".init") != nil {
		linker = "the system's linker"
	}
	parts := viewedAs(func(data []byte) provenance.View { return provenance.GoBuildInfo(data).View })(f, s)
	if parts == nil {
		return nil
	}
	return append(parts, part.Part{Key: "Go link mode", Rows: part.RowsOf(part.Property("linked by", part.Producer, linker).Advise(
		"Go hands over to the system's linker when CGO_CFLAGS or CGO_LDFLAGS hold a flag that it does not know to be safe. " +
			"Give both builds the same flags, or choose with -ldflags=-linkmode=external."))})
}
