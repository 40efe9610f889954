package chunks_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"bindiff/diff/internal/chunks"
	"bindiff/internal/part"
)

// changes diffs two slices, and checks that the result turns one into the other.
func changes(t testing.TB, left, right []byte) (all []chunks.Change) {
	t.Helper()
	var patched []byte
	var at int64
	for change, err := range chunks.Diff(part.FromBytes(left), part.FromBytes(right)) {
		if err != nil {
			t.Fatal(err)
		}
		patched = append(patched, left[at:change.A.Off]...)
		if int64(len(patched)) != change.B.Off || change.A.Len+change.B.Len == 0 {
			t.Fatalf("misplaced change %+v", change)
		}
		patched, at, all = append(patched, right[change.B.Off:change.B.End()]...), change.A.End(), append(all, change)
	}
	if !bytes.Equal(append(patched, left[at:]...), right) {
		t.Fatal("applying the changes to the left does not give the right")
	}
	return all
}

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestEditsAreFoundExactly(t *testing.T) {
	left := noise(1, 12<<20)
	flipped := slices.Clone(left)
	flipped[5] ^= 1
	flipped[len(left)-1] ^= 1
	for name, test := range map[string]struct {
		right          []byte
		count, changed int64
	}{
		"equal":                  {left, 0, 0},
		"two flips":              {flipped, 2, 4},
		"one byte inserted":      {slices.Concat([]byte{^left[0]}, left), 1, 1},
		"insertion and deletion": {slices.Concat(left[:100], noise(2, 7), left[100:900_000], left[900_007:]), 2, 14},
		"beyond the last window": {slices.Concat(left[:100], noise(3, 5<<20), flipped[100:]), 2, 5<<20 + 2},
		"unrelated":              {noise(4, len(left)), 1, 2 * int64(len(left))},
	} {
		var changed int64
		all := changes(t, left, test.right)
		for _, change := range all {
			changed += change.A.Len + change.B.Len
		}
		if int64(len(all)) != test.count || changed != test.changed {
			t.Errorf("%s: %d changes of %d bytes, want %d of %d", name, len(all), changed, test.count, test.changed)
		}
	}
}

func TestApplies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 300 {
		left, mask := noise(byte(round), 1<<random.IntN(17)), byte(1<<random.IntN(9)-1)
		for i := range left {
			left[i] &= mask
		}
		right := slices.Clone(left)
		for range random.IntN(8) {
			at := random.IntN(len(right) + 1)
			right = slices.Replace(right, at, min(len(right), at+random.IntN(1<<random.IntN(12))), noise(byte(at), random.IntN(1<<random.IntN(12)))...)
		}
		changes(t, left, right)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add(noise(1, 200), noise(1, 300)[20:])
	f.Fuzz(func(t *testing.T, left, right []byte) { changes(t, left, right) })
}
