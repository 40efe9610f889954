// Package sphinx opens Sphinx's objects.inv, version 2: four lines of text and a zlib stream.
package sphinx

import (
	"bytes"
	"errors"
	"io"

	"bindiff/extract/internal/codec"
	"bindiff/internal/part"
)

// Format is the Sphinx inventory.
var Format = part.Format{
	Name:    "sphinx-inventory",
	Summary: "Sphinx objects.inv: header and decoded entries",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte("# Sphinx inventory version 2\n"))
	},
	Open: open,
}

func open(blob part.Blob, _ part.Env) (*part.Opened, error) {
	head, err := part.Read(blob, 0, min(blob.Size(), part.HeadSize))
	if err != nil {
		return nil, err
	}
	lines := bytes.SplitN(head, []byte("\n"), 5)
	if len(lines) < 5 {
		return nil, errors.New("the header at offset 0 has fewer than four lines")
	}
	size := int64(len(head) - len(lines[4]))
	return &part.Opened{Parts: []part.Part{
		{Key: "header", Reads: part.Span(0, size), Shows: part.Span(0, size), Text: func() io.Reader { return bytes.NewReader(head[:size]) }},
		codec.ZlibMember("entries", blob, part.Extent{Off: size, Len: blob.Size() - size}),
	}}, nil
}
