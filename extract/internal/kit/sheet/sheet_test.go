package sheet

import (
	"errors"
	"testing"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func endless(s *Sheet) error {
	for {
		s.Nest(func() { s.Put(part.Property("name", part.Host, "value")) })
	}
}

func TestReaderStopsTheWriter(t *testing.T) {
	for row, err := range Stream(endless) {
		if field := row.Fields[0]; err != nil || row.Text != "  name: value" || row.Text[field.Start:field.End] != "value" {
			t.Errorf("the row is %+v", row)
		}
		break
	}
}

func TestLimitStopsTheWriter(t *testing.T) {
	env := parttest.NewLimitedEnv(t, "input", limits.Limits{ParseBytes: 100})
	_, err := Table(env, part.Table{}, []string{"key"}, func(s *Sheet, _ int) error { return endless(s) })
	if exceeded, ok := errors.AsType[*limits.Exceeded](err); !ok || exceeded.Flag != limits.ParseBytes {
		t.Errorf("the error is %v", err)
	}
}

func TestLayoutLeavesRawBytesToHex(t *testing.T) {
	env, blob := parttest.NewEnv(t, "input"), part.FromBytes([]byte("data"))
	for _, env.RawViews = range []bool{false, true} {
		if shows := Layout(env, blob, part.Whole(blob), "all", "").Shows; (shows == nil) != env.RawViews {
			t.Errorf("with raw %v it shows %v", env.RawViews, shows)
		}
	}
}
