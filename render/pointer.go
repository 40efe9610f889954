package render

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"bindiff/diff/report"
)

const (
	pagePlaces  = 20   // of one finding, on a page
	rowsInSight = 12   // below a node's heading, on a small screen
	longestCopy = 1000 // bytes of a row that is shown apart from its diff
	beyondLimit = math.MaxInt
)

// A pointer is the row of a diff that a finding is about. A page shows it even where it cuts the diff.
type pointer struct {
	row   row
	index int    // among the rows, or beyondLimit
	id    string // empty if the row is in sight of its node's heading, to which the finding then links
}

// A link is where a place of a finding leads.
type link struct {
	trail []*report.Node
	rowID string
}

func placesOnPage(f report.Finding) []report.Place { return f.Places[:min(len(f.Places), pagePlaces)] }

// linkPlaces returns a link for each place of each finding, and gives the nodes their pointers.
func (h *htmlReport) linkPlaces() [][]link {
	links := make([][]link, len(h.report.Findings))
	for i, f := range h.report.Findings {
		for _, place := range placesOnPage(f) {
			nodes := trail(h.report.Root, place, f.Cause)
			links[i] = append(links[i], link{nodes, h.point(h.root.find(nodes, &budget{}), place)})
		}
	}
	return links
}

// anchor returns the id of as much of a link's target as the page shows.
func (h *htmlReport) anchor(l link) string {
	if l.rowID != "" && h.budget.shows(l.trail[len(l.trail)-1]) {
		return l.rowID
	}
	return h.root.find(l.trail, h.budget).id
}

// point finds a place's row in o's diff, and returns its id if it needs one.
func (h *htmlReport) point(o *outline, place report.Place) string {
	if place.Item == o.Source1 {
		place.Item = "" // it names the node, not a row
	}
	if o.Diff == nil || place.Item+place.Left+place.Right == "" {
		return ""
	}
	p, far, found := h.findRow(o.Diff, place)
	if !found {
		return ""
	}
	if i := o.pointerAt(p.index); i >= 0 && p.index != beyondLimit {
		return o.pointers[i].id
	}
	if far {
		p.id = o.id + "." + strconv.Itoa(len(o.pointers)+1)
	}
	o.pointers = append(o.pointers, p)
	return p.id
}

func (o *outline) pointerAt(index int) int {
	return slices.IndexFunc(o.pointers, func(p pointer) bool { return p.index == index })
}

// findRow returns the first of the changed rows that fit a place best. For a row beyond
// MaxDiffBlockLines, whose text may not have been kept, the place's own values stand in.
func (h *htmlReport) findRow(d *report.Diff, place report.Place) (p pointer, far, found bool) {
	best, index, unfolded := 0, 0, 0
	for r := range h.rowsOf(d) {
		if score := fitOf(r, place); score > best {
			best, far = score, unfolded >= rowsInSight
			p = pointer{row: copyOf(r, place), index: index}
		}
		index++
		if r.kind != farContext {
			unfolded++
		}
	}
	standIn := valuesRow(place)
	isCut := h.maker.end < d.Text.Size()+d.Dropped
	if isCut && best < fitOf(standIn, place) {
		return pointer{row: standIn, index: beyondLimit}, true, true
	}
	return p, far, best > 0
}

// fitOf counts what a row has of a place: its item, and each value on its own side alone.
func fitOf(r row, place report.Place) (score int) {
	if r.kind != changed {
		return 0
	}
	left, right := squeezed(string(r.left.text)), squeezed(string(r.right.text))
	has := func(text, value string) bool { return value != "" && strings.Contains(text, squeezed(value)) }
	for _, fits := range []bool{
		has(left, place.Item) || has(right, place.Item),
		has(left, place.Left) && !has(right, place.Left) || has(right, place.Right) && !has(left, place.Right),
	} {
		if fits {
			score++
		}
	}
	return score
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func copyOf(r row, place report.Place) row {
	if len(r.left.text)+len(r.right.text) > longestCopy {
		return valuesRow(place)
	}
	r.left.text, r.right.text, r.startsHunk = bytes.Clone(r.left.text), bytes.Clone(r.right.text), false
	return r
}

// valuesRow makes a row, without line numbers, of what a place says.
func valuesRow(place report.Place) row {
	side := func(value string) cell {
		text := value
		if place.Item != "" && place.Item != value {
			text = place.Item + "   " + value
		}
		return cell{text: []byte(when(value != "", text)), number: noNumber, present: value != ""}
	}
	return row{kind: changed, left: side(place.Left), right: side(place.Right)}
}

// pointersPast writes the rows that findings point to, of those that the page has cut.
func (h *htmlReport) pointersPast(o *outline, shownRows int) {
	title := `<p class="further">Further down, a finding points to:</p>`
	for _, p := range o.pointers {
		if p.index < shownRows {
			continue
		}
		h.rows.format(p.row, p.id)
		h.out.print(title, string(h.rows.keep(nil)), h.rows.closeBlock())
		title = ""
	}
}
