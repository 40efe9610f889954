package btf

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const longestName = 256

// A namer gives each type a name that does not depend on its number.
type namer struct {
	*file
	names    []string
	suffixes []string // for types of one kind and name
	depth    int
}

func (f *file) str(offset uint32) string {
	if offset == 0 {
		return ""
	}
	if own := offset - f.firstString; offset >= f.firstString && own < uint32(len(f.text)) {
		text, _, _ := bytes.Cut(f.text[own:], []byte{0})
		quoted := strconv.Quote(sheet.Abridge(string(text), longestName))
		return strings.ReplaceAll(quoted[1:len(quoted)-1], ",", `\x2c`)
	}
	return fmt.Sprintf("(string %d)", offset)
}

// listed reports whether a type has rows of its own. Any other is spelled out where it is used.
func (t *btfType) listed() bool {
	return t.name != 0 && t.kind != kindTypeTag || kinds[t.kind].item != "" && t.kind != kindPrototype
}

func (n *namer) reference(id uint32) string {
	if id == 0 {
		return "void"
	}
	if i := id - n.firstType; id >= n.firstType && i < uint32(len(n.types)) && n.depth < sheet.MaxDepth {
		return n.name(int(i))
	}
	return fmt.Sprintf("(type %d)", id)
}

func (n *namer) name(i int) string {
	if n.names[i] != "" {
		return n.names[i]
	}
	t := &n.types[i]
	name := strings.TrimSpace(kinds[t.kind].name + " " + n.str(t.name))
	if n.names[i] = name + n.suffixes[i]; t.name != 0 && t.listed() {
		return n.names[i]
	}
	n.depth++
	if definition := strings.Join(n.definition(t), "; "); t.listed() {
		n.names[i] = name + " " + shortHash(definition)
	} else {
		n.names[i] = sheet.Abridge(name+"("+definition+")", longestName)
	}
	n.depth--
	return n.names[i]
}

func shortHash(text string) string { return fmt.Sprintf("#%016x", xxh3.HashString(text)) }

// definition is a type's own words, and then a line for each of its items. Offsets in sections are
// left to the layout.
func (n *namer) definition(t *btfType) []string {
	line := func(letters string, words []uint32) string {
		var texts []string
		for i, word := range words {
			switch letters[i] {
			case 't':
				texts = append(texts, n.reference(word))
			case 's':
				texts = append(texts, n.str(word))
			case 'n':
				texts = append(texts, strconv.FormatUint(uint64(word), 10))
			}
		}
		return strings.Join(texts, ", ")
	}
	lines := []string{line(kinds[t.kind].own, t.own)}
	if t.flags != 0 {
		lines[0] += fmt.Sprintf(", flags %#x", t.flags)
	}
	for item := range slices.Chunk(t.items, max(1, len(kinds[t.kind].item))) {
		lines = append(lines, line(kinds[t.kind].item, item))
	}
	return lines
}

// newNamer tells apart the types that share a name by a hash of their definitions.
func newNamer(f *file) *namer {
	plain := &namer{file: f, names: make([]string, len(f.types)), suffixes: make([]string, len(f.types))}
	counts := map[string]int{}
	for i := range f.types {
		counts[plain.name(i)]++
	}
	n := &namer{file: f, names: make([]string, len(f.types)), suffixes: make([]string, len(f.types))}
	for i := range f.types {
		if t := &f.types[i]; t.name != 0 && counts[plain.name(i)] > 1 {
			n.suffixes[i] = " " + shortHash(strings.Join(plain.definition(t), "; "))
		}
	}
	return n
}

func (f *file) writeTypes(s *sheet.Sheet) error {
	n := newNamer(f)
	var listed []int
	for i := range f.types {
		if n.name(i); f.types[i].listed() {
			listed = append(listed, i)
		}
	}
	slices.SortFunc(listed, func(a, b int) int {
		if order := strings.Compare(n.names[a], n.names[b]); order != 0 {
			return order
		}
		return slices.Compare(n.definition(&f.types[a]), n.definition(&f.types[b]))
	})
	for _, i := range listed {
		t := &f.types[i]
		lines := n.definition(t)
		s.Add(n.names[i] + ": " + lines[0])
		s.Nest(func() {
			for j, line := range lines[1:] {
				row := part.Row{Text: line}
				if t.kind == kindSection {
					row = row.Add(" ").Mark(part.Derived, fmt.Sprintf("at %d, size %d", t.items[3*j+1], t.items[3*j+2]))
				}
				s.Put(row)
			}
		})
	}
	return nil
}
