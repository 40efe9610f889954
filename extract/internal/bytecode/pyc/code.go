package pyc

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

//go:embed opcodes.txt
var opcodeTable string // written by opcodes.py

var opcodesByVersion = sync.OnceValue(func() map[string][]string {
	versions := map[string][]string{}
	for line := range strings.Lines(opcodeTable) {
		words := strings.Fields(line)
		versions[words[0]] = words[1:]
	}
	return versions
})

// A module is the code objects of one file, outermost first.
type module struct {
	minor   int
	opcodes []string // none for a release that the table does not know
	codes   []*code
	names   []string
}

func newModule(top *object, minor int) *module {
	m := &module{minor: minor, opcodes: opcodesByVersion()["3."+strconv.Itoa(minor)]}
	seen := map[*object]bool{}
	var walk func(o *object, outer string)
	walk = func(o *object, outer string) {
		if seen[o] || o.code == nil && o.items == nil {
			return
		}
		seen[o] = true
		inner := o.items
		if o.code != nil {
			name := sheet.Abridge(outer+o.code.name, 512)
			m.codes, m.names, inner = append(m.codes, o.code), append(m.names, name), o.code.constants
			if o != top && minor < 11 { // later releases record the qualified name
				outer = name + "."
			}
		}
		for _, item := range inner {
			walk(item, outer)
		}
	}
	walk(top, "")
	m.names = sheet.Numbered(m.names)
	for i, k := range m.codes {
		k.title = m.names[i]
	}
	return m
}

func (m *module) sourceRow() part.Row {
	return part.Property("co_filename", part.BuildPath, m.codes[0].file).
		Advise("Record the installed path: pass -s BUILD_DIR -p PREFIX (or -d DIR) to compileall.")
}

func (m *module) writeLines(s *sheet.Sheet) error {
	for i, k := range m.codes {
		s.Put(part.Property(m.names[i], part.Derived, fmt.Sprintf("line %d, table %s", k.firstLine, sheet.Abridge(fmt.Sprintf("%x", k.lines), 32))))
	}
	return nil
}

// write shows code object i. Constants and names stand in the instructions that use them, and are
// listed only if none does.
func (m *module) write(s *sheet.Sheet, i int) error {
	k := m.codes[i]
	if k.file != m.codes[0].file {
		s.Put(part.Property("co_filename", part.BuildPath, k.file))
	}
	s.Mark(part.Code, k.counts)
	for i, local := range k.locals {
		text := "local " + string(local.appendTo(nil))
		if i < len(k.localKinds) {
			text += fmt.Sprintf(" kind %#x", k.localKinds[i])
		}
		s.Mark(part.Code, text)
	}
	if m.minor < 11 {
		for _, variable := range k.closure {
			s.Mark(part.Code, "closure "+string(variable.appendTo(nil)))
		}
	}
	used := map[*object]bool{}
	m.instructions(s, k, used)
	if len(k.exceptions) > 0 {
		s.Mark(part.Code, "exception table:")
		s.Nest(func() { s.Hex(part.Code, k.exceptions) })
	}
	for _, constant := range k.constants {
		if !used[constant] {
			putConstant(s, "constant", constant)
		}
	}
	for _, name := range k.names {
		if !used[name] {
			putConstant(s, "name", name)
		}
	}
	return nil
}

func (m *module) instructions(s *sheet.Sheet, k *code, used map[*object]bool) {
	extended := 0
	for i := 0; i+1 < len(k.bytecode); i += 2 {
		op, arg := int(k.bytecode[i]), extended|int(k.bytecode[i+1])
		name, kind := "<"+strconv.Itoa(op)+">", "i"
		if op < len(m.opcodes) && m.opcodes[op] != "-" {
			name, kind, _ = strings.Cut(m.opcodes[op], ":")
		}
		extended = 0
		switch {
		case name == "EXTENDED_ARG" && arg < 1<<24:
			extended = arg << 8
		case name == "CACHE" && arg == 0:
		case kind == "c" && arg < len(k.constants):
			used[k.constants[arg]] = true
			putConstant(s, name, k.constants[arg])
		case kind == "" && arg == 0:
			s.Mark(part.Code, name)
		default:
			s.Mark(part.Code, name+" "+m.operand(k, name, kind, arg, used))
		}
	}
}

func (m *module) operand(k *code, name, kind string, arg int, used map[*object]bool) string {
	pick := func(list []*object, i int) string {
		if i >= len(list) || list[i].kind != 'u' {
			return strconv.Itoa(i)
		}
		used[list[i]] = true
		return identifier(string(list[i].data))
	}
	switch kind {
	case "n":
		shift := m.flagBits(name)
		if flags := arg & (1<<shift - 1); flags != 0 {
			return pick(k.names, arg>>shift) + " +" + strconv.Itoa(flags)
		}
		return pick(k.names, arg>>shift)
	case "v":
		if strings.Count(name, "_FAST") == 2 { // two instructions in one, with four bits each
			return pick(k.locals, arg>>4) + ", " + pick(k.locals, arg&15)
		}
		return pick(k.locals, arg)
	case "f":
		return pick(k.closure, arg)
	}
	return strconv.Itoa(arg)
}

// identifier quotes a name that would read like a number, or like a name and its flags.
func identifier(name string) string {
	if strings.ContainsAny(name, " \"\n") || name != "" && name[0] >= '0' && name[0] <= '9' {
		return strconv.Quote(name)
	}
	return name
}

// flagBits is how many low bits of an instruction's operand are flags, not part of a name's index.
func (m *module) flagBits(name string) int {
	switch {
	case name == "LOAD_GLOBAL" && m.minor >= 11, name == "LOAD_ATTR" && m.minor >= 12:
		return 1
	case name == "LOAD_SUPER_ATTR":
		return 2
	}
	return 0
}

// putConstant leaves strings and collections to the text rules, which know dates, paths and order.
func putConstant(s *sheet.Sheet, name string, o *object) {
	row, text := part.Row{}.Mark(part.Code, name).Add(" "), string(o.appendTo(nil))
	if o.text != "" || o.code != nil {
		s.Put(row.Mark(part.Code, text))
	} else {
		s.Put(row.Add(text))
	}
}
