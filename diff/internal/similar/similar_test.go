package similar_test

import (
	"fmt"
	"strings"
	"testing"

	"bindiff/diff/internal/similar"
	"bindiff/internal/part"
)

func sketch(t *testing.T, text string) similar.Sketch {
	t.Helper()
	s, err := similar.Of(part.FromBytes([]byte(text)), false)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func document(seed int) string {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "%x\n", uint64(seed*100+i)*0x9E3779B97F4A7C15)
	}
	return text.String()
}

func TestPercent(t *testing.T) {
	for _, test := range []struct {
		left, right string
		low, high   int
	}{
		{document(1), document(1), 100, 100},
		{document(1), document(1) + "x", 98, 99},
		{document(1) + document(2), document(1) + document(3), 38, 62},
		{document(1), document(2), 0, 2},
		{"", "", 0, 0},
	} {
		if got := similar.Percent(sketch(t, test.left), sketch(t, test.right)); got < test.low || got > test.high {
			t.Errorf("%d%%, want %d%% to %d%%", got, test.low, test.high)
		}
	}
}

func TestPairFindsEditedFilesInAnyOrder(t *testing.T) {
	const n = 300
	left, right := make([]similar.Sketch, n+1), make([]similar.Sketch, n+1)
	for i := range n {
		left[i], right[n-1-i] = sketch(t, document(i)), sketch(t, document(i)+strings.Repeat("edit", i%2))
	}
	left[n], right[n] = sketch(t, document(n)), sketch(t, document(n+1))
	matches := similar.Pair(left, right, 50)
	for _, m := range matches {
		if m.B != n-1-m.A {
			t.Errorf("wrong match %+v", m)
		}
	}
	if len(matches) != n {
		t.Errorf("%d matches, want %d", len(matches), n)
	}
}
