// Package limits names every limit on the work that a comparison does.
package limits

import "fmt"

// Limits bounds a comparison. Zero means no limit.
type Limits struct {
	Depth          int   // archives and compression layers, one inside the other
	Members        int64 // members of one container
	DecodedBytes   int64 // bytes decoded from one input
	DecoderWindow  int64 // memory that one decoder may ask for
	LineLength     int   // bytes of a line before it is compared in pieces
	TempSpace      int64 // bytes held in temporary files at one time
	DiffInputLines int64 // differing lines read from each side of one view
	ParseBytes     int64 // size of a document that has to be parsed in memory
	DetailBytes    int64 // bytes of edited functions and data to show from one input; the rest are counted
}

// Default is set above what real builds produce.
var Default = Limits{
	Depth:          50,
	Members:        4_000_000,
	DecodedBytes:   64 << 30,
	DecoderWindow:  1 << 30,
	LineLength:     8 << 10,
	TempSpace:      64 << 30,
	DiffInputLines: 1 << 22,
	ParseBytes:     64 << 20,
	DetailBytes:    4 << 20,
}

// Expansion is how many times its share of the input a member may grow, through all the layers
// around it, once it has outgrown its share of DecodedBytes.
const Expansion = 100_000

// Crowd is how many differing files may lie in archives nested three deep or more in an input file.
// A real one takes more than four bytes of the input, which copies of copies do not.
func (l Limits) Crowd(inputSize int64) float64 { return float64(l.Members/1000 + inputSize/4) }

// A Flag is the command-line flag that raises a limit.
type Flag string

// The flags, in the order of the fields of Limits.
const (
	Depth          Flag = "--max-container-depth"
	Members        Flag = "--max-members"
	DecodedBytes   Flag = "--max-decoded-bytes"
	DecoderWindow  Flag = "--max-decoder-window"
	LineLength     Flag = "--max-line-length"
	TempSpace      Flag = "--max-temp-space"
	DiffInputLines Flag = "--max-diff-input-lines"
	ParseBytes     Flag = "--max-parse-bytes"
	DetailBytes    Flag = "--max-detail-bytes"
)

// Exceeded is the error for work that a limit refused. What it left unread is reported as
// unexamined.
type Exceeded struct {
	Flag Flag
	What string // the unit of Need and Max: "members", "bytes of dictionary"
	Need int64
	Max  int64
}

func (e *Exceeded) Error() string {
	return fmt.Sprintf("%d %s is over the limit of %d (raise it with %s)", e.Need, e.What, e.Max, e.Flag)
}

// Check returns an *Exceeded if need is over a non-zero limit.
func Check(flag Flag, what string, need, limit int64) error {
	if limit > 0 && need > limit {
		return &Exceeded{Flag: flag, What: what, Need: need, Max: limit}
	}
	return nil
}
