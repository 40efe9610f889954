package part_test

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"bindiff/internal/part"
)

// compose returns a random nest of windows, joins and holes, and the bytes that it should hold.
func compose(random *rand.Rand, depth int) (part.Blob, []byte) {
	if depth == 0 {
		data := bytes.Repeat([]byte{byte(random.IntN(3))}, random.IntN(40))
		if len(data) > 0 && data[0] == 0 {
			return part.Zeros(len(data)), data
		}
		return part.FromBytes(data), data
	}
	a, dataA := compose(random, depth-1)
	b, dataB := compose(random, depth-1)
	data := slices.Concat(dataA, dataB)
	off, n := random.IntN(len(data)/4+1), random.IntN(2*len(data)+1)
	return part.Window(part.Concat(a, b), int64(off), int64(n)), data[off:min(len(data), off+n)]
}

func TestComposedBlobs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		a, dataA := compose(random, 3)
		b, dataB := compose(random, 3)
		if err := iotest.TestReader(io.NewSectionReader(a, 0, a.Size()), dataA); err != nil {
			t.Fatal(err)
		}
		if n, err := part.CommonPrefix(a, 0, b, 0, min(a.Size(), b.Size())); err != nil || n != int64(part.Mismatch(dataA, dataB)) {
			t.Fatalf("common prefix of %v and %v: %d, %v", dataA, dataB, n, err)
		}
		if equal, err := part.Equal(a, part.FromBytes(dataA)); err != nil || !equal {
			t.Fatalf("a blob differs from its bytes: %v", err)
		}
	}
}

func TestReadChecksBeforeItAllocates(t *testing.T) {
	for _, e := range []part.Extent{{Off: 0, Len: math.MaxInt64}, {Off: -1, Len: 1}, {Off: 3, Len: -1}, {Off: math.MaxInt64, Len: 1}} {
		if _, err := part.Read(part.Zeros(8), e.Off, e.Len); err == nil {
			t.Errorf("%+v was read", e)
		}
	}
}

func TestHolesAreNotRead(t *testing.T) {
	huge := func(last byte) part.Blob { return part.Concat(part.Zeros(1<<60), part.FromBytes([]byte{last})) }
	if n, err := part.CommonPrefix(huge(1), 0, huge(2), 0, 1<<60+1); err != nil || n != 1<<60 {
		t.Errorf("got %d, %v", n, err)
	}
}
