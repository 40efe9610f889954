package diff

import (
	"cmp"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// This file decides which consequences fold. One that has no cause in sight becomes a finding.

// settleDerived folds a file's changed sizes, offsets and indexes if something else in it changed.
// If nothing did, they are the finding.
func settleDerived(file *result) {
	caused := file.has(func(o *observation) bool { return !o.waitsAs(part.Derived) })
	if !caused {
		for _, o := range file.waiting(part.Derived) {
			o.Cause = o.OrElse
			caused = caused || o.OrElse != ""
		}
	}
	for _, o := range file.waiting(part.Derived) {
		if o.folded = caused; !caused {
			o.Cause = report.Content
		}
	}
}

// settleTotals folds a total of sizes, such as Installed-Size, once a file beside it changed size.
func settleTotals(container *result) {
	for i, child := range container.children {
		for _, o := range child.waiting(part.Total) {
			others := slices.Delete(slices.Clone(container.children), i, i+1)
			o.folded = slices.ContainsFunc(others, func(other *result) bool { return other.hasCause() && other.hasResized() })
		}
	}
}

func (r *result) hasResized() bool {
	for below := range r.all() {
		if below.resized {
			return true
		}
	}
	return false
}

// settleClaims concludes the checksums and totals that no container could account for.
func settleClaims(root *result) {
	for at, o := range root.waiting(part.Digest) {
		if stated := cmp.Or(o.Claims[0], o.Claims[1]); stated != nil && stated.Optional {
			o.folded, at.hidden = true, 1
		} else {
			o.Cause, o.Variant = report.Content, explain.UncheckedChecksum
		}
	}
	for _, o := range root.waiting(part.Total) {
		o.Cause = report.Content
	}
}

// settleDebugInfo folds debug information that changed along with the code that it describes, which
// lies in the same file or in one with the same build IDs. Any other is a finding.
func settleDebugInfo(root *result) {
	recompiled := func(r *result) bool {
		return r.has(func(o *observation) bool {
			return o.Cause == report.Code || o.Cause == report.LinkOrder || o.Cause == report.Toolchain
		})
	}
	byID, compared := map[[2]string]bool{}, map[[2]string]bool{}
	for r := range root.all() {
		if r.ids != [2]string{} && recompiled(r) {
			byID[r.ids] = true
			compared[r.ids] = compared[r.ids] || r.has(func(o *observation) bool { return o.Cause == report.Code && !o.indirect })
		}
	}
	for r := range root.all() {
		if compared[r.ids] {
			demoteIndirect(r)
		}
	}
	var settle func(r *result, folds bool)
	settle = func(r *result, folds bool) {
		if r.isFile || r == root {
			folds = r.ids == [2]string{} && recompiled(r)
		}
		folds = folds || byID[r.ids]
		for i := range r.observations {
			if o := &r.observations[i]; o.waitsAs(part.DebugInfo) {
				if o.folded = folds; !folds {
					o.Cause = cmp.Or(o.OrElse, report.Content)
				}
			}
		}
		for _, child := range r.children {
			settle(child, folds)
		}
	}
	settle(root, false)
}

// demoteIndirect makes a consequence of what a debug file says about code that is compared itself.
func demoteIndirect(file *result) {
	for r := range file.all() {
		for i := range r.observations {
			if o := &r.observations[i]; o.indirect {
				o.Cause, o.Follows = "", part.DebugInfo
			}
		}
	}
}

// buildIDs is what is known about the build IDs in a comparison.
type buildIDs struct {
	explained map[[2]string]bool // by left and right ID: a file with them has a finding
	linked    map[[2]string]bool // likewise, the IDs that such a file links to
	pieces    [2]map[string]bool // the ways in which names and fields spell each side's IDs
}

// idPiece is how many digits of a build ID are enough to recognise it.
const idPiece = 12

// settleBuildIDs folds a build ID if its file or its debug file has a finding, and likewise the
// names and fields that are made from it. Otherwise the ID is the finding, once.
func settleBuildIDs(root *result) {
	ids := buildIDs{explained: map[[2]string]bool{}, linked: map[[2]string]bool{}, pieces: [2]map[string]bool{{}, {}}}
	for r := range root.all() {
		if r.ids == [2]string{} {
			continue
		}
		ids.explained[r.ids] = ids.explained[r.ids] || r.hasCause()
		if r.hasOtherCause() {
			for _, o := range r.waiting(part.BuildID) {
				ids.linked[[2]string{o.Left, o.Right}] = true
			}
		}
		for side, id := range r.ids {
			if len(id) >= idPiece+2 {
				ids.pieces[side][id[:2]], ids.pieces[side][id[:idPiece]], ids.pieces[side][id[2:idPiece+2]] = true, true, true
			}
		}
	}
	ids.settle(root, root, [2]string{})
}

// settle works down from r, which lies in file, whose innermost build IDs are own.
func (ids *buildIDs) settle(r, file *result, own [2]string) {
	if r.isFile {
		file, own = r, [2]string{}
	}
	if r.ids != [2]string{} && !ids.explained[own] {
		own = r.ids
		ids.explained[own] = ids.explained[own] || own[0] == own[1] && ids.sharesDebugInfo(r)
	}
	for i := range r.observations {
		o := &r.observations[i]
		if !o.waitsAs(part.BuildID) {
			continue
		}
		if own != [2]string{} {
			o.folded, ids.explained[own] = ids.explained[own] || file.hasOtherCause(), true
		} else {
			o.folded = ids.spells(0, o.Left, o.Right) && ids.spells(1, o.Right, o.Left) || file.hasOtherCause()
		}
		if !o.folded {
			o.Cause = report.BuildID
		}
	}
	for _, child := range r.children {
		ids.settle(child, file, own)
	}
}

// sharesDebugInfo reports whether a file links to debug information that has a finding, or that it
// shares with a file that has one, as the files of a package do after dwz.
func (ids *buildIDs) sharesDebugInfo(file *result) bool {
	return file.has(func(o *observation) bool {
		link := [2]string{o.Left, o.Right}
		return o.waitsAs(part.BuildID) && (ids.linked[link] || ids.explained[link])
	})
}

func (r *result) hasOtherCause() bool {
	return r.has(func(o *observation) bool { return o.Cause != "" && o.Cause != report.BuildID })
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
