package pyinstaller

import (
	"slices"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestPackageAndItsModules(t *testing.T) {
	files := treetest.Sound(t, Package, parttest.Side(t, Package, "path", 0))
	files.Expect(t, "demo", "/build/first/demo-1.0")
	treetest.Listed(t, files, "demo", "[type=script] [runs=1]")
	modules := treetest.Sound(t, Modules, []byte(files.Bodies["PYZ.pyz"]))
	modules.Expect(t, "helper", "PREFIX")
}

func TestAPackageAfterItsBootLoader(t *testing.T) {
	archive := parttest.Side(t, Package, "path", 0)
	program := part.FromBytes(slices.Concat(make([]byte, 100), archive))
	at, ok := Around(program, program.Size()-CookieSize)
	if want := (part.Extent{Off: 100, Len: int64(len(archive))}); !ok || at != want {
		t.Errorf("found %t at %+v, want %+v", ok, at, want)
	}
	cut := part.FromBytes(archive[1:])
	if _, ok := Around(cut, cut.Size()-CookieSize); ok {
		t.Error("a package without its first byte is found")
	}
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Package, Modules) }
