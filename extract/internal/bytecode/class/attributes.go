package class

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// grammars gives the layout of each attribute (JVMS 4.7), a letter an item:
//
//	c constant   f flags   a annotation   t type annotation   v element value   A attributes
//	V the version of a required module
//	[...] a list with a 16-bit count   (...) a list with an 8-bit count
var grammars = map[string]string{
	"ConstantValue": "c", "Signature": "c", "SourceFile": "c", "NestHost": "c", "ModuleMainClass": "c",
	"ModuleTarget": "c", "Synthetic": "", "Deprecated": "", "EnclosingMethod": "cc",
	"Exceptions": "[c]", "NestMembers": "[c]", "PermittedSubclasses": "[c]", "ModulePackages": "[c]",
	"InnerClasses": "[cccf]", "MethodParameters": "(cf)", "Record": "[ccA]", "AnnotationDefault": "v",
	"RuntimeVisibleAnnotations": "[a]", "RuntimeInvisibleAnnotations": "[a]",
	"RuntimeVisibleParameterAnnotations": "([a])", "RuntimeInvisibleParameterAnnotations": "([a])",
	"RuntimeVisibleTypeAnnotations": "[t]", "RuntimeInvisibleTypeAnnotations": "[t]",
	"Module": "cfc[cfV][cf[c]][cf[c]][c][c[c]]",
}

// A writer shows one class or member.
type writer struct {
	pool  *pool
	s     *sheet.Sheet
	lines []byte // " instruction:line" for each entry of a LineNumberTable
}

func (w *writer) attributes(c *cursor.Cursor) {
	if w.s.Depth() > sheet.MaxDepth {
		c.Failf("attributes nest too deeply")
	}
	for range c.Count(c.U16(), 6) {
		w.attribute(w.pool.utf8(c, c.U16()), c.Sub(c.U32()))
	}
}

func (w *writer) attribute(name string, c *cursor.Cursor) {
	grammar, known := grammars[name]
	switch {
	case name == "Code" && w.s.Depth() == 1:
		w.code(c)
	case name == "BootstrapMethods" && w.s.Depth() == 0:
		c.Rest() // shown where each is called
	case known:
		w.items(c, name+":", grammar)
	case name == "SourceDebugExtension":
		w.s.Add(name + ":")
		w.s.Nest(func() {
			for line := range strings.SplitSeq(string(c.Rest()), "\n") {
				w.s.Add(line)
			}
		})
	default:
		w.s.Add(name + ":")
		w.s.Nest(func() { w.s.Hex(part.Plain, c.Rest()) })
	}
	if c.More() {
		c.Failf("%s has %d bytes too many", name, c.Left())
	}
}

// items shows the single values that a grammar starts with in one row, and its lists below that.
func (w *writer) items(c *cursor.Cursor, title, grammar string) {
	row := part.Row{Text: title}
	for ; grammar != "" && !strings.ContainsRune("[(A", rune(grammar[0])); grammar = grammar[1:] {
		if grammar[0] == 'V' && isPlatformModule(row.Text) {
			row = row.Add(" ").Mark(part.Producer, w.pool.next(c))
		} else {
			row = row.Add(" " + w.value(c, grammar[0]))
		}
	}
	w.s.Put(row)
	w.s.Nest(func() {
		for list := 0; grammar != ""; list++ {
			if grammar[0] == 'A' {
				w.attributes(c)
				return
			}
			count, end := c.U8(), closing(grammar)
			if grammar[0] == '[' {
				count = count<<8 | c.U8()
			}
			for range c.Count(count, 1) {
				w.items(c, bullet(row.Text, list), grammar[1:end])
			}
			grammar = grammar[end+1:]
		}
	})
}

// isPlatformModule reports whether a row requires a module of the JDK. javac records its own version
// for those, down to the update.
func isPlatformModule(row string) bool {
	return strings.HasPrefix(row, "requires module java.") || strings.HasPrefix(row, "requires module jdk.")
}

// bullet starts the rows of a list. Only a module has several lists, which need telling apart.
func bullet(title string, list int) string {
	if strings.HasPrefix(title, "Module: ") {
		return [...]string{"requires", "exports", "opens", "uses", "provides"}[list]
	}
	return "-"
}

// closing finds the end of the list that grammar starts with.
func closing(grammar string) int {
	depth := 0
	return strings.IndexFunc(grammar, func(r rune) bool {
		switch r {
		case '[', '(':
			depth++
		case ']', ')':
			depth--
		}
		return depth == 0
	})
}

func (w *writer) value(c *cursor.Cursor, kind byte) string {
	var text strings.Builder
	switch kind {
	case 'c', 'V':
		return w.pool.next(c)
	case 'f':
		return fmt.Sprintf("flags %#x", c.U16())
	case 'v':
		w.element(&text, c, 0)
	case 't':
		text.WriteString(typeTarget(c))
		fallthrough
	case 'a':
		w.annotation(&text, c, 0)
	}
	return text.String()
}

func (w *writer) annotation(text *strings.Builder, c *cursor.Cursor, depth int) {
	text.WriteString("@" + w.pool.next(c) + "(")
	for i := range c.Count(c.U16(), 5) {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(w.pool.next(c) + "=")
		w.element(text, c, depth+1)
	}
	text.WriteByte(')')
}

// element shows an element_value (JVMS 4.7.16.1).
func (w *writer) element(text *strings.Builder, c *cursor.Cursor, depth int) {
	if depth > sheet.MaxDepth || text.Len() > poolBudget {
		c.Failf("an annotation is too deep or too long")
	}
	switch tag := c.U8(); tag {
	case 's':
		text.WriteString(`"` + w.pool.next(c) + `"`)
	case 'e':
		text.WriteString(w.pool.next(c) + "." + w.pool.next(c))
	case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 'Z', 'c':
		text.WriteString("(" + string(rune(tag)) + ")" + w.pool.next(c))
	case '@':
		w.annotation(text, c, depth+1)
	case '[':
		text.WriteByte('{')
		for i := range c.Count(c.U16(), 3) {
			if i > 0 {
				text.WriteString(", ")
			}
			w.element(text, c, depth+1)
		}
		text.WriteByte('}')
	default:
		c.Failf("an annotation's value has the unknown tag %#x", tag)
	}
}

// typeTarget shows which use of a type is annotated (JVMS 4.7.20), as the numbers it is stored as.
func typeTarget(c *cursor.Cursor) string {
	kind, size := c.U8(), 0
	switch {
	case kind <= 0x01, kind == 0x16:
		size = 1
	case kind >= 0x10 && kind <= 0x12, kind == 0x17, kind >= 0x42 && kind <= 0x46:
		size = 2
	case kind == 0x40, kind == 0x41:
		size = 6 * c.U16()
	case kind >= 0x47 && kind <= 0x4b:
		size = 3
	}
	return "target " + strconv.Itoa(kind) + fmt.Sprintf(" [%x] path [%x] ", c.Bytes(size), c.Bytes(2*c.U8()))
}
