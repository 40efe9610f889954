package elftext

import "math/bits"

const hexDigits = "0123456789abcdef"

// AppendHex appends v in hex, with leading zeros up to width digits, which is at most 16.
func AppendHex(dst []byte, v uint64, width int) []byte {
	var digits [16]byte
	start := len(digits) - max(width, (bits.Len64(v|1)+3)/4)
	for i := len(digits) - 1; i >= start; i-- {
		digits[i], v = hexDigits[v&15], v>>4
	}
	return append(dst, digits[start:]...)
}

// AppendName appends a symbol's or section's name, with control characters as "^A".
func AppendName(dst, name []byte) []byte {
	start := 0
	for i, c := range name {
		if c < ' ' || c == 0x7f {
			dst, start = append(append(dst, name[start:i]...), '^', c+0x40), i+1
		}
	}
	return append(dst, name[start:]...)
}

// HexRow returns the formatter of the rows of readelf --hex-dump for a section at the given
// address. It appends a row of up to 16 bytes, without a newline, and fits part.Hex.Row.
func HexRow(addr uint64) func(dst []byte, off int64, data []byte) []byte {
	return func(dst []byte, off int64, data []byte) []byte {
		dst = append(AppendHex(append(dst, "  0x"...), addr+uint64(off), 8), ' ')
		start := len(dst)
		dst = append(dst, "                                    "...)
		for i, c := range data {
			at := start + 2*i + i/4
			dst[at], dst[at+1] = hexDigits[c>>4], hexDigits[c&15]
			if c < ' ' || c > '~' {
				c = '.'
			}
			dst = append(dst, c)
		}
		return dst
	}
}
