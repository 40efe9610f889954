package lzma

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	library "github.com/ulikunitz/xz/lzma"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// sample returns data with literals, noise, runs, and matches of all lengths and distances.
func sample(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	data := []byte{0}
	for len(data) < size {
		n, distance := 1+random.IntN(1<<random.IntN(11)), 1+random.IntN(min(len(data), 1<<random.IntN(20)))
		for kind := random.IntN(8); n > 0; n-- {
			switch {
			case kind == 0:
				data = append(data, byte(random.Uint32()))
			case kind == 1 && random.IntN(8) == 0:
				data = append(data, data[len(data)-distance]^1<<random.IntN(8))
			default:
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

type decodeFunc = func(io.Writer, part.Blob, int64, Params, limits.Limits) (int64, error)

// cappedBuffer stops a fuzzed stream that expands without end.
type cappedBuffer struct{ bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.Len()+len(p) > 4<<20 {
		return 0, io.ErrShortWrite
	}
	return b.Buffer.Write(p)
}

// decodeBoth fails the test unless the two inner loops agree in everything.
func decodeBoth(t testing.TB, decode decodeFunc, packed []byte, p Params) ([]byte, int64, error) {
	t.Helper()
	var fast, portable cappedBuffer
	end, err := decode(&fast, part.FromBytes(packed), 0, p, limits.Limits{})
	run = (*decoder).runPortable
	defer func() { run = (*decoder).runFastest }()
	portableEnd, portableErr := decode(&portable, part.FromBytes(packed), 0, p, limits.Limits{})
	if !bytes.Equal(fast.Bytes(), portable.Bytes()) || end != portableEnd || fmt.Sprint(err) != fmt.Sprint(portableErr) {
		t.Fatalf("fastest: %d bytes to %d, %v; portable: %d bytes to %d, %v", fast.Len(), end, err, portable.Len(), portableEnd, portableErr)
	}
	return fast.Bytes(), end, err
}

func xz(t testing.TB, data []byte, options string) []byte {
	t.Helper()
	parttest.NeedTool(t, "xz")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "in"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return parttest.Shell(t, dir, "xz -c -Fraw "+options+" in")
}

func TestAgainstXZ(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 24 {
		lc := random.IntN(5)
		lp, pb := random.IntN(5-lc), random.IntN(5)
		p := Params{Properties((pb*5+lp)*9 + lc), 4096<<random.IntN(8) + int64(random.IntN(100)), -1}
		data := sample(uint64(i), i*i*600)
		if i%6 == 5 { // noise makes LZMA2 store chunks and reset its state
			for j := len(data) / 4; j < len(data)*3/4; j++ {
				data[j] = byte(random.Uint32())
			}
		}
		version, decode := 1, Decode
		if i%2 == 1 {
			version, decode, p.Size = 2, Decode2, int64(random.IntN(len(data))) // a wrong hint does no harm
		}
		options := fmt.Sprintf("--lzma%d=preset=%d,dict=%d,%v", version, 2+i%3, p.Dictionary, p.Properties)
		packed := xz(t, data, options)
		got, end, err := decodeBoth(t, decode, append(packed, "after"...), p)
		if err != nil || !bytes.Equal(got, data) || end != int64(len(packed)) {
			t.Errorf("%s: %d of %d bytes from %d of %d, %v", options, len(got), len(data), end, len(packed), err)
		}
	}
}

// xz writes neither a stream without an end marker nor more than four bits of literal context.
func TestKnownSize(t *testing.T) {
	data := sample(1, 20_000)
	for _, marker := range []bool{false, true} {
		var packed bytes.Buffer
		config := library.WriterConfig{Properties: &library.Properties{LC: 8, LP: 1}, DictCap: 4096, Size: int64(len(data)), EOSMarker: marker}
		w, err := config.NewWriter(&packed)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
			t.Fatal("the library cannot write the stream")
		}
		p, raw := ParseHeader(packed.Bytes(), int64(len(data))), packed.Bytes()[HeaderSize+8:]
		if got, end, err := decodeBoth(t, Decode, raw, p); err != nil || !bytes.Equal(got, data) || end != int64(len(raw)) {
			t.Errorf("marker %v: %d bytes from %d of %d, %v", marker, len(got), end, len(raw), err)
		}
		for _, p.Size = range []int64{p.Size - 300, p.Size + 300} {
			if _, _, err := decodeBoth(t, Decode, raw, p); err == nil {
				t.Errorf("marker %v: the wrong size %d passes", marker, p.Size)
			}
		}
	}
}

func TestWindowFitsData(t *testing.T) {
	for _, size := range []int64{-1, 100, 1 << 40} {
		var w window
		if w.start(io.Discard, Params{Dictionary: 1 << 30, Size: size}); len(w.history) > 9<<20 || size == 100 && len(w.history) > 1000 {
			t.Errorf("a declared size of %d allocates %d bytes", size, len(w.history))
		}
	}
}

func FuzzDecode(f *testing.F) {
	data := sample(2, 10_000)
	f.Add(xz(f, data, "--lzma1=dict=4096"), byte(Default), int16(-1), false)
	f.Add(xz(f, data, "--lzma1=dict=4096"), byte(Default), int16(len(data)), false)
	f.Add(xz(f, data, "--lzma2=dict=4096"), byte(Default), int16(-1), true)
	f.Fuzz(func(t *testing.T, packed []byte, properties byte, size int16, second bool) {
		decode := Decode
		if second {
			decode = Decode2
		}
		if _, end, _ := decodeBoth(t, decode, packed, Params{Properties(properties), 4096, int64(size)}); end > int64(len(packed)) {
			t.Errorf("the stream ends at %d of %d", end, len(packed))
		}
	})
}
