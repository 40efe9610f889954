// Package ar opens ar archives (static libraries and Debian packages) with GNU, BSD or Microsoft
// names and symbol indexes, and GNU's thin archives.
package ar

import (
	"bytes"
	"crypto"
	"fmt"
	"io"
	"slices"
	"strings"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

const (
	magic     = "!<arch>\n"
	thinMagic = "!<thin>\n"
)

// Format is ar.
var Format = part.Format{
	Name:    "ar",
	Summary: "ar archives and static libraries: file list, symbol index, members",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(thinMagic))
	},
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) { return open(blob, env, libraryAdvice) },
}

// Deb is the archive of a Debian package, which .udeb and most .ipk files share.
var Deb = part.Format{
	Name:    "deb",
	Summary: "Debian packages (.deb, .udeb, .ipk): file list, control files, data",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(magic+"debian-binary")) },
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		opened, err := open(blob, env, listing.Advice{
			Time: "Export SOURCE_DATE_EPOCH when dpkg-deb runs; dpkg-buildpackage sets it from debian/changelog.",
		})
		opened.Packer, opened.Digests = "dpkg-deb", []crypto.Hash{crypto.MD5}
		opened.Parts[0].Rows = markCompressors(opened.Parts[0].Rows)
		return opened, err
	},
}

// markCompressors marks the suffix of data.tar.xz and control.tar.xz, which says how the package
// was compressed and not which files it has.
func markCompressors(list part.Rows) part.Rows {
	return func(yield func(part.Row, error) bool) {
		for row, err := range list {
			if _, suffix, found := strings.Cut(row.Key, ".tar"); found && strings.HasSuffix(row.Text, ".tar"+suffix) {
				row.Text = strings.TrimSuffix(row.Text, suffix)
				row.Fields[len(row.Fields)-1].End = len(row.Text)
				row = row.Mark(part.Encoding, suffix).Advise("Give dpkg-deb the same -Z in every build.")
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

const deterministic = "Run ar and ranlib in deterministic mode: ar D, ranlib -D (ZERO_AR_DATE=1 on macOS)."

var libraryAdvice = listing.Advice{
	Time: deterministic, Owner: deterministic, Mode: deterministic,
	Order: "Sort the list of files that is given to ar, as with $(sort $(wildcard *.o)) in Make.",
}

type archive struct {
	part.ReadAhead
	limits    limits.Limits
	thin      bool
	members   []member // all but the table of long names
	names     nameTable
	headers   listing.Extents
	spellings listing.Spellings
}

type member struct {
	listing.Entry
	start int64
	data  part.Extent
}

func open(blob part.Blob, env part.Env, advice listing.Advice) (*part.Opened, error) {
	a := &archive{ReadAhead: part.ReadAhead{Blob: blob}, limits: env.Limits()}
	a.spellings.Raw = env.Raw()
	err := a.scan()

	list := listing.View(len(a.members), func(i int) (listing.Entry, error) { return a.members[i].Entry, nil }, advice)
	list.Shows = slices.Concat(a.headers, a.names.account(&a.spellings))
	opened := &part.Opened{Archive: true, Parts: []part.Part{list, a.spellings.View("ar headers")}}
	files := a.members
	for ; len(files) > 0 && isIndex(files[0].Name); files = files[1:] {
		opened.Parts = append(opened.Parts, a.indexView(&files[0], len(files) == len(a.members)))
	}
	if a.thin {
		opened.Notes = []string{"a thin archive: its members lie outside it and are not compared"}
		return opened, err
	}
	opened.More = len(files)
	opened.MoreAt = func(i int) part.Part {
		file := listing.StoredFile(files[i].Name, blob, files[i].data)
		if strings.HasPrefix(file.Key, "_gpg") { // as debsigs names a package's signatures
			file.Role = part.Signature
		}
		return file
	}
	return opened, err
}

func (a *archive) scan() error {
	off := int64(len(magic))
	start, err := a.Read(0, off)
	if err != nil {
		return err
	}
	if a.thin = string(start) == thinMagic; a.thin {
		a.spellings.Add(part.Property("kind", part.Content, "thin"))
	}
	a.headers.Add(0, off)
	for off < a.Blob.Size() {
		if err := limits.Check(limits.Members, "members", int64(len(a.members))+1, a.limits.Members); err != nil {
			return err
		}
		m, err := a.readMember(off)
		if err != nil {
			return err
		}
		a.headers.Add(off, m.data.Off)
		declared := m.data
		if m.data = part.Clip(m.data, a.Blob.Size()); m.Name == nameTableName {
			err = a.names.load(a, m.data)
		} else {
			a.members = append(a.members, m)
		}
		if m.data != declared {
			return fmt.Errorf("%s is cut short at offset %d: %w", m.Name, m.data.End(), io.ErrUnexpectedEOF)
		}
		if err != nil {
			return err
		}
		off = a.skipPadding(m.data.End())
	}
	return nil
}

// skipPadding moves to an even offset. Padding other than a newline is left to be shown as hex.
func (a *archive) skipPadding(off int64) int64 {
	if off%2 == 0 {
		return off
	}
	if pad, err := a.Read(off, 1); err != nil {
		a.spellings.Add(part.Property("last padding", part.Padding, "absent"))
	} else if pad[0] == '\n' {
		a.headers.Add(off, off+1)
	}
	return off + 1
}
