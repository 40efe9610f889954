package batch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// largestList bounds the files that are searched for the names of others.
const largestList = 4 << 20

// stamp returns a value that changes when anything at the paths does: in a folder, or among the
// files that a .changes file or another list names. It reads metadata, not content.
func stamp(paths ...string) string {
	sum := sha256.New()
	for _, path := range paths {
		stampPath(sum, path, map[string]bool{})
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func stampPath(w hash.Hash, path string, seen map[string]bool) {
	if seen[path] {
		return
	}
	seen[path] = true
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	stampFile(w, path, info, true)
	switch {
	case info.IsDir():
		_ = filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil {
				info, err = entry.Info()
			}
			if err == nil {
				stampFile(w, path, info, false)
			}
			return nil // the comparison reports what cannot be read
		})
	case info.Mode().IsRegular() && info.Size() <= largestList:
		for _, name := range listedNames(path) {
			if sibling := filepath.Join(filepath.Dir(path), name); !isFolder(sibling) {
				stampPath(w, sibling, seen)
			}
		}
	}
}

func stampFile(w hash.Hash, path string, info fs.FileInfo, followLink bool) {
	w.Write(fmt.Appendln(nil, path, info.Size(), info.ModTime().UnixNano(), changeTime(path, followLink)))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// listedNames returns what may be a file's name in each line of a text that starts with a checksum
// ("HEX NAME", "HEX SIZE NAME") or ends with one ("SHA256 (NAME) = HEX").
func listedNames(path string) (names []string) {
	text, _ := os.ReadFile(path)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	isChecksum := func(word string) bool { return len(word) >= 32 && strings.Trim(word, "0123456789abcdefABCDEF") == "" }
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		switch last := len(words) - 1; {
		case last > 0 && isChecksum(words[0]):
			names = append(names, words[last], strings.TrimPrefix(strings.Join(words[1:], " "), "*"))
		case last > 2 && isChecksum(words[last]):
			names = append(names, strings.Trim(strings.Join(words[1:last-1], " "), "()"))
		}
	}
	return names
}
