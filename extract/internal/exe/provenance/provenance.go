// Package provenance shows the small records that toolchains leave in a binary about how it was
// built: the compiler's name and flags, a kernel module's description and signature, and Go's build
// information. Each view shows the bytes that it understands, and leaves the rest to hex.
package provenance

import (
	"bytes"
	"encoding/hex"
	"strings"

	"bindiff/internal/part"
)

// MaxSize is the size of the largest record that is worth showing as text.
const MaxSize = 4 << 20

// A View is the rows for some bytes, and the extents of those that the rows show.
type View struct {
	Rows  []part.Row
	Shows []part.Extent
}

// Part returns the view as a part of a blob in which its bytes lie at the given place.
func (v View) Part(key string, at part.Extent) part.Part {
	p := part.Part{Key: key, Reads: []part.Extent{at}, Rows: part.RowsOf(v.Rows...)}
	for _, shown := range v.Shows {
		p.Shows = append(p.Shows, part.Extent{Off: at.Off + shown.Off, Len: shown.Len})
	}
	return p
}

// show records that the n bytes at off are shown.
func (v *View) show(off, n int) {
	if last := len(v.Shows) - 1; last >= 0 && v.Shows[last].End() == int64(off) {
		v.Shows[last].Len += int64(n)
	} else {
		v.Shows = append(v.Shows, part.Extent{Off: int64(off), Len: int64(n)})
	}
}

// stringList shows NUL-terminated strings. Further NULs only align them, and are left out.
func stringList(data []byte, rows func(text string) []part.Row) (v View) {
	for off := 0; ; {
		size := bytes.IndexByte(data[off:], 0)
		if size < 0 {
			return v
		}
		if size > 0 {
			v.Rows = append(v.Rows, rows(string(data[off:off+size]))...)
			v.show(off, size+1)
		}
		off += size + 1
	}
}

// Tools shows a list of tools' names or command lines, as in .comment and .GCC.command.line.
func Tools(data []byte) View {
	return stringList(data, func(text string) []part.Row { return []part.Row{part.Row{}.Mark(part.Producer, text)} })
}

// ModuleInfo shows a Linux module's .modinfo, a list of KEY=VALUE.
func ModuleInfo(data []byte) View {
	return stringList(data, func(text string) []part.Row {
		key, value, _ := strings.Cut(text, "=")
		row := part.Keyed(key).Add(key + "=")
		switch {
		case key == "vermagic" && value != "":
			row = row.Mark(part.Producer, value).Advise("Build the module against the same kernel release and configuration.")
		case key == "srcversion" && value != "":
			row = row.Mark(part.Derived, value) // a hash of the module's sources
		default:
			row = part.Row{Text: text}
		}
		return []part.Row{row}
	})
}

// AltLink shows .gnu_debugaltlink: the path and the build ID of the file that dwz made.
func AltLink(data []byte) (v View) {
	if path, id, ok := bytes.Cut(data, []byte{0}); ok {
		v.Rows = []part.Row{part.Property("file", part.Plain, string(path)), part.Property("build ID", part.BuildID, hex.EncodeToString(id))}
		v.show(0, len(data))
	}
	return v
}

// LTOSeed splits the name of one of GCC's LTO sections before the number that -frandom-seed sets.
// The seed is empty for any other name.
func LTOSeed(name string) (stem, seed string) {
	dot := strings.LastIndexByte(name, '.')
	isLTO := strings.HasPrefix(name, ".gnu.lto_") || strings.HasPrefix(name, ".gnu.offload_lto_")
	if !isLTO || len(name)-dot-1 > 16 || strings.HasSuffix(name[:dot], "lto_") || strings.Trim(name[dot+1:], "0123456789abcdef") != "" {
		return name, ""
	}
	return name[:dot+1], name[dot+1:]
}

// LTOSeedAdvice is the fix for a seed that differs.
const LTOSeedAdvice = "GCC names its LTO sections after a random number. Pass -frandom-seed=STRING, with a stable string for each source file."
