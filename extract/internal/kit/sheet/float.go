package sheet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Float64 writes the number with these bits so that no integer, and no other bits, read the same.
func Float64(bits uint64) string { return float(math.Float64frombits(bits), bits, 64) }

// Float32 is Float64 for single precision.
func Float32(bits uint32) string { return float(float64(math.Float32frombits(bits)), uint64(bits), 32) }

func float(v float64, bits uint64, size int) string {
	if math.IsNaN(v) {
		return fmt.Sprintf("NaN(%#x)", bits)
	}
	text := strconv.FormatFloat(v, 'g', -1, size)
	if !strings.ContainsAny(text, ".eI") {
		text += ".0"
	}
	return text
}
