package oci

import (
	"bytes"
	"crypto"
	"regexp"
	"strings"
	"sync"

	"bindiff/extract/internal/data/jsondoc"
	"bindiff/internal/part"
)

// Document is an image's index, manifest or configuration.
var Document = part.Format{
	Name:    "oci-json",
	Summary: "container image indexes, manifests and configurations: JSON, with digests checked against their blobs",
	Sniff:   sniffDocument,
	Open:    func(blob part.Blob, _ part.Env) (*part.Opened, error) { return jsondoc.Open(blob, mark), nil },
	Textual: true,
}

const (
	largestDocument = 4 << 20 // what registries accept as a manifest
	timeAdvice      = "Set SOURCE_DATE_EPOCH for BuildKit, or pass buildah --timestamp."
)

// signs are pairs of keys, each of which marks a kind of document.
var signs = [][2]string{
	{`"schemaVersion"`, `"digest"`}, {`"rootfs"`, `"diff_ids"`}, {`"Config"`, `"Layers"`}, {`"id"`, `"container_config"`},
}

func sniffDocument(head []byte, blob part.Blob) bool {
	if start := bytes.TrimLeft(head, "[ \n"); !bytes.HasPrefix(start, []byte("{")) || blob.Size() > largestDocument {
		return false
	}
	data, err := part.Read(blob, 0, blob.Size())
	for _, keys := range signs {
		if err == nil && bytes.Contains(data, []byte(keys[0])) && bytes.Contains(data, []byte(keys[1])) {
			return jsondoc.Sniff(head, blob)
		}
	}
	return false
}

// hashPattern finds the digest in a name.
var hashPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{64}(?:[0-9a-f]{64})?`) })

// claim is the field for a value that holds the digest of some blob.
func claim(value string) part.Field {
	sum, hash := hashPattern().FindString(value), crypto.SHA256
	if sum == "" {
		return part.Field{}
	}
	if len(sum) == 2*crypto.SHA512.Size() {
		hash = crypto.SHA512
	}
	return part.Field{Role: part.Digest, Claim: &part.Claim{Hash: hash, Hex: sum}}
}

func mark(path, value string) part.Field {
	switch {
	case path == ".created" || path == ".history[].created" || strings.Contains(path, "org.opencontainers.image.created"):
		return part.Field{Role: part.Timestamp, Advice: timeAdvice}
	case path == ".docker_version" || strings.Contains(path, "io.buildah.version"):
		return part.Field{Role: part.Producer}
	case path == ".container" || path == ".container_config.Hostname" || path == ".config.Hostname":
		return part.Field{Role: part.RandomID}
	case path == ".id" || path == ".parent" || strings.HasSuffix(value, "/layer.tar"): // IDs of the old layout, made from the layers
		return part.Field{Role: part.Derived}
	case strings.HasSuffix(path, ".size"):
		return part.Field{Role: part.Total}
	case strings.HasSuffix(path, ".digest") || path == ".rootfs.diff_ids[]" || path == "[].Config" || path == "[].Layers[]":
		return claim(value)
	}
	return part.Field{}
}
