package fat

import (
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

const firstCluster = 2

// A table is the file allocation table. Links are cleared from it as they are followed, so no
// cluster is used twice, and what is left in the end belongs to no file.
type table struct {
	data               []byte
	at                 part.Extent
	width              int64 // bits of an entry
	mask               uint32
	end                int64 // the first number that is not a cluster
	start, clusterSize int64
	oddEnds            []byte // end marks other than the usual one
}

func newTable(data []byte, at part.Extent, clusters int64, fat32 bool) *table {
	t := &table{data: slices.Concat(data, make([]byte, 4)), at: at, width: 16, mask: 0xffff}
	if fat32 {
		t.width, t.mask = 32, 0x0fffffff
	} else if clusters < 4085 {
		t.width, t.mask = 12, 0xfff
	}
	t.end = min(firstCluster+clusters, at.Len*8/t.width)
	return t
}

// take returns an entry and clears it.
func (t *table) take(cluster int64) uint32 {
	word, shift := t.data[cluster*t.width/8:], cluster*t.width%8
	value := le.Uint32(word)
	le.PutUint32(word, value&^(t.mask<<shift))
	return value >> shift & t.mask
}

// chain returns the clusters that start at the given one.
func (t *table) chain(cluster int64) ([]part.Extent, error) {
	var runs []part.Extent
	for {
		if cluster < firstCluster || cluster >= t.end {
			return runs, fmt.Errorf("its chain leads to cluster %d, which does not exist", cluster)
		}
		next := t.take(cluster)
		if next == 0 {
			return runs, fmt.Errorf("its chain leads to cluster %d, which is free or used twice", cluster)
		}
		runs = filesys.Extend(runs, part.Extent{Off: t.start + (cluster-firstCluster)*t.clusterSize, Len: t.clusterSize})
		if next >= t.mask-7 {
			if next != t.mask {
				t.oddEnds = fmt.Appendf(t.oddEnds, "%d:%x ", cluster, next)
			}
			return runs, nil
		}
		cluster = int64(next)
	}
}

// view shows what the files' chains do not account for. A copy that differs is left to hex.
func (t *table) view(blob part.Blob, copies int64) part.Part {
	rows := []part.Row{
		part.Property("media", part.Content, fmt.Sprintf("%#x", t.take(0))),
		part.Property("state", part.Content, fmt.Sprintf("%#x", t.take(1))),
		part.Property("unusual end marks", part.Derived, header.SummaryOf(t.oddEnds)),
		part.Property("entries of no file", part.Padding, header.Residue(t.data)),
	}
	view := part.Part{Key: "allocation table", Shows: []part.Extent{t.at}, Rows: part.RowsOf(rows...)}
	for i := int64(1); i < copies; i++ {
		at := part.Extent{Off: t.at.Off + i*t.at.Len, Len: t.at.Len}
		if equal, _ := part.Equal(part.Window(blob, t.at.Off, t.at.Len), part.Window(blob, at.Off, at.Len)); equal {
			view.Shows = append(view.Shows, at)
		}
	}
	return view
}
