package listing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// Spellings collects what an archive's headers say beyond the file list: how numbers are padded,
// which extensions hold long names, what lies in unused bytes. A format describes each header in
// words that leave out the values in the file list. Most headers then read alike, and the view has
// each description once, so it stays quiet when files merely change, move or are added.
type Spellings struct {
	Raw bool // say also which files each description applies to

	rows   []part.Row
	seen   map[string]part.Role
	last   string
	excess *xxh3.Hasher
}

// maxSpellings bounds the memory for an archive whose headers all differ.
const maxSpellings = 10_000

// Add records a row that is about the whole archive.
func (s *Spellings) Add(row part.Row) {
	if len(s.rows) >= maxSpellings {
		s.overflow(row.Text)
		return
	}
	s.rows = append(s.rows, row)
}

// Header records the description of the named file's header.
func (s *Spellings) Header(name string, description []byte) {
	if string(description) == s.last {
		return
	}
	if s.Raw {
		s.last = string(description)
		s.Add(part.Property("from "+name, part.Derived, s.last))
		return
	}
	if _, seen := s.seen[string(description)]; !seen {
		s.last = string(description)
		s.Oddity(part.Derived, s.last)
	}
}

// Oddity records a text once, however often it occurs.
func (s *Spellings) Oddity(role part.Role, text string) {
	if len(s.seen) >= maxSpellings {
		s.overflow(text)
		return
	}
	if s.seen == nil {
		s.seen = map[string]part.Role{}
	}
	s.seen[text] = role
}

func (s *Spellings) overflow(text string) {
	if s.excess == nil {
		s.excess = xxh3.New()
	}
	_, _ = s.excess.WriteString(text + "\n") // a hash takes all
}

// View is the view of all that was recorded. It is always compared.
func (s *Spellings) View(key string) part.Part {
	rows := slices.Clone(s.rows)
	for _, text := range slices.Sorted(maps.Keys(s.seen)) {
		rows = append(rows, part.Keyed(text).Mark(s.seen[text], text))
	}
	if s.excess != nil {
		rows = append(rows, part.Property("hash of the further headers", part.Derived, fmt.Sprintf("%016x", s.excess.Sum64())))
	}
	return part.Part{Key: key, Role: part.Derived, Rows: part.RowsOf(rows...)}
}

// Extents is a list of extents that joins adjacent ones.
type Extents []part.Extent

// Add appends the bytes from off to end.
func (list *Extents) Add(off, end int64) {
	if n := len(*list); n > 0 && (*list)[n-1].End() == off {
		(*list)[n-1].Len += end - off
	} else if end > off {
		*list = append(*list, part.Extent{Off: off, Len: end - off})
	}
}
