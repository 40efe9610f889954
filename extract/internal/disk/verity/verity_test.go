package verity

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestAgainstVeritysetup(t *testing.T) {
	parttest.NeedTool(t, "veritysetup")
	for _, hash := range []string{"sha1", "sha256", "sha512"} {
		dir := t.TempDir()
		parttest.Shell(t, dir, `seq 100000 >image; truncate -s 512K image
veritysetup format --hash `+hash+` --data-block-size 512 --hash-block-size 512 --root-hash-file root image tree`)
		read := func(name string) []byte { return parttest.ReadFile(t, filepath.Join(dir, name)) }
		image, tree, root := read("image"), read("tree"), string(read("root"))

		covers := treetest.Sound(t, Format, tree).Rows["tree"][0].Fields[0].Claim.Covers
		if !covers(part.FromBytes(image)) || !HasRoot(part.FromBytes(tree), root) {
			t.Errorf("%s: the tree does not lead from its image to its root", hash)
		}
		if covers(part.FromBytes(bytes.Replace(image, []byte("77777"), []byte("77778"), 1))) || covers(part.FromBytes(image[:1024])) {
			t.Errorf("%s: the tree covers another image", hash)
		}
		if HasRoot(part.FromBytes(tree), strings.Repeat("0", len(root))) {
			t.Errorf("%s: the tree has another root", hash)
		}
	}
}

func TestACutTree(t *testing.T) {
	treetest.Fails(t, Format, parttest.Side(t, Format, "uuid", 0)[:1024], "the hash tree runs past the end")
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }
