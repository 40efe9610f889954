package listing

import (
	"testing"
	"time"

	"bindiff/internal/part"
)

var noon = time.Date(2024, 4, 14, 5, 47, 42, 0, time.UTC)

func TestRowText(t *testing.T) {
	for want, entry := range map[string]Entry{
		"-rw-r--r--   0        0        0        4 2024-04-14 05:47:42.000000 debian-binary": {
			Name: "debian-binary", Mode: Regular | 0o644, Size: 4, Time: noon},
		"lrwxrwxrwx   0 builder   (1000) root         (0)        0 2024-04-14 05:47:42.000001 d/l -> f": {
			Name: "d/l", Mode: Symlink | 0o777, User: "builder", UID: 1000, Group: "root", Link: "f", Time: noon.Add(1000)},
		"crwSrwsrwT   2        0        0    1,  3 2024-04-14 05:47:42.000000001 null [inode=7]": {
			Name: "null", Mode: CharDevice | 0o7676, Links: 2, Major: 1, Minor: 3, Time: noon.Add(1),
			Extra: []Attribute{{"inode", "7", part.Attributes}}},
		"hrw-------   0        0        0        0 1970-01-01 00:00:00.000000 b link to a": {
			Name: "b", Mode: 0o600, HardLink: true, Link: "a"},
	} {
		if got := entry.Row(&Advice{}).Text; got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestRowFields(t *testing.T) {
	entry := Entry{Name: "./a/", Mode: Directory | 0o755, Time: noon}
	row := entry.Row(&Advice{Time: "tar --mtime"})
	if row.Key != "a" {
		t.Errorf("key %q", row.Key)
	}
	got := map[part.Role]string{}
	for _, f := range row.Fields {
		got[f.Role] = row.Text[f.Start:f.End] + f.Advice
	}
	for role, want := range map[part.Role]string{
		part.Mode: "rwxr-xr-x", part.Name: "./a/", part.Owner: "       0        0", part.Derived: "       0",
		part.MTime: "2024-04-14 05:47:42.000000tar --mtime",
	} {
		if got[role] != want {
			t.Errorf("role %d: got %q, want %q", role, got[role], want)
		}
	}
}

func TestFamily(t *testing.T) {
	for name, want := range map[string]string{
		"usr/lib/debug/.build-id/ab/cdef01.debug": "usr/lib/debug/.build-id/*/*.debug",
		".build-id/ab/cdef01":                     ".build-id/*/*",
		"usr/lib/.build-id/ab":                    "usr/lib/.build-id/*",
		"usr/lib/.build-id":                       "",
		"usr/lib/.build-id/README":                "",
		"usr/lib/.build-id/ab/changes.txt":        "",
		"my.build-id/ab/cdef01":                   "",
	} {
		if got := Family(name); got != want {
			t.Errorf("Family(%q) = %q, want %q", name, got, want)
		}
	}
}

func BenchmarkRow(b *testing.B) {
	entry := Entry{Name: "./usr/share/doc/tool/README", Mode: 0o644, User: "root", Group: "root", Size: 1234, Time: noon}
	for b.Loop() {
		entry.Row(&Advice{})
	}
}
