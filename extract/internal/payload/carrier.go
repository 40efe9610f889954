package payload

import (
	"bytes"
	"unicode/utf8"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Carrier is any file that no other format opens and that holds payloads. The engine compares the
// bytes around them.
var Carrier = part.Format{
	Name:    "carrier",
	Summary: "scripts and unknown files that hold archives, compressed streams or programs: each payload, and the rest",
	Kind:    part.Searched,
	Textual: true,
	Sniff: func(head []byte, blob part.Blob) bool {
		return (isScript(head) || !isText(head)) && holdsPayload(blob)
	},
	Open: openCarrier,
}

// carrierReach is how far into an unknown file its first payload may start. It keeps the search
// from doubling the time that a huge opaque file takes.
const carrierReach = 128 << 20

// holdsPayload does not count the blob itself, whose own format has refused it.
func holdsPayload(blob part.Blob) bool {
	first := newSearch(blob, limits.Default).run(1, carrierReach)
	return len(first) > 0 && (first[0].Len < blob.Size() || first[0].kind.suffix == zlibSuffix)
}

func isScript(head []byte) bool { return bytes.HasPrefix(head, []byte("#!")) }

// isText allows for a head that ends inside a character.
func isText(head []byte) bool {
	whole := bytes.TrimRight(head, string(utf8.RuneError))
	return bytes.IndexByte(head, 0) < 0 && utf8.Valid(whole)
}

func openCarrier(blob part.Blob, env part.Env) (*part.Opened, error) {
	host := Host{Blob: blob, Limits: env.Limits()}
	host.Search("", part.Extent{Len: blob.Size()})
	return &part.Opened{Parts: append(scriptView(blob, host.Payloads, env), host.Parts...), Payloads: host.Payloads}, nil
}
