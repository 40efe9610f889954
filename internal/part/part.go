// Package part is the contract between the formats and the engine. A format sees one side and
// never compares; the engine sees both sides and knows no format.
//
// For two unequal blobs the engine opens both, pairs the parts, drops the pairs whose Reads are
// equal, recurses into members and diffs the views. The bodies of different parts run concurrently,
// and a body may run more than once.
package part

import (
	"crypto"
	"io"
	"strings"
)

// HeadSize is how many of a blob's first bytes Format.Sniff is given.
const HeadSize = 4096

// A Format is one line of the table of formats.
type Format struct {
	Name    string // lower case, as in "tar"; also names the folder of its samples
	Summary string // what it opens and shows, in one line
	// Sniff reports whether the blob, which starts with head, is in this format. It runs for every
	// differing blob that is not empty, so it rejects on head wherever it can.
	Sniff func(head []byte, blob Blob) bool
	// Open lists the parts. On damage it returns the parts that it could read along with the
	// error; the bytes that they do not show are compared as hex.
	Open func(blob Blob, env Env) (*Opened, error)
	// Textual marks a format that is also text. When only one side is in it, or its views show no
	// difference, the sides are compared as text.
	Textual bool
	Kind    Kind
}

// A Kind is what has to be known about a format before a blob is opened.
type Kind uint8

// The kinds of format.
const (
	SelfContained Kind = iota
	Compression        // only a layer around one stream, which a search looks through
	Searched           // has no magic, and is told by searching all of a blob for payloads
	Upload             // names files that lie beside it, which are compared even if it is equal
)

// A Machine is what runs the code that a blob holds.
type Machine uint8

// The machines.
const (
	NoCode Machine = iota
	Processor
	VirtualMachine
)

// Opened is one side of a comparison, taken apart.
type Opened struct {
	Parts []Part // in the order of the report: listings first
	// More further parts follow Parts and are made on demand by MoreAt, which is cheap and safe for
	// concurrent use. A container of very many members keeps its own compact index this way.
	More   int
	MoreAt func(i int) Part

	Wrapper bool     // a compression layer: the one part is a member with an Encoding
	Archive bool     // holds files, so it can be compared with an archive in another format
	Notes   []string // comments for the node: "encrypted, so compared as bytes"

	// Digests are the hashes that claims in this blob make about files more than one level below
	// it, such as a package's md5sums. The engine takes them while those files are decoded.
	Digests []crypto.Hash
	// DecodedDigests are likewise the hashes that claims make about its members once decompressed.
	DecodedDigests []crypto.Hash

	Code     Machine           // what runs the blob, if it is a program
	Packages []string          // the keys of the parts that are binary packages, for the headline
	Targets  map[string]string // by key, the GPU that a part holds code for: "gfx803"

	Payloads []Payload // the members that a search found in its bytes

	Release Edition // the version that the blob itself states
	Traits  Traits  // may be nil

	ID          string   // the build ID, in hex, which a file shares with its debug file
	Generator   string   // the tool that the blob names as its maker: "GCC 12.2.0"
	Packer      string   // the tool that put its files together, but did not write them: "Maven"
	Environment []Fact   // the recorded build environment, for everything below
	Regions     []Region // a binary's sections, for the picture of where it differs
	Picture     string   // the media type, if a browser can show the blob as an image
}

// Len is the number of parts.
func (o *Opened) Len() int { return len(o.Parts) + o.More }

// At returns part i.
func (o *Opened) At(i int) Part {
	if i < len(o.Parts) {
		return o.Parts[i]
	}
	return o.MoreAt(i - len(o.Parts))
}

// A Fact is one item of a recorded build environment. Name is a field ("Build-Path"), a variable
// ("Environment TZ") or a dependency ("Installed-Build-Depends gcc-12").
type Fact struct{ Name, Value string }

// A Payload is a file that lies in a blob's bytes but was made apart from it, and that the blob's
// format does not list. The engine folds the numbers that only give its size or place.
type Payload struct {
	Key string // of its part
	Extent
	Decoded  int64 // the size of its data, if it is a compressed stream
	Numbered bool  // its key is only its number, so it is paired by content and order
}

// A Region is a named range of a blob.
type Region struct {
	Name string
	Extent
}

// A Part is a piece of an opened blob. It has exactly one body.
type Part struct {
	// Key pairs the part with its counterpart on the other side; equal keys pair in order. A file's
	// key is its path without a leading "./" or "/".
	// A view with neither key nor label is shown on the blob's own node.
	Key string
	// Label names the node: "./usr/bin/tool", "file list", "readelf --wide --notes {}". A label that
	// is a command promises that each row is one the command prints. It defaults to Key.
	Label string
	// Command is the diffoscope view that this one stands in for, when Label is not that command:
	// "zipinfo {}". --exclude-command matches both.
	Command string

	Reads    []Extent // the parent's bytes it depends on; equal on both sides means nothing to do. Nil: always compared.
	Shows    []Extent // the parent's bytes it displays without loss; the rest are shown as hex
	External bool     // lies outside the parent, so is compared even when the parents are equal

	// Settings is whatever else decides the body, such as where a file lies in a block that Reads
	// covers. Parts with equal Reads are compared if their Settings differ.
	Settings string

	Role   Role   // of all the text that no Field covers, and of a Hex or Member body as a whole
	Advice string // a fix particular to this format, for any finding here
	Shape  Shape  // of Rows

	// File marks a Member that a listing names. It can be excluded or renamed, and where it exists
	// on one side only, the listing alone shows it. Any other part is compared with nothing then.
	File bool
	// Aliases are the keys of a File's other names, its hard links. A Claim may name any of them.
	Aliases []string
	// Encoding describes how a Member is stored, if Reads is not its content verbatim: a row for
	// each setting. It runs after Member. The engine adds the stored size and hash.
	Encoding Rows
	// Meta holds views of a Member's metadata, compared even when its content is equal.
	Meta []Part

	// Member is a nested blob. On damage it may return what it could decode along with the error.
	Member func(Decoder) (Blob, error)
	// Rows is a text view in which the format marks what it knows.
	Rows Rows
	// Text is a view of plain lines.
	Text func() io.Reader
	// Hex is a view of raw bytes.
	Hex *Hex
	// Records holds like things whose position does not matter.
	Records func() (*Records, error)
}

// A Shape says how the rows of a view relate to each other.
type Shape uint8

// The shapes.
const (
	Lines   Shape = iota
	Listing       // a file list: a row a file, keyed by the file's Key
	Tree          // nested by indentation: a row that moves to another parent is not merely reordered
	Objects       // a Tree in which the rows directly below one that ends in "{" are named members, in no order
)

// Commands returns the diffoscope views that the part is or stands in for. One may be empty.
func (p *Part) Commands() []string {
	if strings.Contains(p.Name(), "{}") {
		return []string{p.Command, p.Name()}
	}
	return []string{p.Command}
}

// Name is the part's label, or its key if it has none.
func (p *Part) Name() string {
	if p.Label != "" {
		return p.Label
	}
	return p.Key
}

// Hex is a view of bytes, 16 to a row. Rows are made only around the bytes that differ.
type Hex struct {
	Bytes func(Decoder) (Blob, error)
	// Row appends the row for data, which lies at off. Nil means the rows of xxd.
	Row func(dst []byte, off int64, data []byte) []byte
	// Realigned replaces the label when an insertion made rows start at other offsets than the
	// labelled command's would: "hex .data".
	Realigned string
}

// Stored is a Member or Hex body for bytes that need no decoding.
func Stored(b Blob) func(Decoder) (Blob, error) {
	return func(Decoder) (Blob, error) { return b, nil }
}

// An Opener is a blob that is not bytes and so opens itself: a directory, a link, a device.
type Opener interface {
	Blob
	Kind() string // "directory", "symlink"
	Open(env Env) (*Opened, error)
}

// Directory is the Kind of a directory.
const Directory = "directory"

// OnDisk is a blob that is a file in a folder.
type OnDisk interface {
	Blob
	io.Closer
	// Sibling returns a regular file in the same folder. A name cannot reach outside it.
	Sibling(name string) (Blob, error)
}

// Release gives up the descriptor of a blob that is a file on disk. The blob stays readable.
func Release(blob Blob) {
	if file, ok := blob.(OnDisk); ok {
		_ = file.Close() // it was only read
	}
}
