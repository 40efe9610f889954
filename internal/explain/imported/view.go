// Package imported observes the differences in a diffoscope report, which has only text: it tells
// each view by its label, and marks the fields that the view's tool is known to print.
package imported

import (
	"bufio"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// observe returns the observations of one node's own diff and comments. shifted says that the
// sections of its file have moved, which changes the addresses stored in them.
func observe(n *report.Node, shifted bool) []explain.Observation {
	comments := strings.Join(n.Comments, "\n")
	if strings.Contains(comments, "Reached max container depth") {
		return []explain.Observation{{Cause: report.Unexamined, Detail: "diffoscope reached --max-container-depth", Count: 1}}
	}
	if n.Diff == nil {
		switch {
		case len(n.Details) > 0 || strings.Contains(comments, "Files identical"):
			return nil
		case strings.HasSuffix(n.Source1, "md5sums"):
			return []explain.Observation{{Follows: part.Total, Count: 1}}
		}
		return []explain.Observation{{Cause: report.Content, Detail: comments, Count: 1}}
	}
	d := &diff{text: n.Diff.Text}
	observations := d.observe(n.Source1, comments, shifted)
	if d.cut {
		observations = append(observations, explain.Observation{Cause: report.Unexamined, Detail: "diffoscope cut this diff short", Count: 1})
	}
	return observations
}

func (d *diff) observe(label, comments string, shifted bool) []explain.Observation {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(label, p) })
	}
	switch {
	case label == "file list" || label == "zipinfo {}":
		return d.rows(explain.View{Listing: true}, listPatterns)
	case label == "stat {}":
		return d.rows(explain.View{}, statPatterns)
	case label == "encoding":
		return []explain.Observation{{Cause: report.Locale, Count: 1}}
	case label == "xz --list", strings.Contains(comments, "no file-specific differences") && strings.Contains(comments, " compressed "):
		return []explain.Observation{{Cause: report.Compression, Count: 1}}
	case strings.HasPrefix(label, "objdump ") && has("--disassemble"):
		return d.code()
	case has("--hex-dump=.rodata", "--hex-dump=.data") && !shifted:
		return d.bytes()
	case has("--hex-dump=.gnu_debuglink", "--string-dump=.gnu_debuglink"):
		return []explain.Observation{{Follows: part.BuildID, Count: 1}}
	case has("readelf --wide --dynamic", "readelf --wide --version-info"):
		return d.rows(explain.View{Role: part.Derived}, linkPatterns)
	case has("readelf --wide --notes"):
		return d.rows(explain.View{}, notePatterns)
	case has("--debug-dump", "--string-dump", "readelf --wide --symbols", "readelf --wide --sections", "nm -s {}"):
		return restated(d.rows(explain.View{}, nil), report.Content, report.LineOrder, report.ItemOrder, report.Locale)
	case strings.HasPrefix(label, "strings "):
		return restated(d.rows(explain.View{}, nil), report.LineOrder)
	case strings.HasPrefix(label, "readelf "), has("zipdetails ", "zipinfo -v", "zipnote ", "bsdtar "):
		return []explain.Observation{{Follows: part.Derived, Count: 1}}
	case d.isHexDump():
		return d.bytes()
	}
	return d.rows(explain.View{}, textPatterns)
}

// restated turns the given causes into consequences, in a view that is full of offsets and indexes.
func restated(observations []explain.Observation, causes ...report.Cause) []explain.Observation {
	for i, o := range observations {
		if slices.Contains(causes, o.Cause) {
			observations[i] = explain.Observation{Follows: part.Derived, Count: o.Count}
		}
	}
	return observations
}

// A diff is the text of a unified diff.
type diff struct {
	text *io.SectionReader
	cut  bool // part of it is missing
}

// blocks calls change for each run of changed lines, with the equal line before it if there is one.
func (d *diff) blocks(change func(context *string, lines [2][]string)) {
	const maxBlock, maxLine = 4096, 64 << 20
	scanner := bufio.NewScanner(io.NewSectionReader(d.text, 0, d.text.Size()))
	scanner.Buffer(nil, maxLine)
	scanner.Split(scanLines)
	var lines [2][]string
	var context *string
	flush := func() {
		if len(lines[0])+len(lines[1]) > 0 {
			change(context, lines)
			context, lines = nil, [2][]string{lines[0][:0], lines[1][:0]}
		}
	}
	for scanner.Scan() {
		line := scanner.Text()
		side := strings.IndexByte("-+", line[0])
		switch text := strings.TrimSuffix(line[1:], "\n"); {
		case line[0] == '\\':
		case side < 0:
			flush()
			context = &text
		case strings.HasPrefix(text, "[ Too much input for diff"), strings.HasPrefix(text, "[ ") && strings.HasSuffix(text, " lines removed ]"):
			d.cut = true
		default:
			if lines[side] = append(lines[side], text); len(lines[side]) == maxBlock {
				flush()
			}
		}
	}
	flush()
	d.cut = d.cut || scanner.Err() != nil
}

// scanLines keeps each line's end, so that a carriage return is seen and no line is empty.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := slices.Index(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (d *diff) rows(view explain.View, patterns []pattern) []explain.Observation {
	view.Head = make([]byte, part.HeadSize)
	n, _ := d.text.ReadAt(view.Head, 0) // a short diff ends before the buffer does
	view.Head = view.Head[:n]
	analyzer := explain.NewAnalyzer(view)
	d.blocks(func(context *string, lines [2][]string) {
		if context != nil {
			analyzer.Context(mark(*context, patterns))
		}
		var rows [2][]part.Row
		for side := range lines {
			for _, line := range lines[side] {
				rows[side] = append(rows[side], mark(line, patterns))
			}
		}
		analyzer.Change(rows[0], rows[1])
	})
	return analyzer.Finish()
}

// code tells changed instructions from moved ones, and from ones in which only an address changed.
func (d *diff) code() []explain.Observation {
	analyzer := explain.NewAnalyzer(explain.View{})
	d.blocks(func(_ *string, lines [2][]string) {
		var rows [2][]part.Row
		for side := range lines {
			for _, line := range lines[side] {
				if text := instruction(line); text != "" {
					rows[side] = append(rows[side], part.Row{Text: text})
				}
			}
		}
		analyzer.Change(rows[0], rows[1])
	})
	observations := analyzer.Finish()
	switch {
	case len(observations) == 0:
		return []explain.Observation{{Follows: part.Derived, Count: 1}}
	case len(observations) == 1 && observations[0].Cause == report.LineOrder:
		return []explain.Observation{{Cause: report.LinkOrder, Count: 1}}
	}
	return []explain.Observation{{Cause: report.Code, Count: 1}}
}

func (d *diff) isHexDump() bool {
	head := make([]byte, 256)
	n, _ := d.text.ReadAt(head, 0) // a short diff ends before the buffer does
	_, first, _ := strings.Cut(string(head[:n]), "\n")
	offset, rest, _ := strings.Cut(first[min(1, len(first)):], ": ")
	return len(offset) == 8 && strings.Trim(offset, "0123456789abcdef") == "" && len(rest) > 41 && rest[39:41] == "  "
}

// bytes reads the rows of xxd or of readelf --hex-dump back into bytes.
func (d *diff) bytes() []explain.Observation {
	analyzer := explain.NewAnalyzer(explain.View{})
	d.blocks(func(context *string, lines [2][]string) {
		var data [2][]byte
		for side := range lines {
			if context != nil {
				data[side] = appendRow(nil, *context)
			}
			for _, line := range lines[side] {
				data[side] = appendRow(data[side], line)
			}
		}
		c := explain.ByteChange{Left: data[0], Right: data[1]}
		shorter := min(len(c.Left), len(c.Right))
		for c.Before < shorter && c.Left[c.Before] == c.Right[c.Before] {
			c.Before++
		}
		for c.Before+c.After < shorter && c.Left[len(c.Left)-1-c.After] == c.Right[len(c.Right)-1-c.After] {
			c.After++
		}
		analyzer.Bytes(c)
	})
	return analyzer.Finish()
}

func appendRow(data []byte, row string) []byte {
	offset, columns, _ := strings.Cut(strings.TrimLeft(row, " "), " ")
	width := 39
	if strings.HasPrefix(offset, "0x") {
		width = 35
	}
	decoded, _ := hex.DecodeString(strings.ReplaceAll(columns[:min(width, len(columns))], " ", "")) // a heading has no bytes
	return append(data, decoded...)
}
