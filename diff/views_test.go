package diff_test

import (
	"bytes"
	"slices"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// byteEdits change a copy of data at one offset, in the ways that a view's text may gloss over.
var byteEdits = []struct {
	name  string
	apply func(data []byte, at int) []byte
}{
	{"a flipped bit", func(data []byte, at int) []byte { data[at] ^= 1 << (at % 8); return data }},
	{"a NUL", func(data []byte, at int) []byte { data[at] = 0; return data }},
	{"a newline", func(data []byte, at int) []byte { data[at] = '\n'; return data }},
	{"a space", func(data []byte, at int) []byte { data[at] = ' '; return data }},
	{"a swap", func(data []byte, at int) []byte { slices.Reverse(data[at:min(at+2, len(data))]); return data }},
	{"an inserted NUL", func(data []byte, at int) []byte { return slices.Insert(data, at, 0) }},
	{"an inserted newline", func(data []byte, at int) []byte { return slices.Insert(data, at, '\n') }},
	{"a deleted byte", func(data []byte, at int) []byte { return slices.Delete(data, at, at+1) }},
}

// TestFlipInDefaultViews edits one more place of a pair that already differs. The default report
// must change, unless that edit on its own is one of the consequences that docs/gate.md lists.
func TestFlipInDefaultViews(t *testing.T) {
	eachSample(t, func(t *testing.T, _ string, sample parttest.Sample) {
		if slices.Contains(sample.Causes, "file-set") { // a file that one side lacks is shown by its name alone
			return
		}
		b, left, right := newBench(t), sample.Sides[0], sample.Sides[1]
		before := outline(t, b.compare(left, right, diff.DefaultOptions()))
		for i, at := range offsets(right, *flips/5) {
			edit := byteEdits[i%len(byteEdits)]
			edited := edit.apply(slices.Clone(right), at)
			if bytes.Equal(edited, right) || outline(t, b.compare(left, edited, diff.DefaultOptions())) != before {
				continue
			}
			for _, f := range b.compare(right, edited, diff.DefaultOptions()).Findings {
				if !mayFollow(f, sample.Causes) && !followsTheLayout(f, sample.Causes) {
					t.Errorf("%s at %d does not show: %s %+v", edit.name, at, f.Title, f.Places[0])
				}
			}
		}
	})
}

// followsTheLayout reports whether a finding is one more zero of padding, or the unwind data of code
// that changed anyway.
func followsTheLayout(f report.Finding, causes []string) bool {
	place := f.Places[0]
	if f.Cause == report.Padding {
		return place.Left+place.Right == "00"
	}
	return slices.Contains(place.Path, "unwind data") && slices.Contains(causes, "code")
}
