package diff

import "math/bits"

const (
	// hexCommand is the command whose rows a plain hex view has.
	hexCommand = "xxd {}"
	rowBytes   = 16
)

// A hexRow appends the row for the bytes at an offset. Nil stands for the rows of xxd.
type hexRow = func(dst []byte, off int64, data []byte) []byte

// asciiColumn is each byte as the last column shows it. A table, as a branch is slow on random bytes.
var asciiColumn = func() (table [256]byte) {
	for b := range table {
		if table[b] = '.'; ' ' <= b && b <= '~' {
			table[b] = byte(b)
		}
	}
	return table
}()

// xxdRowFrom returns xxd's rows for a blob that starts at base.
func xxdRowFrom(base int64) hexRow {
	const digits = "0123456789abcdef"
	const blank = ":                                          "
	return func(dst []byte, off int64, data []byte) []byte {
		address := uint64(base + off)
		for shift := max(28, (bits.Len64(address)-1)&^3); shift >= 0; shift -= 4 {
			dst = append(dst, digits[address>>shift&15])
		}
		dst = append(append(dst, blank...), data...)
		cells, text := dst[len(dst)-len(data)-len(blank)+2:], dst[len(dst)-len(data):]
		for i, b := range data {
			at := 2*i + i>>1
			cells[at], cells[at+1], text[i] = digits[b>>4], digits[b&15], asciiColumn[b]
		}
		return dst
	}
}
