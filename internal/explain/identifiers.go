package explain

import (
	"strings"

	"bindiff/diff/report"
)

var randomID = kind{cause: report.RandomID}

func isUUID(text string) bool {
	const layout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	for i := range len(layout) {
		if c := byteAt(text, i); layout[i] == 'x' && !isHex(c) || layout[i] == '-' && c != '-' && c != '_' {
			return false
		}
	}
	return true
}

func (r *rules) uuid() bool {
	const length = 36
	for back := min(r.backOver(func(c byte) bool { return isHex(c) || c == '-' || c == '_' }), length-1); back >= 0; back-- {
		if left, right := r.from(back); isUUID(left) && isUUID(right) {
			return r.accept(back, left[:length], right[:length], randomID)
		}
	}
	return false
}

// seed recognises a value that its label calls random.
func (r *rules) seed() bool {
	back, left, right := r.token(func(c byte) bool { return isAlnum(c) || c == '_' })
	if min(len(left), len(right)) < 6 && !strings.HasSuffix(r.before(back), "random-seed=") {
		return false
	}
	if !some(left, isDigit) || !some(right, isDigit) {
		return false
	}
	words := r.cues(back)
	labelled := randomLabels.hasAny(lastWords(words, 1)) ||
		len(words) > 1 && words[len(words)-1] == "id" && runWords.has(words[len(words)-2]) && len(left) >= 8
	return labelled && r.accept(back, left, right, randomID)
}

var randomLabels = wordList{words: "seed uuid guid nonce salt cuid boundary"}

var runWords = wordList{words: "random unique session invocation run unit module instance"}

// unitID recognises the hash or random number that a compiler puts in a name to make it unique:
// .gnu.lto_main.5f3a91c2d4e6b708, __hip_cuid_9c41e07ab3d2f615, helper.llvm.1234567890123456789.
func (r *rules) unitID() bool {
	back, left, right := r.token(isHex)
	if min(len(left), len(right)) < 8 || max(len(left), len(right)) > 32 {
		return false
	}
	lead := r.before(back)
	name := lead[spanBack(lead, len(lead), func(c byte) bool { return isName(c) || c == '$' }):]
	rest, _ := r.from(back)
	rest = rest[len(left):]
	joined := strings.HasSuffix(name, "_") || strings.HasSuffix(name, ".") || strings.HasSuffix(name, "_0x")
	switch {
	case joined && containsAny(name, ".llvm.", ".lto_", "cuid", "__uniq.", "_GLOBAL__", "_INTERNAL_", "_nv_", "_cgo_", "anon."):
	case joined && len(left) >= 12 && strings.HasPrefix(name, "__"):
	case joined && strings.HasPrefix(rest, "-cgu."):
	case joined && len(left) == 8 && len(right) == 8 && !isName(byteAt(rest, 0)) && unitTypes.has(extension(name[:len(name)-1])): // GCC's LTO
	case (name == "idm" || name == "idp") && all(left, isDigit): // XSLT's generate-id
	case strings.HasSuffix(name, "17h") && len(left) == 17 && left[16] == 'E', strings.HasSuffix(lead, "::h") && len(left) == 16: // Rust
	default:
		return false
	}
	return r.accept(back, left, right, randomID)
}

var unitTypes = wordList{words: "c cc cpp cxx f f90"}

// pointer recognises an address in a running process.
func (r *rules) pointer() bool {
	back, left, right := r.token(isHex)
	lead := r.before(back)
	if min(len(left), len(right)) < 5 || max(len(left), len(right)) > 16 {
		return false
	}
	prefix := 0
	if strings.HasSuffix(lead, "0x") && r.back >= back+2 {
		prefix = 2
	}
	var printed bool
	switch lead = lead[:len(lead)-prefix]; {
	case prefix == 0: // Java's Object.toString
		class := lead[spanBack(lead, max(0, len(lead)-1), func(c byte) bool { return isName(c) || c == ';' || c == '$' || c == '/' }):]
		printed = strings.HasSuffix(class, "@") && some(class, isUpper) && max(len(left), len(right)) <= 8 &&
			(strings.Contains(class, ".") || isUpper(class[0])) && !strings.Contains(class, "-")
	case onHeapOrStack(left) && onHeapOrStack(right):
		printed = true
	default:
		printed = hasAnySuffix(lead, "HASH(", "ARRAY(", "CODE(", "SCALAR(", "GLOB(", "REF(", "table: ", "function: ", "environment: ", "pointer: ", "bytecode: ") ||
			strings.HasSuffix(lead, " at ") && containsAny(lead, "<", "&lt;") || strings.HasSuffix(lead, ":") && containsAny(lead, "#<", "#&lt;")
	}
	if !printed {
		return false
	}
	l, m := r.from(back + prefix)
	return r.accept(back+prefix, l[:prefix+len(left)], m[:prefix+len(right)], kind{cause: report.MemoryAddress})
}

// onHeapOrStack reports whether an address is where 64-bit Linux or the Go runtime puts data.
func onHeapOrStack(hex string) bool {
	hex = strings.ToLower(strings.TrimLeft(hex, "0"))
	if strings.Count(hex, "f") > 8 || strings.Count(hex, "0") > 8 || strings.Count(hex, "5") > 8 { // a mask
		return false
	}
	return len(hex) == 12 && (hex[0] == '7' || hex[:2] >= "55" && hex[:2] <= "65" || hex[:4] == "aaaa" || hex[:4] == "ffff") ||
		len(hex) == 10 && hex[:3] == "c00"
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

// revision recognises a commit's hash, its abbreviation to another length, or the mark of a changed
// working tree.
func (r *rules) revision() bool {
	if left, right := r.from(0); strings.HasPrefix(left, "-dirty") != strings.HasPrefix(right, "-dirty") && isAlnum(byteAt(r.before(0), r.at[leftSide]-1)) {
		mark := func(text string) string { return text[:commonPrefix(text, "-dirty")/len("-dirty")*len("-dirty")] }
		return r.accept(0, mark(left), mark(right), kind{cause: report.VCSRevision})
	}
	back, left, right := r.token(isHex)
	short, long := min(len(left), len(right)), max(len(left), len(right))
	if short < 7 || long > 40 && long != 64 {
		return false
	}
	lead := r.before(back)
	lettered := !all(left, isDigit) || !all(right, isDigit)
	abbreviated := left[:short] == right[:short]
	described := hasAnySuffix(lead, "-g", "+g", ".g")
	if !described && isAlnum(byteAt(lead, len(lead)-1)) && !strings.HasSuffix(lead, "git") {
		return false
	}
	switch {
	case described, abbreviated && lettered:
	case (lettered || abbreviated) && revisionLabels.hasAny(lastWords(r.cues(back), 3)):
	default:
		return false
	}
	k := kind{cause: report.VCSRevision}
	if abbreviated {
		k.variant = abbreviation
	}
	return r.accept(back, left, right, k)
}

var revisionLabels = wordList{words: "git commit revision rev vcs scm hg changeset gitrev githash gitsha"}
