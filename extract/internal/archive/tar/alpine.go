package tar

import (
	"crypto/sha1" // the format's choice; it is checked, not trusted
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const alpineChecksum = "APK-TOOLS.checksum.SHA1"

// verifyAlpineChecksum checks the pax record in which Alpine keeps the hash of a file's content or
// of a link's target, so that it folds only if it is right.
func (m *member) verifyAlpineChecksum(archive part.Blob) error {
	i := slices.IndexFunc(m.Extra, func(a listing.Attribute) bool { return a.Name == alpineChecksum })
	if i < 0 || m.HardLink {
		return nil
	}
	content := part.Window(archive, m.data.Off, m.data.Len)
	if m.Mode.Type() == listing.Symlink {
		content = part.FromBytes([]byte(m.Link))
	}
	hash := sha1.New()
	err := part.Copy(hash, content)
	if m.Extra[i].Role = part.BadChecksum; m.Extra[i].Value == fmt.Sprintf(`"%x"`, hash.Sum(nil)) {
		m.Extra[i].Role = part.Derived
	}
	return err
}
