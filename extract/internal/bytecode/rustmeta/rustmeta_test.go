package rustmeta

import (
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestBothLayouts(t *testing.T) {
	for name, generator := range map[string]string{"path": "rustc 1.95.0", "path-old": "rustc 1.63.0"} {
		d := parttest.Show(t, Format, parttest.Side(t, Format, name, 0))
		d.Expect(t, "header", `target: "x86_64-unknown-linux-gnu"`, `crate: "demo"`, `uses "hashbrown", file suffix "-`)
		d.Expect(t, "source files", "\"/tmp/build/first/demo.rs\"\n")
		if d.Opened.Generator != generator || d.Opened.ID == "" {
			t.Errorf("%s is written by %q, with the ID %q", name, d.Opened.Generator, d.Opened.ID)
		}
	}
}

func TestOnlyHashesLeaveTheBody(t *testing.T) {
	data := []byte("..code" + "STABLEID" + "12345678" + "more" + "STABLEID" + "cut")
	rest, hashes := splitHashes(data, between(2, len(data)), []byte("STABLEID"))
	if len(hashes) != 1 || hashes[0] != between(14, 22) || len(rest) != 2 || rest[1] != between(22, len(data)) {
		t.Errorf("the body is %v, and its hashes %v", rest, hashes)
	}
}
