package iso9660

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const (
	recordSize = 33 // of a directory record without its name (9.1)

	flagDirectory = 0x02
	flagContinued = 0x80
)

// A tree is the hierarchy that one volume descriptor leads to.
type tree struct {
	*image
	name              string
	volume            *header.Header
	joliet, rockRidge bool
	skipped           int  // bytes before the Rock Ridge entries of a record
	secondary         bool // another tree has named the files
	list              func(*filesys.Entry)
}

func (t *tree) rank() int {
	switch {
	case t.rockRidge:
		return 2
	case t.joliet:
		return 1
	}
	return 0
}

func (t *tree) root() part.Extent {
	return part.Extent{Off: int64(le.Uint32(t.volume.Bytes("root block"))) * sector, Len: int64(le.Uint32(t.volume.Bytes("root size")))}
}

// detectRockRidge looks for the SP entry, which starts the system use area of the root's ".". On a
// CD-ROM XA disc, each such area starts with a record of that standard instead.
func (t *tree) detectRockRidge() {
	const xaSize = 14
	area, _ := part.Read(t.blob, t.root().Off+recordSize+1, xaSize+2) // without it there is none
	if len(area) > 0 && string(area[6:8]) == "XA" {
		t.skipped, area = xaSize, area[xaSize:]
	}
	t.rockRidge = bytes.HasPrefix(area, []byte("SP"))
}

func (t *tree) walkRoot() { t.walk("/", t.root(), t.root()) }

// A record is a directory record being read. Its bytes are cleared from left as they are shown.
type record struct {
	filesys.Entry
	left      []byte
	name      string
	data      part.Extent
	flags     byte
	longName  []byte // from Rock Ridge, as are the rest
	linkEnded bool
	moved     int64 // the offset of the directory that this record stands in for
	relocated bool  // the directory is listed where it was moved from
}

func (t *tree) walk(dir string, at, parent part.Extent) {
	if t.directories[at.Off] || len(dir) > filesys.MaxPath {
		t.Fail(dir, errors.New("the directory is reached twice, or lies too deep"))
		return
	}
	t.directories[at.Off] = true
	t.Place(t.name+" directory "+dir, at)
	var runs []part.Extent
	for off := at.Off; off < at.End() && t.OK(); off += sector {
		block, err := part.Read(t.blob, off, min(sector, at.End()-off))
		if err != nil {
			t.Fail(dir, err)
			return
		}
		for pos := 0; pos < len(block) && block[pos] != 0 && t.OK(); pos += int(block[pos]) {
			length := int(block[pos])
			if length <= recordSize || length > len(block)-pos || recordSize+int(block[pos+32]) > length {
				t.Fail(dir, fmt.Errorf("the record at offset %d is damaged", off+int64(pos)))
				return
			}
			t.Show(part.Extent{Off: off + int64(pos), Len: int64(length)})
			r := t.readRecord(dir, block[pos:pos+length])
			t.list(&r.Entry)
			if runs = append(runs, r.data); r.flags&flagContinued == 0 {
				t.follow(r, runs, at, parent)
				runs = nil
			}
		}
	}
}

func (t *tree) follow(r *record, runs []part.Extent, dir, parent part.Extent) {
	switch {
	case r.name == ".":
		r.AddNumber("block", part.Derived, r.data.Off/sector, dir.Off/sector)
	case r.name == "..":
		r.AddNumber("block", part.Derived, r.data.Off/sector, parent.Off/sector)
	case r.relocated:
		r.Add("block", part.Derived, fmt.Sprint(r.data.Off/sector))
	case r.moved != 0:
		size, err := part.Read(t.blob, r.moved+10, 4)
		if t.Fail(r.Name, err); err == nil {
			t.walk(r.Name, part.Extent{Off: r.moved, Len: int64(le.Uint32(size))}, dir)
		}
	case r.flags&flagDirectory != 0:
		t.walk(r.Name, r.data, dir)
	case r.data.Len == 0 && len(runs) == 1:
		r.Add("block", part.Derived, fmt.Sprint(r.data.Off/sector))
		if !t.secondary && r.Mode.Type() == listing.Regular {
			t.File(r.Name, nil)
		}
	case t.files[runs[0]] == "":
		t.files[runs[0]] = r.Name
		t.File(r.Name, runs)
	case t.secondary:
		r.Add("data of", part.Derived, t.files[runs[0]])
	default:
		r.HardLink, r.Link = true, t.files[runs[0]]
	}
}

// takeBoth returns a number that is stored in both byte orders. It clears the first, and leaves
// of the second the bits that disagree.
func takeBoth(data []byte) int64 {
	half := len(data) / 2
	value := header.Uint(data[:half], le)
	for i, b := range data[:half] {
		data[len(data)-1-i] ^= b
	}
	clear(data[:half])
	return int64(value)
}

func (t *tree) readRecord(dir string, data []byte) *record {
	r := &record{left: slices.Clone(data), flags: data[25]}
	skipped := int64(data[1]) // the blocks of an extended attribute record
	r.data = part.Extent{Off: (takeBoth(r.left[2:10]) + skipped) * sector, Len: takeBoth(r.left[10:18])}
	r.Size, r.Mode = r.data.Len, listing.Regular|0o444
	if r.flags&flagDirectory != 0 {
		r.Mode = listing.Directory | 0o555
	}
	var exact bool
	if r.Time, exact = stampTime(data[18:25]); !exact {
		r.Add("recorded", part.MTime, stampText(data[18:25]))
	}
	r.AddNumber("volume", part.Content, takeBoth(r.left[28:32]), 1)
	id := data[recordSize:][:data[32]]
	r.name = t.plainName(id)
	r.left[0] = 0
	clear(r.left[18:26])
	clear(r.left[32 : recordSize+len(id)])
	if start := recordSize + len(id) + 1 - len(id)%2 + t.skipped; t.rockRidge && start < len(data) {
		xa := r.left[start-t.skipped : start]
		r.Add("XA", part.Mode, hex.EncodeToString(xa)) // an owner and permissions
		clear(xa)
		t.readSystemUse(r, r.left[start:], 0)
	}
	usualFlags := int64(0)
	if r.Mode.Type() == listing.Directory {
		usualFlags = flagDirectory
	}
	r.AddNumber("flags", part.Attributes, int64(r.flags), usualFlags)
	if r.longName != nil {
		r.name = string(r.longName)
	}
	if len(id) != 1 || id[0] > 1 {
		if stored := t.storedName(id); stored != r.name {
			r.Add("id", part.Derived, strconv.Quote(stored))
		}
	}
	r.Name = filesys.Join(dir, r.name)
	r.Add("other bytes", part.Padding, header.Residue(r.left))
	return r
}

func (t *tree) storedName(id []byte) string {
	if !t.joliet || len(id)%2 != 0 {
		return string(id)
	}
	chars := make([]uint16, len(id)/2)
	for i := range chars {
		chars[i] = binary.BigEndian.Uint16(id[2*i:])
	}
	if name := utf16.Decode(chars); slices.Equal(utf16.Encode(name), chars) {
		return string(name)
	}
	return string(id)
}

// plainName is a file identifier without its version and an empty extension (7.5).
func (t *tree) plainName(id []byte) string {
	switch string(id) {
	case "\x00":
		return "."
	case "\x01":
		return ".."
	}
	return strings.TrimSuffix(strings.TrimSuffix(t.storedName(id), ";1"), ".")
}

// stampTime reads a seven-byte time (9.1.5). exact is false if the result does not determine the
// bytes: they have a zone, or name no real moment.
func stampTime(s []byte) (when time.Time, exact bool) {
	when = time.Date(1900+int(s[0]), time.Month(s[1]), int(s[2]), int(s[3]), int(s[4]), int(s[5]), 0, time.UTC)
	exact = s[6] == 0 && when.Month() == time.Month(s[1]) && when.Day() == int(s[2]) && s[3] < 24 && s[4] < 60 && s[5] < 60
	return when.Add(-15 * time.Minute * time.Duration(int8(s[6]))), exact
}

func stampText(s []byte) string {
	minutes := 15 * int(int8(s[6]))
	return fmt.Sprintf("%d-%02d-%02d %02d:%02d:%02d %+05d", 1900+int(s[0]), s[1], s[2], s[3], s[4], s[5], minutes/60*100+minutes%60)
}
