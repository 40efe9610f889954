// Package rpm opens RPM packages: a lead, a signature header, a header and a payload.
package rpm

import (
	"bytes"
	"cmp"
	"crypto"
	_ "crypto/md5" // the digests that packages state
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/hex"
	"fmt"
	"strings"

	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// Format is the binary or source package.
var Format = part.Format{
	Name:    "rpm",
	Summary: "RPM packages: signature header, header tags by name, file list, payload",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("\xed\xab\xee\xdb")) },
	Open:    open,
}

var leadLayout = h.Big(
	h.Bits("magic", 4), h.Number("major version", 1), h.Number("minor version", 1), h.Number("type", 2), h.Number("architecture", 2),
	h.Text("name", 66), h.Number("system", 2), h.Number("signature type", 2), h.Unused("reserved", 16))

// hashes are OpenPGP's numbers for hash functions, which RPM uses.
var hashes = map[int64]crypto.Hash{
	1: crypto.MD5, 2: crypto.SHA1, 8: crypto.SHA256, 9: crypto.SHA384, 10: crypto.SHA512, 11: crypto.SHA224, 12: crypto.SHA3_256,
}

type rpm struct {
	blob    part.Blob
	main    *tagHeader
	payload part.Extent
	decoded part.Blob // the payload, if it is a stripped one
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	lead, err := leadLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	opened := &part.Opened{Parts: []part.Part{lead.Part("lead")}}
	signature, err := readHeader(blob, lead.At.End(), env)
	if err != nil {
		return opened, fmt.Errorf("signature header: %w", err)
	}
	r := &rpm{blob: blob}
	if r.main, err = readHeader(blob, (signature.at.End()+7)&^7, env); err != nil {
		return opened, fmt.Errorf("header: %w", err)
	}
	r.payload = part.Extent{Off: r.main.at.End(), Len: blob.Size() - r.main.at.End()}
	r.main.joinDependencies()
	opened.Release, opened.Traits = r.main.release(), r.main.traits
	files := readFiles(r.main)
	opened.Parts = append(opened.Parts,
		signature.view("signature header", signatureNames, r.signatureField),
		r.main.view("header", tagNames, r.headerField),
		files.list(), files.digests())
	opened.Digests, opened.DecodedDigests = []crypto.Hash{files.hash}, []crypto.Hash{crypto.SHA256}
	if files.column("LONGFILESIZES") != nil {
		parts, err := r.strippedParts(files, env)
		opened.Parts = append(opened.Parts, parts...)
		return opened, err
	}
	payload := []part.Extent{r.payload}
	opened.Parts = append(opened.Parts, part.Part{Key: "payload", Reads: payload, Shows: payload, Member: part.Stored(part.Join(blob, payload))})
	return opened, nil
}

// verified is the field for a digest of some of the package's own bytes.
func (r *rpm) verified(hash crypto.Hash, at part.Extent, value string) part.Field {
	return digestField(hash, part.Window(r.blob, at.Off, at.Len), value)
}

func digestField(hash crypto.Hash, content part.Blob, value string) part.Field {
	if hash == 0 || content == nil {
		return part.Field{Role: part.Content}
	}
	sum := hash.New()
	err := part.Copy(sum, content)
	return part.Field{Role: h.Checked(err == nil && hex.EncodeToString(sum.Sum(nil)) == value)}
}

func (r *rpm) signatureField(name, value string) part.Field {
	switch name {
	case "SHA1":
		return r.verified(crypto.SHA1, r.main.at, value)
	case "SHA256":
		return r.verified(crypto.SHA256, r.main.at, value)
	case "SHA3_256":
		return r.verified(crypto.SHA3_256, r.main.at, value)
	case "MD5":
		return r.verified(crypto.MD5, part.Extent{Off: r.main.at.Off, Len: r.blob.Size()}, value)
	case "HEADERSIGNATURES", "SIZE", "LONGSIZE", "PAYLOADSIZE", "LONGARCHIVESIZE":
		return part.Field{Role: part.Derived}
	case "RESERVEDSPACE", "RESERVED": // what signatures have left of the room for them
		if strings.HasSuffix(value, " zeros") {
			return part.Field{Role: part.Derived}
		}
		return part.Field{Role: part.Padding}
	}
	return part.Field{Role: part.Signature, Advice: "Compare unsigned packages: rpmsign --delsign removes the signatures."}
}

func (r *rpm) headerField(name, value string) part.Field {
	const timeAdvice = "Set SOURCE_DATE_EPOCH, and define %use_source_date_epoch_as_buildtime 1."
	switch name {
	case "BUILDTIME", "CHANGELOGTIME":
		return part.Field{Role: part.Timestamp, Advice: timeAdvice}
	case "EPOCH", "VERSION", "RELEASE":
		return part.Field{Role: part.Version}
	case "BUILDHOST":
		return part.Field{Role: part.Host, Advice: "Define %_buildhost as a fixed name."}
	case "COOKIE": // the host and the time
		if host := r.main.first("BUILDHOST"); value == fmt.Sprint(host, " ", r.main.number("BUILDTIME")) {
			return part.Field{Role: part.Derived}
		}
	case "RPMVERSION", "OPTFLAGS", "PLATFORM":
		return part.Field{Role: part.Producer}
	case "PAYLOADCOMPRESSOR", "PAYLOADFLAGS":
		return part.Field{Role: part.Encoding, Advice: "Define the same %_binary_payload for both builds."}
	case "REQUIRENAME":
		if strings.HasPrefix(value, "rpmlib(PayloadIs") {
			return part.Field{Role: part.Encoding}
		}
	case "PAYLOADDIGEST":
		return r.verified(cmp.Or(hashes[r.main.number("PAYLOADDIGESTALGO")], crypto.SHA256), r.payload, value)
	case "PAYLOADSHA512":
		return r.verified(crypto.SHA512, r.payload, value)
	case "PAYLOADSHA3_256":
		return r.verified(crypto.SHA3_256, r.payload, value)
	case "PAYLOADSHA512ALT": // these are of the decompressed payload
		return digestField(crypto.SHA512, r.decoded, value)
	case "PAYLOADSHA3_256ALT":
		return digestField(crypto.SHA3_256, r.decoded, value)
	case "PAYLOADDIGESTALT":
		if r.decoded != nil {
			return digestField(crypto.SHA256, r.decoded, value)
		}
		return part.Field{Role: part.Digest, Claim: &part.Claim{Hash: crypto.SHA256, Hex: value}}
	case "SOURCEPKGID": // the digest of the source package, which is not at hand
		return part.Field{Role: part.BuildID}
	case "HEADERIMMUTABLE", "SIZE", "LONGSIZE", "ARCHIVESIZE", "LONGARCHIVESIZE", "PAYLOADSIZE", "PAYLOADSIZEALT",
		"DIRNAMES", "CLASSDICT", "DEPENDSDICT", "MIMEDICT":
		return part.Field{Role: part.Derived}
	}
	return part.Field{}
}
