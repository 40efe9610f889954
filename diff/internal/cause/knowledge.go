package cause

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
			!(isAlnum(s.left[0]) && isAlnum(byteAt(r.text[leftSide], r.at[leftSide]-back-1))) &&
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

// shareEvidence lets what one view proves explain the same substitution in others, where there was
// too little around it for a rule to tell.
func shareEvidence(located []Located, builds *Builds) {
	known := recorded(builds)
	if known == nil {
		known = &knowledge{}
	}
	learned := map[hit]bool{}
	for _, l := range located {
		for _, o := range l.Observations {
			if h := (hit{kind{cause: o.Cause}, o.Left, o.Right}); len(learned) < maxSubstitutions && teaches(o.Cause) && !learned[h] {
				learned[h] = true
				known.learn(o.Cause, o.Left, o.Right)
			}
		}
	}
	if len(known.substitutions) == 0 {
		return
	}
	r := &rules{known: known}
	for i := range located {
		r.reconsider(&located[i])
	}
}

func teaches(cause report.Cause) bool {
	return cause == report.BuildPath || cause == report.BuildHost || cause == report.FileOwner
}

// reconsider replaces the observations of a node that the rules now explain.
func (r *rules) reconsider(l *Located) {
	var revised []Observation
	changed := false
	for _, o := range l.Observations {
		hits := r.revise(&o)
		if hits == nil {
			revised = append(revised, o)
			continue
		}
		changed, o.Advice = true, ""
		for _, h := range hits {
			o.Cause, o.Variant, o.Left, o.Right = h.cause, h.variant, h.left, h.right
			revised = append(revised, o)
		}
	}
	if !changed {
		return
	}
	l.Observations = revised
	if l.Node != nil {
		l.Node.Causes = nil
		for _, o := range revised {
			l.Node.Causes = append(l.Node.Causes, o.Cause)
		}
		slices.Sort(l.Node.Causes)
		l.Node.Causes = slices.Compact(l.Node.Causes)
	}
}

// revise returns a hit for each cause that together explain all that an observation stands for, or nil.
func (r *rules) revise(o *Observation) []hit {
	if o.more == nil {
		return nil
	}
	var hits []hit
	for _, text := range o.more.residue {
		e := r.explain(text.left, text.right, "")
		if e.unexplained {
			return nil
		}
		for _, h := range e.hits {
			if !slices.ContainsFunc(hits, func(seen hit) bool { return seen.kind == h.kind }) {
				hits = append(hits, h)
			}
		}
	}
	return hits
}
