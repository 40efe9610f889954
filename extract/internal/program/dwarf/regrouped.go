package dwarf

import (
	"cmp"
	"debug/dwarf"
	"maps"
	"slices"
	"strconv"

	"bindiff/internal/part"
)

// dwz moves the entries that several units have into partial units, and those that several files
// have into a supplementary file. What it can move depends on the paths of the sources, so two builds
// of one program end up with other groups. This file undoes the grouping: a unit keeps the entries
// that have an address, and all others make one set for the file, wherever they lie.

// A movable is an entry that dwz may move, with all below it.
type movable struct {
	key, digest uint64
	unit        *unit
	number      int
}

// regroupedTree is tree for a regrouped file. It prints only what has to stay in the unit.
func (w *walk) regroupedTree(number int) int {
	switch imported := w.r.find(dwarf.AttrImport); {
	case w.r.tag == dwarf.TagImportedUnit && imported != nil:
		if target, _ := w.resolve(imported); target != nil {
			w.imports = append(w.imports, target)
		}
		return number + 1
	case w.r.tag == dwarf.TagNamespace || w.r.tag == dwarf.TagModule: // each group repeats it, and identities hold its name
		w.text(&w.r.reader, w.r.find(dwarf.AttrName))
		return number + 1
	case w.hasCode() || w.r.find(dwarf.AttrLocation) != nil || number >= len(w.ids.hashes):
		return w.tree(number)
	}
	var apart printer
	out, positions := w.out, w.positions
	w.out, w.p = &apart, &apart
	next := w.movableTree(number)
	w.out, w.p, w.positions = out, out, positions
	w.movable = append(w.movable, movable{w.ids.hashes[number], apart.sum(), w.unit, number})
	return next
}

// movableTree is tree with the line of the declaration first. Its file is only a number in one unit's table.
func (w *walk) movableTree(number int) int {
	if line := w.r.find(dwarf.AttrDeclLine); line != nil {
		w.p.word("line ")
		w.p.number(line.n)
		w.p.word(": ")
	}
	return w.tree(number)
}

// linkedIdentity returns the identity of an entry. In a regrouped file, the entries from which a
// nameless one takes its meaning may lie in any unit, and so are followed only here.
func (w *walk) linkedIdentity(u *unit, ids *identities, number int) uint64 {
	hash := ids.hashes[number]
	for range maxLinks {
		link, found := ids.links[number]
		if !found {
			break
		}
		target, off := u.resolve(&link)
		u, ids = target, w.identitiesOf(target)
		if number, found = ids.find(off); !found || u == nil {
			break
		}
		hash = mix(hash, ids.hashes[number])
	}
	return hash
}

// firstFunction names the first code in the rest of a unit, which no regrouping takes away.
func (u *unit) firstFunction(r *entryReader) string {
	for r.next() {
		if r.abbreviation == nil || r.tag != dwarf.TagSubprogram {
			continue
		}
		if start := r.find(dwarf.AttrLowpc); start != nil {
			if at := u.file.symbols.find(u.address(&r.reader, start)); at != nil {
				return u.file.symbols.name(at)
			}
		}
	}
	return ""
}

// sharedEntries lists, once each, the movable entries of the whole units and of all that they import.
// It is empty if some are not at hand, and for the supplementary file itself: its entries are
// compared with each file that imports them.
func (f *file) sharedEntries(key string, whole []*unit) part.Table {
	var all []movable
	seen := map[*unit]bool{}
	for next := whole; len(next) > 0 && f.regrouped && !f.incomplete; {
		var imported []*unit
		for _, u := range next {
			all = append(all, u.movable...)
			for _, target := range u.imports {
				if !seen[target] {
					seen[target], imported = true, append(imported, target)
				}
			}
		}
		f.src.env.Each(len(imported), func(i int) {
			if imported[i].file != f {
				imported[i].summarize()
			}
		})
		next = imported
	}
	slices.SortStableFunc(all, func(a, b movable) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.digest, b.digest)) })
	all = slices.CompactFunc(all, func(a, b movable) bool { return a.key == b.key && a.digest == b.digest })
	return part.Table{
		Key: key, Noun: "entry", Role: part.DebugInfo, Len: len(all),
		Record: func(i int) part.Record {
			return part.Record{Key: strconv.FormatUint(all[i].key, 36), Digest: all[i].digest}
		},
		Rows: func(i int, _ func(part.Ref) string) part.Rows { return rowsOf(all[i].print) },
	}
}

func (m movable) print(p *printer) {
	ids := m.unit.sharedIdentities()
	if w := m.unit.walkFrom(m.unit.start+int64(ids.offsets[m.number]), ids, p); w.r.next() {
		w.movableTree(m.number)
	}
}

// sharedDirectories lists the build directories of a supplementary file, which has no whole unit to show them.
func (f *file) sharedDirectories(whole []*unit) (records []record) {
	if len(whole) > 0 {
		return nil
	}
	dirs := map[string]bool{}
	for _, u := range f.units {
		dirs[u.directory] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		write := func(p *printer) {
			p.field([]byte(dir), part.BuildPath)
			p.end()
		}
		if dir != "" {
			records = append(records, record{digest: digestOf(write), write: write})
		}
	}
	return records
}
