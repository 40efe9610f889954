package cpio

import (
	"bytes"
	"encoding/binary"
	"strconv"
)

// A header holds the numbers of every variant, as cpio(5) describes them.
type header struct {
	variant               *variant
	inode, mode, uid, gid int64
	links, time, size     int64
	major, minor          int64 // of the device that a special file stands for
	homeMajor, homeMinor  int64 // of the device that holds the file
	nameSize, sum         int64
	lowerCase, upperCase  bool // of its hex digits
}

type variant struct {
	name, magic string
	size, align int64 // of the header; of the data and the next header
	parse       func(h *header, data []byte) bool
}

var crc = &variant{"crc", "070702", 110, 4, parseNew}

var variants = [...]*variant{
	{"newc", "070701", 110, 4, parseNew},
	crc,
	{"odc", "070707", 76, 1, parseOld},
	{"binary, little-endian", "\xc7\x71", 26, 2, func(h *header, data []byte) bool { return parseBinary(h, data, binary.LittleEndian) }},
	{"binary, big-endian", "\x71\xc7", 26, 2, func(h *header, data []byte) bool { return parseBinary(h, data, binary.BigEndian) }},
}

const (
	largestHeader = 110
	longestName   = 1 << 16
)

func parseHeader(data []byte) (h header, ok bool) {
	for _, v := range variants {
		if int64(len(data)) >= v.size && bytes.HasPrefix(data, []byte(v.magic)) {
			h.variant = v
			ok = v.parse(&h, data[len(v.magic):v.size])
			return h, ok && h.nameSize > 1 && h.nameSize <= longestName
		}
	}
	return h, false
}

func (v *variant) aligned(n int64) int64 { return (n + v.align - 1) &^ (v.align - 1) }

func parseNew(h *header, data []byte) bool {
	h.lowerCase, h.upperCase = bytes.ContainsAny(data, "abcdef"), bytes.ContainsAny(data, "ABCDEF")
	return parseNumbers(data, 16, []int{8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8},
		&h.inode, &h.mode, &h.uid, &h.gid, &h.links, &h.time, &h.size,
		&h.homeMajor, &h.homeMinor, &h.major, &h.minor, &h.nameSize, &h.sum)
}

func parseOld(h *header, data []byte) bool {
	ok := parseNumbers(data, 8, []int{6, 6, 6, 6, 6, 6, 6, 11, 6, 11},
		&h.homeMinor, &h.inode, &h.mode, &h.uid, &h.gid, &h.links, &h.minor, &h.time, &h.nameSize, &h.size)
	h.splitDevices()
	return ok
}

func parseNumbers(data []byte, base int, widths []int, numbers ...*int64) bool {
	for i, width := range widths {
		n, err := strconv.ParseUint(string(data[:width]), base, 63)
		if err != nil {
			return false
		}
		*numbers[i], data = int64(n), data[width:]
	}
	return true
}

// parseBinary reads 16-bit words. Of two that make a number, the high one comes first.
func parseBinary(h *header, data []byte, order binary.ByteOrder) bool {
	word := func(i int) int64 { return int64(order.Uint16(data[2*i:])) }
	h.homeMinor, h.inode, h.mode, h.uid, h.gid, h.links, h.minor = word(0), word(1), word(2), word(3), word(4), word(5), word(6)
	h.time, h.nameSize, h.size = word(7)<<16|word(8), word(9), word(10)<<16|word(11)
	h.splitDevices()
	return true
}

func (h *header) splitDevices() {
	h.major, h.minor = h.minor>>8, h.minor&0xff
	h.homeMajor, h.homeMinor = h.homeMinor>>8, h.homeMinor&0xff
}
