//go:build !windows

package store

import (
	"errors"
	"os"
)

// createNameless returns a temporary file that goes away with its descriptor.
func createNameless() (*os.File, error) {
	file, err := os.CreateTemp("", "bindiff-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
