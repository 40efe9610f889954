// Package pyinstaller opens the two archives in a program that PyInstaller made: the package of
// files that follows its boot loader, and the PYZ of modules in that.
package pyinstaller

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"bindiff/extract/internal/bytecode/pyc"
	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Package is the files, their table, and a cookie that leads to both.
var Package = part.Format{
	Name:    "pyinstaller",
	Summary: "PyInstaller packages: file list, scripts, libraries and data",
	Sniff: func(head []byte, blob part.Blob) bool {
		// The first file is compressed unless the spec file says otherwise, and then it is code.
		if head[0] != 0x78 && head[0]&0x7f != 'c' && !bytes.HasPrefix(head, []byte(modulesMagic)) {
			return false
		}
		at, ok := Around(blob, blob.Size()-CookieSize)
		return ok && at.Off == 0
	},
	Open: openPackage,
}

// Magic starts the cookie, which has CookieSize bytes.
const (
	Magic      = "MEI\x0c\x0b\x0a\x0b\x0e"
	CookieSize = 88
)

const packer = "PyInstaller"

var cookieLayout = h.Big(h.Bytes("magic", 8), h.Derived("size", 4), h.Derived("table offset", 4), h.Derived("table size", 4),
	h.Number("Python version", 4).As(part.Producer), h.Text("Python library", 64))

// Around returns the package whose cookie lies at off in blob.
func Around(blob part.Blob, off int64) (part.Extent, bool) {
	cookie, err := cookieLayout.Read(blob, off)
	if err != nil || string(cookie.Bytes("magic")) != Magic {
		return part.Extent{}, false
	}
	at := part.Extent{Off: cookie.At.End() - cookie.Int("size"), Len: cookie.Int("size")}
	return at, at.Off >= 0 && cookie.Int("table offset")+cookie.Int("table size")+CookieSize == at.Len
}

// types names the letters that say what the boot loader does with an entry.
var types = map[uint8]string{
	'b': "binary", 'd': "dependency", 'l': "splash screen", 'm': "module", 'M': "package", 'n': "symbolic link",
	'o': "option", 's': "script", 'x': "data", 'z': "modules", 'Z': "zip",
}

// codeTypes are those whose data is a marshalled code object.
const codeTypes = "mMs"

func openPackage(blob part.Blob, env part.Env) (*part.Opened, error) {
	cookie, err := cookieLayout.Read(blob, blob.Size()-CookieSize)
	if err != nil {
		return nil, err
	}
	tree := filesys.NewTree(blob, env.Limits())
	table := cursor.Over(blob, binary.BigEndian).At(int(cookie.Int("table offset"))).Sub(int(cookie.Int("table size")))
	for scripts := 0; table.More() && tree.OK(); {
		start := table.Pos()
		f := readEntry(table, int(cookie.Int("Python version")%100))
		if !table.OK() {
			break
		}
		if f.kind == 's' { // they run in the order of the table
			scripts++
			f.Add("runs", part.Content, strconv.Itoa(scripts))
		}
		tree.Show(table.Since(start))
		f.addTo(tree, blob)
	}
	tree.Fail("table", table.Err())
	opened, err := tree.Opened(listing.Advice{}, 1, cookie.Part("cookie"))
	opened.Packer = packer
	return opened, err
}

// A file is an entry of either archive.
type file struct {
	filesys.Entry
	kind       byte
	at         part.Extent
	compressed bool
	minor      int // the Python 3 release that marshalled it, if it is code
}

func readEntry(table *cursor.Cursor, minor int) *file {
	const fixedSize, align = 18, 16
	size := table.U32()
	c := table.Sub(size - 4)
	f := &file{at: part.Extent{Off: int64(c.Uint(4)), Len: int64(c.Uint(4))}}
	f.Size, f.Mode = int64(c.Uint(4)), listing.Regular
	compression := c.U8()
	f.compressed, f.kind = compression != 0, byte(c.U8())
	name, padding, _ := bytes.Cut(c.Rest(), []byte{0})
	f.Name = string(name)
	f.Add("type", part.Content, h.Name(types, f.kind))
	f.AddNumber("compression", part.Encoding, int64(compression), 1)
	f.AddNumber("entry size", part.Padding, int64(size), int64(fixedSize+len(name)+align)&^(align-1))
	f.Add("padding", part.Padding, h.Residue(padding))
	if strings.IndexByte(codeTypes, f.kind) >= 0 {
		f.minor = minor
	}
	if f.at.Len == 0 { // which the allocation leaves out
		f.Add("offset", part.Derived, strconv.FormatInt(f.at.Off, 10))
	}
	return f
}

func (f *file) addTo(tree *filesys.Tree, blob part.Blob) {
	tree.List(&f.Entry)
	tree.Place(f.Name, f.at)
	tree.Member(func() part.Part {
		member, stored := listing.StoredFile(f.Name, blob, f.at), part.Window(blob, f.at.Off, f.at.Len)
		member.Settings = fmt.Sprint(f.compressed, f.minor, f.Size)
		if f.compressed {
			member.Encoding = codec.ZlibSettings(stored)
		}
		member.Member = func(d part.Decoder) (part.Blob, error) {
			data, err := f.decode(stored, d)
			return pyc.WithHeader(data, f.minor), err
		}
		return member
	})
}

func (f *file) decode(stored part.Blob, d part.Decoder) (part.Blob, error) {
	if stored.Size() < f.at.Len {
		return stored, fmt.Errorf("%d bytes at offset %d run past the end", f.at.Len, f.at.Off)
	}
	if !f.compressed {
		return stored, nil
	}
	return d.Decode(codec.Unknown, func(w io.Writer) error {
		end, err := codec.Zlib(w, stored, codec.Unknown, d.Limits())
		if err == nil && end < stored.Size() {
			err = fmt.Errorf("the compressed data ends at offset %d, before its entry does", f.at.Off+end)
		}
		return err
	})
}
