package explain

import (
	"strings"

	"bindiff/diff/report"
)

// tempName recognises a name that mkstemp or its like made up.
func (r *rules) tempName() bool {
	back, left, right := r.token(isName)
	if left == "" || right == "" {
		return false
	}
	tail := commonSuffix(left[back:], right[back:])
	stem, suffix := left[:back], left[len(left)-tail:]
	if !looksRandom(left, right, back, tail) {
		return false
	}
	lead := r.before(back)
	parents := components(lead[spanBack(lead, len(lead), isPath):])
	inTemp := isSlash(byteAt(lead, len(lead)-1)) && len(parents) > 0 && tempFolders.has(parents[len(parents)-1])
	if whole, _ := r.from(back); inTemp && isSlash(byteAt(whole, len(left))) && buildWords.hasAny(lowerWords(stem)) &&
		!hasTempStem(stem) && !strings.Contains(stem, "tmp") {
		return false // a build directory that happens to be temporary
	}
	counter := all(left[back:], isDigit) && len(left)-spanBack(left, back, isDigit) < 5 // as in the variable tmp100
	variable := strings.HasSuffix(stem, "_") && isNumberedWord(left[back:]) && isNumberedWord(right[back:])
	configure := stem == "conf" && len(left) == len("confXXXXXX") && strings.HasSuffix(lead, "./")
	if !inTemp && !configure && !hasTempStem(stem) && (counter || variable || !marksTemp(stem, suffix)) && (!isCompilerTemp(left) || !isCompilerTemp(right)) {
		return false
	}
	return r.accept(back, left, right, kind{cause: report.TempName})
}

// isNumberedWord matches "buffer1".
func isNumberedWord(text string) bool {
	letters := span(text, 0, isLower)
	return letters >= 4 && len(text)-letters <= 2 && all(text[letters:], isDigit)
}

var tempFolders = wordList{words: "tmp temp Temp TEMP T .tmp tmpdir shm"}

// looksRandom reports whether the differing middles of two names look drawn by chance.
func looksRandom(left, right string, head, tail int) bool {
	l, r := left[head:len(left)-tail], right[head:len(right)-tail]
	if onlyVersionsDiffer(left, right) {
		return false
	}
	if from := spanBack(left, head, isDigit); span(left, from, isDigit) >= len(left)-tail && span(right, from, isDigit) >= len(right)-tail {
		return min(span(left, from, isDigit), span(right, from, isDigit))-from >= 3 // a process ID
	}
	irregular := func(s string) bool { return some(s, isDigit) || some(s[1:], isUpper) && some(s, isLower) }
	return len(l) == len(r) && len(l) >= 3 && (irregular(l) || irregular(r) || len(l) >= 6 && strings.HasSuffix(left[:head], "tmp"))
}

func hasTempStem(stem string) bool {
	for _, known := range [...]string{"go-build", "go-link-", "rustc", "ghc", "pip-", "lto-llvm-", "cargo-install", "build-env-", "cgo-gcc-input-", "cmTC_", "TryCompile-"} {
		if strings.HasPrefix(stem, known) {
			return true
		}
	}
	return false
}

// marksTemp reports whether the fixed parts of a name say that it is temporary.
func marksTemp(stem, suffix string) bool {
	stem = strings.ToLower(stem)
	return strings.Contains(stem, "tmp") && !strings.Contains(stem, "tmpl") || strings.HasSuffix(suffix, ".tmp") ||
		strings.HasSuffix(stem, "temp") || containsAny(stem, "temp.", "temp-", "temp_", "tempfile", "tempdir")
}

// isCompilerTemp matches GCC's ccXXXXXX.s and Clang's name-xxxxxx.o.
func isCompilerTemp(name string) bool {
	if rest, ok := strings.CutPrefix(name, "cc"); ok && span(rest, 0, isAlnum) == 6 && byteAt(rest, 6) == '.' {
		return intermediates.has(rest[7:span(rest, 7, isLetter)])
	}
	ext := extension(name)
	base := strings.TrimSuffix(name, "."+ext)
	return intermediates.has(ext) && byteAt(base, len(base)-7) == '-' && all(base[len(base)-6:], isHex)
}

var intermediates = wordList{words: "o obj s bc i ii ll res cubin ptx fatbin hipfb out img c cpp ld le ltrans lto debug cdtor"}
