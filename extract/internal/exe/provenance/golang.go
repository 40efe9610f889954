package provenance

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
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

// GoInfo is a Go program's build information. Before Go 1.18 it is empty.
type GoInfo struct {
	View           // in the lines of "go version -m"
	Version string // "go1.22.1"
	Modules []byte // the stored text, of which the runtime has a second copy
}

// GoBuildInfo reads the build information that data starts with.
func GoBuildInfo(data []byte) (info GoInfo) {
	in := cursor.Little(data)
	magic, pointerSize, flags := in.Bytes(len(goInfoMagic)), in.U8(), in.U8()
	if string(magic) != goInfoMagic || flags&goInfoInline == 0 {
		return info
	}
	info.Rows = append(info.Rows, part.Property("header", part.Producer, fmt.Sprintf("pointers of %d bytes, flags %#x", pointerSize, flags)))
	info.show(0, in.Pos())
	in = in.At(goInfoHeaderSize)
	version, modules := in.Take(in.Uleb()), in.Take(in.Uleb())
	canonical := len(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(version))), uint64(len(modules))))
	if !in.OK() || in.Pos() != goInfoHeaderSize+canonical+len(version)+len(modules) {
		return info
	}
	text, starts := bytes.CutPrefix(modules, []byte(goModulesStart))
	text, ends := bytes.CutSuffix(text, []byte("\n"+goModulesEnd))
	if len(modules) > 0 && (!starts || !ends) {
		return info
	}
	info.Version, info.Modules = string(version), modules
	info.Rows = append(info.Rows, part.Property("go", part.Producer, info.Version))
	for line := range strings.SplitSeq(string(text), "\n") {
		info.Rows = append(info.Rows, goInfoRow(line))
	}
	info.show(goInfoHeaderSize, in.Pos()-goInfoHeaderSize)
	return info
}

// stamp matches what Go adds to the main module's version from the state of the checkout: a commit's
// time and hash, and whether files were changed.
var stamp = regexp.MustCompile(`^(mod\t[^\t]*\t.*?)((?:[0-9]{14}-[0-9a-f]{12})?(?:\+dirty)?)(\t.*)$`)

const vcsAdvice = "Build from the same clean checkout, or pass -buildvcs=false."

func goInfoRow(line string) part.Row {
	if m := stamp.FindStringSubmatch(line); m != nil {
		return part.Keyed("mod").Add(m[1]).Mark(part.Revision, m[2]).Advise(vcsAdvice).Add(m[3])
	}
	setting, isSetting := strings.CutPrefix(line, "build\t")
	name, value, hasValue := strings.Cut(setting, "=")
	if !isSetting || !hasValue {
		return part.Row{Text: line}
	}
	row := part.Keyed(name).Add("build\t" + name + "=")
	if strings.HasPrefix(name, "vcs") {
		return row.Mark(part.Revision, value).Advise(vcsAdvice)
	}
	return row.Mark(part.Producer, value)
}
