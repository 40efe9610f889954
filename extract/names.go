package extract

import (
	"path"
	"regexp"
	"strings"

	"bindiff/extract/internal/archive/dir"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Family returns a file's name with "*" for what is made from its content, or "" if nothing is.
// Leftover files of one family are paired with the most similar one, however little that is.
func Family(name string) string {
	if hash := ContentHash(name); hash != "" {
		at := strings.LastIndex(name, hash)
		return name[:at] + "*" + name[at+len(hash):]
	}
	return listing.Family(name)
}

// bundledName is how web bundlers name their outputs. The hash is in hex for webpack and Parcel
// (main.0f3a9c1d.chunk.js), in base 32 for esbuild (chunk-4F2AQZ7M.js), and in base 64 for Rollup
// and Vite (index-Bx_3d-9k.css).
var bundledName = regexp.MustCompile(`(?:^|[-._])([0-9a-f]{8,32}|[\w-]{8})(?:\.chunk|\.bundle|\.min|\.module)?` +
	`\.(?:[cm]?js|css|wasm|json|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|eot)(?:\.map|\.gz|\.br|\.LICENSE\.txt)*$`)

// wordOrDate is what has the shape of a hash, but was more likely chosen: "checkout", "Settings", "20231114".
var wordOrDate = regexp.MustCompile(`^(?:[A-Z]?[a-z_-]+|(?:19|20)\d{6,12})$`)

// ContentHash returns the hash of its content that a bundler put in a file's name, or "".
func ContentHash(name string) string {
	if found := bundledName.FindStringSubmatch(path.Base(name)); found != nil && !wordOrDate.MatchString(found[1]) {
		return found[1]
	}
	return ""
}

// HashedFiles returns the files with a ContentHash at any depth in a directory, keyed by their
// paths in it. It reads only names.
func HashedFiles(directory part.Blob) []part.Part {
	return dir.Find(directory, func(name string) bool { return mayHoldHash(name) && ContentHash(name) != "" })
}

// mayHoldHash spares most names of a large tree the regular expression.
func mayHoldHash(name string) bool {
	return len(name) > len("01234567.") && strings.ContainsAny(name, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}
