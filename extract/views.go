package extract

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"bindiff/elfview"
	"bindiff/internal/part"
)

// A View prints one aspect of a blob as text.
type View func(w io.Writer, blob part.Blob, env part.Env) error

// FindView returns the view with the given name. fileName is what objdump calls the file.
func FindView(name, fileName string, demangle bool) (View, error) {
	if name == "tree" {
		return writeTree, nil
	}
	view := map[string]elfview.View{"readelf": elfview.Readelf, "nm": elfview.Nm, "objdump": elfview.Objdump, "strings": elfview.Strings}[name]
	section, isHex := strings.CutPrefix(name, "hex:")
	if isHex && section != "" {
		view = elfview.HexDump
	}
	if view == "" {
		return nil, fmt.Errorf("unknown view %q: the views are readelf, nm, objdump, strings, hex:SECTION and tree", name)
	}
	return func(w io.Writer, blob part.Blob, env part.Env) error {
		if opener, ok := blob.(part.Opener); ok {
			return fmt.Errorf("the %s view is of a file, not a %s", name, opener.Kind())
		}
		return writeELFView(w, blob, env, view, elfview.Options{Name: fileName, Section: section, Demangle: demangle})
	}, nil
}

// writeTree lists what a blob holds to any depth: a line for each member or section, with its size.
func writeTree(w io.Writer, blob part.Blob, env part.Env) error {
	t := tree{bufio.NewWriter(w)}
	t.contents(blob, env, 0)
	return t.out.Flush()
}

type tree struct{ out *bufio.Writer }

func (t tree) line(size string, depth int, name string) {
	quoted := strconv.QuoteToGraphic(name)
	_, _ = fmt.Fprintf(t.out, "%12s  %s%s\n", size, strings.Repeat("  ", depth), quoted[1:len(quoted)-1]) // Flush has the error
}

func (t tree) contents(blob part.Blob, env part.Env, depth int) {
	if limit := env.Limits().Depth; limit > 0 && depth >= limit {
		t.line("", depth, "(too deep to open)")
		return
	}
	opened, err := open(blob, env)
	if opened == nil {
		opened = new(part.Opened)
	}
	members := map[string]part.Part{}
	for i := range opened.Len() {
		if p := opened.At(i); p.Member != nil && opened.Code == part.Processor {
			members[p.Name()] = p
		} else if p.Member != nil {
			t.member(p, env, depth)
		}
	}
	for _, region := range opened.Regions {
		if p, ok := members[region.Name]; ok {
			t.member(p, env, depth)
		} else {
			t.line(strconv.FormatInt(region.Len, 10), depth, region.Name)
		}
	}
	if err != nil {
		t.line("", depth, "("+err.Error()+")")
	}
}

func (t tree) member(p part.Part, env part.Env, depth int) {
	blob, err := p.Member(env)
	name := p.Name()
	if p.External {
		name = p.Key
	}
	if blob == nil {
		t.line("", depth, fmt.Sprintf("%s (%v)", name, err))
		return
	}
	defer part.Release(blob)
	size := strconv.FormatInt(blob.Size(), 10)
	if opener, ok := blob.(part.Opener); ok {
		size = opener.Kind()
	}
	t.line(size, depth, name)
	if t.contents(blob, named{env, p.Key}, depth+1); err != nil {
		t.line("", depth+1, "("+err.Error()+")")
	}
}

// named is the Env of a member that is only listed.
type named struct {
	part.Env
	key string
}

func (n named) Name() string                    { return n.key[strings.LastIndexByte(n.key, '/')+1:] }
func (named) Sibling(string) (part.Blob, error) { return nil, part.ErrHeld }
