//go:build !linux && !darwin

package dir

import (
	"io/fs"
	"os"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const readFlags = os.O_RDONLY

func systemOf(info fs.FileInfo) system {
	mode := listing.Mode(info.Mode().Perm())
	if info.IsDir() {
		mode |= listing.Directory
	}
	return system{mode: mode}
}

func runAt(_ *os.File, _, size int64) (end int64, hole bool) { return size, false }

func attributeRows(string) ([]part.Row, error) { return nil, nil }

func openBelow(_ *os.File, _, _ string) *os.File { return nil }
