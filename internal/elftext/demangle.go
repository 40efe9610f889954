package elftext

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxDemangledBits bounds a demangled name at 2^20 bytes: substitutions can double it many times.
const maxDemangledBits = 20

// Demangle returns a C++ or Rust name as nm -C prints it, and any other name unchanged. Leading
// dots and a version after "@" are kept.
func Demangle(name string) string {
	mangled, _, _ := strings.Cut(strings.TrimLeft(name, ".$"), "@")
	if !strings.HasPrefix(mangled, "_") {
		return name
	}
	limit := demangle.MaxLength(maxDemangledBits)
	text := demangle.Filter(mangled, limit)
	if strings.Contains(mangled, "JE") && strings.Contains(text, "> >") {
		if tree, err := demangle.ToAST(mangled); err == nil {
			markEmptyPacks(tree)
			text = strings.ReplaceAll(demangle.ASTToString(tree, limit), ", "+packMark, "")
		}
	}
	return strings.Replace(name, mangled, text, 1)
}

// BareName is Demangle without parameters and template arguments.
func BareName(name string) string {
	return demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(maxDemangledBits))
}

const packMark = "\x00"

// markEmptyPacks puts a mark in place of each empty pack that ends a template's arguments. After
// one, binutils closes the list with ">>" where the library has "> >".
func markEmptyPacks(tree demangle.AST) {
	seen := map[demangle.AST]bool{}
	tree.Traverse(func(node demangle.AST) bool {
		if seen[node] {
			return false
		}
		seen[node] = true
		if template, ok := node.(*demangle.Template); ok && len(template.Args) > 1 {
			if n := len(template.Args); isEmptyPack(template.Args[n-1]) && !isEmptyPack(template.Args[0]) {
				template.Args = append(template.Args[:n:n], &demangle.Name{Name: packMark})
			}
		}
		return true
	})
}

func isEmptyPack(node demangle.AST) bool {
	switch node := node.(type) {
	case *demangle.ArgumentPack:
		return len(node.Args) == 0 || len(node.Args) == 1 && isEmptyPack(node.Args[0])
	case *demangle.ExprList:
		return len(node.Exprs) == 0
	}
	return false
}
