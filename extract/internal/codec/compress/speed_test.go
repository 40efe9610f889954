package compress

import (
	"bytes"
	"flag"
	"io"
	"testing"

	"github.com/ulikunitz/xz"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

var xzFile = flag.String("xz", "", "the .xz file that BenchmarkXZ decodes, instead of made-up data")

// BenchmarkXZ compares our decoder with the library's.
func BenchmarkXZ(b *testing.B) {
	var packed []byte
	if *xzFile != "" {
		packed = parttest.ReadFile(b, *xzFile)
	} else {
		packed = pack(b, mixed(4<<20), "xz -c in")
	}
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			var size counter
			if _, err := XZ.Decode(&size, part.FromBytes(packed), limits.Default); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(size))
		}
	})
	b.Run("ulikunitz", func(b *testing.B) {
		for b.Loop() {
			r, err := xz.NewReader(bytes.NewReader(packed))
			if err != nil {
				b.Fatal(err)
			}
			size, err := io.Copy(io.Discard, r)
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(size)
		}
	})
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
