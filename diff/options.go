package diff

import (
	"regexp"
	"time"

	"bindiff/internal/explain"
	"bindiff/internal/limits"
)

// Options says how to compare. Start from DefaultOptions: in the zero value there are no limits,
// no context lines and no pairing of renamed files.
type Options struct {
	Raw         bool // show the plain views, and fold nothing
	VerdictOnly bool // stop as soon as the verdict is known; the rest of the report is of no use then
	NewFile     bool // compare a file that only one side has with nothing
	Context     int  // equal lines around each change
	// KeepLines is how many lines of each diff the report keeps; the rest are only counted. Zero
	// keeps all.
	KeepLines int
	// MaxPlaces is how many places each finding lists. Zero lists all.
	MaxPlaces int
	// RenameSimilarity is the percentage at which leftover files with different names are paired.
	// Zero pairs none.
	RenameSimilarity int

	// View, if it has a name, is all that is compared of the two files.
	View View

	Metadata           Metadata
	ExtendedAttributes bool // compare those of files on disk
	DebugFiles         DebugFiles

	Exclude         []string         // shell patterns for files to skip; * also matches "/"
	ExcludeCommands []*regexp.Regexp // views to skip, by their command
	Masks           []*regexp.Regexp // text to replace with "[masked]" before comparing

	// Facts is what is known about the left and the right build. A finding whose values they account
	// for is proven.
	Facts [2]Facts

	Limits  Limits
	Timeout time.Duration // after which differing files are no longer opened; zero is none
	Jobs    int           // tasks at once; zero is one for each core

	// Progress, if set, is called as work is done, by one goroutine at a time.
	Progress func(Progress)
	// Files, if set, is called with each pair of differing files that are not archives, possibly
	// by several goroutines. The content is valid during the call.
	Files func(names [2]string, content [2]File)
}

// A File is the content of a file.
type File interface {
	ReadAt(p []byte, off int64) (int, error)
	Size() int64
}

// DefaultOptions returns the options that the command starts from.
func DefaultOptions() Options {
	return Options{Context: 7, MaxPlaces: explain.DefaultPlaces, RenameSimilarity: 50, Limits: Limits(limits.Default)}
}

// Limits bounds the work of a comparison. What a limit leaves unread is reported as unexamined.
// Zero means no limit.
type Limits struct {
	Depth          int   // archives and compression layers, one inside the other
	Members        int64 // members of one container
	DecodedBytes   int64 // bytes decoded from one input
	DecoderWindow  int64 // memory that one decoder may ask for
	LineLength     int   // bytes of a line before it is compared in pieces
	TempSpace      int64 // bytes held in temporary files at one time
	DiffInputLines int64 // differing lines read from each side of one view
	ParseBytes     int64 // size of a document that has to be parsed in memory
	DetailBytes    int64 // bytes of edited functions and data to show from one input; the rest are counted
}

func (o *Options) limits() limits.Limits { return limits.Limits(o.Limits) }

// Metadata says whether files' modes, owners and times are compared.
type Metadata int

// The choices for Options.Metadata.
const (
	MetadataAuto      Metadata = iota // on disk only if both arguments are directories; in archives
	MetadataCompared                  // on disk and in archives
	MetadataIgnored                   // in archives only
	MetadataRecursive                 // nowhere
)

// DebugFiles says where the debug file of a stripped binary is looked for.
type DebugFiles int

// The choices for Options.DebugFiles.
const (
	DebugFilesInside DebugFiles = iota // among the compared files
	DebugFilesBeside                   // also in debug packages beside the arguments
	DebugFilesNone
)

// Progress is how far a comparison has come. It is an estimate.
type Progress struct {
	Name        string // the member that was just finished
	Done, Total int64
}
