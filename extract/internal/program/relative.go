package program

import "slices"

// addRelativeTables finds the tables of strings that LLVM stores as distances from the table's start,
// which no relocation marks in a linked file. It adds a fixup for each entry, and returns the uses
// with those of the strings.
func (l *Layout) addRelativeTables(s *scan, uses []use) []use {
	var found []Fixup
	for i, u := range uses {
		section := l.Section(u.addr)
		if u.from == 0 || u.addr%4 != 0 || section == nil || section.Kind != Constants {
			continue
		}
		end := min(section.end(), u.addr+maxData)
		if i+1 < len(uses) {
			end = min(end, uses[i+1].addr)
		}
		if len(l.FixupsIn(u.addr, end)) == 0 {
			found = append(found, s.relativeTable(u.addr, end)...)
		}
	}
	if found == nil {
		return uses
	}
	for _, f := range found {
		uses = append(uses, use{addr: f.Target})
	}
	l.Fixups = slices.Concat(l.Fixups, found) // append would leave room for a quarter more
	l.SortFixups()
	return sortUses(uses)
}

// relativeTable returns the entries of the table at start, or nil if the numbers there do not all
// lead to strings. Those must mostly follow a NUL; where strings have none, they must be far off.
func (s *scan) relativeTable(start, end uint64) (entries []Fixup) {
	const near, sample = 256, 4
	l, convincing := s.layout, 0
	for at := start; at+4 <= end; at += 4 {
		distance := int32(l.Order.Uint32(s.read(at, 4)))
		target := start + uint64(distance)
		section := l.Section(target)
		if distance == 0 || section == nil || section.Kind != Constants || target-start <= at+4-start {
			break
		}
		text := s.read(target, min(sample, section.end()-target))
		if !isString(text, 0) && (!l.CountedStrings || textLength(text) == 0) {
			break
		}
		isText, isFar := textLength(text) > 0, distance < -near || distance > near
		if isText && (l.CountedStrings && isFar || target == section.Addr || s.read(target-1, 1)[0] == 0) {
			convincing++
		}
		entries = append(entries, Fixup{Addr: at, Target: target, Size: 4})
	}
	rest := start + 4*uint64(len(entries))
	if convincing < 2 || 2*convincing <= len(entries) || !isFiller(s.read(rest, min(end-rest, 2*sample))) {
		return nil
	}
	return entries
}
