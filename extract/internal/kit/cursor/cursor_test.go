package cursor

import (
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
