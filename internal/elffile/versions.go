package elffile

import (
	"debug/elf"

	"bindiff/internal/paged"
	"bindiff/internal/part"
)

// VersionHidden marks, in an entry of Versions.Indexes, a version that is not the default.
const VersionHidden = 0x8000

// Versions holds the symbol version tables (LSB, "Symbol Versioning"). Off fields count from the
// start of their table.
type Versions struct {
	Indexes *Words // one for each dynamic symbol; empty if the file has no versions
	Defs    []VersionDef
	Needs   []VersionNeed
	// DefsExtent and NeedsExtent are the bytes of the two lists.
	DefsExtent, NeedsExtent part.Extent
	// Err says what could not be read.
	Err error

	byIndex map[uint16]Version
	budget  int64
}

// VersionDef is a version that the file defines. Its first name is its own, the rest its parents'.
type VersionDef struct {
	Off                           int64
	Revision, Flags, Index, Count uint16
	Hash                          uint32
	Names                         []VersionName
}

// VersionNeed lists the versions that the file needs from another.
type VersionNeed struct {
	Off             int64
	Revision, Count uint16
	File            string
	Names           []VersionName
}

// VersionName is an auxiliary entry. In a definition it has only Off and Name.
type VersionName struct {
	Off          int64
	Name         string
	Hash         uint32
	Flags, Index uint16
}

// Version is the version of one dynamic symbol.
type Version struct {
	Name   string // empty for a symbol without a version
	File   string // where a needed version comes from
	Index  uint16
	Needed bool // it is another file's version
	Hidden bool
}

// Versions returns the version tables. It is never nil.
func (f *File) Versions() *Versions { return f.versions() }

// Of returns the version of dynamic symbol i.
func (v *Versions) Of(i int) Version {
	entry := uint16(v.Indexes.At(i))
	version := v.byIndex[entry&^VersionHidden]
	version.Index, version.Hidden = entry&^VersionHidden, entry&VersionHidden != 0
	return version
}

// Extents lists the bytes of the three tables.
func (v *Versions) Extents() []part.Extent {
	return []part.Extent{v.Indexes.Extent, v.DefsExtent, v.NeedsExtent}
}

// versionBudget bounds the memory of the lists. Indexes have 15 bits, so real files are far below.
const versionBudget = 16 << 20

func (f *File) readVersions() *Versions {
	v := &Versions{byIndex: map[uint16]Version{}, budget: versionBudget}
	indexes := f.versionList(v, elf.SHT_GNU_VERSYM, elf.DT_VERSYM, elf.DT_NULL).space
	if symbols := f.DynamicSymbols(); len(f.Sections) == 0 && symbols != nil {
		indexes.Len = min(indexes.Len, 2*int64(symbols.Len()))
	}
	v.Indexes = f.Words(indexes, 2)
	v.DefsExtent = f.versionList(v, elf.SHT_GNU_VERDEF, elf.DT_VERDEF, elf.DT_VERDEFNUM).readDefs()
	v.NeedsExtent = f.versionList(v, elf.SHT_GNU_VERNEED, elf.DT_VERNEED, elf.DT_VERNEEDNUM).readNeeds()
	return v
}

// versionList reads one of the linked lists of versions.
type versionList struct {
	*Versions
	f     *File
	space part.Extent
	pages *paged.Blob
	names *Strings
	count uint64
	used  int64
}

func (f *File) versionList(v *Versions, typ elf.SectionType, addrTag, countTag elf.DynTag) *versionList {
	l := &versionList{Versions: v, f: f}
	if s := f.SectionByType(typ); s != nil {
		l.space, l.names, l.count = s.Extent, f.Strings(s.Link), uint64(s.Info)
	} else if d := f.Dynamic(); len(f.Sections) == 0 && d != nil {
		l.space, _ = d.Locate(addrTag)
		l.count, _ = d.Value(countTag)
		l.names = d.Strings
	}
	l.pages = f.pages(l.space)
	return l
}

// walk visits up to count entries of the given size, each of which ends with the distance to the next.
func (l *versionList) walk(off int64, count uint64, size int64, visit func(off int64, c *cursor)) {
	for ; count > 0 && l.Err == nil; count-- {
		if l.budget -= 64; l.budget < 0 || off+size > l.space.Len {
			l.Err = Problem{l.space.Off + off, "a list of symbol versions runs past its end"}
			return
		}
		l.used = max(l.used, off+size)
		c := cursor{l.f, l.pages.Range(off, size)}
		visit(off, &c)
		next := c.u32()
		if next == 0 {
			return
		}
		off += int64(next)
	}
}

func (l *versionList) name(off uint32) string {
	name := l.names.String(uint64(off))
	l.budget -= int64(len(name))
	return name
}

func (l *versionList) readDefs() part.Extent {
	l.walk(0, l.count, 20, func(off int64, c *cursor) {
		def := VersionDef{Off: off, Revision: c.u16(), Flags: c.u16(), Index: c.u16(), Count: c.u16(), Hash: c.u32()}
		l.walk(off+int64(c.u32()), uint64(def.Count), 8, func(off int64, c *cursor) {
			def.Names = append(def.Names, VersionName{Off: off, Name: l.name(c.u32())})
		})
		if len(def.Names) > 0 && elf.DynamicVersionFlag(def.Flags)&elf.VER_FLG_BASE == 0 {
			l.byIndex[def.Index] = Version{Name: def.Names[0].Name}
		}
		l.Defs = append(l.Defs, def)
	})
	return part.Extent{Off: l.space.Off, Len: l.used}
}

func (l *versionList) readNeeds() part.Extent {
	l.walk(0, l.count, 16, func(off int64, c *cursor) {
		need := VersionNeed{Off: off, Revision: c.u16(), Count: c.u16(), File: l.name(c.u32())}
		l.walk(off+int64(c.u32()), uint64(need.Count), 16, func(off int64, c *cursor) {
			name := VersionName{Off: off, Hash: c.u32(), Flags: c.u16(), Index: c.u16(), Name: l.name(c.u32())}
			need.Names = append(need.Names, name)
			l.byIndex[name.Index&^VersionHidden] = Version{Name: name.Name, File: need.File, Needed: true}
		})
		l.Needs = append(l.Needs, need)
	})
	return part.Extent{Off: l.space.Off, Len: l.used}
}
