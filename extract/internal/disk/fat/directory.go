package fat

import (
	"bytes"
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
	slotSize  = 32
	slotChars = 13 // of a long name
	maxSlots  = 1 << 16
	deleted   = 0xe5

	attrReadOnly  = 0x01
	attrLabel     = 0x08
	attrDirectory = 0x10
	attrArchive   = 0x20
	attrLongName  = 0x0f
	lastLongSlot  = 0x40

	lowerBase      = 0x08
	lowerExtension = 0x10
)

// charOffsets are the places of a long name's characters in a slot.
var charOffsets = [slotChars]int{1, 3, 5, 7, 9, 14, 16, 18, 20, 22, 24, 28, 30}

// parentage is the clusters that a directory's "." and ".." point to.
type parentage struct{ self, parent int64 }

func (v *volume) walkChain(name string, cluster int64, family parentage) {
	runs, err := v.table.chain(cluster)
	v.Fail(name, err)
	v.Place(name, runs...)
	v.walk(name, runs, family)
}

// walk lists a directory. Deleted slots and stray long names are left to hex.
func (v *volume) walk(dir string, runs []part.Extent, family parentage) {
	var long []byte
	var longAt []part.Extent
	slots := 0
	for _, run := range runs {
		for off := run.Off; off < run.End() && v.OK() && slots < maxSlots; off, slots = off+slotSize, slots+1 {
			slot, err := part.Read(v.blob, off, slotSize)
			if err != nil || slot[0] == 0 {
				v.Fail(dir, err)
				return
			}
			at := part.Extent{Off: off, Len: slotSize}
			if slot[0] == deleted || slot[11] == attrLongName && slot[0]&lastLongSlot != 0 {
				long, longAt = nil, nil
			}
			switch {
			case slot[0] == deleted:
			case slot[11] == attrLongName:
				long, longAt = append(long, slot...), append(longAt, at)
			default:
				name := longName(long, slot)
				if name != "" && bytes.Equal(long, longSlots(name, slot)) {
					v.Show(longAt...)
				}
				v.Show(at)
				v.add(dir, name, slot, family)
				long, longAt = nil, nil
			}
		}
	}
}

func shortChecksum(slot []byte) (sum byte) {
	for _, b := range slot[:11] {
		sum = sum>>1 + sum<<7 + b
	}
	return sum
}

// longName returns the name in the slots before a file's own, if they belong to it.
func longName(long, slot []byte) string {
	if len(long) == 0 || long[13] != shortChecksum(slot) {
		return ""
	}
	var chars []uint16
	for at := len(long) - slotSize; at >= 0; at -= slotSize {
		for _, off := range charOffsets {
			chars = append(chars, le.Uint16(long[at+off:]))
		}
	}
	if end := slices.Index(chars, 0); end >= 0 {
		chars = chars[:end]
	}
	return string(utf16.Decode(chars))
}

// longSlots returns the slots that the specification prescribes for a long name.
func longSlots(name string, slot []byte) []byte {
	chars := utf16.Encode([]rune(name))
	count := (len(chars) + slotChars - 1) / slotChars
	chars = append(append(chars, 0), slices.Repeat([]uint16{0xffff}, slotChars)...)
	long := make([]byte, count*slotSize)
	for i := range count {
		out := long[(count-1-i)*slotSize:]
		out[0], out[11], out[13] = byte(i+1), attrLongName, shortChecksum(slot)
		for j, off := range charOffsets {
			le.PutUint16(out[off:], chars[i*slotChars+j])
		}
	}
	long[0] |= lastLongSlot
	return long
}

func shortName(slot []byte) string {
	base, extension := strings.TrimRight(string(slot[:8]), " "), strings.TrimRight(string(slot[8:11]), " ")
	if slot[12]&lowerBase != 0 {
		base = strings.ToLower(base)
	}
	if slot[12]&lowerExtension != 0 {
		extension = strings.ToLower(extension)
	}
	if extension == "" {
		return base
	}
	return base + "." + extension
}

func (v *volume) add(dir, name string, slot []byte, family parentage) {
	if name == "" {
		name = shortName(slot)
	}
	entry := describe(filesys.Join(dir, name), slot)
	v.List(entry)
	cluster := int64(le.Uint16(slot[26:]))
	if high := int64(le.Uint16(slot[20:])); v.fat32 {
		cluster |= high << 16
	} else {
		entry.AddNumber("extended attributes", part.Attributes, high, 0)
	}
	switch {
	case name == ".":
		entry.AddNumber("cluster", part.Content, cluster, family.self)
	case name == "..":
		entry.AddNumber("cluster", part.Content, cluster, family.parent)
	case slot[11]&attrLabel != 0:
		entry.Name = "<volume label>"
		entry.AddNumber("cluster", part.Content, cluster, 0)
		entry.Add("text", part.Plain, strconv.Quote(string(slot[:11])))
	case slot[11]&attrDirectory != 0:
		v.walkChain(entry.Name, cluster, parentage{cluster, family.self})
	default:
		v.addFile(entry, cluster)
	}
}

func (v *volume) addFile(entry *filesys.Entry, cluster int64) {
	var runs []part.Extent
	var allocated int64
	if cluster != 0 {
		var err error
		runs, err = v.table.chain(cluster)
		v.Fail(entry.Name, err)
	}
	for _, run := range runs {
		allocated += run.Len
	}
	if allocated < entry.Size || allocated-entry.Size >= v.clusterSize {
		entry.Add("allocated", part.Content, fmt.Sprintf("%d from cluster %d", allocated, cluster))
	}
	v.File(entry.Name, filesys.Cut(runs, min(entry.Size, allocated)))
}

// describe shows all of a slot but its cluster.
func describe(name string, slot []byte) *filesys.Entry {
	e := &filesys.Entry{Entry: listing.Entry{Name: name, Mode: listing.Regular | 0o644, Size: int64(le.Uint32(slot[28:]))}}
	usual := int64(attrArchive)
	if slot[11]&attrDirectory != 0 {
		e.Mode, usual = listing.Directory|0o755, attrDirectory
	}
	if slot[11]&attrReadOnly != 0 {
		e.Mode &^= 0o222
	}
	e.AddNumber("attributes", part.Mode, int64(slot[11]), usual)
	e.Add("short", part.Derived, strconv.Quote(string(slot[:11])))
	e.AddNumber("case", part.Derived, int64(slot[12]), 0)

	written, created, accessed := le.Uint32(slot[22:]), le.Uint32(slot[14:]), uint32(le.Uint16(slot[18:]))<<16
	var exact bool
	if e.Time, exact = header.DOSTime(written); !exact {
		e.Add("written", part.MTime, stampText(written))
	}
	if created != written || slot[13] != 0 {
		e.Add("created", part.MTime, fmt.Sprintf("%s+%d0ms", stampText(created), slot[13]))
	}
	if accessed>>16 != written>>16 {
		e.Add("accessed", part.MTime, strings.TrimSuffix(stampText(accessed), " 00:00:00"))
	}
	return e
}

func stampText(stamp uint32) string {
	if when, exact := header.DOSTime(stamp); exact {
		return when.Format(time.DateTime)
	}
	return fmt.Sprintf("%#08x", stamp)
}
