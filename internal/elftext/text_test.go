package elftext

import (
	"bytes"
	"io"
	"math/rand/v2"
	"regexp"
	"testing"
	"testing/iotest"
)

func TestUnprintableAgreesOnEveryByte(t *testing.T) {
	for c := range 256 {
		for _, neighbour := range []uint64{0, 'a', 0x7f, 0xff} {
			word := neighbour<<16 | uint64(c)<<8 | neighbour
			if got := unprintable(word)&0x8000 == 0; got != printable(byte(c)) {
				t.Errorf("byte %#x beside %#x: printable is %v", c, neighbour, got)
			}
		}
	}
}

func TestStringsWhereverChunksEnd(t *testing.T) {
	random, runs := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`[\t -~]{8,}`)
	for round := range 200 {
		var data, want []byte
		for range random.IntN(40) {
			length := random.IntN(12)
			if round == 0 {
				length *= stringsChunk / 8
			}
			data = append(data, bytes.Repeat([]byte{"a\t~ "[random.IntN(4)]}, length)...)
			data = append(data, "\x00\n\x7f\x1f"[:random.IntN(5)]...)
		}
		for _, run := range runs.FindAll(data, -1) {
			want = append(append(want, run...), '\n')
		}
		for _, wrap := range []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader, iotest.DataErrReader} {
			if got, err := io.ReadAll(Strings(wrap(bytes.NewReader(data)))); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("round %d: got %.200q, %v, want %.200q", round, got, err, want)
			}
		}
	}
}

// The wanted names are those that nm -C prints.
func TestDemangle(t *testing.T) {
	for name, want := range map[string]string{
		"main":                   "main",
		"_Z":                     "_Z",
		"_ZdlPv@@GLIBCXX_3.4":    "operator delete(void*)@@GLIBCXX_3.4",
		"._Z1fv":                 ".f()",
		"_Z1fI1AIiEJEEvv":        "void f<A<int>>()",
		"_Z1fI1AIiEEvv":          "void f<A<int> >()",
		"_RNvCs1234_5crate4main": "crate::main",
	} {
		if got := Demangle(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func BenchmarkStringsOfRandomData(b *testing.B) {
	data := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		_, _ = io.Copy(io.Discard, Strings(bytes.NewReader(data)))
	}
}
