package manifest

import (
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzManifest(f *testing.F) { parttest.Fuzz(f, Jar, Record, CondaPaths) }

const emptySHA256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func claims(t *testing.T, format part.Format, text string) (found []string) {
	t.Helper()
	for _, rows := range parttest.Open(t, format, []byte(text), parttest.NewEnv(t, "list")).Rows {
		for _, row := range rows {
			for _, field := range row.Fields {
				if field.Claim != nil && field.Claim.Hex == emptySHA256 {
					found = append(found, field.Claim.File)
				}
			}
		}
	}
	return found
}

func TestClaims(t *testing.T) {
	for _, c := range []struct {
		format     part.Format
		text, file string
	}{
		{Jar, "Manifest-Version: 1.0\r\n\r\nName: a/b\r\n .class\r\nSHA-256-Digest: 47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\r\n", "a/b.class"},
		{Record, "RECORD,,\r\n\"a,b\",sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0\r\n", "a,b"},
		{CondaPaths, `{"paths": [{"_path": "a", "sha256": "` + emptySHA256 + `"}]}`, ""},
	} {
		if got := claims(t, c.format, c.text); len(got) != 1 || got[0] != c.file {
			t.Errorf("%s: claims about %q, want one about %q", c.format.Name, got, c.file)
		}
	}
}

func TestJoiningLosesNothing(t *testing.T) {
	seen := map[string]string{}
	long := "A: " + strings.Repeat("x", 69)
	for _, text := range []string{
		"A: bc\n", "A: bc", "A: bc\r\n", "A: b\n c\n", "A: \n bc\n", "A: b\r\n c\n", "A: bc\n \n", "A: bc\n\n", long + "\n y\n", long + "\r\n y\n", long + "y\n",
	} {
		view := parttest.Open(t, Jar, []byte("Manifest-Version: 1.0\n"+text), parttest.NewEnv(t, "list")).Bodies["manifest"]
		if other, ok := seen[view]; ok {
			t.Errorf("%q and %q are both shown as %q", other, text, view)
		}
		seen[view] = text
	}
}
