package extract

import (
	"slices"

	"bindiff/internal/part"
)

// maxWrappers is how many compression layers a search looks through.
const maxWrappers = 4

// Decompress returns what the compression layers around a blob hold. It is for searching, so it
// does what it can and reports no damage.
func Decompress(blob part.Blob, env part.Env) part.Blob {
	for range maxWrappers {
		head, err := Head(blob)
		if err != nil {
			break
		}
		format := detectAmong(wrappers, head, blob)
		if format == nil {
			break
		}
		opened, _ := format.Open(blob, env)
		if opened == nil || !opened.Wrapper || opened.Len() == 0 {
			break
		}
		inner, _ := opened.At(0).Member(env)
		if inner == nil {
			break
		}
		blob = inner
	}
	return blob
}

// Unpack opens a directory, or a blob in a known format behind any compression, or returns nil.
// Like Decompress, it reports no damage.
func Unpack(blob part.Blob, env part.Env) *part.Opened {
	opened, _ := openAmong(unsearched, Decompress(blob, env), env)
	return opened
}

// open opens a directory or a blob in a known format, or returns nil.
func open(blob part.Blob, env part.Env) (*part.Opened, error) { return openAmong(formats, blob, env) }

// unsearched is the formats that are told without reading all of a blob.
var unsearched = slices.DeleteFunc(slices.Clone(formats), func(format part.Format) bool { return format.Kind == part.Searched })

func openAmong(table []part.Format, blob part.Blob, env part.Env) (*part.Opened, error) {
	if opener, ok := blob.(part.Opener); ok {
		return opener.Open(env)
	}
	head, err := Head(blob)
	if format := detectAmong(table, head, blob); err == nil && format != nil {
		return format.Open(blob, env)
	}
	return nil, err
}
