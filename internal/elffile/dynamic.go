package elffile

import (
	"debug/elf"
	"sync"

	"bindiff/internal/part"
)

// Dyn is an entry of the dynamic table.
type Dyn struct {
	Tag elf.DynTag
	Val uint64
}

// Dynamic is the dynamic table, up to and including its first DT_NULL.
type Dynamic struct {
	table
	// Space is the whole section or segment, with the spare entries after DT_NULL.
	Space   part.Extent
	Strings *Strings
	f       *File
	symbols func() *Symbols
}

// Dynamic returns the dynamic table, or nil if the file has none.
func (f *File) Dynamic() *Dynamic { return f.dynamic() }

func (f *File) readDynamic() *Dynamic {
	d, section := &Dynamic{f: f}, f.SectionByType(elf.SHT_DYNAMIC)
	if section != nil {
		d.Space = section.Extent
	} else if p := f.ProgByType(elf.PT_DYNAMIC); p != nil && f.Section(".dynamic") == nil {
		d.Space = p.Extent
	}
	d.table = f.table(d.Space, 2*f.WordSize())
	if d.Len() == 0 {
		return nil
	}
	for i := range d.Len() {
		if d.At(i).Tag == elf.DT_NULL {
			d.Extent.Len = int64(i+1) * d.EntrySize
			break
		}
	}
	if section != nil && section.Link != 0 {
		d.Strings = f.Strings(section.Link)
	} else {
		d.Strings = f.stringsIn(d.sized(elf.DT_STRTAB, elf.DT_STRSZ))
	}
	d.symbols = sync.OnceValue(d.readSymbols)
	return d
}

// At returns entry i, which must exist.
func (d *Dynamic) At(i int) Dyn {
	c := cursor{d.f, d.entry(i)}
	return Dyn{elf.DynTag(c.word()), c.word()}
}

// Value returns the value of the first entry with the tag.
func (d *Dynamic) Value(tag elf.DynTag) (uint64, bool) {
	for i := range d.Len() {
		if entry := d.At(i); entry.Tag == tag {
			return entry.Val, true
		}
	}
	return 0, false
}

// Locate returns the file's bytes from the address in the tag's entry to the end of its segment.
func (d *Dynamic) Locate(tag elf.DynTag) (part.Extent, bool) {
	if addr, ok := d.Value(tag); ok {
		return d.f.Locate(addr)
	}
	return part.Extent{}, false
}

// sized returns the bytes that a pair of address and size entries describes.
func (d *Dynamic) sized(addrTag, sizeTag elf.DynTag) part.Extent {
	at, _ := d.Locate(addrTag)
	size, _ := d.Value(sizeTag)
	at.Len = min(at.Len, saturate(size))
	return at
}

// Hash is a System V or GNU symbol hash table.
type Hash struct {
	Extent          part.Extent
	Buckets, Chains *Words
	FirstSymbol     uint32 // the symbol that Chains starts at; 0 in a System V table
}

// carve splits off the first count integers of rest, as far as it has them.
func (f *File) carve(rest *part.Extent, count uint64, size int64) *Words {
	n := min(saturate(count), rest.Len/size) * size
	words := f.Words(part.Extent{Off: rest.Off, Len: n}, size)
	rest.Off, rest.Len = rest.Off+n, rest.Len-n
	return words
}

// Hash returns the DT_HASH table, or nil.
func (d *Dynamic) Hash() *Hash {
	rest, ok := d.Locate(elf.DT_HASH)
	if !ok {
		return nil
	}
	f, start, size := d.f, rest.Off, int64(4)
	if f.Is64 && (f.Machine == elf.EM_S390 || f.Machine == elf.EM_ALPHA) {
		size = 8
	}
	header := f.carve(&rest, 2, size)
	h := &Hash{Buckets: f.carve(&rest, header.At(0), size), Chains: f.carve(&rest, header.At(1), size)}
	h.Extent = part.Extent{Off: start, Len: rest.Off - start}
	return h
}

// GNUHash returns the DT_GNU_HASH table, or nil.
func (d *Dynamic) GNUHash() *Hash {
	rest, ok := d.Locate(elf.DT_GNU_HASH)
	if !ok {
		return nil
	}
	f, start := d.f, rest.Off
	header := f.carve(&rest, 4, 4)
	f.carve(&rest, header.At(2), f.WordSize()) // the Bloom filter
	h := &Hash{FirstSymbol: uint32(header.At(1)), Buckets: f.carve(&rest, header.At(0), 4)}
	var last uint64
	for i := range h.Buckets.Len() {
		last = max(last, h.Buckets.At(i))
	}
	// The table ends with the chain that starts last; a set low bit ends a chain.
	count := 0
	if last != 0 && last >= uint64(h.FirstSymbol) {
		chains := f.Words(rest, 4)
		for count = int(last-uint64(h.FirstSymbol)) + 1; count < chains.Len() && chains.At(count-1)&1 == 0; {
			count++
		}
	}
	h.Chains = f.carve(&rest, uint64(count), 4)
	h.Extent = part.Extent{Off: start, Len: rest.Off - start}
	return h
}
