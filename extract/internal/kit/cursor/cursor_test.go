package cursor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
)

func TestNumbers(t *testing.T) {
	data := []byte{0xff, 0x01, 0xe5, 0x8e, 0x26, 0xc0, 0xbb, 0x78, 'h', 'i', 0}
	if got := Big(data).Int(2); got != -255 {
		t.Errorf("big-endian Int = %d", got)
	}
	c := Little(data)
	if a, b, s, text := c.U16(), c.Uleb(), c.Sleb(), c.CString(); a != 511 || b != 624485 || s != -123456 || string(text) != "hi" {
		t.Errorf("read %d, %d, %d, %q", a, b, s, text)
	}
	if c.More() || c.Err() != nil {
		t.Errorf("%d bytes left, error %v", c.Left(), c.Err())
	}
}

func TestFailureSticksAndIsShared(t *testing.T) {
	c := Big([]byte{1, 2, 3, 4, 5, 6})
	c.U8()
	trial := c.Fork()
	if trial.At(7); trial.OK() || !c.OK() {
		t.Fatal("a fork's failure must stay its own")
	}
	c.Sub(2).U32()
	if got := c.U8(); got != 0 || c.Err() == nil || !strings.HasPrefix(c.Err().Error(), "at offset 1:") {
		t.Errorf("read %d after the failure %v", got, c.Err())
	}
}

func TestCountRefusesWhatCannotFit(t *testing.T) {
	for n, want := range map[int]int{2: 2, 3: 0, -1: 0} {
		if got := Big(make([]byte, 8)).Count(n, 4); got != want {
			t.Errorf("Count(%d) = %d, want %d", n, got, want)
		}
	}
}

// A paged cursor reads what one over memory does, wherever its pages end.
func TestPages(t *testing.T) {
	data := []byte("\x01\x02\x03\x04\xe5\x8e\x26text\x00skipped\xc0\xbb\x78rest")
	read := func(c *Cursor) string {
		number, uleb, text, sub := c.U32(), c.Uleb(), c.CString(), c.Sub(7)
		return fmt.Sprintf("%x %d %s %d %s %s %s %v", number, uleb, text, c.Sleb(), sub.Rest(), c.At(8).Bytes(3), c.Rest(), c.Bytes(1) == nil && !c.OK())
	}
	const want = "1020304 624485 text -123456 skipped ext rest true"
	if got := read(Big(data)); got != want {
		t.Errorf("from memory: %s", got)
	}
	for size := 1; size <= len(data); size++ {
		pages := func(off int) ([]byte, error) { return data[off:min(len(data), off+size)], nil }
		if got := read(Paged(pages, len(data), binary.BigEndian)); got != want {
			t.Errorf("in pages of %d: %s", size, got)
		}
	}
}

func TestPageErrorSticks(t *testing.T) {
	c := Paged(func(int) ([]byte, error) { return nil, io.ErrClosedPipe }, math.MaxInt, binary.BigEndian)
	if got := c.Take(math.MaxUint64); got != nil || !errors.Is(c.Err(), io.ErrClosedPipe) {
		t.Errorf("read %d bytes, error %v", len(got), c.Err())
	}
}
