package gettext

import (
	"slices"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestMessages(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "time", 0))
	d.Expect(t, "messages", "msgid \"hi\"\n  msgstr \"hello\"\n", "msgid \"%<PRIu64> files\"\n  msgstr \"%<PRIu64> Dateien\"\n")
	if got := d.Marked("messages", part.Timestamp); !slices.Equal(got, []string{"2023-11-14 22:13+0000"}) {
		t.Errorf("times: %q", got)
	}
}

func TestCountBeyondTheFile(t *testing.T) {
	data := parttest.Side(t, Format, "time", 0)
	data[11] = 0x7f
	parttest.Show(t, Format, data).ExpectError(t, "at offset 12")
}
