package part

import "iter"

// An Edition is the release that a package says it is. The zero Edition states none.
type Edition struct {
	Version string // in full: "1:2.39-4+b1"
	// Rebuild is what the distribution calls a further build of unchanged source, if this is one:
	// "binNMU". Source is then the version that was built again.
	Rebuild, Source string
	// File is the base name of the file that states the version, and Field is text on the line that
	// does. Both are empty if the blob's own views state it.
	File, Field string
}

// Traits is what a blob states that a reviewer must see change. The engine compares the traits of
// two sides as sets, and may read them more than once.
type Traits = iter.Seq[Trait]

// A Trait is one such statement.
type Trait struct {
	Kind        TraitKind
	Name, Value string
}

// A TraitKind says what a trait's name and value are.
type TraitKind uint8

// The kinds of trait.
const (
	// Protection is a hardening measure: "RELRO". Its value says what losing it means.
	Protection TraitKind = iota
	// Script is run on installing or removing a package: "postinst". Its value is its text.
	Script
	// Credential is a certificate or key, named for people. Its value tells it from others.
	Credential
	// Dependency is a package or library that is needed. Its value is the versions that will do.
	Dependency
	// SymbolVersion is a version that a library has to offer: name "GLIBC", value "2.29".
	SymbolVersion
	Export
	Import
)
