package android

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // the format's own checksum
	"fmt"
	"hash/adler32"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Dex is the Dalvik executable (source.android.com/docs/core/runtime/dex-format).
var Dex = part.Format{
	Name:    "dex",
	Summary: "Dalvik executable: classes, methods and bytecode with indexes resolved, checksums verified",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= dexHeaderSize && string(head[:5]) == "dex\n0" && head[7] == 0 && string(head[40:44]) == "\x78\x56\x34\x12"
	},
	Open: openDex,
}

const (
	dexHeaderSize = 0x70
	signedFrom    = 32 // the checksum covers the signature too
	noIndex       = 0xffffffff
)

type method struct {
	index, flags, code int
}

func openDex(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Little(data)
	size := min(max(c.At(signedFrom).U32(), dexHeaderSize), len(data))
	opened := &part.Opened{Code: part.VirtualMachine, Parts: []part.Part{{Key: "header", Shows: part.Span(0, signedFrom), Rows: part.RowsOf(
		part.Property("version", part.Producer, string(data[4:7])),
		sheet.Checksum("Adler-32", c.At(8).Uint(4), c.At(8).Uint(4) == uint64(adler32.Checksum(data[12:size]))),
		sheet.Checksum("SHA-1", data[12:signedFrom], signatureHolds(data[:size])),
	)}}}
	d := readIndexes(c)
	records, debugInfo, err := d.records(env)
	if err != nil {
		return opened, err
	}
	opened.Parts = append(opened.Parts,
		part.Part{Key: "code", Command: "dexdump -d {}", Records: func() (*part.Records, error) { return records, nil }},
		part.Part{Key: "line numbers", Rows: debugInfo},
		part.Part{Key: "other strings", Rows: sheet.Rows(env, d.writeOtherStrings)},
		sheet.Layout(env, blob, part.Span(signedFrom, int64(size-signedFrom)), "numbering and offsets",
			"The classes are the same. Use one version of the dexer."))
	return opened, nil
}

// signatureHolds checks the SHA-1 of a file. Early versions of D8 left the last bytes out of it,
// which the Adler-32 still covers.
func signatureHolds(data []byte) bool {
	const leftOutByD8 = 52
	for _, end := range [...]int{len(data), len(data) - leftOutByD8} {
		if sum := sha1.Sum(data[signedFrom:end]); bytes.Equal(sum[:], data[12:signedFrom]) { //nolint:gosec // as above
			return true
		}
	}
	return false
}

// records writes every class and method once, which also finds the strings that they use. It
// returns the view of the methods' debug information too.
func (d *dex) records(env part.Env) (*part.Records, part.Rows, error) {
	var methods []method
	d.used = make([]bool, d.strings.count)
	keys := make([]string, d.classes.count)
	for i := range keys {
		keys[i] = d.typeName(d.file, d.classes.item(d.file, i).U32())
	}
	classes, err := sheet.Table(env, part.Table{Key: "classes", Noun: "class", Display: part.Separate}, keys, func(s *sheet.Sheet, i int) error {
		c := d.file.Fork()
		if declared := d.writeClass(s, d.classes.item(c, i)); !d.complete {
			if methods = append(methods, declared...); len(methods) > d.methods.count {
				c.Failf("classes declare more methods than there are")
			}
		}
		return c.Err()
	})
	if err != nil {
		return nil, nil, err
	}
	keys = make([]string, len(methods))
	for i, m := range methods {
		keys[i] = d.method(d.file, m.index)
	}
	table := part.Table{Key: "methods", Noun: "method", Display: part.Separate}
	bodies, err := sheet.Table(env, table, keys, func(s *sheet.Sheet, i int) error {
		c := d.file.Fork()
		if s.Mark(part.Code, fmt.Sprintf("flags %#x", methods[i].flags)); methods[i].code != 0 {
			d.writeCode(s, c.At(methods[i].code))
		}
		return c.Err()
	})
	if d.complete = true; err == nil {
		err = d.file.Err()
	}
	debugInfo := sheet.Rows(env, func(s *sheet.Sheet) error { return d.writeDebugInfo(s, methods, keys) })
	return &part.Records{Tables: []part.Table{classes, bodies}}, debugInfo, err
}

// writeClass writes a class_def_item, and returns its methods.
func (d *dex) writeClass(s *sheet.Sheet, c *cursor.Cursor) []method {
	s.Addf("class %s, flags %#x, extends %s", d.typeName(c, c.U32()), c.U32(), d.typeName(c, c.U32()))
	s.Add("implements " + d.typeList(c, c.U32()))
	s.Add("source " + d.str(c, c.U32()))
	annotations, members, values := c.U32(), c.U32(), c.U32()
	if annotations != 0 {
		d.writeAnnotations(s, c.At(annotations))
	}
	if members == 0 {
		return nil
	}
	initial, initials := c.At(values), 0
	if values != 0 {
		initials = int(initial.Uleb())
	}
	c = c.At(members)
	var methods []method
	for kind, count := range [...]uint64{c.Uleb(), c.Uleb(), c.Uleb(), c.Uleb()} { // static and instance fields, direct and virtual methods
		for i, index, n := 0, 0, c.Count(int(count), 2); i < n && c.OK(); i++ {
			index += int(c.Uleb())
			if kind >= 2 {
				methods = append(methods, method{index: index, flags: int(c.Uleb()), code: int(c.Uleb())})
				continue
			}
			text := fmt.Sprintf("field %s, flags %#x", d.field(c, index), c.Uleb())
			if kind == 0 && i < initials {
				text += " = " + d.value(initial, 0)
			}
			s.Add(text)
		}
	}
	return methods
}

// writeAnnotations writes an annotations_directory_item.
func (d *dex) writeAnnotations(s *sheet.Sheet, c *cursor.Cursor) {
	set := func(owner string, off int) {
		if off == 0 {
			return
		}
		items := c.At(off)
		for range items.Count(items.U32(), 4) {
			item := c.At(items.U32())
			s.Addf("on %s, visibility %d: %s", owner, item.U8(), d.annotation(item, 0))
		}
	}
	set("class", c.U32())
	fields, methods, parameters := c.U32(), c.U32(), c.U32()
	for range c.Count(fields, 8) {
		set(d.field(c, c.U32()), c.U32())
	}
	for range c.Count(methods, 8) {
		set(d.method(c, c.U32()), c.U32())
	}
	for range c.Count(parameters, 8) {
		owner, sets := d.method(c, c.U32()), c.At(c.U32())
		for i := range min(sets.Count(sets.U32(), 4), 256) { // no method has more parameters
			set(fmt.Sprintf("parameter %d of %s", i, owner), sets.U32())
		}
	}
}

// writeOtherStrings lists the strings that no class or instruction uses: the names of local
// variables, the short forms of prototypes, and the marker that the compiler leaves.
func (d *dex) writeOtherStrings(s *sheet.Sheet) error {
	c := d.file.Fork()
	for i, used := range d.used {
		if used {
			continue
		}
		switch text := d.str(c, i); {
		case strings.HasPrefix(text, "~~~"): // checksums of the classes
			s.Mark(part.Derived, sheet.Abridge(text, 80))
		case strings.HasPrefix(text, "~~"):
			s.Mark(part.Producer, text)
		case strings.Trim(text, "VZBSCIJFDL") != "":
			s.Add(text)
		}
	}
	return c.Err()
}
