package ext

import (
	"errors"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const (
	extentMagic    = 0xf30a
	extentSize     = 12 // of a node's header and of each of its entries
	maxExtentDepth = 5
	maxExtentLen   = 1 << 15 // a longer one marks blocks that are allocated but not written
	directBlocks   = 12
	resizeInode    = 7
)

// readMap finds a file's data.
func (m *image) readMap(n *inode) error {
	root := n.data[mapAt : mapAt+mapSize]
	var err error
	switch {
	case n.flags&flagInline != 0 || n.Mode.Type() == listing.Symlink && n.Size < mapSize && n.flags&flagExtents == 0:
		n.inline = append(slices.Clone(root), n.inline...)
		clear(root[:min(n.Size, mapSize)])
		if n.Size < int64(len(n.inline)) && len(n.inline) > mapSize {
			n.Add("unused inline data", part.Padding, header.Residue(n.inline[max(n.Size, mapSize):]))
		}
		return nil
	case n.Mode.IsDevice():
		return nil
	case n.flags&flagExtents != 0:
		err = m.readExtents(n, root, maxExtentDepth+1)
	default:
		err = m.readBlockMap(n, root)
	}
	n.inline = nil
	n.Add("stale map", part.Derived, header.Residue(append(slices.Clone(root), n.leftMap...)))
	clear(root)
	return err
}

// addRun records that count blocks of the file, from logical on, lie at block.
func (m *image) addRun(n *inode, logical, block, count int64) error {
	if logical < n.next {
		return fmt.Errorf("block %d of the file is mapped twice", logical)
	}
	if logical > n.next {
		n.runs = filesys.Extend(n.runs, part.Extent{Off: filesys.Hole, Len: (logical - n.next) * m.blockSize})
	}
	n.runs, n.next, n.blocks = filesys.Extend(n.runs, m.span(block, count)), logical+count, n.blocks+count
	return nil
}

// mapBlock reads a block of an extent tree or block map, which belongs to one file only.
func (m *image) mapBlock(n *inode, block int64) ([]byte, error) {
	if m.mapBlocks[block] {
		return nil, fmt.Errorf("block %d is part of two block maps", block)
	}
	at := m.span(block, 1)
	data, err := m.copyOf(at)
	if err == nil {
		m.mapBlocks[block] = true
		n.blocks++
		m.Show(at)
		m.Place("map of "+n.Name, at)
	}
	return data, err
}

// readExtents reads a node of an extent tree, and clears what it has understood.
func (m *image) readExtents(n *inode, node []byte, above int) error {
	count, room, depth := int(le.Uint16(node[2:])), int(le.Uint16(node[4:])), int(le.Uint16(node[6:]))
	if le.Uint16(node) != extentMagic || count > room || (room+1)*extentSize > len(node) || depth >= above {
		return errors.New("a node of the extent tree is damaged")
	}
	clear(node[:4])
	clear(node[6:8])
	le.PutUint16(node[4:], uint16(room^(len(node)/extentSize-1)))
	for entry := range slices.Chunk(node[extentSize:(count+1)*extentSize], extentSize) {
		read := m.readLeaf
		if depth > 0 {
			read = func(n *inode, entry []byte) error { return m.readIndex(n, entry, depth) }
		}
		if err := read(n, entry); err != nil {
			return err
		}
	}
	return nil
}

func (m *image) readLeaf(n *inode, entry []byte) error {
	logical, count := int64(le.Uint32(entry)), int64(le.Uint16(entry[4:]))
	block := int64(le.Uint16(entry[6:]))<<32 | int64(le.Uint32(entry[8:]))
	if count == 0 {
		return nil
	}
	clear(entry)
	if count > maxExtentLen {
		n.blocks += count - maxExtentLen
		m.Place(fmt.Sprintf("%d unwritten blocks from %d of %s", count-maxExtentLen, logical, n.Name), m.span(block, count-maxExtentLen))
		return nil
	}
	return m.addRun(n, logical, block, count)
}

func (m *image) readIndex(n *inode, entry []byte, depth int) error {
	child, err := m.mapBlock(n, int64(le.Uint16(entry[8:]))<<32|int64(le.Uint32(entry[4:])))
	if err != nil {
		return err
	}
	clear(entry[4:10])
	le.PutUint32(entry, le.Uint32(entry)^le.Uint32(child[extentSize:])) // both give the child's first block
	if tail := (int(le.Uint16(child[4:])) + 1) * extentSize; m.checksums && tail+4 <= len(child) {
		n.check("extents", le.Uint32(child[tail:]), checksum(n.seed, child[:tail]))
		clear(child[tail : tail+4])
	}
	err = m.readExtents(n, child, depth)
	n.leftMap = append(n.leftMap, header.Residue(child)...)
	return err
}

// readBlockMap reads twelve block numbers, and those of a single, double and triple indirect block.
func (m *image) readBlockMap(n *inode, root []byte) error {
	logical, span := int64(0), int64(1)
	for i := range mapSize / 4 {
		if i >= directBlocks {
			span *= m.blockSize / 4
		}
		if err := m.readIndirect(n, int64(le.Uint32(root[4*i:])), logical, span); err != nil {
			return err
		}
		clear(root[4*i : 4*i+4])
		logical += span
	}
	return nil
}

// readIndirect reads the block that maps span blocks of the file.
func (m *image) readIndirect(n *inode, block, logical, span int64) error {
	if block == 0 {
		return nil
	}
	if span == 1 {
		return m.addRun(n, logical, block, 1)
	}
	data, err := m.mapBlock(n, block)
	span /= m.blockSize / 4
	for i := 0; err == nil && i < len(data)/4; i++ {
		err = m.readIndirect(n, int64(le.Uint32(data[4*i:])), logical+int64(i)*span, span)
	}
	return err
}
