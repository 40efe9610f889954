package diff

import (
	"context"
	"errors"
	"fmt"
	"io"

	"bindiff/extract"
	"bindiff/internal/part"
)

// A View is one aspect of a file, as text.
type View struct {
	// Name is "readelf" (as readelf -a -W), "nm", "objdump" (as objdump -tT), "strings",
	// "hex:SECTION", or "tree" for what the file holds, with sizes.
	Name     string
	Demangle bool // names in the first three
}

// Show prints a view of the file at path. Of the options, only the limits and Jobs apply.
func Show(ctx context.Context, w io.Writer, path string, view View, options Options) error {
	write, err := extract.FindView(view.Name, path, view.Demangle)
	if err != nil {
		return err
	}
	member, err := extract.Input(path, false, false)
	if err != nil {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	c := newComparison(ctx, abort, options)
	pair := &pairing{parts: [2]*part.Part{&member}}
	f := c.enter(&frame{}, pair)
	defer c.leave(f)
	if err = c.load(f, pair)[0]; err == nil {
		err = write(w, f.sides[0].blob, f.sides[0])
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// compareShown compares Options.View of the two arguments. A file that has no such view at all
// ends the comparison; a damaged one is compared as far as it can be shown.
func (c *comparison) compareShown(f *frame, r *result) {
	write, err := extract.FindView(c.View.Name, "{}", c.View.Demangle)
	if err != nil {
		c.abort(err)
		return
	}
	texts := [2]part.Blob{part.Zeros(0), part.Zeros(0)}
	var errs, fatal [2]error
	c.pool.Each(2, func(i int) {
		if s := f.sides[i]; !s.absent {
			texts[i], errs[i] = s.Decode(-1, func(w io.Writer) error { return write(w, s.blob, s) })
			if errs[i] != nil && texts[i].Size() == 0 {
				fatal[i] = fmt.Errorf("%s: %w", s.label, errs[i])
			}
		}
	})
	if err := errors.Join(fatal[:]...); err != nil {
		c.abort(err)
		return
	}
	shown := newResult(c.View.Name, c.View.Name)
	c.fail(shown, errs)
	c.diffText(shown, f.view(&part.Part{}), texts)
	r.adopt(shown)
}

// A Format is a kind of file that is opened rather than compared as text or bytes.
type Format struct {
	Name    string
	Summary string // what is shown
}

// Formats returns the formats, in the order in which they are tried.
func Formats() []Format {
	formats := make([]Format, 0, len(extract.Formats()))
	for _, format := range extract.Formats() {
		formats = append(formats, Format{format.Name, format.Summary})
	}
	return formats
}
