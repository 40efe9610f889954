package distro

import (
	"fmt"
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestAlpineSegments(t *testing.T) {
	dir := t.TempDir()
	const script = `echo >.SIGN.RSA.key.pub; echo >.PKGINFO; echo >data
cut() { tar -b1 -c "$@" | head -c -1024 | gzip; }
`
	signed := parttest.Shell(t, dir, script+"cut .SIGN*; cut -Hpax .PKGINFO; tar -cz data")
	d := parttest.Open(t, Alpine, signed, parttest.NewEnv(t, "demo.apk"))
	if fmt.Sprint(d.Labels) != "[signature.tar.gz control.tar.gz data.tar.gz]" || d.Opened.Parts[0].Role != part.Signature {
		t.Errorf("parts %q", d.Labels)
	}
	if d.Bodies[alpineSignature]+d.Bodies[alpineControl]+d.Bodies[alpineData] != string(signed) {
		t.Error("the segments are not the package")
	}
	if parttest.Sniff(Alpine, parttest.Shell(t, dir, "tar -cz .PKGINFO data")) {
		t.Error("an Arch package in gzip is taken for Alpine's")
	}
}

func TestMTreeRow(t *testing.T) {
	line := `./usr/da\040ta time=1.0 size=3 sha256digest=` + strings.Repeat("ab", 32)
	row := mtreeRow(line)
	if row.Text != line || row.Key != "usr/da ta" || row.Fields[0].Role != part.MTime || row.Fields[2].Claim.File != "usr/da ta" {
		t.Errorf("%+v", row)
	}
}

func FuzzFormats(f *testing.F) { parttest.Fuzz(f, Alpine, PackageInfo, MTree, GemChecksums) }
