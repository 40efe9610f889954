package report

// A Cause is a reason why two builds differ.
type Cause string

// The causes, each with what differs.
const (
	FileMTime      Cause = "file-mtime"      // members' times
	FileOwner      Cause = "file-owner"      // members' user or group
	FileMode       Cause = "file-mode"       // permissions
	FileAttributes Cause = "file-attributes" // link counts, inodes, extended attributes
	FileOrder      Cause = "file-order"      // the order of members
	FileSet        Cause = "file-set"        // which files exist
	Timestamp      Cause = "timestamp"       // a time, or its zone, inside a file
	Locale         Cause = "locale"          // language or encoding of the same text
	BuildPath      Cause = "build-path"      // the build directory
	BuildHost      Cause = "build-host"      // host, user or kernel name
	BuildRecord    Cause = "build-record"    // a .buildinfo file
	BuildID        Cause = "build-id"        // a build ID, and nothing else
	Signature      Cause = "signature"       // a signature
	Code           Cause = "code"            // machine code, by function
	TempName       Cause = "temp-name"       // a temporary file's or folder's name
	RandomID       Cause = "random-id"       // a seed, UUID or unit ID
	MemoryAddress  Cause = "memory-address"  // a pointer printed into text
	VCSRevision    Cause = "vcs-revision"    // a commit hash, or its length
	LineOrder      Cause = "line-order"      // the same lines in another order
	ItemOrder      Cause = "item-order"      // the same items in a line, reordered
	LinkOrder      Cause = "link-order"      // the same code in another order
	Toolchain      Cause = "toolchain"       // a tool's recorded version or flags
	ToolPath       Cause = "tool-path"       // /bin against /usr/bin, sh against bash
	DynamicLinking Cause = "dynamic-linking" // RPATH, NEEDED, symbol versions
	Compression    Cause = "compression"     // the encoding of equal content
	LineEndings    Cause = "line-endings"    // CRLF against LF
	Padding        Cause = "padding"         // bytes that no structure uses
	Version        Cause = "version"         // the release, or the binNMU, that the inputs state
	Exports        Cause = "exports"         // which symbols a library offers
	Serialization  Cause = "serialization"   // the encoding of equal values
	BuildCache     Cause = "build-cache"     // a cache, log or machine identity that should not ship
	Content        Cause = "content"         // anything else
	Unexamined     Cause = "unexamined"      // what a limit left unread
)

// Causes returns every cause.
func Causes() []Cause {
	return []Cause{
		FileMTime, FileOwner, FileMode, FileAttributes, FileOrder, FileSet, Timestamp,
		Locale, BuildPath, BuildHost, BuildRecord, BuildID, Signature, Code,
		TempName, RandomID, MemoryAddress, VCSRevision, LineOrder, ItemOrder, LinkOrder,
		Toolchain, ToolPath, DynamicLinking, Compression, LineEndings, Padding, Version,
		Exports, Serialization, BuildCache, Content, Unexamined,
	}
}
