package sums

import (
	"crypto"
	"fmt"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

func TestRealTools(t *testing.T) {
	dir := t.TempDir()
	parttest.Shell(t, dir, `echo one >'a (b) = c'; echo one >'d\e'`)
	for command, hash := range map[string]crypto.Hash{
		"md5sum ./*": crypto.MD5, "sha1sum -b *": crypto.SHA1, "sha256sum --tag *": crypto.SHA256,
		`printf '\357\273\277'; sha512sum * | sed 's/$/\r/'`: crypto.SHA512,
	} {
		list := parttest.Shell(t, dir, command)
		d := parttest.Open(t, Format, list, parttest.NewEnv(t, "SUMS"))
		if d.Bodies[""] != string(list) {
			t.Errorf("%s: the rows are not the text:\n%s", command, d.Bodies[""])
		}
		for i, name := range []string{"a (b) = c", `d\e`} {
			row := d.Rows[""][i]
			field := row.Fields[0]
			if claim := field.Claim; row.Key != name || claim.File != name || claim.Hash != hash || claim.Hex != row.Text[field.Start:field.End] {
				t.Errorf("%s: %+v claims %+v", command, row, claim)
			}
		}
	}
}

func TestOtherHashClaimsNothing(t *testing.T) {
	d := parttest.Open(t, Format, []byte(strings.Repeat("ab", 64)+"  file"), parttest.NewEnv(t, "B2SUMS"))
	if rows := d.Rows[""]; rows[0].Fields[0].Claim != nil || len(rows) != 2 {
		t.Errorf("%+v", rows)
	}
}

func TestSniff(t *testing.T) {
	digest := strings.Repeat("a1", 20)
	for text, want := range map[string]bool{
		"# list\n\n%s  file\n": true, "%s refs/heads/main\n": false, "%s  file\nprose\n": false, "# %s\n": false, "%sa  file\n": false,
	} {
		if got := parttest.Sniff(Format, fmt.Appendf(nil, text, digest)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzFormat(f *testing.F) { parttest.Fuzz(f, Format, Lone) }
