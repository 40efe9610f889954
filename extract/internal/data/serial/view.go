package serial

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const (
	deepest      = 40  // a value that lies deeper is continued at the margin
	longestRow   = 120 // of a string or a record that is shown in one row
	widestRecord = 8
)

// writeOrders has a row for each key, so that keys in another order are rows that moved. Where the
// keys themselves differ, no rows pair, and the order follows from that.
func (g *graph) writeOrders(s *sheet.Sheet) error {
	for _, keys := range slices.Sorted(maps.Keys(g.orders)) {
		orders, among := g.orders[keys], " in {"+sheet.Abridge(keys, 48)+"}"
		for _, order := range slices.SortedFunc(slices.Values(orders), slices.Compare) {
			for _, key := range order {
				s.Put(part.Keyed(key+among).Mark(part.Derived, key+among).OrElse(part.ItemOrder))
			}
		}
	}
	return nil
}

// A writer shows a graph as a tree. A shared value has a number, and is written out where it is
// first met; later it reads "see NAME #N".
type writer struct {
	s         *sheet.Sheet
	titles    map[*value]string
	counts    map[string]int // of the numbered values, by name
	continued []*value
}

func (g *graph) writeValues(s *sheet.Sheet) error {
	w := &writer{s: s, titles: map[*value]string{}, counts: map[string]int{}}
	for _, root := range g.roots {
		w.value("", root)
	}
	for len(w.continued) > 0 { // writing one may add others
		next := w.continued[0]
		w.continued = w.continued[1:]
		w.body(w.titles[next], next)
	}
	return nil
}

func (w *writer) number(v *value) string {
	w.counts[v.name]++
	w.titles[v] = v.name + " #" + strconv.Itoa(w.counts[v.name])
	return w.titles[v]
}

// value writes v in a row that starts with lead.
func (w *writer) value(lead string, v *value) {
	title, numbered := w.titles[v]
	tooDeep := w.s.Depth() >= deepest || v.kind == wrapper && len(lead) > longestKey
	switch {
	case numbered:
		w.s.Add(lead + "see " + title)
	case tooDeep && len(v.items) > 0:
		w.s.Add(lead + "see " + w.number(v))
		w.continued = append(w.continued, v)
	case v.isShared():
		w.body(lead+w.number(v)+" ", v)
	default:
		w.body(lead+v.name, v)
	}
}

// body writes what follows a value's name, which head ends with.
func (w *writer) body(head string, v *value) {
	switch rest, ok := inline(v); {
	case ok && v.role != part.Plain:
		w.marked(head, rest, v)
	case ok:
		w.s.Add(strings.TrimSuffix(head+rest, " "))
	case v.kind == wrapper && len(v.items) == 1:
		w.value(strings.TrimSuffix(head, " ")+" ", v.items[0])
	default:
		w.s.Add(strings.TrimSuffix(head, " "))
		w.s.Nest(func() { w.contents(v) })
	}
}

// marked writes a single value whose meaning the format knows.
func (w *writer) marked(head, rest string, v *value) {
	if v.kind == atom && !v.isShared() {
		head, rest = strings.TrimSuffix(head, v.name), v.name
	}
	if v.kind == text {
		w.s.Put(part.Row{Text: head + `"`}.Mark(v.role, rest[1:len(rest)-1]).Add(`"`))
		return
	}
	w.s.Put(part.Row{Text: head}.Mark(v.role, rest))
}

// inline returns the text that follows a value's name, if that fits in one row.
func inline(v *value) (string, bool) {
	switch v.kind {
	case atom:
		return "", true
	case text:
		if v.role == part.Plain && len(v.data) > longestRow && !isOneLine(v.data) {
			return "", false
		}
		return strconv.Quote(v.data), true
	case record, chain:
		return inlineRecord(v)
	}
	return "()", len(v.items) == 0
}

func isOneLine(data string) bool { return !strings.Contains(data, "\n") && utf8.ValidString(data) }

// inlineRecord keeps the items' labels, so that two which are swapped are not a list in another order.
func inlineRecord(v *value) (string, bool) {
	if len(v.items) > widestRecord {
		return "", false
	}
	words, size := make([]string, len(v.items)), 0
	for i, item := range v.items {
		if size += len(item.name) + len(item.data); size > longestRow || !isSingle(item) {
			return "", false
		}
		rest, _ := inline(item)
		words[i] = v.label(i) + item.name + rest
	}
	return "(" + strings.Join(words, ", ") + ")", true
}

// isSingle reports whether a value can stand inside another's row.
func isSingle(v *value) bool {
	short := v.kind == atom || v.kind == text && len(v.data) <= longestKey && (len(v.data) <= longestRow || isOneLine(v.data))
	return short && v.role == part.Plain && !v.isShared()
}

func (v *value) label(i int) string {
	if i < len(v.labels) {
		return v.labels[i] + ": "
	}
	return strconv.Itoa(i) + ": "
}

func (w *writer) contents(v *value) {
	switch v.kind {
	case text:
		w.longText(v.data)
	case table:
		for pair := range slices.Chunk(v.items, 2) {
			w.entry(pair[0], pair[1])
		}
	case chain:
		w.chain(v)
	case record:
		for i, item := range v.items {
			w.value(v.label(i), item)
		}
	default:
		for _, item := range v.items {
			w.value("", item)
		}
	}
}

func (w *writer) longText(data string) {
	if !utf8.ValidString(data) {
		w.s.Hex(part.Plain, []byte(data))
		return
	}
	for line := range strings.Lines(data) {
		w.s.Add(strconv.Quote(line))
	}
}

func (w *writer) entry(key, item *value) {
	if isSingle(key) {
		rest, _ := inline(key)
		w.value(key.name+rest+": ", item)
		return
	}
	w.value("key ", key)
	w.s.Nest(func() { w.value("value ", item) })
}

// chain writes a linked list without nesting: its elements, and then what the last link points at.
func (w *writer) chain(v *value) {
	for {
		w.value("", v.items[0])
		if v = v.items[1]; v.kind != chain || v.uses > 1 {
			w.value("then ", v)
			return
		}
	}
}
