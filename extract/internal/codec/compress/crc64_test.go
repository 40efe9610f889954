package compress

import (
	"hash/crc64"
	"testing"
)

func TestCRC64(t *testing.T) {
	data := mixed(1000)
	for split := range data {
		var h xzCRC64Hash
		_, _ = h.Write(data[:split])
		_, _ = h.Write(data[split:])
		if want := crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)); h.crc != want {
			t.Fatalf("split at %d: got %x, want %x", split, h.crc, want)
		}
	}
}
