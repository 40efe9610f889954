package rdata

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

var typeNames = map[int]string{
	pairList: "pairlist", closure: "function", environment: "environment", promise: "promise", call: "call",
	special: "special", builtin: "builtin", character: "char", logicals: "logical", integers: "integer", reals: "double",
	complexes: "complex", strs: "character", dots: "...", list: "list", expressions: "expression", bytecode: "bytecode",
	pointer: "external pointer", weakRef: "weak reference", raws: "raw", s4: "S4 object", alternative: "ALTREP",
	repeatedUse: "shared call", repeatedDef: "start of shared call", persistent: "persistent", pkg: "package",
	namespace: "namespace", reference: "reference to environment",
}

// attribute returns the attribute of that name, or nil.
func (n *node) attribute(name string) *node {
	if n.attributes != nil {
		for _, item := range n.attributes.items {
			if item.tag == name {
				return item
			}
		}
	}
	return nil
}

// strings returns the elements of a character vector. One that would read like another, or like NA,
// is quoted.
func (n *node) strings() []string {
	if n == nil || n.kind != strs {
		return nil
	}
	texts, c := make([]string, n.length), n.elements.Fork()
	for i := range texts {
		text, encoding := readString(c)
		if quoted := strconv.Quote(text); encoding != "" || len(quoted) != len(text)+2 || strings.Contains(text, " = ") {
			text = encoding + quoted
		}
		texts[i] = text
	}
	return texts
}

// A writer shows objects as a tree, with each element under its name.
type writer struct {
	s     *sheet.Sheet
	index bool // the file is a lazy-load index, whose pairs of integers are offsets and sizes
}

func (w writer) object(label string, n *node) {
	const s4Object, activeOrLocked = 1 << 16, 3<<26 | 1<<12
	title := typeNames[n.kind]
	if n.kind == symbol {
		title = "symbol"
	}
	title = strings.TrimSpace(title + " " + sheet.Abridge(n.name, 10000))
	if n.elements == nil && n.length > 0 {
		title += " #" + strconv.Itoa(n.length)
	}
	if flags := n.flags & (s4Object | activeOrLocked); flags != 0 {
		title += fmt.Sprintf(" (flags %#x)", flags>>12)
	}
	if label != "" {
		title = label + ": " + title
	}
	names := n.attribute("names").strings()
	if len(names) != max(n.length, len(n.items)) || n.kind > expressions || n.kind < logicals {
		names = nil
	}
	if n.elements != nil && n.length == 1 && names == nil && n.kind != raws {
		w.element(title+" ", n, n.elements.Fork(), w.role(n))
	} else {
		w.s.Add(title)
		w.s.Nest(func() { w.contents(n, names) })
	}
	if n.attributes != nil && n.attributes.kind != null {
		w.s.Nest(func() { w.attributes(n.attributes, names != nil) })
	}
}

func (w writer) attributes(all *node, named bool) {
	if all.kind != pairList {
		w.object("attributes", all)
		return
	}
	for _, item := range all.items {
		switch {
		case item.tag == "first" && item.kind == integers && item.length == 1 && item.attributes == nil:
			// In help/paths.rds, this is the length of the folder that the paths start with.
			w.element("attribute first: integer ", item, item.elements.Fork(), part.Derived)
		case !named || item.tag != "names":
			w.object("attribute "+item.tag, item)
		}
	}
}

func (w writer) contents(n *node, names []string) {
	for i, item := range n.items {
		if names != nil {
			w.object("$"+names[i], item)
		} else {
			w.object(sheet.Abridge(item.tag, 10000), item)
		}
	}
	if n.elements == nil {
		return
	}
	c, role := n.elements.Fork(), w.role(n)
	if n.kind == raws && names == nil {
		w.s.Hex(part.Plain, c.Bytes(n.length))
		return
	}
	for i := range n.length {
		if names != nil {
			w.element(names[i]+" = ", n, c, role)
		} else {
			w.element("", n, c, role)
		}
	}
}

func (w writer) role(n *node) part.Role {
	switch {
	case w.index && n.kind == integers && n.length == 2:
		return part.Total
	case n.kind == reals && slices.Contains(n.attribute("class").strings(), "POSIXct"):
		return part.Timestamp
	}
	return part.Plain
}

func (w writer) element(label string, n *node, c *cursor.Cursor, role part.Role) {
	var text string
	switch n.kind {
	case raws:
		text = strconv.Itoa(c.U8())
	case logicals, integers:
		if v := c.Int(4); v == math.MinInt32 {
			text = "NA"
		} else {
			text = strconv.FormatInt(v, 10)
		}
	case reals:
		text = double(c.Uint(8), role == part.Timestamp)
	case complexes:
		text = double(c.Uint(8), false) + " + " + double(c.Uint(8), false) + "i"
	default:
		value, encoding := readString(c)
		if text = encoding; encoding != "NA" {
			text += strconv.Quote(value)
		}
	}
	if role == part.Plain {
		w.s.Add(label + text)
	} else {
		w.s.Put(part.Row{Text: label}.Mark(role, text))
	}
}

func double(bits uint64, isTime bool) string {
	const naPayload, year9999 = 1954, 253402300800
	switch v := math.Float64frombits(bits); {
	case math.IsNaN(v) && uint32(bits) == naPayload:
		return "NA"
	case math.IsNaN(v):
		return sheet.Float64(bits)
	case isTime && v >= 0 && v < year9999:
		_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
		seconds := sheet.Time(int64(v))
		if fraction != "" {
			return strings.Replace(seconds, " UTC", "."+fraction+" UTC", 1)
		}
		return seconds
	default:
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
}
