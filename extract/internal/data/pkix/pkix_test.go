package pkix

import (
	"bytes"
	"encoding/pem"
	"slices"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, DER, PEM) }

func TestTrees(t *testing.T) {
	parttest.Show(t, DER, parttest.Side(t, DER, "key", 0)).Expect(t, "ASN.1", "1.2.840.113549.1.9.5 signingTime\n", `UTF8String "sample"`)
	text := parttest.Side(t, PEM, "key", 0)
	for _, ending := range []string{"\n", "\r\n"} {
		bundle := bytes.ReplaceAll(slices.Concat(text, []byte("# note\n"), text), []byte("\n"), []byte(ending))
		parttest.Show(t, PEM, bundle).Expect(t, "PEM", "2.5.4.3 commonName\n", "# note"+ending+"-----BEGIN CERTIFICATE-----"+ending+"  SEQUENCE\n")
	}
	block, _ := pem.Decode(text)
	parttest.Show(t, DER, block.Bytes).Expect(t, "ASN.1", "UTCTime")
}

func TestIndefiniteLengths(t *testing.T) {
	message := "\x30\x80" + pkcs7Arc + "\x01\xa0\x80\x04\x81\x10" + "0123456789abcdef" + "\x00\x00\x00\x00"
	parttest.Show(t, DER, []byte(message)).Expect(t, "ASN.1", "  [0] (header a080)\n    OCTET STRING (header 048110) 3031")
}

func TestRewrappedBlockStaysText(t *testing.T) {
	text := parttest.Side(t, PEM, "key", 0)
	text = slices.Insert(text, 40, '\n')
	if got := parttest.Show(t, PEM, text).Bodies["PEM"]; got != string(text) {
		t.Errorf("shown as\n%s", got)
	}
}

func TestOnlyASignatureIsOne(t *testing.T) {
	certificate, _ := pem.Decode(parttest.Side(t, PEM, "key", 0))
	const noSigners = "\x30\x23" + pkcs7Arc + "\x02\xa0\x16\x30\x14\x02\x01\x01\x31\x00\x30\x0b" + pkcs7Arc + "\x01\x31\x00"
	for name, c := range map[string]struct {
		data         []byte
		parent, want part.Role
	}{
		"a detached signature":         {parttest.Side(t, DER, "key", 0), part.Plain, part.Signature},
		"a certificate":                {certificate.Bytes, part.Plain, part.Content},
		"a certificate in a signature": {certificate.Bytes, part.Signature, part.Signature},
		"a bundle that nobody signed":  {[]byte(noSigners), part.Plain, part.Content},
	} {
		env := parttest.NewEnv(t, "input")
		env.ParentRole = c.parent
		if d := parttest.Open(t, DER, c.data, env); d.Err != nil || d.Opened.Parts[0].Role != c.want {
			t.Errorf("%s is not in role %d: %v", name, c.want, d.Err)
		}
	}
}
