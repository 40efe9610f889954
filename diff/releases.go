package diff

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"bindiff/diff/internal/lines"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// This file finds out that two inputs are different releases, and which of their lines differ only
// in the version. likely.go decides what follows from that.

// releases is two different versions of a package. It holds for all that lies in the package.
type releases struct {
	stated [2]part.Edition
	owner  *frame
	// spellings holds the ways in which the left version is written, each with the right one's.
	spellings [][2]string
}

var upstreamNumber = regexp.MustCompile(`^[0-9]+(\.[0-9]+)+`)

func newReleases(f *frame, stated [2]part.Edition) *releases {
	rel := &releases{stated: stated, owner: f}
	versions := rel.versions()
	rel.addSpelling(versions)
	for side, version := range versions {
		versions[side] = version[strings.IndexByte(version, ':')+1:] // an epoch is seldom written
	}
	rel.addSpelling(versions)
	rel.addSpelling([2]string{upstreamNumber.FindString(versions[0]), upstreamNumber.FindString(versions[1])})
	return rel
}

// addSpelling passes over a version without a dot, such as 2, which any text may hold.
func (rel *releases) addSpelling(versions [2]string) {
	distinct := versions[0] != versions[1] && strings.Contains(versions[0], ".") && strings.Contains(versions[1], ".")
	if distinct && !slices.Contains(rel.spellings, versions) {
		rel.spellings = append(rel.spellings, versions)
	}
}

func (rel *releases) versions() [2]string {
	return [2]string{rel.stated[0].Version, rel.stated[1].Version}
}

// rebuild returns what the packagers call one side, if both were built from the same source.
func (rel *releases) rebuild() string {
	a, b := rel.stated[0], rel.stated[1]
	if cmp.Or(a.Source, a.Version) != cmp.Or(b.Source, b.Version) {
		return ""
	}
	return cmp.Or(a.Rebuild, b.Rebuild)
}

// differInSource reports whether there are two releases, and neither is a rebuild of the other.
func (rel *releases) differInSource() bool { return rel != nil && rel.rebuild() == "" }

func (rel *releases) observation() explain.Observation {
	o := explain.Observation{Cause: report.Version, Left: rel.stated[0].Version, Right: rel.stated[1].Version, Count: 1}
	if o.Detail = rel.rebuild(); o.Detail != "" {
		o.Variant = "rebuild"
	}
	return o
}

// outsideWrappers returns the frame of the same files with their compression.
func (f *frame) outsideWrappers() *frame {
	for !f.isRoot() && f.parent.sides[0].opened.Wrapper {
		f = f.parent
	}
	return f
}

// isInput reports whether a frame's blobs are the arguments or files on disk, but for compression.
func (f *frame) isInput() bool {
	f = f.outsideWrappers()
	_, isOnDisk := f.sides[0].blob.(part.OnDisk)
	return f.isRoot() || isOnDisk
}

// learnReleases reads the versions that two opened blobs state. Only those of inputs make two
// releases. A package that lies in another is one of its dependencies.
func (c *comparison) learnReleases(f *frame, r *result) {
	if f.decided != nil {
		return
	}
	var stated [2]part.Edition
	for i, s := range f.sides {
		if stated[i] = extract.Release(s.opened, detached{s}); stated[i].Version == "" {
			return
		}
	}
	switch rel := newReleases(f, stated); {
	case stated[0].Version == stated[1].Version:
	case f.isInput():
		f.releases, r.releases = rel, rel
	case f.releases == nil || f.releases.versions() != rel.versions():
		r.noteChange(dependencyChange, "Bundled package: "+stated[0].Version+" -> "+stated[1].Version)
	}
}

// learnFromNames takes in the versions in the names of an input's files. If it states none, the
// names do when most of them changed from one version to one other.
func (m *matcher) learnFromNames(r *result) {
	f := m.f
	if len(m.renamed) == 0 || f.releases == nil && !f.isInput() {
		return
	}
	versions, example, count := commonestVersions(m.renamed)
	switch {
	case count == 0:
	case f.releases != nil:
		widened := *f.releases
		widened.spellings = slices.Clone(widened.spellings)
		widened.addSpelling(versions)
		f.releases = &widened
	case 2*count > m.countFiles(0):
		f.releases = newReleases(f, [2]part.Edition{{Version: versions[0]}, {Version: versions[1]}})
		r.releases = f.releases
		o := f.releases.observation()
		o.Item = example
		r.observe(o)
	}
}

// commonestVersions returns the change of version that most renamed files show, the first such name,
// and their number.
func commonestVersions(renamed map[string]string) (versions [2]string, example string, count int) {
	names := map[[2]string][]string{}
	for from, to := range renamed {
		left, right := extract.VersionsIn(from), extract.VersionsIn(to)
		for i := range min(len(left), len(right)) {
			if change := [2]string{left[i], right[i]}; left[i] != right[i] {
				names[change] = append(names[change], from)
				break
			}
		}
	}
	for change, found := range names {
		if first := slices.Min(found); len(found) > count || len(found) == count && first < example {
			versions, example, count = change, first, len(found)
		}
	}
	return versions, example, count
}

// statesVersion reports whether a line of a frame's blobs is where the version is stated.
func (rel *releases) statesVersion(f *frame, line string) bool {
	stated := rel.stated[0]
	if stated.File == "" {
		return f == rel.owner && stated.Version != ""
	}
	return strings.Contains(line, stated.Field) && extract.WithoutCompression(stated.File) == extract.WithoutCompression(path.Base(f.sides[0].label))
}

// respell returns a left line as it would be with the right side's version.
func (rel *releases) respell(f *frame, line string) string {
	var pairs []string
	if versions := rel.versions(); rel.stated[0].File != "" && rel.statesVersion(f, line) {
		pairs = versions[:]
	}
	for _, spelling := range rel.spellings {
		if strings.Contains(line, spelling[0]) {
			pairs = append(pairs, spelling[:]...)
		}
	}
	if pairs == nil {
		return line
	}
	return strings.NewReplacer(pairs...).Replace(line)
}

// takeVersionLines observes the changed lines that differ in nothing but the version, and returns
// the others, for the cause rules.
func takeVersionLines(r *result, view view, left, right []lines.Line) (_, _ []lines.Line) {
	rel := view.of.releases
	if rel == nil || view.Listing || view.Role != part.Plain && view.Role != part.Content {
		return left, right
	}
	waiting := map[string][]int{} // left lines, by the text that they would have on the right
	for i := range left {
		if text := rel.respell(view.of, left[i].Text); text != left[i].Text && !hasClaim(&left[i].Row) {
			waiting[text] = append(waiting[text], i)
		}
	}
	if len(waiting) == 0 {
		return left, right
	}
	var rest [2][]lines.Line
	taken := make([]bool, len(left))
	for _, line := range right {
		queue := waiting[line.Text]
		if len(queue) == 0 {
			rest[1] = append(rest[1], line)
			continue
		}
		waiting[line.Text], taken[queue[0]] = queue[1:], true
		r.observeVersionLine(rel, rel.statesVersion(view.of, left[queue[0]].Text))
	}
	for i, line := range left {
		if !taken[i] {
			rest[0] = append(rest[0], line)
		}
	}
	return rest[0], rest[1]
}

func hasClaim(row *part.Row) bool {
	return slices.ContainsFunc(row.Fields, func(field part.Field) bool { return field.Claim != nil })
}

// observeVersionLine notes, once for a view, that it states the version or that it mentions it. A
// mention may be chance, so it is content that likely follows.
func (r *result) observeVersionLine(rel *releases, states bool) {
	o := observation{Observation: rel.observation()}
	if o.Proven = states; !states {
		o.Cause, o.Variant, o.likely = report.Content, "", true
	}
	if !slices.ContainsFunc(r.observations, func(seen observation) bool { return seen.Cause == o.Cause && seen.likely == o.likely }) {
		r.observations = append(r.observations, o)
	}
}
