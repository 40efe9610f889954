package release

import (
	"path"
	"regexp"
	"strings"
)

// stamp is what a build may add to a version, and all that follows: the date, as in
// 1.0.0.202401011200 or 1.0.dev20240101, or the revision, as in 1.0+g1a2b3c4.
var stamp = regexp.MustCompile(`[-+._~][A-Za-z]*((19|20)[0-9]{2}[-.]?[01][0-9][-.]?[0-3][0-9]|1[0-9]{9}|[0-9a-f]{7}).*`)

// withoutStamp cuts what a build added from a version. Two builds that differ only there are one
// release that is not reproducible.
func withoutStamp(version string) string { return stamp.ReplaceAllString(version, "") }

var (
	dottedVersion = regexp.MustCompile(`[0-9]+(\.[0-9]+)+([-+~.]?[a-z]*[0-9]+)*`)
	libraryNumber = regexp.MustCompile(`(-[0-9]+)?\.so(\.[0-9]+)*$|[-.][0-9]+\.(dll|dylib)$`)
	number        = regexp.MustCompile(`[0-9]+`)
	calendarDate  = regexp.MustCompile(`^(19|20)[0-9]{2}\.[01][0-9]\.[0-3][0-9]`)
	trailingWord  = regexp.MustCompile(`[-.](amd|arm|aarch|armv|x|i|ppc|s|riscv|mips|loong|win|py|cp|bz)[0-9]+.*`)
)

// WithoutVersions returns a file's name with a mark in place of each version: a number with dots, as in
// vmlinuz-6.1.0-58, or that of a shared library, as in libLLVM-15.so.1.
func WithoutVersions(name string) string {
	name = libraryNumber.ReplaceAllStringFunc(name, func(ending string) string { return number.ReplaceAllString(ending, "0.0") })
	return dottedVersion.ReplaceAllString(name, "\x00")
}

// VersionsIn returns the versions that a file's name may state for its package. Each starts a word,
// so python3.11 states none, and is no date.
func VersionsIn(name string) (versions []string) {
	for _, at := range dottedVersion.FindAllStringIndex(name, -1) {
		before := strings.TrimSuffix(strings.TrimSuffix(name[:at[0]], "v"), "so.")
		version := trailingWord.ReplaceAllString(withoutStamp(name[at[0]:at[1]]), "")
		if (before == "" || strings.ContainsAny(before[len(before)-1:], "/-_.")) && !calendarDate.MatchString(version) {
			versions = append(versions, version)
		}
	}
	return versions
}

// IsChangelog reports whether a file's name is one that projects give to their list of changes.
func IsChangelog(name string) bool {
	stem, rest, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	switch stem {
	case "changelog", "changes", "news", "history", "release-notes", "release_notes":
		kind, _, _ := strings.Cut(rest, ".")
		return kind == "" || kind == "debian" || kind == "gz" || kind == "md" || kind == "rst" || kind == "txt"
	}
	return false
}
