package explain

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

const (
	// hopeless is the number of unexplained lines after which lines are no longer held or aligned.
	hopeless = 20_000
	// lookAhead is how many rows are considered as the counterpart of one.
	lookAhead = 32
	// maxStrays is how many rows on a side are tried against all those in other blocks.
	maxStrays = 512
	// maxJoined is the size of the longest block that is tried as one wrapped line.
	maxJoined = 64 << 10
)

// A shape is the set of a text's pairs of adjacent bytes, with all digits alike.
type shape [4]uint64

func shapeOf(text string) (s shape) {
	var previous uint32
	for i := range min(len(text), 256) {
		c := uint32(text[i])
		if scan.IsDigit(text[i]) {
			c = '0'
		}
		bit := (previous<<8 | c) * 0x9e3779b1 >> 24
		s[bit/64] |= 1 << (bit % 64)
		previous = c
	}
	return s
}

// likeness is the share of two shapes that they have in common, in percent.
func (s *shape) likeness(other *shape) int {
	both, either := 0, 0
	for i := range s {
		both += bits.OnesCount64(s[i] & other[i])
		either += bits.OnesCount64(s[i] | other[i])
	}
	return 100 * both / max(either, 1)
}

func shapesOf(rows []held) []shape {
	shapes := make([]shape, len(rows))
	for i := range rows {
		shapes[i] = shapeOf(rows[i].Text)
	}
	return shapes
}

// mostAlike returns the index of the first of the likest shapes, and how alike it is.
func (s *shape) mostAlike(others []shape) (index, likeness int) {
	index = -1
	for i := range others {
		if l := s.likeness(&others[i]); l > likeness {
			index, likeness = i, l
		}
	}
	return index, likeness
}

// A match is two rows that may be counterparts. One is nil if the other has none.
type match [2]*held

// align pairs the rows of one run in order: by position if they are as many, else by likeness.
func align(left, right []held) []match {
	const alike = 40
	matches := make([]match, 0, max(len(left), len(right)))
	var ls, rs []shape
	if len(left) != len(right) && len(left) > 0 && len(right) > 0 {
		ls, rs = shapesOf(left), shapesOf(right)
	}
	for i, j := 0, 0; i < len(left) || j < len(right); {
		surplus := len(left) - i - (len(right) - j)
		skip := 0
		switch {
		case i == len(left) || j == len(right):
			skip = surplus
		case surplus > 0:
			if best, likeness := rs[j].mostAlike(ls[i : i+1+min(surplus, lookAhead)]); best > 0 || likeness < alike {
				skip = 1
			}
		case surplus < 0:
			if best, likeness := ls[i].mostAlike(rs[j : j+1+min(-surplus, lookAhead)]); best > 0 || likeness < alike {
				skip = -1
			}
		}
		var m match
		if skip >= 0 {
			m[leftSide], i = &left[i], i+1
		}
		if skip <= 0 {
			m[rightSide], j = &right[j], j+1
		}
		matches = append(matches, m)
	}
	return matches
}

// judgeLeftovers accounts for the rows whose identity is on one side only.
func (a *Analyzer) judgeLeftovers(rows [2][]held) {
	for side := range rows {
		for i := range rows[side] {
			rows[side][i].passed = rows[side][i].index - i
		}
		rows[side] = slices.DeleteFunc(rows[side], func(h held) bool {
			lone := h.Key != "" && (a.view.Listing || hasRole(&h.Row, part.Digest))
			if lone {
				a.loneRow(side, &h.Row)
			}
			return lone
		})
	}
	var doubtful []match
	for left, right := rows[leftSide], rows[rightSide]; len(left)+len(right) > 0; {
		run := firstRun(left, right)
		l, r := runLength(left, run), runLength(right, run)
		doubtful = append(doubtful, a.judgeRun(left[:l], right[:r])...)
		left, right = left[l:], right[r:]
	}
	a.pairClosers(doubtful)
	a.pairStrays(doubtful)
	for _, m := range doubtful {
		l, r := m[leftSide], m[rightSide]
		if l != nil && r != nil && !l.paired && !r.paired && counterparts(l, r) {
			a.compareRows(&l.Row, &r.Row, l.context)
			continue
		}
		for side, row := range m {
			if row != nil && !row.paired {
				a.loneRow(side, &row.Row)
			}
		}
	}
}

func firstRun(left, right []held) int {
	switch {
	case len(left) == 0:
		return right[0].run
	case len(right) == 0:
		return left[0].run
	}
	return min(left[0].run, right[0].run)
}

func runLength(rows []held, run int) int {
	n := 0
	for n < len(rows) && rows[n].run == run {
		n++
	}
	return n
}

// counterparts reports whether two rows that stand in each other's place can be compared. Rows with
// fields must be laid out alike; those with different keys must also read alike.
func counterparts(left, right *held) bool {
	if !slices.EqualFunc(left.Fields, right.Fields, func(l, r part.Field) bool { return l.Role == r.Role }) {
		return false
	}
	l, r := shapeOf(left.Text), shapeOf(right.Text)
	return left.Key == right.Key || l.likeness(&r) >= 30
}

// judgeRun accounts for the rows of one run that the text rules explain, and returns the others.
func (a *Analyzer) judgeRun(left, right []held) (doubtful []match) {
	matches := align(left, right)
	for i, m := range matches {
		if m[leftSide] != nil && m[rightSide] != nil && a.explains(m[leftSide], m[rightSide]) {
			if crossed := m[leftSide].passed != m[rightSide].passed; crossed && a.pairing.moved == 0 && !a.pairing.overflowed {
				a.strayed(m[leftSide])
			}
			continue
		}
		if len(doubtful) == 0 && a.explainsWrapped(matches[i:]) {
			return nil
		}
		doubtful = append(doubtful, m)
	}
	return doubtful
}

// explains accounts for two rows if the text rules explain all that differs in their plain text.
func (a *Analyzer) explains(left, right *held) bool {
	if len(left.Fields)+len(right.Fields) > 0 || a.view.Role != part.Plain {
		if !counterparts(left, right) {
			return false
		}
		_, ok := a.reader.ExplainsAll(plainText(&left.Row), plainText(&right.Row), left.context)
		if ok {
			a.compareRows(&left.Row, &right.Row, left.context)
		}
		return ok
	}
	e, ok := a.reader.ExplainsAll(left.Text, right.Text, left.context)
	if ok {
		a.noteAlike(&left.Row, &right.Row)
		a.record(part.Plain, spot{item: left.Key, left: left.Text, right: right.Text}, e)
	}
	return ok
}

// plainText is a row without its column padding and the fields that speak for themselves.
func plainText(row *part.Row) string {
	var text strings.Builder
	for i := 0; i <= len(row.Fields); i++ {
		seg := segmentAt(row, i)
		text.WriteString(seg.gap)
		if seg.field != nil && (seg.field.Role == part.Plain || seg.field.Role == part.Name || seg.field.Role == part.DebugText) {
			text.WriteString(seg.text)
		}
		text.WriteByte(' ')
	}
	return squeeze(text.String())
}

// pairStrays marks and accounts for rows that both changed and moved.
func (a *Analyzer) pairStrays(doubtful []match) {
	var strays [2][]*held
	var shapes []shape
	for _, m := range doubtful {
		for side, row := range m {
			if row != nil && !row.paired && len(strays[side]) < maxStrays {
				strays[side] = append(strays[side], row)
			}
		}
	}
	if len(strays[leftSide]) == 0 {
		return
	}
	for _, row := range strays[rightSide] {
		shapes = append(shapes, shapeOf(row.Text))
	}
	for _, left := range strays[leftSide] {
		own := shapeOf(left.Text)
		best, likeness := own.mostAlike(shapes)
		if likeness < 30 {
			continue
		}
		right := strays[rightSide][best]
		// Moving the last item of a list takes a separator from one line and gives it to another.
		relisted := len(shapes) > 1 && len(shapes) == len(strays[leftSide]) && listItem(left.Text) == listItem(right.Text)
		if relisted || a.explains(left, right) {
			left.paired, right.paired, shapes[best] = true, true, shape{}
			if relisted {
				a.moved(&left.Row)
			} else {
				a.strayed(left)
			}
		}
	}
}

// strayed accounts for the move of a row that also changed. The order of keyed rows and of a
// program's strings follows from their names and texts.
func (a *Analyzer) strayed(row *held) {
	inText := len(row.Fields) == 0 || len(a.view.Head) > 0
	if row.Key == "" && (row.Data != nil || inText && !a.view.Compiled) {
		a.moved(&row.Row)
	}
}

// pairClosers marks the brackets that close entries which moved. The last of a list has no separator,
// and some writers indent a bracket by the length of its entry's name.
func (a *Analyzer) pairClosers(doubtful []match) {
	if a.pairing.moved == 0 || a.view.Lines == nil {
		return
	}
	waiting := map[string][]*held{}
	for side := range 2 {
		for _, m := range doubtful {
			if m[side] == nil {
				continue
			}
			closer := listItem(strings.TrimSpace(m[side].Text))
			switch others := waiting[closer]; {
			case closer == "", strings.Trim(closer, ")]}") != "":
			case side == leftSide:
				waiting[closer] = append(others, m[side])
			case len(others) > 0:
				others[0].paired, m[side].paired, waiting[closer] = true, true, others[1:]
			}
		}
	}
}

// listItem is a line without the separator that every item of a list has but the last.
func listItem(line string) string { return strings.TrimRight(line, ", \\\r") }

func listItems(lines []string) []string {
	items := make([]string, len(lines))
	for i, line := range lines {
		items[i] = listItem(line)
	}
	slices.Sort(items)
	return items
}

// skim accounts for lines by position alone, once the sides have proved to be unrelated.
func (a *Analyzer) skim(left, right []part.Row) {
	const shared = 6
	p := &a.pairing
	p.overflowed = true
	for side, rows := range [2][]part.Row{left, right} {
		for i := range rows {
			p.weigh(side, xxh3.HashString(rows[i].Text))
		}
		p.seen[side] += len(rows)
	}
	unrelated := max(len(left), len(right))
	for i := range min(len(left), len(right)) {
		l, r := left[i].Text, right[i].Text
		if scan.CommonPrefix(l, r)+scan.CommonSuffix(l, r) >= max(shared, len(l)/4) && l != r {
			a.compareRows(&left[i], &right[i], "")
			unrelated--
		}
	}
	if unrelated > 0 {
		a.blame(part.Plain, spot{}, unrelated)
	}
}
