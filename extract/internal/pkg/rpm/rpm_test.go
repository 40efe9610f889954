package rpm

import (
	"fmt"
	"strings"
	"testing"

	"bindiff/extract/internal/kit/listing"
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

// rpm 4 writes this form only for a file of 4 GiB, so the test writes the entries of a sample's files.
func TestStrippedPayload(t *testing.T) {
	blob, env := part.FromBytes(parttest.Samples(t, Format.Name)[0].Sides[0]), parttest.NewEnv(t, "out")
	signature, _ := readHeader(blob, leadLayout.Size(), env)
	main, err := readHeader(blob, (signature.at.End()+7)&^7, env)
	if err != nil {
		t.Fatal(err)
	}
	f, want := readFiles(main), map[string]string{}
	var archive []byte
	for i := range f.count {
		archive = fmt.Appendf(archive, "07070X%08x\x00\x00", i)
		if e := f.entry(i); e.Mode.Type() == listing.Regular {
			want[e.Name] = strings.Repeat(string(rune('a'+i)), int(e.Size))
			archive = append(append(archive, want[e.Name]...), make([]byte, -e.Size&3)...)
		}
	}
	archive = fmt.Appendf(archive, "070701%0104dTRAILER!!!\x00\x00\x00\x00", 0)
	members, err := f.unpack(part.FromBytes(archive))
	if err != nil || len(members) != len(want) || len(want) < 2 {
		t.Fatalf("%d of %d files, %v", len(members), len(want), err)
	}
	for _, member := range members {
		content, _ := member.Member(env)
		if data, _ := part.ReadAll(content, env); string(data) != want[member.Label] {
			t.Errorf("%s holds %q", member.Label, data)
		}
	}
	for size := range len(archive) - 4 {
		if _, err := f.unpack(part.FromBytes(archive[:size])); err == nil {
			t.Errorf("a cut at %d is not noticed", size)
		}
	}
}
