// Package explain turns changed rows into observations, and observations into findings. Rules read
// field roles first and the changed text second; they never test for a format or a file name.
package explain

import (
	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/variant"
	"bindiff/internal/part"
)

// A View is what an Analyzer knows about the rows it is given.
type View struct {
	Role      part.Role // of text that no field covers
	Advice    string
	Listing   bool              // rows are files: a one-sided key is file-set, a moved one file-order
	Renamed   map[string]string // left key to right key, for files that were paired by content
	Head      []byte            // the first bytes of a text file, where it may name its generator
	Generator string            // the maker that the enclosing blob names
	Builds    *Builds           // nil if no build environment was recorded
	Settings  *Settings
}

// Builds is the recorded environment of the left and the right build.
type Builds [2][]part.Fact

// An Observation is one kind of difference in one view, with its first example.
type Observation struct {
	// Cause is empty for a consequence, which the engine checks and either folds or gives a cause.
	Cause report.Cause
	// Follows is the role of a consequence: Derived, Total, Digest or BuildID.
	Follows part.Role
	// OrElse is the cause of a Derived consequence that follows from nothing, if that is known.
	OrElse report.Cause
	// Address marks a Derived consequence that says where something lies in a binary.
	Address bool
	// Claims are a Digest's claims; one is nil for a row on one side only. Each changed digest is
	// an observation of its own.
	Claims [2]*part.Claim

	// Proven says that at every place the values are the builds' facts, or the format says what they are.
	Proven bool

	Variant     string // a case of the cause with its own title and fix: "time-zone"
	Item        string // the key of the row: a member's name
	Left, Right string
	Detail      string // what differs, where there are no two short values
	Advice      string
	Generator   string
	Count       int    // how many places in the view it stands for; at least 1
	Noun        string // what the node is, if it is one record of code: "function", "kernel"

	more *evidence // what Findings needs beyond the example; may be nil
}

// evidence is what an Analyzer gathered about all the places of one kind in a view.
type evidence struct {
	members memberSet // the files concerned, if the view is a listing
	vectors [2]bool   // each side's changed code has wide vector instructions
	// residue is the text that no rule explained, if there is so little of it that it could all be
	// kept. What other views prove may explain it yet.
	residue   []excerpt
	tentative bool // as in kind
}

// An excerpt is changed text that no rule explained.
type excerpt struct {
	rules.Excerpt
	growth int // in place of the texts, if they are one number in hex: the right one less the left
}

// Variants of report.Content that the engine observes.
const (
	WrongChecksum     = variant.WrongChecksum
	UncheckedChecksum = variant.UncheckedChecksum
	Damaged           = variant.Damaged
)

// Bytecode is the variant of report.Code for a virtual machine.
const Bytecode = variant.Bytecode

// Located is the observations of one node.
type Located struct {
	Path         []string // as in report.Place
	Node         *report.Node
	Target       string   // the GPU that the node holds code for, or ""
	Makers       []string // the tools that wrote or packed the files around the node, the outermost first
	Observations []Observation
}
