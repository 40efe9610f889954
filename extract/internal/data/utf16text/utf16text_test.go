package utf16text

import (
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestBothByteOrders(t *testing.T) {
	for _, data := range []string{"\xff\xfea\x00\x3d\xd8\x00\xde", "\xfe\xff\x00a\xd8\x3d\xde\x00"} {
		if got := parttest.Show(t, Format, []byte(data)).Bodies["text"]; got != "a\U0001f600" {
			t.Errorf("%q decodes to %q", data, got)
		}
	}
}

func TestWhatDecodingWouldLoseIsRefused(t *testing.T) {
	for _, data := range []string{"\xff\xfe\x3d\xd8a\x00", "\xff\xfe\x00\xde", "\xff\xfe\x3d\xd8", "\xff\xfea", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		if parttest.Sniff(Format, []byte(data)) {
			t.Errorf("%q is taken for UTF-16", data)
		}
	}
}
