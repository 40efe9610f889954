package elf

import "slices"

// stackFramesName is the section of "The SFrame Format", a small form of unwind data for stack traces.
const stackFramesName = ".sframe"

// readStackFrames reads SFrame, versions 1 to 3: a header, an entry for each function, and the rows
// that the entries lead to. A section that it does not understand is one frame of bytes.
func (u *unwindData) readStackFrames(r reader) {
	const magic, fromField = 0xdee2, 4 // the flag for starts that count from their field, not from the section
	whole := frame{addr: r.addr(), steps: r.Fork().Rest()}
	isSFrame, settings := r.U16() == magic, r.Fork().Bytes(5) // version, flags, ABI and two fixed offsets
	version, flags := r.U8(), r.U8()
	r.Skip(3)
	extra, count, _, rowsSize, entriesAt, rowsAt := r.U8(), r.U32(), r.U32(), r.Uint(4), r.U32(), r.U32()
	settings = slices.Concat(settings, r.Bytes(extra))
	rows := r.At(r.Pos() + rowsAt).Take(rowsSize)
	r.Skip(entriesAt)
	// After a function's start, its size and the offset of its rows, an entry has this many bytes.
	details, known := map[int]int{1: 5, 2: 8, 3: 0}[version]
	startSize := 4
	if version == 3 {
		startSize = 8
	}
	frames := make([]frame, r.Count(count, startSize+8+details))
	starts := make([]uint64, len(frames))
	for i := range frames {
		f := frame{addr: r.addr(), start: whole.addr}
		if flags&fromField != 0 {
			f.start = f.addr
		}
		f.start += uint64(r.Int(startSize))
		if fixup := u.FixupAt(f.addr); fixup != nil {
			f.start = fixup.Target
		}
		f.size, starts[i] = r.Uint(4), min(r.Uint(4), rowsSize)
		f.common = &commonFrame{data: slices.Concat(settings, r.Bytes(details))}
		frames[i] = f
	}
	if !isSFrame || !known || !r.OK() {
		u.frames = append(u.frames, whole)
		return
	}
	ends := append(slices.Sorted(slices.Values(starts)), rowsSize)
	for i, start := range starts {
		next, _ := slices.BinarySearch(ends, min(start+1, rowsSize))
		frames[i].steps = rows[start:ends[next]]
	}
	u.frames = append(u.frames, frames...)
}
