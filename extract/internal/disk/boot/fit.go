package boot

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"hash/crc32"
	"path"
	"strings"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// longestValue is the size past which a property is compared as a file.
const longestValue = 4096

var algorithms = map[string]func() hash.Hash{
	"crc32": func() hash.Hash { return crc32.NewIEEE() },
	"md5":   md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
}

func isImage(node string) bool { return path.Dir(node) == "/images" }

func (t *deviceTree) isMember(it item) bool {
	return it.value.Len > longestValue || it.name == "data" && isImage(it.node)
}

// small returns a short property of a node under /images, or nil.
func (t *deviceTree) small(node, name string) []byte {
	at, ok := t.byPath[[2]string{node, name}]
	if !ok || at.Len > maxName {
		return nil
	}
	value, _ := part.Read(t.blob, at.Off, at.Len) // the range has been checked
	return value
}

// findImages returns the long properties, and the images that a FIT keeps after its tree.
func (t *deviceTree) findImages() (members []part.Part) {
	t.images = map[string]part.Extent{}
	var external int64
	for _, it := range t.items {
		at, key := it.value, path.Join(it.node, it.name)
		if it.name == "data-size" && isImage(it.node) {
			at, key = part.Clip(t.externalData(it.node), t.blob.Size()), path.Join(it.node, "data")
			if external += at.Len; external > t.blob.Size() { // images overlap
				continue
			}
		} else if !t.isMember(it) {
			continue
		}
		if path.Base(key) == "data" {
			t.images[it.node] = at
		}
		members = append(members, member(key, t.blob, at))
	}
	return members
}

func (t *deviceTree) externalData(node string) part.Extent {
	number := func(name string) int64 { return int64(header.Uint(t.small(node, name), be)) }
	if t.small(node, "data-position") != nil {
		return part.Extent{Off: number("data-position"), Len: number("data-size")}
	}
	return part.Extent{Off: align4(t.header.Int("total size")) + number("data-offset"), Len: number("data-size")}
}

func (t *deviceTree) roleOf(it item, value []byte) part.Role {
	kind := path.Base(it.node)
	switch {
	case isImage(it.node) && (it.name == "data-size" || it.name == "data-offset" || it.name == "data-position"):
		return part.Derived
	case strings.HasPrefix(kind, "signature") && (it.name == "value" || strings.HasPrefix(it.name, "hashed-")):
		return part.Signature
	case it.name == "signer-version":
		return part.Producer
	case strings.HasPrefix(kind, "hash") && it.name == "value":
		return t.checkHash(it.node, value)
	case strings.HasPrefix(valueText(value), `"`):
		return part.Plain
	}
	return part.Content
}

func (t *deviceTree) checkHash(node string, value []byte) part.Role {
	data, found := t.images[path.Dir(node)]
	algorithm := algorithms[strings.TrimSuffix(string(t.small(node, "algo")), "\x00")]
	if !found || algorithm == nil {
		return part.Content
	}
	sum := algorithm()
	err := part.Copy(sum, part.Window(t.blob, data.Off, data.Len))
	return header.Checked(err == nil && bytes.Equal(sum.Sum(nil), value))
}
