package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
	"bindiff/internal/part"
)

// kindOf is what a change in a role is blamed on, unless a narrower rule applies.
func (a *Analyzer) kindOf(role part.Role) kind {
	switch {
	case role == part.DebugText:
		return kind{follows: part.DebugInfo}
	case role.IsConsequence():
		return kind{follows: role}
	case role == part.BadChecksum:
		return kind{cause: report.Content, variant: WrongChecksum}
	case role == part.Name && a.view.Listing:
		return kind{cause: report.FileSet}
	case role == part.Formatting:
		return kind{cause: report.Padding, variant: variant.Formatting}
	}
	return kind{cause: roleCauses[role]}
}

// derivedOr is a consequence that is blamed on a role if it follows from nothing.
func (a *Analyzer) derivedOr(alone part.Role) kind {
	k := a.kindOf(alone)
	return kind{follows: part.Derived, orElse: k.cause, variant: k.variant}
}

var roleCauses = [part.Derived]report.Cause{
	part.Plain: report.Content, part.Name: report.Content, part.Content: report.Content,
	part.MTime: report.FileMTime, part.Owner: report.FileOwner, part.Mode: report.FileMode,
	part.Attributes: report.FileAttributes, part.Order: report.FileOrder,
	part.Timestamp: report.Timestamp, part.Producer: report.Toolchain, part.Host: report.BuildHost,
	part.BuildPath: report.BuildPath, part.RandomID: report.RandomID,
	part.Linking: report.DynamicLinking, part.Code: report.Code, part.CodeOrder: report.LinkOrder,
	part.Signature: report.Signature, part.Padding: report.Padding, part.Encoding: report.Compression,
	part.Version: report.Version, part.Exports: report.Exports, part.Serialization: report.Serialization,
	part.BuildCache: report.BuildCache, part.ItemOrder: report.ItemOrder,
	part.BuildRecord: report.BuildRecord, part.BadChecksum: report.Content,
}

// readsText reports whether the changed text can refine what a role is blamed on.
func readsText(role part.Role) bool {
	switch role {
	case part.Plain, part.Name, part.Producer, part.Linking, part.BuildPath, part.Timestamp, part.BuildID, part.DebugText:
		return true
	}
	return false
}

// blame counts n changes in a role without reading them.
func (a *Analyzer) blame(role part.Role, s spot, n int) {
	switch role {
	case part.Digest:
		a.tally.add(kind{cause: report.Content, variant: UncheckedChecksum}, s, n)
	case part.BuildID:
		a.tally.addBuildID(s, n)
	case part.Plain:
		a.unexplained(s, nil, n)
	default:
		k := a.kindOf(role)
		a.pairing.residueLost = a.pairing.residueLost || k == kind{cause: report.Content}
		a.tally.add(k, s, n)
	}
}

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
			carried[leftSide] += unlessLabel(l.gap)
			i++
		case rightSide:
			a.loneField(rightSide, left.Key, r)
			carried[rightSide] += unlessLabel(r.gap)
			j++
		default:
			a.compareGaps(spot{item: left.Key, left: carried[leftSide] + l.gap, right: carried[rightSide] + r.gap}, context)
			if l.field != nil && (l.text != r.text || claimsDiffer(l.field.Claim, r.field.Claim)) {
				if a.contradictsDigest(left, right, l, r) {
					a.unexplained(spot{item: left.Key, left: l.text, right: r.text}, nil, 1)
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

func unlessLabel(gap string) string {
	if len(strings.Fields(gap)) <= 2 {
		return ""
	}
	return gap
}

// compareGaps compares text that no field covers. Column padding follows from the widths of fields.
func (a *Analyzer) compareGaps(s spot, context string) {
	switch {
	case s.left == s.right:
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
	case s.left == s.right:
		a.blame(part.Derived, s, 1)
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
	a.blame(seg.field.Role, s, 1)
}

// loneRow accounts for a row that has no counterpart.
func (a *Analyzer) loneRow(side int, row *part.Row) {
	var blamed func(role part.Role) bool
	switch {
	case hasRole(row, part.Digest):
		blamed = func(role part.Role) bool { return role == part.Digest }
	case hasRole(row, part.BuildID) && (a.view.Listing || !hasRole(row, part.Plain)):
		blamed = func(role part.Role) bool { return role == part.BuildID }
	case a.view.Listing && row.Key != "":
		a.tally.add(kind{cause: report.FileSet}, sided(side, row.Key, row.Key, ""), 1)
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

// compareText accounts for two different texts in one role. before is the text that leads up to them.
func (a *Analyzer) compareText(role part.Role, s spot, before string) {
	switch role {
	case part.MTime:
		a.compareMTimes(s)
	case part.Timestamp:
		for _, k := range rules.TimeKinds(s.left, s.right) {
			a.tally.add(kindFrom(k), s, 1)
		}
	case part.BuildPath:
		s.left, s.right = rules.BuildFolders(s.left, s.right)
		a.blame(role, s, 1)
	case part.Content:
		a.compareData(s)
	case part.Plain, part.Name, part.Producer, part.Linking, part.DebugText:
		a.record(role, s, a.reader.Explain(s.left, s.right, before))
	default:
		a.blame(role, s, 1)
	}
}

// compareMTimes tells members' times that are all a whole zone apart from others.
func (a *Analyzer) compareMTimes(s spot) {
	k := kind{cause: report.FileMTime}
	if !a.tally.has(k) && slices.Contains(rules.TimeKinds(s.left, s.right), rules.Kind{Cause: report.Timestamp, Variant: variant.TimeZone}) {
		k.variant = variant.TimeZone
	}
	a.tally.add(k, s, 1)
}

func (t *tally) has(k kind) bool {
	return slices.ContainsFunc(t.buckets, func(b *bucket) bool { return b.kind == k })
}

// record counts what the text rules found in text of the given role.
func (a *Analyzer) record(role part.Role, s spot, e *rules.Explanation) {
	fallback := e.Unexplained
	for _, h := range e.Hits {
		if narrows(role, h.Cause, e.Unexplained) {
			a.tally.add(kindFrom(h.Kind), spot{item: s.item, left: h.Left, right: h.Right}, 1)
		} else {
			fallback = true
		}
	}
	switch {
	case !fallback:
	case role == part.Plain:
		a.unexplained(spot{item: s.item, left: e.Rest.Left, right: e.Rest.Right, advice: s.advice}, &excerpt{Excerpt: e.Rest}, 1)
	default:
		a.blame(role, s, 1)
	}
}

// narrows reports whether a text rule's cause is believed within a role. A tool's version may well
// hold its own release date and commit, and the order of libraries matters to the loader.
func narrows(role part.Role, cause report.Cause, unexplained bool) bool {
	switch role {
	case part.Linking:
		return cause == report.BuildPath || cause == report.TempName || cause == report.RandomID
	case part.Producer:
		return cause != report.Toolchain && (!unexplained || cause != report.Timestamp && cause != report.VCSRevision)
	}
	return true
}
