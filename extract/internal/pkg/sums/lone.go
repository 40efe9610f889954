package sums

import (
	"bytes"
	"path"
	"strings"

	"bindiff/extract/internal/disk/verity"
	"bindiff/internal/part"
)

// Lone is a file that holds only a hash. Its name says of what: "app.jar.sha1" or "image.roothash".
var Lone = part.Format{
	Name:    "lone-checksum",
	Summary: "files of one hash (.sha256, .md5, .roothash), checked against what they are named after",
	Textual: true,
	Sniff: func(head []byte, blob part.Blob) bool {
		return blob.Size() <= 130 && HashOf(string(bytes.TrimRight(head, "\r\n"))) != 0
	},
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		return &part.Opened{Parts: []part.Part{View("", blob, func(line string) part.Row { return loneRow(line, env.Name()) })}}, nil
	},
}

func loneRow(digest, name string) part.Row {
	suffix := path.Ext(name)
	switch hash := HashOf(digest); {
	case hash == 0:
	case suffix == ".roothash" || suffix == ".usrhash":
		claim := &part.Claim{Hex: digest, Covers: func(tree part.Blob) bool { return verity.HasRoot(tree, digest) }}
		return part.Keyed("hash").MarkField(part.Field{Role: part.Digest, Claim: claim}, digest)
	case tags[strings.ToUpper(strings.TrimPrefix(suffix, "."))] == hash:
		return part.Keyed("hash").MarkField(Digest(strings.TrimSuffix(name, suffix), digest), digest)
	}
	return part.Row{Text: digest}
}
