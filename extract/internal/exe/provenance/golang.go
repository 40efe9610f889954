package provenance

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
)

// The layout of Go's build information, as debug/buildinfo reads it. That package is not used, as
// it takes a whole executable and tells neither the text nor where it lies.
const (
	goInfoMagic      = "\xff Go buildinf:"
	goInfoHeaderSize = 32
	goInfoInline     = 2 // the flag of Go 1.18 and later, where the strings follow the header
	goModulesStart   = "\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6"
	goModulesEnd     = "\xf9\x32\x43\x31\x86\x18\x20\x72\x00\x82\x42\x10\x41\x16\xd8\xf2"
)

// GoBuildInfo shows .go.buildinfo, in the lines of "go version -m". It is empty before Go 1.18.
func GoBuildInfo(data []byte) (v View) {
	in := cursor.Little(data)
	magic, pointerSize, flags := in.Bytes(len(goInfoMagic)), in.U8(), in.U8()
	if string(magic) != goInfoMagic || flags&goInfoInline == 0 {
		return v
	}
	v.Rows = append(v.Rows, part.Property("header", part.Producer, fmt.Sprintf("pointers of %d bytes, flags %#x", pointerSize, flags)))
	v.show(0, in.Pos())
	in = in.At(goInfoHeaderSize)
	version, modules := in.Bytes(int(in.Uleb())), in.Bytes(int(in.Uleb()))
	canonical := len(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(version))), uint64(len(modules))))
	if !in.OK() || in.Pos() != goInfoHeaderSize+canonical+len(version)+len(modules) {
		return v
	}
	text, starts := bytes.CutPrefix(modules, []byte(goModulesStart))
	text, ends := bytes.CutSuffix(text, []byte("\n"+goModulesEnd))
	if len(modules) > 0 && (!starts || !ends) {
		return v
	}
	v.Rows = append(v.Rows, part.Property("go", part.Producer, string(version)))
	for line := range strings.SplitSeq(string(text), "\n") {
		v.Rows = append(v.Rows, goInfoRow(line))
	}
	v.show(goInfoHeaderSize, in.Pos()-goInfoHeaderSize)
	return v
}

func goInfoRow(line string) part.Row {
	setting, isSetting := strings.CutPrefix(line, "build\t")
	name, value, hasValue := strings.Cut(setting, "=")
	if !isSetting || !hasValue {
		return part.Row{Text: line}
	}
	row := part.Keyed(name).Add("build\t" + name + "=")
	if strings.HasPrefix(name, "vcs") {
		return row.Mark(part.Plain, value).Advise("Build from the same clean checkout, or pass -buildvcs=false.")
	}
	return row.Mark(part.Producer, value)
}
