package ext

import (
	"errors"
	"slices"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

const (
	xattrMagic       = 0xea020000
	xattrEntrySize   = 16
	xattrBlockHeader = 32
)

var xattrPrefixes = map[uint8]string{
	0: "", 1: "user.", 2: "system.posix_acl_access", 3: "system.posix_acl_default", 4: "trusted.", 6: "security.", 7: "system.",
}

// readAttributes shows the extended attributes in the inode and in its attribute block.
func (m *image) readAttributes(n *inode) error {
	if area := n.data[n.end:]; len(area) >= 4 && le.Uint32(area) == xattrMagic {
		if err := n.readAttributeList(area[4:], 0); err != nil {
			return err
		}
		clear(area)
	}
	block := n.take(104, 4) | n.take(118, 2)<<32
	if block == 0 {
		return nil
	}
	at := m.span(block, 1)
	data, err := m.copyOf(at)
	if err != nil {
		return err
	}
	if le.Uint32(data) != xattrMagic {
		return errors.New("the block of extended attributes is damaged")
	}
	if sum := le.Uint32(data[16:]); m.checksums {
		clear(data[16:20])
		n.check("attributes", sum, checksum(m.seed, le.AppendUint64(nil, uint64(block)), data))
	}
	n.blocks++
	m.Show(at)
	m.Place("attributes of "+n.Name, at)
	return n.readAttributeList(data, xattrBlockHeader)
}

// readAttributeList reads the entries at off. Values lie at offsets from the start of area.
func (n *inode) readAttributeList(area []byte, off int) error {
	left := slices.Clone(area)
	for off+xattrEntrySize <= len(area) && le.Uint32(area[off:]) != 0 {
		entry := area[off:]
		nameEnd, start, size := xattrEntrySize+int(entry[0]), int(le.Uint16(entry[2:])), int64(le.Uint32(entry[8:]))
		if le.Uint32(entry[4:]) != 0 { // the value is a file of its own, and stays in the image's other bytes
			start, size = 0, 0
		}
		if nameEnd > len(entry) || int64(start)+size > int64(len(area)) {
			return errors.New("an extended attribute runs past its space")
		}
		name, value := header.Name(xattrPrefixes, entry[1])+string(entry[xattrEntrySize:nameEnd]), area[start:][:size]
		if name == "system.data" && n.flags&flagInline != 0 {
			n.inline = slices.Clone(value)
		} else {
			n.Add(name, part.Attributes, header.Value(value))
		}
		clear(left[off : off+2])
		clear(left[off+xattrEntrySize : off+nameEnd])
		clear(left[start:][:size])
		off += (nameEnd + 3) &^ 3
	}
	n.Add("attribute index", part.Derived, header.Residue(left))
	return nil
}
