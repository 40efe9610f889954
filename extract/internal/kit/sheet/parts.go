package sheet

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// Table completes a table of records that have the given keys and are what write shows of them.
// It writes each once, to hash it. Repeated keys are numbered.
func Table(env part.Decoder, table part.Table, keys []string, write func(s *Sheet, i int) error) (part.Table, error) {
	keys = Numbered(keys)
	digests := make([]uint64, len(keys))
	hash := xxh3.New()
	s := &Sheet{limit: env.Limits().ParseBytes, emit: func(row part.Row) bool {
		_, _ = hash.WriteString(row.Text)
		_, _ = hash.WriteString("\n")
		return true
	}}
	for i := range keys {
		hash.Reset()
		if err := s.run(func(s *Sheet) error { return write(s, i) }); err != nil {
			return table, fmt.Errorf("%s %s: %w", table.Noun, keys[i], err)
		}
		digests[i] = hash.Sum64()
	}
	table.Len = len(keys)
	table.Record = func(i int) part.Record { return part.Record{Key: keys[i], Digest: digests[i], Place: uint64(i)} }
	table.Title = func(i int) string { return keys[i] }
	table.Rows = func(i int, _ func(part.Ref) string) part.Rows {
		return Rows(env, func(s *Sheet) error { return write(s, i) })
	}
	return table, nil
}

// Numbered returns keys with " #2", " #3" and so on after those that repeat an earlier one.
func Numbered(keys []string) []string {
	seen := make(map[string]int, len(keys))
	numbered := make([]string, len(keys))
	for i, key := range keys {
		seen[key]++
		if numbered[i] = key; seen[key] > 1 {
			numbered[i] = fmt.Sprintf("%s #%d", key, seen[key])
		}
	}
	return numbered
}

// Layout is the part that accounts for bytes whose meaning other views show in full, but not their
// form: the numbering of constants, offsets, the choice among equal encodings. It is one hash of
// role Derived, named by what. In raw mode it shows nothing, which leaves those bytes to hex.
func Layout(env part.Env, blob part.Blob, extents []part.Extent, what, advice string) part.Part {
	return hashed(env, blob, extents, what, part.Field{Role: part.Derived, Advice: advice})
}

// Encoded is Layout for a format whose views show every value, so that a change in the hash alone
// means equal values in another encoding.
func Encoded(env part.Env, blob part.Blob, extents []part.Extent, what string) part.Part {
	return hashed(env, blob, extents, what, part.Field{Role: part.Derived, Alone: part.Serialization})
}

// Compressed is Layout for bytes that other views show decoded.
func Compressed(env part.Env, blob part.Blob, extents []part.Extent, what string) part.Part {
	return hashed(env, blob, extents, what, part.Field{Role: part.Derived, Alone: part.Encoding})
}

func hashed(env part.Env, blob part.Blob, extents []part.Extent, what string, field part.Field) part.Part {
	layout := part.Part{Key: "layout", Reads: extents, Rows: part.Lazy(func() ([]part.Row, error) {
		hash := sha256.New()
		_, err := io.Copy(hash, part.NewReader(part.Join(blob, extents)))
		return []part.Row{part.Keyed(what).Add(what+": ").MarkField(field, fmt.Sprintf("hash %x", hash.Sum(nil)[:12]))}, err
	})}
	if !env.Raw() {
		layout.Shows = extents
	}
	return layout
}

// Checksum is the row for a checksum that the format has computed again.
func Checksum(name string, stored any, correct bool) part.Row {
	if correct {
		return part.Property(name, part.Derived, fmt.Sprintf("%08x", stored))
	}
	return part.Property(name, part.BadChecksum, fmt.Sprintf("%08x (wrong)", stored))
}

// Time writes seconds since 1970 as a date.
func Time(seconds int64) string {
	return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04:05 UTC")
}

// Abridge returns text, or its start and its hash if it is longer than n bytes.
func Abridge(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return fmt.Sprintf("%s... (%d bytes, hash %.12x)", text[:n], len(text), sha256.Sum256([]byte(text)))
}

// Cover adds an extent to a list, joining it to the last if they touch.
func Cover(extents []part.Extent, e part.Extent) []part.Extent {
	if n := len(extents); n > 0 && extents[n-1].End() == e.Off {
		extents[n-1].Len += e.Len
		return extents
	}
	return append(extents, e)
}

// Stored is the part that shows a range of a blob as hex.
func Stored(key string, blob part.Blob, at part.Extent, role part.Role) part.Part {
	extents := []part.Extent{at}
	return part.Part{Key: key, Reads: extents, Shows: extents, Role: role, Hex: &part.Hex{Bytes: part.Stored(part.Join(blob, extents))}}
}

// UTF16 quotes text in UTF-16 as Go would. A lone surrogate or an odd byte adds the bytes in hex.
func UTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	runes := utf16.Decode(units)
	if len(data)%2 != 0 || !slices.Equal(utf16.Encode(runes), units) {
		return fmt.Sprintf("%q (%x)", string(runes), data)
	}
	return strconv.Quote(string(runes))
}
