package diff_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bindiff/extract"
)

// TestEngineKnowsNoFormat looks through the engine's strings for the name of a format, a file's
// suffix, a GPU or a tool. The report package is left out, since it reads diffoscope's reports.
func TestEngineKnowsNoFormat(t *testing.T) {
	names := []string{`\.[a-z][a-z0-9]+`, "gfx", "sm_", "(readelf|objdump).*", "strings .*"}
	for _, format := range extract.Formats() {
		names = append(names, regexp.QuoteMeta(format.Name))
	}
	forbidden, checked := regexp.MustCompile("^("+strings.Join(names, "|")+")$"), 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || filepath.Dir(path) == "report" {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				checked++
				if text, _ := strconv.Unquote(literal.Value); forbidden.MatchString(text) {
					t.Errorf("%s knows %q; let the format declare it", path, text)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d strings were checked: %v", checked, err)
	}
}
