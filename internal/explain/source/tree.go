package source

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

const (
	largestFile = 16 << 20 // larger files are data
	longestLine = 2000     // longer lines are minified, and are taken as empty
	cacheSize   = 32 << 20 // bytes of text that are held at one time
)

// A tree is an index of the text files in a folder. It remembers which words each file may hold,
// and reads a file again when its lines are needed.
type tree struct {
	root    *os.Root
	files   []*file // sorted by path
	byPath  map[string]*file
	scripts map[string][]*file // by their last names

	holders map[string][]*file // by word
	cache   map[*file][]string
	cached  int
}

// A file is a text file in the tree.
type file struct {
	path     string
	language language
	role     role
	words    wordSet
}

// A line is a place in a file.
type line struct {
	file  *file
	index int // from 0
}

// skippedFolders hold history, patches' backups and other people's code.
var skippedFolders = []string{".git", ".hg", ".svn", ".pc", "node_modules"}

// readTree indexes what can be read. It follows no symbolic link.
func readTree(ctx context.Context, root *os.Root) (*tree, error) {
	t := &tree{root: root, byPath: map[string]*file{}, scripts: map[string][]*file{}, holders: map[string][]*file{}, cache: map[*file][]string{}}
	if err := t.list(".", parseIgnore(".", t.read(".git/info/exclude", nil))); err != nil {
		return nil, err
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 4) {
		workers.Go(func() {
			var buffer bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(t.files)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				f := t.files[i]
				if text := t.read(f.path, &buffer); len(text) > 0 {
					f.language, f.role = classify(f.path, string(text[:min(len(text), headSize)]))
					f.words = newWordSet(text)
				}
			}
		})
	}
	workers.Wait()
	t.files = slices.DeleteFunc(t.files, func(f *file) bool { return f.words == nil })
	for _, f := range t.files {
		t.byPath[f.path] = f
	}
	t.settleRoles()
	return t, ctx.Err()
}

// list adds the files below a folder. Only the folder's own failure is an error.
func (t *tree) list(folder string, rules ignoreRules) error {
	entries, err := fs.ReadDir(t.root.FS(), folder)
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" }) {
		rules = slices.Concat(rules, parseIgnore(folder, t.read(path.Join(folder, ".gitignore"), nil)))
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case rules.ignore(name, entry.IsDir()):
		case entry.IsDir() && !slices.Contains(skippedFolders, entry.Name()):
			_ = t.list(name, rules)
		case entry.Type().IsRegular():
			t.files = append(t.files, &file{path: name})
		}
	}
	return err
}

// read returns the content of a text file, or nothing for any other and for one that cannot be read.
// It is valid until the buffer, which may be nil, is used again.
func (t *tree) read(name string, buffer *bytes.Buffer) []byte {
	const sniffed = 8000                                                    // as git does
	opened, err := t.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe must not make it wait
	if err != nil {
		return nil
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil
	}
	if buffer == nil {
		buffer = new(bytes.Buffer)
	}
	buffer.Reset()
	size, err := buffer.ReadFrom(io.LimitReader(opened, sniffed))
	if err != nil || bytes.IndexByte(buffer.Bytes(), 0) >= 0 {
		return nil
	}
	if size == sniffed {
		if _, err := buffer.ReadFrom(io.LimitReader(opened, largestFile)); err != nil {
			return nil
		}
	}
	return bytes.TrimPrefix(buffer.Bytes(), []byte("\ufeff"))
}

// lines returns a file's lines, without their endings.
func (t *tree) lines(f *file) []string {
	if lines, ok := t.cache[f]; ok {
		return lines
	}
	if t.cached > cacheSize {
		clear(t.cache)
		t.cached = 0
	}
	text := string(t.read(f.path, nil))
	lines := strings.Split(text, "\n")
	for i, l := range lines {
		if lines[i] = strings.TrimSuffix(l, "\r"); len(l) > longestLine {
			lines[i] = ""
		}
	}
	const stringHeader = 16
	t.cache[f] = lines
	t.cached += len(text) + stringHeader*len(lines)
	return lines
}

// text returns a line, or "" if the file has no such line.
func (t *tree) text(l line) string {
	if lines := t.lines(l.file); 0 <= l.index && l.index < len(lines) {
		return lines[l.index]
	}
	return ""
}

// filesWith returns the files that may hold a word.
func (t *tree) filesWith(word string) []*file {
	files, known := t.holders[word]
	if !known {
		hash := hashOf(word)
		for _, f := range t.files {
			if f.words.mayHold(hash) {
				files = append(files, f)
			}
		}
		t.holders[word] = files
	}
	return files
}

// linesWith returns the lines of a file that hold a word.
func (t *tree) linesWith(f *file, word string) []line {
	if !f.words.mayHold(hashOf(word)) {
		return nil
	}
	var found []line
	for i, text := range t.lines(f) {
		if hasWord(text, word) {
			found = append(found, line{f, i})
		}
	}
	return found
}
