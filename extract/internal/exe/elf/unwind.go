package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// The layouts here are those of the LSB's "Exception Frames", the Itanium C++ ABI's exception tables
// and the ARM EHABI's index.
const (
	framesName                      = ".eh_frame"
	frameIndexName                  = ".eh_frame_hdr"
	sectionARMIndex elf.SectionType = 0x70000001
)

// A frame is the unwind data of one function.
type frame struct {
	addr        uint64 // of the entry itself
	start, size uint64 // of the function; start is 0 for bytes that are no entry
	common      *commonFrame
	steps       []byte
	handlers    uint64 // the address of its exception table, or 0
}

// A commonFrame is a CIE.
type commonFrame struct {
	data                   []byte // with the personality blanked
	personality            pointer
	pointers, tablePointer int // encodings
	sized                  bool
}

// unwindData is a file's frames and exception tables.
type unwindData struct {
	*loader
	unwind   []*section
	frames   []frame
	indexed  int // how many frames .eh_frame_hdr should list
	tables   []uint64
	contents map[*section][]byte
}

// readUnwind reads the unwind data, and adds the functions and the targets that it names.
func (p *loader) readUnwind(sections []*section) *unwindData {
	u := &unwindData{loader: p, unwind: slices.Clone(sections), contents: map[*section][]byte{}}
	for _, s := range sections {
		if strings.HasSuffix(s.Name, goTableName) || s.Name == goModuleName {
			continue
		}
		u.contents[s], _ = part.Read(p.file.Blob, s.Extent.Off, s.Extent.Len)
		if r := u.readerOf(s); s.Name == framesName {
			u.readFrames(r)
		} else if s.Name == stackFramesName {
			u.readStackFrames(r)
		} else if s.Type == sectionARMIndex && p.Machine == elf.EM_ARM {
			u.readARMIndex(r)
		}
	}
	slices.SortStableFunc(u.unwind, func(a, b *section) int { return cmp.Compare(p.addresses[a.Index], p.addresses[b.Index]) })
	for _, f := range u.frames {
		if f.start != 0 {
			p.Symbols = append(p.Symbols, program.Symbol{Addr: f.start, Size: uint32(min(f.size, 1<<31)), Thumb: p.Machine == elf.EM_ARM && p.Entry&1 == 1})
		}
		if f.handlers != 0 {
			u.tables = append(u.tables, f.handlers)
		}
	}
	slices.Sort(u.tables)
	for i := range u.frames {
		_, targets := u.details(&u.frames[i])
		for _, target := range targets {
			p.Targets = append(p.Targets, target.addr)
		}
	}
	return u
}

func (u *unwindData) readerOf(s *section) reader {
	return newReader(&u.Program, u.contents[s], u.addresses[s.Index])
}

func (u *unwindData) readFrames(r reader) {
	commons := map[uint64]*commonFrame{}
	for r.More() {
		at, rest := r.addr(), r.Fork().Rest()
		body := r.sub(r.Uint(4))
		if body.Left() == 0 && r.OK() {
			continue
		}
		back := body.Uint(4)
		common := commons[at+4-back]
		switch {
		case !r.OK() || back != 0 && common == nil:
			u.frames = append(u.frames, frame{addr: at, steps: rest})
			return
		case back == 0:
			commons[at] = readCommonFrame(body)
		default:
			f := frame{addr: at, common: common, start: body.pointer(common.pointers).addr, size: body.number(common.pointers)}
			if common.sized {
				if extra := body.sub(body.Uleb()); common.tablePointer != omitted {
					f.handlers = extra.pointer(common.tablePointer).addr
				}
			}
			f.steps = body.Rest()
			u.frames = append(u.frames, f)
			u.indexed++
		}
	}
}

func readCommonFrame(r reader) *commonFrame {
	c := &commonFrame{data: slices.Clone(r.Fork().Rest()), tablePointer: omitted}
	start, version := r.addr(), r.U8()
	letters := r.CString()
	if c.sized = bytes.HasPrefix(letters, []byte("z")); !c.sized {
		return c
	}
	r.Uleb() // the factors of code and data
	r.Uleb()
	if version == 1 { // the return register
		r.U8()
	} else {
		r.Uleb()
	}
	r.Uleb()
	for _, letter := range letters {
		switch letter {
		case 'R':
			c.pointers = r.U8()
		case 'L':
			c.tablePointer = r.U8()
		case 'P':
			encoding := r.U8()
			from := r.addr() - start
			c.personality = r.pointer(encoding)
			clear(c.data[from : r.addr()-start])
		}
	}
	return c
}

// readARMIndex reads pairs of words: a function, and its unwind steps or where those are.
func (u *unwindData) readARMIndex(r reader) {
	prel31 := func() uint64 {
		at, fixup := r.addr(), u.FixupAt(r.addr())
		if distance := uint64(int32(r.Uint(4)) << 1 >> 1); fixup == nil {
			return at + distance
		}
		return fixup.Target
	}
	for r.Left() >= 8 {
		f := frame{addr: r.addr()}
		f.start = prel31() &^ 1
		if word := r.Fork().Uint(4); word == 1 || word>>31 == 1 {
			f.steps = r.Bytes(4)
		} else {
			f.common = &commonFrame{personality: pointer{addr: prel31()}}
		}
		u.frames = append(u.frames, f)
	}
}

// details returns a frame's exception table with its pointers blanked, and all that the frame points at.
func (u *unwindData) details(f *frame) (table []byte, targets []pointer) {
	if f.common != nil && f.common.personality != (pointer{}) {
		targets = append(targets, f.common.personality)
	}
	i, _ := slices.BinarySearchFunc(u.unwind, f.handlers+1, func(s *section, addr uint64) int { return cmp.Compare(u.addresses[s.Index], addr) })
	if f.handlers == 0 || i == 0 {
		return nil, targets
	}
	r := u.readerOf(u.unwind[i-1])
	r.sub(f.handlers - r.addr())
	const longest = 1 << 20
	size := uint64(min(r.Left(), longest))
	if next, _ := slices.BinarySearch(u.tables, f.handlers+1); next < len(u.tables) {
		size = min(size, u.tables[next]-f.handlers)
	}
	r = r.sub(size)
	table = slices.Clone(r.Fork().Rest())
	types := readCaughtTypes(r, func(from, to uint64) { clear(table[from-f.handlers : to-f.handlers]) })
	return table, append(targets, types...)
}

// readCaughtTypes returns the types at the end of an exception table, and tells blank where they lie.
func readCaughtTypes(r reader, blank func(from, to uint64)) (types []pointer) {
	if r.U8() != omitted {
		return nil
	}
	encoding := r.U8()
	size := uint64(r.size(encoding))
	if encoding == omitted || size == 0 {
		return nil
	}
	r = r.sub(r.Uleb())
	r.U8()
	r.sub(r.Uleb())  // the call sites
	var count uint64 // the highest type that an action names
	for r.OK() && uint64(r.Left()) >= count*size+2 {
		if filter := r.Sleb(); filter > 0 {
			count = max(count, min(uint64(filter), 1<<20))
		}
		r.Sleb()
	}
	if r.sub(uint64(r.Left()) - count*size); !r.OK() {
		return nil
	}
	blank(r.addr(), r.addr()+uint64(r.Left()))
	for range count {
		types = append(types, r.pointer(encoding))
	}
	return types
}

// describe returns a frame's content as labelled bytes, and its references with the function first.
func (u *unwindData) describe(f *frame, layout *program.Layout) (fields [4][]byte, refs []part.Ref) {
	table, targets := u.details(f)
	fields[1], fields[2] = f.steps, table
	if f.common != nil {
		fields[0] = f.common.data
	}
	if f.start == 0 {
		return fields, nil
	}
	refs = []part.Ref{layout.Ref(f.start)}
	if program.IsFunction(refs[0]) { // the frame of the import stubs covers however many there are
		fields[3] = fmt.Appendf(nil, "%d bytes", f.size)
	}
	for _, target := range targets {
		if target.name != 0 {
			fields[3] = fmt.Append(fields[3], ", ", u.SymbolName(target.name))
		} else if target.addr != 0 {
			refs = append(refs, layout.Ref(target.addr))
		}
	}
	for i := range fields {
		fields[i] = bytes.TrimRight(fields[i], "\x00")
	}
	return fields, refs
}

func (u *unwindData) table(layout *program.Layout) part.Table {
	return part.Table{
		Key: "unwind data", Noun: "unwind entry", Role: part.Code, Identity: part.ByOwner, Len: len(u.frames),
		Command: "readelf --wide --debug-dump=frames {}",
		Record: func(i int) part.Record {
			fields, refs := u.describe(&u.frames[i], layout)
			return part.Record{Digest: mix(xxh3.Hash(fields[0]), xxh3.Hash(fields[1]), xxh3.Hash(fields[2]), xxh3.Hash(fields[3])), Refs: refs}
		},
		Rows: func(i int, name func(part.Ref) string) part.Rows {
			fields, refs := u.describe(&u.frames[i], layout)
			heading := "bytes that are no entry"
			if len(refs) > 0 {
				heading, refs = "for "+name(refs[0])+": "+string(fields[3]), refs[1:]
			}
			rows := []part.Row{{Text: heading}}
			for k, label := range []string{"common", "steps", "handlers"} {
				for chunk := range slices.Chunk(fields[k], 32) {
					rows = append(rows, part.Row{Text: fmt.Sprintf("  %s %x", label, chunk)})
				}
			}
			for _, ref := range refs {
				rows = append(rows, part.Row{Text: "  pointer to " + name(ref)})
			}
			return part.RowsOf(rows...)
		},
	}
}

// indexCheck verifies that .eh_frame_hdr is the sorted list of the frames.
func (u *unwindData) indexCheck() part.Table {
	var entries []entry
	for _, s := range u.unwind {
		if s.Name == frameIndexName {
			entries = append(entries, u.checked(s.Name, s.Extent, u.isIndex(u.readerOf(s))))
		}
	}
	return listed(part.Table{Key: "unwind index", Noun: "unwind index", Command: "readelf --wide --debug-dump=frames {}"}, entries)
}

func (u *unwindData) isIndex(r reader) bool {
	const fromIndexStart = 0x3b // signed 32-bit distances
	base := r.addr()
	version, startEncoding, countEncoding, entryEncoding := r.U8(), r.U8(), r.U8(), r.U8()
	if !r.OK() || version != 1 {
		return false
	}
	first := r.pointer(startEncoding).addr
	if frames := u.Section(first); frames == nil || frames.Name != framesName || frames.Addr != first {
		return false
	}
	if countEncoding == omitted {
		return true
	}
	count := r.number(countEncoding)
	if entryEncoding != fromIndexStart || count > uint64(u.indexed) || count > uint64(r.Left()/8) {
		return false
	}
	var last uint64
	for range count {
		start, at := base+r.number(entryEncoding), base+r.number(entryEncoding)
		i, found := slices.BinarySearchFunc(u.frames, at, func(f frame, at uint64) int { return cmp.Compare(f.addr, at) })
		if !found || u.frames[i].start != start || start < last {
			return false
		}
		last = start
	}
	return len(bytes.Trim(r.Rest(), "\x00")) == 0
}

// locateFrames finds .eh_frame through its index, for a file without section headers.
func locateFrames(f *elffile.File, index elffile.Prog) part.Extent {
	data, _ := part.Read(f.Blob, index.Extent.Off, min(index.Extent.Len, 16))
	r := newReader(&program.Program{Order: f.Order, WordSize: int(f.WordSize())}, data, index.Vaddr)
	r.U8()
	encoding := r.U8()
	r.Uint(2)
	space, ok := f.Locate(r.pointer(encoding).addr)
	if !ok || !r.OK() {
		return part.Extent{}
	}
	words, n := f.Words(space, 4), 0
	for n < words.Len() && words.At(n) != 0 && words.At(n)/4 < uint64(words.Len()-n) {
		n += 1 + int(words.At(n)/4)
	}
	return part.Extent{Off: space.Off, Len: 4 * int64(n)}
}
