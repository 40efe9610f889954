package pkix

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// keyStores are the endings of files that hold keys in a form that is not read here.
var keyStores = []string{".jks", ".keystore", ".p12", ".pfx", ".kbx", "cacerts", "keyring.gpg"}

var (
	credentialEndings = slices.Concat(keyStores, []string{
		".pem", ".crt", ".cer", ".der", ".key", ".pub", ".asc", ".gpg", "authorized_keys", "id_rsa", "id_ecdsa", "id_ed25519",
	})
	sshKey       = regexp.MustCompile(`(?m)(?:^| )((?:sk-)?(?:ssh|ecdsa)-\S+) (AAAA\S+)`)
	armouredKeys = regexp.MustCompile(`(?s)-----BEGIN PGP (PUBLIC|PRIVATE) KEY BLOCK-----.*?-----END`)
)

func endsInAny(name string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// NamesCredentials reports whether a file's name is usual for certificates or keys.
func NamesCredentials(name string) bool { return endsInAny(name, credentialEndings) }

// StartsCredentials reports whether a file's first bytes may hold a certificate or key.
func StartsCredentials(head []byte) bool {
	return bytes.Contains(head, []byte("-----BEGIN ")) || bytes.HasPrefix(head, []byte("ssh-")) || bytes.HasPrefix(head, []byte{sequence, 0x82})
}

// Credentials returns the certificates and keys in a file: in PEM or DER, for SSH or for OpenPGP.
// Of a signature, it returns the certificates that come with it.
func Credentials(name string, content []byte) (traits []part.Trait) {
	add := func(title string, data []byte) {
		traits = append(traits, part.Trait{Kind: part.Credential, Name: title, Value: fmt.Sprintf("SHA-256 %.6x", sha256.Sum256(data))})
	}
	if subject, ok := subjectOf(content); ok {
		add("certificate of "+subject, content)
	} else if endsInAny(name, keyStores) || startsPGPKey(content) && path.Ext(name) == ".gpg" {
		add("key store", content)
	}
	for _, der := range signersOf(content) {
		if subject, ok := subjectOf(der.FullBytes); ok {
			add("signing certificate of "+subject, der.FullBytes)
		}
	}
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if subject, ok := subjectOf(block.Bytes); ok {
			add("certificate of "+subject, block.Bytes)
		} else if strings.HasSuffix(block.Type, " KEY") {
			add(strings.ToLower(block.Type), block.Bytes)
		}
	}
	for _, found := range armouredKeys.FindAllSubmatch(content, -1) {
		add("OpenPGP "+strings.ToLower(string(found[1]))+" key", bytes.Join(bytes.Fields(found[0]), nil))
	}
	for _, found := range sshKey.FindAllSubmatch(content, -1) {
		add(string(found[1])+" key", found[2])
	}
	return traits
}

// startsPGPKey reports whether data starts with a public-key packet (RFC 9580, section 4.2).
func startsPGPKey(data []byte) bool {
	const legacyTag, lengthBits, tag = 0x98, 0x03, 0xc6
	return len(data) > 0 && (data[0]&^lengthBits == legacyTag || data[0] == tag)
}

// signersOf returns the certificates in a PKCS #7 signature (RFC 2315, section 9.1).
func signersOf(der []byte) []asn1.RawValue {
	var message struct {
		Type   asn1.ObjectIdentifier
		Signed struct {
			Version, Algorithms, Content asn1.RawValue
			Certificates                 []asn1.RawValue `asn1:"optional,tag:0"`
		} `asn1:"explicit,tag:0"`
	}
	_, _ = asn1.Unmarshal(der, &message) // anything else has none
	return message.Signed.Certificates
}

// subjectOf returns whom an X.509 certificate is for (RFC 5280, section 4.1).
func subjectOf(der []byte) (string, bool) {
	var certificate struct {
		Signed struct {
			Version                             int `asn1:"optional,explicit,tag:0"`
			Serial, Algorithm, Issuer, Validity asn1.RawValue
			Subject                             pkix.RDNSequence
			Key                                 asn1.RawValue
		}
		Algorithm asn1.RawValue
		Signature asn1.BitString
	}
	if _, err := asn1.Unmarshal(der, &certificate); err != nil {
		return "", false
	}
	var name pkix.Name
	name.FillFromRDNSequence(&certificate.Signed.Subject)
	return cmp.Or(name.CommonName, name.String(), "no one"), true
}
