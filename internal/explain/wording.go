package explain

import (
	"fmt"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// Variants that the rules observe.
const (
	timeZone     = "time-zone"    // times that are a whole zone apart
	collation    = "collation"    // each side is sorted, under another locale
	abbreviation = "abbreviation" // one commit hash in two lengths
	bookkeeping  = "bookkeeping"  // sizes, offsets or indexes that follow from nothing
	debugOnly    = "debug-only"   // debug information that follows from nothing
	formatting   = "formatting"   // the white space of a structured text
)

// A wording is what a finding says.
type wording struct {
	cause   report.Cause
	variant string
	title   string // "%s" stands for the count of files
	values  bool   // the title shows the two values, if they are the same everywhere
	fix     string
}

const clampTimes = `Clamp the times when packing (tar --clamp-mtime --mtime="@$SOURCE_DATE_EPOCH", ar D), or set them first: ` +
	`find . -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +`

// wordings is in the order of importance: what changes behaviour or is not understood comes before
// what a known setting removes.
var wordings = [...]wording{
	{report.Unexamined, "", "Part of the input was not examined", false,
		"Raise the limit that is named above and compare again: further causes may lie in that part."},
	{report.Content, Damaged, "A file is damaged or could not be read", false,
		"Check that the build finished and the file was copied whole. The note on its node gives the place."},
	{report.Content, WrongChecksum, "A checksum does not match what it covers", false,
		"The file was changed after its checksum was taken. Write checksums last, after stripping, signing and normalising."},
	{report.Code, "", "Machine code differs", false,
		"Check that both builds used the same sources, compiler and flags. If they did, the compiler is not deterministic: " +
			"reduce the case to one source file, and rule out profile-guided and parallel code generation."},
	{report.Code, Bytecode, "Bytecode differs", false,
		"Check that both builds used the same sources, and the same version, target and optimisation level of the compiler. " +
			"If they did, pass it the sources in sorted order, and look for generated sources that differ."},
	{report.FileSet, "", "The builds do not hold the same files", false,
		"Build in a clean tree and list what to pack, leaving out logs and caches. Pin optional features that configure detects."},
	{report.Content, "", "Content differs for no reason that bindiff recognises", false,
		"Remove any other cause first, since opaque data can follow from it. Then check that both builds had the same sources, " +
			"settings and dependencies, and read the diff to find the step that wrote it."},
	{report.Content, bookkeeping, "Sizes, offsets or indexes differ, with no cause beside them", false,
		"Write the file with the same version of the tool, from the same steps. If both builds did, compare with --raw to see the bytes."},
	{report.Content, debugOnly, "Line numbers or other data about the code differ, though its instructions do not", false,
		"Check that both builds had the same sources, down to comments and blank lines, and the same options for debug information."},
	{report.Content, UncheckedChecksum, "A checksum differs, and what it covers is not among the inputs", false,
		"Compare the files that the checksum covers: the cause lies there."},
	{report.DynamicLinking, "", "Libraries are needed or searched for differently", true,
		"Link against the same versions of the libraries, and give both builds the same -rpath and patchelf or auditwheel step."},
	{report.Toolchain, "", "The tools or their flags differ", true,
		"Pin the versions and flags of the build tools, for example with one container image or from the .buildinfo file."},
	{report.BuildPath, "", "The build directory was recorded", true,
		`Map it away: -ffile-prefix-map="$PWD"=. for GCC and Clang, -trimpath for Go, --remap-path-prefix for Rust. ` +
			"Give other tools relative paths, or build in a fixed directory."},
	{report.Timestamp, "", "A date or time was recorded", true,
		"Set SOURCE_DATE_EPOCH to the time of the last source change, and have the step that writes this use it in place of the clock " +
			`(date -u -d "@$SOURCE_DATE_EPOCH"), or leave the time out.`},
	{report.Timestamp, timeZone, "A time was written in the build's time zone", true,
		"Set TZ=UTC for the build, or format times in UTC (date -u)."},
	{report.BuildHost, "", "The build's user, host or kernel was recorded", true,
		"Leave out the output of whoami, hostname and uname, or set it to a constant (as KBUILD_BUILD_USER and KBUILD_BUILD_HOST do)."},
	{report.TempName, "", "A temporary file's name was recorded", true,
		"Give the intermediate file a fixed name: compile it in a step of its own with -c -o NAME, pass -save-temps, " +
			"or replace mktemp by a path in the build tree."},
	{report.RandomID, "", "A random or generated ID was recorded", true,
		"Derive it from the input: -frandom-seed=OUTPUT-NAME for GCC, a fixed -cuid=NAME for HIP and CUDA with Clang, " +
			"a constant or name-based UUID elsewhere."},
	{report.MemoryAddress, "", "A memory address was printed", true,
		"Give the object a stable printed form (__repr__, toString), or remove the addresses from the generated text."},
	{report.VCSRevision, "", "A version-control revision differs", true,
		"Build the same commit from a clean tree, or take the version from the release and not from the repository."},
	{report.VCSRevision, abbreviation, "A commit hash was abbreviated to different lengths", true,
		"The default length grows with the repository. Fix it: git rev-parse --short=12, git describe --abbrev=12."},
	{report.ToolPath, "", "A tool was found at different paths", true,
		"Name the tool when configuring (./configure SED=/bin/sed, CONFIG_SHELL=/bin/sh), or call it without a path."},
	{report.Locale, "", "Text follows the build's language or encoding", true,
		"Set LC_ALL=C.UTF-8 and unset LANGUAGE for the build."},
	{report.LinkOrder, "", "The same code was linked in another order", false,
		"Sort the linker's inputs: $(sort $(wildcard *.c)) in Make, LC_ALL=C sort after find, sorted() around glob."},
	{report.LineOrder, "", "The same lines are in another order", false,
		"Sort them where they are written (LC_ALL=C sort). If they come from a hash table, PYTHONHASHSEED=0 or PERL_HASH_SEED=0 fixes its order."},
	{report.LineOrder, collation, "The same lines were sorted under different locales", false, "Sort with LC_ALL=C."},
	{report.ItemOrder, "", "The same items of a list are in another order", false,
		"Sort the list where it is written. If it comes from a hash table, PYTHONHASHSEED=0 or PERL_HASH_SEED=0 fixes its order."},
	{report.ItemOrder, collation, "The same items were sorted under different locales", false, "Sort with LC_ALL=C."},
	{report.FileOrder, "", "Files are stored in another order", false,
		"Sort the names when packing: tar --sort=name, or find . | LC_ALL=C sort for other archivers."},
	{report.FileOrder, collation, "Files were sorted under different locales", false, "Sort the names with LC_ALL=C, or use tar --sort=name."},
	{report.FileMTime, "", "Modification times differ for %s", false, clampTimes},
	{report.FileMTime, timeZone, "Modification times are whole hours apart for %s", false,
		"Set TZ=UTC for the build if the archiver stores local time, as zip does."},
	{report.FileOwner, "", "The owner differs for %s", true,
		"Store a fixed owner: tar --owner=0 --group=0 --numeric-owner, cpio -R 0:0, ar D."},
	{report.FileMode, "", "Permissions differ for %s", true,
		"Set umask 022 for the build, or store fixed permissions: tar --mode=u=rwX,go=rX."},
	{report.FileAttributes, "", "Link counts, inodes or attributes differ for %s", false,
		"Pack a fresh copy of the files, and leave out the rest: cpio --reproducible, tar --no-xattrs --no-acls --no-selinux, zip -X."},
	{report.LineEndings, "", "Line endings differ", true,
		"Check out with git -c core.autocrlf=false, or put '* text=auto eol=lf' in .gitattributes. Have generators write LF."},
	{report.Compression, "", "Equal content was compressed or packed differently", false,
		"Use the same version of the compressor with the same level and number of threads."},
	{report.BuildID, "", "Only the build ID differs", true,
		"The cause lies in what was stripped after the linker hashed it, most often a build path in the debug information. " +
			"Compare the unstripped files or the debug packages."},
	{report.Padding, "", "Bytes differ that nothing uses", false,
		"Have the writer zero its buffers, and use the same version and block size of the tool that wrote the file."},
	{report.Padding, formatting, "The formatting differs, and no value with it", false,
		"Write the file with the same version of the serializer, and the same settings for indentation, in both builds."},
	{report.Signature, "", "Signatures differ", false,
		"Compare before signing, or copy the published signature onto the rebuild."},
	{report.BuildRecord, "", "The record of the build differs", false,
		"None is needed: the record describes the build and is expected to differ. Allow build-record in the allow file."},
}

// rank returns the index of the group's wording.
func (g *group) rank() int {
	general := 0
	for i := range wordings {
		if w := &wordings[i]; w.cause == g.cause && w.variant == g.variant {
			return i
		} else if w.cause == g.cause && w.variant == "" {
			general = i
		}
	}
	return general
}

func (g *group) title() string {
	const longest = 70 // bytes of both values
	w := &wordings[g.rank()]
	title := strings.Replace(w.title, "%s", counted(g.count, "file"), 1)
	if g.cause == report.Code {
		return title + g.whichCode()
	}
	if l, r := squeeze(g.first.Left), squeeze(g.first.Right); w.values && g.oneValue && l != "" && r != "" && len(l)+len(r) <= longest {
		title += ": " + l + " -> " + r
	}
	return title
}

func (g *group) whichCode() (text string) {
	onGPU := !slices.Contains(g.targets, "")
	switch noun := g.nouns[0]; {
	case slices.Contains(g.nouns, ""):
	case onGPU:
		text = " in " + counted(g.count, "GPU kernel")
	case len(g.nouns) > 1:
		text = " in " + counted(g.count, "function")
	default:
		text = " in " + counted(g.count, noun)
	}
	if onGPU && len(g.targets) < maxExamples {
		text += ", for " + strings.Join(g.targets, " and ") + " only"
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// fix prefers what the formats advise. The general fix is added for the places that they leave.
func (g *group) fix() string {
	const maxAdvice = 3
	general := wordings[g.rank()].fix
	var parts []string
	switch {
	case g.vectors[leftSide] != g.vectors[rightSide]:
		parts = append(parts, "Only one side uses wide vector instructions, which suggests -march=native or a test of the build "+
			"machine's processor. Name a fixed baseline, such as -march=x86-64.")
	case g.variant == timeZone && g.cause == report.FileMTime:
		parts = append(parts, general, "Otherwise:")
		general = clampTimes
	case g.variant == timeZone, g.variant == collation:
		return general
	}
	parts = append(parts, g.advice[:min(len(g.advice), maxAdvice)]...)
	if (g.unadvised || len(g.advice) > maxAdvice) && g.vectors[leftSide] == g.vectors[rightSide] {
		parts = append(parts, general)
	}
	return strings.Join(parts, " ")
}
