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
	pointers, tablePointer byte // encodings
	sized                  bool
}

// unwindData is a file's frames and exception tables.
type unwindData struct {
	*loader
	frames   []frame
	indexed  int // how many frames .eh_frame_hdr should list
	tables   []uint64
	contents map[*section][]byte
}

// readUnwind reads the unwind data, and adds the functions and the targets that it names.
func (p *loader) readUnwind() *unwindData {
	u := &unwindData{loader: p, contents: map[*section][]byte{}}
	p.unwind = slices.Clone(p.unwind)
	for _, s := range p.unwind {
		if strings.HasSuffix(s.Name, goTableName) || s.Name == goModuleName {
			continue
		}
		u.contents[s], _ = part.Read(p.Blob, s.Extent.Off, s.Extent.Len)
		if r := u.readerOf(s); s.Name == framesName {
			u.readFrames(r)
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

func (u *unwindData) readerOf(s *section) *reader {
	return &reader{file: u.File, data: u.contents[s], addr: u.addresses[s.Index], fixups: u.Fixups}
}

func (u *unwindData) readFrames(r *reader) {
	commons := map[uint64]*commonFrame{}
	for len(r.data) > 0 {
		at, rest := r.addr, r.data
		body := r.sub(r.uint(4))
		if len(body.data) == 0 && !r.short {
			continue
		}
		back := body.uint(4)
		common := commons[at+4-back]
		switch {
		case r.short || back != 0 && common == nil:
			u.frames = append(u.frames, frame{addr: at, steps: rest})
			return
		case back == 0:
			commons[at] = readCommonFrame(body)
		default:
			f := frame{addr: at, common: common, start: body.pointer(common.pointers).addr, size: body.number(common.pointers)}
			if common.sized {
				if extra := body.sub(body.uleb()); common.tablePointer != omitted {
					f.handlers = extra.pointer(common.tablePointer).addr
				}
			}
			f.steps = body.data
			u.frames = append(u.frames, f)
			u.indexed++
		}
	}
}

func readCommonFrame(r *reader) *commonFrame {
	c := &commonFrame{data: slices.Clone(r.data), tablePointer: omitted}
	start, version := r.addr, r.uint(1)
	letters := r.take(uint64(bytes.IndexByte(r.data, 0) + 1))
	if c.sized = bytes.HasPrefix(letters, []byte("z")); !c.sized {
		return c
	}
	r.uleb() // the factors of code and data
	r.uleb()
	if version == 1 { // the return register
		r.uint(1)
	} else {
		r.uleb()
	}
	r.uleb()
	for _, letter := range letters {
		switch letter {
		case 'R':
			c.pointers = byte(r.uint(1))
		case 'L':
			c.tablePointer = byte(r.uint(1))
		case 'P':
			encoding := byte(r.uint(1))
			from := r.addr - start
			c.personality = r.pointer(encoding)
			clear(c.data[from : r.addr-start])
		}
	}
	return c
}

// readARMIndex reads pairs of words: a function, and its unwind steps or where those are.
func (u *unwindData) readARMIndex(r *reader) {
	prel31 := func() uint64 {
		at, fixup := r.addr, r.fixup()
		if distance := uint64(int32(r.uint(4)) << 1 >> 1); fixup == nil {
			return at + distance
		}
		return fixup.Target
	}
	for len(r.data) >= 8 {
		f := frame{addr: r.addr}
		f.start = prel31() &^ 1
		if word := u.File.Order.Uint32(r.data); word == 1 || word>>31 == 1 {
			f.steps = r.take(4)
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
	r.take(f.handlers - r.addr)
	if next, _ := slices.BinarySearch(u.tables, f.handlers+1); next < len(u.tables) {
		r = r.sub(min(u.tables[next]-f.handlers, uint64(len(r.data))))
	}
	const longest = 1 << 20
	r.data = r.data[:min(len(r.data), longest)]
	table = slices.Clone(r.data)
	types := readCaughtTypes(r, func(from, to uint64) { clear(table[from-f.handlers : to-f.handlers]) })
	return table, append(targets, types...)
}

// readCaughtTypes returns the types at the end of an exception table, and tells blank where they lie.
func readCaughtTypes(r *reader, blank func(from, to uint64)) (types []pointer) {
	if r.uint(1) != omitted {
		return nil
	}
	encoding := byte(r.uint(1))
	size := uint64(r.size(encoding))
	if encoding == omitted || size == 0 {
		return nil
	}
	r = r.sub(r.uleb())
	r.uint(1)
	r.take(r.uleb()) // the call sites
	var count uint64 // the highest type that an action names
	for !r.short && uint64(len(r.data)) >= count*size+2 {
		if filter := r.sleb(); filter > 0 {
			count = max(count, min(uint64(filter), 1<<20))
		}
		r.sleb()
	}
	if r.take(uint64(len(r.data)) - count*size); r.short {
		return nil
	}
	blank(r.addr, r.addr+uint64(len(r.data)))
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
			fields[3] = fmt.Append(fields[3], ", ", u.name(target.name))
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

func (u *unwindData) isIndex(r *reader) bool {
	const fromIndexStart = 0x3b // signed 32-bit distances
	base := r.addr
	head := r.take(4)
	if r.short || head[0] != 1 {
		return false
	}
	first := r.pointer(head[1]).addr
	if frames := u.holder(first); frames == nil || frames.Name != framesName || frames.Addr != first {
		return false
	}
	if head[2] == omitted {
		return true
	}
	count := r.number(head[2])
	if head[3] != fromIndexStart || count > uint64(u.indexed) || count > uint64(len(r.data)/8) {
		return false
	}
	var last uint64
	for range count {
		start, at := base+r.number(head[3]), base+r.number(head[3])
		i, found := slices.BinarySearchFunc(u.frames, at, func(f frame, at uint64) int { return cmp.Compare(f.addr, at) })
		if !found || u.frames[i].start != start || start < last {
			return false
		}
		last = start
	}
	return len(bytes.Trim(r.data, "\x00")) == 0
}

// locateFrames finds .eh_frame through its index, for a file without section headers.
func locateFrames(f *elffile.File, index elffile.Prog) part.Extent {
	data, _ := part.Read(f.Blob, index.Extent.Off, min(index.Extent.Len, 16))
	r := &reader{file: f, data: data, addr: index.Vaddr}
	r.uint(1)
	encoding := byte(r.uint(1))
	r.uint(2)
	space, ok := f.Locate(r.pointer(encoding).addr)
	if !ok || r.short {
		return part.Extent{}
	}
	words, n := f.Words(space, 4), 0
	for n < words.Len() && words.At(n) != 0 && words.At(n)/4 < uint64(words.Len()-n) {
		n += 1 + int(words.At(n)/4)
	}
	return part.Extent{Off: space.Off, Len: 4 * int64(n)}
}
