package part

import (
	"crypto"
	"fmt"
	"iter"
)

// Rows is a text view. An error ends it and becomes a note on its node.
type Rows = iter.Seq2[Row, error]

// A Row is a line of a view, without its newline. Text may hold any bytes; the engine escapes them.
type Row struct {
	// Key says what the row is about, so that a changed row is compared with its counterpart
	// wherever that lies. Rows without one are paired by position and likeness.
	Key    string
	Text   string
	Fields []Field // in order, not overlapping
	// Data is the bytes that the row shows, if it is a piece of raw data. Those of adjacent rows are
	// searched for values as one.
	Data []byte
}

// A Field marks a span of a row whose meaning the format knows.
type Field struct {
	Start, End int
	Role       Role
	Alone      Role   // for Derived: what to blame if nothing else in the file changed
	Address    bool   // for Derived: it says where something lies in a binary, and changes only if that moved
	Advice     string // a fix particular to the format: "gzip -n"
	Claim      *Claim // for the role Digest
}

// A Claim says that a field is the hash of a file. The engine looks for that file in the enclosing
// containers, from the inside out, and folds the field only if the claim holds on both sides.
type Claim struct {
	File     string // the file's Key; "" for whichever file has this digest as its content's hash
	Hash     crypto.Hash
	Hex      string // lower case
	Optional bool   // if the file is absent on both sides, the row is ignored
	// Covers is set in place of File and Hash for a digest that is no plain hash, such as a hash tree.
	// It reports whether the digest is that of a file, and is asked about each file of the container.
	Covers func(Blob) bool
}

// A Role is what a span of text means, and so what a change in it is blamed on.
type Role uint8

// Roles that name a cause.
const (
	Plain         Role = iota // unknown: the text rules decide
	Name                      // a file's name in a listing
	MTime                     // a member's time
	Owner                     // a member's user or group
	Mode                      // a member's permissions
	Attributes                // link counts, inodes, extended attributes
	Order                     // a member's place in an order other than the listing's
	Timestamp                 // a time inside a file
	Producer                  // a tool's recorded version or flags; narrower text rules come first
	Host                      // the host, user or kernel of the build
	BuildPath                 // the build directory
	RandomID                  // a seed, UUID or serial number
	Revision                  // the commit, or the state of the checkout
	Linking                   // RPATH, NEEDED, symbol versions
	Code                      // machine code or bytecode
	CodeOrder                 // the order of equal code
	Signature                 // a signature or certificate
	Padding                   // bytes that no structure uses
	Formatting                // white space that carries no value
	Encoding                  // a setting of the compressor or the archiver
	BuildRecord               // a record of the build, such as a .buildinfo file
	BadChecksum               // a checksum that the format found wrong
	Version                   // the release that the input states
	Exports                   // a symbol that a library offers
	Serialization             // the encoding of equal values: flags, numbering, sharing
	BuildCache                // a cache, log or machine identity that should not ship
	ItemOrder                 // of a view: the stored order of a set, or of a map's keys
	Content                   // data that no text rule should try to explain
)

// Roles of consequences. Each folds only when its cause is in sight, and is a finding otherwise.
const (
	// Derived follows from other changes in the same blob: a size, an offset, an index, or a
	// checksum that the format has verified.
	Derived Role = iota + Content + 1
	// Total follows from files that changed size elsewhere in the package: Installed-Size.
	Total
	// Digest is the hash of another file, and carries a Claim.
	Digest
	// BuildID is a build ID, or a debug link, path or field made from one. It follows from a
	// finding in the file that has the ID or in its debug file.
	BuildID
	// ContentName is a hash in a file's name, or a mention of it. It follows from a finding in that file.
	ContentName
	// DebugInfo describes machine code. It follows from a change in the code, its order or its
	// compiler, in the same file or in one with the same build ID.
	DebugInfo
	// DebugText is a name in debug information: the text rules decide, and else it is DebugInfo.
	DebugText
)

// IsConsequence reports whether a change in this role can follow from other changes.
func (r Role) IsConsequence() bool { return r >= Derived }

// Keyed starts a row with the given key.
func Keyed(key string) Row { return Row{Key: key} }

// Add appends text that has no role of its own.
func (r Row) Add(text string) Row {
	r.Text += text
	return r
}

// Mark appends text as a field with the given role.
func (r Row) Mark(role Role, text string) Row {
	return r.MarkField(Field{Role: role}, text)
}

// MarkField appends text as the given field, whose span it sets. Like append, it may reuse r's
// storage.
func (r Row) MarkField(field Field, text string) Row {
	field.Start, field.End = len(r.Text), len(r.Text)+len(text)
	r.Text += text
	r.Fields = append(r.Fields, field)
	return r
}

// Advise sets the advice of the last field.
func (r Row) Advise(advice string) Row {
	r.Fields[len(r.Fields)-1].Advice = advice
	return r
}

// OrElse sets what the last field, of role Derived, is blamed on when it changes alone.
func (r Row) OrElse(role Role) Row {
	r.Fields[len(r.Fields)-1].Alone = role
	return r
}

// Property is the row "name: value", keyed by name, with the value in the given role.
func Property(name string, role Role, value any) Row {
	return Keyed(name).Add(name+": ").Mark(role, fmt.Sprint(value))
}

// RowsOf is the view of the given rows.
func RowsOf(rows ...Row) Rows {
	return Lazy(func() ([]Row, error) { return rows, nil })
}

// Lazy is the view of the rows that build returns, followed by its error if it has one.
func Lazy(build func() ([]Row, error)) Rows {
	return func(yield func(Row, error) bool) {
		rows, err := build()
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}
