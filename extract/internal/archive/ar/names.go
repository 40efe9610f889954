package ar

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A nameTable holds GNU's and Microsoft's long names. The file list implies a table that holds just
// the names, in order and all ended alike.
type nameTable struct {
	at     part.Extent
	text   string
	used   int // how far the names have been used in order
	ending string
	others []string // the uses that depart from that
}

func (t *nameTable) load(a *archive, at part.Extent) error {
	if t.at.Off != 0 {
		return fmt.Errorf("at offset %d: a second table of long names", at.Off)
	}
	if err := limits.Check(limits.ParseBytes, "bytes of long names", at.Len, a.limits.ParseBytes); err != nil {
		return err
	}
	data, err := a.Read(at.Off, at.Len)
	t.at, t.text = at, string(data)
	return err
}

func (t *nameTable) lookUp(off int) (string, error) {
	rest := t.text[min(off, len(t.text)):]
	n := strings.IndexAny(rest[:min(len(rest), longestName)], "\n\x00")
	if n < 0 {
		return "", fmt.Errorf("the table of long names has none at %d", off)
	}
	name := strings.TrimSuffix(rest[:n], "/")
	if t.ending == "" {
		t.ending = rest[len(name) : n+1]
	}
	if off == t.used && t.ending == rest[len(name):n+1] {
		t.used += n + 1
	} else {
		t.others = append(t.others, strconv.Itoa(off))
	}
	return name, nil
}

// account records what the file list does not imply, and returns the bytes that both together show.
func (t *nameTable) account(spellings *listing.Spellings) []part.Extent {
	if t.at.Off == 0 {
		return nil
	}
	spellings.Add(part.Property("long names end in", part.Derived, strconv.Quote(t.ending)))
	if len(t.others) > 0 {
		spellings.Add(part.Property("long names out of turn", part.Derived, strings.Join(t.others, " ")))
	}
	if t.text[t.used:] == "\n"[:t.used%2] {
		return []part.Extent{t.at}
	}
	return part.Span(t.at.Off, int64(t.used))
}
