package header

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"bindiff/internal/part"
)

// PreciseTime is the layout of a time with a fraction of a second.
const PreciseTime = "2006-01-02 15:04:05.999999999"

// UnixTime writes seconds since 1970 as a date in UTC.
func UnixTime(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateTime) }

// DOSTime reads an MS-DOS date, in the upper half, and time. They have no zone, and are taken as
// UTC. exact is false if they name no real moment, so that the result does not determine them.
func DOSTime(stamp uint32) (when time.Time, exact bool) {
	month, day := time.Month(stamp>>21&15), int(stamp>>16&31)
	hour, minute, second := int(stamp>>11&31), int(stamp>>5&63), int(stamp&31)*2
	when = time.Date(1980+int(stamp>>25), month, day, hour, minute, second, 0, time.UTC)
	return when, when.Month() == month && when.Day() == day && hour < 24 && minute < 60 && second < 60
}

// FileTime reads a Windows time: steps of 100 ns since 1601.
func FileTime(ticks uint64) time.Time {
	const perSecond, before1970 = 10_000_000, 11_644_473_600
	return time.Unix(int64(ticks/perSecond)-before1970, int64(ticks%perSecond)*100).UTC()
}

// Summary stands for bytes that no reader would study, such as a signature: their size and the
// first half of their SHA-256.
func Summary(blob part.Blob) (string, error) {
	hash := sha256.New()
	err := part.Copy(hash, blob)
	return fmt.Sprintf("%d bytes, hash %x", blob.Size(), hash.Sum(nil)[:sha256.Size/2]), err
}

// SummaryOf is the Summary of bytes in memory.
func SummaryOf(data []byte) string {
	text, _ := Summary(part.FromBytes(data)) // reading memory cannot fail
	return text
}

// AllZero reports whether data holds only zeros.
func AllZero(data []byte) bool { return bytes.Count(data, []byte{0}) == len(data) }

// Residue shows what is left of a structure once its understood bytes have been cleared: each run
// that is not zero as "+offset:hex", or a Summary if there is much. It is empty if nothing is left.
func Residue(data []byte) string {
	const longest = 100
	if AllZero(data) {
		return ""
	}
	var text []byte
	for i, b := range data {
		if b == 0 {
			continue
		}
		if i == 0 || data[i-1] == 0 {
			text = fmt.Appendf(text, " +%d:", i)
		}
		if text = hex.AppendEncode(text, data[i:i+1]); len(text) > longest {
			return SummaryOf(data)
		}
	}
	return string(text[1:])
}

// Value shows an attribute's value: quoted, or as its Summary if it is long.
func Value(data []byte) string {
	if len(data) > 256 {
		return SummaryOf(data)
	}
	return strconv.Quote(string(data))
}
