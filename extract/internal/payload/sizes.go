package payload

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
)

// This file measures the formats whose headers lead to their end. Each function gets a cursor at
// the start of a candidate, and returns its size, or 0 if it is none.

// sized adapts such a function, for a format whose magic lies magicAt bytes from its start.
func sized(magicAt int64, size func(c *cursor.Cursor) uint64) func(*search, int64) (found, bool) {
	return func(s *search, off int64) (found, bool) {
		c := cursor.Over(s.from(off-magicAt), le)
		n := int64(min(size(c), math.MaxInt64))
		return found{Extent: part.Extent{Off: off - magicAt, Len: n}}, c.OK()
	}
}

// skip moves past n bytes, and as many more as lead to a multiple of align.
func skip(c *cursor.Cursor, n uint64, align int) {
	c.Skip(int(min(n, math.MaxInt)))
	c.Skip(-c.Pos() & (align - 1))
}

// number parses a field of digits. One that is not a number fails.
func number(c *cursor.Cursor, field []byte, base int) uint64 {
	n, err := strconv.ParseUint(strings.Trim(string(field), " \x00"), base, 64)
	c.Fail(err)
	return n
}

const tarMagicAt = 257

// tarSize includes the blocks of zeros that fill up the last record of 20.
func tarSize(c *cursor.Cursor) uint64 {
	const block, record = 512, 20 * 512
	for c.Left() >= block && bytes.HasPrefix(c.At(c.Pos()+tarMagicAt).Bytes(5), []byte("ustar")) {
		header := c.Bytes(block)
		if header == nil || tarChecksum(header) != number(c, header[148:156], 8) {
			return 0
		}
		skip(c, number(c, header[124:136], 8), block)
	}
	for zeros := 0; c.OK() && c.Left() >= block && (zeros < 2 || c.Pos()%record != 0); zeros++ {
		if !part.IsZero(c.At(c.Pos()).Bytes(block)) {
			break
		}
		c.Skip(block)
	}
	return uint64(c.Pos())
}

// tarChecksum adds up a header, with spaces in place of the checksum itself.
func tarChecksum(header []byte) (sum uint64) {
	for i, b := range header {
		if i >= 148 && i < 156 {
			b = ' '
		}
		sum += uint64(b)
	}
	return sum
}

// cpioSize reads the "newc" form, which is Linux's, with the zeros that fill up its last block.
func cpioSize(c *cursor.Cursor) uint64 {
	const headerSize, block = 110, 512
	for {
		header := c.Bytes(headerSize)
		if !bytes.HasPrefix(header, []byte("070701")) && !bytes.HasPrefix(header, []byte("070702")) {
			return 0
		}
		name := c.Take(min(number(c, header[94:102], 16), 1<<16))
		skip(c, 0, 4)
		skip(c, number(c, header[54:62], 16), 4)
		if string(name) != "TRAILER!!!\x00" {
			continue
		}
		if fill := -c.Pos() & (block - 1); fill <= c.Left() && part.IsZero(c.At(c.Pos()).Bytes(fill)) {
			c.Skip(fill)
		}
		return uint64(c.Pos())
	}
}

func sevenZipSize(c *cursor.Cursor) uint64 {
	start := c.Bytes(32)
	if start == nil || crc32.ChecksumIEEE(start[12:]) != le.Uint32(start[8:]) {
		return 0
	}
	return uint64(len(start)) + le.Uint64(start[12:]) + le.Uint64(start[20:]) // the header's offset and size
}

func squashfsSize(c *cursor.Cursor) uint64 {
	blockSize, logBlockSize, version := c.At(12).Uint(4), c.At(22).Uint(2), c.At(28).U16()
	if version != 4 || blockSize < 4096 || blockSize != 1<<logBlockSize {
		return 0
	}
	return c.At(40).Uint(8)
}

func deviceTreeSize(c *cursor.Cursor) uint64 {
	const version, oldestReader = 17, 16
	header := c.Bytes(28)
	if header == nil || be.Uint32(header[20:]) != version || be.Uint32(header[24:]) != oldestReader {
		return 0
	}
	return uint64(be.Uint32(header[4:]))
}

const pngMagic = "\x89PNG\r\n\x1a\n"

func pngSize(c *cursor.Cursor) uint64 {
	const crcSize = 4
	c.Skip(len(pngMagic))
	for first := true; ; first = false {
		chunk := c.Bytes(8) // its length and type
		if chunk == nil || first != (string(chunk[4:]) == "IHDR") || chunk[4] < 'A' {
			return 0
		}
		skip(c, uint64(be.Uint32(chunk))+crcSize, 1)
		if string(chunk[4:]) == "IEND" {
			return uint64(c.Pos())
		}
	}
}

// elfSize is the end of the section headers or of the last section, whichever is later.
func elfSize(c *cursor.Cursor) uint64 {
	const noBits, stringTable = 8, 3
	header := c.Bytes(64)
	if header == nil || header[4]-1 > 1 || header[5]-1 > 1 || header[6] != 1 { // class, byte order, version
		return 0
	}
	word, order := 4*int(header[4]), [...]binary.ByteOrder{le, be}[header[5]-1]
	h := cursor.New(header, order)
	table, sizes := h.At(24+2*word).Uint(word), h.At(34+3*word)
	entrySize, count, names := sizes.U16(), sizes.U16(), sizes.U16()
	if entrySize != 16+6*word || names >= count {
		return 0
	}
	entries := cursor.New(c.At(int(min(table, math.MaxInt))).Take(uint64(count)*uint64(entrySize)), order)
	end := table + uint64(entries.Left())
	for i := 0; entries.More(); i++ {
		entry := entries.Bytes(entrySize)
		kind, place := order.Uint32(entry[4:]), cursor.New(entry[8+2*word:], order)
		if i == names && kind != stringTable {
			return 0
		}
		if kind != noBits {
			end = max(end, place.Uint(word)+place.Uint(word))
		}
	}
	return end
}

// peHeaderAt is where a DOS header has the offset of the PE header.
const peHeaderAt = 0x3c

func likelyPE(ahead []byte) bool {
	return len(ahead) >= peHeaderAt+4 && le.Uint32(ahead[peHeaderAt:]) >= peHeaderAt+4 && le.Uint32(ahead[peHeaderAt:]) < 4096
}

// peSize is the end of the last section or of the certificates.
func peSize(c *cursor.Cursor) uint64 {
	const plusMagic, certificates = 0x20b, 4
	coff := c.At(c.At(peHeaderAt).U32())
	if string(coff.Bytes(4)) != "PE\x00\x00" {
		return 0
	}
	start := coff.Pos()
	count, optionalSize := c.At(start+2).U16(), c.At(start+16).U16()
	coff.Skip(20)
	optional, directoriesAt := coff.Sub(optionalSize), coff.Pos()-optionalSize+92
	if optional.U16() == plusMagic {
		directoriesAt += 16
	}
	var end uint64
	if directories := optional.At(directoriesAt); directories.Uint(4) > certificates {
		directories.Skip(8 * certificates)
		end = directories.Uint(4) + directories.Uint(4)
	}
	for range coff.Count(count, 40) {
		section := coff.Sub(40)
		section.Skip(16)
		end = max(end, section.Uint(4)+section.Uint(4)) // its size and offset in the file
	}
	return end
}
