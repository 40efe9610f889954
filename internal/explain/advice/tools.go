package advice

import (
	"bindiff/diff/report"
)

// A toolFix is the setting by which one tool stops a cause. testdata/corpus/make-tool-fixes applies
// each with the real tool.
type toolFix struct {
	// tools are those that it is for, in lower case and without versions.
	tools string
	cause report.Cause
	// cue, if set, replaces tools: the fix is for values that hold this text.
	cue string
	fix string
}

// compilerFixes are for what a tool wrote into a file.
var compilerFixes = []toolFix{
	{tools: "gcc clang", cause: report.BuildPath, fix: `Compile with -ffile-prefix-map="$PWD"=. (in CFLAGS and CXXFLAGS).`},
	{tools: "gcc clang", cause: report.Timestamp, fix: "Set SOURCE_DATE_EPOCH, which fixes __DATE__ and __TIME__ in GCC 7 and Clang 16 or later. " +
		`Make a date that the build passes in with date -u -d "@$SOURCE_DATE_EPOCH".`},
	{tools: "gcc", cause: report.RandomID, fix: "Pass -frandom-seed=STRING, with a stable string for each source file."},
	{tools: "gfortran", cause: report.BuildPath, fix: "Name the sources by relative paths, since gfortran puts the name as given into its run-time messages. " +
		`For debug information, also pass -ffile-prefix-map="$PWD"=. to it.`},
	{tools: "clang-cl lld-link", cause: report.BuildPath, fix: "Compile with -ffile-compilation-dir=. and relative names, and link with " +
		`/pdbaltpath:%_PDB% /pdbsourcepath:X:\src /Brepro.`},
	{cue: "tmpxft_", cause: report.TempName, fix: "Pass --objdir-as-tempdir to nvcc, so that its intermediate files get fixed names."},
	{tools: "cuda nvcc", cause: report.BuildPath, fix: "nvcc cannot map the paths in device code. Leave out -lineinfo and -G, or build in a fixed folder."},
	{tools: "cuda nvcc", cause: report.Timestamp, fix: "With -lineinfo or -G, nvcc records when each source was last changed. " +
		`Run touch -d "@$SOURCE_DATE_EPOCH" on the sources first, and set SOURCE_DATE_EPOCH for any __DATE__.`},
	{cue: ".mesonpy-", cause: report.TempName, fix: "Give meson-python a fixed build folder: -Cbuild-dir=build, or -Cbuilddir=build before version 0.13."},
	{tools: "cmake", cause: report.Timestamp, fix: "Set SOURCE_DATE_EPOCH, and pass UTC to string(TIMESTAMP)."},
	{tools: "go", cause: report.BuildPath, fix: "Pass -trimpath to go build."},
	{tools: "rustc", cause: report.BuildPath, fix: `Put --remap-path-prefix="$PWD"=. in RUSTFLAGS, and the same for CARGO_HOME. ` +
		"Keep path dependencies inside the workspace."},
	{tools: "rustc", cause: report.RandomID, fix: "Cargo hashes the absolute path of a dependency outside the workspace into symbol names. " +
		"Make it a member of the workspace, or build in a fixed folder."},
	{tools: "roslyn", cause: report.BuildPath, fix: roslynPathMap},
	{tools: "roslyn", cause: report.RandomID, fix: roslynDeterministic},
	{tools: "ocaml", cause: report.BuildPath, fix: `Export BUILD_PATH_PREFIX_MAP=".=$PWD" for the build.`},
	{tools: "erlc", cause: report.BuildPath, fix: "Pass +deterministic to erlc, or export ERL_COMPILER_OPTIONS=deterministic."},
	{tools: "data::dumper", cause: report.LineOrder, fix: "Set $Data::Dumper::Sortkeys = 1."},
	{tools: "data::dumper", cause: report.ItemOrder, fix: "Set $Data::Dumper::Sortkeys = 1."},
	{tools: "storable", cause: report.ItemOrder, fix: "Set $Storable::canonical = 1."},
	{tools: "pickle python cpython", cause: report.ItemOrder, fix: "Set PYTHONHASHSEED=0, or store sorted lists in place of sets."},
	{tools: "pdftex luatex xetex", cause: report.Timestamp, fix: `Set SOURCE_DATE_EPOCH, and FORCE_SOURCE_DATE=1 so that \today uses it too.`},
	{tools: "javadoc", cause: report.Timestamp, fix: "Pass -notimestamp to javadoc."},
	{tools: "doxygen", cause: report.Timestamp, fix: "Set TIMESTAMP = NO in the Doxyfile (HTML_TIMESTAMP = NO before Doxygen 1.9.7)."},
	{tools: "doxygen", cause: report.BuildPath, fix: "Set STRIP_FROM_PATH to the top of the sources in the Doxyfile, or FULL_PATH_NAMES = NO."},
	{tools: "sphinx", cause: report.Timestamp, fix: "Set SOURCE_DATE_EPOCH, which Sphinx honours, and do not read the clock in conf.py."},
	{tools: "sphinx", cause: report.MemoryAddress, fix: "Set autodoc_preserve_defaults = True in conf.py, or give the default value a __repr__."},
	{tools: "help2man", cause: report.Timestamp, fix: "Set SOURCE_DATE_EPOCH, which help2man honours."},
	{tools: "help2man", cause: report.BuildPath, fix: "Run the program for help2man through PATH or by a relative name, so that it does not print where it lies."},
	{tools: "pod::man", cause: report.Timestamp, fix: "Set SOURCE_DATE_EPOCH, or pass --date to pod2man."},
	{tools: "asciidoctor", cause: report.Timestamp, fix: "Pass -a reproducible to asciidoctor, or set SOURCE_DATE_EPOCH."},
	{tools: "bison", cause: report.BuildPath, fix: "Pass --no-lines to bison, or give it relative paths."},
	{tools: "flex", cause: report.BuildPath, fix: "Pass --noline to flex, or give it relative paths."},
}

// linkerlessFixes are for compilers that write the finished program themselves. They replace what
// the format advises for its header fields, which is a linker's flag.
var linkerlessFixes = []toolFix{
	{tools: "roslyn", cause: report.BuildPath, fix: roslynPathMap},
	{tools: "roslyn", cause: report.RandomID, fix: roslynDeterministic},
	{tools: "roslyn", cause: report.Timestamp, fix: roslynDeterministic},
}

const (
	roslynPathMap       = `Compile with -pathmap:"$PWD"=/src, which is the property PathMap in MSBuild.`
	roslynDeterministic = "Compile with -deterministic, which is the property Deterministic in MSBuild."
)

// packerFixes are for the file list of an archive. They replace what its format advises, since a
// build tool does not take an archiver's flags.
var packerFixes = []toolFix{
	{tools: "maven", cause: report.FileMTime, fix: "Set the property project.build.outputTimestamp in pom.xml (maven-jar-plugin 3.2 or later)."},
	{tools: "gradle", cause: report.FileMTime, fix: "In Gradle, set preserveFileTimestamps = false on the archive task."},
	{tools: "gradle", cause: report.FileMode, fix: "In Gradle, set filePermissions and dirPermissions on the archive task (fileMode and dirMode before 8.3)."},
	{tools: "gradle", cause: report.FileOrder, fix: "In Gradle, set reproducibleFileOrder = true on the archive task."},
	{tools: "jar", cause: report.FileMTime, fix: "Pass --date=2020-01-01T00:00:00Z to jar (JDK 17.0.3 or later)."},
	{tools: wheelPackers, cause: report.FileMTime, fix: "Set SOURCE_DATE_EPOCH, which the tools that build wheels honour."},
	{tools: wheelPackers, cause: report.FileMode, fix: "Set umask 022 before checking out the sources and building the wheel."},
	{tools: "pyinstaller", cause: report.FileOrder, fix: "Set PYTHONHASHSEED=1 when PyInstaller runs."},
	{tools: "dpkg-deb", cause: report.FileMTime, fix: "Export SOURCE_DATE_EPOCH, as dpkg-buildpackage does. dpkg-deb then lowers later times to it, but keeps older ones, " +
		`so set those first: find debian/PACKAGE -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +`},
	{tools: "dpkg-deb", cause: report.FileOwner, fix: "Pass --root-owner-group to dpkg-deb, or build with fakeroot."},
	{tools: "dpkg-deb", cause: report.FileMode, fix: "Run dh_fixperms last, or set umask 022 for the build."},
}

const wheelPackers = "bdist_wheel setuptools hatchling flit poetry poetry-core meson scikit-build-core maturin pdm-backend"

// debianFixes are added for a file in a Debian package.
var debianFixes = []toolFix{
	{tools: "gcc clang", cause: report.BuildPath, fix: "In Debian, pass on the flags of dpkg-buildflags, whose feature reproducible=+fixfilepath adds that."},
	{tools: "jar maven gradle ant", cause: report.FileMTime, fix: stripNondeterminism},
	{tools: "jar maven gradle ant", cause: report.FileOrder, fix: stripNondeterminism},
}

const stripNondeterminism = "In Debian, dh_strip_nondeterminism does that: let it run after the file is installed."
