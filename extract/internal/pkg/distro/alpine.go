// Package distro opens what Alpine, Arch and RubyGems packages add to tar and gzip: their layout,
// metadata and checksums.
package distro

import (
	"bytes"
	"errors"

	"bindiff/extract/internal/codec/compress"
	"bindiff/internal/part"
)

// Alpine is version 2 of Alpine's .apk: gzip members that hold the signature, the control files and
// the data, each a piece of one tar archive. The control files hold the hash of the last member.
var Alpine = part.Format{
	Name:    "alpine",
	Summary: "Alpine packages (.apk): signature, control files, data",
	Sniff: func(head []byte, blob part.Blob) bool {
		if compress.Sniff(head) != compress.Gzip || segmentName(part.FromBytes(head)) == alpineData {
			return false
		}
		return segmentEnd(blob) > 0
	},
	Open: openAlpine,
}

const (
	alpineSignature = "signature.tar.gz"
	alpineControl   = "control.tar.gz"
	alpineData      = "data.tar.gz"
	// largestControl is far above the size of any package's scripts.
	largestControl = 4 << 20
)

func openAlpine(blob part.Blob, _ part.Env) (*part.Opened, error) {
	opened := new(part.Opened)
	for off := int64(0); off < blob.Size(); {
		rest := part.Window(blob, off, blob.Size())
		name, size := segmentName(rest), int64(0)
		if name != alpineData && len(opened.Parts) < 8 {
			size = segmentEnd(rest)
		}
		if size == 0 {
			name, size = alpineData, rest.Size()
		}
		segment := part.Part{Key: name, Reads: part.Span(off, size), Shows: part.Span(off, size), Member: part.Stored(part.Window(rest, 0, size))}
		if name == alpineSignature {
			segment.Role = part.Signature
		}
		opened.Parts, off = append(opened.Parts, segment), off+size
	}
	return opened, nil
}

// segmentName tells a segment by the name in its first tar header, which may be a pax header's.
func segmentName(segment part.Blob) string {
	start := prefix{limit: 100}
	_, _ = compress.GzipMember(&start, segment) // it is stopped early
	switch {
	case bytes.Contains(start.data, []byte(".SIGN.")):
		return alpineSignature
	case bytes.Contains(start.data, []byte(".PKGINFO\x00")):
		return alpineControl
	}
	return alpineData
}

// segmentEnd is the size of the first gzip member, if that is small and another follows it, or 0.
func segmentEnd(blob part.Blob) int64 {
	end, err := compress.GzipMember(&prefix{limit: largestControl}, blob)
	if err != nil {
		return 0
	}
	if next, _ := part.Read(blob, end, 3); compress.Sniff(next) != compress.Gzip {
		return 0
	}
	return end
}

// A prefix keeps the first bytes written to it, and refuses more.
type prefix struct {
	data  []byte
	limit int
}

var errEnough = errors.New("enough has been read")

func (p *prefix) Write(data []byte) (int, error) {
	n := min(len(data), p.limit-len(p.data))
	if p.data = append(p.data, data[:n]...); n < len(data) {
		return n, errEnough
	}
	return n, nil
}
