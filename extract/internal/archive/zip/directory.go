package zip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

const (
	localMagic      = "PK\x03\x04"
	centralMagic    = "PK\x01\x02"
	descriptorMagic = "PK\x07\x08"
	endMagic        = "PK\x05\x06"
	end64Magic      = "PK\x06\x06"
	locatorMagic    = "PK\x06\x07"
)

var le = binary.LittleEndian

// The records that end an archive (4.3.14 to 4.3.16).
var (
	endLayout = header.Little(
		header.Text("magic", 4), header.Number("disk", 2), header.Number("directory's disk", 2),
		header.Derived("entries on this disk", 2), header.Derived("entries", 2),
		header.Derived("directory size", 4), header.Derived("directory offset", 4), header.Derived("comment size", 2))
	end64Layout = header.Little(
		header.Text("magic", 4), header.Number("record size", 8),
		header.Bits("made by", 2).As(part.Producer), header.Number("version needed", 2).As(part.Encoding),
		header.Number("disk", 4), header.Number("directory's disk", 4),
		header.Derived("entries on this disk", 8), header.Derived("entries", 8),
		header.Derived("directory size", 8), header.Derived("directory offset", 8))
	locatorLayout = header.Little(
		header.Text("magic", 4), header.Number("disk", 4), header.Derived("offset", 8), header.Number("disks", 4))
)

// A directory is the place of the central directory, and the records that give it.
type directory struct {
	at    part.Extent
	base  int64 // what the archive's offsets count from: above 0 after a prefix, below 0 if they count in a prefix that is not in the blob
	count int64

	end, end64, locator *header.Header // the last two are nil without zip64
	comment             []byte
}

func findDirectory(blob part.Blob) (*directory, error) {
	d := &directory{}
	if err := d.findEnd(blob); err != nil {
		return nil, err
	}
	return d, d.locate(blob)
}

// locate follows the end record to the central directory.
func (d *directory) locate(blob part.Blob) error {
	last := d.end
	if d.findEnd64(blob) {
		last = d.end64
	}
	size, offset := last.Int("directory size"), last.Int("directory offset")
	if size > last.At.Off || offset > last.At.Off-size && !hasMagic(blob, last.At.Off-size, centralMagic) {
		return fmt.Errorf("a central directory of %d bytes at offset %d does not fit before its end record at %d", size, offset, last.At.Off)
	}
	d.at, d.count = part.Extent{Off: last.At.Off - size, Len: size}, last.Int("entries")
	if size > 0 && !hasMagic(blob, d.at.Off, centralMagic) {
		d.at.Off = offset
	}
	d.base = d.at.Off - offset
	return nil
}

// EndMagic starts the record that ends an archive.
const EndMagic = endMagic

// Around returns the archive whose end record lies at off in blob, from its first member to its
// comment, if its central directory leads to members.
func Around(blob part.Blob, off int64, l limits.Limits) (part.Extent, bool) {
	end, err := endLayout.Read(blob, off)
	if err != nil || end.At.End()+end.Int("comment size") > blob.Size() {
		return part.Extent{}, false
	}
	a := &archive{blob: part.Window(blob, 0, end.At.End()+end.Int("comment size")), dir: &directory{end: end}}
	if a.dir.locate(a.blob) != nil || a.readEntries(l) != nil {
		return part.Extent{}, false
	}
	a.locateEntries()
	found := slices.ContainsFunc(a.entries, func(e entry) bool { return e.state == located })
	return part.Extent{Off: a.start, Len: a.blob.Size() - a.start}, found
}

// findEnd prefers the end record whose comment reaches the end of the file, as a comment may hold
// the record's magic. Failing that it takes the last one, which has data after it.
func (d *directory) findEnd(blob part.Blob) error {
	size := endLayout.Size()
	start := max(0, blob.Size()-size-math.MaxUint16)
	tail, err := part.Read(blob, start, blob.Size()-start)
	if err != nil {
		return err
	}
	for at := len(tail); ; {
		if at = bytes.LastIndex(tail[:at], []byte(endMagic)); at < 0 {
			break
		}
		end, err := endLayout.Read(blob, start+int64(at))
		if err != nil {
			continue
		}
		rest, length := tail[at+int(size):], int(end.Int("comment size"))
		if length == len(rest) || length < len(rest) && d.end == nil {
			d.end, d.comment = end, slices.Clone(rest[:length])
		}
		if length == len(rest) {
			break
		}
	}
	if d.end == nil {
		return errors.New("no end of central directory record: the archive is cut short")
	}
	return nil
}

func (d *directory) findEnd64(blob part.Blob) bool {
	locator, err := locatorLayout.Read(blob, d.end.At.Off-locatorLayout.Size())
	if err != nil || string(locator.Bytes("magic")) != locatorMagic {
		return false
	}
	for _, off := range []int64{locator.At.Off - end64Layout.Size(), locator.Int("offset")} {
		if end, err := end64Layout.Read(blob, off); err == nil && string(end.Bytes("magic")) == end64Magic {
			d.end64, d.locator = end, locator
			return true
		}
	}
	return false
}

func hasMagic(blob part.Blob, off int64, magic string) bool {
	data, err := part.Read(blob, off, int64(len(magic)))
	return err == nil && string(data) == magic
}

// view shows the end records. Counts and offsets that are just what the entries imply are left out.
func (d *directory) view(countIsRight bool) part.Part {
	rows := d.end.Rows("")
	shows := part.Span(d.end.At.Off, d.end.At.Len+int64(len(d.comment)))
	if d.end64 != nil {
		rows = slices.Concat(rows, d.end64.Rows("zip64 "), d.locator.Rows("zip64 locator "))
		for i := len(endLayout.Fields); i < len(rows); i++ {
			if field := &rows[i].Fields[0]; field.Role != part.Derived {
				field.Role = part.Encoding
			}
		}
		shows = append(shows, d.end64.At, d.locator.At)
	} else if countIsRight && d.base == 0 && d.end.Int("entries on this disk") == d.count {
		rows = slices.DeleteFunc(rows, func(row part.Row) bool { return row.Fields[0].Role == part.Derived })
	}
	rows = append(rows, part.Property("comment", part.Plain, fmt.Sprintf("%q", d.comment)))
	return part.Part{Key: "end of central directory", Shows: shows, Rows: part.RowsOf(rows...)}
}
