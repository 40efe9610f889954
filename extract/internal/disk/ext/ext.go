// Package ext opens ext2, ext3 and ext4 file systems, as the Linux kernel's
// Documentation/filesystems/ext4 describes them.
package ext

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Format is the ext2, ext3 or ext4 image.
var Format = part.Format{
	Name:    "ext4",
	Summary: "ext2, ext3 and ext4 images: superblock, file list with extended attributes, files",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= 2*superAt && le.Uint16(head[superAt+56:]) == 0xef53 &&
			le.Uint32(head[superAt+24:]) <= 6 && le.Uint32(head[superAt+76:]) <= 1
	},
	Open: open,
}

var le = binary.LittleEndian

const timeAdvice = "Set SOURCE_DATE_EPOCH (e2fsprogs 1.47.1 and later) or E2FSPROGS_FAKE_TIME, and clamp the files' times before mke2fs -d."

var advice = listing.Advice{
	Time:  timeAdvice,
	Owner: "Build the tree and the image under fakeroot, and pass mke2fs -E root_owner=0:0.",
}

const (
	superAt      = 1024
	rootInode    = 2
	journalInode = 8

	compatSparseSuper2 = 0x200
	incompatFileType   = 0x2
	incompatJournalDev = 0x8
	incompatMetaGroups = 0x10
	incompat64Bit      = 0x80
	incompatSeed       = 0x2000
	roSparseSuper      = 0x1
	roGroupChecksums   = 0x10
	roBigAlloc         = 0x200
	roChecksums        = 0x400
)

// An image is a file system being walked.
type image struct {
	*filesys.Tree
	blob  part.Blob
	env   part.Env
	super *header.Header

	blockSize, blocks, firstBlock, groupBlocks int64
	inodeSize, groupInodes, firstInode         int64
	descriptorSize                             int64
	checksums                                  bool   // metadata_csum
	seed                                       uint32 // of all checksums but the superblock's
	groups                                     []group

	names     map[int64]*filesys.Entry // the first name of each inode
	lastInode int64
	mapBlocks map[int64]bool // the blocks of extent trees and block maps that have been read
	journal   []part.Part
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	super, err := superLayout.Read(blob, superAt)
	if err != nil {
		return nil, err
	}
	m := &image{
		Tree: filesys.NewTree(blob, env.Limits()), blob: blob, env: env, super: super,
		names: map[int64]*filesys.Entry{}, mapBlocks: map[int64]bool{},
	}
	err = m.readGeometry()
	m.checkSuper(super)
	if err == nil {
		err = m.readGroups()
	}
	if err != nil {
		return &part.Opened{Parts: []part.Part{super.Part("superblock")}}, err
	}
	m.walk("/", rootInode, rootInode)
	m.listReserved()
	return m.Opened(advice, m.blockSize, append([]part.Part{super.Part("superblock"), m.backups(), m.groupView()}, m.journal...)...)
}

func (m *image) has(set string, feature int64) bool { return m.super.Int(set+" features")&feature != 0 }

func (m *image) readGeometry() error {
	s := m.super
	m.blockSize, m.blocks = 1024<<s.Int("log block size"), s.Int("blocks")
	m.firstBlock, m.groupBlocks, m.groupInodes = s.Int("first data block"), s.Int("blocks per group"), s.Int("inodes per group")
	m.inodeSize, m.firstInode, m.descriptorSize = smallInode, 11, 32
	if s.Int("revision") > 0 {
		m.inodeSize, m.firstInode = s.Int("inode size"), s.Int("first inode")
	}
	if m.has("incompatible", incompat64Bit) {
		m.blocks, m.descriptorSize = m.blocks|s.Int("blocks, high")&0xffff<<32, s.Int("descriptor size")
	}
	m.checksums, m.seed = m.has("read-only", roChecksums), checksum(^uint32(0), s.Bytes("UUID"))
	if m.has("incompatible", incompatSeed) {
		if int64(m.seed) == s.Int("checksum seed") {
			s.SetRole("checksum seed", part.Derived)
		}
		m.seed = uint32(s.Int("checksum seed"))
	}
	switch {
	case m.has("incompatible", incompatJournalDev):
		return errors.New("an external journal holds no files")
	case m.groupBlocks < 8 || m.groupInodes == 0 || m.groupInodes > 8*m.blockSize || m.blocks <= m.firstBlock:
		return fmt.Errorf("the superblock gives %d blocks in groups of %d with %d inodes", m.blocks, m.groupBlocks, m.groupInodes)
	case m.inodeSize < smallInode || m.inodeSize > m.blockSize || m.inodeSize%smallInode != 0:
		return fmt.Errorf("the superblock gives inodes of %d bytes", m.inodeSize)
	case m.descriptorSize < 32 || m.descriptorSize > m.blockSize || m.descriptorSize%32 != 0:
		return fmt.Errorf("the superblock gives group descriptors of %d bytes", m.descriptorSize)
	}
	return nil
}

// span is the extent of n blocks. A block far past any image stays past it, without overflowing.
func (m *image) span(block, n int64) part.Extent {
	return part.Extent{Off: min(block, 1<<45) * m.blockSize, Len: n * m.blockSize}
}

// copyOf returns bytes of the image that the caller may clear.
func (m *image) copyOf(at part.Extent) ([]byte, error) {
	data, err := part.Read(m.blob, at.Off, at.Len)
	return append([]byte(nil), data...), err
}

// checksum continues a CRC-32C as the kernel does, without inverting it before and after.
func checksum(sum uint32, pieces ...[]byte) uint32 {
	for _, piece := range pieces {
		sum = ^crc32.Update(^sum, crc32.MakeTable(crc32.Castagnoli), piece)
	}
	return sum
}
