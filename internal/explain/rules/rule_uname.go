package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// What uname -a or uname -sr prints: the system, perhaps the host, and the kernel's release. A bare
// release such as 6.1.0 counts only if the text tells of a build.
var unameRule = rule{
	name: "uname", apply: (*Reader).kernel,
	matches: []string{`CMAKE_SYSTEM "Linux-⟦6.1.0-18-amd64¦5.15.0-91-generic⟧"`, "Build-OS: Linux ⟦6.1.0¦5.10.0⟧"},
	rejects: []string{"Linux version ⟦6.1.0-18¦6.1.0-19⟧", "needs Linux ⟦6.1.0¦5.10.0⟧"},
}

func (r *Reader) kernel() bool {
	const longest = 200
	lastSystem := func(text string) int { return max(strings.LastIndex(text, "Linux"), strings.LastIndex(text, "Darwin")) }
	equal := r.equalBefore(longest)
	for at := lastSystem(equal); at >= 0; at = lastSystem(equal[:at]) {
		back := len(equal) - at
		left, right := r.from(back)
		told := buildVerbs.HasAny(r.cues(back))
		l, m := unameLength(left, told), unameLength(right, told)
		if l > 0 && m > 0 && r.accept(back, left[:l], right[:m], host) {
			return true
		}
	}
	return false
}

// unameLength measures "Linux [host] release [#build ... machine]", or returns 0.
func unameLength(text string, told bool) int {
	const longestBuild = 160
	at := scan.Span(text, 0, scan.IsLetter) + 1
	if c := scan.ByteAt(text, at-1); c != ' ' && c != '-' {
		return 0
	}
	isRelease := func(s string) bool { return scan.IsDigit(scan.ByteAt(s, 0)) && strings.Count(s, ".") >= 2 }
	word := text[at:scan.Span(text, at, scan.IsName)]
	if !isRelease(word) { // the host
		at += len(word) + 1
		if word == "version" || word == "kernel" || scan.ByteAt(text, at-1) != ' ' {
			return 0
		}
		word = text[at:scan.Span(text, at, scan.IsName)]
	}
	at += len(word)
	if !isRelease(word) {
		return 0
	}
	if strings.HasPrefix(text[at:], " #") || strings.HasPrefix(text[at:], " Darwin Kernel") {
		build := text[at:min(len(text), at+longestBuild)]
		for _, machine := range [...]string{" x86_64", " aarch64", " i686", " armv7l", " armv8l", " ppc64le", " s390x", " riscv64", " arm64"} {
			if i := strings.Index(build, machine); i >= 0 {
				return at + i + len(machine)
			}
		}
		return at
	}
	if told || strings.Contains(word, "-") {
		return at
	}
	return 0
}
