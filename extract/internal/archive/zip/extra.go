package zip

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// The extra fields whose meaning is shown (4.5 and 4.6).
const (
	extraZip64     = 0x0001
	extraNTFS      = 0x000a
	extraTimes     = 0x5455
	extraOldUnix   = 0x5855
	extraOldOwner  = 0x7855
	extraOwner     = 0x7875
	extraAES       = 0x9901
	extraJar       = 0xcafe
	extraAlignment = 0xd935
)

// cutExtra splits off the first extra field, if there is a whole one.
func cutExtra(extra []byte) (id uint16, data, rest []byte, ok bool) {
	if len(extra) < 4 || int(le.Uint16(extra[2:])) > len(extra)-4 {
		return 0, nil, extra, false
	}
	end := 4 + int(le.Uint16(extra[2:]))
	return le.Uint16(extra), extra[4:end], extra[end:], true
}

func findExtra(extra []byte, want uint16) []byte {
	for {
		id, data, rest, ok := cutExtra(extra)
		if !ok || id == want {
			return data
		}
		extra = rest
	}
}

// addExtras shows the extra fields of one header. zip64 describes that field.
func (r *row) addExtras(prefix string, extra []byte, zip64 func([]byte) string) {
	for len(extra) > 0 {
		id, data, rest, ok := cutExtra(extra)
		switch {
		case header.AllZero(extra): // zipalign's padding
			r.add(prefix+"alignment", part.Derived, strconv.Itoa(len(extra))+" zeros")
			return
		case !ok:
			r.add(prefix+"extra", part.Padding, hex.EncodeToString(extra))
			return
		case id == extraZip64:
			r.add(prefix+"zip64", part.Encoding, zip64(data))
		default:
			r.addExtra(prefix, id, data)
		}
		extra = rest
	}
}

func (r *row) addExtra(prefix string, id uint16, data []byte) {
	switch {
	case id == extraTimes && len(data)%4 == 1:
		r.add(prefix+"times", part.MTime, strconv.Itoa(int(data[0]))+":"+unixTimes(data[1:]))
	case id == extraNTFS && len(data) == 32 && string(data[:8]) == "\x00\x00\x00\x00\x01\x00\x18\x00":
		r.add(prefix+"ntfs times", part.MTime, fileTimes(data[8:]))
	case id == extraOldUnix && (len(data) == 8 || len(data) == 12):
		r.add(prefix+"unix times", part.MTime, unixTimes(data[:8]))
		if len(data) == 12 {
			r.add(prefix+"unix owner", part.Owner, fmt.Sprintf("%d:%d", le.Uint16(data[8:]), le.Uint16(data[10:])))
		}
	case id == extraOldOwner && len(data) == 4:
		r.add(prefix+"short owner", part.Owner, fmt.Sprintf("%d:%d", le.Uint16(data), le.Uint16(data[2:])))
	case id == extraOwner && len(data) == 11 && data[0] == 1 && data[1] == 4 && data[6] == 4:
		r.add(prefix+"owner", part.Owner, fmt.Sprintf("%d:%d", le.Uint32(data[2:]), le.Uint32(data[7:])))
	case id == extraAlignment && len(data) >= 2 && header.AllZero(data[2:]):
		r.add(prefix+"alignment", part.Derived, fmt.Sprintf("to %d with %d zeros", le.Uint16(data), len(data)-2))
	default:
		r.add(fmt.Sprintf("%sextra %04x", prefix, id), extraRole(id), hex.EncodeToString(data))
	}
}

func extraRole(id uint16) part.Role {
	switch id {
	case extraTimes, extraNTFS, extraOldUnix:
		return part.MTime
	case extraOwner, extraOldOwner:
		return part.Owner
	case extraJar, extraAES:
		return part.Encoding
	}
	return part.Content
}

func unixTimes(data []byte) string {
	var times []string
	for ; len(data) > 0; data = data[4:] {
		times = append(times, header.UnixTime(int64(le.Uint32(data))))
	}
	return strings.Join(times, ",")
}

func fileTimes(data []byte) string {
	var times []string
	for ; len(data) > 0; data = data[8:] {
		times = append(times, header.FileTime(le.Uint64(data)).Format(header.PreciseTime))
	}
	return strings.Join(times, ",")
}
