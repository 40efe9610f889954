package zip

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

const (
	centralSize = 46
	localSize   = 30

	flagEncrypted  = 1 << 0
	flagsOfMethod  = 3 << 1
	flagDescriptor = 1 << 3
)

// A record is a file's header in the central directory (4.3.12), with its name, extra field and
// comment.
type record []byte

func (r record) u16(off int) int       { return int(le.Uint16(r[off:])) }
func (r record) madeBy() (int, int)    { return int(r[4]), int(r[5]) }
func (r record) versionNeeded() int    { return r.u16(6) }
func (r record) flags() int            { return r.u16(8) }
func (r record) method() uint16        { return le.Uint16(r[10:]) }
func (r record) dosTime() uint32       { return le.Uint32(r[12:]) }
func (r record) crc() uint32           { return le.Uint32(r[16:]) }
func (r record) disk() int             { return r.u16(34) }
func (r record) internal() int         { return r.u16(36) }
func (r record) external() uint32      { return le.Uint32(r[38:]) }
func (r record) name() []byte          { return r[centralSize:][:r.u16(28)] }
func (r record) extra() []byte         { return r[centralSize+r.u16(28):][:r.u16(30)] }
func (r record) comment() []byte       { return r[len(r)-r.u16(32):] }
func (r record) sharedFields() []byte  { return r[6:16] } // version to date, as in the local header
func (r record) declaredLength() int64 { return int64(centralSize + r.u16(28) + r.u16(30) + r.u16(32)) }

// wideFields are the offsets of the size, the stored size and the local header's offset, in the
// order in which the zip64 extra field holds those that overflow (4.5.3).
var wideFields = [3]int{24, 20, 42}

// wide returns the values of wideFields, and what is left of the zip64 field after them.
func (r record) wide() (values [3]int64, rest []byte) {
	rest = findExtra(r.extra(), extraZip64)
	for i, off := range wideFields {
		values[i] = int64(le.Uint32(r[off:]))
		if values[i] == math.MaxUint32 && len(rest) >= 8 {
			values[i], rest = int64(min(le.Uint64(rest), math.MaxInt64)), rest[8:]
		}
	}
	return values, rest
}

type state uint8

const (
	located state = iota
	missing       // no local header is where the record says, or the data runs past the end
	overlaps
)

// An entry is a file with the places of its bytes.
type entry struct {
	record     record
	recordAt   int64
	size       int64
	local      int64
	data       part.Extent
	previous   int32 // the entry whose data comes before this one's, or -1
	descriptor uint8 // the length of the data descriptor
	state      state
}

type archive struct {
	// isAndroid says that it is an app, in which a jar manifest serves only for signing.
	isAndroid bool
	blob      part.Blob
	dir       *directory
	entries   []entry
	start     int64 // of the first local header
	conda     bool  // one member's index holds the digests of files inside another
}

func (a *archive) readEntries(limit limits.Limits) error {
	in := part.NewReader(part.Window(a.blob, a.dir.at.Off, a.dir.at.Len))
	for off := a.dir.at.Off; off < a.dir.at.End(); {
		if err := limits.Check(limits.Members, "members", int64(len(a.entries)+1), limit.Members); err != nil {
			return err
		}
		fixed, err := in.Peek(centralSize)
		if err != nil || string(fixed[:4]) != centralMagic {
			return fmt.Errorf("no central directory header at offset %d", off)
		}
		r := make(record, record(fixed).declaredLength())
		if _, err := io.ReadFull(in, r); err != nil {
			return fmt.Errorf("central directory header at offset %d: %w", off, err)
		}
		// The records stay in memory, so their bytes beyond an ordinary member's count as a document's.
		if err := limits.Check(limits.ParseBytes, "bytes of names and comments", off-a.dir.at.Off-256*int64(len(a.entries)), limit.ParseBytes); err != nil {
			return err
		}
		wide, _ := r.wide()
		a.entries = append(a.entries, entry{
			record: r, recordAt: off, size: wide[0], data: part.Extent{Len: wide[1]}, local: min(wide[2], math.MaxInt64/2) + a.dir.base,
		})
		a.conda = a.conda || bytes.HasPrefix(r.name(), []byte("info-")) && bytes.HasSuffix(r.name(), []byte(".tar.zst"))
		off += int64(len(r))
	}
	return nil
}

// locateEntries finds each entry's data, in the order of the file.
func (a *archive) locateEntries() {
	order := make([]int32, len(a.entries))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(a.entries[i].local, a.entries[j].local) })
	previous, end := int32(-1), int64(0)
	for _, i := range order {
		e := &a.entries[i]
		switch {
		case !a.locate(e):
			e.state = missing
		case e.local < end || e.local < a.dir.at.End() && e.data.End() > a.dir.at.Off:
			e.state = overlaps
		default:
			if previous < 0 {
				a.start = e.local
			}
			e.previous, previous, end = previous, i, e.data.End()+int64(e.descriptor)
		}
	}
}

func (a *archive) locate(e *entry) bool {
	local, err := part.Read(a.blob, e.local, localSize)
	if err != nil || string(local[:4]) != localMagic {
		return false
	}
	e.data.Off = e.local + localSize + int64(le.Uint16(local[26:])) + int64(le.Uint16(local[28:]))
	if e.data.Len > a.blob.Size()-e.data.Off {
		return false
	}
	if e.record.flags()&flagDescriptor != 0 {
		after, _ := part.Read(a.blob, e.data.End(), min(24, a.blob.Size()-e.data.End()))
		e.descriptor = e.descriptorLength(after)
	}
	return true
}

// descriptorLength returns the length of the data descriptor (4.3.9) that after starts with, or 0
// if there is none that agrees with the central directory. Its magic is optional, and only its
// values tell how wide it is.
func (e *entry) descriptorLength(after []byte) uint8 {
	var storage [2][24]byte
	start := le.AppendUint32(append(storage[0][:0], descriptorMagic...), e.record.crc())
	narrow := le.AppendUint32(le.AppendUint32(append(storage[1][:0], start...), uint32(e.data.Len)), uint32(e.size))
	wide := le.AppendUint64(le.AppendUint64(start, uint64(e.data.Len)), uint64(e.size))
	for _, form := range [][]byte{wide, narrow, wide[4:], narrow[4:]} {
		if bytes.HasPrefix(after, form) {
			return uint8(len(form))
		}
	}
	return 0
}

// headerExtents is what the file list shows: all headers and descriptors.
func (a *archive) headerExtents() []part.Extent {
	extents := make([]part.Extent, 0, len(a.entries)+1)
	add := func(off, n int64) {
		if last := len(extents) - 1; last >= 0 && extents[last].End() == off {
			extents[last].Len += n
		} else if n > 0 {
			extents = append(extents, part.Extent{Off: off, Len: n})
		}
	}
	for i := range a.entries {
		if e := &a.entries[i]; e.state == located {
			add(e.local, e.data.Off-e.local)
			add(e.data.End(), int64(e.descriptor))
		}
	}
	for i := range a.entries {
		add(a.entries[i].recordAt, int64(len(a.entries[i].record)))
	}
	return extents
}
