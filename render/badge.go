package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
)

// A statusLook is how a status is shown.
type statusLook struct{ status, label, badgeColor string }

// statusLooks is in the order of the chart, best first.
var statusLooks = []statusLook{
	{string(report.Identical), "reproducible", "#1a7f42"},
	{string(report.Allowed), "allowed differences", "#8a6100"},
	{string(report.Hidden), "excluded differences", "#8a6100"},
	{string(report.Different), "not reproducible", "#c0303b"},
	{statusTimeout, "timed out", "#66707e"},
	{statusError, "not compared", "#66707e"},
}

func statusRank(status string) int {
	return max(0, slices.IndexFunc(statusLooks, func(l statusLook) bool { return l.status == status }))
}

// look returns how a package's status is shown. Two releases are not expected to be the same.
func (r packageRow) look() statusLook {
	if r.Versions != nil && r.Status == string(report.Different) {
		return statusLook{r.Status, "two versions", "#66707e"}
	}
	return statusLooks[statusRank(r.Status)]
}

func (d *Dashboard) badgePath(name string) string {
	return badgesFolder + "/" + d.fileName(name) + ".svg"
}

// writeBadge leaves a badge that is right as it is, so that caches keep it.
func (d *Dashboard) writeBadge(name string, look statusLook) error {
	path, picture := filepath.Join(d.dir, d.badgePath(name)), badge(look)
	if old, err := os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) || bytes.Equal(old, picture) {
		return err
	}
	return atomicfile.Write(path, writing(picture))
}

// writeSharedBadges gives a name that several packages share, and none has, the worst of their badges.
func (d *Dashboard) writeSharedBadges(rows []packageRow) (err error) {
	worst := map[string]statusLook{}
	for _, row := range rows {
		if row.sharedName != "" && statusRank(row.Status) >= statusRank(worst[row.sharedName].status) {
			worst[row.sharedName] = row.look()
		}
	}
	for _, row := range rows {
		delete(worst, row.Name)
	}
	for name, look := range worst {
		err = errors.Join(err, d.writeBadge(name, look))
	}
	return err
}

// badge draws a package's status for its own home page.
func badge(look statusLook) []byte {
	text := 6 * len(look.label)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="build: %[2]s">`+
		`<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0h37v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444b55"/>`+
		`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><text x="6" y="14" textLength="28">build</text>`+
		`<text x="46" y="14" textLength="%[4]d">%[2]s</text></g></svg>`+"\n", text+52, look.label, look.badgeColor, text)
}
