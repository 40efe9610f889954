package haskell

import (
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestHeaderAndStrings(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "content", 0))
	d.Expect(t, "header", "GHC version: 9002\n", "flag hash: 906aedf2c940e6996adb65e2c78921a5\n")
	d.Expect(t, "strings", "\"hello\"\n")
}

func TestUnknownTablesAreSaidSo(t *testing.T) {
	data := parttest.Side(t, Format, "content", 0)
	data[17]++
	if d := parttest.Show(t, Format, data); d.Err != nil || len(d.Opened.Notes) != 1 || len(d.Labels) != 1 {
		t.Errorf("parts %q, notes %q, error %v", d.Labels, d.Opened.Notes, d.Err)
	}
}
