package debian

import (
	"crypto"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

const changes = `Format: 1.8
Source: demo
Files:
 0123456789ABCDEF0123456789abcdef 12 misc optional demo.deb
 0123456789abcdef0123456789abcdef 34 misc optional demo.buildinfo
 0123456789abcdef0123456789abcdef 56 misc optional ../secret
 0123456789abcdef0123456789abcdef 78 misc optional absent.deb
`

const buildinfo = `Format: 1.0
Source: demo
Build-Path: /build/1st
Installed-Build-Depends:
 gcc-12 (= 12.2.0-14),
 libc6:i386 (= 2.36-9)
Environment:
 CFLAGS="-DX=\"y\""
`

func signed(text string) string {
	return beginMessage + "\nHash: SHA512\n\n" + text + "\n" + beginSignature + "\n\nabcd\n-----END PGP SIGNATURE-----\n"
}

func openChanges(t *testing.T, text string) *parttest.Dump {
	t.Helper()
	env := parttest.NewEnv(t, "demo.changes")
	env.Siblings = map[string][]byte{"demo.deb": []byte("deb"), "demo.buildinfo": []byte(buildinfo), "../secret": []byte("secret")}
	return parttest.Open(t, Changes, []byte(text), env)
}

func TestChanges(t *testing.T) {
	d := openChanges(t, changes)
	if got := fmt.Sprint(d.Labels); d.Err != nil || got != "[Format Source Files layout demo.deb demo.buildinfo]" {
		t.Errorf("%v, %s", d.Err, got)
	}
	if got := fmt.Sprint(d.Opened.Notes); got != "[listed but not in this folder: ../secret, absent.deb]" {
		t.Errorf("notes %s", got)
	}
	files := d.Rows["Files"]
	if want := (part.Claim{File: "demo.deb", Hash: crypto.MD5, Hex: "0123456789abcdef0123456789abcdef"}); !reflect.DeepEqual(*files[0].Fields[0].Claim, want) {
		t.Errorf("claim %+v", files[0].Fields[0].Claim)
	}
	if !files[1].Fields[0].Claim.Optional || files[1].Fields[1].Role != part.Derived {
		t.Errorf("row %+v", files[1])
	}
	want := []part.Fact{
		{Name: "Build-Path", Value: "/build/1st"},
		{Name: "Installed-Build-Depends gcc-12", Value: "12.2.0-14"},
		{Name: "Installed-Build-Depends libc6:i386", Value: "2.36-9"},
		{Name: "Environment CFLAGS", Value: `-DX="y"`},
	}
	if !slices.Equal(d.Opened.Environment, want) {
		t.Errorf("environment %v", d.Opened.Environment)
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	clean := openChanges(t, changes)
	for _, text := range []string{
		signed(changes), byteOrderMark + strings.ReplaceAll(signed(changes), "\n", "\r\n"),
		"\n" + changes + "\n\n", strings.TrimSuffix(changes, "\n"),
	} {
		d := openChanges(t, text)
		if d.Bodies["Files"] != clean.Bodies["Files"] || d.Bodies["Source"] != "demo\n" || d.Bodies["demo.deb"] != "deb" {
			t.Errorf("%q reads as %q", text, d.Bodies)
		}
		if d.Bodies["layout"] == clean.Bodies["layout"] {
			t.Errorf("%q has the layout of the clean file", text)
		}
	}
}

func TestKinds(t *testing.T) {
	const control = "Package: demo\nVersion: 1\nArchitecture: all\n"
	for text, want := range map[string]string{
		changes: kindChanges, signed(buildinfo): kindBuildinfo, control: kindControl,
		strings.Replace(changes, "1.8", "3.0 (quilt)", 1):     kindSource,
		control + "\n" + control:                              "",
		"Format: https://example.org/copyright\n\nFiles: *\n": "",
		"Format: prose\nand more prose\n":                     "",
	} {
		blob := part.FromBytes([]byte(text))
		if got := loadWhole(blob).kind(); got != want || (Environment(blob) != nil) != (want == kindBuildinfo) {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestControlRoles(t *testing.T) {
	if row := controlRow("Installed-Size: 12"); row.Fields[0].Role != part.Total {
		t.Errorf("%+v", row)
	}
	if row := controlRow("Build-Ids: ab cd"); row.Text != "Build-Ids: ab cd" || len(row.Fields) != 2 || row.Fields[1].Role != part.BuildID {
		t.Errorf("%+v", row)
	}
}

func FuzzFormats(f *testing.F) { parttest.Fuzz(f, Changes, Source, Buildinfo, Control, Changelog) }
