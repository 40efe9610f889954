package serial

import (
	"bytes"
	"crypto/md5" //nolint:gosec // the format's own checksum
	"encoding/hex"
	"fmt"
	"slices"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// OCaml is a file of marshalled values, or one of the compiler's files, which mix them with a magic
// number, bytecode and digests.
var OCaml = part.Format{
	Name:    "ocaml",
	Summary: "OCaml marshal, and the compiler's .cmi, .cmt, .cmo, .cma and .cmx: values, bytecode and digests",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) > 20 && (isCompilerMagic(head) || startsMarshal(head))
	},
	Open: openOCaml,
}

// A compiler's file starts like "Caml1999T030": a letter for its kind, and a version.
const (
	compilerMagic     = "Caml1999"
	compilerMagicSize = 12

	objectFile  = 'O'
	libraryFile = 'A'
	typedTree   = 'T'
)

func isCompilerMagic(data []byte) bool {
	return len(data) >= compilerMagicSize && bytes.HasPrefix(data, []byte(compilerMagic))
}

func startsMarshal(data []byte) bool {
	rest, ok := bytes.CutPrefix(data, []byte(marshalPrefix))
	return ok && len(rest) > 0 && rest[0] >= marshalCompressed && rest[0] <= marshalBig
}

type ocamlFile struct {
	env     part.Env
	data    []byte
	budget  cursor.Budget
	decoded codec.Buffer

	kind    byte // from the last magic number, or 0
	header  []part.Row
	roots   []*value
	encoded []part.Extent // what header and roots were read from
	code    []part.Extent
	digest  string // the interface's own, by which other files name it
}

func openOCaml(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	f := &ocamlFile{env: env, data: data, budget: cursor.NewBudget(env.Limits()), decoded: codec.Buffer{Limits: env.Limits()}}
	c := cursor.Big(data)
	for c.More() && f.readPiece(c) {
		c.Keep(&f.budget, 1)
	}
	if !c.OK() {
		return nil, c.Err()
	}
	opened := &part.Opened{Generator: "OCaml", ID: f.digest, Parts: []part.Part{{Key: "header", Rows: part.RowsOf(f.header...)}}}
	if len(f.code) > 0 {
		opened.Code = part.VirtualMachine
		bytecode := &part.Hex{Bytes: part.Stored(part.Join(blob, f.code))}
		opened.Parts = append(opened.Parts, part.Part{Key: "bytecode", Reads: f.code, Shows: f.code, Role: part.Code, Hex: bytecode})
	}
	opened.Parts = append(opened.Parts, newGraph(f.roots).parts(blob, env, f.encoded)...)
	return opened, nil
}

// readPiece reads what c is at. It reports false at bytes that it does not know, which are left to hex.
func (f *ocamlFile) readPiece(c *cursor.Cursor) bool {
	start, rest := c.Pos(), f.data[c.Pos():]
	switch {
	case isCompilerMagic(rest):
		f.readMagic(c)
	case startsMarshal(rest):
		f.readValue(c)
	case f.kind == objectFile || f.kind == libraryFile:
		f.readBytecode(c)
		return true
	case f.kind != 0 && len(rest) == md5.Size:
		sum, stored := md5.Sum(f.data[:start]), c.Rest() //nolint:gosec // as above
		f.header = append(f.header, sheet.Checksum("MD5", stored, bytes.Equal(sum[:], stored)))
		f.digest = hex.EncodeToString(stored)
	default:
		return false
	}
	f.encoded = sheet.Cover(f.encoded, c.Since(start))
	return true
}

func (f *ocamlFile) readMagic(c *cursor.Cursor) {
	magic := c.Bytes(compilerMagicSize)
	f.kind = magic[len(compilerMagic)]
	f.header = append(f.header, part.Property(fmt.Sprintf("format %q", f.kind), part.Producer, string(magic)))
	if f.kind == objectFile || f.kind == libraryFile {
		f.header = append(f.header, part.Property("offset of the contents", part.Derived, c.U32()))
	}
}

// readBytecode reads up to the next marshalled value: debug information, or the table of contents.
func (f *ocamlFile) readBytecode(c *cursor.Cursor) {
	const word = 4
	start := c.Pos()
	for c.More() && !startsMarshal(f.data[c.Pos():]) {
		c.Bytes(min(word, c.Left()))
	}
	f.code = append(f.code, c.Since(start))
}

func (f *ocamlFile) readValue(c *cursor.Cursor) {
	start := c.Pos()
	body, size := readMarshalHeader(c)
	if c.OK() && size >= 0 {
		var err error
		if body, err = f.decoded.Decode(codec.Zstd, body); err != nil {
			c.Failf("%w", err)
		}
	}
	if !c.OK() {
		return
	}
	u := unmarshaller{Cursor: cursor.Big(body), budget: &f.budget, absolute: size >= 0}
	root := u.root()
	if !u.OK() {
		c.Failf("in the value from offset %d, %w", start, u.Err())
		return
	}
	if f.roots = append(f.roots, root); f.kind == 0 {
		return
	}
	if len(f.roots) == 1 && f.kind != objectFile && f.kind != libraryFile {
		sum := md5.Sum(f.data[:c.Pos()]) //nolint:gosec // as above
		f.digest = hex.EncodeToString(sum[:])
	}
	f.markFields(root, u.objects)
}

// markFields gives roles to the fields that the compiler's records are known to have.
func (f *ocamlFile) markFields(root *value, objects []*value) {
	const buildFolder = 6 // cmt_builddir
	for _, v := range objects {
		markImport(v)
	}
	switch {
	case f.kind == typedTree && len(root.items) > buildFolder && root.items[buildFolder].kind == text:
		root.items[buildFolder] = &value{kind: text, role: part.BuildPath, data: root.items[buildFolder].data}
		f.markOwnDigest(root)
	case f.kind == objectFile:
		markUnit(root)
	case f.kind == libraryFile && len(root.items) > 0:
		link := root.items[0]
		for range objects { // a bound, since links may form a ring
			if link.kind != chain {
				break
			}
			markUnit(link.items[0])
			link = link.items[1]
		}
	}
}

// markOwnDigest finds the option in which a typed tree repeats the digest of its interface.
func (f *ocamlFile) markOwnDigest(root *value) {
	for _, item := range root.items {
		if len(item.items) == 1 && hex.EncodeToString([]byte(item.items[0].data)) == f.digest {
			item.items[0] = &value{name: f.digest, role: part.BuildID}
		}
	}
}

// markImport recognises (name, Some digest), by which a file names a module that it was compiled against.
func markImport(v *value) {
	if v.kind != chain || v.items[0].kind != text || v.items[1].name != blockNames[0] || len(v.items[1].items) != 1 {
		return
	}
	option := v.items[1]
	if digest := option.items[0].data; len(digest) == md5.Size && !isPrintable(digest) {
		option.items[0] = &value{name: hex.EncodeToString([]byte(digest)), role: part.BuildID}
	}
}

func isPrintable(data string) bool {
	return !slices.ContainsFunc([]byte(data), func(b byte) bool { return b < ' ' || b > '~' })
}

// markUnit marks the offsets in a compilation unit: cu_pos, and its last two fields, cu_debug and cu_debugsize.
func markUnit(unit *value) {
	const fewestFields, position = 9, 1
	n := len(unit.items)
	if n < fewestFields || unit.items[0].kind != text {
		return
	}
	for _, i := range [...]int{position, n - 2, n - 1} {
		if unit.items[i].kind == atom {
			unit.items[i].role = part.Derived
		}
	}
}
