// Package zip opens zip archives and what is built on them: jars, wheels, Android packages and
// office files. Section numbers are those of PKWARE's APPNOTE.TXT.
package zip

import (
	"bytes"
	"crypto"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Format is the zip archive.
var Format = part.Format{
	Name:    "zip",
	Summary: "zip, jar, wheel, apk, .conda and office files: file list, headers, members, APK signing block",
	Sniff:   sniff,
	Open:    open,
}

var advice = listing.Advice{
	Time:  "Set the files' times from SOURCE_DATE_EPOCH and run zip -X under TZ=UTC; use jar --date, or project.build.outputTimestamp in Maven.",
	Owner: "Run zip -X, which records no owners.",
	Mode:  "Set the files' permissions before archiving; in Gradle, set filePermissions and dirPermissions.",
	Order: "Give the archiver a sorted list: find . | LC_ALL=C sort | zip -X -@ OUT; in Gradle, set reproducibleFileOrder.",
}

// prefixes start the files that have an archive after something else: a launcher script, a Java
// module, a Chrome extension, the mark of a split archive that has come out as one piece (8.5.4).
var prefixes = []string{"#!", "JM\x01\x00", "Cr24", descriptorMagic + localMagic, "PK00" + localMagic}

func sniff(head []byte, blob part.Blob) bool {
	if bytes.HasPrefix(head, []byte(localMagic)) || bytes.HasPrefix(head, []byte(endMagic)) {
		return true
	}
	for _, prefix := range prefixes {
		if bytes.HasPrefix(head, []byte(prefix)) {
			_, err := findDirectory(blob)
			return err == nil
		}
	}
	return false
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	dir, err := findDirectory(blob)
	if err != nil {
		return nil, err
	}
	a := &archive{blob: blob, dir: dir}
	err = a.readEntries(env.Limits())
	a.locateEntries()
	if err := a.checkExpansion(env); err != nil {
		return nil, err
	}

	a.isAndroid = slices.ContainsFunc(a.entries, func(e entry) bool { return string(e.record.name()) == "AndroidManifest.xml" })
	list := listing.View(len(a.entries), a.listed, advice)
	list.Command = "zipinfo {}"
	list.Shows = a.headerExtents()
	opened := &part.Opened{
		Parts:   []part.Part{list, dir.view(err == nil && dir.count == int64(len(a.entries)))},
		More:    len(a.entries),
		MoreAt:  a.member,
		Archive: true,
		Notes:   a.notes(),
		Packer:  a.packer(env),
	}
	if a.start > 0 && err == nil {
		prefix := part.Span(0, a.start)
		opened.Parts = append(opened.Parts, part.Part{
			Key: "data before the archive", Reads: prefix, Shows: prefix, Member: part.Stored(part.Join(blob, prefix)),
		})
	}
	if block, ok := signingBlock(blob, dir.at.Off); ok {
		opened.Parts = append(opened.Parts, block)
	}
	if a.conda {
		opened.Digests = []crypto.Hash{crypto.SHA256}
	}
	return opened, err
}

// checkExpansion refuses at once, not member by member, an archive of next to nothing but runs that
// declares more than it may decode.
func (a *archive) checkExpansion(d part.Decoder) error {
	const ordinaryRatio = 100
	var total int64
	for i := range a.entries {
		if e := &a.entries[i]; e.state == located {
			total += min(e.size, math.MaxInt64-total)
		}
	}
	if len(a.entries) < 2 || total/ordinaryRatio < a.blob.Size() {
		return nil
	}
	_, err := d.Decode(total, func(io.Writer) error { return nil })
	return err
}

func (a *archive) notes() []string {
	var encrypted, unsupported, overlapping int
	for i := range a.entries {
		if a.entries[i].record.flags()&flagEncrypted != 0 {
			encrypted++
		} else if !a.entries[i].decodable() {
			unsupported++
		}
		if a.entries[i].state == overlaps {
			overlapping++
		}
	}
	var notes []string
	if encrypted > 0 {
		notes = append(notes, fmt.Sprintf("encrypted members are compared as bytes (%d of %d)", encrypted, len(a.entries)))
	}
	if unsupported > 0 {
		notes = append(notes, fmt.Sprintf("members with an unsupported compression method are compared as bytes (%d of %d)", unsupported, len(a.entries)))
	}
	if overlapping > 0 {
		notes = append(notes, fmt.Sprintf("members that overlap others are not opened (%d of %d)", overlapping, len(a.entries)))
	}
	return notes
}

// isSignature reports whether a name is reserved for signatures in a jar, a NuGet package, a wheel
// or an Android package.
func isSignature(name string) bool {
	folder, file := path.Split(name)
	switch {
	case folder == "META-INF/":
		switch strings.ToUpper(path.Ext(file)) {
		case ".SF", ".RSA", ".DSA", ".EC":
			return true
		}
		return strings.HasPrefix(file, "SIG-")
	case strings.HasSuffix(folder, ".dist-info/"):
		return file == "RECORD.jws" || file == "RECORD.p7s"
	}
	return name == ".signature.p7s" || name == "stamp-cert-sha256"
}
