package lzma

import (
	"io"
	"math"
)

const (
	// margin precedes the ring and holds the bytes before its start. Like the ring's size, it is a
	// multiple of 16, so that a place in history has the low bits of the stream's position.
	margin = 16
	// overshoot is how far past its end a match may be copied.
	overshoot = 32
	// slack follows the ring, so that a match never has to stop at its end.
	slack = longestMatch + overshoot
	// flushSize keeps the data in the processor's cache for the check and the copy that follow.
	flushSize = 128 << 10
)

// A window is the ring of decoded bytes that matches copy from. It grows with the data, up to the
// size of the dictionary.
type window struct {
	history    []byte // margin, ring, slack
	pos        int
	flushed    int
	wrapped    bool
	dictionary int
	out        io.Writer
	err        error // of out
}

func ringFor(size int) int { return (size + 2*overshoot) &^ 15 }

func (w *window) ring() int { return len(w.history) - margin - slack }

func (w *window) start(out io.Writer, p Params) {
	*w = window{history: w.history[:0], pos: margin, flushed: margin, out: out}
	w.dictionary = int(min(max(p.Dictionary, 4096), 1<<32-1, math.MaxInt/2))
	first := int64(64 << 10)
	if p.Size >= 0 {
		first = min(p.Size, 8<<20)
	}
	w.resize(int(first))
	w.history[margin-1] = 0
}

func (w *window) resize(size int) {
	need := margin + ringFor(min(size, w.dictionary)) + slack
	if need > cap(w.history) {
		grown := make([]byte, need)
		copy(grown, w.history)
		w.history = grown
	}
	w.history = w.history[:need]
}

func (w *window) flush() error {
	if w.err == nil && w.pos > w.flushed {
		_, w.err = w.out.Write(w.history[w.flushed:w.pos])
	}
	w.flushed = w.pos
	return w.err
}

// forget empties the dictionary.
func (w *window) forget() error {
	err := w.flush()
	w.pos, w.flushed, w.wrapped = margin, margin, false
	w.history[margin-1] = 0
	return err
}

// room returns how many bytes may be decoded at pos, which is at least one.
func (w *window) room() (int, error) {
	ring := w.ring()
	if w.pos-w.flushed >= flushSize || w.pos >= margin+ring {
		if err := w.flush(); err != nil {
			return 0, err
		}
	}
	switch {
	case w.pos < margin+ring:
	case ring < ringFor(w.dictionary):
		w.resize(8 * (ring + slack))
		return w.room()
	default:
		w.pos = copy(w.history, w.history[ring:w.pos])
		w.flushed, w.wrapped = w.pos, true
	}
	return min(margin+ring, w.flushed+flushSize) - w.pos, nil
}

// copyMatch appends n bytes from the given distance back, and reports whether that is in reach.
func (w *window) copyMatch(distance, n int) bool {
	history, pos := w.history, w.pos
	from := pos - distance
	if from < margin {
		if !w.wrapped {
			return false
		}
		from += w.ring()
		done := copy(history[pos:pos+n], history[from:margin+w.ring()])
		from, pos = margin, pos+done
	}
	w.pos += n
	// Where the match overlaps itself, each copy doubles the length of the next.
	for pos < w.pos {
		pos += copy(history[pos:w.pos], history[from:pos])
	}
	return true
}
