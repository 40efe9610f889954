// Package rustmeta opens the metadata of a Rust crate: an .rmeta file, or the section of that name
// in an rlib. The format changes with each release, so only its two ends are read. At the start are
// the compiler and the hashes of dependencies; at the end the source files and the crate's own hash.
// All between, which holds the code of generic and inline functions, is compared as bytes.
package rustmeta

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is crate metadata.
var Format = part.Format{
	Name:    "rmeta",
	Summary: "Rust crate metadata: compiler, dependencies' hashes and source files; the rest as bytes",
	Sniff: func(head []byte, _ part.Blob) bool {
		if !bytes.HasPrefix(head, []byte(magic)) {
			return false
		}
		r, _, compiler := readHeader(head)
		return r.OK() && strings.HasPrefix(compiler, "rustc ")
	},
	Open: open,
}

const (
	magic     = "rust\x00\x00\x00"
	stringEnd = 0xc1 // follows every string, and cannot occur in UTF-8
)

// The two layouts that are read. In any other, dependencies and the root are compared as bytes.
const (
	oldFormat = 6 // Rust 1.63
	newFormat = 9 // and later, from Rust 1.76
)

type reader struct {
	*cursor.Cursor
	format int
}

func (r reader) fork() reader { return reader{r.Fork(), r.format} }

func readHeader(data []byte) (r reader, rootAt uint64, compiler string) {
	r.Cursor = cursor.Little(data).At(len(magic))
	if r.format = r.U8(); r.format >= newFormat {
		rootAt = r.Uint(8)
	} else {
		rootAt = cursor.Big(r.Bytes(4)).Uint(4)
	}
	return r, rootAt, r.text()
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	r, declared, compiler := readHeader(data)
	header := []part.Row{part.Property("format", part.Producer, r.format), part.Property("compiler", part.Producer, compiler)}
	header = append(header, r.dependencies()...)
	bodyAt := r.Pos()
	rootAt := max(int(min(declared, uint64(len(data)))), bodyAt)
	sourcesAt := bodyAt + sourcesStart(data[bodyAt:rootAt])
	id, stableID, root := reader{r.Fork().At(rootAt), r.format}.root()
	end := len(data)
	if root == nil {
		end = rootAt
	}
	body, hashes := splitHashes(data, between(bodyAt, sourcesAt), stableID)
	words := strings.Fields(compiler)
	return &part.Opened{ID: id, Generator: strings.Join(words[:min(len(words), 2)], " "), Parts: []part.Part{
		{Key: "header", Rows: part.RowsOf(append(header, root...)...)},
		{Key: "items and code", Shows: body, Hex: &part.Hex{Bytes: part.Stored(part.Join(blob, body))}},
		{Key: "source files", Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
			writeSources(s, data[sourcesAt:rootAt])
			return nil
		})},
		sheet.Layout(env, blob, slices.Concat(part.Span(0, int64(bodyAt)), hashes, []part.Extent{between(sourcesAt, end)}), "lines, hashes and offsets", ""),
	}}, nil
}

func between(start, end int) part.Extent {
	return part.Extent{Off: int64(start), Len: int64(end - start)}
}

func (r reader) text() string {
	text := r.Take(r.Uleb())
	if r.U8() != stringEnd {
		r.Failf("a string does not end with %#x", stringEnd)
	}
	return string(text)
}

// symbol reads a name: a string, the offset of an earlier one, or the number of a built-in one.
func (r reader) symbol() string {
	if r.format == oldFormat {
		return r.text()
	}
	kind := r.U8()
	if kind == 0 {
		return r.text()
	}
	if kind > 2 {
		r.Failf("a symbol of unknown kind %d", kind)
	}
	return fmt.Sprintf("symbol %d:%d", kind, r.Uleb())
}

// hash reads a crate's hash, which the old format has as a number.
func (r reader) hash() string {
	if r.format == oldFormat {
		return fmt.Sprintf("%016x", r.Uleb())
	}
	return hex.EncodeToString(r.Bytes(crateHashSize))
}

const crateHashSize, stableIDSize = 16, 8

// dependencies reads for as long as the bytes look like one: a name, its hash and perhaps another,
// its kind, the suffix of its file's name, and whether it is private.
func (r reader) dependencies() (rows []part.Row) {
	for {
		d := r.fork()
		name, hash, hasHostHash := d.symbol(), d.hash(), d.U8()
		if hasHostHash == 1 {
			hash += " " + d.hash()
		}
		kind, suffix, private := d.U8(), d.text(), 0
		if r.format != oldFormat {
			private = d.U8()
		}
		if !d.OK() || hasHostHash > 1 || kind > 2 || private > 1 {
			return rows
		}
		r.Skip(d.Pos() - r.Pos())
		row := part.Row{Text: fmt.Sprintf("uses %q, file suffix %q, kind %d, private %d, hash ", name, suffix, kind, private)}
		rows = append(rows, row.Mark(part.BuildID, hash))
	}
}

// splitHashes takes out of the body the hashes that name its macro expansions and items. Each follows
// the crate's stable ID, and that of an expansion covers its source file's path.
func splitHashes(data []byte, body part.Extent, stableID []byte) (rest, hashes []part.Extent) {
	const hashSize = 8
	start, end := int(body.Off), int(body.End())
	for !part.IsZero(stableID) {
		at := bytes.Index(data[start:end], stableID)
		if at < 0 || start+at+len(stableID)+hashSize > end {
			break
		}
		at += start + len(stableID)
		rest, hashes = append(rest, between(start, at)), append(hashes, between(at, at+hashSize))
		start = at + hashSize
	}
	return append(rest, between(start, end)), hashes
}

// sourcesStart finds the end of the hash table of definitions, behind which the source files come.
// Without one it returns the end of body.
func sourcesStart(body []byte) int {
	const groupSize = 16
	at := bytes.LastIndex(body, []byte("ODHT"))
	c := cursor.Little(body).At(at + len("ODHT"))
	slotSize := uint64(c.U8() + c.U8() + c.U8()) // its control byte, key and value
	headerSize, _, slots := uint64(c.U8()), c.Uint(8), c.Uint(8)
	end := uint64(at) + headerSize + slots*slotSize + groupSize
	if at < 0 || !c.OK() || slots > uint64(len(body)) || end > uint64(len(body)) {
		return len(body)
	}
	return int(end)
}

// writeSources shows the paths among the source files' records.
func writeSources(s *sheet.Sheet, data []byte) {
	const shortest, longest = 2, 4096
	for start := 0; start < len(data); {
		c := cursor.Little(data[start:])
		size := c.Uleb()
		if size < shortest || size > longest || size >= uint64(c.Left()) || data[start+c.Pos()+int(size)] != stringEnd {
			start++
			continue
		}
		text := string(c.Take(size))
		if quoted := strconv.Quote(text); strings.Contains(quoted, `\x`) {
			start++
			continue
		}
		s.Add(strconv.Quote(text))
		start += c.Pos() + 1
	}
}

// root reads the crate's target, hash and name, and the settings that follow them, such as the
// edition and what a panic does. It returns no rows if they are not there.
func (r reader) root() (id string, stableID []byte, rows []part.Row) {
	const largestSetting, mostSettings = 4, 32
	var name, target, suffix string
	var settings []byte
	peek := func(ahead int) int { return r.At(r.Pos() + ahead).U8() }
	if r.format == oldFormat {
		name, target, suffix, id = r.symbol(), r.target(), r.text(), r.hash()
	} else {
		target, id, name = r.target(), r.hash(), r.symbol()
		// One or two flags come before the suffix, whose length may be 0 like them.
		for r.More() && peek(0) <= 1 && peek(1) != stringEnd && len(settings) < mostSettings {
			settings = append(settings, byte(r.U8()))
		}
		suffix = r.text()
	}
	if r.format == oldFormat {
		stableID = binary.LittleEndian.AppendUint64(nil, r.Uleb())
	} else {
		stableID = r.Bytes(stableIDSize)
	}
	for r.More() && peek(0) <= largestSetting && len(settings) < mostSettings {
		settings = append(settings, byte(r.U8()))
	}
	if !r.OK() {
		return "", nil, nil
	}
	return id, stableID, []part.Row{
		part.Property("target", part.Producer, strconv.Quote(target)),
		part.Property("crate", part.Content, strconv.Quote(name)),
		part.Property("crate hash", part.BuildID, id),
		part.Property("file suffix", part.Plain, strconv.Quote(suffix)),
		part.Property("ID from the name and -C metadata", part.Producer, hex.EncodeToString(stableID)),
		part.Property("settings", part.Content, hex.EncodeToString(settings)),
	}
}

func (r reader) target() string {
	if r.U8() != 0 {
		r.Failf("the target is not a built-in one")
	}
	return r.text()
}
