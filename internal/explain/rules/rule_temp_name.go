package rules

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// A name that mkstemp or its like made up: it has a random part, and lies in a temporary folder, says
// that it is temporary, or has the form that a compiler or a build tool gives such names.
var tempNameRule = rule{
	name: "temp-name", apply: (*Reader).tempName,
	matches: []string{"tmpxft_000025⟦61¦7b⟧_00000000-6_k.cudafe1.cpp", "/tmp/⟦ccAb12Cd.s¦ccZ9xYw8.s⟧", "⟦reduce-608983.o¦reduce-82b79c.o⟧", "src/.mesonpy-⟦kqaxzaef¦empdjuyw⟧/x.c", "input ⟦tmp.Ab12Cd34Ef¦tmp.Zy98Xw76Vu⟧"},
	rejects: []string{"int tmp⟦100¦101⟧ = 0;", "⟦tmp_buffer1¦tmp_handle2⟧ = 0", "/tmp/⟦build-1234¦build-5678⟧/main.c"},
}

func (r *Reader) tempName() bool {
	back, left, right := r.token(scan.IsName)
	if left == "" || right == "" {
		return false
	}
	tail := scan.CommonSuffix(left[back:], right[back:])
	stem, suffix := left[:back], left[len(left)-tail:]
	if isBackendFolder(left) && isBackendFolder(right) || isNVCCTemp(left) && isNVCCTemp(right) && tail >= len(left)-len(nvccStem) {
		return r.accept(back, left, right, Kind{Cause: report.TempName})
	}
	if !looksRandom(left, right, back, tail) {
		return false
	}
	lead := r.before(back)
	text, _ := r.from(back)
	inTemp := endsInTempFolder(lead)
	if isFolder := isSlash(scan.ByteAt(text, len(left))); inTemp && isFolder && namesBuildFolder(stem) {
		return false
	}
	byConfigure := stem == "conf" && len(left) == len("confXXXXXX") && strings.HasSuffix(lead, "./")
	byTool := byConfigure || hasTempStem(stem) || isCompilerTemp(left) && isCompilerTemp(right)
	marked := marksTemp(stem, suffix) && !areVariables(left, right, back)
	return (inTemp || byTool || marked) && r.accept(back, left, right, Kind{Cause: report.TempName})
}

// isBackendFolder matches the folders that Python's packagers make inside the source tree, with mkdtemp.
func isBackendFolder(name string) bool {
	for _, stem := range [...]string{".mesonpy-", ".tmp-"} {
		if random, ok := strings.CutPrefix(name, stem); ok && len(random) == len("k0a49a8f") {
			return true
		}
	}
	return false
}

// nvccStem is how nvcc starts the name of an intermediate file, with its process ID for the zeros.
const nvccStem = "tmpxft_00000000"

func isNVCCTemp(name string) bool { return strings.HasPrefix(name, "tmpxft_") }

func endsInTempFolder(lead string) bool {
	parents := components(lead[scan.SpanBack(lead, len(lead), isPath):])
	return isSlash(scan.ByteAt(lead, len(lead)-1)) && tempFolders.HasAny(scan.LastWords(parents, 1))
}

// namesBuildFolder matches the stem of a build directory that only happens to be temporary.
func namesBuildFolder(stem string) bool {
	return buildWords.HasAny(scan.LowerWords(stem)) && !hasTempStem(stem) && !strings.Contains(stem, "tmp")
}

// areVariables matches a program's own names, as tmp100 and tmp_buffer1, which agree on back bytes.
func areVariables(left, right string, back int) bool {
	const processDigits = 5
	counted := scan.All(left[back:], scan.IsDigit) && len(left)-scan.SpanBack(left, back, scan.IsDigit) < processDigits
	return counted || strings.HasSuffix(left[:back], "_") && isNumberedWord(left[back:]) && isNumberedWord(right[back:])
}

// isNumberedWord matches "buffer1".
func isNumberedWord(text string) bool {
	letters := scan.Span(text, 0, scan.IsLower)
	return letters >= 4 && len(text)-letters <= 2 && scan.All(text[letters:], scan.IsDigit)
}

var tempFolders = scan.Words("tmp temp Temp TEMP T .tmp tmpdir shm")

// looksRandom reports whether the differing middles of two names look drawn by chance.
func looksRandom(left, right string, head, tail int) bool {
	const shortest, shortestInLetters = 3, 6
	if onlyVersionsDiffer(left, right) {
		return false
	}
	number := scan.SpanBack(left, head, scan.IsDigit)
	leftEnd, rightEnd := scan.Span(left, number, scan.IsDigit), scan.Span(right, number, scan.IsDigit)
	if leftEnd >= len(left)-tail && rightEnd >= len(right)-tail { // a process ID
		return min(leftEnd, rightEnd)-number >= shortest
	}
	l, r := left[head:len(left)-tail], right[head:len(right)-tail]
	if len(l) != len(r) || len(l) < shortest {
		return false
	}
	irregular := func(s string) bool {
		return scan.Some(s, scan.IsDigit) || scan.Some(s[1:], scan.IsUpper) && scan.Some(s, scan.IsLower)
	}
	return irregular(l) || irregular(r) || len(l) >= shortestInLetters && strings.HasSuffix(left[:head], "tmp")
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
		strings.HasSuffix(stem, "temp") || scan.ContainsAny(stem, "temp.", "temp-", "temp_", "tempfile", "tempdir")
}

// isCompilerTemp matches GCC's ccXXXXXX.s and Clang's name-xxxxxx.o.
func isCompilerTemp(name string) bool {
	const random = len("XXXXXX")
	if rest, ok := strings.CutPrefix(name, "cc"); ok && scan.Span(rest, 0, scan.IsAlnum) == random && scan.ByteAt(rest, random) == '.' {
		return intermediates.Has(rest[random+1 : scan.Span(rest, random+1, scan.IsLetter)])
	}
	ext := scan.Extension(name)
	base := strings.TrimSuffix(name, "."+ext)
	return intermediates.Has(ext) && scan.ByteAt(base, len(base)-random-1) == '-' && scan.All(scan.Tail(base, random), scan.IsHex)
}

var intermediates = scan.Words("o obj s bc i ii ll res cubin ptx fatbin hipfb out img c cpp ld le ltrans lto debug cdtor")

// InBackendFolder reports whether a path leads through a folder that a Python packager made up.
func InBackendFolder(path string) bool { return slices.ContainsFunc(components(path), isBackendFolder) }
