package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
)

func isSlash(c byte) bool { return c == '/' || c == '\\' }
func isPath(c byte) bool  { return isName(c) || isSlash(c) || c == '@' || c == '%' }

func components(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

var (
	// buildRoots are the top folders under which people and services build.
	buildRoots = wordList{words: "build builds builddir tmp home Users root work workspace workdir src source sources scratch mnt media " +
		"private project projects code go drone github __w io startdir ws repo checkout b w"}
	// buildWords in a folder's name show that builds happen there.
	buildWords = wordList{words: "build builds builddir buildd builder bld sbuild pbuilder rpmbuild buildroot workspace workdir work jenkins " +
		"runner buildkite agent mock portage ports sandbox execroot bazel tmp checkout reprotest rebuild ci folders"}
	// systemRoots hold what is installed.
	systemRoots = wordList{words: "usr etc bin sbin lib lib32 lib64 libexec dev proc sys run boot nix gnu System Library " +
		"Applications Windows Program ProgramData"}
	// stateFolders, under /var, hold what an installed program keeps.
	stateFolders = wordList{words: "lib log run www spool mail"}
	sourceTypes  = wordList{words: "c h cc cpp cxx hpp hh C S s rs go py pyx java kt scala hs ml f f90 F90 m mm swift d zig cu hip y l " +
		"vala o a lo rlib pdb cs erl ex el lisp"}
)

// extension returns the letters behind a name's last dot, if they can be a file's type.
func extension(name string) string {
	dot := strings.LastIndexByte(name, '.')
	if ext := name[dot+1:]; dot > 0 && len(ext) <= 5 && isLetter(byteAt(ext, 0)) && all(ext, isAlnum) {
		return ext
	}
	return ""
}

// isBuildPlace reports whether an absolute path is where builds happen, or where files are installed.
func isBuildPlace(path string) (build, system bool) {
	parts := components(path)
	if len(parts) == 0 {
		return false, true
	}
	if len(parts) > 1 && len(parts[0]) == 1 && buildRoots.has(parts[1]) { // a drive, as MSYS spells it
		return true, false
	}
	if len(parts) > 1 && (parts[1] == "store" || parts[0] == "usr" && parts[1] != "src" && parts[1] != "ports" &&
		parts[1] != "obj" && !strings.HasPrefix(path, "/usr/local/src/")) || parts[0] == "etc" {
		return false, true
	}
	build = buildRoots.has(parts[0]) || parts[0] == "usr" && len(parts) > 2 && !strings.HasPrefix(parts[2], "linux-headers") ||
		slices.ContainsFunc(parts, func(part string) bool { return buildWords.hasAny(lowerWords(part)) })
	return build, !build && (systemRoots.has(parts[0]) || parts[0] == "var" && len(parts) > 1 && stateFolders.has(parts[1]))
}

// buildPath recognises an absolute path whose leading folders differ.
func (r *rules) buildPath() bool {
	back, left, right := r.token(isPath)
	drive := 0
	leftRest, rightRest := r.from(back)
	if len(left) == 1 && len(right) == 1 && hasDrive(leftRest) && hasDrive(rightRest) {
		drive, left, right = 2, leftRest[:span(leftRest, 2, isPath)], rightRest[:span(rightRest, 2, isPath)]
	}
	left, right = leftRest[:overSpaces(leftRest, len(left))], rightRest[:overSpaces(rightRest, len(right))]
	start, ok := drive, drive > 0
	if !ok {
		if start, ok = pathStart(r.before(back), left, right, back); !ok {
			return false
		}
	}
	left, right = throughFile(left[start:], back-start), throughFile(right[start:], back-start)
	l, m := differingFolders(left, right)
	leftBuild, leftSystem := isBuildPlace(l)
	rightBuild, rightSystem := isBuildPlace(m)
	lead := r.before(back - start + drive)
	likely := leftBuild || rightBuild || sourceTypes.has(extension(left)) || folderCues.hasAny(lastWords(r.cues(back), 3)) ||
		strings.HasPrefix(left, `\`) && strings.HasSuffix(lead, ":") || drive > 0 || hasAnySuffix(lead, ":INTERNAL=", ":STATIC=") // CMake's cache
	leaves := l[strings.LastIndexAny(l, `/\`)+1:] + " " + m[strings.LastIndexAny(m, `/\`)+1:]
	if len(l) == len(left) && (runtimeWords.hasAny(lastWords(r.cues(back), 2)) || runtimeWords.hasAny(lowerWords(leaves))) {
		return false // a setting for the installed program
	}
	if leftSystem || rightSystem || !likely || addressWords.hasAny(lastWords(r.cues(back), 1)) || onlyVersionsDiffer(l, m) || r.known.insideBothBuilds(l, m) {
		return false
	}
	whole, other := r.from(back - start + drive)
	found := hit{kind{cause: report.BuildPath}, whole[:drive+len(l)], other[:drive+len(m)]}
	if !r.accept(back-start+drive, found.left, found.right, found.kind) {
		return false
	}
	r.lastPath = hit{found.kind, strings.Clone(found.left), strings.Clone(found.right)}
	return true
}

func hasDrive(text string) bool {
	return isLetter(byteAt(text, 0)) && byteAt(text, 1) == ':' && isSlash(byteAt(text, 2)) && byteAt(text, 3) != '/'
}

// overSpaces extends a Windows path of n bytes over the spaces in folders such as "Alice Smith".
func overSpaces(text string, n int) int {
	for byteAt(text, n) == ' ' && isUpper(byteAt(text, n+1)) && byteAt(text, span(text, n+1, isName)) == '\\' && strings.Contains(text[:n], `\`) {
		n = span(text, n+1, isPath)
	}
	return n
}

// addressWords introduce a path that is not one of the build machine.
var addressWords = wordList{words: "mount mountpoint route endpoint"}

var folderCues = wordList{words: "srcdir builddir objdir pwd cwd build built compiled source"}

var runtimeWords = wordList{words: "cache cachedir state log logs logdir run socket data datadir spool upload uploads documents downloads"}

// mappedPath recognises a path that is relative to the build directory on one side only.
func (r *rules) mappedPath() bool {
	back, left, right := r.token(isPath)
	if back > 0 || left == "" || right == "" || isSlash(left[0]) == isSlash(right[0]) || isName(byteAt(r.before(0), r.at[leftSide]-1)) {
		return false
	}
	absolute, relative := left, right
	if isSlash(right[0]) {
		absolute, relative = right, left
	}
	folder, ok := strings.CutSuffix(absolute, "/"+strings.TrimPrefix(relative, "./"))
	if build, _ := isBuildPlace(folder); !ok || !build {
		return false
	}
	return r.accept(0, left, right, kind{cause: report.BuildPath})
}

// pathStart finds the slash at which an absolute path starts in two tokens that agree on back bytes.
func pathStart(lead, left, right string, back int) (start int, ok bool) {
	first := strings.IndexAny(left[:back], `/\`)
	if first < 0 {
		return 0, false
	}
	if strings.HasPrefix(left, "//") && strings.HasSuffix(lead, ":") { // a URL
		return 2, strings.HasPrefix(left, "///") && back > 2
	}
	// Languages that store strings without terminators glue a path to the text before it.
	for at := back - 1; at > 0; at-- {
		if left[at] != '/' {
			continue
		}
		root, _, _ := strings.Cut(left[at+1:], "/")
		glued := sourceTypes.has(extension(left[:at])) || strings.HasSuffix(left[:at], "..") ||
			at == first && left[0] != '-' && containsAny(right[back:], ".rs", ".go")
		if glued && (gluedRoots.has(root) || root != "src" && buildRoots.has(root) && at == first) {
			return at, true
		}
	}
	switch prefix := left[:first]; {
	case prefix == "":
		last := byteAt(lead, len(lead)-1)
		// Not the rest of a path, of a variable's value, or of a closing tag.
		share := strings.HasPrefix(left, `\\`) && len(components(left)) > 2
		return 0, !isName(last) && last != '}' && last != ')' && last != '<' && (left[0] == '/' || last == ':' || left[1%len(left)] == '/' || share)
	case left[first] == '\\':
		return 0, false
	default:
		return first, prefix[0] == '-' && all(prefix[1:], isLetter)
	}
}

var gluedRoots = wordList{words: "build builds builddir tmp home Users root work workspace"}

// throughFile cuts a path behind the first source file's name that ends after from.
func throughFile(path string, from int) string {
	for at := max(from, 0); at < len(path); at++ {
		if isSlash(path[at]) && at > 0 && sourceTypes.has(extension(path[:at])) && !strings.HasSuffix(path[:at], ".d") {
			return path[:at]
		}
	}
	if trimmed := strings.TrimRight(path, "."); len(trimmed) > from {
		return trimmed
	}
	return path
}

// differingFolders returns the leading folders of two paths, up to the last one that differs. It
// leaves out files' names, and whatever differs again behind several equal folders.
func differingFolders(left, right string) (string, string) {
	tail := commonSuffix(left, right)
	for tail > 0 && !isSlash(left[len(left)-tail]) {
		tail--
	}
	if tail == min(len(left), len(right)) && tail > 0 { // one lies directly under the root
		tail -= 1 + span(left[len(left)-tail+1:], 0, func(c byte) bool { return !isSlash(c) })
	}
	if tail == 0 && extension(left) != "" && extension(right) != "" {
		l, r := strings.LastIndexAny(left, `/\`), strings.LastIndexAny(right, `/\`)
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

// buildFolders returns what differs in two values that are known to hold the build path.
func buildFolders(left, right string) (string, string) {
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
		end := span(text, at, isDigit)
		if end > at && byteAt(text, end) == '.' && isDigit(byteAt(text, end+1)) {
			at = span(text, end, func(c byte) bool { return isDigit(c) || c == '.' })
			continue
		}
		end = max(end, at+1)
		rest.WriteString(text[at:end])
		at = end
	}
	return rest.String()
}

// toolPath recognises one tool found in two of the system's folders, or under two of its names.
func (r *rules) toolPath() bool {
	back, left, right := r.token(isPath)
	if flag := strings.IndexByte(left[:back], '/'); flag > 0 && left[0] == '-' {
		back, left, right = back-flag, left[flag:], right[flag:]
	}
	leftFolder, leftTool := cutSystemFolder(left)
	rightFolder, rightTool := cutSystemFolder(right)
	if leftFolder == "" || rightFolder == "" || leftTool == "" || (leftFolder == "lib") != (rightFolder == "lib") {
		return false
	}
	same := leftTool == rightTool
	for i := range toolNames {
		same = same || toolNames[i].has(leftTool) && toolNames[i].has(rightTool)
	}
	return same && r.accept(back, left, right, kind{cause: report.ToolPath})
}

// toolNames are the names under which configure may find one tool.
var toolNames = [...]wordList{
	{words: "sh bash dash ash ksh"},
	{words: "awk gawk mawk nawk"},
	{words: "cc gcc"},
	{words: "c++ g++"},
	{words: "make gmake"},
	{words: "yacc bison byacc"},
}

// cutSystemFolder splits a path into "bin" or "lib" and the rest, if it starts with such a folder.
func cutSystemFolder(path string) (folder, rest string) {
	if after, ok := strings.CutPrefix(path, "/usr"); ok {
		path = after
		if after, ok := strings.CutPrefix(path, "/local"); ok && strings.Contains(after, "bin/") {
			path = after
		}
	}
	for _, folder := range [...]string{"/bin/", "/sbin/", "/lib/", "/lib64/"} {
		if rest, ok := strings.CutPrefix(path, folder); ok {
			if strings.Contains(folder, "lib") {
				return "lib", folder + rest
			}
			return "bin", rest
		}
	}
	return "", ""
}
