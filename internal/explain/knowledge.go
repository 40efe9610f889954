package explain

import (
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// maxSubstitutions bounds the work that knowledge adds to each change.
const maxSubstitutions = 256

// knowledge is what is certain about the two builds, from their records or from other findings.
type knowledge struct {
	substitutions []hit      // the left build wrote left wherever the right one wrote right
	times         [][2]int64 // when each side was built, in seconds since 1970
	sharedPath    string     // the build path, if both used the same
}

// recorded returns what the builds' own records tell.
func recorded(builds *Builds) *knowledge {
	if builds == nil {
		return nil
	}
	k := &knowledge{}
	var dependencies []report.Change
	for _, fact := range pairFacts(builds) {
		left, right := strings.Trim(fact.Left, `"`), strings.Trim(fact.Right, `"`)
		field, name, _ := strings.Cut(fact.Name, " ")
		switch {
		case field == "Build-Path" && left == right:
			k.sharedPath = left
		case left == right:
		case field == "Build-Path", field == "Environment" && (name == "HOME" || name == "PWD"):
			k.learn(report.BuildPath, left, right)
		case field == "Build-Date":
			k.learn(report.Timestamp, left, right)
		case field == "Build-Kernel-Version", field == "Environment" && hostVariables.has(name):
			k.learn(report.BuildHost, left, right)
		case field == "Installed-Build-Depends" && min(len(left), len(right)) > len("1.2.3"):
			dependencies = append(dependencies, fact)
		}
	}
	for _, fact := range dependencies {
		k.add(report.Toolchain, fact.Left, fact.Right)
	}
	return k
}

var hostVariables = wordList{words: "USER LOGNAME HOSTNAME"}

// learn notes that two values differ for the given cause, along with their usual other spellings.
func (k *knowledge) learn(cause report.Cause, left, right string) {
	switch cause {
	case report.Timestamp, report.FileMTime:
		l, _ := readMoment(left)
		r, _ := readMoment(right)
		if l.year > 0 && r.year > 0 && len(k.times) < maxExamples {
			k.times = append(k.times, [2]int64{l.local() - 60*int64(l.offset), r.local() - 60*int64(r.offset)})
		}
	case report.BuildPath:
		k.add(cause, left, right)
		left, right = strings.Trim(left, "/"), strings.Trim(right, "/")
		k.add(cause, left, right)
		for _, separator := range [...]string{"_", "-", "%2F", `\/`, "."} {
			k.add(cause, strings.ReplaceAll(left, "/", separator), strings.ReplaceAll(right, "/", separator))
		}
		k.add(cause, asIdentifier(left), asIdentifier(right))
		k.add(cause, strings.ToUpper(asIdentifier(left)), strings.ToUpper(asIdentifier(right)))
		if l, r := path.Base(left), path.Base(right); min(len(l), len(r)) >= 4 && !onlyVersionsDiffer(l, r) {
			k.add(cause, l, r)
		}
	case report.BuildHost, report.FileOwner:
		separates := func(r rune) bool { return strings.ContainsRune("@/: ", r) }
		l, r := strings.FieldsFunc(left, separates), strings.FieldsFunc(right, separates)
		for i := 0; i < len(l) && len(l) == len(r); i++ {
			if some(l[i], isLetter) && some(r[i], isLetter) {
				k.add(report.BuildHost, l[i], r[i])
				shortLeft, _, _ := strings.Cut(l[i], ".")
				shortRight, _, _ := strings.Cut(r[i], ".")
				k.add(report.BuildHost, shortLeft, shortRight)
			}
		}
	}
}

func asIdentifier(text string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && !isAlnum(byte(r)) {
			return '_'
		}
		return r
	}, text)
}

func (k *knowledge) add(cause report.Cause, left, right string) {
	h := hit{kind{cause: cause}, left, right}
	if left != right && min(len(left), len(right)) >= 3 && len(k.substitutions) < maxSubstitutions && !slices.Contains(k.substitutions, h) {
		k.substitutions = append(k.substitutions, h)
	}
}

// insideBothBuilds reports whether two paths differ only below a build path that is known to be the same.
func (k *knowledge) insideBothBuilds(left, right string) bool {
	return k != nil && len(k.sharedPath) > 1 && strings.HasPrefix(left, k.sharedPath+"/") && strings.HasPrefix(right, k.sharedPath+"/")
}

// nearBuilds reports whether each of two times is within a day of its side's build.
func (k *knowledge) nearBuilds(seconds [2]int64) bool {
	return k != nil && slices.ContainsFunc(k.times, func(built [2]int64) bool {
		l, r := seconds[leftSide]-built[leftSide], seconds[rightSide]-built[rightSide]
		return max(l, -l, r, -r) <= day
	})
}

// knownValue recognises a substitution that is certain.
func (r *rules) knownValue() bool {
	if r.known != nil && slices.ContainsFunc(r.known.substitutions, func(s hit) bool { return r.substitutes(s, isAlnum) }) {
		return true
	}
	return r.lastPath.cause != "" && r.substitutes(r.lastPath, isName)
}

// substitutes accepts a pair of values if they cover the change and do not run on into the class.
func (r *rules) substitutes(s hit, runsOn func(byte) bool) bool {
	// The texts part where the values do, or later if one value starts with the other.
	first := commonPrefix(s.left, s.right)
	last := first
	if first == min(len(s.left), len(s.right)) {
		last = max(len(s.left), len(s.right))
	}
	for back := first; back <= min(last, r.back); back++ {
		left, right := r.from(back)
		if strings.HasPrefix(left, s.left) && strings.HasPrefix(right, s.right) &&
			(!isAlnum(s.left[0]) || !isAlnum(byteAt(r.text[leftSide], r.at[leftSide]-back-1))) &&
			!runsOn(byteAt(left, len(s.left))) && !runsOn(byteAt(right, len(s.right))) && sameNext(left[len(s.left):], right[len(s.right):], s.cause) {
			return r.accept(back, s.left, s.right, s.kind)
		}
	}
	return false
}

// sameNext reports whether what follows a known value leaves it whole. A build path that goes on
// differently on each side may be only the start of a longer one.
func sameNext(left, right string, cause report.Cause) bool {
	return cause != report.BuildPath || isSlash(byteAt(left, 0)) == isSlash(byteAt(right, 0))
}
