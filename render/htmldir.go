package render

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
)

const (
	partsFolder = "diffs"
	partSize    = 512 << 10 // bytes of markup, after which a part ends
)

// An overflow is a diff that continues beyond the first page.
type overflow struct {
	node      *outline
	firstRows int // on the first page
}

// HTMLDir writes the report as dir/index.html, with the rest of each long diff in parts under
// dir/diffs. The page loads a part on demand, from a server or from disk. Other files in dir stay.
func HTMLDir(dir string, r *report.Report, o Options) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	h := newHTMLReport(r, o)
	h.paged = true
	h.limitPage((o.MaxReportSize + 1) / 2)
	return atomicfile.Write(filepath.Join(dir, "index.html"), func(w io.Writer) error {
		if err := fit(w, h.pageLimit, h.write); err != nil || len(h.overflows) == 0 {
			return err
		}
		return h.writeParts(filepath.Join(dir, partsFolder))
	})
}

func (h *htmlReport) writeParts(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	b := &budget{share: math.MaxInt64}
	if h.options.MaxReportSize > 0 {
		measure := func(out *output, b *budget) {
			out.fail(h.parts(b, func(_ string, data []byte) error {
				out.write(data)
				return nil
			}))
		}
		if _, err := b.plan(io.Discard, max(h.options.MaxReportSize-h.out.size, 1), measure); err != nil {
			return err
		}
	}
	return h.parts(b, func(name string, data []byte) error { return writeFile(filepath.Join(dir, name), data) })
}

// A saver is given each file of the parts.
type saver func(name string, data []byte) error

func (h *htmlReport) parts(b *budget, save saver) error {
	if err := save("style.css", []byte(reportStyle().text)); err != nil {
		return err
	}
	for _, o := range h.overflows {
		if err := h.partsOf(o, b, save); err != nil {
			return err
		}
	}
	return h.reader.err
}

func (h *htmlReport) partsOf(o overflow, b *budget, save saver) error {
	var part, quoted []byte
	var rows int
	var cost, shown int64
	number, limit := 1, blockLinesCap
	for r := range h.rowsOf(o.node.Diff) {
		if rows++; rows <= o.firstRows {
			shown += r.size
			continue
		}
		if len(part) >= partSize {
			part = append(part, h.rows.closeBlock()+moreLink("", o.node, number+1, shown)...)
			if err := savePart(o.node, number, part, save); err != nil {
				return err
			}
			part, number = part[:0], number+1
		}
		markup := h.rows.format(r)
		quoted = appendJSONText(quoted[:0], markup)
		size := int64(len(markup) + len(quoted))
		if !b.allows(cost + size) {
			limit = reportSizeCap
			break
		}
		part, h.rows.block = append(part, markup...), r.kind
		cost, shown = cost+size, shown+r.size
	}
	b.charge(cost)
	if limit == blockLinesCap {
		shown = h.maker.end
	}
	return savePart(o.node, number, append(part, h.rows.closeBlock()+cutNote(limit, o.node.Diff, shown)...), save)
}

// savePart saves rows twice: as a script, which is all that a page on disk may load, and as a page
// for a reader without JavaScript.
func savePart(o *outline, number int, rows []byte, save saver) error {
	name := partName(o, number)
	script := appendJSONText([]byte(`document.currentScript.dataset.rows = "`), rows)
	if err := save(name+".js", append(script, "\";\n"...)); err != nil {
		return err
	}
	return save(name+".html", fmt.Appendf(nil, `<!doctype html><html lang="en"><meta charset="utf-8">`+
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'">`+
		`<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="style.css"><title>%s</title>`+
		`<main><p><a href="../index.html#%s">Back to the report</a></p><div class="diff%s">%s</div></main></html>`+"\n",
		escaped(o.name), o.id, when(o.Diff.Hex, " hex"), rows))
}

func partName(o *outline, number int) string { return fmt.Sprintf("%s.%d", o.id, number) }

func moreLink(folder string, o *outline, number int, shown int64) string {
	return fmt.Sprintf(`<a class="more" href="%s%s.html">Show more (%s of diff left)</a>`,
		folder, partName(o, number), byteSize(o.Diff.Text.Size()+o.Diff.Dropped-shown))
}

func writeFile(path string, data []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
