// Package verity opens dm-verity hash trees, as veritysetup writes them: a superblock, and then the
// levels of the tree from the top down (Linux, Documentation/admin-guide/device-mapper/verity.rst).
package verity

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" // registers a hash that a tree may name
	"crypto/sha256"
	_ "crypto/sha512" // as above
	"encoding/hex"
	"errors"
	"math/bits"
	"slices"

	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// Format is the hash tree with its superblock.
var Format = part.Format{
	Name:    "dm-verity",
	Summary: "dm-verity hash trees: superblock, and the tree checked against the image that it covers",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(magic)) },
	Open:    open,
}

const magic = "verity\x00\x00"

var superblock = h.Little(
	h.Text("magic", 8), h.Number("version", 4), h.Number("hash type", 4),
	h.Bytes("UUID", 16).As(part.RandomID).Advise("Pass veritysetup format a fixed --uuid and --salt."),
	h.Text("algorithm", 32), h.Number("data block size", 4), h.Number("hash block size", 4), h.Derived("data blocks", 8),
	h.Number("salt size", 2), h.Unused("unused", 6),
	h.Opaque("salt", 256).As(part.RandomID).Advise("Pass veritysetup format a fixed --uuid and --salt."), h.Unused("unused end", 168),
)

var hashes = map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha512": crypto.SHA512}

type tree struct {
	header               *h.Header
	blob                 part.Blob
	hash                 crypto.Hash
	salt                 []byte
	dataBlock, hashBlock int64
	slot                 int64         // what a hash takes up: its size, raised to a power of two
	levels               []part.Extent // from the bottom up
	at                   part.Extent   // of them all
}

func read(blob part.Blob) (*tree, error) {
	header, err := superblock.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	t := &tree{
		header: header, blob: blob, hash: hashes[string(bytes.TrimRight(header.Bytes("algorithm"), "\x00"))],
		dataBlock: header.Int("data block size"), hashBlock: header.Int("hash block size"),
		salt: header.Bytes("salt")[:min(header.Int("salt size"), 256)],
	}
	isBlockSize := func(n int64) bool { return n >= 512 && n <= 1<<20 && n&(n-1) == 0 }
	if string(header.Bytes("magic")) != magic || header.Int("hash type") != 1 || t.hash == 0 || !isBlockSize(t.dataBlock) || !isBlockSize(t.hashBlock) {
		return t, errors.ErrUnsupported
	}
	t.slot = 1 << bits.Len(uint(t.hash.Size()-1))
	t.at.Off = t.hashBlock
	for blocks := min(header.Int("data blocks"), 1<<40); blocks > 1; {
		blocks = (blocks-1)/(t.hashBlock/t.slot) + 1
		t.levels, t.at.Len = append(t.levels, part.Extent{Len: blocks * t.hashBlock}), t.at.Len+blocks*t.hashBlock
	}
	end := t.at.End()
	for i := range t.levels {
		end -= t.levels[i].Len
		t.levels[i].Off = end
	}
	if t.at.End() > blob.Size() {
		return t, errors.New("the hash tree runs past the end")
	}
	return t, nil
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	t, err := read(blob)
	if t == nil {
		return nil, err
	}
	opened := &part.Opened{Parts: []part.Part{t.header.Part("superblock")}}
	if errors.Is(err, errors.ErrUnsupported) {
		rest := part.Span(superblock.Size(), blob.Size()-superblock.Size())
		opened.Notes = []string{"this kind of tree is not known, so it is compared as bytes"}
		opened.Parts = append(opened.Parts, part.Part{Key: "tree", Reads: rest, Shows: rest, Role: part.Content, Hex: &part.Hex{Bytes: part.Stored(part.Join(blob, rest))}})
		return opened, nil
	}
	if err != nil || env.Raw() {
		return opened, err
	}
	at := []part.Extent{t.at}
	opened.Parts = append(opened.Parts, part.Part{Key: "tree", Reads: at, Shows: at, Rows: part.Lazy(func() ([]part.Row, error) {
		sum := sha256.New()
		err := part.Copy(sum, part.Join(blob, at))
		claim := &part.Claim{Hex: hex.EncodeToString(sum.Sum(nil)), Covers: t.covers}
		return []part.Row{part.Keyed("tree").Add("SHA-256 of the tree: ").MarkField(part.Field{Role: part.Digest, Claim: claim}, claim.Hex)}, err
	})})
	return opened, nil
}

// sum hashes a block, after the salt.
func (t *tree) sum(block part.Blob) []byte {
	hash := t.hash.New()
	hash.Write(t.salt)
	_ = part.Copy(hash, block) // what cannot be read matches nothing
	return hash.Sum(nil)
}

// covers reports whether this is the tree of an image.
func (t *tree) covers(image part.Blob) bool {
	blocks := t.header.Int("data blocks")
	if image.Size()/t.dataBlock < blocks {
		return false
	}
	below, size := part.Window(image, 0, blocks*t.dataBlock), t.dataBlock
	for _, at := range t.levels {
		level := part.Window(t.blob, at.Off, at.Len)
		if !t.lists(level, below, size) {
			return false
		}
		below, size = level, t.hashBlock
	}
	return true
}

// lists reports whether a level is the hashes of the blocks below it, filled up with zeros.
func (t *tree) lists(level, below part.Blob, blockSize int64) bool {
	stored := part.ReadAhead{Blob: level}
	for i := range level.Size() / t.slot {
		slot, err := stored.Read(i*t.slot, t.slot)
		var sum []byte
		if i*blockSize < below.Size() {
			sum = t.sum(part.Window(below, i*blockSize, blockSize))
		}
		if err != nil || !bytes.HasPrefix(slot, sum) || !part.IsZero(slot[len(sum):]) {
			return false
		}
	}
	return true
}

// HasRoot reports whether a blob is a hash tree whose root hash, in hex, is the given one.
func HasRoot(blob part.Blob, root string) bool {
	t, err := read(blob)
	want, _ := hex.DecodeString(root) // anything else is no root
	return err == nil && t.at.Len > 0 && slices.Equal(t.sum(part.Window(blob, t.at.Off, t.hashBlock)), want)
}
