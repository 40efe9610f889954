package rcc

import (
	"encoding/binary"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func TestFiles(t *testing.T) {
	dump := treetest.Sound(t, Format, parttest.Side(t, Format, "path", 0))
	dump.Expect(t, "/pkg/settings", "prefix=/build/first/demo-1.0/out\n1\n2\n") // which is compressed
	treetest.Listed(t, dump, "/pkg/doc/README", " 8 "+treetest.Time)
}

func TestAFolderThatHoldsItself(t *testing.T) {
	const treeOffsetAt, firstChildAt = 8, 10
	data := parttest.Side(t, Format, "path", 0)
	root := data[binary.BigEndian.Uint32(data[treeOffsetAt:]):]
	binary.BigEndian.PutUint32(root[firstChildAt:], 0)
	treetest.Fails(t, Format, data, "node 0 is in the tree twice")
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }
