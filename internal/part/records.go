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
	// Separate gives each changed record a node of its own, labelled by Title. Otherwise the rows
	// of all changed records make one diff.
	Separate bool
	// Unit is one row of a Separate record, for "21 words differ". It defaults to "line".
	Unit string
	// Moves is what equal records with other places did, as in "3 symbols only moved", the default.
	Moves string
	// Command is the diffoscope view that the table stands in for, as in Part.
	Command string

	// Bytecode marks Separate records whose code is for a virtual machine.
	Bytecode bool
	// Renames lets records with other keys pair, by content or by what refers to them. Another
	// view has to show the names.
	Renames bool
	// Values marks constants: a reference to one is as good as a reference to an equal one. Their
	// titles must not depend on where they lie.
	Values bool
	// Attached marks records that describe the target of their first Ref, as unwind data does a
	// function. They pair as their owners do, and a change folds if the owner changed too.
	Attached bool
	// Implied marks records that a linker makes on demand. Those on one side only are just counted,
	// since what asked for them shows as changed.
	Implied bool
	// Demanded marks records that are there because code asks for them, as imports are. If some came or
	// went and none changed, they are shown, but follow from a change in the code.
	Demanded bool
	// Addresses marks records that tell the loader where things lie. They move only if those do.
	Addresses bool
	// Silent marks a table that repeats what others count, so only its changed records are told.
	Silent bool
	// Unlisted marks records that only serve as targets of references, and are never shown.
	Unlisted bool

	Len    int
	Record func(i int) Record
	// Title is the record's name for people: demangled, or made up if it has none.
	Title func(i int) string
	// Name, if set, is a shorter title for references to the record.
	Name func(i int) string
	// Rows shows a record. name gives the text for a reference, with any offset; it is the same on
	// both sides for targets that are paired. Rows hold no address, so a move changes none.
	Rows func(i int, name func(Ref) string) Rows
}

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
