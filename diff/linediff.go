package diff

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"iter"
	"slices"

	"bindiff/diff/internal/lines"
	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/hunks"
	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/store"
)

// diffLines diffs two views into r, with a note if either fails.
func (c *comparison) diffLines(r *result, view view, sources [2]lines.Source) {
	c.fail(r, c.streamLines(r, view, sources, nil))
}

// diffText diffs two blobs of text into r.
func (c *comparison) diffText(r *result, view view, blobs [2]part.Blob) {
	view.verbatim = true
	var sources [2]lines.Source
	for side, blob := range blobs {
		sources[side] = lines.FromText(textOf(blob), c.limits.LineLength)
	}
	c.fail(r, c.streamLines(r, view, sources, func(side int) string { return sha256Of(blobs[side]) }))
}

// streamLines diffs two sources into r, and returns their errors. sum gives a side's SHA-256 if the
// input is too much; nil means the hash of its lines.
func (c *comparison) streamLines(r *result, view view, sources [2]lines.Source, sum func(side int) string) [2]error {
	if sum == nil {
		sum = func(side int) string { return sha256OfLines(sources[side]) }
	}
	sink := &lineSink{output: c.newOutput(r, view)}
	compared, names := sources, view.of.hashedNames()
	var refs references
	for side := range compared {
		if names != nil {
			compared[side] = names.unified(side, compared[side], &refs)
		}
		compared[side] = c.masked(compared[side], view)
	}
	sink.view.Lines = func(side int) iter.Seq[string] { return textsOf(compared[side]) }
	errs := lines.Diff(compared[0], compared[1], sink)
	differ := sink.finish(sum)
	refs.observe(r, differ)
	if differ {
		foldOrderOfMadeNames(r, compared)
		commentOnKind(r)
		r.node.Privileged = sink.privileges.changed()
	}
	return errs
}

// textsOf yields the text of each line. An error ends it, and is reported by the diff of these lines.
func textsOf(source lines.Source) iter.Seq[string] {
	return func(yield func(string) bool) {
		for batch := range source {
			for i := range batch {
				if !yield(batch[i].Text) {
					return
				}
			}
		}
	}
}

func sha256OfLines(source lines.Source) string {
	hash := sha256.New()
	for batch := range source { // of a side that fails, what it gave is hashed
		for i := range batch {
			if _, _ = io.WriteString(hash, batch[i].Text); batch[i].Ending == lines.Newline {
				hash.Write([]byte{'\n'})
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// commentOnKind adds the comments by which diffoscope's users know two kinds of harmless diff.
func commentOnKind(r *result) {
	only := func(causes ...report.Cause) bool {
		return !slices.ContainsFunc(r.observations, func(o observation) bool { return !slices.Contains(causes, o.Cause) })
	}
	switch {
	case only(report.LineOrder, report.FileOrder):
		r.comment("Ordering differences only")
	case only(report.LineEndings):
		r.comment("Line-ending differences only")
	}
}

// An output is where one view's differences go: to its hunks, and to the cause rules.
type output struct {
	hunks.Writer
	c        *comparison
	r        *result
	view     view
	spool    *store.Spool
	analyzer *explain.Analyzer
	cut      bool // the input limit or the timeout ended the diff
}

func (c *comparison) newOutput(r *result, view view) *output {
	spool := c.diffs.NewSpool(-1)
	view.Settings = c.settings
	return &output{Writer: hunks.Writer{Out: spool, Context: c.Context, Keep: int64(c.KeepLines)}, c: c, r: r, view: view, spool: spool}
}

func (o *output) analyze() *explain.Analyzer {
	if o.analyzer == nil {
		o.analyzer = explain.NewAnalyzer(o.view.View)
	}
	return o.analyzer
}

// admits reports whether the diff may go on to so many more differing lines.
func (o *output) admits(removed, added int) bool {
	limit := o.c.limits.DiffInputLines
	o.cut = o.cut || o.c.work.Err() != nil || limit > 0 && max(o.Removed+int64(removed), o.Added+int64(added)) > limit
	return !o.cut
}

// finish gives the result its diff and observations, and reports whether there were any.
func (o *output) finish(sum func(side int) string) bool {
	switch {
	case o.cut && o.c.work.Err() != nil:
		o.r.timeOut()
	case o.cut:
		var sums [2]string
		o.c.pool.Each(2, func(side int) { sums[side] = sum(side) })
		o.Remove(hunks.Line{Text: "[ Too much input for diff (SHA256: " + sums[0] + ") ]"})
		o.Add(hunks.Line{Text: "[ Too much input for diff (SHA256: " + sums[1] + ") ]"})
		o.r.leaveUnexamined("Too much input for diff: more than %d differing lines; raise it with %s", o.c.limits.DiffInputLines, limits.DiffInputLines)
		o.r.comment("SHA-256 of the left side: %s", sums[0])
		o.r.comment("SHA-256 of the right side: %s", sums[1])
	}
	if o.Added+o.Removed == 0 {
		return false
	}
	writeErr := o.Close()
	text, err := o.spool.Blob()
	if o.c.fail(o.r, [2]error{writeErr, err}); writeErr == nil && err == nil {
		o.r.node.Diff = &report.Diff{Text: io.NewSectionReader(text, 0, text.Size()), Dropped: o.Dropped, Added: o.Added, Removed: o.Removed}
	}
	if o.r.observe(o.analyze().Finish()...); len(o.r.observations) == 0 {
		o.r.observe(explain.Observation{Follows: part.Derived, Detail: "only the spacing differs"})
	}
	return true
}

// A lineSink passes the line differ's results to an output.
type lineSink struct {
	*output
	before     part.Row // the last equal row
	hasBefore  bool
	notedCut   bool
	rows       [2][]part.Row
	privileges privileges
}

func (s *lineSink) Equal(left, right []lines.Line) {
	if len(left) == 0 {
		return
	}
	if s.c.hidesText() {
		for i := range left {
			if left[i].Unmasked != right[i].Unmasked {
				s.r.hideMasked(&left[i], &right[i], s.view.Role)
			}
		}
	}
	var earlier []byte
	if s.hasBefore {
		earlier = s.before.Data
	}
	s.before, s.hasBefore = left[len(left)-1].Row, true
	s.before.Data = trailingData(earlier, left)
	for i := 0; i < len(left); i++ {
		if far := len(left) - 2*s.Context; i == s.Context && far > 0 {
			s.Skip(int64(far))
			i += far - 1
			continue
		}
		s.Writer.Equal(hunkLine(&left[i]))
	}
}

// trailingData joins the raw data of the last rows, as far back as a value may start. earlier is
// that of the rows before them.
func trailingData(earlier []byte, rows []lines.Line) (data []byte) {
	tail := func(data []byte) []byte { return data[max(0, len(data)-explain.LeadBytes):] }
	for i := range slices.Backward(rows) {
		if rows[i].Data == nil || len(data) >= explain.LeadBytes {
			return data
		}
		data = slices.Concat(tail(rows[i].Data), data)
	}
	return slices.Concat(tail(earlier), data)
}

const (
	// longChange is the most lines that are shown as all removed and then all added. A longer change
	// alternates in groups, so that the start of it, where displays cut, has both sides.
	longChange  = 64
	changeGroup = 16
	// analyzedLines is how many lines the cause rules get at a time.
	analyzedLines = 2048
)

func (s *lineSink) Change(left, right []lines.Line) bool {
	if s.hasBefore {
		s.analyze().Context(s.before)
		s.hasBefore = false
	}
	group := longChange
	if min(len(left), len(right)) > longChange {
		group = changeGroup
	} else {
		group = max(group, len(left), len(right))
	}
	for len(left)+len(right) > 0 {
		n := analyzedLines
		if limit := s.c.limits.DiffInputLines; limit > 0 {
			n = int(max(1, min(int64(n), limit-max(s.Removed, s.Added))))
		}
		a, b := left[:min(n, len(left))], right[:min(n, len(right))]
		if !s.admits(len(a), len(b)) {
			return false
		}
		s.show(a, b, group)
		s.explain(a, b)
		left, right = left[len(a):], right[len(b):]
	}
	return true
}

func (s *lineSink) show(left, right []lines.Line, group int) {
	for at := 0; at < max(len(left), len(right)); at += group {
		for i := at; i < min(at+group, len(left)); i++ {
			s.Remove(s.changedLine(&left[i], 0))
		}
		for i := at; i < min(at+group, len(right)); i++ {
			s.Add(s.changedLine(&right[i], 1))
		}
	}
}

func (s *lineSink) explain(left, right []lines.Line) {
	if n, m := len(left)-1, len(right)-1; n >= 0 && m >= 0 && left[n].Text == right[m].Text && left[n].Ending != right[m].Ending {
		s.r.observe(explain.Observation{Cause: report.LineEndings, Detail: "a newline on one side only"})
		left, right = left[:n], right[:m]
	}
	left, right = takeVersionLines(s.r, s.view, left, right)
	for side, changed := range [2][]lines.Line{left, right} {
		s.rows[side] = s.rows[side][:0]
		for i := range changed {
			s.rows[side] = append(s.rows[side], changed[i].Row)
			s.privileges.note(side, &changed[i].Row, s.view.Listing)
		}
	}
	s.analyze().Change(s.rows[0], s.rows[1])
}

// cutMark ends a piece of a long line.
const cutMark = "↩"

func hunkLine(line *lines.Line) hunks.Line {
	return hunks.Line{Text: line.Text, Suffix: [...]string{lines.EndOfFile: hunks.NoNewline, lines.Continued: cutMark}[line.Ending]}
}

func (s *lineSink) changedLine(line *lines.Line, side int) hunks.Line {
	switch {
	case line.Ending == lines.EndOfFile:
		s.r.comment("No newline at the end of the %s side", sideNames[side])
	case line.Ending == lines.Continued && !s.notedCut:
		s.notedCut = true
		s.r.comment("Lines of over %d bytes are shown in pieces, which end in %s (%s)", s.c.limits.LineLength, cutMark, limits.LineLength)
	}
	return hunkLine(line)
}
