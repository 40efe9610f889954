package manifest

import (
	"bytes"
	"encoding/base64"
	"strings"

	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// Record is a wheel's list of its files (the Binary Distribution Format of Python packaging).
var Record = part.Format{
	Name:    "wheel-record",
	Summary: "a wheel's RECORD: each line, checked against its file",
	Sniff:   sniffRecord,
	Open: func(blob part.Blob, _ part.Env) (*part.Opened, error) {
		return &part.Opened{Parts: []part.Part{sums.View("record", blob, recordRow)}}, nil
	},
	Textual: true,
}

// sniffRecord skips the lines of files without a digest, such as RECORD itself.
func sniffRecord(head []byte, _ part.Blob) bool {
	for line := range bytes.Lines(head) {
		if line = bytes.TrimRight(line, "\r\n"); !bytes.HasSuffix(line, []byte(",,")) {
			return bytes.Contains(line, []byte(",sha")) && len(recordRow(string(line)).Fields) > 0
		}
	}
	return false
}

// recordRow reads "path,algorithm=digest,size". Only the path can need CSV's quotes.
func recordRow(line string) part.Row {
	sizeAt := strings.LastIndexByte(line, ',')
	digestAt := strings.LastIndexByte(line[:max(0, sizeAt)], ',')
	if digestAt < 0 {
		return part.Row{Text: line}
	}
	file := line[:digestAt]
	if len(file) > 2 && file[0] == '"' {
		file = strings.ReplaceAll(file[1:len(file)-1], `""`, `"`)
	}
	algorithm, value, _ := strings.Cut(line[digestAt+1:sizeAt], "=")
	field := digest(file, algorithm, value, base64.RawURLEncoding)
	if field.Claim == nil {
		return sums.About(file).Add(line)
	}
	return sums.About(file).Add(line[:digestAt+1]).MarkField(field, line[digestAt+1:sizeAt]).Add(",").Mark(part.Total, line[sizeAt+1:])
}
