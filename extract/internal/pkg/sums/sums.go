// Package sums opens lists of checksums, as md5sum and sha256sum write them, and makes the rows of
// any text in which lines make claims about other files.
package sums

import (
	"bytes"
	"crypto"
	"strings"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Format is a checksum list.
var Format = part.Format{
	Name:    "checksums",
	Summary: "checksum lists (md5sums, SHA256SUMS): each line, checked against its file",
	Textual: true,
	Sniff:   sniff,
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		// These hashes have the lengths of SHA-2's, and only the list's name tells them apart.
		name := strings.ToLower(env.Name())
		known := !strings.Contains(name, "b2sum") && !strings.Contains(name, "b3sum") && !strings.Contains(name, "blake")
		return &part.Opened{Parts: []part.Part{View("", blob, func(line string) part.Row { return row(line, known) })}}, nil
	},
}

const byteOrderMark = "\ufeff"

// sniff accepts text whose first lines, apart from blank ones and comments, are all checksums.
func sniff(head []byte, blob part.Blob) bool {
	if int64(len(head)) < blob.Size() {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	found := false
	for line := range bytes.Lines(bytes.TrimPrefix(head, []byte(byteOrderMark))) {
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		if _, found = parse(string(line)); !found {
			return false
		}
	}
	return found && bytes.IndexByte(head, 0) < 0
}

// An entry is a line cut into pieces. The digest comes first, or last in the tagged form.
type entry struct {
	lead, digest, between, name string
	hash                        crypto.Hash
	tagged                      bool
}

var tags = map[string]crypto.Hash{
	"MD5": crypto.MD5, "SHA1": crypto.SHA1, "SHA224": crypto.SHA224,
	"SHA256": crypto.SHA256, "SHA384": crypto.SHA384, "SHA512": crypto.SHA512,
}

// parse reads "DIGEST  NAME", "DIGEST *NAME" or "TAG (NAME) = DIGEST". A leading backslash says
// that the name has escapes.
func parse(line string) (e entry, ok bool) {
	body := strings.TrimPrefix(line, `\`)
	first, rest, _ := strings.Cut(body, " ")
	if hash, tagged := tags[first]; tagged && strings.HasPrefix(rest, "(") {
		end := strings.LastIndex(rest, ") = ")
		if end < 0 {
			return e, false
		}
		e = entry{line[:len(line)-len(rest)+1], rest[end+4:], ") = ", rest[1:end], hash, true}
		return e, HashOf(e.digest) == hash
	}
	if len(rest) < 2 || rest[0] != ' ' && rest[0] != '*' {
		return e, false
	}
	e = entry{line[:len(line)-len(body)], first, " " + rest[:1], rest[1:], HashOf(first), false}
	return e, e.hash != 0
}

// HashOf returns the usual hash whose digests in hex have this length, or 0.
func HashOf(digest string) crypto.Hash {
	if strings.TrimLeft(digest, "0123456789abcdefABCDEF") == "" {
		for _, hash := range [...]crypto.Hash{crypto.MD5, crypto.SHA1, crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512} {
			if len(digest) == 2*hash.Size() {
				return hash
			}
		}
	}
	return 0
}

func row(line string, known bool) part.Row {
	e, ok := parse(line)
	if !ok {
		return part.Row{Text: line}
	}
	file := e.name
	if strings.HasPrefix(e.lead, `\`) {
		file = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(file)
	}
	digest := Digest(file, e.digest)
	if !known {
		digest.Claim = nil
	}
	r := About(file).Add(e.lead)
	if e.tagged {
		return AddName(r, e.name).Add(e.between).MarkField(digest, e.digest)
	}
	return AddName(r.MarkField(digest, e.digest).Add(e.between), e.name)
}

// About starts a row about the named file. Like the file list, it pairs names made from build IDs.
func About(name string) part.Row {
	key := listing.Key(name)
	if family := listing.Family(key); family != "" {
		key = family
	}
	return part.Keyed(key)
}

// AddName appends a file's name.
func AddName(r part.Row, name string) part.Row {
	if listing.Family(name) != "" {
		return r.Mark(part.BuildID, name)
	}
	return r.Add(name)
}

// Digest is the field that claims a digest for the named file. It claims nothing if the digest is
// not that of a known hash.
func Digest(name, digest string) part.Field {
	hash := HashOf(digest)
	if hash == 0 {
		return part.Field{Role: part.Content}
	}
	return part.Field{Role: part.Digest, Claim: &part.Claim{File: listing.Key(name), Hash: hash, Hex: strings.ToLower(digest)}}
}
