package boot

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// DeviceTree is the flattened device tree (Devicetree Specification, chapter 5), which is also
// the container of U-Boot's FIT images.
var DeviceTree = part.Format{
	Name:    "dtb",
	Summary: "device trees and FIT images: every property by path, and each image",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("\xd0\x0d\xfe\xed")) },
	Open:    openDeviceTree,
}

const (
	tokenBegin    = 1
	tokenEnd      = 2
	tokenProperty = 3
	tokenNothing  = 4
	tokenLast     = 9

	maxName = 256
	maxPath = 4096
)

var treeLayout = h.Big(
	h.Bits("magic", 4), h.Derived("total size", 4), h.Derived("structure offset", 4), h.Derived("strings offset", 4),
	h.Derived("reservations offset", 4), h.Number("version", 4), h.Number("oldest compatible version", 4),
	h.Number("boot processor", 4), h.Derived("strings size", 4), h.Derived("structure size", 4))

// An item is a node, which has no name, or one of its properties.
type item struct {
	node, name string
	value      part.Extent
}

type deviceTree struct {
	blob   part.Blob
	env    part.Env
	header *h.Header
	items  []item
	byPath map[[2]string]part.Extent
	names  map[int64]string // by offset
	shows  []part.Extent
	images map[string]part.Extent // the data of a FIT's image nodes
}

func openDeviceTree(blob part.Blob, env part.Env) (*part.Opened, error) {
	header, err := treeLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	t := &deviceTree{blob: blob, env: env, header: header, byPath: map[[2]string]part.Extent{}, names: map[int64]string{}}
	head := header.Part("header")
	head.Rows = part.RowsOf(append(header.Rows(""), t.reservations()...)...)
	err = t.readStructure()
	images := t.findImages()
	tree := part.Part{Key: "tree", Shows: t.shows, Rows: t.rows}
	return &part.Opened{Parts: append([]part.Part{head, tree}, images...)}, err
}

func (t *deviceTree) show(off, n int64) {
	if last := len(t.shows) - 1; last >= 0 && t.shows[last].End() == off {
		t.shows[last].Len += n
	} else {
		t.shows = append(t.shows, part.Extent{Off: off, Len: n})
	}
}

// skip accounts for n bytes and, if it is zero, the padding after them. It returns the next offset.
func (t *deviceTree) skip(off, n int64) int64 {
	t.show(off, n)
	if padding, err := part.Read(t.blob, off+n, align4(n)-n); err == nil && h.AllZero(padding) {
		t.show(off+n, int64(len(padding)))
	}
	return off + align4(n)
}

func (t *deviceTree) reservations() (rows []part.Row) {
	for off := t.header.Int("reservations offset"); len(rows) < maxFiles; off += 16 {
		entry, err := part.Read(t.blob, off, 16)
		if err != nil {
			break
		}
		if t.show(off, 16); h.AllZero(entry) {
			break
		}
		rows = append(rows, part.Row{}.Mark(part.Content, fmt.Sprintf("/memreserve/ %#x %#x;", be.Uint64(entry), be.Uint64(entry[8:]))))
	}
	return rows
}

func (t *deviceTree) nameAt(off int64) (string, error) {
	data, err := part.Read(t.blob, off, min(maxName, t.blob.Size()-off))
	name, _, ended := bytes.Cut(data, []byte{0})
	if err != nil || !ended {
		return "", fmt.Errorf("the name at offset %d has no end", off)
	}
	return string(name), nil
}

func (t *deviceTree) readStructure() error {
	var open []string
	for off := t.header.Int("structure offset"); ; {
		token, err := part.Read(t.blob, off, 4)
		if err != nil {
			return err
		}
		next := off + 4
		switch kind := be.Uint32(token); {
		case kind == tokenBegin:
			open, next, err = t.readNode(open, off)
		case kind == tokenProperty && len(open) > 0:
			next, err = t.readProperty(open[len(open)-1], off)
		case kind == tokenEnd && len(open) > 0:
			open = open[:len(open)-1]
			t.show(off, 4)
		case kind == tokenLast && len(open) == 0:
			t.show(off, 4)
			return nil
		case kind != tokenNothing:
			err = fmt.Errorf("unexpected token %d at offset %d", kind, off)
		}
		if err = errors.Join(err, limits.Check(limits.Members, "nodes and properties", int64(len(t.items)), t.env.Limits().Members)); err != nil {
			return err
		}
		off = next
	}
}

func (t *deviceTree) readNode(open []string, off int64) ([]string, int64, error) {
	name, err := t.nameAt(off + 4)
	if err != nil {
		return nil, 0, err
	}
	node := "/" + name
	if len(open) > 0 {
		node = strings.TrimSuffix(open[len(open)-1], "/") + node
	}
	if len(node) > maxPath || len(open) > maxPath {
		return nil, 0, fmt.Errorf("the node at offset %d is nested too deeply", off)
	}
	t.items = append(t.items, item{node: node})
	return append(open, node), t.skip(off, 4+int64(len(name))+1), nil
}

func (t *deviceTree) readProperty(node string, off int64) (int64, error) {
	fixed, err := part.Read(t.blob, off, 12)
	if err != nil {
		return 0, err
	}
	value, nameAt := part.Extent{Off: off + 12, Len: int64(be.Uint32(fixed[4:]))}, t.header.Int("strings offset")+int64(be.Uint32(fixed[8:]))
	if value.End() > t.blob.Size() {
		return 0, fmt.Errorf("the property at offset %d runs past the end", off)
	}
	name, known := t.names[nameAt]
	if !known {
		if name, err = t.nameAt(nameAt); err != nil || name == "" {
			return 0, fmt.Errorf("the property at offset %d has no name", off)
		}
		t.names[nameAt] = name
		t.show(nameAt, int64(len(name))+1)
	}
	t.items = append(t.items, item{node, name, value})
	if strings.HasPrefix(node, "/images/") {
		t.byPath[[2]string{node, name}] = value
	}
	return t.skip(off, 12+value.Len), nil
}

// rows gives each property its node's path, so that a changed row says where it is.
func (t *deviceTree) rows(yield func(part.Row, error) bool) {
	for _, it := range t.items {
		row := part.Keyed(it.node).Add(it.node + " {")
		var err error
		if it.name != "" {
			row, err = t.propertyRow(it)
		}
		if !yield(row, err) || err != nil {
			return
		}
	}
}

func (t *deviceTree) propertyRow(it item) (part.Row, error) {
	key := path.Join(it.node, it.name)
	row := part.Keyed(key).Add(it.node + " " + it.name + " = ")
	if t.isMember(it) {
		return row.Mark(part.Derived, fmt.Sprintf("(%d bytes)", it.value.Len)), nil
	}
	value, err := part.Read(t.blob, it.value.Off, it.value.Len)
	if err != nil {
		return row, err
	}
	if it.name == "timestamp" && len(value) == 4 {
		return row.Mark(part.Timestamp, h.UnixTime(int64(be.Uint32(value)))).Advise(timeAdvice), nil
	}
	return row.Mark(t.roleOf(it, value), valueText(value)), nil
}

// valueText writes a value as device tree source does: strings, cells or bytes.
func valueText(value []byte) string {
	var words []string
	notText := func(r rune) bool { return r != 0 && r != '\n' && r != '\t' && (r < ' ' || r > '~') }
	if text, ended := bytes.CutSuffix(value, []byte{0}); ended && len(text) > 0 && text[0] != 0 &&
		!bytes.Contains(value, []byte{0, 0}) && !bytes.ContainsFunc(text, notText) {
		for word := range bytes.SplitSeq(text, []byte{0}) {
			words = append(words, fmt.Sprintf("%q", word))
		}
		return strings.Join(words, ", ")
	}
	if len(value)%4 != 0 {
		return fmt.Sprintf("[% x]", value)
	}
	for ; len(value) > 0; value = value[4:] {
		words = append(words, fmt.Sprintf("%#x", be.Uint32(value)))
	}
	return "<" + strings.Join(words, " ") + ">"
}
