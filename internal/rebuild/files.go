package rebuild

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

func copyFile(from, to string, mode fs.FileMode, modified time.Time) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	duplicate, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Close(), setModeAndTime(to, mode, modified))
}

func setModeAndTime(path string, mode fs.FileMode, modified time.Time) error {
	return errors.Join(os.Chmod(path, mode), os.Chtimes(path, modified, modified))
}

// removeTree also removes folders that a build made read-only, as Go does with its modules.
func removeTree(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what still fails
		}
		return nil
	})
	return os.RemoveAll(top)
}
