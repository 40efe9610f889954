package diff

import (
	"testing"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

func fileWith(observations ...explain.Observation) *result {
	r := newResult("file", "file")
	r.isFile = true
	r.observe(observations...)
	return r
}

func (r *result) with(change func(*result)) *result {
	change(r)
	return r
}

func TestRules(t *testing.T) {
	type seen = explain.Observation
	const folded report.Cause = ""
	var (
		date      = seen{Cause: report.Timestamp, Left: "2023", Right: "2024"}
		path      = seen{Cause: report.BuildPath, Left: "/a", Right: "/a/b"}
		code      = seen{Cause: report.Code}
		size      = seen{Follows: part.Derived}
		fill      = seen{Follows: part.Derived, OrElse: report.Padding}
		address   = seen{Follows: part.Derived, Address: true}
		total     = seen{Follows: part.Total}
		debugInfo = seen{Follows: part.DebugInfo}
		id        = seen{Follows: part.BuildID}
		idName    = seen{Follows: part.BuildID, Left: "01/23456789abcdef.debug", Right: "fe/dcba9876543210.debug"}

		resized = func(r *result) { r.resized = true }
		inPlace = func(r *result) { r.keptLayout = true }
		withID  = func(r *result) { r.id = buildID{"0123456789abcdef", "fedcba9876543210"} }
		otherID = func(r *result) { r.id = buildID{"aaaaaaaaaaaaaaaa", "bbbbbbbbbbbbbbbb"} }
	)
	// The consequence under test is the first observation of the first file.
	for name, c := range map[string]struct {
		files []*result
		want  report.Cause
	}{
		"a size beside a change":               {[]*result{fileWith(size, date)}, folded},
		"a size alone":                         {[]*result{fileWith(size), fileWith(date)}, report.Content},
		"padding beside a change":              {[]*result{fileWith(fill, date)}, folded},
		"padding alone":                        {[]*result{fileWith(fill, size)}, report.Padding},
		"a size beside padding":                {[]*result{fileWith(size, fill)}, folded},
		"an address where nothing moved":       {[]*result{fileWith(address, date).with(inPlace)}, report.Content},
		"an address behind a longer value":     {[]*result{fileWith(address, path).with(inPlace)}, folded},
		"a total beside a resized file":        {[]*result{fileWith(total), fileWith(path).with(resized)}, folded},
		"a total beside a file of equal size":  {[]*result{fileWith(total), fileWith(date)}, report.Content},
		"a checksum of a file out of sight":    {[]*result{fileWith(seen{Follows: part.Digest}, date)}, report.Content},
		"debug information of changed code":    {[]*result{fileWith(debugInfo).with(withID), fileWith(code).with(withID)}, folded},
		"debug information of other code":      {[]*result{fileWith(debugInfo).with(withID), fileWith(code).with(otherID)}, report.Content},
		"debug information beside a date":      {[]*result{fileWith(debugInfo, date)}, report.Content},
		"an ID whose debug file has a finding": {[]*result{fileWith(id).with(withID), fileWith(path).with(withID)}, folded},
		"an ID alone":                          {[]*result{fileWith(id).with(withID), fileWith(path).with(otherID)}, report.BuildID},
		"a name made from a changed ID":        {[]*result{fileWith(idName), fileWith(path).with(withID)}, folded},
		"a name made from an unknown ID":       {[]*result{fileWith(idName), fileWith(path).with(otherID)}, report.BuildID},
	} {
		root := newResult("a", "b")
		for _, file := range c.files {
			settle(file, containerDone)
			settle(file, fileDone)
			root.adopt(file)
		}
		settle(root, containerDone)
		settle(root, allDone)
		if got := c.files[0].observations[0]; got.Cause != c.want || got.folded != (c.want == folded) {
			t.Errorf("%s: the cause is %q and folded is %v, want %q", name, got.Cause, got.folded, c.want)
		}
	}
}
