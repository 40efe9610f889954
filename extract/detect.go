package extract

import (
	"slices"
	"strings"
	"unicode/utf8"

	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/pkg/debian"
	"bindiff/internal/part"
)

// Head returns the first bytes of a blob, which is what formats are told by.
func Head(blob part.Blob) ([]byte, error) {
	return part.Read(blob, 0, min(blob.Size(), part.HeadSize))
}

// Detect returns the format of a blob that starts with head, or nil.
func Detect(head []byte, blob part.Blob) *part.Format { return detectAmong(formats, head, blob) }

func detectAmong(table []part.Format, head []byte, blob part.Blob) *part.Format {
	for i := range table {
		if len(head) > 0 && table[i].Sniff(head, blob) {
			return &table[i]
		}
	}
	return nil
}

// IsText reports whether a blob that starts with head reads as text: it has no NUL, and few bytes
// that are neither printable nor UTF-8. So text in an 8-bit encoding is text too.
func IsText(head []byte) bool {
	controls, stray := 0, 0
	for rest := head; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		switch {
		case r == 0:
			return false
		case r < ' ' && !strings.ContainsRune("\t\n\v\f\r\b\x1b", r):
			controls++
		case r == utf8.RuneError && size == 1:
			stray++
		}
		rest = rest[size:]
	}
	return controls*50 <= len(head) && (controls == 0 && len(head) > 64 || stray*3 <= len(head))
}

// Lists reports whether blobs in a format name files beside them, which have to be compared even
// when the blobs are equal.
func Lists(format *part.Format) bool { return format != nil && format.Kind == part.Upload }

// IsPackage reports whether a listed file is a binary package.
func IsPackage(name string) bool { return debian.IsPackage(name) }

// WithoutCompression returns a file's name as it would be without its compression suffix.
func WithoutCompression(name string) string { return compress.WithoutSuffix(name) }

// wrappers is the formats that are only compression.
var wrappers = slices.DeleteFunc(slices.Clone(formats), func(format part.Format) bool { return format.Kind != part.Compression })
