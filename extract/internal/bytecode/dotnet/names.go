package dotnet

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

// longestName bounds a name; any more is replaced by a hash.
const longestName = 1024

// namedTables have rows that others refer to. The first five define what they name, so two of their
// rows are different things even if they read alike.
var namedTables = [...]int{
	tAssemblyRef, tTypeDef, tField, tMethodDef, tDocument,
	tModule, tModuleRef, tFile, tTypeRef, tExportedType, tTypeSpec, tMemberRef, tMethodSpec, tStandAloneSig,
}

const definingTables = 5

// A namer makes the names of rows, each once.
type namer struct {
	*metadata
	defining, named [tableCount]bool
	taken           map[string]int
	depth           int
}

func (m *metadata) nameRows(budget *cursor.Budget) error {
	m.names = map[token]string{}
	n := &namer{metadata: m, taken: map[string]int{}}
	for i, table := range namedTables {
		n.named[table], n.defining[table] = true, i < definingTables
	}
	for _, table := range namedTables {
		for _, t := range m.rows(table) {
			if err := budget.Spend(len(n.resolve(t)) / 256); err != nil {
				return err
			}
		}
	}
	return nil
}

// name is the text for a token. One that has no name is its table and number.
func (m *metadata) name(t token) string {
	switch name, ok := m.names[t]; {
	case ok:
		return name
	case t.row() == 0:
		return "none"
	case t.table() < tableCount:
		return layouts()[t.table()].name + "#" + strconv.Itoa(t.row())
	}
	return fmt.Sprintf("token %#x", uint32(t))
}

func (n *namer) resolve(t token) string {
	if _, done := n.names[t]; done || !n.has(t) || !n.named[t.table()] || n.depth > sheet.MaxDepth {
		return n.name(t)
	}
	n.names[t] = n.name(t) // for a row that refers to itself
	n.depth++
	name := sheet.Abridge(n.compose(t), longestName)
	n.depth--
	if n.defining[t.table()] {
		key := strconv.Itoa(t.table()) + name
		if n.taken[key]++; n.taken[key] > 1 {
			name += " #" + strconv.Itoa(n.taken[key])
		}
	}
	n.names[t] = name
	return name
}

func (n *namer) compose(t token) string {
	if t.table() == tDocument {
		return strconv.Quote(n.documentName(t))
	}
	own := identifier(n.text(n.get(t, "Name")))
	if namespace := n.text(n.get(t, "Namespace")); namespace != "" {
		own = identifier(namespace) + "." + own
	}
	other := func(column string) string { return n.resolve(token(n.get(t, column))) }
	switch t.table() {
	case tTypeDef:
		return n.enclosing(t) + own
	case tTypeRef, tExportedType:
		return "[" + other("Scope") + "]" + own
	case tField, tMethodDef:
		return n.resolve(n.parents[t]) + "::" + own + n.signature(t, n.resolve)
	case tMemberRef:
		return other("Class") + "::" + own + n.signature(t, n.resolve)
	case tMethodSpec:
		return other("Method") + n.signature(t, n.resolve)
	case tTypeSpec, tStandAloneSig:
		return n.signature(t, n.resolve)
	case tModule, tModuleRef, tFile:
		return layouts()[t.table()].name + " " + own
	}
	return own
}

func (n *namer) enclosing(t token) string {
	for _, child := range n.children[t] {
		if child.table() == tNestedClass {
			return n.resolve(token(n.get(child, "Enclosing"))) + "/"
		}
	}
	return ""
}

// identifier quotes a name that could be taken for the punctuation around it.
func identifier(name string) string {
	name = sheet.Abridge(name, longestName)
	if quoted := strconv.Quote(name); len(quoted) != len(name)+2 || strings.ContainsAny(name, " /[](") {
		return quoted
	}
	return name
}

// documentName joins the pieces of a source file's path: a separator, and a blob for each.
func (m *metadata) documentName(t token) string {
	c := cursor.Little(m.blob(m.get(t, "Name")))
	separator := strings.TrimRight(string(c.Bytes(1)), "\x00")
	var pieces []string
	for c.More() && len(pieces) < longestName {
		pieces = append(pieces, sheet.Abridge(string(m.blob(uint32(compressed(c)))), longestName))
	}
	return strings.Join(pieces, separator)
}
