package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// This file takes paths apart, for the rules that are about them.

func isSlash(c byte) bool { return c == '/' || c == '\\' }
func isPath(c byte) bool  { return scan.IsName(c) || isSlash(c) || c == '@' || c == '%' }

func components(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

var (
	// buildRoots are the top folders under which people and services build.
	buildRoots = scan.Words("build builds builddir tmp home Users root work workspace workdir src source sources scratch mnt media " +
		"private project projects code go drone github __w io startdir ws repo checkout b w")
	// buildWords in a folder's name show that builds happen there.
	buildWords = scan.Words("build builds builddir buildd builder bld sbuild pbuilder rpmbuild buildroot workspace workdir work jenkins " +
		"runner buildkite agent mock portage ports sandbox execroot bazel tmp checkout reprotest rebuild ci folders")
	// systemRoots hold what is installed.
	systemRoots = scan.Words("usr etc bin sbin lib lib32 lib64 libexec dev proc sys run boot nix gnu System Library " +
		"Applications Windows Program ProgramData")
	// stateFolders, under /var, hold what an installed program keeps.
	stateFolders = scan.Words("lib log run www spool mail")
	// sourceFolders, under /usr, are not installed.
	sourceFolders = scan.Words("src ports obj")
	sourceTypes   = scan.Words("c h cc cpp cxx hpp hh C S s rs go py pyx java kt scala hs ml f f90 F90 m mm swift d zig cu hip y l " +
		"vala o a lo rlib pdb cs erl ex el lisp")
)

// A place is what a folder is for.
type place int

const (
	unknownPlace place = iota
	buildPlace         // builds happen there
	systemPlace        // files are installed there
)

// placeOf tells what an absolute path is for, by the names of its folders.
func placeOf(path string) place {
	parts := components(path)
	if len(parts) == 0 {
		return systemPlace
	}
	top, second := parts[0], ""
	if len(parts) > 1 {
		second = parts[1]
	}
	installed := top == "usr" && second != "" && !sourceFolders.Has(second) && !strings.HasPrefix(path, "/usr/local/src/")
	switch {
	case len(top) == 1 && buildRoots.Has(second): // a drive, as MSYS spells it
		return buildPlace
	case installed, top == "etc", second == "store":
		return systemPlace
	case buildRoots.Has(top), buildWords.HasAny(scan.LowerWords(path)):
		return buildPlace
	case top == "usr" && len(parts) > 2 && !strings.HasPrefix(parts[2], "linux-headers"):
		return buildPlace
	case systemRoots.Has(top), top == "var" && stateFolders.Has(second):
		return systemPlace
	}
	return unknownPlace
}

// differingFolders returns the leading folders of two paths, up to the last one that differs. It
// leaves out files' names, and whatever differs again behind several equal folders.
func differingFolders(left, right string) (string, string) {
	tail := scan.CommonSuffix(left, right)
	for tail > 0 && !isSlash(left[len(left)-tail]) {
		tail--
	}
	if tail == min(len(left), len(right)) && tail > 0 { // one lies directly under the root
		tail -= 1 + scan.Span(left[len(left)-tail+1:], 0, func(c byte) bool { return !isSlash(c) })
	}
	if l, r := strings.LastIndexAny(left, `/\`), strings.LastIndexAny(right, `/\`); tail == 0 && areFiles(left[l+1:], right[r+1:]) {
		if l > 0 && r > 0 {
			return differingFolders(left[:l]+"/", right[:r]+"/")
		}
		return "", ""
	}
	left, right = left[:len(left)-tail], right[:len(right)-tail]
	l, r := strings.SplitAfter(left, "/"), strings.SplitAfter(right, "/")
	if len(l) != len(r) {
		return left, right
	}
	differed := false
	for i := 0; i+2 < len(l); i++ {
		if differed && l[i] == r[i] && l[i+1] == r[i+1] && onlyVersionsDiffer(strings.Join(l[i:], ""), strings.Join(r[i:], "")) {
			return strings.TrimSuffix(strings.Join(l[:i], ""), "/"), strings.TrimSuffix(strings.Join(r[:i], ""), "/")
		}
		differed = differed || l[i] != r[i]
	}
	return left, right
}

// areFiles reports whether two names have types, or start with the same source file, to which other text may be glued.
func areFiles(left, right string) bool {
	shared := left[:scan.CommonPrefix(left, right)]
	dot := strings.LastIndexByte(shared, '.')
	for end := len(shared); dot > 0 && end > dot+1; end-- {
		if sourceTypes.Has(shared[dot+1 : end]) {
			return true
		}
	}
	return scan.Extension(left) != "" && scan.Extension(right) != ""
}

// BuildFolders returns what differs in two values that are known to hold the build path.
func BuildFolders(left, right string) (string, string) {
	if l, r := differingFolders(left, right); l != r && l != "" && r != "" {
		return l, r
	}
	return left, right
}

// onlyVersionsDiffer reports whether two texts are equal but for dotted numbers.
func onlyVersionsDiffer(left, right string) bool {
	return withoutVersions(left) == withoutVersions(right)
}

func withoutVersions(text string) string {
	var rest strings.Builder
	for at := 0; at < len(text); {
		end := scan.Span(text, at, scan.IsDigit)
		if end > at && scan.ByteAt(text, end) == '.' && scan.IsDigit(scan.ByteAt(text, end+1)) {
			at = scan.Span(text, end, func(c byte) bool { return scan.IsDigit(c) || c == '.' })
			continue
		}
		end = max(end, at+1)
		rest.WriteString(text[at:end])
		at = end
	}
	return rest.String()
}

// NamesBuildFolders reports whether two folders say by their names that builds happen there.
func NamesBuildFolders(left, right string) bool {
	named := func(folder string) bool {
		return strings.Contains(scan.Lower(folder), "build") && placeOf(folder) == buildPlace
	}
	return named(left) && named(right)
}
