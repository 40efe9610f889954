package part

import (
	"errors"
	"io"

	"bindiff/internal/limits"
)

// Env is what a format may know beyond its blob, on the same side. It searches on demand, so an
// answer never depends on what has been opened so far.
type Env interface {
	// Decoder holds decoded data until the opened blob's node is done.
	Decoder
	// Name is the blob's own name without folders, for labels. Formats are told by content.
	Name() string
	// Raw reports whether the user asked for the plain, lossless views with nothing folded.
	Raw() bool
	// Sibling returns a file that lies beside the blob, such as one that a .changes lists. The
	// error is fs.ErrNotExist for an absent file, and ErrHeld for one that is compared elsewhere.
	Sibling(name string) (Blob, error)
	// ByID returns the debug file for a build ID, or fs.ErrNotExist.
	ByID(id string) (Blob, error)
	// Role is the role of the part that this blob is the member of.
	Role() Role
}

// ErrHeld is Sibling's answer for a file that an enclosing container compares itself. Sibling
// returns the blob with it where it can.
var ErrHeld = errors.New("compared by the enclosing container")

// A Decoder keeps decoded data: in memory while that is plentiful, then in temporary files. It
// enforces the limits on decoded size, and on an error returns the bytes written before it.
type Decoder interface {
	// Decode returns what fill writes. size is the declared size, or -1. It is checked against
	// the limits before fill runs, and is not trusted beyond that.
	Decode(size int64, fill func(io.Writer) error) (Blob, error)
	// DecodeBlocks decodes independent blocks in parallel and joins them. Blocks with equal Source
	// and Settings are decoded once, for both sides.
	DecodeBlocks(blocks []Block) (Blob, error)
	// Each runs task(0) to task(n-1) on the shared pool and waits for them.
	Each(n int, task func(i int))
	// Limits returns the limits in force.
	Limits() limits.Limits
}

// A Block is a piece of compressed data that decodes without its neighbours.
type Block struct {
	Source   Blob
	Settings string // whatever else decides the output: the method, the check type
	Size     int64  // declared decoded size, or -1
	Fill     func(io.Writer) error
}

// ReadAll returns all of a document that has to be parsed in memory, or an error if it is over
// the limit for that. The result must not be changed.
func ReadAll(b Blob, d Decoder) ([]byte, error) {
	if err := limits.Check(limits.ParseBytes, "bytes to parse", b.Size(), d.Limits().ParseBytes); err != nil {
		return nil, err
	}
	return Read(b, 0, b.Size())
}
