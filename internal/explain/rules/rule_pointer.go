package rules

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// An address in a running process: one on the heap or the stack, or an object as Python, Perl, Ruby,
// R, Lua or Java print it.
var pointerRule = rule{
	name: "pointer", apply: (*Reader).pointer,
	matches: []string{"handler=⟦0x55d0c3a4b2c8¦0x5612aa01f4e0⟧", "<Foo object at ⟦0xb7a1c2d0¦0xb6f3e410⟧>", "java.lang.Object@⟦1b6d3586¦4554617c⟧"},
	rejects: []string{"base = ⟦0x08048000¦0x08050000⟧", "mask = ⟦0xffffffffffff¦0x7fffffffffff⟧"},
}

func (r *Reader) pointer() bool {
	const shortest, longest, javaDigits = 5, 16, 8
	address := Kind{Cause: report.MemoryAddress}
	back, left, right := r.token(scan.IsHex)
	digits := max(len(left), len(right))
	if min(len(left), len(right)) < shortest || digits > longest {
		return false
	}
	lead, prefixed := strings.CutSuffix(r.before(back), "0x")
	if !prefixed || r.back < back+len("0x") {
		return digits <= javaDigits && endsInJavaClass(r.before(back)) && r.accept(back, left, right, address)
	}
	printed := onHeapOrStack(left) && onHeapOrStack(right) || introducesObject(lead)
	return printed && r.accept(back+len("0x"), "0x"+left, "0x"+right, address)
}

// endsInJavaClass matches what Object.toString prints before the hash.
func endsInJavaClass(lead string) bool {
	lead, ok := strings.CutSuffix(lead, "@")
	class := lead[scan.SpanBack(lead, len(lead), func(c byte) bool { return scan.IsName(c) || c == ';' || c == '$' || c == '/' }):]
	return ok && scan.Some(class, scan.IsUpper) && (strings.Contains(class, ".") || scan.IsUpper(class[0])) && !strings.Contains(class, "-")
}

func introducesObject(lead string) bool {
	python := strings.HasSuffix(lead, " at ") && scan.ContainsAny(lead, "<", "&lt;")
	ruby := strings.HasSuffix(lead, ":") && scan.ContainsAny(lead, "#<", "#&lt;")
	perl := scan.HasAnySuffix(lead, "HASH(", "ARRAY(", "CODE(", "SCALAR(", "GLOB(", "REF(")
	luaOrR := scan.HasAnySuffix(lead, "table: ", "function: ", "environment: ", "pointer: ", "bytecode: ")
	return python || ruby || perl || luaOrR
}

// onHeapOrStack reports whether an address is where 64-bit Linux or the Go runtime puts data.
func onHeapOrStack(hex string) bool {
	const maskDigits = 9
	hex = strings.ToLower(strings.TrimLeft(hex, "0"))
	if max(strings.Count(hex, "f"), strings.Count(hex, "0"), strings.Count(hex, "5")) >= maskDigits {
		return false
	}
	switch len(hex) {
	case len("c000012345"):
		return strings.HasPrefix(hex, "c00")
	case len("7f31c2a4be10"):
		onX86 := hex[0] == '7' || "55" <= hex[:2] && hex[:2] <= "65"
		return onX86 || hex[:4] == "aaaa" || hex[:4] == "ffff"
	}
	return false
}
