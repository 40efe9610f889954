package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"bindiff/diff/report"
)

// JSON writes the report on one line: diffoscope's form with further keys, which report.Read loads
// and docs/report.schema.json describes. Of the limits, MaxDiffBlockLinesSaved and MaxJSONReportSize
// apply. They cut the text of diffs and nothing else, so an allow file judges a cut report alike.
func JSON(w io.Writer, r *report.Report, o Options) error {
	write := layout(func(out *output, b *budget) {
		j := jsonWriter{out: out, budget: b, maxRun: o.MaxDiffBlockLinesSaved}
		j.report(r)
	})
	// No byte of a diff takes more than six in JSON, so most reports need no trial.
	if o.MaxJSONReportSize == 0 || diffBytes(r) <= o.MaxJSONReportSize/8 {
		return write.to(w, &budget{share: noLimit})
	}
	b, err := write.shareOut(io.Discard, o.MaxJSONReportSize, 0)
	if err != nil {
		return err
	}
	return write.to(w, cmp.Or(b, &budget{cut: true}))
}

func diffBytes(r *report.Report) (size int64) {
	for _, n := range r.Root.Walk() {
		if n.Diff != nil {
			size += n.Diff.Text.Size()
		}
	}
	return size
}

func (j *jsonWriter) report(r *report.Report) {
	j.out.print(`{"diffoscope-json-version": 1, "bindiff-json-version": 1, `)
	root := *r.Root
	if j.budget.cut {
		root.Comments = appendNew(slices.Clip(root.Comments), jsonSizeCap.withFlag("Max "+jsonSizeCap.name+" reached; the ends of long diffs were not saved."))
	}
	j.node(&root)
	j.field("verdict", r.Verdict)
	j.field("inputs", r.Inputs)
	findings := append([]report.Finding{}, r.Findings...)
	for i := range findings {
		findings[i].Places = placesWithoutNull(findings[i].Places)
	}
	j.field("findings", findings)
	j.fieldIf(len(r.Environment) > 0, "environment", r.Environment)
	j.fieldIf(r.Files != report.Tally{}, "files", r.Files)
	j.fieldIf(r.Packages != report.Tally{}, "packages", r.Packages)
	j.fieldIf(r.Follows > 0, "follows", r.Follows)
	j.fieldIf(r.HiddenCount > 0, "hidden", r.HiddenCount)
	j.fieldIf(r.TimedOut, "timed_out", true)
	j.fieldIf(len(r.Stale) > 0, "stale", r.Stale)
	j.fieldIf(len(r.Refusals) > 0, "refusals", r.Refusals)
	j.fieldIf(r.Versions != nil, "versions", r.Versions)
	j.fieldIf(len(r.Notable) > 0, "notable", notableWithoutNull(r.Notable))
	j.fieldIf(r.Likely > 0, "likely_follows", r.Likely)
	j.fieldIf(len(r.NotVaried) > 0, "not_varied", r.NotVaried)
	j.out.print("}\n")
}

func placesWithoutNull(places []report.Place) []report.Place {
	places = append([]report.Place{}, places...)
	for i := range places {
		places[i].Path = append([]string{}, places[i].Path...)
	}
	return places
}

func notableWithoutNull(changes []report.Notable) []report.Notable {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Path = append([]string{}, changes[i].Path...)
	}
	return changes
}

type jsonWriter struct {
	out     *output
	budget  *budget
	maxRun  int
	reader  lineReader
	scratch []byte
}

// node writes n's keys, without the braces: first diffoscope's, in its order.
func (j *jsonWriter) node(n *report.Node) {
	j.out.print(`"source1": `)
	j.value(n.Source1)
	j.field("source2", n.Source2)
	j.fieldIf(len(n.Comments) > 0, "comments", n.Comments)
	j.fieldIf(n.Diff != nil && n.Diff.Hex, "has_internal_linenos", true)
	j.out.print(`, "unified_diff": `)
	dropped := j.diff(n.Diff)
	if len(n.Details) > 0 {
		separator := `, "details": [{`
		for _, child := range n.Details {
			j.out.print(separator)
			j.node(child)
			separator = "}, {"
		}
		j.out.print("}]")
	}
	if n.Diff != nil {
		j.out.printf(`, "added": %d, "removed": %d`, n.Diff.Added, n.Diff.Removed)
		j.fieldIf(dropped > 0, "dropped", dropped)
	}
	j.fieldIf(n.File, "file", true)
	j.fieldIf(len(n.Causes) > 0, "causes", n.Causes)
	j.fieldIf(len(n.Proven) > 0, "proven", n.Proven)
	j.fieldIf(len(n.Likely) > 0, "likely", n.Likely)
	j.fieldIf(len(n.Privileged) > 0, "privileged", n.Privileged)
	j.fieldIf(n.Consequence, "consequence", true)
	j.fieldIf(len(n.Regions) > 0, "regions", n.Regions)
	j.fieldIf(len(n.Pictures) > 0, "pictures", n.Pictures)
	j.fieldIf(len(n.Members) > 0, "members", n.Members)
}

// diff writes as much of d as its share allows, and returns how many bytes of it are not saved. The
// first line is always kept, since an empty text stands for no diff.
func (j *jsonWriter) diff(d *report.Diff) (dropped int64) {
	if d == nil {
		j.out.print("null")
		return 0
	}
	j.out.print(`"`)
	start, saved := j.out.size, int64(0)
	for line := range j.reader.lines(d, 0, j.maxRun) {
		j.scratch = append(appendJSONText(j.scratch[:0], line.text), `\n`...)
		if saved > 0 && !j.budget.allows(j.out.size-start+int64(len(j.scratch))) || j.out.err != nil {
			break
		}
		j.out.write(j.scratch)
		saved = line.end
	}
	j.budget.charge(j.out.size - start)
	j.out.fail(j.reader.err)
	j.out.print(`"`)
	return d.Dropped + d.Text.Size() - saved
}

func (j *jsonWriter) fieldIf(present bool, key string, value any) {
	if present {
		j.field(key, value)
	}
}

func (j *jsonWriter) field(key string, value any) {
	j.out.print(`, "`, key, `": `)
	j.value(value)
}

func (j *jsonWriter) value(value any) {
	encoded, err := json.Marshal(value)
	j.out.fail(err)
	if slices.ContainsFunc(encoded, func(c byte) bool { return c >= 0x7f }) {
		encoded = toASCII(encoded)
	}
	j.out.write(encoded)
}

// toASCII escapes all else in encoded JSON. Like diffoscope's, the report is then safe to print and
// loads under any locale.
func toASCII(encoded []byte) []byte {
	var ascii []byte
	for _, r := range string(encoded) {
		if r < 0x7f {
			ascii = append(ascii, byte(r))
		} else {
			ascii = appendJSONEscape(ascii, r)
		}
	}
	return ascii
}

// appendJSONText appends a piece of a JSON string, in ASCII. encoding/json cannot write a string in
// pieces, and a diff may be too large to hold.
func appendJSONText(dst, text []byte) []byte {
	start := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		dst = append(dst, text[start:i]...)
		r, size := utf8.DecodeRune(text[i:])
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\t':
			dst = append(dst, `\t`...)
		case '\n':
			dst = append(dst, `\n`...)
		default:
			dst = appendJSONEscape(dst, r)
		}
		i += size
		start = i
	}
	return append(dst, text[start:]...)
}

func appendJSONEscape(dst []byte, r rune) []byte {
	for _, unit := range utf16.AppendRune(nil, r) {
		dst = fmt.Appendf(dst, `\u%04x`, unit)
	}
	return dst
}
