package bindiff_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

// layers lists what each part of the tree may import, beside itself and the packages under internal/.
// The first entry that a package lies in is its layer.
var layers = []struct {
	folder  string
	imports []string
}{
	{"cmd", []string{"diff", "diff/report", "render"}},
	{"render", []string{"diff/report"}},
	{"diff/report", nil},
	{"diff", []string{"diff/report", "extract"}},
	{"extract", []string{"elfview"}},
	{"elfview", nil},
	{"internal/rebuild", []string{"diff/report"}},
	{"internal/explain", []string{"diff/report"}},
	{"internal/batch", []string{"diff", "diff/report", "render"}},
	{"internal", nil},
	{"tools", nil},
}

func layerOf(pkg string) int {
	for i, layer := range layers {
		if strings.HasPrefix(pkg+"/", "bindiff/"+layer.folder+"/") {
			return i
		}
	}
	return -1
}

func TestImportsRunOneWay(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), parttest.NeedTool(t, "go"), "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		pkg, from := words[0], layerOf(words[0])
		for _, imported := range words[1:] {
			to := layerOf(imported)
			switch checked++; {
			case from < 0:
				t.Fatalf("%s is in no layer", pkg)
			case imported == "os/exec" && !slices.Contains([]string{"cmd", "tools", "internal/rebuild"}, layers[from].folder) && pkg != "bindiff/internal/parttest":
				t.Errorf("%s runs other programs", pkg)
			case to >= 0 && to != from && !strings.HasPrefix(layers[to].folder, "internal") && !slices.Contains(layers[from].imports, layers[to].folder):
				t.Errorf("%s may not import %s", pkg, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("no import was found")
	}
}
