package render

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
)

const (
	partsFolder = "diffs"
	wholePage   = "index-all.html"
	partSize    = 512 << 10 // bytes of markup, after which a part ends
)

// An overflow is a diff that continues beyond the first page.
type overflow struct {
	node      *outline
	firstRows int // on the first page
}

// HTMLDir writes the report as dir/index.html, with the rest of each long diff in parts under
// dir/diffs. The page loads a part on demand, from a server or from disk. If MaxPageSize has no room
// for the tree, index.html has its beginning and links to the whole. Other files in dir stay.
func HTMLDir(dir string, r *report.Report, o Options) error {
	folder := reportFolder{dir: dir, written: map[string]bool{}}
	if err := folder.write("index.html", r, o); err != nil {
		return err
	}
	return folder.removeOldParts()
}

type reportFolder struct {
	dir     string
	written map[string]bool // by the path from dir, with slashes
}

func (f reportFolder) save(name string, fill func(io.Writer) error) error {
	f.written[name] = true
	if err := os.MkdirAll(filepath.Join(f.dir, path.Dir(name)), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.dir, name), fill)
}

// write writes a page after all that it links to.
func (f reportFolder) write(pageName string, r *report.Report, o Options) error {
	h := newHTMLReport(r, o)
	pageBudget, partsBudget, err := h.planParts(pageName)
	if err != nil {
		return err
	}
	if partsBudget != nil {
		err := h.parts(pageName, partsBudget, func(name string, data []byte) error {
			return f.save(partsFolder+"/"+name, writing(data))
		})
		if err != nil {
			return err
		}
		return f.save(pageName, func(w io.Writer) error { return layout(h.write).to(w, pageBudget) })
	}
	h = newHTMLReport(r, o)
	if o.MaxPageSize > 0 && (o.MaxReportSize == 0 || o.MaxPageSize <= o.MaxReportSize/3) {
		h.fuller = wholePage
		o.MaxReportSize, o.MaxPageSize = max(o.MaxReportSize-o.MaxPageSize, 0), 0
		if err := f.write(wholePage, r, o); err != nil {
			return err
		}
	}
	return f.save(pageName, h.writePage)
}

// ownName matches the files that an earlier report can have left.
var ownName = regexp.MustCompile(`^(index-all\.html|diffs/(style\.css|(tree|n[0-9a-z]+(-\d+)?)\.\d+\.(js|html)))$`)

func (f reportFolder) removeOldParts() error {
	names, err := fs.Glob(os.DirFS(f.dir), partsFolder+"/*")
	for _, name := range append(names, wholePage) {
		if ownName.MatchString(name) && !f.written[name] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.dir, name)))
		}
	}
	return err
}

// planParts gives the page up to half of MaxReportSize, and its parts the rest. The second budget is
// nil if the tree does not fit in that way.
func (h *htmlReport) planParts(pageName string) (page, parts *budget, err error) {
	h.paged = true
	h.limitPage((h.options.MaxReportSize + 1) / 2)
	page, err = layout(h.write).shareOut(io.Discard, cmp.Or(h.pageLimit, noLimit), 0)
	if page == nil || err != nil {
		return nil, nil, err
	}
	if h.options.MaxReportSize == 0 {
		return page, &budget{share: noLimit}, nil
	}
	// The last trial was of that budget, and has left its size and overflows.
	parts, err = layout(func(out *output, b *budget) {
		out.fail(h.parts(pageName, b, func(_ string, data []byte) error { return writing(data)(out) }))
	}).shareOut(io.Discard, h.options.MaxReportSize-h.out.size, readableShare)
	return page, parts, err
}

// A saver is given each file of the parts.
type saver func(name string, data []byte) error

func (h *htmlReport) parts(pageName string, b *budget, save saver) error {
	if len(h.overflows) == 0 {
		return nil
	}
	if err := save("style.css", []byte(reportStyle().text)); err != nil {
		return err
	}
	for _, o := range h.overflows {
		if err := h.partsOf(o, b, func(p part) error { return h.savePart(pageName, o.node, p, save) }); err != nil {
			return err
		}
	}
	return h.reader.err
}

// A part is a run of a diff's rows that is loaded at once.
type part struct {
	number int
	rows   []byte
	left   int64 // bytes of the diff that the later parts hold; zero in the last
}

func (h *htmlReport) partsOf(o overflow, b *budget, save func(part) error) error {
	var quoted []byte
	var rows int
	var cost, shown int64
	p, limit, reach := part{number: 1}, blockLinesCap, h.reachOf(o.node)
	for r := range h.rowsOf(o.node.Diff) {
		if rows++; rows <= o.firstRows {
			shown += r.size
			continue
		}
		if len(p.rows)+len(h.rows.added) >= partSize {
			p.rows, p.left = append(p.rows, h.rows.closeBlock()...), max(reach-shown, r.size)
			if err := save(p); err != nil {
				return err
			}
			p = part{number: p.number + 1, rows: p.rows[:0]}
		}
		markup := h.rows.format(r, "")
		quoted = appendJSONText(quoted[:0], markup)
		size := int64(len(markup) + len(quoted))
		if !b.allows(cost + size) {
			limit = reportSizeCap
			break
		}
		p.rows = h.rows.keep(p.rows)
		cost, shown = cost+size, shown+r.size
	}
	b.charge(cost)
	if limit == blockLinesCap {
		shown = h.maker.end
	}
	h.reach[o.node] = shown
	p.rows = append(p.rows, h.rows.closeBlock()+cutNote(limit, o.node.Diff, shown)...)
	return save(p)
}

// reachOf returns how many bytes of o's diff the page and its parts hold together.
func (h *htmlReport) reachOf(o *outline) int64 {
	if _, known := h.reach[o]; !known {
		for line := range h.reader.lines(o.Diff, h.options.MaxDiffBlockLines, 0) {
			h.reach[o] = line.end
		}
	}
	return h.reach[o]
}

// savePart saves rows twice: as a script, which is all that a page on disk may load, and as a page
// for a reader without JavaScript. The first lands in index.html, and the second lies among the parts.
func (h *htmlReport) savePart(pageName string, o *outline, p part, save saver) error {
	name, css := partName(o, p.number), cssFromBelow(h.options.CSS)
	more := func(folder string) string { return when(p.left > 0, moreLink(folder, o, p.number+1, p.left)) }
	script := appendJSONText([]byte(`document.currentScript.dataset.rows = "`), p.rows)
	script = appendJSONText(script, []byte(more(partsFolder+"/")))
	if err := save(name+".js", append(script, "\";\n"...)); err != nil {
		return err
	}
	return save(name+".html", fmt.Appendf(nil, `<!doctype html><html lang="en"><meta charset="utf-8">`+
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'%s; img-src data:">`+
		`<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"><link rel="stylesheet" href="style.css">%s<title>%s</title>`+
		`<main><p><a href="../%s#%s">Back to the report</a></p><div class="diff%s">%s%s</div></main></html>`+"\n",
		cssSource(css), cssLink(css), escaped(o.name), pageName, o.id, when(o.Diff.Hex, " hex"), p.rows, more("")))
}

func partName(o *outline, number int) string { return fmt.Sprintf("%s.%d", o.id, number) }

// moreLink is padded, so that a page's size is settled before that of its parts is known.
func moreLink(folder string, o *outline, number int, left int64) string {
	return fmt.Sprintf(`<a class="more" href="%s%s.html">Show more (%-22s</a>`, folder, partName(o, number), byteSize(left)+" of diff left)")
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
