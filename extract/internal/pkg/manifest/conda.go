package manifest

import (
	"bytes"

	"bindiff/extract/internal/data/jsondoc"
	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// CondaPaths is a conda package's list of its files.
var CondaPaths = part.Format{
	Name:    "conda-paths",
	Summary: "conda's paths.json: JSON, with each digest checked against the package's files",
	Sniff: func(head []byte, blob part.Blob) bool {
		start := head[:min(len(head), 256)]
		return bytes.Contains(start, []byte(`"paths"`)) && bytes.Contains(start, []byte(`"_path"`)) && jsondoc.Sniff(head, blob)
	},
	Open:    func(blob part.Blob, _ part.Env) (*part.Opened, error) { return jsondoc.Open(blob, markPath), nil },
	Textual: true,
}

func markPath(path, value string) part.Field {
	switch path {
	case ".paths[].sha256":
		field := sums.Digest("", value)
		if field.Claim != nil {
			field.Claim.File = ""
		}
		return field
	case ".paths[].size_in_bytes":
		return part.Field{Role: part.Total}
	}
	return part.Field{}
}
