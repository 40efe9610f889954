package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
)

// withdrawTentative turns tentative observations into content where the file has plainly been
// edited: it has other changes, and they are far more, or the inputs state different versions. A
// date in a changelog or a curled apostrophe is then the author's doing, not the build's.
func withdrawTentative(located []Located) {
	const farMore = 20
	updated := slices.ContainsFunc(located, func(l Located) bool { return slices.ContainsFunc(l.Observations, isNewVersion) })
	for i := range located {
		edits, tentative := 0, 0
		for _, o := range located[i].Observations {
			if o.isTentative() {
				tentative += o.Count
			} else if o.Cause == report.Content {
				edits += o.Count
			}
		}
		if tentative == 0 || edits == 0 || !updated && edits < farMore*tentative {
			continue
		}
		revised := slices.Clone(located[i].Observations)
		for j := range revised {
			if o := &revised[j]; o.isTentative() {
				o.Cause, o.Variant, o.Advice, o.Proven = report.Content, "", "", false
			}
		}
		located[i].replace(revised)
	}
}

func (o *Observation) isTentative() bool { return o.more != nil && o.more.tentative }

// isNewVersion reports whether an observation is of the field in which a package states its version.
func isNewVersion(o Observation) bool {
	return o.Cause == report.Version || o.Cause == report.Content && (strings.EqualFold(o.Item, "version") || o.Item == "pkgver")
}
