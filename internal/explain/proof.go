package explain

import (
	"strconv"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// This file says when a format's word is proof. Otherwise only the user's facts are: see rules.Proven.

// provesItself reports whether any change in a role is what the role says. Modes and attributes are
// not, since some of them grant rights. Nor is what a file states about its own folder or host.
func (a *Analyzer) provesItself(role part.Role) bool {
	switch role {
	case part.MTime, part.Owner, part.Order, part.Timestamp, part.RandomID, part.Encoding, part.Serialization, part.ItemOrder,
		part.BuildRecord, part.Signature, part.Version, part.Exports, part.Linking:
		return true
	case part.Padding: // a whole view of it is only bytes that no part shows
		return a.view.Role != part.Padding
	}
	return false
}

// attributeKind proves a changed attribute that only describes how a file was stored.
func (a *Analyzer) attributeKind(key string, left, right segment) kind {
	text := left.gap + left.text + right.gap + right.text
	if !a.view.Listing {
		text += key
	}
	hasEffect := scan.ContainsAny(scan.Lower(text), "capabilit", "security.", "trusted.", "acl", "same as", "rdev", "flags")
	return kind{cause: report.FileAttributes, proven: !hasEffect}
}

// umaskExplains reports whether two modes can be one mode under the builds' umasks. Where those are
// not known, it can be any rights but the owner's. Setuid and setgid are left to the gate.
func (a *Analyzer) umaskExplains(left, right string) bool {
	const groupAndOthers = 0o077
	l, leftOK := permissions(left)
	r, rightOK := permissions(right)
	if !leftOK || !rightOK {
		return false
	}
	given := &a.view.Settings.facts
	leftMask, leftErr := strconv.ParseUint(given[leftSide].Umask, 8, 32)
	rightMask, rightErr := strconv.ParseUint(given[rightSide].Umask, 8, 32)
	if leftErr != nil || rightErr != nil {
		return (l^r)&^groupAndOthers == 0
	}
	onlyLeft, onlyRight := l&^r, r&^l
	return onlyLeft&^(rightMask&^leftMask) == 0 && onlyRight&^(leftMask&^rightMask) == 0
}

// permissions reads a mode that ends in the letters of ls or in octal, without setuid and setgid.
func permissions(mode string) (bits uint64, ok bool) {
	const sticky, setIDs = 0o1000, 0o6000
	letters := scan.Tail(mode, len("rwxrwxrwx"))
	if len(letters) < len("rwxrwxrwx") || strings.Trim(letters, "-rwxsStT") != "" {
		bits, err := strconv.ParseUint(mode[strings.LastIndexByte(mode, '=')+1:], 8, 32)
		return bits &^ setIDs, err == nil
	}
	for _, letter := range []byte(letters) {
		bits <<= 1
		if scan.IsLower(letter) {
			bits |= 1
		}
	}
	if strings.ContainsAny(letters, "tT") {
		bits |= sticky
	}
	return bits, true
}
