package dwarf

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"
	"strings"
	"sync"

	"bindiff/internal/part"
)

// mostPositionBytes bounds the sections that are read whole to find source lines. Lines only
// annotate, so a larger program goes without them.
const mostPositionBytes = 48 << 20

// positions finds the source lines of addresses.
type positions struct {
	data  *dwarf.Data
	spans []unitSpan // by start
}

// A unitSpan is addresses whose code came from one compilation unit.
type unitSpan struct {
	start, end uint64
	unit       *dwarf.Entry
}

// SourceLines returns a function that gives the source file and line of an address, or "" and 0. It
// calls input, which may return nil, when it is first asked.
func SourceLines(input func() *Input, env part.Env) func(addr uint64) (string, int) {
	index := sync.OnceValue(func() *positions { return readPositions(input(), env) })
	var reading sync.Mutex // debug/dwarf keeps caches
	return func(addr uint64) (string, int) {
		p := index()
		if p == nil {
			return "", 0
		}
		reading.Lock()
		defer reading.Unlock()
		return p.find(addr)
	}
}

// readPositions returns nil for debug information that is absent, too large or damaged. Its own
// views report damage.
func readPositions(in *Input, env part.Env) *positions {
	if in == nil {
		return nil
	}
	src := findSource(in, env, flavours[0])
	if src == nil {
		return nil
	}
	var whole [kinds][]byte
	room := int64(mostPositionBytes)
	for _, k := range []kind{info, abbrev, line, str, lineStr, strOffsets, addr, ranges, rnglists} {
		for _, s := range src.pieces[k] {
			if s.Stored[0].Len > room {
				return nil
			}
			blob, err := s.Content()
			if err != nil || blob.Size() > room {
				return nil
			}
			data, _ := part.Read(blob, 0, blob.Size()) // without it, no line is found
			whole[k], room = append(whole[k], data...), room-blob.Size()
		}
	}
	data, err := dwarf.New(whole[abbrev], nil, nil, whole[info], whole[line], nil, whole[ranges], whole[str])
	if err != nil {
		return nil
	}
	for _, k := range []kind{lineStr, strOffsets, addr, rnglists} {
		_ = data.AddSection(sectionNames[k], whole[k]) // it only keeps them
	}
	return &positions{data, unitSpans(data)}
}

func unitSpans(data *dwarf.Data) (spans []unitSpan) {
	for r := data.Reader(); ; r.SkipChildren() {
		unit, err := r.Next()
		if unit == nil || err != nil {
			break
		}
		covered, _ := data.Ranges(unit) // a unit without them has no lines
		for _, span := range covered {
			spans = append(spans, unitSpan{span[0], span[1], unit})
		}
	}
	slices.SortFunc(spans, func(a, b unitSpan) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// find names a file in the build folder by its path from there.
func (p *positions) find(addr uint64) (file string, line int) {
	i := sort.Search(len(p.spans), func(i int) bool { return p.spans[i].start > addr }) - 1
	if i < 0 || addr >= p.spans[i].end {
		return "", 0
	}
	unit := p.spans[i].unit
	rows, err := p.data.LineReader(unit)
	if rows == nil || err != nil {
		return "", 0
	}
	var last, next dwarf.LineEntry
	for rows.Next(&next) == nil {
		if last.File != nil && !last.EndSequence && last.Address <= addr && addr < next.Address {
			folder, _ := unit.Val(dwarf.AttrCompDir).(string)
			return strings.TrimPrefix(last.File.Name, strings.TrimPrefix(folder, "./")+"/"), last.Line
		}
		last = next
	}
	return "", 0
}
