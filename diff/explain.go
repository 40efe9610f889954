package diff

import (
	"bindiff/diff/report"
	"bindiff/internal/explain/imported"
)

// Explain gives a report that was read from diffoscope's JSON the findings that its text allows.
// Without the inputs no checksum can be verified, so checksums, sizes and offsets are taken to follow
// from whatever else was found. Any other report is left as it is.
func Explain(r *report.Report) {
	if r.Imported && r.Verdict != report.Identical {
		imported.Explain(r)
	}
}
