package facts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"bindiff/internal/parttest"
)

func TestVersion1(t *testing.T) {
	data, err := os.ReadFile("../../../testdata/facts/v1.facts")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(data)
	typed := "\ufeff# from CI\r\n\r\n" + strings.NewReplacer("\n", " \r\n\r\n", "=", " = ", "14T", "14 ").Replace(clean)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, typed, wide, strings.TrimSpace(clean), clean + clean + "host=\n"} {
		f, err := Parse("v1", strings.NewReader(text))
		if err != nil || f.String() != clean || f.Jobs != 15 || f.End.Sub(f.Time) != 461*time.Second {
			t.Errorf("%q: got %q, %v", text, f, err)
		}
	}
}

func TestBadLines(t *testing.T) {
	for text, want := range map[string]string{
		"path=/a\n\nhots=b":        `f:3: unknown key "hots"; the keys are path, time,`,
		"time=2024-12-19 00:24:00": "f:1: time must be a time with its zone",
		"path /a":                  "f:1: expected KEY=VALUE",
		"jobs=0":                   "f:1: jobs must be a number",
		"umask=rwx":                "f:1: umask must be an octal",
		"user=a\nuser=b":           "f:2: user is given twice",
		"end=2024-12-19T00:24:00Z\ntime=2024-12-20T00:24:00Z": "f:2: end is before time",
		"Format: 1.0\nBuild-Date: soon":                       "f:2: the Build-Date must be",
	} {
		if _, err := Parse("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

const buildinfo = `-----BEGIN PGP SIGNED MESSAGE-----
Hash: SHA512

Format: 1.0
Source: demo
Build-Date: Thu, 19 Dec 2024 14:24:00 +1400
Build-Kernel-Version: 6.1.0-18-amd64 #1 SMP Debian 6.1.76-1
Build-Path: /build/demo-1.0
Installed-Build-Depends:
 gcc (= 4:12.2.0-3),
Environment:
 DEB_BUILD_OPTIONS="nocheck parallel=15 reproducible=+all"
 LANG="C"
 LC_ALL="fr_CH.UTF-8"
 TZ="/usr/share/zoneinfo/Etc/GMT-14"
`

func TestBuildinfo(t *testing.T) {
	const want = "path=/build/demo-1.0\nend=2024-12-19T14:24:00+14:00\nzone=/usr/share/zoneinfo/Etc/GMT-14\nlocale=fr_CH.UTF-8\njobs=15\nkernel=6.1.0-18-amd64\n"
	for _, text := range []string{buildinfo, strings.ReplaceAll(buildinfo, "\n", "\r\n")} {
		if f, err := Parse("f", strings.NewReader(text)); err != nil || f.String() != want {
			t.Errorf("got %q, %v", f, err)
		}
	}
}

func TestCurrent(t *testing.T) {
	top := t.TempDir()
	git := func(args ...string) string {
		settings := []string{"-C", top, "-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"}
		out, err := exec.CommandContext(t.Context(), parttest.NeedTool(t, "git"), append(settings, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v", out, err)
		}
		return strings.TrimSpace(string(out))
	}
	git("init")
	git("commit", "--allow-empty", "-m", "first")
	git("worktree", "add", "linked")
	commit, below := git("rev-parse", "HEAD"), filepath.Join(top, "linked", "src")
	if err := os.Mkdir(below, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(below)
	t.Setenv("USER", "alice")
	f, err := Parse("printed", strings.NewReader(Current().String()))
	if err != nil || f.Path != below || f.User != "alice" || f.Revision != commit || !f.HasTime() {
		t.Errorf("got %q, %v", f, err)
	}
	git("pack-refs", "--all")
	if got := Revision(top); got != commit {
		t.Errorf("packed: got %q, want %q", got, commit)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(buildinfo)
	f.Add("path=/a\ntime=2024-12-19T00:24:00Z\njobs=2\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse("name", strings.NewReader(text)); err != nil && !strings.HasPrefix(err.Error(), "name:") {
			t.Errorf("%q: %v", text, err)
		}
	})
}

func TestLocation(t *testing.T) {
	summer := time.Date(2024, time.July, 1, 0, 0, 0, 0, time.UTC)
	for zone, hours := range map[string]int{
		"": 0, "Local": 0, "no such zone": 0, ":Europe/Paris": 2, "/usr/share/zoneinfo/Etc/GMT+12": -12,
		"JST-9": 9, "GMT+12": -12, "<+14>-14": 14, "CET-1CEST,M3.5.0,M10.5.0/3": 2,
	} {
		if _, offset := summer.In(Facts{Zone: zone}.Location()).Zone(); offset != hours*3600 {
			t.Errorf("%q: got %d seconds, want %d hours", zone, offset, hours)
		}
	}
}
