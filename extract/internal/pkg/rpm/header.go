package rpm

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

var be = binary.BigEndian

const (
	headerMagic = "\x8e\xad\xe8\x01\x00\x00\x00\x00"
	introSize   = 16
	indexSize   = 16

	typeBinary = 7
)

// types are the types of value, by number. A size of 0 marks strings.
var types = [...]struct {
	name string
	size int
}{{"null", 1}, {"char", 1}, {"int8", 1}, {"int16", 2}, {"int32", 4}, {"int64", 8}, {"string", 0}, {"binary", 1}, {"strings", 0}, {"translated", 0}}

// A tag is an entry of a header's index, with its values.
type tag struct {
	number, kind    uint32
	count, off      int
	data            []byte
	strings         []string
	shownIn         string // where the values are shown, if not in rows of their own
	flags, versions *tag   // of a dependency's name
}

func (t *tag) isNumeric() bool { return types[t.kind].size > 0 && t.kind != typeBinary }

func (t *tag) numberAt(i int) int64 {
	size := types[t.kind].size
	return int64(header.Uint(t.data[i*size:][:size], be))
}

type tagHeader struct {
	at    part.Extent
	store []byte
	tags  []*tag
}

func readHeader(blob part.Blob, off int64, env part.Env) (*tagHeader, error) {
	intro, err := part.Read(blob, off, introSize)
	if err != nil {
		return nil, err
	}
	if string(intro[:len(headerMagic)]) != headerMagic {
		return nil, fmt.Errorf("wrong magic at offset %d", off)
	}
	index := indexSize * int64(be.Uint32(intro[8:]))
	at := part.Extent{Off: off, Len: introSize + index + int64(be.Uint32(intro[12:]))}
	if at.End() > blob.Size() {
		return nil, fmt.Errorf("%d bytes at offset %d run past the end", at.Len, off)
	}
	data, err := part.ReadAll(part.Window(blob, at.Off, at.Len), env)
	if err != nil {
		return nil, err
	}
	h := &tagHeader{at: at, store: data[introSize+index:]}
	used := 0
	for entry := range slices.Chunk(data[introSize:][:index], indexSize) {
		t := &tag{number: be.Uint32(entry), kind: be.Uint32(entry[4:]), off: int(be.Uint32(entry[8:])), count: int(be.Uint32(entry[12:]))}
		if !t.readValues(h.store) {
			return nil, fmt.Errorf("the values of tag %d at offset %d do not fit", t.number, off+introSize+int64(indexSize*len(h.tags)))
		}
		if used += len(t.data); used > len(h.store) {
			return nil, fmt.Errorf("the values of tag %d overlap others", t.number)
		}
		h.tags = append(h.tags, t)
	}
	return h, nil
}

func (t *tag) readValues(store []byte) bool {
	if t.kind >= uint32(len(types)) || uint(t.off) > uint(len(store)) || uint(t.count) > uint(len(store)) {
		return false
	}
	rest, size := store[t.off:], types[t.kind].size*t.count
	for i := 0; types[t.kind].size == 0 && i < t.count; i++ {
		n := bytes.IndexByte(rest[size:], 0)
		if n < 0 {
			return false
		}
		t.strings, size = append(t.strings, string(rest[size:size+n])), size+n+1
	}
	t.data = rest[:min(size, len(rest))]
	return size <= len(rest)
}

// find returns a tag of the main header by name, or nil.
func (h *tagHeader) find(name string) *tag {
	for _, t := range h.tags {
		if tagNames[t.number] == name {
			return t
		}
	}
	return nil
}

func (h *tagHeader) first(name string) string {
	if t := h.find(name); t != nil && len(t.strings) > 0 {
		return t.strings[0]
	}
	return ""
}

func (h *tagHeader) number(name string) int64 {
	if t := h.find(name); t != nil && t.isNumeric() && t.count > 0 {
		return t.numberAt(0)
	}
	return 0
}

// A marker gives the field for a tag's value.
type marker func(name, value string) part.Field

// view has a row for each value. Where a value lies is shown only if it does not follow the one before.
func (h *tagHeader) view(key string, names map[uint32]string, mark marker) part.Part {
	storeAt := h.at.End() - int64(len(h.store))
	view := part.Part{Key: key, Shows: part.Span(h.at.Off, storeAt-h.at.Off)}
	var moved []*tag
	end := 0
	for _, t := range slices.Concat(h.tags[min(1, len(h.tags)):], h.tags[:min(1, len(h.tags))]) { // the first tag's value is stored last
		size, start := max(1, types[t.kind].size), t.off
		if t.off == (end+size-1)/size*size && header.AllZero(h.store[end:t.off]) {
			start = end
		} else {
			moved = append(moved, t)
		}
		end = t.off + len(t.data)
		view.Shows = append(view.Shows, part.Extent{Off: storeAt + int64(start), Len: int64(end - start)})
	}
	view.Rows = func(yield func(part.Row, error) bool) {
		for _, t := range h.tags {
			if !t.rows(header.Name(names, t.number), mark, yield) {
				return
			}
		}
		for _, t := range moved {
			if !yield(part.Row{}.Mark(part.Derived, fmt.Sprintf("%s is stored at %d", header.Name(names, t.number), t.off)), nil) {
				return
			}
		}
	}
	return view
}

func (t *tag) rows(name string, mark marker, yield func(part.Row, error) bool) bool {
	title := name + " (" + types[t.kind].name + "):"
	switch {
	case t.shownIn != "":
		return yield(part.Keyed(name).Mark(part.Derived, title+" in "+t.shownIn), nil)
	case t.count == 0:
		return yield(part.Keyed(name).Add(title), nil)
	}
	for value := range t.values {
		field, key := mark(name, value), ""
		if t.count == 1 || t.kind == typeBinary {
			key = name
		}
		if seconds, err := strconv.ParseInt(value, 10, 64); err == nil && field.Role == part.Timestamp {
			value += " (" + header.UnixTime(seconds) + ")"
		}
		for i, line := range strings.Split(value, "\n") {
			row := part.Keyed(key).Add(title + " ")
			if i > 0 {
				row = part.Row{Text: "    "}
			}
			if row = row.MarkField(field, line); field.Role == part.Derived || field.Role == part.Signature || field.Role == part.Encoding {
				row.Fields[0].Start = 0 // the row may be on one side only
			}
			if !yield(row, nil) {
				return false
			}
		}
	}
	return true
}

func (t *tag) values(yield func(string) bool) {
	const longest = 64
	switch {
	case t.kind != typeBinary:
		for i := range t.count {
			if !yield(t.text(i)) {
				return
			}
		}
	case len(t.data) <= longest:
		yield(hex.EncodeToString(t.data))
	case header.AllZero(t.data):
		yield(fmt.Sprint(len(t.data), " zeros"))
	default:
		yield(header.SummaryOf(t.data))
	}
}

// joinDependencies shows each dependency's flags and version with its name.
func (h *tagHeader) joinDependencies() {
	for _, kind := range []string{"REQUIRE", "PROVIDE", "CONFLICT", "OBSOLETE", "RECOMMEND", "SUGGEST", "SUPPLEMENT", "ENHANCE", "ORDER"} {
		names, flags, versions := h.find(kind+"NAME"), h.find(kind+"FLAGS"), h.find(kind+"VERSION")
		if names != nil && flags != nil && versions != nil && names.strings != nil && flags.isNumeric() &&
			flags.count == names.count && len(versions.strings) == names.count {
			names.flags, names.versions, flags.shownIn, versions.shownIn = flags, versions, kind+"NAME", kind+"NAME"
		}
	}
}

func (t *tag) dependency(i int) string {
	const comparisonBits = 0b1110
	flags := t.flags.numberAt(i)
	comparison := [...]string{"", " <", " >", " <>", " =", " <=", " >=", " <>="}[flags&comparisonBits>>1]
	text := t.strings[i] + comparison
	if version := t.versions.strings[i]; version != "" {
		text += " " + version
	}
	if flags&^comparisonBits != 0 {
		text += fmt.Sprintf(" [flags=%#x]", flags&^comparisonBits)
	}
	return text
}

func (t *tag) text(i int) string {
	if t.flags != nil {
		return t.dependency(i)
	}
	if t.strings != nil {
		return t.strings[i]
	}
	return strconv.FormatUint(uint64(t.numberAt(i)), 10)
}
