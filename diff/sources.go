package diff

import (
	"context"

	"bindiff/diff/report"
	"bindiff/internal/explain/source"
)

// FindSources sets each finding's Sources: the lines of the source tree in dir that likely wrote it.
// The report may be a saved one, and the facts may be empty. It only reads dir, and follows no link in it.
func FindSources(ctx context.Context, r *report.Report, dir string, facts [2]Facts) error {
	return source.Find(ctx, r, dir, facts)
}
