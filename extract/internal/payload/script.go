package payload

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"io"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"bindiff/internal/part"
)

// scriptView returns the view of the text before the first payload, if that is a script. An
// installer's script gives the sizes and checksums of what follows it, which are marked where they
// are right.
func scriptView(blob part.Blob, found []part.Payload, d part.Decoder) []part.Part {
	if start, _ := part.Read(blob, 0, 2); !isScript(start) || len(found) == 0 {
		return nil
	}
	at := part.Span(0, found[0].Off)
	text, err := part.ReadAll(part.Join(blob, at), d)
	if err != nil {
		return nil
	}
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		text = text[:nul]
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	at[0].Len = int64(len(text))
	return []part.Part{{Key: "script", Reads: at, Shows: at, Rows: part.Lazy(func() ([]part.Row, error) {
		values, err := statedValues(blob, at[0].Len, found)
		var rows []part.Row
		for line := range strings.Lines(string(text)) {
			rows = append(rows, markValues(strings.TrimSuffix(line, "\n"), values))
		}
		return rows, err
	})}}
}

// statedValues returns, as a script would write them, the sizes, offsets and checksums of the first
// payloads and of all that follows the script.
func statedValues(blob part.Blob, scriptSize int64, found []part.Payload) (map[string]bool, error) {
	const most = 8
	extents := []part.Extent{{Off: scriptSize, Len: blob.Size() - scriptSize}}
	for _, f := range found[:min(len(found), most)] {
		if f.Extent != extents[0] {
			extents = append(extents, f.Extent)
		}
	}
	values := map[string]bool{}
	for _, e := range extents {
		md, sha, sha2, sha5, posix := md5.New(), sha1.New(), sha256.New(), sha512.New(), new(cksum)
		if err := part.Copy(io.MultiWriter(md, sha, sha2, sha5, posix), part.Window(blob, e.Off, e.Len)); err != nil {
			return nil, err
		}
		for _, sum := range []hash.Hash{md, sha, sha2, sha5} {
			values[hex.EncodeToString(sum.Sum(nil))] = true
		}
		for _, n := range []int64{e.Off, e.Off + 1, e.Len, e.End(), int64(posix.sum(e.Len))} { // tail counts from 1
			values[strconv.FormatInt(n, 10)] = true
		}
	}
	return values, nil
}

// word matches what could be such a value. Numbers of one or two digits are too common to tell.
var word = regexp.MustCompile(`\w{3,}`)

func markValues(line string, values map[string]bool) part.Row {
	row := part.Row{Text: line}
	for _, span := range word.FindAllStringIndex(line, -1) {
		if values[strings.ToLower(line[span[0]:span[1]])] {
			row.Fields = append(row.Fields, part.Field{Start: span[0], End: span[1], Role: part.Derived})
		}
	}
	return row
}

// cksum is the CRC of POSIX's cksum: CRC-32 with its bits in the other order, starting from zero,
// of the data and then its length.
type cksum struct{ reversed uint32 }

func (c *cksum) Write(p []byte) (int, error) {
	flipped := make([]byte, len(p))
	for i, b := range p {
		flipped[i] = bits.Reverse8(b)
	}
	c.reversed = ^crc32.Update(^c.reversed, crc32.IEEETable, flipped)
	return len(p), nil
}

func (c *cksum) sum(size int64) uint32 {
	for ; size > 0; size >>= 8 {
		_, _ = c.Write([]byte{byte(size)}) // cannot fail
	}
	return ^bits.Reverse32(c.reversed)
}
