// Package manifest opens the lists in which zip-based packages describe their own files: a jar's
// manifest, a wheel's RECORD and conda's paths.json.
package manifest

import (
	"bytes"
	"crypto"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Jar is a jar's manifest or signature file (JAR File Specification).
var Jar = part.Format{
	Name:    "jar-manifest",
	Summary: "jar manifests and signature files: a row an attribute, digests checked against their files",
	Sniff: func(head []byte, _ part.Blob) bool {
		return (bytes.HasPrefix(head, []byte("Manifest-Version: ")) || bytes.HasPrefix(head, []byte("Signature-Version: "))) &&
			bytes.IndexByte(head, 0) < 0
	},
	Open:    openJar,
	Textual: true,
}

const (
	lineWidth = 72
	jdkAdvice = "Use the same JDK and build tool, or leave the entry out (in Maven, addDefaultEntries false)."
)

var attributes = map[string]part.Field{
	"build-jdk":        {Role: part.Producer, Advice: jdkAdvice},
	"build-jdk-spec":   {Role: part.Producer, Advice: jdkAdvice},
	"created-by":       {Role: part.Producer, Advice: jdkAdvice},
	"ant-version":      {Role: part.Producer},
	"archiver-version": {Role: part.Producer},
	"tool":             {Role: part.Producer},
	"built-by":         {Role: part.Host, Advice: "Leave Built-By out, or set it to a fixed name."},
	"build-host":       {Role: part.Host},
	"build-os":         {Role: part.Host},
	"bnd-lastmodified": {Role: part.Timestamp, Advice: "Give bnd the instruction -noextraheaders: true."},
}

var hashes = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
}

// digest is the field for a file's digest, which is in base 64.
func digest(file, algorithm, value string, encoding *base64.Encoding) part.Field {
	hash := hashes[strings.ReplaceAll(strings.ToLower(algorithm), "-", "")]
	sum, err := encoding.Strict().DecodeString(value)
	if err != nil || hash == 0 || len(sum) != hash.Size() {
		return part.Field{Role: part.Content}
	}
	return part.Field{Role: part.Digest, Claim: &part.Claim{File: listing.Key(file), Hash: hash, Hex: hex.EncodeToString(sum)}}
}

func openJar(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	signed := bytes.HasPrefix(data, []byte("Signature"))
	view := part.Part{Key: "manifest", Shows: part.Whole(blob), Rows: func(yield func(part.Row, error) bool) {
		section := ""
		for lines := range attributeLines(string(data)) {
			if !yield(jarRow(lines, &section, signed), nil) {
				return
			}
		}
	}}
	if signed {
		view.Role = part.Signature
	}
	return &part.Opened{Parts: []part.Part{view}}, nil
}

// attributeLines yields each line with the lines that continue it, all with their endings.
func attributeLines(text string) func(func([]string) bool) {
	return func(yield func([]string) bool) {
		var lines []string
		for line := range strings.Lines(text) {
			if len(lines) > 0 && (line[0] != ' ' || strings.TrimRight(lines[0], "\r\n") == "") {
				if !yield(lines) {
					return
				}
				lines = lines[:0]
			}
			lines = append(lines, line)
		}
		if len(lines) > 0 {
			yield(lines)
		}
	}
}

// join returns an attribute on one line, and its line ending. breaks says how it was broken up, if
// not as the specification asks.
func join(lines []string) (text, ending, breaks string) {
	var joined strings.Builder
	var shapes []string
	usual := true
	for i, line := range lines {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		usual = usual && (i == 0 || line[len(body):] == ending) && (len(body) == lineWidth || i == len(lines)-1 && len(body) < lineWidth) && (i == 0 || len(body) > 1)
		ending = line[len(body):]
		shapes = append(shapes, fmt.Sprintf("%d%q", len(body), ending))
		joined.WriteString(body[min(i, 1):])
	}
	if !usual {
		breaks = " [lines " + strings.Join(runs(shapes), ", ") + "]"
	}
	return joined.String(), ending, breaks
}

// runs writes equal neighbours once, with their number.
func runs(words []string) (short []string) {
	for len(words) > 0 {
		n := slices.IndexFunc(words, func(word string) bool { return word != words[0] })
		if n < 0 {
			n = len(words)
		}
		short, words = append(short, fmt.Sprintf("%d of %s", n, words[0])), words[n:]
	}
	return short
}

// jarRow shows an attribute. section is the file that the attributes are about, which a row may change.
func jarRow(lines []string, section *string, signed bool) part.Row {
	text, ending, breaks := join(lines)
	name, value, _ := strings.Cut(text, ": ")
	lower := strings.ToLower(name)
	if lower == "name" {
		*section = value
	}
	row := part.Keyed(strings.TrimPrefix(*section+" "+name, " "))
	algorithm, isDigest := strings.CutSuffix(lower, "-digest")
	switch field, known := attributes[lower]; {
	case signed:
		row = row.Add(text)
	case *section != "" && isDigest:
		row = row.MarkField(digest(*section, algorithm, value, base64.StdEncoding), text)
	case *section != "" && (lower == "name" || text == ""): // these come and go with their file
		row = row.Mark(part.Total, text)
	case known:
		row = row.Add(text[:len(text)-len(value)]).MarkField(field, value)
	default:
		row = row.Add(text)
	}
	if breaks != "" {
		row = row.Mark(part.Derived, breaks)
	}
	if !strings.HasSuffix(ending, "\n") {
		row = row.Add(" [no newline]")
	}
	return row.Add(strings.TrimSuffix(ending, "\n"))
}
