package diff_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

var flips = flag.Int("flips", 120, "bytes to flip in each sample; 0 flips every one")

// eachSample runs a test on every sample of every format in the table, so that a format cannot skip it.
func eachSample(t *testing.T, test func(t *testing.T, format string, sample parttest.Sample)) {
	t.Helper()
	for _, format := range extract.Formats() {
		t.Run(format.Name, func(t *testing.T) {
			t.Parallel()
			samples := parttest.Samples(t, format.Name)
			if len(samples) == 0 {
				t.Fatalf("testdata/formats/%s has no sample", format.Name)
			}
			for _, sample := range samples {
				t.Run(sample.Case, func(t *testing.T) { test(t, format.Name, sample) })
			}
		})
	}
}

func TestSamples(t *testing.T) {
	eachSample(t, func(t *testing.T, format string, sample parttest.Sample) {
		left, right := sample.Sides[0], sample.Sides[1]
		if found := extract.Detect(left[:min(len(left), part.HeadSize)], part.FromBytes(left)); found == nil || found.Name != format {
			t.Errorf("the left side is not detected as %s", format)
		}
		b, options := newBench(t), diff.DefaultOptions()
		options.Jobs = 1
		serial := b.compare(left, right, options)
		expect(t, serial, strings.Join(sample.Causes, " "))

		options.Jobs = 8
		parallel := b.compare(left, right, options)
		if outline(t, serial) != outline(t, parallel) || !reflect.DeepEqual(serial.Findings, parallel.Findings) {
			t.Error("the report depends on the number of jobs")
		}
		if r := b.compare(left, left, options); r.Verdict != report.Identical {
			t.Errorf("a side against itself is %s", r.Verdict)
		}
		options.NewFile = true
		if r := comparePaths(t, b.paths[0], b.paths[1]+".absent", options); r.Verdict != report.Different {
			t.Errorf("a side against nothing is %s", r.Verdict)
		}
	})
}

// offsets picks the places to flip: all, or a seeded few, half of them in or beside bytes that are not zero.
func offsets(data []byte, n int) []int {
	random := rand.New(rand.NewPCG(1, uint64(len(data))))
	all := random.Perm(len(data))
	if n == 0 || n >= len(all) {
		return all
	}
	busy := slices.DeleteFunc(slices.Clone(all[n/2:]), func(at int) bool {
		return len(bytes.Trim(data[max(0, at-4):min(len(data), at+4)], "\x00")) == 0
	})
	return append(all[:n/2], busy[:min(len(busy), n/2)]...)
}

// TestFlip is the test that every differing byte is accounted for: flipping any byte of a pair that
// already differs changes the raw report.
func TestFlip(t *testing.T) {
	eachSample(t, func(t *testing.T, _ string, sample parttest.Sample) {
		b, left, right := newBench(t), sample.Sides[0], slices.Clone(sample.Sides[1])
		before := outline(t, b.compare(left, right, rawOptions()))
		var unseen []int
		for _, at := range offsets(right, *flips) {
			right[at] ^= 1 << (at % 8)
			if outline(t, b.compare(left, right, rawOptions())) == before {
				unseen = append(unseen, at)
			}
			right[at] ^= 1 << (at % 8)
		}
		if slices.Sort(unseen); unseen != nil {
			t.Errorf("the raw report does not change when these bytes of b do: %d", unseen)
		}
	})
}

// TestDamage cuts and mutates every sample: there is no panic, and a finding says that it differs.
func TestDamage(t *testing.T) {
	const rounds = 24
	eachSample(t, func(t *testing.T, _ string, sample parttest.Sample) {
		b, whole := newBench(t), sample.Sides[0]
		random := rand.New(rand.NewPCG(2, uint64(len(whole))))
		for round, at := range offsets(whole, rounds) {
			damaged := slices.Clone(whole)
			switch round % 3 {
			case 0:
				damaged = damaged[:at]
			case 1:
				damaged[at] ^= byte(1 + random.IntN(255))
			case 2:
				copy(damaged[at:], []byte{^whole[at], 0xff, 0xff, 0x7f})
			}
			options := diff.DefaultOptions()
			options.Raw = round%4 == 3
			if r := b.compare(whole, damaged, options); r.Verdict != report.Different || len(r.Findings) == 0 {
				t.Errorf("damage of kind %d at %d gives %s, with %d findings", round%3, at, r.Verdict, len(r.Findings))
			}
		}
	})
}
