package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// storedReport is the JSON form, which docs/report.schema.json describes and render.JSON writes.
type storedReport struct {
	DiffoscopeVersion *int      `json:"diffoscope-json-version"`
	Version           *int      `json:"bindiff-json-version"`
	Verdict           Verdict   `json:"verdict"`
	Inputs            [2]Input  `json:"inputs"`
	Findings          []Finding `json:"findings"`
	Environment       []Change  `json:"environment"`
	Files             Tally     `json:"files"`
	Packages          Tally     `json:"packages"`
	Follows           int       `json:"follows"`
	Hidden            int       `json:"hidden"`
	TimedOut          bool      `json:"timed_out"`
	Stale             []string  `json:"stale"`
	Versions          *Versions `json:"versions"`
	Notable           []Notable `json:"notable"`
	LikelyCount       int       `json:"likely_follows"`
	NotVaried         []string  `json:"not_varied"`
	Refusals          []string  `json:"refusals"`
	storedNode
}

type storedNode struct {
	Source1     *string       `json:"source1"`
	Source2     *string       `json:"source2"`
	Comments    []string      `json:"comments"`
	Hex         bool          `json:"has_internal_linenos"`
	Diff        *int          `json:"unified_diff"` // a diffLifter's number for the text
	Details     []*storedNode `json:"details"`
	Added       *int64        `json:"added"`
	Removed     *int64        `json:"removed"`
	Dropped     int64         `json:"dropped"`
	File        bool          `json:"file"`
	Causes      []Cause       `json:"causes"`
	Proven      []Cause       `json:"proven"`
	Likely      []Cause       `json:"likely"`
	Consequence bool          `json:"consequence"`
	Regions     []Region      `json:"regions"`
	Pictures    []Picture     `json:"pictures"`
	Privileged  []Privileged  `json:"privileged"`
	Members     []Members     `json:"members"`
}

// Read loads a JSON report of bindiff or of diffoscope; the latter is marked Imported. Large diffs
// go to a temporary file, so the caller closes the report.
func Read(r io.Reader) (*Report, error) {
	lifter := newDiffLifter(r)
	report, err := read(lifter)
	if err != nil {
		_ = lifter.texts.Close()
		return nil, err
	}
	report.Storage = &lifter.texts
	return report, nil
}

func read(lifter *diffLifter) (*Report, error) {
	skeleton, err := lifter.lift()
	if err != nil {
		return nil, err
	}
	var stored storedReport
	if err := json.Unmarshal(skeleton, &stored); err != nil {
		return nil, lifter.explain(err)
	}
	if err := stored.check(); err != nil {
		return nil, err
	}
	root, err := stored.node(lifter, "the root")
	if err != nil {
		return nil, err
	}
	if stored.Version == nil {
		return imported(root), nil
	}
	return &Report{
		Root: root, Verdict: stored.Verdict, Inputs: stored.Inputs, Findings: stored.Findings,
		Environment: stored.Environment, Files: stored.Files, Packages: stored.Packages,
		Follows: stored.Follows, HiddenCount: stored.Hidden, TimedOut: stored.TimedOut, Stale: stored.Stale,
		Versions: stored.Versions, Notable: stored.Notable, Likely: stored.LikelyCount, NotVaried: stored.NotVaried, Refusals: stored.Refusals,
	}, nil
}

func (s *storedReport) check() error {
	switch {
	case s.DiffoscopeVersion == nil:
		return errors.New(`not a report: it has no "diffoscope-json-version"`)
	case *s.DiffoscopeVersion != 1:
		return fmt.Errorf(`"diffoscope-json-version" is %d, and only 1 is known`, *s.DiffoscopeVersion)
	case s.Version == nil:
		return nil
	case *s.Version != 1:
		return fmt.Errorf(`"bindiff-json-version" is %d, and only 1 is known: use a newer bindiff`, *s.Version)
	case !slices.Contains([]Verdict{Identical, Hidden, Allowed, Different}, s.Verdict):
		return fmt.Errorf(`"verdict" is %q, not identical, hidden, allowed or different`, s.Verdict)
	}
	return nil
}

// node converts s, which an error calls where.
func (s *storedNode) node(lifter *diffLifter, where string) (*Node, error) {
	if s == nil || s.Source1 == nil || s.Source2 == nil {
		return nil, fmt.Errorf(`%s lacks "source1" or "source2"`, where)
	}
	n := &Node{
		Source1: *s.Source1, Source2: *s.Source2, Comments: s.Comments, File: s.File,
		Causes: s.Causes, Proven: s.Proven, Likely: s.Likely, Privileged: s.Privileged,
		Consequence: s.Consequence, Regions: s.Regions, Pictures: s.Pictures, Members: s.Members,
	}
	if s.Diff != nil {
		n.Diff = lifter.diff(*s.Diff)
	}
	if n.Diff != nil {
		n.Diff.Hex, n.Diff.Dropped = s.Hex, max(s.Dropped, 0)
		if s.Added != nil && s.Removed != nil {
			n.Diff.Added, n.Diff.Removed = *s.Added, *s.Removed
		}
	}
	for i, detail := range s.Details {
		child, err := detail.node(lifter, fmt.Sprintf("node %d under %q", i+1, n.Source1))
		if err != nil {
			return nil, err
		}
		n.Details = append(n.Details, child)
	}
	return n, nil
}

// imported fills in what diffoscope's tree implies.
func imported(root *Node) *Report {
	r := &Report{Root: root, Verdict: Identical, Imported: true}
	for _, n := range root.Walk() {
		n.File = n == root || !isViewLabel(n.Source1)
		if n.Diff != nil || len(n.Comments) > 0 || len(n.Details) > 0 {
			r.Verdict = Different
		}
		r.TimedOut = r.TimedOut || slices.ContainsFunc(n.Comments, func(comment string) bool {
			return strings.HasPrefix(comment, "Timeout exceeded")
		})
	}
	return r
}

func isViewLabel(name string) bool {
	return strings.Contains(name, "{}") || name == "file list" || strings.HasPrefix(name, "filetype from ")
}
