package program

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program/arch"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// Tables returns the program's records. They must be the first tables of their part.Records, since
// references count tables from 0.
func (l *Layout) Tables() []part.Table {
	const objdump, hexDump = "objdump --line-numbers --disassemble --demangle --reloc --no-show-raw-insn --section=.text {}",
		"readelf --wide --decompress --hex-dump="
	tables := []part.Table{
		functions: {
			Key: "functions", Noun: "function", Role: part.Code, Reordered: part.CodeOrder, Display: part.Separate,
			Unit: pick(l.Arch.Decodes(), part.Instruction, "word"), Identity: part.ByLikeness, Command: objdump,
		},
		stubs:       {Key: "import stubs", Noun: "import stub", Role: part.Code, Command: objdump},
		jumpTables:  {Key: "jump tables", Noun: "jump table", Role: part.Code, Identity: part.ByOwner, Command: hexDump + ".rodata {}"},
		texts:       {Key: "strings", Noun: "string", Identity: part.ByValue, Command: "strings --all --bytes=8 {}"},
		constants:   {Key: "read-only data", Noun: "constant", Identity: part.ByValueOrLikeness, Command: hexDump + ".rodata {}"},
		variables:   {Key: "data", Noun: "variable", Identity: part.ByLikeness, Reordered: part.CodeOrder, Command: hexDump + ".data {}"},
		lists:       {Key: "ordered lists", Noun: "list entry", Identity: part.ByLikeness, Reordered: part.CodeOrder, Command: hexDump + ".init_array {}"},
		slots:       {Key: "offset table", Noun: "table slot", Role: part.Linking, Command: "readelf --wide --relocs {}"},
		descriptors: {Key: "kernel descriptors", Noun: "kernel", Unit: "field", Role: part.Code, Display: part.Separate},
		places:      {Key: "places", Noun: "place", Display: part.Never, Identity: part.ByLikeness},
	}
	tables[stubs].Origin, tables[slots].Origin = part.FromLinker, part.FromLinker
	if !l.Arch.ByteCoded { // such code reaches several objects from one address, by offsets that are not references
		tables[constants].Reordered = part.CodeOrder
	}
	if l.Arch.GPU {
		tables[functions].Key, tables[functions].Noun = "kernels", "kernel"
	}
	for t := range tables {
		at := func(i int) *piece { return &l.pieces[l.tables[t][i]] }
		tables[t].Len = len(l.tables[t])
		tables[t].Record = func(i int) part.Record { return l.record(at(i)) }
		tables[t].Title = func(i int) string { return l.title(at(i)) }
		tables[t].Name = func(i int) string { return l.name(at(i)) }
		tables[t].Rows = func(i int, name func(part.Ref) string) part.Rows {
			return part.Lazy(func() ([]part.Row, error) { return l.rows(at(i), name), nil })
		}
	}
	if l.SourceAt != nil {
		tables[functions].Source = func(i, row int) (string, int) { return l.sourceOf(&l.pieces[l.tables[functions][i]], row) }
	}
	return tables
}

// NameAt returns the symbol name of the piece that starts at an address, or "".
func (l *Layout) NameAt(addr uint64) string {
	ref := l.Ref(addr)
	if ref.Table < 0 || ref.Offset != 0 {
		return ""
	}
	return l.SymbolName(l.pieces[l.tables[ref.Table][ref.Index]].name)
}

// IsFunction reports whether a reference is to the start of a function.
func IsFunction(ref part.Ref) bool { return ref.Table == functions && ref.Offset == 0 }

// load reads a piece, and finds and blanks its references.
func (s *scan) load(pc *piece, all bool) {
	l := s.layout
	s.addr, s.sites, s.data = pc.addr, s.sites[:0], s.data[:0]
	if pc.table == places {
		return
	}
	s.data = append(s.data, s.read(pc.addr, uint64(pc.size))...)
	fixups := l.FixupsIn(pc.addr, pc.addr+uint64(pc.size))
	switch {
	case pc.table == functions || pc.table == stubs:
		s.code.Stub, s.code.Relocated = pc.table == stubs, len(fixups) > 0
		s.instructions(l.archOf(pc), all)
	case pc.table == descriptors:
		s.descriptor()
	case pc.table == jumpTables && pc.form != usual && len(fixups) == 0:
		s.resolveCases(pc.form)
	case l.Absolute && pc.table != texts:
		l.pointers(pc.addr, s.data, func(at int, value uint64) {
			s.addPointer(arch.Guess, at, at+l.WordSize, value)
			clear(s.data[at : at+l.WordSize])
		})
	}
	if len(fixups) > 0 {
		s.applyFixups(pc, fixups)
	}
	if pc.table == stubs {
		s.blankStubIndex()
	}
	if l.CountedStrings && (pc.table == constants || pc.table == variables || pc.table == lists) {
		s.blankLengths()
	}
}

// blankLengths blanks each word that follows a pointer to a string and is that string's length.
func (s *scan) blankLengths() {
	l := s.layout
	for i := range s.sites {
		site := &s.sites[i]
		if int(site.End)+l.WordSize > len(s.data) || site.named() {
			continue
		}
		if ref := l.Ref(site.Target); ref.Table == texts && ref.Offset == 0 {
			text, length := &l.pieces[l.tables[texts][ref.Index]], s.data[site.End:][:l.WordSize]
			if site.counted = l.word(length) == uint64(text.size-pick[uint32](text.form == unended, 0, 1)); site.counted {
				clear(length)
				site.End += uint32(l.WordSize)
			}
		}
	}
}

// applyFixups adds a site for each fixup, in place of what the scan made of the unfilled field.
func (s *scan) applyFixups(pc *piece, fixups []Fixup) {
	inX86 := (pc.table == functions || pc.table == stubs) && s.layout.Arch.ByteCoded
	scanned := slices.Clone(s.sites)
	s.sites = s.sites[:0]
	for i := range fixups {
		f := &fixups[i]
		field := uint32(f.Addr - pc.addr)
		end := min(field+uint32(f.Size), pc.size)
		filled := site{Ref: arch.Ref{Target: f.Target, Start: field, Field: field, End: end}, fixup: f}
		for ; len(scanned) > 0 && scanned[0].Field <= field; scanned = scanned[1:] {
			if scanned[0].Field < field {
				s.sites = append(s.sites, scanned[0])
			} else if scanned[0].Kind != arch.Guess {
				filled.Kind, filled.End = scanned[0].Kind, pick(inX86, scanned[0].End, end)
			}
		}
		if f.Relative && inX86 {
			filled.Target += uint64(filled.End - field)
		} else if f.Relative && pc.form == distances {
			filled.Target -= uint64(field)
		}
		clear(s.data[field:end])
		s.sites = append(s.sites, filled)
	}
	s.sites = append(s.sites, scanned...)
}

// content is the loaded bytes that count: data without a size ends where alignment puts the next piece.
func (s *scan) content(pc *piece) []byte {
	if !pc.sized && pc.table > stubs {
		return bytes.TrimRight(s.data, "\x00")
	}
	return s.data
}

func (l *Layout) record(pc *piece) part.Record {
	s := l.borrow()
	defer l.scans.Put(s)
	s.load(pc, false)
	record := part.Record{Key: l.key(s, pc), Digest: xxh3.Hash(s.content(pc)), Place: pc.addr, Size: int64(pc.size)}
	if pc.table == jumpTables {
		record.Refs = append(record.Refs, l.Ref(l.owners[pc.addr]))
	}
	record.Refs = slices.Grow(record.Refs, len(s.sites))
	for i := range s.sites {
		site := &s.sites[i]
		record.Digest = Mix(record.Digest, uint64(site.Field)|pick[uint64](site.counted, 1<<32, 0))
		if site.fixup != nil {
			record.Digest = Mix(record.Digest, uint64(site.fixup.Type))
		}
		if site.named() {
			record.Digest = Mix(record.Digest, xxh3.HashString(l.imported(site)))
			continue
		}
		ref := l.Ref(site.Target)
		if ended := l.endedBy(ref, site.Target); ended != nil {
			ref.Literal = uint32(xxh3.HashString(ended.Name))
		} else if site.Kind == arch.Guess {
			ref.Literal = uint32(site.Target ^ site.Target>>32)
		}
		record.Refs = append(record.Refs, ref)
	}
	return record
}

// endedBy is endedAt for a reference, and quick for most.
func (l *Layout) endedBy(ref part.Ref, addr uint64) *Section {
	if ref.Table != places {
		return nil
	}
	if ended := l.endedAt(addr); ended != nil && ended.Kind == Variables {
		return ended
	}
	return nil
}

// Mix folds a value into a digest.
func Mix(digest, v uint64) uint64 {
	digest = (digest ^ v) * 0x9e3779b97f4a7c15
	return digest ^ digest>>31
}

// imported is the text of a target that is no address.
func (l *Layout) imported(s *site) string {
	switch {
	case s.fixup.Import == 0:
		return fmt.Sprintf("%#x", s.Target)
	case s.Target == 0:
		return l.SymbolName(s.fixup.Import)
	}
	return fmt.Sprintf("%s%+#x", l.SymbolName(s.fixup.Import), int64(s.Target))
}

// key names the piece that s has loaded. A slot is called after its import, and a stub after its slot.
func (l *Layout) key(s *scan, pc *piece) string {
	if pc.name != 0 {
		return l.SymbolName(pc.name)
	}
	if pc.table != slots && pc.table != stubs {
		return ""
	}
	for _, site := range s.sites {
		slot := pick(pc.table == slots, pc.addr, site.Target)
		if fixups := l.FixupsIn(slot, slot+1); len(fixups) > 0 && fixups[0].Import != 0 {
			return l.SymbolName(fixups[0].Import)
		}
	}
	return ""
}

// name is what references call a piece. That of a constant does not depend on its address.
func (l *Layout) name(pc *piece) string {
	if pc.table == descriptors {
		return elftext.Demangle(strings.TrimSuffix(l.SymbolName(pc.name), descriptorSuffix))
	}
	if pc.name != 0 {
		return elftext.Demangle(l.SymbolName(pc.name))
	}
	if pc.table == functions {
		return fmt.Sprintf("sub_%x", pc.addr)
	}
	s := l.borrow()
	defer l.scans.Put(s)
	s.load(pc, false)
	section := l.Section(pc.addr)
	switch key := l.key(s, pc); {
	case key != "":
		return elftext.Demangle(key) + pick(pc.table == stubs, "@plt", "@got")
	case pc.table == texts:
		return quote(s.content(pc))
	case pc.table == jumpTables:
		return "jump_table"
	case pc.table == constants && len(s.sites) == 0:
		return fmt.Sprintf("const_%06x", xxh3.Hash(s.content(pc))>>40)
	case section == nil:
		return fmt.Sprintf("%#x", pc.addr)
	}
	return fmt.Sprintf("%s+%#x", section.Name, pc.addr-section.Addr)
}

func quote(text []byte) string {
	const most = 48
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(string(text[:most]), "")) + "..."
	}
	return strconv.Quote(string(text))
}

// title is a piece's name. That of an unnamed function has a string that it uses, to know it by: its
// own name if it seems to log that, and else the first of some length.
func (l *Layout) title(pc *piece) string {
	name := l.name(pc)
	if pc.table != functions || pc.name != 0 {
		return name
	}
	s := l.borrow()
	defer l.scans.Put(s)
	s.load(pc, false)
	hint := ""
	for _, site := range s.sites {
		ref := l.Ref(site.Target)
		if site.named() || ref.Table != texts {
			continue
		}
		text := l.name(&l.pieces[l.tables[texts][ref.Index]])
		if strings.Contains(text, "_") && !strings.ContainsAny(text, " ./%=:") && text != strings.ToUpper(text) {
			hint = text
			break
		}
		if hint == "" && len(text) >= 10 {
			hint = text
		}
	}
	if hint == "" {
		return name
	}
	return name + ", which uses " + hint
}

func (l *Layout) rows(pc *piece, name func(part.Ref) string) []part.Row {
	s := l.borrow()
	defer l.scans.Put(s)
	s.load(pc, true)
	target := func(site *site) string {
		if site.named() {
			return elftext.Demangle(l.imported(site))
		}
		return name(l.Ref(site.Target))
	}
	var lines []string
	switch pc.table {
	case functions, stubs:
		rows, _ := s.listing(l.archOf(pc), target)
		if pc.table == stubs {
			rows = slices.Insert(rows, 0, part.Row{Text: name(l.Ref(pc.addr)) + ":"})
		}
		return rows
	case descriptors:
		lines = s.descriptorLines(target)
	case texts:
		lines = TextLines(s.content(pc))
	default:
		heading := part.Row{}.Mark(pick(pc.name == 0, part.Derived, part.Plain), l.heading(pc, name))
		rows := append([]part.Row{heading}, s.dataRows(s.content(pc), target)...)
		s.data = nil // the rows keep it, so the next user of s must not write there
		return rows
	}
	rows := make([]part.Row, len(lines))
	for i, line := range lines {
		rows[i].Text = line
	}
	return rows
}

func (l *Layout) heading(pc *piece, name func(part.Ref) string) string {
	switch {
	case pc.table == jumpTables:
		return "jump table of " + name(l.Ref(l.owners[pc.addr])) + ":"
	case pc.table == constants && pc.name == 0:
		return "unnamed, in " + l.Section(pc.addr).Name + ":"
	}
	return name(l.Ref(pc.addr)) + ":"
}
