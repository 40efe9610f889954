package listing

import "strings"

const buildIDFolder = ".build-id/"

// Family returns a name that is made from a build ID without the ID's digits, so that
// "usr/lib/debug/.build-id/ab/cdef.debug" gives "usr/lib/debug/.build-id/*/*.debug". It returns ""
// for any other name.
func Family(name string) string {
	folder, rest, found := strings.Cut(name, buildIDFolder)
	if !found || folder != "" && !strings.HasSuffix(folder, "/") {
		return ""
	}
	const digits = "0123456789abcdef"
	first, file, isFile := strings.Cut(rest, "/")
	if len(first) != 2 || strings.Trim(first, digits) != "" {
		return ""
	}
	if !isFile {
		return folder + buildIDFolder + "*"
	}
	suffix := strings.TrimLeft(file, digits)
	if suffix == file || suffix != "" && suffix[0] != '.' {
		return ""
	}
	return folder + buildIDFolder + "*/*" + suffix
}
