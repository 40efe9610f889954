package dwarf

import (
	"debug/dwarf"
	"slices"

	"github.com/zeebo/xxh3"
)

// identities gives each entry of a unit a hash that stands for it in references. It is made from
// the entry's tag, name and parents, so it survives changes elsewhere, and it is unique within
// the unit, so a reference that leads to another entry differs.
type identities struct {
	offsets []uint32 // from the start of the unit
	ends    []uint32 // where the next sibling is
	hashes  []uint64
	// links is set in a regrouped file, where a hash is of the names alone: see linkedIdentity.
	links map[int]value
}

const (
	maxCachedEntries = 1 << 20
	maxLinks         = 6 // followed from a nameless entry: const, pointer, const, pointer, name
)

func (ids *identities) weight() int { return len(ids.offsets) + 1 }

// find returns the number of the entry at an offset of the unit.
func (ids *identities) find(off uint64) (int, bool) {
	i, ok := slices.BinarySearch(ids.offsets, uint32(off))
	return i, ok && off>>32 == 0
}

// label returns the values that tell an entry from its siblings: its name, or else the reference
// that it takes its meaning from.
func (e *entry) label() (name, link *value) {
	for i := range e.values {
		switch v := &e.values[i]; v.attr {
		case dwarf.AttrLinkageName, attrMIPSLinkageName:
			return v, nil
		case dwarf.AttrName:
			name = v
		case dwarf.AttrAbstractOrigin, dwarf.AttrSpecification, dwarf.AttrImport:
			link = v
		case dwarf.AttrType:
			if link == nil {
				link = v
			}
		}
	}
	if name != nil {
		return name, nil
	}
	return nil, link
}

// identify reads the entries that can be read, and gives them their identities.
func (u *unit) identify() *identities {
	type draft struct {
		parent int32
		link   uint32 // the offset of the entry that a nameless one refers to, or 0
		own    uint64 // of its own and its parents' tags and names
	}
	estimate := min((u.end-u.first)/12, maxCachedEntries)
	ids := &identities{offsets: make([]uint32, 0, estimate), ends: make([]uint32, 0, estimate)}
	drafts := make([]draft, 0, estimate)
	if u.file.regrouped {
		ids.links = map[int]value{}
	}
	parent := int32(-1)
	for r := u.entriesFrom(u.first); r.next(); {
		if r.abbreviation == nil {
			if parent >= 0 {
				ids.ends[parent], parent = uint32(r.pos()-u.start), drafts[parent].parent
			}
			continue
		}
		d := draft{parent: parent}
		if parent >= 0 { // the root's name is a path, and its tag changes when dwz moves an entry
			d.own = mix(drafts[parent].own, uint64(r.tag))
			name, link := r.label()
			if text := u.text(&r.reader, name); !holdsPath(text) {
				d.own = xxh3.HashSeed(text, d.own)
			}
			switch {
			case link == nil:
			case ids.links != nil:
				ids.links[len(drafts)] = *link
			case link.class == reference:
				d.link = uint32(link.n)
			default:
				d.own = mix(d.own, u.glance(link))
			}
		}
		if r.children {
			parent = int32(len(drafts))
		}
		drafts = append(drafts, d)
		ids.offsets, ids.ends = append(ids.offsets, uint32(r.off-u.start)), append(ids.ends, uint32(r.pos()-u.start))
	}
	ids.hashes = make([]uint64, len(drafts))
	taken := newHashSet(len(drafts))
	for i, d := range drafts {
		hash := d.own
		if ids.links != nil {
			ids.hashes[i] = hash
			continue
		}
		if d.parent >= 0 {
			hash = mix(hash, ids.hashes[d.parent])
		}
		for hops := 0; d.link != 0 && hops < maxLinks; hops++ {
			target, ok := ids.find(uint64(d.link))
			if !ok {
				break
			}
			d = drafts[target]
			hash = mix(hash, d.own)
		}
		ids.hashes[i] = mix(hash, taken.count(hash))
	}
	return ids
}

// glance hashes the tag and name of the entry that a reference to another unit leads to.
func (u *unit) glance(v *value) uint64 {
	if v.class == signature {
		return v.n
	}
	target, off := u.resolve(v)
	if target == nil {
		return 0
	}
	r := target.entriesFrom(target.start + int64(off))
	if !r.next() || r.abbreviation == nil {
		return 0
	}
	name, _ := r.label()
	if text := target.text(&r.reader, name); !holdsPath(text) {
		return xxh3.HashSeed(text, uint64(r.tag))
	}
	return uint64(r.tag)
}

// resolve returns the unit that a reference leads to and the offset in it, or nil.
func (u *unit) resolve(v *value) (*unit, uint64) {
	var target *unit
	switch {
	case v.class == reference && v.n < uint64(u.end-u.start):
		return u, v.n
	case v.class == farReference:
		target = u.file.unitAt(v.n)
	case v.class == altReference && u.file.alt != nil:
		target = u.file.alt.unitAt(v.n)
	}
	if target == nil {
		return nil, 0
	}
	return target, v.n - uint64(target.start)
}

// sharedIdentities is identify for a unit that others refer to.
func (u *unit) sharedIdentities() *identities {
	return u.file.identities.get(u, func() *identities {
		u.file.budget.Add(u.start - u.end)
		return u.identify()
	})
}

// A hashSet counts hashes in an open-addressed table, which is several times faster than a map.
type hashSet []struct{ hash, count uint64 }

func newHashSet(n int) hashSet { return make(hashSet, n+n/2+1) }

// count adds a hash, and returns how often it was added before.
func (s hashSet) count(hash uint64) uint64 {
	i := int(hash >> 32 * uint64(len(s)) >> 32)
	for s[i].count != 0 && s[i].hash != hash {
		if i++; i == len(s) {
			i = 0
		}
	}
	s[i].hash = hash
	s[i].count++
	return s[i].count - 1
}
