package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// The hash or random number that a compiler puts in a name to make it unique.
var unitIDRule = rule{
	name: "unit-id", apply: (*Reader).unitID,
	matches: []string{
		".gnu.lto_main.⟦5f3a91c2d4e6b708¦9c41e07ab3d2f615⟧", "__hip_cuid_⟦5f3a91c2d4e6b708¦9c41e07ab3d2f615⟧",
		"⟦d5he4rxzpal50d8xuwwo8xci0¦elgewt5oxcti4mv259orkszgs⟧",
		"lapi.c.⟦fb73d5ea¦e553b140⟧", "_ZN4demo4main17h⟦0123456789abcdef¦fedcba9876543210⟧E", `<a id="idm⟦45678901234560¦46123456789120⟧">`,
	},
	rejects: []string{`<script src="main.⟦5f3a91c2¦9c41e07a⟧.js">`},
}

func (r *Reader) unitID() bool {
	const shortest, longest = 8, 32
	if back, left, right := r.token(scan.IsAlnum); isRustUnit(left) && isRustUnit(right) {
		return r.accept(back, left, right, randomID)
	}
	back, left, right := r.token(scan.IsHex)
	if min(len(left), len(right)) < shortest || max(len(left), len(right)) > longest {
		return false
	}
	lead := r.before(back)
	name := lead[scan.SpanBack(lead, len(lead), func(c byte) bool { return scan.IsName(c) || c == '$' }):]
	rest, _ := r.from(back)
	fromXSLT := (name == "idm" || name == "idp") && scan.All(left, scan.IsDigit)
	known := fromXSLT || isRustHash(lead, left) || endsUnitName(name, left, right, rest[len(left):])
	return known && r.accept(back, left, right, randomID)
}

// isRustUnit matches the name that rustc gives a unit of code: a hash of 128 bits in base 36.
func isRustUnit(name string) bool {
	const digits = 25
	return len(name) == digits && name[0] <= 'f' && scan.Some(name, scan.IsDigit) && !scan.Some(name, scan.IsUpper) && !scan.All(name, scan.IsHex) && scan.All(name, scan.IsAlnum)
}

// isRustHash matches the end of a Rust symbol, mangled or not.
func isRustHash(lead, id string) bool {
	const digits = 16
	return strings.HasSuffix(lead, "17h") && len(id) == digits+1 && id[digits] == 'E' || strings.HasSuffix(lead, "::h") && len(id) == digits
}

// endsUnitName reports whether two IDs between name and rest are joined to a name that a compiler made up.
func endsUnitName(name, left, right, rest string) bool {
	const gccDigits, reservedDigits = 8, 12
	switch {
	case !scan.HasAnySuffix(name, "_", ".", "_0x"):
		return false
	case scan.ContainsAny(name, ".llvm.", ".lto_", "cuid", "__uniq.", "_GLOBAL__", "_INTERNAL_", "_nv_", "_cgo_", "anon."),
		strings.HasPrefix(name, "__") && len(left) >= reservedDigits,
		strings.HasPrefix(rest, "-cgu."):
		return true
	}
	// GCC's LTO names a unit after its source file.
	return len(left) == gccDigits && len(right) == gccDigits && !scan.IsName(scan.ByteAt(rest, 0)) && unitTypes.Has(scan.Extension(name[:len(name)-1]))
}

var unitTypes = scan.Words("c cc cpp cxx f f90")
