// Package nar opens Nix archives. The format allows one encoding of a tree, so an archive that
// parses is accounted for by its file list and its files.
package nar

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Format is the Nix archive.
var Format = part.Format{
	Name:    "nar",
	Summary: "Nix archives: file list and files",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte("\x0d\x00\x00\x00\x00\x00\x00\x00"+magic))
	},
	Open: open,
}

const magic = "nix-archive-1"

// A parser reads strings, each a 64-bit length and bytes padded with zeros to a multiple of 8.
// Its first error sticks.
type parser struct {
	*filesys.Tree
	blob part.Blob
	off  int64
	good int64 // the end of the last thing that the list shows
	err  error
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	p := &parser{Tree: filesys.NewTree(blob, env.Limits()), blob: blob}
	p.expect(magic)
	p.node("/")
	if p.err == nil {
		p.good = p.off
	}
	p.Show(part.Extent{Len: p.good})
	p.Fail("archive", p.err)
	return p.Opened(listing.Advice{}, 1)
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("at offset %d: %s", p.off, fmt.Sprintf(format, args...))
	}
}

func (p *parser) read(off, n int64) []byte {
	if p.err != nil {
		return nil
	}
	var data []byte
	data, p.err = part.Read(p.blob, off, n)
	return data
}

// skip returns the place of the next string.
func (p *parser) skip() part.Extent {
	size := header.Uint(p.read(p.off, 8), binary.LittleEndian)
	if size > uint64(p.blob.Size()) {
		p.failf("a string of %d bytes runs past the end", size)
	}
	at, padding := part.Extent{Off: p.off + 8, Len: int64(size)}, int64(-size%8)
	if !header.AllZero(p.read(at.End(), padding)) {
		p.failf("a string's padding is not zero")
	}
	if p.err != nil {
		return part.Extent{}
	}
	p.off = at.End() + padding
	return at
}

func (p *parser) word() string {
	at := p.skip()
	if at.Len > filesys.MaxPath {
		p.failf("a name has %d bytes", at.Len)
	}
	return string(p.read(at.Off, at.Len))
}

func (p *parser) expect(words ...string) {
	for _, want := range words {
		p.check(p.word(), want)
	}
}

func (p *parser) check(got, want string) {
	if got != want {
		p.failf("found %q where %q belongs", got, want)
	}
}

func (p *parser) list(entry listing.Entry) {
	if p.err == nil {
		p.List(&filesys.Entry{Entry: entry})
		p.good = p.off
	}
}

func (p *parser) node(name string) {
	p.expect("(", "type")
	switch kind := p.word(); kind {
	case "regular":
		p.regular(name)
	case "symlink":
		p.expect("target")
		p.list(listing.Entry{Name: name, Mode: listing.Symlink | 0o777, Link: p.word()})
		p.expect(")")
	case "directory":
		p.directory(name)
	default:
		p.failf("%q is not a type of file", kind)
	}
}

func (p *parser) regular(name string) {
	mode, word := listing.Regular|0o444, p.word()
	if word == "executable" {
		p.expect("")
		mode, word = mode|0o111, p.word()
	}
	p.check(word, "contents")
	at := p.skip()
	if p.list(listing.Entry{Name: name, Mode: mode, Size: at.Len}); p.err == nil {
		p.Member(func() part.Part { return listing.StoredFile(name, p.blob, at) })
	}
	p.expect(")")
}

func (p *parser) directory(name string) {
	p.list(listing.Entry{Name: name, Mode: listing.Directory | 0o555})
	for word := p.word(); word != ")" && p.err == nil; word = p.word() {
		p.check(word, "entry")
		p.expect("(", "name")
		child := p.word()
		p.expect("node")
		if !p.OK() {
			p.failf("the rest is not read")
		}
		if p.err == nil {
			p.node(filesys.Join(name, child))
		}
		p.expect(")")
	}
}
