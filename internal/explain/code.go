package explain

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// This file looks for the environment in machine code: a number in an instruction may be the build's
// time, or the length of its path. The change stays code until all findings are in (evidence.go), so
// that the debug information which repeats the number follows from it.

// codeEvidence tells whether a function has the same instructions in another order.
type codeEvidence struct {
	balance uint64 // the sum of the left rows' hashes less the right ones'
	strings int    // changed rows on the left that use a string
	edited  bool   // more than numbers changed
}

// changeCode accounts for a block of instructions if only numbers differ in them.
func (a *Analyzer) changeCode(left, right []part.Row) bool {
	e := &a.code
	for i := range left {
		e.balance += xxh3.HashString(left[i].Text)
		if strings.Contains(left[i].Text, `"`) {
			e.strings++
		}
	}
	for i := range right {
		e.balance -= xxh3.HashString(right[i].Text)
	}
	e.edited = e.edited || len(left) != len(right) || len(left) > maxResidue
	var numbers []excerpt
	for i := 0; i < len(left) && !e.edited; i++ {
		number, ok := changedNumber(left[i].Text, right[i].Text)
		numbers, e.edited = append(numbers, number), !ok
	}
	if e.edited {
		return false
	}
	for i, number := range numbers {
		a.tally.addOpen(a.kindOf(part.Code), rowsAt(left, right, i), number)
	}
	return true
}

// compareInstructions accounts for two different pieces of bytecode.
func (a *Analyzer) compareInstructions(s spot) {
	if number, ok := changedNumber(s.left, s.right); ok {
		a.tally.addOpen(a.kindOf(part.Code), s, number)
	} else {
		a.blame(part.Code, s, 1)
	}
}

// changedNumber reads the one number in which two instructions differ. A fraction is dropped.
func changedNumber(left, right string) (excerpt, bool) {
	inNumber := func(c byte) bool { return scan.IsAlnum(c) || c == '.' }
	start := scan.SpanBack(left, scan.CommonPrefix(left, right), inNumber)
	var number reading
	var rests [2]string
	for side, text := range [2]string{left, right} {
		end := scan.Span(text, start, inNumber)
		if strings.HasSuffix(text[:end], "e") && scan.ByteAt(text, end) == '+' {
			end = scan.Span(text, end+1, scan.IsDigit)
		}
		value, ok := parseNumber(text[start:end])
		if !ok {
			return excerpt{}, false
		}
		number.values[side], rests[side] = value, text[end:]
	}
	return excerpt{rules.Excerpt{Left: left, Right: right}, []reading{number}}, rests[leftSide] == rests[rightSide]
}

func parseNumber(text string) (uint64, bool) {
	if value, err := strconv.ParseUint(strings.TrimSuffix(text, "L"), 0, 64); err == nil {
		return value, true
	}
	value, err := strconv.ParseFloat(text, 64)
	return uint64(value), err == nil && value >= math.MaxUint16 && value < math.MaxInt64 // a time, and no mere factor
}

// finishCode marks code that only uses its strings in another order, as when a generator walked a hash
// table, and makes a consequence of code in which only the sizes of embedded files changed.
func (a *Analyzer) finishCode() {
	const fewestStrings = 6 // fewer may well be statements that an author swapped
	for _, b := range a.tally.buckets {
		if b.cause != report.Code {
			continue
		}
		b.more.shuffled = a.code.balance == 0 && a.code.strings >= fewestStrings && !a.pairing.keyed
		if !b.lost {
			a.joinPieces(b.more.residue)
		}
		isOther := func(e excerpt) bool { return !a.isEmbeddedSize(e.readings) }
		if b.lost || slices.ContainsFunc(b.more.residue, isOther) {
			continue
		}
		for i := range b.examples {
			b.examples[i].Cause, b.examples[i].Follows = "", part.Derived
		}
	}
}

// usesVectors reports whether machine code names a register that baseline processors lack: those
// of AVX, AVX-512 or SVE.
func usesVectors(rows []part.Row) bool {
	for i := range rows {
		text := rows[i].Text
		for at := 1; at < len(text); at++ {
			if (text[at] == 'y' || text[at] == 'z') && strings.ContainsRune("% ,{\t", rune(text[at-1])) && isVectorRegister(text[at:]) {
				return true
			}
		}
	}
	return false
}

// isVectorRegister matches the start of "ymm0", "zmm0" and "z0.s".
func isVectorRegister(name string) bool {
	number, onX86 := strings.CutPrefix(name[1:], "mm")
	digits := scan.Span(number, 0, scan.IsDigit)
	return digits > 0 && (onX86 || name[0] == 'z' && scan.ByteAt(number, digits) == '.')
}
