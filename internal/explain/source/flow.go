package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A tie is the reason to think that a line has to do with a clue.
type tie struct {
	certainty float64 // from 0 to 1
	reason    string
	from      *anchor // nil if a symbol led here
}

// ties holds the best tie of each line.
type ties map[line]tie

func (t ties) add(l line, candidate tie) {
	if candidate.certainty > t[l].certainty {
		t[l] = candidate
	}
}

// How much certainty is left after each kind of step.
const (
	perDefinition = 0.92
	intoFunction  = 0.75
	toNextLine    = 0.65
	perLine       = 0.95
	toScript      = 0.95
	toSameFile    = 0.3
	faint         = 0.15 // is not followed further
)

// A lead is a name whose definitions are still to be looked for.
type lead struct {
	name   string
	usedAt line // its file is nil for a symbol
	tie    tie
	steps  int
}

// tiesOf spreads certainty from the anchors: to the lines around them, and back through the variables
// and macros that they use to where those are set.
func (s *search) tiesOf(c *clue, anchors []anchor) ties {
	const mostSteps, mostLeads, around = 6, 300, 30
	found := ties{}
	var leads []lead
	for _, symbol := range c.symbols {
		leads = append(leads, lead{name: symbol, tie: tie{certainty: bySymbol, reason: "the change is in " + symbol}})
	}
	for i := range anchors {
		a := &anchors[i]
		nearby := tie{a.certainty * toNextLine, "near " + s.nameOf(a.line, a.file) + ", which " + a.reason, a}
		for distance := 1; distance <= around; distance++ {
			found.add(line{a.file, a.index - distance}, nearby)
			found.add(line{a.file, a.index + distance}, nearby)
			nearby.certainty *= perLine
		}
		statement := s.statementAt(a.line)
		for l := range statement.lines() {
			found.add(l, tie{a.certainty * perLine, a.reason, a})
		}
		found.add(a.line, tie{a.certainty, a.reason, a})
		leads = append(leads, s.leadsIn(statement, lead{tie: tie{a.certainty, "", a}})...)
	}
	followed := map[lead]bool{}
	for len(leads) > 0 && len(followed) < mostLeads {
		slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.tie.certainty, a.tie.certainty) })
		next := leads[0]
		leads = leads[1:]
		key := lead{name: next.name, usedAt: line{file: next.usedAt.file}}
		if !followed[key] && next.steps < mostSteps && next.tie.certainty > faint {
			followed[key] = true
			leads = append(leads, s.follow(next, found)...)
		}
	}
	return found
}

// fileTiesOf ties whole files: those that hold an anchor, and the scripts that an anchor in a build
// file runs, on its own line or in the recipe below it.
func (s *search) fileTiesOf(anchors []anchor) map[*file]tie {
	found := map[*file]tie{}
	add := func(f *file, certainty float64, reason string) {
		if certainty > found[f].certainty {
			found[f] = tie{certainty: certainty, reason: reason}
		}
	}
	for _, a := range anchors {
		add(a.file, a.certainty*toSameFile, "its file "+a.reason)
		if a.file.role != builder {
			continue
		}
		for name := range strings.FieldsFuncSeq(s.join(s.statementAt(a.line))+" "+s.join(s.bodyAt(a.line)), endsFileName) {
			for _, script := range s.scripts[name] {
				add(script, a.certainty*toScript, "its file is run at "+s.nameOf(a.line, script)+", which "+a.reason)
			}
		}
	}
	return found
}

// follow ties the definitions of a name, and returns the names that they use.
func (s *search) follow(from lead, found ties) []lead {
	definitions := s.definitionsOf(from.name, from.usedAt.file)
	if _, rest, prefixed := strings.Cut(from.name, "_"); prefixed && len(definitions) == 0 {
		definitions = s.definitionsOf("1_"+rest, from.usedAt.file) // an m4 macro sets $1_NAME for its caller
	}
	var leads []lead
	for _, d := range definitions {
		next := from
		next.steps++
		next.tie.certainty *= perDefinition / (1 + float64(len(definitions)-1)/10)
		if d.isFunction && from.usedAt.file != nil {
			next.tie.certainty *= intoFunction
		}
		if a := from.tie.from; a != nil {
			next.tie.reason = "through " + from.name + " it reaches " + s.nameOf(a.line, d.file) + ", which " + a.reason
		}
		for l := range d.lines() {
			found.add(l, next.tie)
		}
		leads = append(leads, s.leadsIn(d.span, next)...)
	}
	return leads
}

// keywords are not worth following: they are no variable, or every statement of a build has them.
var keywords = strings.Fields("if else elif for in do done then fi while return const let var my our local static char int void new def func fn sub pub " +
	"function define export set echo printf print fprintf sprintf puts shell sed cat self this str string std stdout stderr true false nil NULL None err " +
	"CC CXX MAKE INSTALL DESTDIR")

func (s *search) leadsIn(statement span, from lead) []lead {
	var leads []lead
	for l := range statement.lines() {
		for name := range wordsIn(namesOnly(s.text(l), l.file)) {
			if !isNumber(name) && !slices.Contains(keywords, name) {
				from.name, from.usedAt = name, l
				leads = append(leads, from)
			}
		}
	}
	return leads
}

var (
	// reference matches a variable where bare words are commands, files or text.
	reference = regexp.MustCompile(`[$@%][({]*\w+|\{\{.*?\}\}|\b[A-Z_][A-Z_0-9]{2,}\b`)
	quoted    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	// interpolated matches a variable in a quoted string.
	interpolated = regexp.MustCompile(`[$@]\w+|\{[^{}]*\}|%\(\w+\)|^.[A-Z_]{3,}.$`)
)

// namesOnly drops from a line the words that cannot be a variable, macro or function.
func namesOnly(text string, f *file) string {
	if f.language&(shellLike|settings|prose) != 0 || f.language.isComment(text) {
		return strings.Join(reference.FindAllString(text, -1), " ")
	}
	return quoted.ReplaceAllStringFunc(text, func(literal string) string {
		return " " + strings.Join(interpolated.FindAllString(literal, -1), " ") + " "
	})
}

// A definition is the lines that give a name its value.
type definition struct {
	span
	isFunction bool
}

// What stands before and after a name where it is given a value.
var (
	beforeDefined = regexp.MustCompile(`(?:#\s*define\s+|(?:AC_DEFINE\w*|AC_SUBST|m4_define|\bdefine|\b(?i:set)\w*|\bput|site_name|AC_PATH_PROGS?)\s*\(\W*|` +
		`(?:OUTPUT_VARIABLE|TIMESTAMP|RESULT|GLOB|GLOB_RECURSE|APPEND|\bfor|\bforeach|\bread|\bas)\s+(?:my )?\$?|\bs\W\\?[@%_]*|\.replace(?:All)?\(\W*|` +
		`\b(?:strftime|s?n?printf|time|gethostname|getcwd|strn?cpy)\s*\(&?|property(?: name)?=")$`)
	afterDefined   = regexp.MustCompile(`^(?:\[\w*\]|: *[\w&<>\[\] ']+|(?:, *\$?\w+)*\)?|["'\]}]+)\s*(?:[:?+!.]|::)?=(?:[^=~]|$)|^["']?: +\S|^\.(?:append|add|push|insert|extend)\(`)
	beforeFunction = regexp.MustCompile(`\b(?:def|sub|func|fn|function|define|macro)[ (]+(?:\([^)]*\) *)?$|^(?:\w[\w\s*&:<>]*[\s*&:])?$`)
	afterFunction  = regexp.MustCompile(`^\s*(?:\([^;]*|\{.*)?$`)
)

// shortestShared is the length of the shortest name that is taken to mean the same in two files.
const shortestShared = 4

// definitionsOf looks in the file that uses a name, and in the others unless the name is local to it.
func (s *search) definitionsOf(name string, user *file) []definition {
	const mostDefinitions = 12
	var found []definition
	if user != nil {
		found = slices.Clone(s.definitionsIn(user, name))
	}
	isLocal := len(found) > 0
	if len(name) >= shortestShared {
		for _, f := range s.likelyHolders(name) {
			if f != user && canSet(f, user, isLocal) {
				found = append(found, s.definitionsIn(f, name)...)
			}
		}
	}
	if isSource := func(d definition) bool { return d.file.role != generated }; slices.ContainsFunc(found, isSource) {
		found = slices.DeleteFunc(found, func(d definition) bool { return !isSource(d) })
	}
	if len(found) > mostDefinitions {
		return nil
	}
	return found
}

// canSet reports whether a file can give a value to a name that another uses, and may itself set.
func canSet(f, user *file, isLocal bool) bool {
	switch {
	case f.role == document || f.role == aside:
		return false
	case user == nil:
		return true
	case f.isPartOfBuild():
		// It can override what a program declares, as -D and Go's -X do, but not another build file's variable.
		return !isLocal || !user.isPartOfBuild() || f.language != user.language
	}
	return !isLocal && f.language == user.language
}

func (s *search) definitionsIn(f *file, name string) []definition {
	const mostUses = 200 // a name that is everywhere says nothing
	key := lead{name: name, usedAt: line{file: f}}
	found, known := s.definitions[key]
	if known {
		return found
	}
	uses := s.linesWith(f, name)
	if len(uses) > mostUses {
		uses = nil
	}
	for _, l := range uses {
		text := s.text(l)
		if f.language.isComment(text) {
			continue
		}
		if before, after, _ := strings.Cut(text, name); afterFunction.MatchString(after) && beforeFunction.MatchString(before) {
			found = append(found, definition{s.bodyAt(l), true})
		} else if assigns(text, name) {
			found = append(found, definition{span: s.statementAt(l)})
		}
	}
	s.definitions[key] = found
	return found
}

func assigns(text, name string) bool {
	for start := 0; ; {
		at := strings.Index(text[start:], name)
		if at < 0 {
			return false
		}
		before, after := text[:start+at], text[start+at+len(name):]
		if (after == "" || !wordBytes[after[0]]) && (afterDefined.MatchString(after) || beforeDefined.MatchString(before)) {
			return true
		}
		start += at + len(name)
	}
}
