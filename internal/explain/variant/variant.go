// Package variant names the cases of a cause that have a title and a fix of their own.
package variant

// The variants, each with the causes that have it.
const (
	TimeZone          = "time-zone"          // timestamp, file-mtime: the times are a whole zone apart
	NextDay           = "next-day"           // timestamp: dates a day apart, as one instant may be in two zones
	Jobs              = "jobs"               // build-host: the number of processors
	Home              = "home"               // build-host: the user's home folder
	Compiled          = "compiled"           // item-order: code that handles the same strings in another order
	Rebuild           = "rebuild"            // version: one input is a rebuild of the same source
	BuiltAgainst      = "built-against"      // dynamic-linking: other versions of the same libraries are needed
	Collation         = "collation"          // the orders: each side is sorted, under another locale
	Abbreviation      = "abbreviation"       // vcs-revision: one commit hash in two lengths
	Formatting        = "formatting"         // padding: the white space of a structured text
	Bytecode          = "bytecode"           // code: it is for a virtual machine
	Native            = "native"             // code: only one side uses wide vector instructions
	Damaged           = "damaged"            // content: a file could not be read or parsed
	WrongChecksum     = "wrong-checksum"     // content: a checksum does not match what it covers
	UncheckedChecksum = "unchecked-checksum" // content: a checksum differs, and what it covers is not in sight
	Bookkeeping       = "bookkeeping"        // content: sizes, offsets or indexes that follow from nothing
	DebugOnly         = "debug-only"         // content: debug information that follows from nothing
)
