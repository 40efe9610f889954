package sheet

import (
	"math"
	"testing"
)

func TestFloatsReadLikeNothingElse(t *testing.T) {
	for bits, want := range map[uint64]string{
		math.Float64bits(1): "1.0", 1 << 63: "-0.0", math.Float64bits(1e21): "1e+21", math.Float64bits(math.Inf(1)): "+Inf",
		0x7ff8000000000001: "NaN(0x7ff8000000000001)",
	} {
		if got := Float64(bits); got != want {
			t.Errorf("%#x reads %q, want %q", bits, got, want)
		}
	}
}
