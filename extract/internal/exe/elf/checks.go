package elf

import (
	"debug/elf"
	"fmt"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// checked is the entry of a table that only indexes others. It folds if it agrees with them.
func (f *file) checked(name string, e part.Extent, agrees bool) entry {
	if agrees {
		return entry{row: part.Keyed(name).Mark(part.Derived, name+": correct")}
	}
	return entry{row: part.Keyed(name).Mark(part.BadChecksum, fmt.Sprintf("%s: does not match what it indexes (XXH3 %016x)", name, f.hash(e)))}
}

func (f *file) hashChecks(dynamic *elffile.Dynamic, symbols *elffile.Symbols) part.Table {
	var entries []entry
	if dynamic != nil {
		if hash := dynamic.Hash(); hash != nil {
			entries = append(entries, f.checked(".hash", hash.Extent, isSysVHashOf(hash, symbols)))
		}
		if hash := dynamic.GNUHash(); hash != nil {
			entries = append(entries, f.checked(".gnu.hash", hash.Extent, f.isGNUHashOf(hash, symbols)))
		}
	}
	return listed(part.Table{Key: "hash tables", Noun: "hash table", Command: "readelf --wide --decompress --hex-dump=.gnu.hash {}"}, entries)
}

// sysvHash is the function of the gABI's "Hash Table".
func sysvHash(name []byte) (h uint32) {
	for _, b := range name {
		h = h<<4 + uint32(b)
		h = (h ^ h>>24&0xf0) & 0x0fffffff
	}
	return h
}

// isSysVHashOf reports whether the chains hold each global symbol once, in its own bucket.
func isSysVHashOf(hash *elffile.Hash, symbols *elffile.Symbols) bool {
	seen, hashes := make([]bool, symbols.Len()), make([]uint32, symbols.Len())
	for i := range hashes { // in the order of the file, which the chains are not
		hashes[i] = sysvHash(symbols.NameBytes(symbols.At(i)))
	}
	for bucket := range hash.Buckets.Len() {
		for i := hash.Buckets.At(bucket); i != 0; i = hash.Chains.At(int(i)) {
			if i >= uint64(len(seen)) || seen[i] || int(hashes[i])%hash.Buckets.Len() != bucket {
				return false
			}
			seen[i] = true
		}
	}
	for i, found := range seen {
		// SPARC's symbols for the registers that a program uses are global, but have no names to look up.
		if s := symbols.At(i); !found && (hash.Chains.At(i) != 0 || s.Bind() != elf.STB_LOCAL && s.NameOff != 0) {
			return false
		}
	}
	return true
}

// isGNUHashOf rebuilds a GNU hash table from its header and the symbols, and reports whether it is equal.
func (f *file) isGNUHashOf(hash *elffile.Hash, symbols *elffile.Symbols) bool {
	const header = 16
	head := f.Words(part.Extent{Off: hash.Extent.Off, Len: header}, 4)
	stored := f.Words(part.Extent{Off: hash.Extent.Off + header, Len: int64(head.At(2)) * f.WordSize()}, f.WordSize())
	if stored.Len() == 0 || hash.Buckets.Len() == 0 {
		return false
	}
	bloom, buckets, bits := make([]uint64, stored.Len()), make([]uint64, hash.Buckets.Len()), uint32(f.WordSize())*8
	last := -1
	for k := range hash.Chains.Len() {
		i, h := int(hash.FirstSymbol)+k, uint32(5381)
		for _, b := range symbols.NameBytes(symbols.At(i)) {
			h = h*33 + uint32(b)
		}
		bloom[int(h/bits)%len(bloom)] |= 1<<(h%bits) | 1<<(h>>head.At(3)%bits)
		bucket := int(h % uint32(len(buckets)))
		if starts := k == 0 || hash.Chains.At(k-1)&1 == 1; uint32(hash.Chains.At(k))|1 != h|1 || starts != (bucket != last) {
			return false
		} else if starts {
			buckets[bucket] = uint64(i)
		}
		last = bucket
	}
	return holds(stored, bloom) && holds(hash.Buckets, buckets)
}

func holds(words *elffile.Words, want []uint64) bool {
	for i, w := range want {
		if words.At(i) != w {
			return false
		}
	}
	return true
}
