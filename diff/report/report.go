// Package report holds the result of a comparison: the tree of differences, the findings that
// explain it, and their JSON form.
package report

import (
	"io"
	"iter"
	"strings"
)

// A Verdict is the answer to whether two inputs are the same.
type Verdict string

// The verdicts. Only Different is a failure.
const (
	Identical Verdict = "identical"
	Hidden    Verdict = "hidden"  // every difference was excluded or masked
	Allowed   Verdict = "allowed" // every finding is in the allow file
	Different Verdict = "different"
)

// A Report is the result of comparing two inputs. Its strings and diffs are valid UTF-8, but may
// hold control characters and markup, which a renderer escapes.
type Report struct {
	Root        *Node // never nil; without a diff or children if nothing is shown
	Verdict     Verdict
	Inputs      [2]Input
	Findings    []Finding // the most important first
	Environment []Change  // what differed between the recorded build environments
	Files       Tally     // files, counting those in differing archives and not the archives themselves
	Packages    Tally     // the packages that a root .changes or .buildinfo lists
	Follows     int       // differences that follow from the findings
	HiddenCount int       // differences that were excluded or masked
	TimedOut    bool      // the comparison was cut short, so the tree is partial
	Stale       []string  // entries of the allow file that matched nothing

	Versions *Versions // nil unless the inputs state different versions
	Notable  []Notable // the most important first
	Likely   int       // differences that likely follow from a finding, which cannot be checked

	NotVaried []string // of two builds that bindiff made: each setting that it could not vary, and why

	Refusals []string // why places fail the gate although an entry seems to allow them; the first few

	// Imported marks a report that was read from diffoscope's JSON, which has no findings.
	Imported bool

	// Storage holds the diffs that did not fit in memory. It may be nil.
	Storage io.Closer
}

// Close releases the report's temporary storage. Its diffs cannot be read afterwards.
func (r *Report) Close() error {
	if r.Storage == nil {
		return nil
	}
	return r.Storage.Close()
}

// An Input is one of the two things compared. A directory has no size or hash, and a file over
// 4 GiB has no hash.
type Input struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256,omitempty"`
}

// A Tally counts how many of some things differ.
type Tally struct {
	Differing int `json:"differing"`
	Total     int `json:"total"`
}

// A Change is a named value on both sides. An absent value is empty.
type Change struct {
	Name  string `json:"name"`
	Left  string `json:"left"`
	Right string `json:"right"`
}

// Dependency returns the build dependency whose versions c holds, or "" for any other change to the
// environment. Every format names a dependency as a .buildinfo does.
func (c Change) Dependency() string {
	if name, found := strings.CutPrefix(c.Name, "Installed-Build-Depends "); found {
		return name
	}
	return ""
}

// Versions is the release that each input says it is.
type Versions struct {
	Left  string `json:"left"`
	Right string `json:"right"`
}

// A Notable is a change that a reviewer must not miss, whatever caused it.
type Notable struct {
	Kind string   `json:"kind"`
	Text string   `json:"text"`
	Path []string `json:"path"` // as in Place
}

// A Node is a file, member or view that differs.
type Node struct {
	Source1, Source2 string
	Comments         []string
	Diff             *Diff // nil if the node has only comments or children
	Details          []*Node

	File        bool         // a file or member, not a view of one
	Causes      []Cause      // of this node's own differences, sorted; not those of its children
	Proven      []Cause      // those of Causes whose every place in this node is proven
	Likely      []Cause      // those of Causes that here likely follow from a finding, and are not a place of their own
	Consequence bool         // everything in and below this node follows from findings elsewhere
	Regions     []Region     // a binary's sections, with where each differs
	Pictures    []Picture    // the left and right image, or none
	Privileged  []Privileged // the files here that gained or lost rights
	Members     []Members    // of a file list, for each cause whose every place is a listed file
}

// Privileged is a file that gained or lost a setuid or setgid bit, or capabilities.
type Privileged struct {
	Cause Cause  `json:"cause"`          // file-mode for the bits, file-attributes for capabilities
	Name  string `json:"name,omitempty"` // in a file list; empty for the file that holds the node
	Left  string `json:"left"`           // "setuid", "setuid setgid", the capabilities, or nothing
	Right string `json:"right"`
}

// Members names the files of a file list that a cause concerns, so that an allow file can name them.
type Members struct {
	Cause  Cause    `json:"cause"`
	Names  []string `json:"names"`
	More   bool     `json:"more,omitempty"`   // there are further files, too many to name
	Folder string   `json:"folder,omitempty"` // which all start with this: "usr/share/doc/"
}

// A Diff is unified-diff hunks without the ---/+++ lines. A line starts with "@@", " ", "-" or
// "+", or is "\ No newline at end of file".
type Diff struct {
	// Text is the hunks, ending in a newline. Read it through ReadAt or a new SectionReader, which
	// leave it usable by others.
	Text *io.SectionReader
	// Dropped is how many further bytes were counted but not kept, as no renderer would show them.
	Dropped        int64
	Added, Removed int64 // lines, the dropped ones included
	Hex            bool  // the lines carry their own offsets
}

// A Region is a section of a binary, on the right side.
type Region struct {
	Name      string     `json:"name"`
	Size      int64      `json:"size"`
	Differing [][2]int64 `json:"differing,omitempty"` // start and end in the section, coarsely
}

// A Picture is an image file.
type Picture struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// A Finding is one cause with all the places where it shows.
type Finding struct {
	Cause     Cause   `json:"cause"`
	Title     string  `json:"title"`
	Fix       string  `json:"fix"`
	Generator string  `json:"generator,omitempty"` // the tool that wrote the differing text
	Count     int     `json:"count"`               // of all places
	Places    []Place `json:"places"`              // the first few
	Allowed   bool    `json:"allowed,omitempty"`   // the allow file covers every place

	Evidence   Evidence `json:"evidence,omitempty"`   // empty in a report that was saved without it
	Sources    []Source `json:"sources,omitempty"`    // the likeliest first
	Variations []string `json:"variations,omitempty"` // what has to differ between two builds for it to show
}

// Evidence says how sure a finding is.
type Evidence string

// The kinds of evidence.
const (
	Proven   Evidence = "proven"   // at every place, the values are the two builds' facts, or the format says what they are
	Inferred Evidence = "inferred" // at some place, the cause is judged by how the change looks
)

// A Source is a line of the source tree that may have written a finding.
type Source struct {
	File      string `json:"file"` // from the top of the tree, with "/" between folders
	Line      int    `json:"line"`
	Text      string `json:"text"`
	Reason    string `json:"reason"`
	Corrected string `json:"corrected,omitempty"` // the line as it should be, where the rewrite is mechanical
}

// A Place is somewhere that a finding shows.
type Place struct {
	Path   []string `json:"path"`             // Source1 of each node from below the root to this one
	Item   string   `json:"item,omitempty"`   // the row or record within the node, such as a member's name
	Left   string   `json:"left"`             // the value on each side, if there is a short one
	Right  string   `json:"right"`            //
	Detail string   `json:"detail,omitempty"` // otherwise what differs: "21 words differ"
	File   string   `json:"file,omitempty"`   // the source file of changed code, as its debug information has it
	Line   int      `json:"line,omitempty"`   // in File
}

// NameWithin returns a node's name without the folder that it starts with, as the names of files on
// disk do. Any other name stays as it is.
func NameWithin(folder, name string) string {
	return strings.TrimPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

// Walk yields n and every node below it, parents first, each with its Place.Path. The path is
// valid until the next step.
func (n *Node) Walk() iter.Seq2[[]string, *Node] {
	return func(yield func([]string, *Node) bool) { n.walk(nil, yield) }
}

func (n *Node) walk(path []string, yield func([]string, *Node) bool) bool {
	if !yield(path, n) {
		return false
	}
	for _, child := range n.Details {
		if !child.walk(append(path, child.Source1), yield) {
			return false
		}
	}
	return true
}
