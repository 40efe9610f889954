// Package explain turns changed rows into observations, and observations into findings. Rules read
// field roles first and the changed text second; they never test for a format or a file name.
package explain

import (
	"iter"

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
	Compiled  bool              // the view is of a program for a processor, in which all order has a meaning
	// Sizes are the left and the right length of each file that the blob embeds. A number that is both follows from it.
	Sizes [][2]int64
	// Lines yields the whole text of a side again, for a view in which rows may move. It may be nil.
	Lines func(side int) iter.Seq[string]
	// Objects says that the rows directly below one that ends in "{" are named members, whose order means nothing.
	Objects  bool
	Settings *Settings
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
	Unread      bool   // it stands for places that were only counted
	File        string // with Line, the source of changed code
	Line        int

	more *evidence // what Findings needs beyond the example; may be nil
}

// evidence is what an Analyzer gathered about all the places of one kind in a view.
type evidence struct {
	members memberSet // the files concerned, if the view is a listing
	vectors [2]bool   // each side's changed code has wide vector instructions
	// residue is all that was left unexplained, if there is so little of it that it could be kept.
	// What other views show may explain it yet.
	residue   []excerpt
	lengths   []length // of the explained strings that grew or shrank
	shuffled  bool     // the code has the same instructions, and uses its strings in another order
	tentative bool     // as in kind
}

// A length is the size of a string on the left and on the right.
type length [2]int

// An excerpt is a change that no rule explained: a piece of text, or else one number.
type excerpt struct {
	rules.Excerpt
	readings []reading // the ways in which the number can be read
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
