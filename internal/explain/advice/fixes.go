package advice

import (
	"bindiff/diff/report"
	"bindiff/internal/explain/variant"
)

const fixBaseline = "Only one side uses wide vector instructions, which suggests -march=native or a test of the build " +
	"machine's processor. Name a fixed baseline, such as -march=x86-64."

const unordered = "Such an order mostly comes from walking a hash table, a set or a folder."

// generalFixes hold whatever tool wrote the file, so they name no compiler's or archiver's flags.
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
	{report.DynamicLinking, variant.BuiltAgainst, "Build with the same versions of the compiler and libraries, for example in one container image or from the .buildinfo file."},
	{report.DynamicLinking, "", "Link against the same versions of the libraries, and give both builds the same -rpath and patchelf or auditwheel step."},
	{report.Toolchain, "", "Pin the versions and flags of the build tools, for example with one container image or from the .buildinfo file."},
	{report.BuildPath, "", "Have the step that writes this use a relative path, or the path where the file will be installed. Failing that, build in a fixed folder."},
	{report.Timestamp, "", "Set SOURCE_DATE_EPOCH to the time of the last source change, and have the step that writes this use it in place of the clock " +
		`(date -u -d "@$SOURCE_DATE_EPOCH"), or leave the time out.`},
	{report.Timestamp, variant.TimeZone, "Set TZ=UTC for the build, or format times in UTC (date -u)."},
	{report.BuildHost, "", "Leave out the output of whoami, hostname and uname, or set it to a constant."},
	{report.Timestamp, variant.NextDay, "Set TZ=UTC for the build, since one instant falls on two days in two zones. " +
		`If the date is the day of the build, take it from SOURCE_DATE_EPOCH too (date -u -d "@$SOURCE_DATE_EPOCH").`},
	{report.BuildHost, variant.Jobs, "Count the processors when the program runs, not when it is built, and keep -j out of recorded flags."},
	{report.BuildHost, variant.Home, "Write ~ or $HOME unexpanded, or set HOME to a fixed folder for this step."},
	{report.ItemOrder, variant.Compiled, "Sort the entries in the step that generates this code: walk a sorted map, not a hash table."},
	{report.TempName, "", "Give the intermediate file or folder a fixed name in the build tree, in place of a random one."},
	{report.RandomID, "", "Derive it from the input, or make it a constant."},
	{report.MemoryAddress, "", "Give the object a stable printed form (__repr__, toString), or remove the addresses from the generated text."},
	{report.VCSRevision, "", "Build the same commit from a clean tree, or take the version from the release and not from the repository."},
	{report.VCSRevision, variant.Abbreviation, "The default length grows with the repository. Fix it: git rev-parse --short=12, git describe --abbrev=12."},
	{report.ToolPath, "", "Name the tool when configuring (./configure SED=/bin/sed, CONFIG_SHELL=/bin/sh), or call it without a path."},
	{report.Locale, "", "Set LC_ALL=C.UTF-8 and unset LANGUAGE for the build."},
	{report.LinkOrder, "", "Sort the linker's inputs: $(sort $(wildcard *.c)) in Make, LC_ALL=C sort after find, sorted() around glob."},
	{report.LineOrder, "", "Sort them where they are written. " + unordered},
	{report.LineOrder, variant.Collation, "Sort with LC_ALL=C."},
	{report.ItemOrder, "", "Sort the list where it is written. " + unordered},
	{report.ItemOrder, variant.Collation, "Sort with LC_ALL=C."},
	{report.FileOrder, "", "Sort the names before packing, in the C locale."},
	{report.FileOrder, variant.Collation, "Sort the names with LC_ALL=C."},
	{report.FileMTime, "", `Set the files' times before packing: find . -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +`},
	{report.FileMTime, variant.TimeZone, "Set TZ=UTC for the build if the archiver stores local time, as zip does."},
	{report.FileOwner, "", "Store a fixed owner, or pack as the same user."},
	{report.FileMode, "", "Set umask 022 for the build, or set the permissions before packing."},
	{report.FileAttributes, "", "Pack a fresh copy of the files, without their extended attributes."},
	{report.LineEndings, "", "Check out with git -c core.autocrlf=false, or put '* text=auto eol=lf' in .gitattributes. Have generators write LF."},
	{report.Compression, "", "Use the same version of the compressor with the same level and number of threads."},
	{report.BuildID, "", "The cause lies in what was stripped after the linker hashed it, most often a build path in the debug information. " +
		"Compare the unstripped files or the debug packages."},
	{report.Padding, "", "Have the writer zero its buffers, and use the same version and block size of the tool that wrote the file."},
	{report.Padding, variant.Formatting, "Write the file with the same version of the serializer, and the same settings for indentation, in both builds."},
	{report.Signature, "", "Compare before signing, or copy the published signature onto the rebuild."},
	{report.BuildRecord, "", "None is needed: the record describes the build and is expected to differ. Allow build-record in the allow file."},
}
