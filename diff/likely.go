package diff

import (
	"regexp"
	"slices"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/explain/variant"
)

// This file decides what likely follows from another version of the package, or of the tool that
// wrote a file. That cannot be checked, so such a difference keeps its own cause for the gate, and
// only stays out of the findings.

var (
	// followRebuild is what differs when the same source is built again under a new version.
	followRebuild = []report.Cause{report.FileMTime, report.Timestamp, report.BuildRecord, report.Signature}
	// followRelease is what differs between any two releases. Added and removed files are notable.
	followRelease = slices.Concat(followRebuild, []report.Cause{
		report.FileSet, report.FileOrder, report.BuildID, report.VCSRevision, report.LinkOrder, report.Compression,
		report.Padding, report.Serialization,
	})
	// reviewed is what a reviewer of two releases reads, and needs no guess to name.
	reviewed = []report.Cause{
		report.Version, report.Unexamined, report.Code, report.Exports, report.DynamicLinking,
		report.FileMode, report.FileOwner, report.FileAttributes,
	}
	// followTool is what another compiler or generator writes differently.
	followTool = []report.Cause{report.Code, report.LinkOrder, report.Content, report.LineOrder, report.ItemOrder, report.Padding}
)

// markLikely marks the observations that likely follow from a finding.
func markLikely(root *result) {
	markReleases(root, nil, false)
	markTools(root)
}

func isVersion(o *observation) bool { return o.Cause == report.Version }

// markReleases works down from r, which lies in two releases unless rel is nil.
func markReleases(r *result, rel *releases, inChangelog bool) {
	if r.releases != nil && !r.statesReleases() {
		r.releases = nil
	}
	if r.releases != nil {
		rel = r.releases
	}
	inChangelog = inChangelog || rel != nil && r.isFile && extract.IsChangelog(r.key)
	for i := range r.observations {
		if o := &r.observations[i]; rel != nil && o.Cause != "" && !o.likely {
			rel.judge(o, inChangelog)
		}
	}
	for _, child := range r.children {
		markReleases(child, rel, inChangelog)
	}
}

// statesReleases makes sure that the versions of two packages are observed, and reports whether they
// are. They are not if the user may have excluded or masked the place that states them.
func (r *result) statesReleases() bool {
	hidden := 0
	for below := range r.all() {
		hidden += below.hidden
		if slices.ContainsFunc(below.observations, func(o observation) bool { return isVersion(&o) }) {
			return true
		}
	}
	if hidden > 0 || !r.visible() {
		return false
	}
	r.observe(r.releases.observation())
	return true
}

// judge decides what an observation in two releases is.
func (rel *releases) judge(o *observation, inChangelog bool) {
	switch {
	case o.Cause == report.Version:
		o.Observation = keepingPlace(rel.observation(), o)
	case inChangelog && o.Cause != report.Unexamined:
		o.likely = true
	case rel.rebuild() != "":
		isChangelog := o.Cause == report.FileSet && o.Count == 1 && extract.IsChangelog(o.Item)
		o.likely = isChangelog || slices.Contains(followRebuild, o.Cause)
	case slices.Contains(followRelease, o.Cause), o.Proven && (o.Cause == report.LineOrder || o.Cause == report.ItemOrder):
		o.likely = true
	case o.Variant == variant.BuiltAgainst: // the notable changes have these
		o.Variant = ""
	case slices.Contains(reviewed, o.Cause), o.Proven && o.Cause != report.Content:
	case o.Cause == report.Content && slices.Contains(faults, o.Variant):
	default:
		// Among so many edits, some look like a path or a host name by chance. Each view is one place.
		o.Observation = explain.Observation{Cause: report.Content, Item: o.Item, Left: o.Left, Right: o.Right, Detail: o.Detail, Count: 1}
	}
}

// faults are the kinds of content that say something is wrong with a file.
var faults = []string{explain.WrongChecksum, explain.Damaged}

func keepingPlace(o explain.Observation, place *observation) explain.Observation {
	o.Item, o.Proven = place.Item, place.Proven
	return o
}

var toolVersion = regexp.MustCompile(`[0-9]+\.[0-9]+`)

// markTools marks what lies in a file that records another tool, or in one with the same build IDs.
// In a program, other flags count too.
func markTools(root *result) {
	var files []*result
	byID := map[buildID]bool{}
	retooled := map[*result]bool{}
	for r := range root.all() {
		if r != root && !r.isFile {
			continue
		}
		files = append(files, r)
		isProgram, id := false, buildID{}
		r.visitOwn(func(own *result) {
			if isProgram = isProgram || own.isProgram; !id.known() {
				id = own.id
			}
			for i := range own.observations {
				o := &own.observations[i]
				retooled[r] = retooled[r] || showsOtherTool(o, r.key, isProgram)
			}
		})
		if retooled[r] && id.known() {
			byID[id] = true
		}
	}
	for _, file := range files {
		if retooled[file] || byID[file.id] {
			file.visitOwn(markWrittenByTool)
		}
	}
}

// showsOtherTool reports whether an observation in a file says that other tools wrote all of it. A C
// library comes with its compiler, headers and start-up code.
func showsOtherTool(o *observation, file string, isProgram bool) bool {
	if isProgram {
		return o.Cause == report.Toolchain || o.Variant == variant.BuiltAgainst
	}
	otherVersion := o.Left != o.Right && toolVersion.MatchString(o.Left) && toolVersion.MatchString(o.Right)
	return o.Cause == report.Toolchain && (otherVersion || extract.IsChangelog(file))
}

func markWrittenByTool(r *result) {
	for i := range r.observations {
		if o := &r.observations[i]; slices.Contains(followTool, o.Cause) && !slices.Contains(faults, o.Variant) {
			o.likely = true
		}
	}
}

// visitOwn visits a file and its parts, parents first, but not the files that it holds.
func (r *result) visitOwn(visit func(*result)) {
	visit(r)
	for _, child := range r.children {
		if !child.isFile {
			child.visitOwn(visit)
		}
	}
}

// likelyCauses returns the causes that in r's own node only likely follow.
func (r *result) likelyCauses() (causes []report.Cause) {
	for _, o := range r.observations {
		stands := func(other observation) bool { return other.Cause == o.Cause && !other.likely }
		if o.likely && !slices.Contains(causes, o.Cause) && !slices.ContainsFunc(r.observations, stands) {
			causes = append(causes, o.Cause)
		}
	}
	slices.Sort(causes)
	return causes
}

// sharedReleases returns the releases that hold for all the differing files of r, or nil.
func (r *result) sharedReleases() (shared *releases) {
	if r.releases != nil {
		return r.releases
	}
	for _, child := range r.children {
		if !child.node.File || !child.visible() {
			continue
		}
		rel := child.sharedReleases()
		if rel == nil || shared != nil && shared.versions() != rel.versions() {
			return nil
		}
		shared = rel
	}
	return shared
}

// reviewReleases names the versions of two releases, which nobody needs advice on making equal.
func reviewReleases(root *result, r *report.Report) {
	rel := root.sharedReleases()
	if rel == nil {
		return
	}
	r.Versions = &report.Versions{Left: cleanText(rel.stated[0].Version), Right: cleanText(rel.stated[1].Version)}
	for i := range r.Findings {
		if finding := &r.Findings[i]; finding.Cause != report.Unexamined && (finding.Cause != report.Version || rel.rebuild() == "") {
			finding.Fix = ""
		}
	}
}
