// Package asar opens Electron's archives: four sizes, a JSON tree of the files, and their bytes.
package asar

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// Format is the asar archive.
var Format = part.Format{
	Name:    "asar",
	Summary: "Electron archives: file list and files, with their hashes verified",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) > 16 && string(head[:4]) == "\x04\x00\x00\x00" && bytes.HasPrefix(head[16:], []byte(`{"files":`))
	},
	Open: open,
}

var sizes = h.Little(h.Number("size of the next field", 4), h.Derived("header size", 4), h.Derived("padded tree size", 4), h.Derived("tree size", 4))

// A node is the JSON object of a file, a folder or a link, whose fields are taken out as they are read.
type node map[string]any

func take[T any](n node, key string) T {
	value, ok := n[key].(T)
	if ok {
		delete(n, key)
	}
	return value
}

type reader struct {
	*filesys.Tree
	blob      part.Blob
	env       part.Env
	dataStart int64
	hashes    []func() (part.Row, error)
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	header, err := sizes.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	at := part.Span(header.At.End(), header.Int("tree size"))
	text, err := part.ReadAll(part.Join(blob, at), env)
	if err != nil {
		return nil, err
	}
	var root node
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("the tree of files: %w", err)
	}
	r := &reader{Tree: filesys.NewTree(blob, env.Limits()), blob: blob, env: env, dataStart: 8 + header.Int("header size")}
	r.add("/", root)
	return r.Opened(listing.Advice{}, 1,
		header.Part("sizes"), part.Part{Key: "hashes", Rows: r.hashRows}, sheet.Encoded(env, blob, at, "order and spelling of the tree"))
}

func (r *reader) add(name string, n node) {
	entry := &filesys.Entry{Entry: listing.Entry{Name: name, Mode: listing.Regular | 0o644}}
	r.List(entry)
	unpacked := take[bool](n, "unpacked")
	if unpacked {
		entry.Add("unpacked", part.Content, "true")
	}
	if files := take[map[string]any](n, "files"); files != nil {
		entry.Mode = listing.Directory | 0o755
		r.addChildren(name, files)
	} else if entry.Link = take[string](n, "link"); entry.Link != "" {
		entry.Mode = listing.Symlink | 0o777
	} else {
		r.Fail(name, r.addFile(entry, n, unpacked))
	}
	if len(n) > 0 {
		entry.Add("other", part.Content, fmt.Sprint(map[string]any(n)))
	}
}

func (r *reader) addChildren(folder string, files map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if child, ok := files[name].(map[string]any); !ok {
			r.Fail(filesys.Join(folder, name), errors.New("its entry is no object"))
		} else if r.OK() {
			r.add(filesys.Join(folder, name), child)
		}
	}
}

// addFile adds a file's content, unless it is unpacked: then it lies in a folder beside the archive.
func (r *reader) addFile(entry *filesys.Entry, n node, unpacked bool) (err error) {
	if take[bool](n, "executable") {
		entry.Mode |= 0o111
	}
	if entry.Size, err = take[json.Number](n, "size").Int64(); err != nil || entry.Size < 0 {
		return errors.New("it has no size")
	}
	integrity := node(take[map[string]any](n, "integrity"))
	if unpacked {
		digest := take[string](integrity, "hash")
		claim := sums.Digest(r.env.Name()+".unpacked"+entry.Name, digest)
		r.hashes = append(r.hashes, func() (part.Row, error) {
			return part.Keyed(entry.Name).Add(entry.Name+": ").MarkField(claim, digest), nil
		})
		return nil
	}
	offset, err := json.Number(take[string](n, "offset")).Int64()
	if err != nil || offset < 0 || offset > r.blob.Size() {
		return errors.New("it has no offset in the archive")
	}
	at := part.Span(r.dataStart+offset, entry.Size)
	r.File(entry.Name, at)
	if integrity != nil {
		r.hashes = append(r.hashes, func() (part.Row, error) { return check(entry.Name, part.Join(r.blob, at), integrity) })
	}
	return nil
}

// hashRows shows the hashes that are wrong, and those of unpacked files.
func (r *reader) hashRows(yield func(part.Row, error) bool) {
	for _, rowOf := range r.hashes {
		if row, err := rowOf(); (row.Text != "" || err != nil) && (!yield(row, err) || err != nil) {
			return
		}
	}
}

// check returns a row if a file's integrity is not its SHA-256 and that of each of its blocks.
func check(name string, content part.Blob, integrity node) (part.Row, error) {
	blockSize, _ := integrity["blockSize"].(json.Number)
	size, _ := blockSize.Int64() // without one, the hashes are wrong
	blocks, _ := integrity["blocks"].([]any)
	whole, err := hashOf(content)
	right := integrity["algorithm"] == "SHA256" && integrity["hash"] == whole && size > 0 && int64(len(blocks)) == content.Size()/size+1
	for i := 0; right && err == nil && i < len(blocks); i++ {
		sum := whole
		if len(blocks) > 1 {
			sum, err = hashOf(part.Window(content, int64(i)*size, size))
		}
		right = blocks[i] == sum
	}
	if right {
		return part.Row{}, err
	}
	return part.Property(name, part.BadChecksum, fmt.Sprint(map[string]any(integrity), " (wrong)")), err
}

func hashOf(blob part.Blob) (string, error) {
	hash := sha256.New()
	err := part.Copy(hash, blob)
	return hex.EncodeToString(hash.Sum(nil)), err
}
