package rules

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"bindiff/internal/explain/facts"
	"bindiff/internal/explain/scan"
)

// This file lists the ways in which programs write a name or a folder. Both sides are always spelled alike.

// escapes make a value safe for a kind of text.
var escapes = [...]*strings.Replacer{
	strings.NewReplacer(),
	strings.NewReplacer("-", `\-`),                                  // roff
	strings.NewReplacer("/", `\/`, `\`, `\\`),                       // JSON
	strings.NewReplacer(`\`, `\\`),                                  // C
	strings.NewReplacer(`\`, `\\`, ":", `\:`),                       // Java properties
	strings.NewReplacer(`\`, "/"),                                   // a Windows path, as CMake writes it
	strings.NewReplacer(" ", `\ `),                                  // shells and make
	strings.NewReplacer("_", `\_`),                                  // TeX and Markdown
	strings.NewReplacer("/", `\/`, ".", `\.`, "-", `\-`, "+", `\+`), // regular expressions
	strings.NewReplacer(" ", "%20"),                                 // file URLs
	strings.NewReplacer("&", "&amp;", "'", "&#39;"),                 // HTML
}

// flatteners turn a path into one name.
var flatteners = [...]func(string) string{
	strings.NewReplacer("/", "_").Replace,
	strings.NewReplacer("/", "-").Replace,
	strings.NewReplacer("/", ".").Replace,
	strings.NewReplacer("_", "__", "/", "_2", ".", "_8").Replace, // Doxygen
	url.PathEscape,
	asIdentifier,
	func(path string) string { return strings.ToUpper(asIdentifier(path)) },
}

func asIdentifier(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && !scan.IsAlnum(byte(r)) {
			return '_'
		}
		return r
	}, text)
}

// addPath notes the build folders, and as many of the folders above them as differ.
func (k *Knowledge) addPath(kind Kind, left, right string) {
	k.addFolder(kind, left, right)
	for {
		left, right = path.Dir(strings.TrimRight(left, "/")), path.Dir(strings.TrimRight(right, "/"))
		if left == right || min(len(components(left)), len(components(right))) < 2 {
			return
		}
		k.addEscaped(kind, left, right)
	}
}

// addFolder notes two folders: whole, as one name, and by their own names.
func (k *Knowledge) addFolder(kind Kind, left, right string) {
	const shortestName = 4
	left, right = strings.TrimRight(left, `/\`), strings.TrimRight(right, `/\`)
	l, r := components(left), components(right)
	if len(l) == 0 || len(r) == 0 {
		return
	}
	k.addEscaped(kind, left, right)
	left, right = strings.TrimLeft(left, "/"), strings.TrimLeft(right, "/")
	if min(len(left), len(right)) >= shortestName {
		k.add(kind, left, right)
		for _, flatten := range flatteners {
			k.add(kind, flatten(left), flatten(right))
		}
	}
	left, right = l[len(l)-1], r[len(r)-1]
	if min(len(left), len(right)) >= shortestName && !onlyVersionsDiffer(left, right) {
		k.addEscaped(kind, left, right)
	}
}

// addName notes two users or hosts, with and without their domains.
func (k *Knowledge) addName(kind Kind, left, right string) {
	k.addEscaped(kind, left, right)
	k.addEscaped(kind, beforeDot(left), beforeDot(right))
	k.add(kind, strings.ToUpper(left), strings.ToUpper(right))
}

func beforeDot(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}

// addUmask notes two masks as shells print them.
func (k *Knowledge) addUmask(kind Kind, left, right string) {
	if left != "" && right != "" {
		k.add(kind, scan.Tail("000"+left, len("0022")), scan.Tail("000"+right, len("0022")))
	}
}

func (k *Knowledge) addEscaped(kind Kind, left, right string) {
	for _, escape := range escapes {
		k.add(kind, escape.Replace(left), escape.Replace(right))
	}
}

// add notes one spelling, unless it is known already or so short that it could be anything.
func (k *Knowledge) add(kind Kind, left, right string) {
	shortest := 3
	if kind.Basis == Proven {
		shortest = 2
	}
	if left == right || min(len(left), len(right)) < shortest || len(k.substitutions) == maxSubstitutions {
		return
	}
	if slices.ContainsFunc(k.substitutions, func(h Hit) bool { return h.Left == left && h.Right == right }) {
		return
	}
	k.substitutions = append(k.substitutions, Hit{kind, left, right})
	slices.SortStableFunc(k.substitutions, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Basis, a.Basis), cmp.Compare(len(b.Left)+len(b.Right), len(a.Left)+len(a.Right)))
	})
}

// addZones notes the zones' offsets and short names, as they were at the times of the builds.
func (k *Knowledge) addZones(kind Kind, left, right facts.Facts) {
	if !differ(left.Zone, right.Zone) {
		return
	}
	spell := func(f facts.Facts, layout string) string {
		return cmp.Or(f.Time, f.End).In(f.Location()).Format(layout)
	}
	for _, layout := range [...]string{"-07:00", "-0700", "MST"} {
		k.add(kind, spell(left, layout), spell(right, layout))
	}
}
