package rules

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// Two absolute paths whose leading folders differ, under a usual place for builds or leading to a
// source file. A path where files are installed or kept at run time is content, and so is one in
// which only a version differs.
var buildPathRule = rule{
	name: "build-path", apply: (*Reader).buildPath,
	matches: []string{"-I⟦/home/alice/demo¦/tmp/b/demo⟧/include", "⟦/foo/one¦/bar/two⟧/src/x.c", `⟦c:\jenkins\ws¦d:\a\1\s⟧\main.c`},
	rejects: []string{"config = /etc/⟦demo¦other⟧/demo.conf", "cachedir = /var/tmp/⟦foo¦bar⟧", "/build/demo-⟦1.0¦1.1⟧/x.c", `x:\f⟦7¦V⟧`, "mount ⟦/mnt/usb¦/media/usb⟧"},
}

var (
	folderCues = scan.Words("srcdir builddir objdir pwd cwd build built compiled source")
	// addressWords introduce a path that is not one of the build machine.
	addressWords = scan.Words("mount mountpoint route endpoint")
	// runtimeWords introduce or end a setting for the installed program.
	runtimeWords = scan.Words("cache cachedir state log logs logdir run socket data datadir spool upload uploads documents downloads")
	gluedRoots   = scan.Words("build builds builddir tmp home Users root work workspace")
)

func (r *Reader) buildPath() bool {
	back, left, right := r.token(isPath)
	leftText, rightText := r.from(back)
	drive := 0
	if len(left) == 1 && len(right) == 1 && hasDrive(leftText) && hasDrive(rightText) {
		drive = len("C:")
		left, right = leftText[:scan.Span(leftText, drive, isPath)], rightText[:scan.Span(rightText, drive, isPath)]
	}
	left, right = leftText[:overSpaces(leftText, len(left))], rightText[:overSpaces(rightText, len(right))]
	start, absolute := drive, true
	if drive == 0 {
		start, absolute = pathStart(r.before(back), left, right, back)
	}
	if !absolute {
		return false
	}
	left, right = throughFile(left[start:], back-start), throughFile(right[start:], back-start)
	l, m := differingFolders(left, right)
	valueBack := back - start + drive
	likely := drive > 0 || placeOf(l) == buildPlace || placeOf(m) == buildPlace || r.leadsToSource(left, back, valueBack)
	if !likely || r.isOtherPath(l, m, back, len(l) == len(left)) {
		return false
	}
	leftText, rightText = r.from(valueBack)
	found := Hit{Kind{Cause: report.BuildPath}, leftText[:drive+len(l)], rightText[:drive+len(m)]}
	if !r.accept(valueBack, found.Left, found.Right, found.Kind) {
		return false
	}
	r.lastPath = Hit{found.Kind, strings.Clone(found.Left), strings.Clone(found.Right)}
	return true
}

// leadsToSource reports whether a path in an unusual place is a build's, by its file or its label.
func (r *Reader) leadsToSource(path string, tokenBack, pathBack int) bool {
	lead := r.before(pathBack)
	onDrive := strings.HasPrefix(path, `\`) && strings.HasSuffix(lead, ":")
	inCMakeCache := scan.HasAnySuffix(lead, ":INTERNAL=", ":STATIC=")
	return onDrive || inCMakeCache || sourceTypes.Has(scan.Extension(path)) || r.cuedBy(folderCues, tokenBack, 3)
}

// isOtherPath reports whether two differing folders are something else than the builds' own. whole
// says that the paths end with them.
func (r *Reader) isOtherPath(left, right string, back int, whole bool) bool {
	leaves := left[strings.LastIndexAny(left, `/\`)+1:] + " " + right[strings.LastIndexAny(right, `/\`)+1:]
	atRunTime := whole && (r.cuedBy(runtimeWords, back, 2) || runtimeWords.HasAny(scan.LowerWords(leaves)))
	installed := placeOf(left) == systemPlace || placeOf(right) == systemPlace
	return atRunTime || installed || r.cuedBy(addressWords, back, 1) || onlyVersionsDiffer(left, right) || r.Known.insideBothBuilds(left, right)
}

func hasDrive(text string) bool {
	return scan.IsLetter(scan.ByteAt(text, 0)) && scan.ByteAt(text, 1) == ':' && isSlash(scan.ByteAt(text, 2)) && scan.ByteAt(text, 3) != '/'
}

// overSpaces extends a Windows path of n bytes over the spaces in folders such as "Alice Smith".
func overSpaces(text string, n int) int {
	for scan.ByteAt(text, n) == ' ' && scan.IsUpper(scan.ByteAt(text, n+1)) && scan.ByteAt(text, scan.Span(text, n+1, scan.IsName)) == '\\' && strings.Contains(text[:n], `\`) {
		n = scan.Span(text, n+1, isPath)
	}
	return n
}

// pathStart finds the slash at which an absolute path starts in two tokens that agree on back bytes.
func pathStart(lead, left, right string, back int) (start int, ok bool) {
	first := strings.IndexAny(left[:back], `/\`)
	if first < 0 {
		return 0, false
	}
	if strings.HasPrefix(left, "//") && strings.HasSuffix(lead, ":") { // a URL, of which only file:/// is a path
		return len("//"), strings.HasPrefix(left, "///") && back > len("//")
	}
	if at := gluedStart(left, right, first, back); at > 0 {
		return at, true
	}
	if option := left[:first]; option != "" { // as in -I/build
		return first, left[first] == '/' && option[0] == '-' && scan.All(option[1:], scan.IsLetter)
	}
	last := scan.ByteAt(lead, len(lead)-1)
	continues := scan.IsName(last) || last == '}' || last == ')' || last == '<' // a path, a variable's value, a closing tag
	share := strings.HasPrefix(left, `\\`) && len(components(left)) > 2
	onDrive := last == ':' && len(components(left)) > 1 && len(components(right)) > 1
	rooted := left[0] == '/' || strings.HasPrefix(left, `\/`) || onDrive || share
	return 0, rooted && !continues
}

// gluedStart finds a path that is glued to the text before it, as in languages that store strings
// without terminators. It returns 0 if there is none.
func gluedStart(left, right string, firstSlash, back int) int {
	for at := back - 1; at > 0; at-- {
		if left[at] != '/' {
			continue
		}
		root, _, _ := strings.Cut(left[at+1:], "/")
		afterPath := sourceTypes.Has(scan.Extension(left[:at])) || strings.HasSuffix(left[:at], "..")
		afterText := at == firstSlash && left[0] != '-' && scan.ContainsAny(right[back:], ".rs", ".go")
		knownRoot := gluedRoots.Has(root) || at == firstSlash && root != "src" && buildRoots.Has(root)
		if (afterPath || afterText) && knownRoot {
			return at
		}
	}
	return 0
}

// throughFile cuts a path behind the first source file's name that ends after from.
func throughFile(path string, from int) string {
	for at := max(from, 0); at < len(path); at++ {
		if isSlash(path[at]) && at > 0 && sourceTypes.Has(scan.Extension(path[:at])) && !strings.HasSuffix(path[:at], ".d") {
			return path[:at]
		}
	}
	if trimmed := strings.TrimRight(path, "."); len(trimmed) > from {
		return trimmed
	}
	return path
}
