package pkix

import (
	"encoding/asn1"
	"fmt"
	"math/bits"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Identifier octets (ITU-T X.690).
const (
	bitString   = 0x03
	objectID    = 0x06
	sequence    = 0x30
	constructed = 0x20
)

// indefinite is the length of a value that two zero bytes end, as BER allows and signers use.
const indefinite = -1

func readHeader(c *cursor.Cursor) (tag, size int) {
	tag, size = c.U8(), c.U8()
	switch {
	case tag&0x1f == 0x1f || size > 0x84 || size == 0x80 && tag&constructed == 0:
		c.Failf("a value has the identifier %#x and the length %#x", tag, size)
	case size == 0x80:
		size = indefinite
	case size > 0x80:
		size = int(c.Uint(size & 7))
	}
	return tag, size
}

// children calls visit for each value in the content of a constructed one.
func children(c *cursor.Cursor, size int, visit func(*cursor.Cursor)) {
	if size != indefinite {
		for content := c.Sub(size); content.More(); {
			visit(content)
		}
		return
	}
	for c.OK() && c.At(c.Pos()).U16() != 0 {
		visit(c)
	}
	c.U16()
}

// elements returns a cursor at each of the first values in a constructed one.
func elements(c *cursor.Cursor) (found []*cursor.Cursor) {
	const most = 16
	if tag, size := readHeader(c); tag&constructed != 0 {
		children(c, size, func(c *cursor.Cursor) {
			if len(found) < most {
				found = append(found, c.At(c.Pos()))
			}
			skip(c, 0)
		})
	}
	return found
}

// skip checks one value.
func skip(c *cursor.Cursor, depth int) {
	if depth > sheet.MaxDepth {
		c.Failf("values nest too deeply")
	}
	if tag, size := readHeader(c); tag&constructed == 0 {
		c.Bytes(size)
	} else {
		children(c, size, func(c *cursor.Cursor) { skip(c, depth+1) })
	}
}

// writeValue shows a value that skip has accepted. Lengths are left out where they are the shortest.
func writeValue(s *sheet.Sheet, c *cursor.Cursor, role part.Role) {
	start := c.At(c.Pos())
	tag, size := readHeader(c)
	name, used, shortest := tagName(tag), c.Pos()-start.Pos(), 2
	if size >= 0x80 {
		shortest += (bits.Len(uint(size)) + 7) / 8
	}
	if size == indefinite || used != shortest {
		name += fmt.Sprintf(" (header %x)", start.At(start.Pos()).Bytes(used))
	}
	if tag&constructed != 0 {
		s.Mark(role, name)
		s.Nest(func() { children(c, size, func(c *cursor.Cursor) { writeValue(s, c, role) }) })
		return
	}
	content := c.Bytes(size)
	var id asn1.ObjectIdentifier
	if tag == objectID {
		if _, err := asn1.Unmarshal(start.Bytes(used+size), &id); err != nil {
			id = nil
		}
	}
	switch {
	case id != nil:
		s.Mark(role, name+" "+id.String()+objectName(id.String()))
	case tag == 0x0c || tag >= 0x12 && tag <= 0x1b:
		s.Mark(role, fmt.Sprintf("%s %q", name, content))
	case size <= 32:
		s.Mark(role, fmt.Sprintf("%s %x", name, content))
	default:
		s.Mark(role, name)
		s.Nest(func() { s.Hex(role, content) })
	}
}

var tagNames = [...]string{
	1: "BOOLEAN", "INTEGER", "BIT STRING", "OCTET STRING", "NULL", "OBJECT IDENTIFIER", 0x0c: "UTF8String",
	0x13: "PrintableString", 0x16: "IA5String", "UTCTime", "GeneralizedTime", sequence: "SEQUENCE", "SET",
}

func tagName(tag int) string {
	switch {
	case tag < len(tagNames) && tagNames[tag] != "":
		return tagNames[tag]
	case tag&0xe0 == 0xa0:
		return fmt.Sprintf("[%d]", tag&0x1f)
	}
	return fmt.Sprintf("tag %#x", tag)
}

// objectName labels the identifiers that stand before the values most likely to differ.
func objectName(id string) string {
	switch id {
	case "2.5.4.3":
		return " commonName"
	case "2.5.4.10":
		return " organizationName"
	case "2.5.29.14":
		return " subjectKeyIdentifier"
	case "2.5.29.35":
		return " authorityKeyIdentifier"
	case "1.2.840.113549.1.7.2":
		return " signedData"
	case "1.2.840.113549.1.9.4":
		return " messageDigest"
	case "1.2.840.113549.1.9.5":
		return " signingTime"
	case "1.2.840.113549.1.9.16.2.14":
		return " timeStampToken"
	}
	return ""
}
