package tar

import (
	"bytes"
	"encoding/binary"
	"math"
)

const blockSize = 512

// A block is a header, laid out as POSIX describes under pax, with GNU's and star's variants.
type block [blockSize]byte

type field struct {
	name     string
	off, len int
}

var (
	nameField     = field{"name", 0, 100}
	modeField     = field{"mode", 100, 8}
	uidField      = field{"uid", 108, 8}
	gidField      = field{"gid", 116, 8}
	sizeField     = field{"size", 124, 12}
	mtimeField    = field{"mtime", 136, 12}
	checksumField = field{"checksum", 148, 8}
	linkField     = field{"link", 157, 100}
	magicField    = field{"magic", 257, 8}
	userField     = field{"user", 265, 32}
	groupField    = field{"group", 297, 32}
	majorField    = field{"major", 329, 8}
	minorField    = field{"minor", 337, 8}

	gnuSparseField   = field{"sparse map", 386, 4*sparseEntrySize + 1}
	gnuRealSizeField = field{"real size", 483, 12}
)

// The kinds of header.
const (
	kindOldFile   = 0
	kindFile      = '0'
	kindHardLink  = '1'
	kindSymlink   = '2'
	kindChar      = '3'
	kindBlock     = '4'
	kindDirectory = '5'
	kindFIFO      = '6'
	kindPax       = 'x'
	kindSolaris   = 'X'
	kindGlobal    = 'g'
	kindLongName  = 'L'
	kindLongLink  = 'K'
	kindSparse    = 'S'
)

func (b *block) kind() byte { return b[156] }

// A dialect is the meaning of a header's bytes after the device numbers.
type dialect struct {
	name                 string
	prefix, atime, ctime field
	unused               int // where the unused bytes start
	end                  int // and end
}

var (
	v7    = &dialect{name: "v7", unused: 345, end: blockSize}
	ustar = &dialect{name: "ustar", prefix: field{"prefix", 345, 155}, unused: 500, end: blockSize}
	gnu   = &dialect{name: "GNU", atime: field{"atime", 345, 12}, ctime: field{"ctime", 357, 12}, unused: 369, end: blockSize}
	star  = &dialect{
		name: "star", prefix: field{"prefix", 345, 131}, atime: field{"atime", 476, 12}, ctime: field{"ctime", 488, 12},
		unused: 500, end: 508,
	}
)

const (
	ustarMagic = "ustar\x0000"
	gnuMagic   = "ustar  \x00"
)

func (b *block) dialect() *dialect {
	switch magic := b.bytes(magicField); {
	case string(magic) == gnuMagic:
		return gnu
	case string(magic[:5]) != "ustar":
		return v7
	case string(b[508:]) == "tar\x00":
		return star
	}
	return ustar
}

func (b *block) bytes(f field) []byte { return b[f.off : f.off+f.len] }

func (b *block) text(f field) []byte { return untilZero(b.bytes(f)) }

func untilZero(data []byte) []byte {
	if n := bytes.IndexByte(data, 0); n >= 0 {
		return data[:n]
	}
	return data
}

// name is the name that the header itself holds.
func (b *block) name() string {
	if prefix := b.text(b.dialect().prefix); len(prefix) > 0 {
		return string(prefix) + "/" + string(b.text(nameField))
	}
	return string(b.text(nameField))
}

// number is the value of a field, or 0 if it is not a number.
func (b *block) number(f field) int64 {
	n, _ := parseNumber(b.bytes(f))
	return n
}

// parseNumber reads octal digits between spaces and zero bytes, or GNU's base-256.
func parseNumber(data []byte) (n int64, ok bool) {
	if len(data) > 0 && data[0]&0x80 != 0 {
		n = int64(int8(data[0]<<1) >> 1)
		for _, c := range data[1:] {
			if n > math.MaxInt64>>8 || n < math.MinInt64>>8 {
				return 0, false
			}
			n = n<<8 | int64(c)
		}
		return n, true
	}
	i := 0
	for i < len(data) && data[i] == ' ' {
		i++
	}
	for ; i < len(data) && data[i]&0xf8 == '0'; i++ {
		n = n<<3 | int64(data[i]&7)
	}
	if i < len(data) && data[i] != ' ' && data[i] != 0 {
		return 0, false
	}
	return n, true
}

// checksum is the sum of the header's bytes, with spaces in place of the checksum.
func (b *block) checksum() int64 {
	const alternate = 0x00ff00ff00ff00ff
	var lanes uint64 // four 16-bit sums, of 128 bytes each
	for i := 0; i < blockSize; i += 8 {
		word := binary.LittleEndian.Uint64(b[i:])
		lanes += word&alternate + word>>8&alternate
	}
	sum := int64(lanes&0xffff + lanes>>16&0xffff + lanes>>32&0xffff + lanes>>48)
	for _, c := range b.bytes(checksumField) {
		sum += ' ' - int64(c)
	}
	return sum
}

// checksumHolds also accepts the sum of signed bytes, which some old archivers wrote.
func (b *block) checksumHolds() bool {
	stored, ok := parseNumber(b.bytes(checksumField))
	sum := b.checksum()
	if !ok || stored == sum {
		return ok
	}
	for _, c := range b {
		sum -= int64(c&0x80) << 1
	}
	return stored == sum
}

// plausible reports whether the block can be read as a header, even if its checksum is wrong.
func (b *block) plausible() bool {
	size, ok := parseNumber(b.bytes(sizeField))
	return ok && size >= 0 && (b.dialect() != v7 || b[0] != 0 && b.checksumHolds())
}
