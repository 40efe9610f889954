// Package utf16text opens UTF-16 text as a layer around the same text in UTF-8.
package utf16text

import (
	"encoding/binary"
	"io"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"

	"bindiff/internal/part"
)

// Format is UTF-16 text that starts with a byte order mark.
var Format = part.Format{
	Name:    "utf-16",
	Summary: "UTF-16 text with a byte order mark: compared as UTF-8",
	Sniff:   sniff,
	Open:    open,
}

func byteOrder(head []byte) binary.ByteOrder {
	switch string(head[:min(2, len(head))]) {
	case "\xff\xfe":
		return binary.LittleEndian
	case "\xfe\xff":
		return binary.BigEndian
	}
	return nil
}

// sniff reads all of the text: decoding would replace a lone surrogate, and so lose it.
func sniff(head []byte, blob part.Blob) bool {
	order := byteOrder(head)
	if order == nil || blob.Size()%2 != 0 {
		return false
	}
	const window = 64 << 10
	wantsLow := false
	for off := int64(0); off < blob.Size(); off += window {
		data, err := part.Read(blob, off, min(window, blob.Size()-off))
		if err != nil {
			return false
		}
		for ; len(data) > 0; data = data[2:] {
			unit := rune(order.Uint16(data))
			low := utf16.IsSurrogate(unit) && unit >= 0xdc00
			if unit == 0 || low != wantsLow {
				return false
			}
			wantsLow = utf16.IsSurrogate(unit) && !low
		}
	}
	return !wantsLow
}

func open(blob part.Blob, _ part.Env) (*part.Opened, error) {
	mark, err := part.Read(blob, 0, 2)
	if err != nil {
		return nil, err
	}
	return &part.Opened{Wrapper: true, Parts: []part.Part{{
		Key: "text", Reads: part.Whole(blob), Shows: part.Whole(blob),
		Encoding: part.RowsOf(part.Property("encoding", part.Encoding, "UTF-16, "+byteOrder(mark).String()).
			Advise("Write the file in the same character encoding in both builds.")),
		Member: func(d part.Decoder) (part.Blob, error) {
			return d.Decode(-1, func(w io.Writer) error {
				_, err := io.Copy(w, unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Reader(part.NewReader(blob)))
				return err
			})
		},
	}}}, nil
}
