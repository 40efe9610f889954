// Package pkix opens X.509 certificates and revocation lists, and PKCS #7 signatures, in DER or PEM.
// What differs is blamed on a signature only where the file is one. A certificate that a package
// ships decides whom its user trusts, so it is content.
package pkix

import (
	"bytes"
	"encoding/pem"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// DER is a certificate, a revocation list or a PKCS #7 message in binary form.
var DER = part.Format{
	Name:    "der",
	Summary: "X.509 certificate or PKCS #7 signature: the ASN.1 tree",
	Sniff:   sniffDER,
	Open:    openDER,
}

// PEM is text that starts with such a structure in base 64.
var PEM = part.Format{
	Name:    "pem",
	Summary: "X.509 certificates or PKCS #7 signatures in PEM: the ASN.1 tree of each",
	Sniff:   func(head []byte, _ part.Blob) bool { return beginsBlock(head) },
	Open:    openPEM,
	Textual: true,
}

// pkcs7Arc is the encoding of an object identifier one below 1.2.840.113549.1.7.
const pkcs7Arc = "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07"

func sniffDER(head []byte, blob part.Blob) bool {
	if len(head) < 32 || head[0] != sequence {
		return false
	}
	c := cursor.Big(head)
	_, size := readHeader(c)
	if bytes.HasPrefix(head[c.Pos():], []byte(pkcs7Arc)) {
		return true
	}
	// What is signed, an algorithm, and a bit string.
	if int64(c.Pos()+size) != blob.Size() {
		return false
	}
	off := int64(c.Pos())
	for _, want := range [...]int{sequence, sequence, bitString} {
		header, err := part.Read(blob, off, 6)
		c = cursor.Big(header)
		tag, size := readHeader(c)
		if err != nil || tag != want || size < 0 {
			return false
		}
		off += int64(c.Pos() + size)
	}
	return off == blob.Size()
}

func openDER(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Big(data)
	if skip(c, 0); !c.OK() {
		return nil, c.Err()
	}
	extents := []part.Extent{c.Since(0)}
	role := roleOf(data, env)
	return &part.Opened{Parts: []part.Part{{Key: "ASN.1", Role: role, Shows: extents, Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
		writeValue(s, cursor.Big(data), role)
		return nil
	})}}}, nil
}

// roleOf is Signature for a value that its container calls one, or that can be nothing else.
func roleOf(der []byte, env part.Env) part.Role {
	if env.Role() == part.Signature || isDetachedSignature(cursor.Big(der)) {
		return part.Signature
	}
	return part.Content
}

// isDetachedSignature recognises SignedData (RFC 5652, 5.1) that has a signer and no content of its
// own. Without a signer it is a bundle of certificates.
func isDetachedSignature(c *cursor.Cursor) bool {
	const signedData = pkcs7Arc + "\x02"
	const content, fewestFields = 2, 4
	info := elements(c)
	if len(info) != 2 || string(info[0].Bytes(len(signedData))) != signedData {
		return false
	}
	explicit := elements(info[1])
	if len(explicit) != 1 {
		return false
	}
	fields := elements(explicit[0])
	if len(fields) < fewestFields {
		return false
	}
	signers := fields[len(fields)-1]
	return len(elements(fields[content])) == 1 && len(elements(signers)) > 0 && c.OK()
}

func beginsBlock(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte("-----BEGIN "))
	kind, _, _ := bytes.Cut(rest[:min(len(rest), 32)], []byte("-----"))
	switch string(kind) {
	case "CERTIFICATE", "X509 CRL", "PKCS7", "CMS":
		return ok
	}
	return false
}

func openPEM(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	return &part.Opened{Parts: []part.Part{{Key: "PEM", Shows: part.Whole(blob), Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
		for rest := data; len(rest) > 0; {
			line, after, ended := bytes.Cut(rest, []byte("\n"))
			s.Add(string(line))
			if der, size := canonicalBlock(rest, bytes.HasSuffix(line, []byte("\r"))); der != nil {
				s.Nest(func() { writeValue(s, cursor.Big(der), roleOf(der, env)) })
				after = rest[size:]
			} else if !ended {
				s.Add("(no newline at the end)")
			}
			rest = after
		}
		return nil
	})}}}, nil
}

// canonicalBlock decodes the block that text starts with, if that is exactly what an encoder
// writes for one ASN.1 value. Any other stays text.
func canonicalBlock(text []byte, crlf bool) (der []byte, size int) {
	if !beginsBlock(text) {
		return nil, 0
	}
	if next := bytes.Index(text[1:], []byte("-----BEGIN ")); next >= 0 {
		text = text[:next+1]
	}
	block, _ := pem.Decode(text)
	if block == nil || len(block.Headers) > 0 {
		return nil, 0
	}
	canonical, c := pem.EncodeToMemory(block), cursor.Big(block.Bytes)
	if crlf {
		canonical = bytes.ReplaceAll(canonical, []byte("\n"), []byte("\r\n"))
	}
	if skip(c, 0); !c.OK() || c.More() || !bytes.HasPrefix(text, canonical) {
		return nil, 0
	}
	return block.Bytes, len(canonical)
}
