package advice

import (
	"bindiff/diff/report"
	"bindiff/internal/explain/variant"
)

const clampTimes = `Clamp the times when packing (tar --clamp-mtime --mtime="@$SOURCE_DATE_EPOCH", ar D), or set them first: ` +
	`find . -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +`

const fixBaseline = "Only one side uses wide vector instructions, which suggests -march=native or a test of the build " +
	"machine's processor. Name a fixed baseline, such as -march=x86-64."

// generalFixes hold whatever tool wrote the file.
var generalFixes = [...]struct {
	cause   report.Cause
	variant string
	fix     string
}{
	{report.Unexamined, "", "Raise the limit that is named above and compare again: further causes may lie in that part."},
	{report.Content, variant.Damaged, "Check that the build finished and the file was copied whole. The note on its node gives the place."},
	{report.Content, variant.WrongChecksum, "The file was changed after its checksum was taken. Write checksums last, after stripping, signing and normalising."},
	{report.Code, "", "Check that both builds used the same sources, compiler and flags. If they did, the compiler is not deterministic: " +
		"reduce the case to one source file, and rule out profile-guided and parallel code generation."},
	{report.Code, variant.Bytecode, "Check that both builds used the same sources, and the same version, target and optimisation level of the compiler. " +
		"If they did, pass it the sources in sorted order, and look for generated sources that differ."},
	{report.FileSet, "", "Build in a clean tree and list what to pack, leaving out logs and caches. Pin optional features that configure detects."},
	{report.Content, "", "Remove any other cause first, since opaque data can follow from it. Then check that both builds had the same sources, " +
		"settings and dependencies, and read the diff to find the step that wrote it."},
	{report.Content, variant.Bookkeeping, "Write the file with the same version of the tool, from the same steps. If both builds did, compare with --raw to see the bytes."},
	{report.Content, variant.DebugOnly, "Check that both builds had the same sources, down to comments and blank lines, and the same options for debug information."},
	{report.Content, variant.UncheckedChecksum, "Compare the files that the checksum covers: the cause lies there."},
	{report.Version, "", "To check that a build is reproducible, compare two builds of one version."},
	{report.Exports, "", "Build both from the same sources and options, or list what the library exports in a version script."},
	{report.Serialization, "", "Write the file with the same version of the tool, in a fresh process with one thread."},
	{report.BuildCache, "", "Delete or empty these files as the last step of the build."},
	{report.DynamicLinking, "", "Link against the same versions of the libraries, and give both builds the same -rpath and patchelf or auditwheel step."},
	{report.Toolchain, "", "Pin the versions and flags of the build tools, for example with one container image or from the .buildinfo file."},
	{report.BuildPath, "", `Map it away: -ffile-prefix-map="$PWD"=. for GCC and Clang, -trimpath for Go, --remap-path-prefix for Rust. ` +
		"Give other tools relative paths, or build in a fixed directory."},
	{report.Timestamp, "", "Set SOURCE_DATE_EPOCH to the time of the last source change, and have the step that writes this use it in place of the clock " +
		`(date -u -d "@$SOURCE_DATE_EPOCH"), or leave the time out.`},
	{report.Timestamp, variant.TimeZone, "Set TZ=UTC for the build, or format times in UTC (date -u)."},
	{report.BuildHost, "", "Leave out the output of whoami, hostname and uname, or set it to a constant (as KBUILD_BUILD_USER and KBUILD_BUILD_HOST do)."},
	{report.Timestamp, variant.NextDay, "Set TZ=UTC for the build, since one instant falls on two days in two zones. " +
		`If the date is the day of the build, take it from SOURCE_DATE_EPOCH too (date -u -d "@$SOURCE_DATE_EPOCH").`},
	{report.BuildHost, variant.Jobs, "Count the processors when the program runs, not when it is built, and keep -j out of recorded flags."},
	{report.BuildHost, variant.Home, "Write ~ or $HOME unexpanded, or set HOME to a fixed folder for this step."},
	{report.ItemOrder, variant.Compiled, "Sort the entries in the step that generates this code: walk a sorted map, not a hash table."},
	{report.TempName, "", "Give the intermediate file a fixed name: compile it in a step of its own with -c -o NAME, pass -save-temps, " +
		"or replace mktemp by a path in the build tree."},
	{report.RandomID, "", "Derive it from the input: -frandom-seed=OUTPUT-NAME for GCC, a fixed -cuid=NAME for HIP and CUDA with Clang, " +
		"a constant or name-based UUID elsewhere."},
	{report.MemoryAddress, "", "Give the object a stable printed form (__repr__, toString), or remove the addresses from the generated text."},
	{report.VCSRevision, "", "Build the same commit from a clean tree, or take the version from the release and not from the repository."},
	{report.VCSRevision, variant.Abbreviation, "The default length grows with the repository. Fix it: git rev-parse --short=12, git describe --abbrev=12."},
	{report.ToolPath, "", "Name the tool when configuring (./configure SED=/bin/sed, CONFIG_SHELL=/bin/sh), or call it without a path."},
	{report.Locale, "", "Set LC_ALL=C.UTF-8 and unset LANGUAGE for the build."},
	{report.LinkOrder, "", "Sort the linker's inputs: $(sort $(wildcard *.c)) in Make, LC_ALL=C sort after find, sorted() around glob."},
	{report.LineOrder, "", "Sort them where they are written (LC_ALL=C sort). If they come from a hash table, PYTHONHASHSEED=0 or PERL_HASH_SEED=0 fixes its order."},
	{report.LineOrder, variant.Collation, "Sort with LC_ALL=C."},
	{report.ItemOrder, "", "Sort the list where it is written. If it comes from a hash table, PYTHONHASHSEED=0 or PERL_HASH_SEED=0 fixes its order."},
	{report.ItemOrder, variant.Collation, "Sort with LC_ALL=C."},
	{report.FileOrder, "", "Sort the names when packing: tar --sort=name, or find . | LC_ALL=C sort for other archivers."},
	{report.FileOrder, variant.Collation, "Sort the names with LC_ALL=C, or use tar --sort=name."},
	{report.FileMTime, "", clampTimes},
	{report.FileMTime, variant.TimeZone, "Set TZ=UTC for the build if the archiver stores local time, as zip does."},
	{report.FileOwner, "", "Store a fixed owner: tar --owner=0 --group=0 --numeric-owner, cpio -R 0:0, ar D."},
	{report.FileMode, "", "Set umask 022 for the build, or store fixed permissions: tar --mode=u=rwX,go=rX."},
	{report.FileAttributes, "", "Pack a fresh copy of the files, and leave out the rest: cpio --reproducible, tar --no-xattrs --no-acls --no-selinux, zip -X."},
	{report.LineEndings, "", "Check out with git -c core.autocrlf=false, or put '* text=auto eol=lf' in .gitattributes. Have generators write LF."},
	{report.Compression, "", "Use the same version of the compressor with the same level and number of threads."},
	{report.BuildID, "", "The cause lies in what was stripped after the linker hashed it, most often a build path in the debug information. " +
		"Compare the unstripped files or the debug packages."},
	{report.Padding, "", "Have the writer zero its buffers, and use the same version and block size of the tool that wrote the file."},
	{report.Padding, variant.Formatting, "Write the file with the same version of the serializer, and the same settings for indentation, in both builds."},
	{report.Signature, "", "Compare before signing, or copy the published signature onto the rebuild."},
	{report.BuildRecord, "", "None is needed: the record describes the build and is expected to differ. Allow build-record in the allow file."},
}

// generatorFixes holds the settings that particular tools have for a cause.
var generatorFixes = [...]struct {
	tool  string // in lower case
	cause report.Cause
	fix   string
}{
	{"javadoc", report.Timestamp, "Pass -notimestamp to javadoc."},
	{"doxygen", report.Timestamp, "Set TIMESTAMP = NO in the Doxyfile (HTML_TIMESTAMP = NO before Doxygen 1.9.7)."},
	{"doxygen", report.BuildPath, "Set FULL_PATH_NAMES = NO or STRIP_FROM_PATH in the Doxyfile."},
	{"sphinx", report.Timestamp, "Set SOURCE_DATE_EPOCH, which Sphinx honours, and do not read the clock in conf.py."},
	{"sphinx", report.MemoryAddress, "Set autodoc_preserve_defaults = True in conf.py, or give the default value a __repr__."},
	{"help2man", report.Timestamp, "Set SOURCE_DATE_EPOCH, which help2man honours."},
	{"help2man", report.BuildPath, "Run the program for help2man through PATH, so that it does not print where it lies."},
	{"pod::man", report.Timestamp, "Set SOURCE_DATE_EPOCH or POD_MAN_DATE, or pass --date to pod2man."},
	{"asciidoctor", report.Timestamp, "Pass -a reproducible to asciidoctor, or set SOURCE_DATE_EPOCH."},
	{"bison", report.BuildPath, `Pass --file-prefix-map="$PWD"=. or --no-lines to bison.`},
	{"flex", report.BuildPath, "Pass --noline to flex, or give it relative paths."},
	{"rustc", report.BuildPath, `Pass --remap-path-prefix="$PWD"=. in RUSTFLAGS, and the same for CARGO_HOME.`},
	{"go", report.BuildPath, "Pass -trimpath to go build."},
}
