// Package filter undoes the transforms that xz and 7z apply before compression: the branch
// converters (BCJ), which make relative jumps absolute, and delta.
package filter

import "io"

// A Kind is a filter, by its ID in the xz format (section 5.3).
type Kind uint64

// The filters.
const (
	Delta Kind = iota + 3
	X86
	PowerPC
	IA64
	ARM
	ARMThumb
	SPARC
	ARM64
	RISCV
)

// A converter undoes a filter in place on data that lies at pos. It returns how many bytes are
// final; the rest are offered again with what follows them.
type converter func(data []byte, pos uint32) int

// Known reports whether k is one of the filters.
func (k Kind) Known() bool { return k >= Delta && k <= RISCV }

// String is a known filter's name in xz's options.
func (k Kind) String() string {
	return [...]string{"delta", "x86", "powerpc", "ia64", "arm", "armthumb", "sparc", "arm64", "riscv"}[k-Delta]
}

// NewWriter returns a writer that undoes a known filter and passes the result to w. option is the
// distance of Delta, from 1 to 256, or the start offset of a branch converter. Close writes the
// last bytes.
func NewWriter(w io.Writer, kind Kind, option uint32) io.WriteCloser {
	switch kind {
	case Delta:
		return &writer{out: w, convert: newDelta(option)}
	case X86:
		return &writer{out: w, convert: new(x86).convert, pos: option}
	}
	convert := [...]converter{powerPC, ia64, arm, armThumb, sparc, arm64, riscV}[kind-PowerPC]
	return &writer{out: w, convert: convert, pos: option}
}

type writer struct {
	out     io.Writer
	convert converter
	pos     uint32
	pending []byte
}

func (w *writer) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	n := w.convert(w.pending, w.pos)
	if _, err := w.out.Write(w.pending[:n]); err != nil {
		return 0, err
	}
	w.pos += uint32(n)
	w.pending = append(w.pending[:0], w.pending[n:]...)
	return len(p), nil
}

func (w *writer) Close() error {
	_, err := w.out.Write(w.pending)
	return err
}

func newDelta(distance uint32) converter {
	var history [256]byte
	return func(data []byte, pos uint32) int {
		for i := range data {
			data[i] += history[byte(pos-distance)]
			history[byte(pos)] = data[i]
			pos++
		}
		return len(data)
	}
}
