// Package render writes a report as text, HTML, JSON, Markdown, reStructuredText or JUnit XML, and
// many reports as a dashboard. The same report and options give the same bytes. Diffs are streamed,
// writes are buffered, and names and contents are escaped for the format that they land in.
package render

import (
	"bufio"
	"fmt"
	"io"
)

// Options says how a report is displayed. A limit of zero is no limit.
type Options struct {
	Color bool // use ANSI colours in text
	Width int  // columns within which the summary's advice is wrapped; zero wraps nothing

	MaxDiffBlockLines     int // lines shown of one diff; JSON ignores it
	MaxPageDiffBlockLines int // changed rows of one diff on the first or only HTML page

	// A size limit is shared between the diffs. Every differing file is listed, so a report is over
	// the limit if that list alone is.
	MaxReportSize     int64 // bytes of HTML, over all its files
	MaxTextReportSize int64 // bytes of text
	MaxJSONReportSize int64 // bytes of JSON, of which only the text of diffs gives way
	MaxPageSize       int64 // bytes of the first or only HTML page

	MaxDiffBlockLinesSaved int // lines kept of each run of added or removed lines, in every format

	CSS string // the URL of a further style sheet for HTML
}

// DefaultOptions returns the limits that the command applies unless told otherwise.
func DefaultOptions() Options {
	return Options{
		MaxDiffBlockLines:     1024,
		MaxPageDiffBlockLines: 128,
		MaxReportSize:         40 << 20,
		MaxTextReportSize:     40 << 20,
		MaxJSONReportSize:     40 << 20,
		MaxPageSize:           40 << 20,
	}
}

// An output is a buffered writer that counts its bytes and keeps its first error.
type output struct {
	w    *bufio.Writer
	size int64
	err  error
}

func newOutput(w io.Writer) *output { return &output{w: bufio.NewWriterSize(w, 32<<10)} }

func (o *output) Write(p []byte) (int, error) {
	o.write(p)
	return len(p), o.err
}

func (o *output) write(p []byte) {
	o.size += int64(len(p))
	_, err := o.w.Write(p)
	o.fail(err)
}

func (o *output) print(texts ...string) {
	for _, text := range texts {
		o.size += int64(len(text))
		_, err := o.w.WriteString(text)
		o.fail(err)
	}
}

func (o *output) printf(format string, args ...any) { _, _ = fmt.Fprintf(o, format, args...) }

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// finish flushes the output and returns its first error.
func (o *output) finish() error {
	if o.err != nil {
		return o.err
	}
	return o.w.Flush()
}
