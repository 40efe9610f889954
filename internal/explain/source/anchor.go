package source

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An anchor is a line that the output itself points to. It may be far from where the value enters.
type anchor struct {
	line
	certainty float64 // from 0 to 1
	reason    string  // completes "this line ..."
	writes    bool    // it puts the value out, and is worth naming for that alone
}

// How certain each kind of anchor is at best.
const (
	byTemplate  = 1.0
	byPosition  = 1.0
	byOwnText   = 0.9
	bySymbol    = 0.6
	byNeighbour = 0.55
	byName      = 0.5
)

// commonWord is the number of files above which a word identifies none.
const commonWord = 60

func (s *search) anchorsOf(c *clue) []anchor {
	anchors := slices.Concat(s.templateAnchors(c), s.positionAnchors(c), s.nameAnchors(c))
	if c.isListing {
		return anchors
	}
	anchors = append(anchors, s.textAnchors(c, phrase{lastWords(c.before), firstWords(c.after)}, byOwnText, !c.isAboutOrder())...)
	if c.isAboutOrder() {
		anchors = append(anchors, s.textAnchors(c, phrase{after: firstWords(c.line())}, byNeighbour, false)...)
	}
	for i, neighbour := range c.neighbours {
		const fading = 0.9
		anchors = append(anchors, s.textAnchors(c, phrase{after: firstWords(neighbour)}, byNeighbour*math.Pow(fading, float64(i)), false)...)
	}
	return anchors
}

var (
	placeholder   = regexp.MustCompile(`@\w+@|\$\{[\w.]+\}|\$\(\w+\)|\{\{.*?\}\}|<%.*?%>|%%?[A-Z_]+%%?|__[A-Z_]+__|\b[A-Z]+_[A-Z_]+\b`)
	packingSuffix = regexp.MustCompile(`\.(?:gz|xz|bz2|zst)$`)
)

// templateAnchors finds the file that the output was filled in from, and the line in it that becomes the clue's.
func (s *search) templateAnchors(c *clue) []anchor {
	output := packingSuffix.ReplaceAllString(c.output, "")
	var anchors []anchor
	mostShared := 0
	for _, f := range s.files {
		if !isTemplateOf(path.Base(f.path), path.Base(output)) {
			continue
		}
		for i, text := range s.lines(f) {
			if becomes(text, c) {
				anchors = append(anchors, anchor{line{f, i}, byTemplate, "is filled in to make " + path.Base(output), true})
				mostShared = max(mostShared, sharedFolders(f.path, output))
			}
		}
	}
	for i, a := range anchors {
		if sharedFolders(a.file.path, output) < mostShared {
			anchors[i].certainty /= 2
		}
	}
	return anchors
}

func isTemplateOf(name, output string) bool {
	rest, extends := strings.CutPrefix(name, output)
	return extends && (rest == "" || rest[0] == '.') || strings.Replace(name, ".in.", ".", 1) == output
}

// sharedFolders counts the folders, from the innermost, that two paths have in common.
func sharedFolders(a, b string) int {
	shared := 0
	for a, b = path.Dir(a), path.Dir(b); a != "." && a != "/" && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		shared++
	}
	return shared
}

// becomes reports whether filling in a line's placeholders can give the clue's line.
func becomes(template string, c *clue) bool {
	pieces := placeholder.Split(strings.TrimSpace(template), -1)
	if len(pieces) < 2 || strings.TrimSpace(strings.Join(pieces, "")) == "" {
		return false
	}
	rest, ok := strings.CutPrefix(strings.TrimSpace(c.line()), pieces[0])
	for _, piece := range pieces[1:] {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		ok = ok && found
	}
	return ok
}

// positionAnchors finds the line that debug information names, by the end of its path.
func (s *search) positionAnchors(c *clue) []anchor {
	if c.sourceFile == "" {
		return nil
	}
	var anchors []anchor
	mostShared := 0
	for _, f := range s.files {
		shared := sharedFolders(f.path, c.sourceFile)
		if path.Base(f.path) != path.Base(c.sourceFile) || shared < mostShared {
			continue
		}
		if shared > mostShared {
			anchors, mostShared = nil, shared
		}
		anchors = append(anchors, anchor{line{f, c.sourceLine - 1}, byPosition, "is where the debug information puts the change", true})
	}
	return shareCertainty(slices.DeleteFunc(anchors, func(a anchor) bool { return s.text(a.line) == "" }))
}

// nameAnchors finds the lines of build files that name the output.
func (s *search) nameAnchors(c *clue) []anchor {
	var anchors []anchor
	for _, name := range slices.Compact(slices.Clone(c.outputs)) {
		words := slices.Collect(wordsIn(name))
		if len(words) == 0 {
			continue
		}
		longest := slices.MaxFunc(words, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		var naming []anchor
		for _, f := range s.filesWith(longest) {
			if !f.isPartOfBuild() {
				continue
			}
			for _, l := range s.linesWith(f, longest) {
				if text := s.text(l); !f.language.isComment(text) && slices.Contains(strings.FieldsFunc(text, endsFileName), name) {
					naming = append(naming, anchor{line: l, certainty: byName, reason: "names " + name})
				}
			}
		}
		anchors = append(anchors, shareCertainty(naming)...)
	}
	return anchors
}

// shareCertainty lowers the certainty of anchors that are one among many, and drops a crowd.
func shareCertainty(anchors []anchor) []anchor {
	const crowd = 40
	if len(anchors) > crowd {
		return nil
	}
	for i := range anchors {
		anchors[i].certainty /= 1 + math.Log10(float64(len(anchors)))
	}
	return anchors
}

// A phrase is the words of an output's line, on each side of a value.
type phrase struct{ before, after []string }

const phraseWords = 7

func plainWords(text string) []string {
	return slices.DeleteFunc(slices.Collect(wordsIn(text)), func(word string) bool { return len(word) < 2 || isNumber(word) })
}

func lastWords(text string) []string {
	words := plainWords(text)
	return words[max(0, len(words)-phraseWords):]
}

func firstWords(text string) []string {
	words := plainWords(text)
	return words[:min(len(words), phraseWords)]
}

// likeness says, from 0 to 1, how much of a phrase a source line has in the same order. A few letters
// are little evidence even if they are the whole phrase.
func likeness(words []string, text string) float64 {
	const fewestLetters, enoughLetters = 9.0, 24.0
	// shared[i] is the most letters that the line so far has in common with the first i words.
	shared := make([]int, len(words)+1)
	for word := range wordsIn(text) {
		for i := len(words); i > 0; i-- {
			if words[i-1] == word {
				shared[i] = max(shared[i], shared[i-1]+len(word))
			}
		}
		for i := range words {
			shared[i+1] = max(shared[i+1], shared[i])
		}
	}
	letters := float64(len(strings.Join(words, "")))
	return min(1, float64(shared[len(words)])/min(max(letters, fewestLetters), enoughLetters))
}

// textAnchors finds the lines that have most of a phrase, by way of its rarest words.
func (s *search) textAnchors(c *clue, p phrase, certainty float64, writes bool) []anchor {
	const keyWords, leastLikeness, nearlyAsGood = 3, 0.4, 0.85
	words := slices.Concat(p.before, p.after)
	keys := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return len(word) < 3 || len(s.filesWith(word)) == 0 })
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(s.filesWith(a)), len(s.filesWith(b))) })
	reason := fmt.Sprintf("has the text %q, from a line near the value", strings.Join(words, " "))
	if writes {
		reason = fmt.Sprintf("has the text beside the value (%s)", strings.TrimSpace(strings.Join(slices.Concat(p.before, []string{"..."}, p.after), " ")))
	}
	var anchors []anchor
	seen, best := map[line]bool{}, 0.0
	for _, key := range keys[:min(len(keys), keyWords)] {
		for _, f := range s.likelyHolders(key) {
			for _, l := range s.linesWith(f, key) {
				like := likeness(words, s.text(l))
				if seen[l] || like < leastLikeness || c.isCopiedIn(s.text(l)) {
					continue
				}
				seen[l] = true
				like *= s.trustIn(l)
				best = max(best, like)
				anchors = append(anchors, anchor{l, certainty * like, reason, writes})
			}
		}
	}
	return shareCertainty(slices.DeleteFunc(anchors, func(a anchor) bool { return a.certainty < certainty*best*nearlyAsGood }))
}

// likelyHolders returns the files that may hold a word; of a common word, only those that a build runs.
func (s *search) likelyHolders(word string) []*file {
	files := s.filesWith(word)
	if len(files) > commonWord {
		files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.isPartOfBuild() })
	}
	if len(files) > commonWord {
		return nil
	}
	return files
}

// isCopiedIn reports whether a line holds the value itself, as an output that lies in the tree does.
func (c *clue) isCopiedIn(text string) bool {
	const telling = 6 // bytes
	holds := func(value string) bool { return len(value) >= telling && strings.Contains(text, value) }
	return !c.isAboutOrder() && (holds(c.value) || holds(c.otherValue))
}

// trustIn is lower for text that only quotes an output, as a comment, a manual or a test does.
func (s *search) trustIn(l line) float64 {
	text := s.text(l)
	switch {
	case placeholder.MatchString(text) && l.file.isTemplate() && l.file.role != generated:
		return 1
	case l.file.language.isComment(text), l.file.role == aside, l.file.role == document, l.file.role == generated:
		return 0.5
	}
	return 1
}
