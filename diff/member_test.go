package diff

import (
	"strings"
	"testing"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

// A made is a blob that opens to whatever parts a test gives it.
type made struct {
	part.Zeros
	parts []part.Part
}

func (made) Kind() string                          { return part.Directory }
func (m made) Open(part.Env) (*part.Opened, error) { return &part.Opened{Parts: m.parts}, nil }

func TestPanicStaysOnItsNode(t *testing.T) {
	side := func(text string) *part.Part {
		return &part.Part{Key: "root", Member: part.Stored(made{parts: []part.Part{
			{Key: "broken", Rows: part.Lazy(func() ([]part.Row, error) { panic("boom") })},
			{Key: "sound", Rows: part.RowsOf(part.Row{Text: text})},
		}})}
	}
	c := newComparison(t.Context(), func(err error) { t.Error(err) }, DefaultOptions())
	c.conclude(c.comparePair(&frame{}, &pairing{parts: [2]*part.Part{side("a"), side("b")}}))
	nodes := c.report.Root.Details
	if len(nodes) != 2 || !strings.HasPrefix(nodes[0].Comments[0], internalError) || nodes[0].Causes[0] != report.Unexamined || nodes[1].Diff == nil {
		t.Errorf("nodes %+v", nodes)
	}
}

func TestContainsItself(t *testing.T) {
	nest := func(contents ...string) *frame {
		f := &frame{}
		for depth, content := range contents {
			f = &frame{parent: f, depth: depth}
			for i := range f.sides {
				f.sides[i] = &side{frame: f, index: i, blob: part.FromBytes([]byte(content))}
			}
		}
		return f
	}
	if !nest("zip", "tar", "zip").containsItself() || nest("zip", "tar", "ar").containsItself() {
		t.Error("only a blob that equals one around it contains itself")
	}
}
