package pyinstaller

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strconv"

	"bindiff/extract/internal/bytecode/pyc"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Modules is the PYZ archive: a header, a zlib stream for each module, and a marshalled table.
var Modules = part.Format{
	Name:    "pyz",
	Summary: "PyInstaller's archives of modules: list, modules",
	Sniff: func(head []byte, blob part.Blob) bool {
		if !bytes.HasPrefix(head, []byte(modulesMagic)) || int64(len(head)) < modulesLayout.Size() {
			return false
		}
		table, err := part.Read(blob, int64(binary.BigEndian.Uint32(head[8:])), 1)
		return err == nil && table[0]&0x7f == '['
	},
	Open: openModules,
}

const modulesMagic = "PYZ\x00"

var modulesLayout = h.Big(h.Text("magic", 4), h.Bytes("Python magic", 4).As(part.Producer), h.Derived("table offset", 4))

var moduleTypes = map[string]string{"0": "module", "1": "package", "2": "data", "3": "namespace package"}

func openModules(blob part.Blob, env part.Env) (*part.Opened, error) {
	header, err := modulesLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	minor := pyc.Release(int(binary.LittleEndian.Uint16(header.Bytes("Python magic"))))
	tree, start := filesys.NewTree(blob, env.Limits()), int(header.Int("table offset"))
	c := cursor.Over(blob, binary.LittleEndian).At(start)
	for _, row := range pyc.Table(c, env.Limits()) {
		f, err := module(row, minor)
		if c.Fail(err); !c.OK() || !tree.OK() {
			break
		}
		f.addTo(tree, blob)
	}
	tree.Fail("table", c.Err())
	views := []part.Part{header.Part("header")}
	if at := []part.Extent{c.Since(start)}; c.OK() {
		// The list shows what the table says, but not how marshal spelled it.
		summary, err := h.Summary(part.Join(blob, at))
		tree.Fail("table", err)
		views = append(views, part.Part{Key: "table", Reads: at, Shows: at, Rows: part.RowsOf(part.Property("stored", part.Derived, summary))})
	}
	opened, err := tree.Opened(listing.Advice{}, 1, views...)
	opened.Packer = packer
	return opened, err
}

// module reads a row of the table: a name, a type, an offset and a stored size.
func module(row []string, minor int) (*file, error) {
	if len(row) != 4 {
		return nil, errors.New("an entry does not have four values")
	}
	off, err1 := strconv.ParseInt(row[2], 10, 64)
	size, err2 := strconv.ParseInt(row[3], 10, 64)
	f := &file{at: part.Extent{Off: off, Len: size}, compressed: size > 0}
	f.Name, f.Mode, f.Size = row[0], listing.Regular, size
	kind, known := moduleTypes[row[1]]
	if !known {
		kind = row[1]
	}
	f.Add("type", part.Content, kind)
	if kind != "data" && size > 0 {
		f.minor = minor
	}
	return f, errors.Join(err1, err2)
}
