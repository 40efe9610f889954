// Package usertext reads the files that people type or save from a spreadsheet: lists, tables,
// allow files and facts. It is the one place that knows of byte order marks and line endings.
package usertext

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of r, with "\n" as its line ending. A byte order mark is dropped, and
// UTF-16 that has one is decoded. Other bytes stay as they are.
func Read(r io.Reader) (string, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return lineEndings.Replace(string(text)), err
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Lines returns the lines of r without their endings. Blank ones are kept, so line N is at N-1.
func Lines(r io.Reader) ([]string, error) {
	text, err := Read(r)
	return strings.Split(text, "\n"), err
}
