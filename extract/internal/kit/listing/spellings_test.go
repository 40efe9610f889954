package listing

import (
	"slices"
	"strconv"
	"testing"
)

func spell(raw bool, descriptions ...string) (rows []string) {
	s := Spellings{Raw: raw}
	for i, description := range descriptions {
		s.Header(strconv.Itoa(i), []byte(description))
	}
	for row, err := range s.View("headers").Rows {
		if err != nil {
			return nil
		}
		rows = append(rows, row.Text)
	}
	return rows
}

func TestSpellings(t *testing.T) {
	if got := spell(false, "b", "b", "a", "b"); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("default: %q", got)
	}
	if got := spell(true, "b", "b", "a", "b"); !slices.Equal(got, []string{"from 0: b", "from 2: a", "from 3: b"}) {
		t.Errorf("raw: %q", got)
	}
}

func TestSpellingsOverflowIsAccountedFor(t *testing.T) {
	many := make([]string, maxSpellings+10)
	for i := range many {
		many[i] = strconv.Itoa(i)
	}
	before := spell(false, many...)
	many[len(many)-1] = "changed"
	if len(before) != maxSpellings+1 || slices.Equal(before, spell(false, many...)) {
		t.Errorf("%d rows, and a change past them does not show", len(before))
	}
}
