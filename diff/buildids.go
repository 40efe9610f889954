package diff

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

// A buildID is the ID of the left and of the right blob, in hex.
type buildID [2]string

func (id buildID) known() bool { return id != buildID{} }

// buildIDs is what is known about the build IDs in a comparison.
type buildIDs struct {
	explained map[buildID]bool   // a file with this ID has a finding
	linked    map[buildID]bool   // such a file links to this ID
	pieces    [2]map[string]bool // the ways in which names and fields spell each side's IDs
}

// idPiece is how many digits of a build ID are enough to recognise it.
const idPiece = 12

// findingWithSameID folds a build ID if its file or its debug file has a finding, and likewise the
// names and fields that are made from it. Otherwise the ID is the finding, once.
func findingWithSameID(root *result) test {
	ids := buildIDs{explained: map[buildID]bool{}, linked: map[buildID]bool{}, pieces: [2]map[string]bool{{}, {}}}
	for r := range root.all() {
		if r.id.known() {
			ids.learn(r)
		}
	}
	for r := range root.all() {
		if r.id.known() && r.id[0] == r.id[1] && ids.sharesDebugInfo(r) {
			ids.explained[r.id] = true
		}
	}
	return ids.judge
}

func (ids *buildIDs) learn(r *result) {
	ids.explained[r.id] = ids.explained[r.id] || r.hasCause()
	if r.hasOtherCause() {
		for _, o := range r.waiting(part.BuildID) {
			ids.linked[buildID{o.Left, o.Right}] = true
		}
	}
	for side, id := range r.id {
		if len(id) >= idPiece+2 { // a path has two digits in its folder, and the rest in its name
			ids.pieces[side][id[:2]], ids.pieces[side][id[:idPiece]], ids.pieces[side][id[2:idPiece+2]] = true, true, true
		}
	}
}

func (ids *buildIDs) judge(path []*result, o *observation) outcome {
	path = inFile(path)
	var own buildID // of the innermost blob, unless one around it is explained
	for _, r := range path {
		if r.id.known() && !ids.explained[own] {
			own = r.id
		}
	}
	explained := ids.explained[own]
	if own.known() {
		ids.explained[own] = true
	} else {
		list := path[len(path)-1]
		explained = (ids.spells(0, o.Left, o.Right) || ids.shifted(list, 0, o.Left)) && (ids.spells(1, o.Right, o.Left) || ids.shifted(list, 1, o.Right))
	}
	return foldsIf(explained || path[0].hasOtherCause())
}

// shifted reports whether a side's ID only has another place in a sorted list, in which one changed.
func (ids *buildIDs) shifted(list *result, side int, id string) bool {
	onOtherSide := func(o observation) bool { return o.Follows == part.BuildID && (buildID{o.Left, o.Right})[1-side] == id }
	changed := func(o observation) bool { return o.Follows == part.BuildID && ids.spells(0, o.Left, "") }
	return slices.ContainsFunc(list.observations, onOtherSide) && slices.ContainsFunc(list.observations, changed)
}

// sharesDebugInfo reports whether a file links to debug information that has a finding, or that it
// shares with a file that has one, as the files of a package do after dwz.
func (ids *buildIDs) sharesDebugInfo(file *result) bool {
	return file.has(func(o *observation) bool {
		link := buildID{o.Left, o.Right}
		return o.waitsAs(part.BuildID) && (ids.linked[link] || ids.explained[link])
	})
}

func (r *result) hasOtherCause() bool {
	return r.hasHidden() || r.has(func(o *observation) bool { return o.Cause != "" && o.Cause != report.BuildID })
}

// spells reports whether each hexadecimal word that only text has is part of a changed build ID.
func (ids *buildIDs) spells(side int, text, other string) bool {
	isSeparator := func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'z') }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		isID := strings.Trim(word, "0123456789abcdef") == "" && (len(word) == 2 || len(word) >= idPiece)
		if isID && !ids.pieces[side][word[:min(len(word), idPiece)]] && !strings.Contains(other, word) {
			return false
		}
	}
	return len(ids.explained) > 0
}
