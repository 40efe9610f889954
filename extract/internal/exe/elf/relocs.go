package elf

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// A relocKind is what the name of a relocation type says about it. The processor supplements name
// them alike, which spares a table for each machine.
type relocKind struct {
	size     uint8 // of the field, if it is a plain integer; else 0
	base     bool  // the load address is added: RELATIVE
	slot     bool  // the field's old content is no addend
	relative bool
	lead     uint64 // how far into its instruction the field lies, which the addend makes up for
}

// relocName names a type of relocation. MIPS64 packs up to three into one, which apply in turn.
func relocName(machine elf.Machine, typ uint32) string {
	if machine == elf.EM_MIPS && typ > 0xff {
		return elftext.RelocType(machine, typ&0xff) + "/" + relocName(machine, typ>>8)
	}
	return elftext.RelocType(machine, typ)
}

func (p *loader) relocKind(typ uint32) relocKind {
	name := relocName(p.Machine, typ)
	first, _, _ := strings.Cut(name, "/")
	_, last, _ := strings.Cut(strings.TrimPrefix(strings.Replace(first, "X86_64", "X86", 1), "R_"), "_")
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(last, w) })
	}
	kind := relocKind{base: has("RELATIVE"), slot: has("_SLOT", "GLOB_DAT", "COPY"), relative: has("PC", "PLT32", "PREL32", "PREL64", "REL32", "GOTTPOFF", "TLSGD", "TLSLD")}
	switch {
	case has("NONE", "COPY", "DESC_CALL"):
	case !p.isUnplaced():
		kind.size = uint8(p.File.WordSize())
	case strings.HasSuffix(name, "/R_MIPS_64"), slices.Contains([]string{"64", "ABS64", "PREL64", "PC64", "ADDR64", "REL64"}, last):
		kind.size = 8
	case slices.Contains([]string{"32", "ABS32", "PREL32", "REL32", "ADDR32", "PC32", "TARGET1", "TARGET2", "GPREL32", "GOT_PREL", "BASE_PREL", "PREL31"}, last),
		(p.Machine == elf.EM_X86_64 || p.Machine == elf.EM_386) && !has("8", "16", "64"):
		kind.size = 4
	}
	if p.Machine == elf.EM_S390 && (has("DBL") || strings.HasSuffix(last, "ENT")) {
		kind.lead = cmp.Or(map[string]uint64{"PC12DBL": 1, "PLT12DBL": 1, "PC24DBL": 3, "PLT24DBL": 3}[last], 2)
	}
	return kind
}

// addFixups turns the relocations into fixups, and returns those that no function or object holds.
func (p *loader) addFixups(relocs []bool) *looseRelocs {
	kinds := map[uint32]relocKind{}
	loose := &looseRelocs{loader: p}
	p.FixupName = func(typ uint32) string {
		if typ == 0 {
			return ""
		}
		return relocName(p.Machine, typ)
	}
	room := 0
	for _, table := range p.RelocTables() {
		room += table.Len()
	}
	p.Fixups = slices.Grow(p.Fixups, room)
	for _, table := range p.RelocTables() {
		var base uint64
		if table.Section != nil && !relocs[table.Section.Index] {
			continue
		}
		if p.isUnplaced() && table.Section != nil && int(table.Section.Info) < len(p.addresses) {
			base = p.addresses[table.Section.Info]
		} else if table.Section != nil && !table.Section.Has(elf.SHF_ALLOC) {
			continue // kept by --emit-relocs, and already applied
		}
		var holder *program.Section
		var pushed uint32
		for r := range table.All() {
			kind, known := kinds[r.Type]
			if table.Type == elffile.SectionRELR {
				kind = relocKind{size: uint8(p.File.WordSize()), base: true}
			} else if !known {
				kind = p.relocKind(r.Type)
				kinds[r.Type] = kind
			}
			if p.Machine == elf.EM_MIPS && elf.R_MIPS(r.Type&0xff) == elf.R_MIPS_REL32 && r.Symbol == 0 {
				kind.base = true // MIPS has no type of its own for RELATIVE
			}
			addr := base + r.Offset
			if holder == nil || addr-holder.Addr >= holder.Size {
				holder = p.Section(addr)
			}
			fixup := p.fixup(table, r, kind, addr)
			if fixup.Pushed, pushed = pushed, pushed+1; p.Machine == elf.EM_386 {
				fixup.Pushed *= 8 // the size of an entry
			}
			if holder == nil || holder.Kind == program.Opaque && !p.isUnwind(&section{Name: holder.Name}) && !strings.HasPrefix(holder.Name, ".ARM.exidx") {
				loose.fixups = append(loose.fixups, fixup)
				p.Targets = append(p.Targets, addr)
			}
			p.Fixups = append(p.Fixups, fixup)
		}
	}
	p.addReservedSlots()
	p.addMIPSSlots()
	p.SortFixups()
	return loose
}

func (p *loader) fixup(table *elffile.Relocs, r elffile.Reloc, kind relocKind, addr uint64) program.Fixup {
	fixup := program.Fixup{Addr: addr, Target: uint64(r.Addend) - kind.lead, Type: r.Type, Size: kind.size, Relative: kind.relative}
	switch {
	case table.Type == elf.SHT_RELA || kind.slot:
		p.noteOverwritten(&fixup, r.Addend)
	case kind.base:
		fixup.Target = p.Load(addr, kind.size)
	default:
		fixup.Target = p.LoadSigned(addr, kind.size)
	}
	if kind.base {
		fixup.Type = 0 // packed or not, it is a plain pointer
		return fixup
	}
	symbols := table.Symbols()
	if r.Symbol == 0 || symbols == nil || int(r.Symbol) >= symbols.Len() {
		fixup.Number = true
	} else if s := symbols.At(int(r.Symbol)); s.Section != 0 && s.Bind() == elf.STB_LOCAL && (p.isUnplaced() || s.Type() != elf.STT_TLS) {
		fixup.Target += p.address(s)
	} else if symbols.Dynamic {
		fixup.Import = p.dynamicNames + s.NameOff
	} else {
		fixup.Import = p.staticNames + s.NameOff
	}
	return fixup
}

// addReservedSlots blanks the first slot of an offset table, where linkers note the address of the
// dynamic table, or on ppc64 that of the TOC, without a relocation.
func (p *loader) addReservedSlots() {
	reserved := p.Dynamic() != nil || p.Machine == elf.EM_PPC64
	for _, s := range p.Sections {
		if s.Kind == program.Slots && reserved && !slices.ContainsFunc(p.Fixups, func(f program.Fixup) bool { return f.Addr == s.Addr }) {
			p.Fixups = append(p.Fixups, program.Fixup{Addr: s.Addr, Size: uint8(p.File.WordSize()), Number: true})
		}
	}
}

// addMIPSSlots marks the slots of the offset table on MIPS, which the loader fills in without
// relocations: first those for the file's own addresses, and then one for each of the last symbols.
func (p *loader) addMIPSSlots() {
	dynamic, symbols := p.Dynamic(), p.DynamicSymbols()
	if p.Machine != elf.EM_MIPS || dynamic == nil || symbols == nil {
		return
	}
	const reserved = 2 // for the loader's own use
	start, _ := dynamic.Value(elf.DT_PLTGOT)
	own, _ := dynamic.Value(elf.DT_MIPS_LOCAL_GOTNO)
	firstSymbol, _ := dynamic.Value(elf.DT_MIPS_GOTSYM)
	size := uint64(p.File.WordSize())
	for i := uint64(reserved); i < uint64(p.Program.Locate(start).Len)/size; i++ {
		fixup := program.Fixup{Addr: start + i*size, Size: uint8(size)}
		if i < own {
			fixup.Target = p.Load(fixup.Addr, fixup.Size)
		} else if index := firstSymbol + i - own; index < uint64(symbols.Len()) {
			fixup.Import = p.dynamicNames + symbols.At(int(index)).NameOff
		} else {
			return
		}
		p.Fixups = append(p.Fixups, fixup)
	}
}

// looseRelocs is the relocations of places that are not shown as code or data, such as copied objects.
type looseRelocs struct {
	*loader
	fixups []program.Fixup
}

func (l *looseRelocs) table(layout *program.Layout) part.Table {
	describe := func(i int) (text string, refs []part.Ref) {
		f := l.fixups[i]
		text, refs = cmp.Or(layout.FixupName(f.Type), "pointer"), []part.Ref{layout.Ref(f.Addr)}
		if f.Import == 0 && !f.Number {
			return text, append(refs, layout.Ref(f.Target))
		}
		if f.Import != 0 {
			text += " " + elftext.Demangle(l.SymbolName(f.Import))
		}
		return fmt.Sprintf("%s%+#x", text, int64(f.Target)), refs
	}
	return part.Table{
		Key: "relocations", Noun: "relocation", Role: part.Linking, Command: "readelf --wide --relocs {}", Len: len(l.fixups),
		Record: func(i int) part.Record {
			text, refs := describe(i)
			return part.Record{Digest: xxh3.HashString(text), Place: l.fixups[i].Addr, Refs: refs}
		},
		Rows: func(i int, name func(part.Ref) string) part.Rows {
			text, refs := describe(i)
			if len(refs) > 1 {
				text += " " + name(refs[1])
			}
			return part.RowsOf(part.Row{Text: text + " at " + name(refs[0])})
		},
	}
}
