package part

// Records holds the tables of one blob whose records may refer to each other: functions, data,
// symbols, kernels, methods. The engine keeps only hashes. It pairs tables by Key, and their
// records by key and then by digest and order; then it compares Refs through that pairing. Only
// changed records become rows, and each table that has any becomes a node.
type Records struct {
	Tables []Table
}

// A Table is a list of like records, in the order in which they lie in the blob. Its functions are
// safe for concurrent use.
type Table struct {
	Key    string // pairs the table and labels its node: "functions", "symbols", ".rodata"
	Noun   string // one record, for counts: "function", "kernel"
	Role   Role   // of the text that no Field covers
	Advice string // a fix particular to this table
	// Reordered is the role of equal records in another order: CodeOrder, or Derived. Plain means
	// Derived.
	Reordered Role
	Unit      Unit // what one row of a Separate record is
	// Moves is what equal records with other places did, as in "3 symbols only moved", the default.
	Moves string
	// Command is the diffoscope view that the table stands in for, as in Part.
	Command string

	Identity Identity
	Origin   Origin
	Display  Display

	Len    int
	Record func(i int) Record
	// Title is the record's name for people: demangled, or made up if it has none.
	Title func(i int) string
	// Name, if set, is a shorter title for references to the record.
	Name func(i int) string
	// Rows shows a record. name gives the text for a reference, with any offset; it is the same on
	// both sides for targets that are paired. Rows hold no address, so a move changes none.
	Rows func(i int, name func(Ref) string) Rows
	// Source, if set, gives the source file and line of one of those rows, or "" and 0. It is not compared.
	Source func(i, row int) (file string, line int)
}

// An Identity says what makes a record on the left and one on the right the same thing.
type Identity uint8

// The identities. Records without a key always pair by content and order.
const (
	ByKey Identity = iota
	// ByLikeness also pairs records with other keys, by content or by what refers to them. Another
	// view has to show the names.
	ByLikeness
	// ByValue is for constants: a reference to one is as good as a reference to an equal one. Their
	// titles must not depend on where they lie.
	ByValue
	// ByValueOrLikeness is for constants that may also be renamed.
	ByValueOrLikeness
	// ByOwner is for records that describe the target of their first Ref, as unwind data does a
	// function. They pair as their owners do, and a change folds if the owner changed too.
	ByOwner
)

// Renames reports whether records with other keys may pair.
func (i Identity) Renames() bool { return i == ByLikeness || i == ByValueOrLikeness }

// IsValue reports whether equal records can stand in for each other.
func (i Identity) IsValue() bool { return i == ByValue || i == ByValueOrLikeness }

// An Origin says why records are there, and so what a change in them may follow from.
type Origin uint8

// The origins.
const (
	FromSource Origin = iota
	// FromLinker records are made on demand. Those on one side only are just counted, since what
	// asked for them shows as changed.
	FromLinker
	// ForLoader records tell the loader where things lie. They move only if those things do.
	ForLoader
	// ForImports records are ForLoader, and are there because code asks for them. If some came or
	// went and none changed, they are shown, but follow from a change in the code.
	ForImports
)

// A Display says how a table's differences are shown.
type Display uint8

// The displays.
const (
	Together    Display = iota // the rows of all changed records make one diff, and moves are counted
	Separate                   // each changed record has a node of its own, labelled by Title
	ChangesOnly                // like Together, for a table whose moves another one counts
	Never                      // the records only serve as targets of references
)

// A Unit is what one row of a record is, as in "21 words differ". The zero Unit is a line.
type Unit string

// Instruction is the unit of disassembled code, in which the engine looks for changed numbers.
const Instruction Unit = "instruction"

// A Record is one of many like things whose position does not matter.
type Record struct {
	Key    string // its name, if it has one
	Digest uint64 // of its content, with Refs masked and references to imports replaced by names
	Place  uint64 // its address or index, or a hash of them; equal records with other places moved
	Refs   []Ref  // what the masked references point at, in order
	Size   int64  // optional: helps to pair changed records that have no name
}

// A Ref points into a record of the same Records. With a negative Table it is only its Offset.
type Ref struct {
	Table, Index int32
	Offset       int64
	// Literal is not zero for a reference with a second reading: a mere number, or a section's end.
	// Two references with the same Literal are equal, whatever they point at.
	Literal uint32
}
