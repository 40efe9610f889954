package ext

import (
	"fmt"

	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

const uuidAdvice = "Pass mke2fs a fixed -U UUID and -E hash_seed=UUID."

func timeField(name string) h.Field { return h.Time(name, 4).Advise(timeAdvice) }

func idField(name string, size int) h.Field {
	return h.Bytes(name, size).As(part.RandomID).Advise(uuidAdvice)
}

var superLayout = h.Little(
	h.Derived("inodes", 4), h.Derived("blocks", 4), h.Derived("reserved blocks", 4),
	h.Derived("free blocks", 4), h.Derived("free inodes", 4), h.Number("first data block", 4),
	h.Number("log block size", 4), h.Number("log cluster size", 4),
	h.Number("blocks per group", 4), h.Number("clusters per group", 4), h.Derived("inodes per group", 4),
	timeField("mounted"), timeField("written"), h.Number("mounts", 2), h.Number("mounts between checks", 2),
	h.Bits("magic", 2), h.Bits("state", 2), h.Number("on errors", 2), h.Number("minor revision", 2),
	timeField("checked"), h.Number("check interval", 4), h.Number("creator", 4), h.Number("revision", 4),
	h.Number("reserved for user", 2), h.Number("reserved for group", 2),
	h.Number("first inode", 4), h.Number("inode size", 2), h.Number("group", 2),
	h.Bits("compatible features", 4), h.Bits("incompatible features", 4), h.Bits("read-only features", 4),
	idField("UUID", 16), h.Text("label", 16), h.Text("last mounted on", 64), h.Bits("compression", 4),
	h.Number("preallocated blocks", 1), h.Number("preallocated directory blocks", 1), h.Derived("reserved descriptor blocks", 2),
	idField("journal UUID", 16), h.Number("journal inode", 4), h.Number("journal device", 4), h.Number("last orphan", 4),
	idField("hash seed", 16), h.Number("hash version", 1), h.Number("journal backup type", 1), h.Number("descriptor size", 2),
	h.Bits("mount options", 4), h.Number("first meta group", 4), timeField("created"),
	h.Opaque("copy of the journal's map", 68).As(part.Derived),
	h.Derived("blocks, high", 4), h.Derived("reserved blocks, high", 4), h.Derived("free blocks, high", 4),
	h.Number("least extra inode size", 2), h.Number("wanted extra inode size", 2), h.Bits("flags", 4),
	h.Bytes("RAID and multiple-mount settings", 16),
	h.Number("log groups per flex group", 1), h.Number("checksum type", 1), h.Unused("reserved", 2),
	h.Derived("KiB written", 8), h.Unused("snapshots", 20).As(part.Content), h.Unused("errors", 108).As(part.Content),
	h.Text("mount option text", 64), h.Number("user quota inode", 4), h.Number("group quota inode", 4),
	h.Derived("overhead clusters", 4), h.Number("first backup group", 4), h.Number("second backup group", 4),
	h.Bytes("encryption algorithms", 4), idField("encryption salt", 16),
	h.Number("lost+found inode", 4), h.Number("project quota inode", 4), idField("checksum seed", 4),
	h.Bytes("high bytes of times", 6).As(part.Timestamp), h.Bytes("error codes", 2),
	h.Number("name encoding", 2), h.Bits("name encoding flags", 2), h.Number("orphan file inode", 4),
	h.Unused("unused", 376), h.Bits("checksum", 4),
)

var journalLayout = h.Big(
	h.Bits("magic", 4), h.Number("block type", 4), h.Number("sequence", 4), h.Number("block size", 4),
	h.Derived("blocks", 4), h.Number("first block", 4), h.Number("first commit", 4), h.Number("start", 4), h.Number("error", 4),
	h.Bits("compatible features", 4), h.Bits("incompatible features", 4), h.Bits("read-only features", 4),
	idField("UUID", 16), h.Number("users", 4), h.Unused("settings", 184).As(part.Content), h.Bits("checksum", 4),
	h.Unused("users' UUIDs", 768).As(part.RandomID),
)

// checkSuper verifies the checksum of the superblock or a copy of it.
func (m *image) checkSuper(super *h.Header) bool {
	if !m.checksums {
		return false
	}
	correct := int64(checksum(^uint32(0), super.Data[:len(super.Data)-4])) == super.Int("checksum")
	super.SetRole("checksum", h.Checked(correct))
	return correct
}

// hasSuper reports whether a group starts with the superblock or a copy.
func (m *image) hasSuper(group int64) bool {
	switch {
	case group == 0:
		return true
	case m.has("compatible", compatSparseSuper2):
		return group == m.super.Int("first backup group") || group == m.super.Int("second backup group")
	case !m.has("read-only", roSparseSuper):
		return true
	}
	for _, base := range []int64{3, 5, 7} {
		n := group
		for n%base == 0 {
			n /= base
		}
		if n == 1 {
			return true
		}
	}
	return false
}

// backups shows where the copies of the superblock and the group descriptors depart from them.
func (m *image) backups() part.Part {
	view := part.Part{Key: "backup superblocks"}
	var rows []part.Row
	primary := m.super.Rows("")
	for group := int64(1); group < int64(len(m.groups)); group++ {
		if !m.hasSuper(group) {
			continue
		}
		start := m.firstBlock + group*m.groupBlocks
		backup, err := superLayout.Read(m.blob, start*m.blockSize)
		if err != nil {
			break
		}
		prefix := fmt.Sprintf("group %d: ", group)
		implied := map[string]bool{"checksum": m.checkSuper(backup), "group": backup.Int("group") == group}
		for i, row := range backup.Rows(prefix) {
			if name := primary[i].Key; !implied[name] && (name == "group" || row.Text != prefix+primary[i].Text) {
				if row.Fields[0].Role == part.Content { // a field that only a running system keeps up to date
					row.Fields[0].Role = part.Derived
				}
				rows = append(rows, row)
			}
		}
		view.Shows = append(view.Shows, backup.At)
		if table, ok := m.copyOfDescriptors(start + 1); ok {
			view.Shows = append(view.Shows, table)
		} else if summary, err := h.Summary(part.Window(m.blob, table.Off, table.Len)); err == nil && table.Len > 0 {
			rows, view.Shows = append(rows, part.Property(prefix+"descriptors", part.Derived, summary)), append(view.Shows, table)
		}
	}
	for i := range rows { // a row may be on one side only, so its name takes its role
		rows[i].Fields[0].Start = 0
	}
	view.Rows = part.RowsOf(rows...)
	return view
}

// copyOfDescriptors returns the place of the copy of the descriptor table at a block, and whether
// it equals the table.
func (m *image) copyOfDescriptors(block int64) (part.Extent, bool) {
	if m.has("incompatible", incompatMetaGroups) {
		return part.Extent{}, false
	}
	table := part.Clip(part.Extent{Off: block * m.blockSize, Len: int64(len(m.groups)) * m.descriptorSize}, m.blob.Size())
	equal, _ := part.Equal(part.Window(m.blob, table.Off, table.Len), part.Window(m.blob, m.groups[0].at.Off, table.Len))
	return table, equal
}

// addJournal shows the journal's superblock. Its other blocks are zero in a new file system.
func (m *image) addJournal(runs []part.Extent) {
	if len(runs) == 0 {
		return
	}
	super, err := journalLayout.Read(m.blob, runs[0].Off)
	if err != nil {
		return
	}
	if sum := super.Int("checksum"); sum != 0 {
		super.SetRole("checksum", h.Checked(int64(checksum(^uint32(0), super.Zeroed("checksum"))) == sum))
	}
	m.journal = append(m.journal, super.Part("journal superblock"))
}
