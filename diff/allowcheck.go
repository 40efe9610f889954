package diff

import (
	"iter"
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// Apply marks the findings whose cause is allowed wherever it shows, and lists the entries that
// matched nothing. If every finding is allowed, so is the verdict, unless part of the input was not
// examined. What an earlier list decided is forgotten.
func (l *AllowList) Apply(r *report.Report) { l.apply(r, false) }

// ApplyProven is Apply for a gate that takes no guess: an entry accepts only places that are proven,
// unless its cause is content, code or file-set, which claim nothing. A file that gains or loses a
// setuid or setgid bit or a capability passes only on an entry that spells out its name.
func (l *AllowList) ApplyProven(r *report.Report) { l.apply(r, true) }

func (l *AllowList) apply(r *report.Report, provenOnly bool) {
	const mostRefusals = 20
	used := make([]bool, len(l.entries))
	refused := map[report.Cause]bool{}
	r.Stale, r.Refusals = nil, nil
	for s := range sightings(r) {
		accepted, objection := false, ""
		for i, entry := range l.entries {
			if accepted && used[i] || !entry.isAbout(s.cause) || !covers(entry.pattern, r.Root, s.files) {
				continue
			}
			used[i] = true
			if provenOnly {
				objection = entry.objection(s)
			}
			accepted = accepted || objection == ""
		}
		if accepted {
			continue
		}
		refused[s.cause] = true
		if objection == "" && s.likely {
			objection = "it only likely follows from a finding, so it needs a line of its own"
		}
		if objection != "" && len(r.Refusals) < mostRefusals {
			r.Refusals = append(r.Refusals, string(s.cause)+" in "+s.glob(r.Root)+": "+objection)
		}
	}
	r.Refusals = slices.Compact(r.Refusals)
	for i := range r.Findings {
		r.Findings[i].Allowed = !refused[r.Findings[i].Cause]
	}
	for i, entry := range l.entries {
		if !used[i] {
			r.Stale = append(r.Stale, entry.text)
		}
	}
	if r.Verdict == report.Allowed || r.Verdict == report.Different {
		r.Verdict = report.Different
		if len(r.Findings) > 0 && len(refused) == 0 && !r.TimedOut {
			r.Verdict = report.Allowed
		}
	}
}

// widerCauses holds, for the causes that were split off from others, the names that still accept them.
var widerCauses = map[report.Cause][]report.Cause{
	report.Version:       {report.Content, report.FileSet},
	report.Exports:       {report.DynamicLinking},
	report.Serialization: {report.Content},
	report.BuildCache:    {report.Content},
}

func (e allowEntry) isAbout(cause report.Cause) bool {
	return cause != report.Unexamined && (e.cause == cause || slices.Contains(widerCauses[cause], e.cause))
}

// objection says why an entry that covers a sighting does not pass ApplyProven, or is empty.
func (e allowEntry) objection(s sighting) string {
	switch {
	case s.privileged != "" && !namesFile(e.pattern, s.privileged):
		return "its setuid or setgid bit or its capabilities changed, so a line has to name it"
	case !s.proven && !needsNoProof(e.cause):
		return "the cause is inferred, not proven"
	}
	return ""
}

func needsNoProof(cause report.Cause) bool {
	return cause == report.Content || cause == report.Code || cause == report.FileSet
}

// A fileName is a file's path in its container, on each side.
type fileName [2]string

// A sighting is a cause in one file: what an entry has to cover.
type sighting struct {
	cause      report.Cause
	files      []fileName // that it lies in, the outermost first and the inputs left out
	proven     bool
	likely     bool   // it is folded as likely following from a finding
	privileged string // the file's name, if the cause gave or took rights
}

// unknownName stands for the files of a list that were too many to name. Only a glob that takes any
// name in their folder covers it.
const unknownName = "\x00\x00\x00\x00\x00\x00\x00\x00"

// sightings yields every cause in every file of a report.
func sightings(r *report.Report) iter.Seq[sighting] {
	return func(yield func(sighting) bool) {
		seen := map[report.Cause]bool{}
		var visit func(n *report.Node, files []fileName) bool
		visit = func(n *report.Node, files []fileName) bool {
			if n.File && n != r.Root {
				files = within(files, fileName{memberPath(n.Source1, r.Root.Source1), memberPath(n.Source2, r.Root.Source2)})
			}
			for _, cause := range n.Causes {
				seen[cause] = true
				if slices.ContainsFunc(nodeSightings(n, cause, files, r.Root), func(s sighting) bool { return !yield(s) }) {
					return false
				}
			}
			return !slices.ContainsFunc(n.Details, func(child *report.Node) bool { return !visit(child, files) })
		}
		if !visit(r.Root, nil) {
			return
		}
		for _, f := range r.Findings { // those that concern the inputs as a whole
			if !seen[f.Cause] && !yield(sighting{cause: f.Cause, proven: f.Evidence == report.Proven}) {
				return
			}
		}
	}
}

func within(files []fileName, name fileName) []fileName { return append(slices.Clip(files), name) }

// nodeSightings returns where one of a node's causes shows: in the files that it lists, or else in
// the file that holds the node.
func nodeSightings(n *report.Node, cause report.Cause, files []fileName, root *report.Node) []sighting {
	here := sighting{cause: cause, files: files, proven: slices.Contains(n.Proven, cause), likely: slices.Contains(n.Likely, cause)}
	listed := func(name string) sighting {
		member := here
		member.files = within(files, fileName{name, name})
		return member
	}
	var found []sighting
	for _, members := range n.Members {
		if members.Cause != cause {
			continue
		}
		for _, name := range members.Names {
			found = append(found, listed(name))
		}
		if members.More {
			found = append(found, listed(members.Folder+unknownName))
		}
	}
	if found == nil {
		found = append(found, here)
	}
	for _, changed := range n.Privileged {
		if changed.Cause != cause {
			continue
		}
		s := here
		switch {
		case changed.Name != "":
			s = listed(changed.Name)
			s.privileged = changed.Name
		case len(files) > 0:
			s.privileged = files[len(files)-1][0]
		default:
			s.privileged = root.Source1
		}
		found = append(found, s)
	}
	return found
}

// memberPath returns a node's name without the input folder's, and without a leading "./" or "/".
func memberPath(label, input string) string {
	return strings.TrimPrefix(path.Clean("/"+report.NameWithin(input, label)), "/")
}
