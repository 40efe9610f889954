package rpm

import (
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzRPM(f *testing.F) { parttest.Fuzz(f, Format) }

func TestSample(t *testing.T) {
	data := parttest.Samples(t, Format.Name)[0].Sides[0]
	dump := treetest.Sound(t, Format, data)
	treetest.Listed(t, dump, "pkg/doc/README", "-rw-r--r--", "root", " 8 "+treetest.Time)
	for label, want := range map[string]string{
		"header":       "BUILDTIME (int32): 1700000000 (" + treetest.Time + ")\nBUILDHOST (string): builder\n",
		"file digests": "  /pkg/doc/README\n",
		"payload":      "\xfd7zXZ",
	} {
		if !strings.Contains(dump.Bodies[label], want) {
			t.Errorf("%s lacks %q", label, want)
		}
	}
	if strings.Contains(dump.Bodies["header"]+dump.Bodies["signature header"], "is stored at") {
		t.Error("rpmbuild's layout is not taken as the usual one")
	}
	treetest.Fails(t, Format, data[:700], "past the end")
}

func TestDigestsAreVerified(t *testing.T) {
	data := treetest.Replace(t, parttest.Samples(t, Format.Name)[0].Sides[0], "builder", "BUILDER")
	var wrong []string
	for _, row := range parttest.Open(t, Format, data, parttest.NewEnv(t, "out")).Rows["signature header"] {
		if row.Fields[0].Role == part.BadChecksum {
			wrong = append(wrong, row.Key)
		}
	}
	if got := strings.Join(wrong, " "); got != "SHA1 SHA256 MD5" {
		t.Errorf("wrong digests: %s", got)
	}
}
