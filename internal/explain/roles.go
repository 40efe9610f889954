package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/variant"
	"bindiff/internal/part"
)

// This file says what a change is blamed on, by the role that its format gave it.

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
		return fileSet
	case role == part.Formatting:
		return kind{cause: report.Padding, variant: variant.Formatting, proven: true}
	}
	return kind{cause: roleCauses[role], proven: a.provesItself(role)}
}

var fileSet = kind{cause: report.FileSet, proven: true}

// derivedOr is a consequence that is blamed on a role if it follows from nothing.
func (a *Analyzer) derivedOr(alone part.Role) kind {
	k := a.kindOf(alone)
	return kind{follows: part.Derived, orElse: k.cause, variant: k.variant, proven: k.proven}
}

var roleCauses = [part.Derived]report.Cause{
	part.Plain: report.Content, part.Name: report.Content, part.Content: report.Content,
	part.MTime: report.FileMTime, part.Owner: report.FileOwner, part.Mode: report.FileMode,
	part.Attributes: report.FileAttributes, part.Order: report.FileOrder,
	part.Timestamp: report.Timestamp, part.Producer: report.Toolchain, part.Host: report.BuildHost,
	part.BuildPath: report.BuildPath, part.RandomID: report.RandomID, part.Revision: report.VCSRevision,
	part.Linking: report.DynamicLinking, part.Code: report.Code, part.CodeOrder: report.LinkOrder,
	part.Signature: report.Signature, part.Padding: report.Padding, part.Encoding: report.Compression,
	part.Version: report.Version, part.Exports: report.Exports, part.Serialization: report.Serialization,
	part.BuildCache: report.BuildCache, part.ItemOrder: report.ItemOrder,
	part.BuildRecord: report.BuildRecord, part.BadChecksum: report.Content,
}

// readsText reports whether the changed text can refine what a role is blamed on.
func readsText(role part.Role) bool {
	switch role {
	case part.Plain, part.Name, part.Producer, part.Linking, part.BuildPath, part.Timestamp, part.BuildID, part.DebugText, part.BuildCache, part.Host, part.Revision, part.Padding:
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
	case part.Plain, part.Content:
		a.pairing.unexplained += n
		a.tally.add(content, s, n)
	default:
		a.tally.add(a.kindOf(role), s, n)
	}
}

// leaveOpen is blame for one change that other views may yet explain.
func (a *Analyzer) leaveOpen(role part.Role, s spot, change excerpt) {
	switch role {
	case part.Plain, part.Content:
		a.pairing.unexplained++
		a.tally.addOpen(content, s, change)
	case part.Linking:
		a.tally.addOpen(a.kindOf(role), s, change)
	default:
		a.blame(role, s, 1)
	}
}

// compareText accounts for two different texts in one role. before is the text that leads up to them.
func (a *Analyzer) compareText(role part.Role, s spot, before string) {
	switch role {
	case part.MTime:
		a.compareMTimes(s)
	case part.Mode:
		a.tally.add(kind{cause: report.FileMode, proven: a.umaskExplains(s.left, s.right)}, s, 1)
	case part.Timestamp:
		for _, k := range rules.TimeKinds(s.left, s.right) {
			k.Basis = rules.Proven
			a.tally.add(kindFrom(k), s, 1)
		}
	case part.BuildPath, part.Host, part.Revision:
		a.compareEnvironment(role, s)
	case part.Code:
		a.compareInstructions(s)
	case part.Padding:
		a.compareUnused(s)
	case part.Plain, part.Name, part.Producer, part.Linking, part.DebugText, part.BuildCache:
		a.record(role, s, a.reader.Explain(s.left, s.right, before))
	default:
		a.blame(role, s, 1)
	}
}

// compareMTimes tells members' times that are all a whole zone apart from others.
func (a *Analyzer) compareMTimes(s spot) {
	k := a.kindOf(part.MTime)
	if !a.tally.has(k) && rules.TimeKinds(s.left, s.right)[0].Variant == variant.TimeZone {
		k.variant = variant.TimeZone
	}
	a.tally.add(k, s, 1)
}

func (t *tally) has(k kind) bool {
	return slices.ContainsFunc(t.buckets, func(b *bucket) bool { return b.kind == k })
}

// compareEnvironment accounts for what a file says is its build's folder, host or commit. Only the user's facts prove that.
func (a *Analyzer) compareEnvironment(role part.Role, s spot) {
	e, known := a.reader.OnlyKnown().ExplainsAll(s.left, s.right, "")
	if known && !slices.ContainsFunc(e.Hits, func(h rules.Hit) bool { return h.Basis != rules.Proven }) {
		k := a.kindOf(role)
		k.proven = true
		s.left, s.right = e.Hits[0].Left, e.Hits[0].Right
		a.tally.add(k, s, 1)
		return
	}
	if role == part.BuildPath && rules.InBackendFolder(s.left) {
		if e, ok := a.reader.ExplainsAll(s.left, s.right, ""); ok {
			a.record(part.Plain, s, e)
			return
		}
	}
	if role == part.BuildPath {
		s.left, s.right = rules.BuildFolders(s.left, s.right)
	}
	a.blame(role, s, 1)
}

// compareUnused blames leftover text on the value that it repeats, if there is one.
func (a *Analyzer) compareUnused(s spot) {
	if e, ok := a.reader.ExplainsAll(s.left, s.right, ""); ok && !slices.ContainsFunc(e.Hits, func(h rules.Hit) bool { return !believable(h) }) {
		a.record(part.Plain, s, e)
		return
	}
	a.blame(part.Padding, s, 1)
}

// record counts what the text rules found in s, which is text of the given role.
func (a *Analyzer) record(role part.Role, s spot, e *rules.Explanation) {
	refused := 0
	for _, h := range e.Hits {
		if narrows(role, h, e.Unexplained) {
			a.tally.addHit(kindFrom(h.Kind), s.item, h, length{len(s.left), len(s.right)})
		} else {
			refused++
		}
	}
	switch {
	case refused == 0 && !e.Unexplained:
	case role == part.Plain:
		s.left, s.right = e.Rest.Left, e.Rest.Right
		a.leaveOpen(role, s, excerpt{Excerpt: e.Rest})
	case role == part.Producer && !e.Unexplained && !slices.ContainsFunc(e.Hits, isFlag):
		a.tally.add(kind{cause: report.Toolchain, proven: true}, s, 1)
	default:
		a.leaveOpen(role, s, excerpt{Excerpt: rules.Excerpt{Left: s.left, Right: s.right}})
	}
}

func isFlag(h rules.Hit) bool { return strings.HasPrefix(strings.TrimSpace(h.Left+h.Right), "-") }

// narrows reports whether a text rule's cause is believed within a role. A tool's version may well
// hold its own release date and commit. The loader obeys the order of libraries and their search
// path, so that is the build's folder only if it is known to be, or is named so.
func narrows(role part.Role, h rules.Hit, unexplained bool) bool {
	switch role {
	case part.Linking:
		if h.Cause == report.BuildPath {
			return h.IsKnown() || rules.NamesBuildFolders(h.Left, h.Right)
		}
		return h.Cause == report.RandomID || h.Cause == report.TempName || h.Cause == report.DynamicLinking
	case part.Producer:
		ofRelease := h.Cause == report.Timestamp || h.Cause == report.VCSRevision
		return h.Cause != report.Toolchain && (!unexplained || !ofRelease)
	}
	return true
}
