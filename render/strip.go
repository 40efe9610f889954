package render

import (
	"fmt"
	"math"
	"strings"

	"bindiff/diff/report"
)

const (
	stripSections = 64  // past this many, neighbours are drawn as one
	stripNames    = 12  // of differing sections, listed below the strip
	minimumMark   = 0.2 // percent of the strip's width
)

// sectionStrip draws a binary's sections side by side, with marks where bytes differ. Widths follow
// the square root of the size, or a note of 36 bytes would vanish beside a gigabyte of code.
func sectionStrip(regions []report.Region) string {
	drawn := mergeRegions(regions)
	weight := func(r report.Region) float64 { return math.Sqrt(float64(max(r.Size, 1))) }
	var total, x float64
	for _, r := range drawn {
		total += weight(r)
	}
	var svg, marks strings.Builder
	for _, r := range drawn {
		// A fifth of the width is shared equally, so that each section can be pointed at.
		width := 80*weight(r)/total + 20/float64(len(drawn))
		fmt.Fprintf(&svg, `<svg x="%.2f%%" width="%.2f%%"%s><title>%s, %s</title><rect width="100%%" height="100%%"/>%s</svg>`,
			x, width, when(len(r.Differing) > 0, ` class="differs"`), escaped(r.Name), byteSize(r.Size),
			when(width > 0.6*float64(len(r.Name)+1), `<text x="4" y="14">`+escaped(r.Name)+"</text>"))
		drawMarks(&marks, r, x, width)
		x += width
	}
	return `<figure class="strip"><svg role="img" aria-label="Where the sections differ">` + svg.String() + marks.String() +
		"</svg><figcaption>" + stripCaption(regions) + "</figcaption></figure>\n"
}

// drawMarks draws r's differing ranges, joining those that would touch.
func drawMarks(svg *strings.Builder, r report.Region, x, width float64) {
	at := func(offset int64) float64 { return x + width*min(max(float64(offset)/float64(max(r.Size, 1)), 0), 1) }
	for i := 0; i < len(r.Differing); {
		start := min(at(r.Differing[i][0]), x+max(width-minimumMark, 0))
		end := start + minimumMark
		for first := i; i < len(r.Differing) && (i == first || at(r.Differing[i][0]) <= end); i++ {
			end = max(end, at(r.Differing[i][1]))
		}
		fmt.Fprintf(svg, `<rect class="mark" x="%.2f%%" width="%.2f%%" y="20" height="14"/>`, start, end-start)
	}
}

// mergeRegions joins neighbours until there are at most stripSections.
func mergeRegions(regions []report.Region) []report.Region {
	group := (len(regions) + stripSections - 1) / stripSections
	if group <= 1 {
		return regions
	}
	var merged []report.Region
	for i, r := range regions {
		if i%group == 0 {
			merged = append(merged, report.Region{Name: r.Name + " …"})
		}
		last := &merged[len(merged)-1]
		for _, d := range r.Differing {
			last.Differing = append(last.Differing, [2]int64{last.Size + d[0], last.Size + d[1]})
		}
		last.Size += r.Size
	}
	return merged
}

func stripCaption(regions []report.Region) string {
	var names []string
	for _, r := range regions {
		if len(r.Differing) > 0 {
			names = append(names, "<code>"+escaped(r.Name)+"</code> ("+byteSize(r.Size)+")")
		}
	}
	caption := fmt.Sprintf("Bytes differ in %d of %s", len(names), count(len(regions), "section"))
	if len(names) > stripNames {
		names = append(names[:stripNames], "…")
	}
	return caption + when(len(names) > 0, ": "+strings.Join(names, ", "))
}
