package diff

import (
	"crypto"
	_ "crypto/md5"  // packages state MD5 sums, which are checked and not trusted
	_ "crypto/sha1" // likewise
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/hex"
	"fmt"
	"sync"

	"bindiff/internal/part"
)

func digest(blob part.Blob, algorithm crypto.Hash) (string, error) {
	if !algorithm.Available() {
		return "", fmt.Errorf("%v is not supported", algorithm)
	}
	hash := algorithm.New()
	if err := part.Copy(hash, blob); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// sha256Of is a blob's SHA-256 for display.
func sha256Of(blob part.Blob) string {
	sum, err := digest(blob, crypto.SHA256)
	if err != nil {
		return "unreadable"
	}
	return sum
}

// largestHashedInput keeps the hash from reading all the holes of a disk image, which nothing else does.
const largestHashedInput = 4 << 30

// describeInputs takes the size and hash of the arguments while compare runs.
func (c *comparison) describeInputs(f *frame, compare func()) {
	c.pool.Each(3, func(task int) {
		if task == 0 {
			compare()
		} else if s := f.sides[task-1]; kindOf(s) == fileKind {
			input := &c.report.Inputs[s.index]
			if input.Size = s.blob.Size(); input.Size <= largestHashedInput {
				input.SHA256 = sha256Of(s.blob)
			}
		}
	})
}

// A fileDigest names the hash of a file.
type fileDigest struct {
	file string
	hash crypto.Hash
}

// digests holds, for each side, the sums of the files with a name. A side without the file has none.
type digests map[fileDigest][2][]string

func (d digests) add(name fileDigest, side int, sum string) {
	sums := d[name]
	sums[side] = append(sums[side], sum)
	d[name] = sums
}

// A ledger collects the digests of the differing files that lie deeper in a container, such as a
// package, while they are decoded anyway. It saves decoding them again to check the package's claims.
type ledger struct {
	owner   *frame
	hashes  []crypto.Hash // of files
	decoded []crypto.Hash // of what the container's own members decompress to
	mu      sync.Mutex
	sums    digests
}

// recordDigests runs compare, and meanwhile enters f's files in the container's ledger if they
// belong there. If they do not, it passes the ledger on to what they hold.
func (container *frame) recordDigests(f *frame, pair *pairing, compare func()) {
	l := container.ledger
	var hashes []crypto.Hash
	switch {
	case l != nil && l.owner != container && pair.first().File:
		hashes = l.hashes
	case l != nil && l.owner == container.parent && container.sides[0].opened.Wrapper:
		hashes, f.ledger = l.decoded, l
	default:
		f.ledger = l
	}
	if len(hashes) == 0 {
		compare()
		return
	}
	// The hashes start first, as they are long tasks that cannot be divided.
	tasks := 2 * len(hashes)
	f.sides[0].Each(tasks+1, func(task int) {
		if task == tasks {
			compare()
			return
		}
		side, hash := task%2, hashes[task/2]
		if member := pair.parts[side]; member != nil {
			sum, _ := digest(f.sides[side].blob, hash) // a file that cannot be read matches no claim
			for _, name := range append([]string{member.Key}, member.Aliases...) {
				l.add(fileDigest{name, hash}, side, sum)
			}
		}
	})
}

func (l *ledger) add(name fileDigest, side int, sum string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sums == nil {
		l.sums = digests{}
	}
	l.sums.add(name, side, sum)
}
