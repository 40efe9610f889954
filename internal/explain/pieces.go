package explain

import (
	"slices"
	"strconv"
	"strings"

	"bindiff/internal/explain/rules"
)

// This file puts together the constants that machines with short instructions load in pieces.

// A loader is an instruction that starts a constant in a register, or adds a piece to one.
type loader struct {
	continues bool
	shift     int // of its number; "lsl #N" says so itself
}

var loaders = map[string]loader{
	"mov": {}, "movz": {}, "movk": {continues: true}, // arm64
	"movw": {}, "movt": {continues: true, shift: 16}, // arm
	"lui": {shift: 12}, "addi": {continues: true}, "addiw": {continues: true}, // RISC-V
	"lis": {shift: 16}, "ori": {continues: true}, // PowerPC
}

// A load is one such instruction, taken apart.
type load struct {
	continues  bool
	into, from string // registers
	value      uint64
}

func parseLoad(text string) (l load, ok bool) {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,#", r) })
	if len(words) < 3 {
		return l, false
	}
	kind, ok := loaders[words[0]]
	if last := len(words) - 1; words[last-1] == "lsl" && last > 3 {
		kind.shift, _ = strconv.Atoi(words[last]) // anything else is no shift
		words = words[:last-1]
	}
	value, err := strconv.ParseInt(words[len(words)-1], 0, 64)
	l = load{continues: kind.continues, into: words[1], from: words[len(words)-2], value: uint64(value) << uint(kind.shift)}
	return l, ok && err == nil
}

// joinPieces reads each changed number that is a piece as its whole constant. The other pieces may
// be equal and lie anywhere in the function, so that is read again.
func (a *Analyzer) joinPieces(changes []excerpt) {
	isPiece := func(e excerpt) bool { _, ok := parseLoad(e.Left); return ok }
	if a.view.Lines == nil || !slices.ContainsFunc(changes, isPiece) {
		return
	}
	left, right := slices.Collect(a.view.Lines(leftSide)), slices.Collect(a.view.Lines(rightSide))
	constants := map[string]*reading{}      // by register
	wholeOf := map[rules.Excerpt]*reading{} // by the instruction on each side
	for i := range min(len(left), len(right)) {
		l, leftOK := parseLoad(left[i])
		r, rightOK := parseLoad(right[i])
		if !leftOK || !rightOK {
			continue
		}
		whole := &reading{}
		if l.continues {
			whole = constants[l.from]
		}
		delete(constants, l.from)
		constants[l.into] = whole
		if whole != nil {
			whole.values[leftSide] += l.value
			whole.values[rightSide] += r.value
			wholeOf[rules.Excerpt{Left: left[i], Right: right[i]}] = whole
		}
	}
	for i := range changes {
		if whole := wholeOf[changes[i].Excerpt]; whole != nil {
			changes[i].readings = []reading{*whole}
		}
	}
}
