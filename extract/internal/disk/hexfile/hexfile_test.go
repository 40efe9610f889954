package hexfile

import (
	"bytes"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// The address makes the data cross several boundaries of 64 KiB, where Intel HEX needs a record.
func TestAgainstObjcopy(t *testing.T) {
	for target, format := range map[string]part.Format{"ihex": Intel, "srec": Motorola} {
		text := treetest.Pack(t, "objcopy", "objcopy -I binary -O "+target+" --change-addresses 0x800ffe0 tree/noise out")
		retyped := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n\n"))
		for _, data := range [][]byte{text, retyped} {
			dump := treetest.Sound(t, format, data)
			if got := dump.Bodies["data at 0x800ffe0"]; got != string(treetest.Files()["noise"]) {
				t.Errorf("%s: %q has %d bytes that are not those written", target, dump.Labels, len(got))
			}
		}
	}
}

func TestDamagedRecords(t *testing.T) {
	const first, end = ":0100000041BE\n", ":00000001FF\n"
	for text, want := range map[string]string{
		first + ":0100010041BE\n": "line 2: the record's checksum is wrong",
		first + ":0200010041BD\n": "line 2: the record is not hex of the length that it states",
		first + ":00000006FA\n":   "line 2: no record has the type 6",
		first + end + first:       "line 3: it is no record, or follows the last",
	} {
		treetest.Fails(t, Intel, []byte(text), want)
	}
	treetest.Fails(t, Motorola, []byte("S104000041BA\nS30200FD\n"), "line 2: the record has no address")
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Intel, Motorola) }
