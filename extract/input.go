package extract

import (
	"io/fs"

	"bindiff/extract/internal/archive/dir"
	"bindiff/extract/internal/pkg/debian"
	"bindiff/extract/internal/pkg/oci"
	"bindiff/internal/part"
)

// Input returns the member for a path on disk. metadata adds each file's mode, owner and time to
// the comparison, and attributes its extended attributes.
func Input(path string, metadata, attributes bool) (part.Part, error) {
	return WatchedInput(path, metadata, attributes, func(*fs.PathError) {})
}

// WatchedInput is Input with a function that is told of each file that cannot be read, or that
// changes while it is. It may be called by several goroutines.
func WatchedInput(path string, metadata, attributes bool, trouble func(*fs.PathError)) (part.Part, error) {
	return dir.Argument(path, &dir.Options{Metadata: metadata, Attributes: attributes, Trouble: trouble, Inspect: inspectDirectory})
}

// inspectDirectory lets the formats that are laid out as folders have their say.
func inspectDirectory(opened *part.Opened, env part.Env) {
	oci.ArrangeDirectory(opened, env)
	debian.InspectDirectory(opened, env)
}
