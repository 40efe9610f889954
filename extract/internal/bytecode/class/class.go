// Package class opens Java class files (JVMS, chapter 4). Every index into the constant pool is
// shown as the constant it names, and every bytecode offset as a place among the instructions, so
// a renumbered pool changes no row.
package class

import (
	"encoding/binary"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the Java class file.
var Format = part.Format{
	Name:    "class",
	Summary: "Java class file: fields, methods and bytecode with constants resolved, attributes",
	Sniff:   sniff,
	Open:    open,
}

// firstVersion is the major version of Java 1.0. A universal Mach-O binary has the same magic, and
// its small number of architectures in this place.
const firstVersion = 45

func sniff(head []byte, _ part.Blob) bool {
	return len(head) >= 10 && string(head[:4]) == "\xca\xfe\xba\xbe" && binary.BigEndian.Uint16(head[6:]) >= firstVersion
}

type file struct {
	pool            *pool
	minor, major    int
	declaration     *cursor.Cursor // at the access flags
	fields, methods []member
	attributes      *cursor.Cursor
}

type member struct {
	start       *cursor.Cursor
	name, descr int
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Big(data)
	f := parse(c)
	if !c.OK() {
		return nil, c.Err()
	}
	// Writing everything once finds all damage, and resolves every constant in use. From then on
	// the pool is only read, so the views can run concurrently.
	var header, lines []part.Row
	for row, err := range sheet.Rows(env, f.writeClass) {
		if err != nil {
			return nil, err
		}
		header = append(header, row)
	}
	fields, err := f.table(env, part.Table{Key: "fields", Noun: "field"}, f.fields, fieldFlags, &lines)
	if err != nil {
		return nil, err
	}
	methods, err := f.table(env, part.Table{Key: "methods", Noun: "method", Display: part.Separate}, f.methods, methodFlags, &lines)
	if err != nil {
		return nil, err
	}
	unused := f.pool.unused(c)
	if !c.OK() {
		return nil, c.Err()
	}
	return &part.Opened{Code: part.VirtualMachine, Parts: []part.Part{
		{Key: "class", Command: "javap -verbose -constants -s -l -private {}", Rows: part.RowsOf(header...)},
		{Key: "members", Records: func() (*part.Records, error) { return &part.Records{Tables: []part.Table{fields, methods}}, nil }},
		{Key: "unused constants", Rows: part.RowsOf(unused...)},
		{Key: "line numbers", Rows: part.RowsOf(lines...)},
		sheet.Encoded(env, blob, part.Span(0, int64(c.Pos())), "numbering of constants"),
	}}, nil
}

func parse(c *cursor.Cursor) *file {
	c.Bytes(4)
	f := &file{minor: c.U16(), major: c.U16(), pool: readPool(c)}
	f.declaration = c.Fork()
	c.Bytes(6)
	c.Bytes(2 * c.U16())
	f.fields = readMembers(c)
	f.methods = readMembers(c)
	f.attributes = c.Fork()
	for range c.Count(c.U16(), 6) {
		name, body := c.U16(), c.Sub(c.U32())
		if f.pool.utf8(c, name) == "BootstrapMethods" {
			f.pool.readBootstraps(body)
		}
	}
	return f
}

func readMembers(c *cursor.Cursor) []member {
	members := make([]member, c.Count(c.U16(), 8))
	for i := range members {
		start := c.Fork()
		c.U16()
		members[i] = member{start: start, name: c.U16(), descr: c.U16()}
		for range c.Count(c.U16(), 6) {
			c.U16()
			c.Bytes(c.U32())
		}
	}
	return members
}

func (f *file) writeClass(s *sheet.Sheet) error {
	c := f.declaration.Fork()
	s.Put(part.Property("version", part.Producer, fmt.Sprintf("%d.%d", f.major, f.minor)).
		Advise("Compile with the same JDK, or fix the target with javac --release."))
	s.Put(part.Property("flags", part.Plain, flags(c.U16(), classFlags)))
	s.Put(part.Property("name", part.Plain, f.pool.next(c)))
	s.Put(part.Property("extends", part.Plain, f.pool.next(c)))
	for range c.U16() {
		s.Add("implements: " + f.pool.next(c))
	}
	c = c.At(f.attributes.Pos())
	(&writer{pool: f.pool, s: s}).attributes(c)
	return c.Err()
}

// table lists members as records, and adds a row to lines for each that has line numbers.
func (f *file) table(env part.Env, table part.Table, members []member, names string, lines *[]part.Row) (part.Table, error) {
	keys := make([]string, len(members))
	for i, m := range members {
		keys[i] = sheet.Abridge(f.pool.utf8(m.start, m.name)+":"+f.pool.utf8(m.start, m.descr), longestName)
	}
	table.Reordered = part.CodeOrder
	hashing := true
	table, err := sheet.Table(env, table, keys, func(s *sheet.Sheet, i int) error {
		c, w := members[i].start.Fork(), writer{pool: f.pool, s: s}
		s.Add(strings.TrimLeft(flags(c.U16(), names)+" "+f.pool.next(c)+":"+f.pool.next(c), " "))
		s.Nest(func() { w.attributes(c) })
		if hashing && w.lines != nil {
			*lines = append(*lines, part.Property(keys[i], part.DebugInfo, string(w.lines[1:])))
		}
		return c.Err()
	})
	hashing = false
	return table, err
}

// The names of access flags, from bit 0 up.
const (
	classFlags  = "public private protected static final super - - - interface abstract - synthetic annotation enum module"
	fieldFlags  = "public private protected static final - volatile transient - - - strict synthetic - enum"
	methodFlags = "public private protected static final synchronized bridge varargs native - abstract strict synthetic"
)

func flags(bits int, names string) string {
	var words []string
	bit := 1
	for name := range strings.FieldsSeq(names) {
		if bits&bit != 0 && name != "-" {
			words, bits = append(words, name), bits&^bit
		}
		bit <<= 1
	}
	if bits != 0 {
		words = append(words, fmt.Sprintf("%#x", bits))
	}
	return strings.Join(words, " ")
}
