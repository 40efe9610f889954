package render

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"bindiff/diff/report"
)

// A lineReader reads the lines of one diff after another, through one buffer.
type lineReader struct {
	in   *bufio.Reader
	long []byte // a line that outgrew the buffer
	err  error
}

// A diffLine is a line of a diff, without its newline. It is valid until the next is read.
type diffLine struct {
	text []byte
	end  int64 // the offset in Diff.Text after it
	span int   // how many lines it stands for: more than one for "[ N lines removed ]"
}

// kind is the line's first byte: '@', ' ', '-', '+' or '\\'.
func (l diffLine) kind() byte {
	if len(l.text) == 0 {
		return ' '
	}
	return l.text[0]
}

// lines yields the first maxLines lines of d, and cuts each run of added or removed lines among
// them after maxRun. In that order, the result does not depend on how much of d was dropped.
func (r *lineReader) lines(d *report.Diff, maxLines, maxRun int) iter.Seq[diffLine] {
	return func(yield func(diffLine) bool) {
		r.open(d)
		var run byte
		var length int
		var end int64
		var firstCut []byte
		endRun := func() bool {
			cut := length - maxRun
			if maxRun == 0 || cut <= 0 {
				return true
			}
			if cut == 1 && bytes.HasSuffix(firstCut, []byte(" lines removed ]")) {
				return yield(diffLine{firstCut, end, 1}) // a saved report that was cut already
			}
			return yield(diffLine{fmt.Appendf(nil, "%c[ %d lines removed ]", run, cut), end, cut})
		}
		for count := 0; maxLines == 0 || count < maxLines; count++ {
			text := r.next()
			if len(text) == 0 {
				break
			}
			if text[0] != run {
				if !endRun() {
					return
				}
				run, length = text[0], 0
			}
			end += int64(len(text))
			text = bytes.TrimSuffix(text, []byte("\n"))
			if run == '-' || run == '+' {
				length++
			}
			if maxRun > 0 && length > maxRun {
				firstCut = append(firstCut[:0], text...)
			} else if !yield(diffLine{text, end, 1}) {
				return
			}
		}
		endRun()
	}
}

func (r *lineReader) open(d *report.Diff) {
	if r.in == nil {
		r.in = bufio.NewReaderSize(nil, 16<<10)
	}
	r.in.Reset(io.NewSectionReader(d.Text, 0, d.Text.Size()))
}

// next returns a line with its newline, or nothing at the end.
func (r *lineReader) next() []byte {
	line, err := r.in.ReadSlice('\n')
	if err == nil {
		return line
	}
	r.long = append(r.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = r.in.ReadSlice('\n')
		r.long = append(r.long, line...)
	}
	if err != nil && !errors.Is(err, io.EOF) && r.err == nil {
		r.err = fmt.Errorf("reading a diff: %w", err)
	}
	return r.long
}

// A displayCap is a limit that can cut a diff short.
type displayCap struct{ name, flag string }

var (
	blockLinesCap = displayCap{"diff block lines", "--max-diff-block-lines"}
	pageLinesCap  = displayCap{"diff block lines", "--max-page-diff-block-lines"}
	reportSizeCap = displayCap{"report size", "--max-report-size"}
	pageSizeCap   = displayCap{"page size", "--max-page-size"}
	jsonSizeCap   = displayCap{"JSON report size", "--max-json-report-size"}
	textSizeCap   = displayCap{"text output size", "--max-text-report-size"}
)

// note says what the cap left out of d, whose first bytes are shown. It is empty if nothing was.
func (c displayCap) note(d *report.Diff, shown int64) string {
	total := d.Text.Size() + d.Dropped
	if shown >= total {
		return ""
	}
	return fmt.Sprintf("Max %s reached; %d/%d bytes (%.2f%%) of diff not shown.",
		c.name, total-shown, total, 100*float64(total-shown)/float64(total))
}

// advice is the note followed by the flag that raises the cap.
func (c displayCap) advice(d *report.Diff, shown int64) string {
	return c.withFlag(c.note(d, shown))
}

func (c displayCap) withFlag(note string) string {
	if note == "" || c.flag == "" {
		return note
	}
	return note + " Raise it with " + c.flag + "."
}
