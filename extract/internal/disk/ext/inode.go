package ext

import (
	"fmt"
	"time"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const (
	smallInode = 128 // the size of an inode without its extra fields
	mapAt      = 40  // where the extent tree, the block map or a short link's target lies
	mapSize    = 60

	flagEncrypted = 0x800
	flagIndexed   = 0x1000
	flagExtents   = 0x80000
	flagInline    = 0x10000000
)

// An inode is a file being read. Each field is cleared from data as it is shown or verified, and
// what is left in the end is shown too.
type inode struct {
	*filesys.Entry
	number int64
	data   []byte
	end    int // of the fields; extended attributes follow
	flags  int64
	seed   uint32 // of the checksums of the file's blocks

	runs    []part.Extent // the data, in whole blocks
	next    int64         // the file's block after those in runs
	blocks  int64         // how many blocks were found to belong to the file
	inline  []byte        // data that is stored in the inode
	leftMap []byte        // bytes of the block map that mean nothing
}

// take returns a field and clears it. A field that the inode is too small for is 0.
func (n *inode) take(off, size int) int64 {
	if off+size > n.end {
		return 0
	}
	defer clear(n.data[off : off+size])
	return int64(header.Uint(n.data[off:off+size], le))
}

// takeTime reads seconds, and the extra field that has two more bits of them and nanoseconds.
func (n *inode) takeTime(off, extraOff int) time.Time {
	seconds, extra := int64(int32(n.take(off, 4))), n.take(extraOff, 4)
	if extra>>2 >= int64(time.Second) {
		n.Add("nanoseconds", part.MTime, fmt.Sprint(extra>>2))
		extra &= 3
	}
	return time.Unix(seconds+extra&3<<32, extra>>2)
}

func (m *image) inodeAt(number int64) (part.Extent, error) {
	if number < 1 || (number-1)/m.groupInodes >= int64(len(m.groups)) {
		return part.Extent{}, fmt.Errorf("there is no inode %d", number)
	}
	table := m.groups[(number-1)/m.groupInodes].field(inodeTableAt)
	return part.Extent{Off: table*m.blockSize + (number-1)%m.groupInodes*m.inodeSize, Len: m.inodeSize}, nil
}

// readInode fills in entry from an inode. The inode is nil if it could not be read at all.
func (m *image) readInode(entry *filesys.Entry, number int64) (*inode, error) {
	at, err := m.inodeAt(number)
	if err != nil {
		return nil, err
	}
	n := &inode{Entry: entry, number: number, end: smallInode}
	if n.data, err = m.copyOf(at); err != nil {
		return nil, err
	}
	m.Show(at)
	if len(n.data) > smallInode {
		n.end = min(len(n.data), smallInode+int(le.Uint16(n.data[smallInode:])))
	}
	m.checkInode(n)
	n.readFields(m.super.Int("wanted extra inode size"))
	sectors := n.take(28, 4) | n.take(116, 2)<<32
	err = m.readAttributes(n)
	if err == nil {
		err = m.readMap(n)
	}
	n.AddNumber("sectors", part.Derived, sectors, n.blocks*m.blockSize/512)
	n.Add("other bytes", part.Padding, header.Residue(n.data))
	return n, err
}

func (m *image) checkInode(n *inode) {
	if !m.checksums {
		return
	}
	n.seed = checksum(m.seed, le.AppendUint32(nil, uint32(n.number)), n.data[100:104])
	sum := uint32(n.take(124, 2) | n.take(130, 2)<<16)
	want := checksum(n.seed, n.data)
	if n.end < 132 {
		want &= 0xffff
	}
	n.check("inode", sum, want)
}

func (n *inode) check(what string, sum, want uint32) {
	if sum != want {
		n.Add("wrong checksum of "+what, part.BadChecksum, fmt.Sprintf("%#x, not %#x", sum, want))
	}
}

func (n *inode) readFields(usualExtraSize int64) {
	n.Mode = listing.Mode(n.take(0, 2))
	if fileTypes[n.Mode.Type()] == 0 {
		n.Add("mode", part.Content, fmt.Sprintf("%#o", uint32(n.Mode)))
	}
	n.UID, n.GID = n.take(2, 2)|n.take(120, 2)<<16, n.take(24, 2)|n.take(122, 2)<<16
	n.Size = n.take(4, 4)
	if n.data[111] < 0x80 && !n.Mode.IsDevice() {
		n.Size |= n.take(108, 4) << 32
	}
	if n.Links = n.take(26, 2); n.Mode.Type() == listing.Directory { // which counts its subdirectories
		n.Add("links", part.Derived, fmt.Sprint(n.Links))
		n.Links = 0
	}
	n.Time = n.takeTime(16, 136)
	for _, other := range []struct {
		name          string
		off, extraOff int
	}{{"accessed", 8, 140}, {"changed", 12, 132}, {"created", 144, 148}} {
		if when := n.takeTime(other.off, other.extraOff); other.off < n.end && !when.Equal(n.Time) {
			n.Add(other.name, part.MTime, when.UTC().Format(header.PreciseTime))
		}
	}
	if n.flags = n.take(32, 4); n.flags != 0 {
		const layoutFlags = flagExtents | flagInline | flagIndexed
		n.Add("layout", part.Derived, fmt.Sprintf("%#x", n.flags&layoutFlags))
		n.AddNumber("flags", part.Attributes, n.flags&^layoutFlags, 0)
	}
	n.AddNumber("generation", part.Attributes, n.take(100, 4), 0)
	n.AddNumber("version", part.Attributes, n.take(36, 4)|n.take(152, 4)<<32, 0)
	n.AddNumber("project", part.Owner, n.take(156, 4), 0)
	if len(n.data) > smallInode {
		n.AddNumber("extra size", part.Attributes, int64(le.Uint16(n.data[smallInode:])), usualExtraSize)
		clear(n.data[smallInode : smallInode+2])
	}
	if n.Mode.IsDevice() {
		n.readDevice()
	}
}

func (n *inode) readDevice() {
	n.AddNumber("size", part.Content, n.Size, 0)
	if old := n.take(mapAt, 2); old != 0 {
		n.Major, n.Minor = old>>8, old&0xff
		return
	}
	device := n.take(mapAt+4, 4)
	n.Major, n.Minor = device>>8&0xfff, device&0xff|device>>20<<8
}

// content returns what a directory or a link holds.
func (m *image) content(n *inode) (part.Blob, error) {
	if n.inline != nil {
		return part.Window(part.Concat(part.FromBytes(n.inline), part.Zeros(min(n.Size, m.blockSize))), 0, n.Size), nil
	}
	return filesys.Content(m.blob, filesys.Cut(n.runs, n.Size))
}
