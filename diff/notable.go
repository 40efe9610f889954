package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bindiff/diff/internal/traits"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// This file gathers the changes that a reviewer must not miss, whatever caused them.

// A changeKind is a kind of notable change. The most important come first.
type changeKind uint8

const (
	privilegeChange changeKind = iota
	hardeningChange
	scriptChange
	credentialChange
	symbolVersionChange
	dependencyChange
	fileChange
	exportChange
	importChange
)

// kindNames are the values of report.Notable.Kind.
var kindNames = [...]string{
	privilegeChange: "privileges", hardeningChange: "hardening", scriptChange: "install-script", credentialChange: "credentials",
	symbolVersionChange: "symbol-version", dependencyChange: "dependencies", fileChange: "files", exportChange: "exports", importChange: "imports",
}

type notable struct {
	kind changeKind
	text string
}

func (r *result) noteChange(kind changeKind, text string) {
	r.notable = append(r.notable, notable{kind, cleanText(text)})
}

// noteFileTraits compares what two differing files are known to state by their names or first bytes.
func (f *frame) noteFileTraits(pair *pairing, r *result) {
	if f.decided != nil || !pair.first().File {
		return
	}
	var sides [2]part.Traits
	for i, s := range f.sides {
		if !s.absent {
			sides[i] = slices.Values(extract.FileTraits(pair.parts[i].Key, s.blob, detached{s}))
		}
	}
	f.noteTraits(r, sides)
}

// noteTraits compares two sides' traits into r.
func (f *frame) noteTraits(r *result, sides [2]part.Traits) {
	for _, change := range traits.Compare(sides[0], sides[1]) {
		if f.releases != nil {
			change.Changed = slices.DeleteFunc(change.Changed, func(c traits.Changed) bool { return f.releases.respell(f, c.Left) == c.Right })
		}
		kind, texts := describe(change)
		for _, text := range texts {
			r.noteChange(kind, text)
		}
	}
}

// describe words what changed among the traits of one kind.
func describe(change traits.Change) (changeKind, []string) {
	switch change.Kind {
	case part.Protection:
		var losses []string
		for _, lost := range change.Removed.First {
			losses = append(losses, lost.Value)
		}
		return hardeningChange, sentence("Hardening was lost: ", strings.Join(losses, "; "))
	case part.Script:
		return scriptChange, describeSets(change, "install script", withCommand, func(c traits.Changed) string { return c.Name })
	case part.Credential:
		return credentialChange, describeSets(change, "credential", nameOf, withValues)
	case part.SymbolVersion:
		var higher []string
		for _, c := range change.Changed {
			higher = append(higher, fmt.Sprintf("%s_%s (was %s)", c.Name, c.Right, c.Left))
		}
		return symbolVersionChange, sentence("Now needs ", strings.Join(higher, ", "))
	case part.Dependency:
		return dependencyChange, describeSets(change, "dependency", nameOf, withValues)
	case part.Export:
		return exportChange, describeSets(change, "export", demangled, withValues)
	}
	return importChange, describeSets(change, "import", demangled, withValues)
}

func sentence(start, rest string) []string {
	if rest == "" {
		return nil
	}
	return []string{start + rest}
}

func describeSets(change traits.Change, noun string, show func(part.Trait) string, showChanged func(traits.Changed) string) []string {
	return slices.Concat(
		listed(noun, "added", change.Added.Count, change.Added.First, show),
		listed(noun, "removed", change.Removed.Count, change.Removed.First, show),
		listed(noun, "changed", len(change.Changed), change.Changed, showChanged))
}

// listed is "2 exports added: a, b", with as many of the first as fit a line or two.
func listed[T any](noun, verb string, count int, first []T, show func(T) string) []string {
	const lineLength = 100
	if count == 0 {
		return nil
	}
	names, shown := []string{show(first[0])}, 1
	for length := len(names[0]); shown < len(first); shown++ {
		if name := show(first[shown]); !slices.Contains(names, name) { // overloads read alike
			if length += len(name); length > lineLength {
				break
			}
			names = append(names, name)
		}
	}
	text := strings.Join(names, ", ")
	if shown < count {
		text += fmt.Sprintf(" and %d more", count-shown)
	}
	return []string{counted(count, noun) + " " + verb + ": " + text}
}

func nameOf(trait part.Trait) string { return trait.Name }

// demangled leaves out the parameters of a C++ function, which would fill the line.
func demangled(trait part.Trait) string { return shortened(elftext.BareName(trait.Name)) }

// withCommand shows a script that is one line with its name.
func withCommand(trait part.Trait) string {
	if trait.Value == "" || strings.Contains(strings.TrimSpace(trait.Value), "\n") {
		return trait.Name
	}
	return trait.Name + " (" + shortened(strings.TrimSpace(trait.Value)) + ")"
}

func withValues(c traits.Changed) string {
	return c.Name + " " + shortened(cmp.Or(c.Left, "any")) + " -> " + shortened(cmp.Or(c.Right, "any"))
}

func shortened(text string) string {
	const longest = 80
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

// noteOpened notes what changed in the traits and the set of files of two opened blobs.
func (c *comparison) noteOpened(f *frame, r *result, pairs []match) {
	if f.decided == nil && !f.sides[0].absent && !f.sides[1].absent {
		f.noteTraits(r, [2]part.Traits{f.sides[0].opened.Traits, f.sides[1].opened.Traits})
		c.noteOneSidedFiles(f, r, pairs)
	}
}

// noteOneSidedFiles notes the files of a container that came or went, and the scripts and
// credentials among them.
func (c *comparison) noteOneSidedFiles(f *frame, r *result, pairs []match) {
	var names [2][]string
	var found [2][]part.Trait
	for _, m := range pairs {
		if !m.oneSided() {
			continue
		}
		p, side := f.either(m), 1-slices.Index(m.index[:], absent)
		if !p.File || c.excludesFile(&p) {
			continue
		}
		names[side] = append(names[side], p.Key)
		if !c.NewFile && extract.MayHaveTraits(p.Key) && c.work.Err() == nil {
			c.peek(f, side, p, func(blob part.Blob, env part.Env) {
				found[side] = append(found[side], runOrTrusted(p.Key, extract.FileTraits(p.Key, blob, env))...)
			})
		}
	}
	f.noteTraits(r, [2]part.Traits{slices.Values(found[0]), slices.Values(found[1])})
	for _, text := range slices.Concat(listed("file", "added", len(names[1]), names[1], strings.Clone), listed("file", "removed", len(names[0]), names[0], strings.Clone)) {
		r.noteChange(fileChange, text)
	}
}

// runOrTrusted keeps the scripts and credentials of a file, and names it in them.
func runOrTrusted(file string, all []part.Trait) (kept []part.Trait) {
	for _, trait := range all {
		if trait.Kind != part.Script && trait.Kind != part.Credential {
			continue
		}
		if trait.Name != file {
			trait.Name += " in " + file
		}
		kept = append(kept, trait)
	}
	return kept
}

// notePrivileges words the setuid bits and capabilities that changed in r's own view.
func (r *result) notePrivileges() {
	var gained, lost []string
	for _, file := range r.node.Privileged {
		if file.Right != "" {
			gained = append(gained, strings.TrimSpace(file.Name+" ("+shortened(file.Right)+")"))
		} else {
			lost = append(lost, strings.TrimSpace(file.Name+" ("+shortened(file.Left)+")"))
		}
	}
	for _, text := range slices.Concat(
		listed("file", "gained privileges", len(gained), gained, strings.Clone),
		listed("file", "lost privileges", len(lost), lost, strings.Clone),
	) {
		r.noteChange(privilegeChange, text)
	}
}

// collectNotable returns the notable changes of the visible results, the most important first.
func collectNotable(root *result) []report.Notable {
	var byKind [len(kindNames)][]report.Notable
	var visit func(r *result, path []string)
	visit = func(r *result, path []string) {
		r.notePrivileges()
		for _, n := range r.notable {
			byKind[n.kind] = append(byKind[n.kind], report.Notable{Kind: kindNames[n.kind], Text: n.text, Path: append([]string{}, path...)})
		}
		for _, child := range r.children {
			if child.visible() {
				visit(child, append(path, child.node.Source1))
			}
		}
	}
	visit(root, nil)
	return slices.Concat(byKind[:]...)
}
