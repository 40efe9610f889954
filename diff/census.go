package diff

import (
	"slices"
	"sync"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

// A census counts a container's files and listed packages, and those of them that differ. A member
// that is opened as a container counts as the files in it.
type census struct {
	mu              sync.Mutex
	files, packages report.Tally
	packageKeys     []string
}

func newCensus(f *frame, all []match) *census {
	count := &census{packageKeys: slices.Concat(f.sides[0].opened.Packages, f.sides[1].opened.Packages)}
	for _, m := range all {
		if p := f.either(m); p.File {
			if count.files.Total++; count.isPackage(&p) {
				count.packages.Total++
			}
		}
	}
	return count
}

func (c *census) isPackage(p *part.Part) bool {
	return p.External && slices.Contains(c.packageKeys, p.Key)
}

// add takes in a pair of parts that has been compared.
func (c *census) add(pair *pairing, found []*result) {
	first := pair.first()
	differs := first.File && (pair.oneSided() || slices.ContainsFunc(found, func(r *result) bool { return r != nil && r.visible() }))
	c.mu.Lock()
	defer c.mu.Unlock()
	if differs && c.isPackage(first) {
		c.packages.Differing++
	}
	c.files.Total += pair.files.Total
	c.files.Differing += pair.files.Differing
	switch {
	case first.File && pair.files.Total > 0:
		c.files.Total--
	case differs:
		c.files.Differing++
	}
}
