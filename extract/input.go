package extract

import (
	"strings"

	"bindiff/extract/internal/archive/dir"
	"bindiff/extract/internal/pkg/debian"
	"bindiff/extract/internal/pkg/oci"
	"bindiff/internal/part"
)

// Input returns the member for a path on disk. metadata adds each file's mode, owner and time to
// the comparison, and attributes its extended attributes.
func Input(path string, metadata, attributes bool) (part.Part, error) {
	return dir.Argument(path, &dir.Options{Metadata: metadata, Attributes: attributes, Inspect: inspectDirectory})
}

// inspectDirectory takes the build environment from a directory's first .buildinfo file, and pairs
// the files of an OCI layout.
func inspectDirectory(opened *part.Opened, env part.Env) {
	oci.ArrangeDirectory(opened, env)
	for _, p := range opened.Parts {
		if opened.Environment != nil || !strings.HasSuffix(p.Key, ".buildinfo") {
			continue
		}
		if blob, err := p.Member(env); err == nil {
			opened.Environment = debian.Environment(blob)
			part.Release(blob)
		}
	}
}
