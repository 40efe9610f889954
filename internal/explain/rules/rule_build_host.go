package rules

import (
	"slices"
	"strings"

	"bindiff/internal/explain/calendar"
	"bindiff/internal/explain/scan"
)

// The name of a user or a machine, where the words before it tie it to the build. A name in a
// setting, or an author's or a maintainer's, is content.
var buildHostRule = rule{
	name: "build-host", apply: (*Reader).buildHost,
	matches: []string{
		"Built by ⟦alice¦bob⟧ on ⟦one¦two⟧", "BUILD_HOST ⟦alder¦birch⟧", "USER=⟦alice¦bob⟧", "Host: ⟦buildd-01¦ionos5⟧",
		"Linux version 6.1.0 (⟦alice@one¦bob@two⟧) (gcc 12.2.0)", "Packaged: 2023-11-14 22:13:20 UTC; ⟦alice¦bob⟧",
	},
	rejects: []string{"DB_USER=⟦alice¦bob⟧", "mlx5_builder_⟦build¦free⟧", "Written by ⟦Alice¦Bob⟧.", "Contact ⟦a@example.org¦b@example.org⟧", "It is built on ⟦demand¦startup⟧"},
}

var (
	hostKeys = scan.Words("host hostname user username machine node nodename kernel account")
	// hostLabels need no verb before them.
	hostLabels = scan.Words("buildhost builduser builtby buildmachine builder packager uname whoami logname")
	// machineWords in a name show that it is a builder's.
	machineWords = scan.Words("build builder buildd pbuilder sbuild mockbuild nixbld runner worker agent jenkins ci node")
	peopleWords  = scan.Words("maintainer author authors contact bugs bug mailto copyright translator email report")
	notNames     = scan.Words("hand default demand startup top the a an first all this each every " +
		"request install installation runtime run link compile load boot import access use")
	notPlaces      = scan.Words("based depends rely relies turned")
	prepositions   = scan.Words("by on at as")
	symbolSuffixes = scan.Words("plt got gotpcrel latest next master main euro stable beta nightly")
)

// A mention is a changed name with what stands around it.
type mention struct {
	lead, rest string   // the text before and behind it
	words      []string // the last cues before it
	ofBuilder  bool     // the name itself tells of a build machine
}

func (r *Reader) buildHost() bool {
	const cueWords = 12
	back, left, right := r.token(func(c byte) bool { return scan.IsName(c) || c == '@' })
	if l, m := strings.TrimRight(left, "."), strings.TrimRight(right, "."); min(len(l), len(m)) >= back {
		left, right = l, m
	}
	isVersion := onlyVersionsDiffer(left, right) && !strings.Contains(left, "@")
	if left == "" || right == "" || isVersion || scan.IsName(r.previous(back)) || Tools.HasAny(scan.LowerWords(left)) {
		return false
	}
	leftText, rightText := r.from(back)
	m := mention{
		lead: r.before(back), rest: leftText[len(left):], words: scan.LastWords(r.cues(back), cueWords),
		ofBuilder: machineWords.HasAny(scan.LowerWords(left)) || machineWords.HasAny(scan.LowerWords(right)),
	}
	if strings.Contains(left, "@") && strings.Contains(right, "@") {
		return m.isBuildLogin(left, right) && r.accept(back, left, right, host)
	}
	if !canBeName(left) || !canBeName(right) || !r.introducesHost(&m) {
		return false
	}
	return r.accept(back, leftText[:withSurname(leftText, len(left))], rightText[:withSurname(rightText, len(right))], host)
}

func canBeName(word string) bool { return scan.Some(word, scan.IsLetter) && !notNames.Has(word) }

// isBuildLogin reports whether two names with an "@" say who built, and where.
func (m *mention) isBuildLogin(left, right string) bool {
	buildUser := slices.Contains(m.words, "build") && slices.Contains(m.words, "user")
	if peopleWords.HasAny(m.words) && !buildUser {
		return false
	}
	generated := makeVerbs.HasAny(m.words) && !slices.Contains(m.words, "written")
	cued := generated || buildVerbs.HasAny(m.words) || hostLabels.HasAny(m.words)
	kernelBanner := strings.HasSuffix(m.lead, "(") && strings.HasPrefix(m.rest, ") (")
	beforeFolder := strings.HasPrefix(m.rest, ":/")
	return cued || kernelBanner || beforeFolder || m.ofBuilder || isLogin(left) && isLogin(right)
}

// isLogin reports whether a name is user@host and not a mail address, a version or a symbol.
func isLogin(name string) bool {
	const shortest = 3
	user, machine, _ := strings.Cut(name, "@")
	if min(len(user), len(machine)) < shortest || !scan.All(user, scan.IsLower) {
		return false
	}
	return scan.IsLower(machine[0]) && !strings.ContainsAny(machine, ".@_") && !symbolSuffixes.Has(machine)
}

// withSurname extends a capitalised name of n bytes over a second one.
func withSurname(text string, n int) int {
	firstName := scan.IsUpper(text[0]) && scan.All(text[1:n], scan.IsLower)
	surname := scan.ByteAt(text, n) == ' ' && scan.IsUpper(scan.ByteAt(text, n+1)) && scan.IsLower(scan.ByteAt(text, n+2))
	if firstName && surname && !startsWithMoment(text[n+1:]) {
		return scan.Span(text, n+1, scan.IsWord)
	}
	return n
}

// introducesHost reports whether the words before a name make it a user's or a machine's.
func (r *Reader) introducesHost(m *mention) bool {
	if len(m.words) == 0 {
		return false
	}
	last, earlier := m.words[len(m.words)-1], m.words[:len(m.words)-1]
	if last == "name" && len(earlier) > 0 {
		last, earlier = earlier[len(earlier)-1], earlier[:len(earlier)-1]
	}
	made := makeVerbs.HasAny(earlier)
	switch {
	case hostLabels.Has(last), m.hasToolsLabel(last):
		return true
	case len(last) == 1 && hostLabels.HasAny(scan.LastWords(earlier, 1)): // uname -n
		return true
	case hostKeys.Has(last):
		inSentence := (tellsOfMaking(earlier) || strings.HasSuffix(m.lead, "# on host ")) && prepositions.HasAny(scan.LastWords(earlier, 1))
		inKey := buildVerbs.HasAny(scan.LastWords(earlier, 2)) || buildVerbs.HasAny(scan.LowerWords(r.context))
		return inSentence || inKey || m.ofBuilder || last == "hostname" && r.inBuildLog()
	case last == "by":
		return pastTense(earlier) || made && (m.ofBuilder || m.goesOnToHost())
	case last == "on", last == "at":
		return (pastTense(earlier) || made) && !notPlaces.HasAny(scan.LastWords(earlier, 1))
	}
	return false
}

// hasToolsLabel matches the labels under which particular tools record the user or the host.
func (m *mention) hasToolsLabel(last string) bool {
	label := strings.TrimRight(m.lead, `"' =:`)
	variable := scan.HasAnySuffix(label, "HOSTNAME", "USER", "USERNAME", "COMPUTERNAME") && !scan.IsName(scan.ByteAt(label, scan.SpanBack(label, len(label), scan.IsUpper)-1))
	setting := scan.HasAnySuffix(label, "user.name", "SITE:STRING", "cf_by", "myhostname", "%%For") // Java, CMake, Perl, PostScript
	rPackage := slices.Contains(m.words, "packaged") && strings.HasSuffix(m.lead, " UTC; ")
	junit := slices.Contains(m.words, "testsuite") && last == "hostname"
	return variable || setting || rPackage || junit
}

// goesOnToHost matches the end of "by alice on alder", and not of "by Alice on 1 May 2023".
func (m *mention) goesOnToHost() bool {
	place, ok := strings.CutPrefix(m.rest, " on ")
	return ok && !scan.IsDigit(scan.ByteAt(place, 0)) && !startsWithMoment(place)
}

// inBuildLog reports whether the file's first lines say that it is about a build.
func (r *Reader) inBuildLog() bool {
	const lead = 300
	return buildVerbs.HasAny(scan.LowerWords(string(r.Head[:min(len(r.Head), lead)])))
}

func startsWithMoment(text string) bool {
	_, n := calendar.Read(text)
	return n > 0
}
