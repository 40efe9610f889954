package pkix

import (
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

func TestCredentials(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"CERT.RSA", string(parttest.Side(t, DER, "key", 0)), "signing certificate of "},
		{"authorized_keys", `from="a" ssh-ed25519 AAAAC3Nz me` + "\r\n", "ssh-ed25519 key"},
		{"k.asc", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmDME\n=abcd\n-----END PGP PUBLIC KEY BLOCK-----\n", "OpenPGP public key"},
		{"k.pem", "-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----\n", "ec private key"},
		{"archive.gpg", "\x99\x02\x0d", "key store"},
		{"Release.gpg", "\x89\x02\x33", ""},
		{"file.asc", "-----BEGIN PGP SIGNATURE-----\n\niQIz\n-----END PGP SIGNATURE-----\n", ""},
	} {
		found := Credentials(test.file, []byte(test.content))
		if test.want == "" && len(found) > 0 || test.want != "" && (len(found) != 1 || !strings.HasPrefix(found[0].Name, test.want)) {
			t.Errorf("%s holds %v, not %q", test.file, found, test.want)
		}
	}
}

func FuzzCredentials(f *testing.F) {
	f.Add(parttest.Side(f, DER, "key", 0))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, trait := range Credentials("file", content) {
			if trait.Name == "" || trait.Value == "" {
				t.Errorf("%v cannot be told from others", trait)
			}
		}
	})
}
