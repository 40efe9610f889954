package diff_test

import (
	"testing"

	"bindiff/diff"
	"bindiff/extract"
	"bindiff/internal/parttest"
)

func TestContentHash(t *testing.T) {
	for name, want := range map[string]string{
		"dist/chunk-4F2AQZ7M.js": "4F2AQZ7M", "assets/index-Bx_3d-9k.css": "Bx_3d-9k", "main.0f3a9c1d.chunk.js.map": "0f3a9c1d",
		"0123456789abcdef0123.png": "0123456789abcdef0123", "vendor-react-DiwrgTda.js.gz": "DiwrgTda",
		"lib-checkout.js": "", "app-Settings.js": "", "app-20231114.js": "", "tool-4F2AQZ7M.c": "", "jquery-3.7.1.js": "",
	} {
		if got := extract.ContentHash(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestHashedNamesFollowTheirContent(t *testing.T) {
	parttest.NeedTool(t, "tar")
	// The page names the entry, which names a chunk. The chunk's new name sorts behind an unchanged one.
	const site = `
site() { # SIDE DATE CHUNK ENTRY
  mkdir -p $1/dist/assets && cd $1/dist
  echo "export const built = '$2', answer = ${ANSWER:-42};" >assets/chunk-$3.js
  echo 'export const same = 1;' >assets/chunk-MMMM2222.js
  echo "import('./chunk-${REF:-$3}.js'); const hashes = {7: '$3'};" >assets/main-$4.js
  echo "<script src=assets/main-$4.js></script>" >index.html
  cd .. && find dist -exec touch -d @0 {} + && tar --sort=name -cf dist.tar dist && cd ..
}
site a 2023-11-14T22:13:20Z AAAA2222 Bx_3d-9k
`
	for name, c := range map[string]struct{ right, causes string }{
		"a date":                  {"site b 2024-12-19T00:24:51Z ZZZZ7777 Cq-81xYw", "timestamp"},
		"an edit beside the date": {"ANSWER=43 site b 2024-12-19T00:24:51Z ZZZZ7777 Cq-81xYw", "content timestamp"},
		"another import":          {"REF=MMMM2222 site b 2024-12-19T00:24:51Z ZZZZ7777 Cq-81xYw", "content timestamp"},
		"names alone":             {"site b 2023-11-14T22:13:20Z ZZZZ7777 Cq-81xYw", "file-set"},
	} {
		for _, input := range []string{"dist", "dist.tar"} {
			t.Run(name+" in "+input, func(t *testing.T) {
				expect(t, compareScripted(t, site+c.right, input, diff.DefaultOptions()), c.causes)
			})
		}
	}
}

func TestListsSortedByBuildIDFollowIt(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	parttest.NeedTool(t, "dpkg-deb")
	// Of three libraries one changes, and its ID moves from the start of each list to the end.
	const packages = `
build() { # SIDE DATE ID
  mkdir -p $1/p/DEBIAN && cd $1/p
  for id in $3 4444 8888; do
    text=same && [ $id = $3 ] && text="built $2"
    long=$id$id$id$id$id$id$id$id$id$id && mkdir -p usr/lib/debug/.build-id/${long:0:2}
    echo "const char *text = \"$text\";" | gcc -xc -shared -nostdlib -Wl,--build-id=0x$long -o usr/lib/debug/.build-id/${long:0:2}/${long:2}.debug -
    echo $long
  done >../ids
  printf 'Package: p-dbgsym\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\nBuild-Ids: %s\n' "$(sort ../ids | xargs)" >DEBIAN/control
  find usr -type f | sort | xargs md5sum >DEBIAN/md5sums
  cd .. && SOURCE_DATE_EPOCH=1 dpkg-deb -Zgzip --root-owner-group -b p p.deb >/dev/null && cd ..
}
build a 2023-11-14T22:13:20Z 1111 && build b 2024-12-19T00:24:51Z eeee`
	expect(t, compareScripted(t, packages, "p.deb", diff.DefaultOptions()), "timestamp")
}
