package parttest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// dumpLimit is how much of one body a dump holds.
const dumpLimit = 16 << 20

// A Dump is an opened blob with every body run.
type Dump struct {
	Opened *part.Opened
	Labels []string              // of the parts, in order
	Bodies map[string]string     // by label: a view's text, or a member's or hex view's bytes
	Rows   map[string][]part.Row // by label; an Encoding is under "LABEL encoding", a table under its key
	Err    error                 // every error met, joined
}

// Open opens data, which the format must recognise, and runs every body. It fails the test where
// the format breaks the contract.
func Open(t testing.TB, format part.Format, data []byte, env part.Env) *Dump {
	t.Helper()
	if !Sniff(format, data) {
		t.Fatalf("%s does not recognise the input", format.Name)
	}
	opened, err := format.Open(part.FromBytes(data), env)
	d := &Dump{Opened: opened, Bodies: map[string]string{}, Rows: map[string][]part.Row{}, Err: err}
	for i := 0; opened != nil && i < opened.Len(); i++ {
		d.run(t, opened.At(i), env)
	}
	return d
}

// Sniff reports whether the format recognises data.
func Sniff(format part.Format, data []byte) bool {
	return format.Sniff(data[:min(len(data), part.HeadSize)], part.FromBytes(data))
}

// Fuzz is a fuzz target for formats, seeded with their samples: whatever one recognises, it must
// open without a panic and within the contract, in both modes.
func Fuzz(f *testing.F, formats ...part.Format) {
	for _, format := range formats {
		for _, sample := range Samples(f, format.Name) {
			f.Add(sample.Sides[0], false)
			f.Add(sample.Sides[1], true)
		}
	}
	tight := limits.Default
	tight.DecodedBytes, tight.Members = dumpLimit, 10_000
	f.Fuzz(func(t *testing.T, data []byte, raw bool) {
		for _, format := range formats {
			if len(data) > 0 && Sniff(format, data) {
				env := NewLimitedEnv(t, "input", tight)
				env.RawViews = raw
				Open(t, format, data, env)
			}
		}
	})
}

func (d *Dump) run(t testing.TB, p part.Part, env part.Env) {
	t.Helper()
	label := p.Name()
	d.Labels = append(d.Labels, label)
	switch {
	case p.Member != nil:
		d.blob(label, p.Member, env)
	case p.Hex != nil:
		d.blob(label, p.Hex.Bytes, env)
	case p.Rows != nil:
		d.rows(t, label, p.Rows)
	case p.Text != nil:
		d.read(label, p.Text())
	case p.Records != nil:
		records, err := p.Records()
		if d.note(label, err); records != nil {
			d.tables(t, records.Tables)
		}
	default:
		t.Errorf("part %q has no body", label)
	}
	if p.Encoding != nil {
		d.rows(t, label+" encoding", p.Encoding)
	}
	for _, meta := range p.Meta {
		d.run(t, meta, env)
	}
}

func (d *Dump) note(label string, err error) {
	if err != nil {
		d.Err = errors.Join(d.Err, fmt.Errorf("%s: %w", label, err))
	}
}

func (d *Dump) blob(label string, body func(part.Decoder) (part.Blob, error), env part.Env) {
	blob, err := body(env)
	if d.note(label, err); blob != nil {
		d.read(label, part.NewReader(blob))
	}
}

func (d *Dump) read(label string, r io.Reader) {
	data, err := io.ReadAll(io.LimitReader(r, dumpLimit))
	d.Bodies[label] = string(data)
	d.note(label, err)
}

func (d *Dump) rows(t testing.TB, label string, views ...part.Rows) {
	t.Helper()
	var text strings.Builder
	for _, rows := range views {
		for row, err := range rows {
			if d.note(label, err); err != nil || text.Len() > dumpLimit {
				break
			}
			end := 0
			for _, field := range row.Fields {
				if field.Start < end || field.End < field.Start || field.End > len(row.Text) {
					t.Fatalf("%s: row %q has the misplaced field %+v", label, row.Text, field)
				}
				end = field.End
			}
			d.Rows[label] = append(d.Rows[label], row)
			text.WriteString(row.Text + "\n")
		}
	}
	d.Bodies[label] += text.String()
}

func (d *Dump) tables(t testing.TB, tables []part.Table) {
	t.Helper()
	name := func(ref part.Ref) string {
		if ref.Table < 0 {
			return fmt.Sprintf("%#x", ref.Offset)
		}
		if int(ref.Table) >= len(tables) || ref.Index < 0 || int(ref.Index) >= tables[ref.Table].Len {
			t.Fatalf("reference %+v points at no record", ref)
		}
		return tables[ref.Table].Title(int(ref.Index))
	}
	for _, table := range tables {
		views := make([]part.Rows, table.Len)
		for i := range views {
			for _, ref := range table.Record(i).Refs {
				name(ref)
			}
			views[i] = table.Rows(i, name)
		}
		d.rows(t, table.Key, views...)
	}
}
