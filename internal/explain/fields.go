package explain

import (
	"slices"
	"strconv"
	"strings"

	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// A segment is a field with the uncovered text before it. A row's last segment has no field.
type segment struct {
	gap, text string
	field     *part.Field
}

func segmentAt(row *part.Row, i int) segment {
	start := 0
	if i > 0 {
		start = row.Fields[i-1].End
	}
	if i == len(row.Fields) {
		return segment{gap: row.Text[start:]}
	}
	field := &row.Fields[i]
	return segment{gap: row.Text[start:field.Start], text: row.Text[field.Start:field.End], field: field}
}

// compareRows accounts for every difference between two rows that are about the same thing.
func (a *Analyzer) compareRows(left, right *part.Row, context string) {
	a.noteAlike(left, right)
	if len(left.Fields)+len(right.Fields) == 0 {
		if left.Text != right.Text {
			a.compareText(a.view.Role, spot{item: left.Key, left: left.Text, right: right.Text}, context)
		}
		return
	}
	var carried [2]string // text before a field that only one side has, if it is more than a label
	for i, j := 0, 0; i <= len(left.Fields); {
		l, r := segmentAt(left, i), segmentAt(right, j)
		switch extraField(left.Fields[i:], right.Fields[j:]) {
		case leftSide:
			a.loneField(leftSide, left.Key, l)
			carried[leftSide] += unlessLabel(l.gap, r.gap)
			i++
		case rightSide:
			a.loneField(rightSide, left.Key, r)
			carried[rightSide] += unlessLabel(r.gap, l.gap)
			j++
		default:
			a.compareGaps(spot{item: left.Key, left: carried[leftSide] + l.gap, right: carried[rightSide] + r.gap}, context)
			if l.field != nil && (l.text != r.text || claimsDiffer(l.field.Claim, r.field.Claim)) {
				if a.contradictsDigest(left, right, l, r) {
					a.blame(part.Content, spot{item: left.Key, left: l.text, right: r.text}, 1)
				} else {
					a.compareFields(left.Key, l, r, left.Text[:l.field.Start])
				}
			}
			carried = [2]string{}
			i, j = i+1, j+1
		}
	}
}

// contradictsDigest reports whether a changed field is the size of a file whose digest, in the same
// rows, has not changed. A listing's rows have derived fields that are not sizes.
func (a *Analyzer) contradictsDigest(left, right *part.Row, l, r segment) bool {
	if l.field.Role != part.Derived || a.view.Listing || !scan.IsDigit(scan.ByteAt(l.text, 0)) || strings.TrimSpace(l.text) == strings.TrimSpace(r.text) {
		return false
	}
	hasClaim := func(f part.Field) bool { return f.Claim != nil }
	i, j := slices.IndexFunc(left.Fields, hasClaim), slices.IndexFunc(right.Fields, hasClaim)
	return i >= 0 && j >= 0 && left.Fields[i].Claim.Hex == right.Fields[j].Claim.Hex
}

func claimsDiffer(left, right *part.Claim) bool {
	return left != nil && right != nil && left.Hex != right.Hex
}

// extraField returns the side whose next field has no counterpart, or -1 if the two correspond. Two
// last fields correspond even if a format gave them different roles, as it does for a bad checksum.
func extraField(left, right []part.Field) int {
	switch {
	case len(left) == len(right), len(left) > 0 && len(right) > 0 && left[0].Role == right[0].Role:
		return -1
	case len(left) > len(right):
		return leftSide
	}
	return rightSide
}

// unlessLabel drops the words that only introduce a field, unless they are the other side's text too.
func unlessLabel(gap, other string) string {
	if len(strings.Fields(gap)) <= 2 && (gap != other || strings.TrimSpace(gap) == "") {
		return ""
	}
	return gap
}

// compareGaps compares text that no field covers. Column padding follows from the widths of fields.
func (a *Analyzer) compareGaps(s spot, context string) {
	switch {
	case s.left == s.right:
	case strings.Contains(s.left, `"`): // in a quoted string, every space counts
		s.left, s.right = strings.Trim(s.left, " "), strings.Trim(s.right, " ")
		if s.left == s.right {
			a.blame(part.Derived, s, 1)
		} else {
			a.compareText(a.view.Role, s, context)
		}
	case sameButSpaces(s.left, s.right):
		a.blame(part.Derived, s, 1)
	default:
		s.left, s.right = squeeze(s.left), squeeze(s.right)
		a.compareText(a.view.Role, s, context)
	}
}

func sameButSpaces(left, right string) bool {
	l, r := strings.Trim(left, " "), strings.Trim(right, " ")
	return l == r || strings.Contains(l+r, "  ") && squeeze(l) == squeeze(r)
}

// squeeze removes column padding.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ")
}

func (a *Analyzer) compareFields(key string, l, r segment, before string) {
	s := spot{item: key, left: strings.Trim(l.text, " "), right: strings.Trim(r.text, " "), advice: l.field.Advice}
	if s.advice == "" {
		s.advice = r.field.Advice
	}
	role, other := l.field.Role, r.field.Role
	if role.IsConsequence() && !other.IsConsequence() {
		role, other = other, role
	}
	switch {
	case role == part.Digest && l.field.Claim != nil && r.field.Claim != nil:
		a.tally.addDigest(s, l.field.Claim, r.field.Claim)
	case role == part.Derived && other == role && l.field.Alone != part.Plain:
		a.tally.add(a.derivedOr(l.field.Alone), s, 1)
	case role == part.Derived && l.field.Address:
		a.tally.add(kind{follows: role, address: true}, s, 1)
	case s.left == s.right && role == part.Plain:
		a.blame(role, spot{item: key, left: strconv.Quote(l.text), right: strconv.Quote(r.text)}, 1)
	case s.left == s.right:
		a.blame(part.Derived, s, 1)
	case role == part.Attributes && other == role:
		a.tally.add(a.attributeKind(key, l, r), s, 1)
	default:
		a.compareText(role, s, before)
		if other != role && !other.IsConsequence() {
			a.compareText(other, s, before)
		}
	}
}

// sided is a spot whose value is on one side only.
func sided(side int, item, text, advice string) spot {
	if side == leftSide {
		return spot{item: item, left: text, advice: advice}
	}
	return spot{item: item, right: text, advice: advice}
}

func (a *Analyzer) loneField(side int, key string, seg segment) {
	s := sided(side, key, strings.Trim(seg.text, " "), seg.field.Advice)
	if seg.field.Role == part.Digest && seg.field.Claim != nil {
		var claims [2]*part.Claim
		claims[side] = seg.field.Claim
		a.tally.addDigest(s, claims[leftSide], claims[rightSide])
		return
	}
	if seg.field.Role == part.Derived && seg.field.Alone != part.Plain {
		a.tally.add(a.derivedOr(seg.field.Alone), s, 1)
		return
	}
	if seg.field.Role == part.Attributes {
		a.tally.add(a.attributeKind(key, seg, seg), s, 1)
		return
	}
	a.blame(seg.field.Role, s, 1)
}

// loneRow accounts for a row that has no counterpart.
func (a *Analyzer) loneRow(side int, row *part.Row) {
	a.noteAlike(row, nil)
	var blamed func(role part.Role) bool
	switch {
	case hasRole(row, part.Digest):
		blamed = func(role part.Role) bool { return role == part.Digest }
	case hasRole(row, part.BuildID) && (a.view.Listing || !hasRole(row, part.Plain)):
		blamed = func(role part.Role) bool { return role == part.BuildID }
	case a.view.Listing && hasRole(row, part.Signature):
		a.blame(part.Signature, sided(side, row.Key, row.Key, ""), 1)
		return
	case a.view.Listing && row.Key != "":
		a.tally.add(fileSet, sided(side, row.Key, row.Key, ""), 1)
		return
	case a.view.Role == part.DebugInfo && !hasRole(row, part.Code): // an added unit has a directory, but not another one
		a.blame(part.DebugInfo, sided(side, row.Key, strings.TrimSpace(row.Text), ""), 1)
		return
	case slices.ContainsFunc(row.Fields, func(f part.Field) bool { return !f.Role.IsConsequence() }):
		blamed = func(role part.Role) bool { return !role.IsConsequence() }
	case len(row.Fields) > 0 && onlyLabelled(row):
		blamed = func(part.Role) bool { return true }
	default:
		a.blame(a.view.Role, sided(side, row.Key, strings.TrimSpace(row.Text), ""), 1)
		return
	}
	for i := range row.Fields {
		if blamed(row.Fields[i].Role) {
			a.loneField(side, row.Key, segmentAt(row, i))
		}
	}
}

func hasRole(row *part.Row, role part.Role) bool {
	return slices.ContainsFunc(row.Fields, func(f part.Field) bool { return f.Role == role })
}

// onlyLabelled reports whether a row says nothing outside its fields but "label: ".
func onlyLabelled(row *part.Row) bool {
	for i := 0; i <= len(row.Fields); i++ {
		gap := strings.TrimSpace(segmentAt(row, i).gap)
		if scan.Some(gap, scan.IsWord) && (i > 0 || !strings.HasSuffix(gap, ":")) {
			return false
		}
	}
	return true
}
