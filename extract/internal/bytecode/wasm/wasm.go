// Package wasm opens WebAssembly modules ("Binary Format" in the core specification). Functions are
// records whose calls are references, so renumbering them changes no row.
package wasm

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const magic = "\x00asm\x01\x00\x00\x00"

// Format is the WebAssembly module.
var Format = part.Format{
	Name:    "wasm",
	Summary: "WebAssembly module: sections, functions with calls resolved, data, names, producers",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(magic)) },
	Open:    open,
}

var sectionNames = [...]string{"custom", "type", "import", "function", "table", "memory", "global", "export", "start", "element", "code", "data", "data count", "tag"}

type module struct {
	blob   part.Blob
	budget cursor.Budget

	types           []string
	imported        []string // the names of functions, which are numbered before the module's own
	functionTypes   []uint64
	bodies          []*cursor.Cursor
	names, exported map[uint64]string // of functions, by index
	declarations    []entry

	rows   []part.Row
	parts  []part.Part
	layout []part.Extent

	regions []part.Region
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	m := &module{blob: blob, budget: cursor.NewBudget(env.Limits()), names: map[uint64]string{}, exported: map[uint64]string{}, layout: part.Span(0, int64(len(magic)))}
	c := cursor.Little(data).At(len(magic))
	for c.More() {
		start, id := c.Pos(), c.U8()
		content := c.Sub(int(c.Uleb()))
		if c.Keep(&m.budget, 8); c.OK() {
			m.section(id, start, content)
		}
	}
	parts := append([]part.Part{
		{Key: "sections", Rows: part.RowsOf(m.rows...)},
		{Key: "code", Command: "wasm2wat --no-check {}", Records: func() (*part.Records, error) { return m.records(env), nil }},
	}, m.parts...)
	if !c.OK() {
		return &part.Opened{Code: part.VirtualMachine, Parts: parts}, c.Err()
	}
	return &part.Opened{Code: part.VirtualMachine, Regions: m.regions, Parts: append(parts, sheet.Layout(env, blob, m.layout, "numbering and sizes",
		"The module is the same but for its numbering or encoding. Link the same objects in the same order with one linker."))}, nil
}

func (m *module) section(id, start int, c *cursor.Cursor) {
	name := fmt.Sprintf("section %d", id)
	if id == 0 {
		name = "custom " + sheet.Abridge(readName(c), longestName)
	} else if id < len(sectionNames) {
		name = sectionNames[id]
	}
	m.rows = append(m.rows, part.Property(name, part.Derived, fmt.Sprintf("%d bytes", c.Left())))
	m.layout = append(m.layout, c.Since(start))
	content := part.Extent{Off: int64(c.Pos()), Len: int64(c.Left())}
	m.regions = append(m.regions, part.Region{Name: name, Extent: content})
	switch {
	case id == 0:
		m.custom(name, c, content)
	case name == "data":
		m.parts = append(m.parts, m.joined(name, m.readData(c)))
	case m.resolved(name, c):
		m.layout = append(m.layout, c.Since(int(content.Off)))
	default:
		m.parts = append(m.parts, sheet.Stored(name, m.blob, content, part.Content))
	}
}

func (m *module) joined(key string, extents []part.Extent) part.Part {
	return part.Part{Key: key, Shows: extents, Hex: &part.Hex{Bytes: part.Stored(part.Join(m.blob, extents))}}
}

// resolved reads a section whose meaning the rows and records show, and reports whether it is one.
func (m *module) resolved(name string, c *cursor.Cursor) bool {
	switch name {
	case "type":
		if !m.readTypes(c.Fork()) {
			return false
		}
		c.Rest()
	case "import":
		m.readImports(c)
	case "function":
		m.keepEach(c, func(int) { m.functionTypes = append(m.functionTypes, c.Uleb()) })
	case "memory":
		m.keepEach(c, func(int) { m.rows = append(m.rows, part.Row{Text: "  " + readLimits(c)}) })
	case "global":
		m.keepEach(c, func(i int) { m.declare(fmt.Sprintf("global %d", i), c, writeGlobal) })
	case "export":
		m.readExports(c)
	case "start":
		m.declare("start", c, func(k *sink, c *cursor.Cursor) { k.function(c.Uleb()) })
	case "element":
		m.keepEach(c, func(i int) { m.declare(fmt.Sprintf("elements %d", i), c, writeElements) })
	case "code":
		m.keepEach(c, func(int) { m.bodies = append(m.bodies, c.Sub(int(c.Uleb())).Fork()) })
	case "data count":
		c.Uleb()
	default:
		return false
	}
	return true
}

// custom reads a custom section. Damage to one does not make a module invalid, so it leaves hex.
func (m *module) custom(key string, c *cursor.Cursor, content part.Extent) {
	extents := []part.Extent{content}
	p := sheet.Stored(key, m.blob, content, part.Plain)
	switch name, c := strings.TrimPrefix(key, "custom "), c.Fork(); {
	case name == "name":
		p = m.joined(key, m.readNames(c))
	case name == "producers":
		if rows := m.readProducers(c); c.OK() && !c.More() {
			p, m.layout = part.Part{Key: key, Reads: extents, Rows: part.RowsOf(rows...)}, append(m.layout, content)
		}
	case name == "target_features":
		p.Role = part.Producer
	case name == "build_id" || name == "go:buildid":
		p.Hex, p.Rows = nil, part.RowsOf(part.Property("build ID", part.BuildID, fmt.Sprintf("%q", c.Rest())))
	case name == ".debug_str" || name == ".debug_line_str":
		text := c.Rest()
		if bytes.IndexByte(text, '\n') < 0 {
			p.Hex, p.Text = nil, func() io.Reader { return bytes.NewReader(bytes.ReplaceAll(text, []byte{0}, []byte("\n"))) }
		}
	case strings.HasPrefix(name, ".debug_") || strings.HasPrefix(name, "reloc."):
		p.Role = part.Derived // offsets into the code and the strings
	}
	m.parts = append(m.parts, p)
}
