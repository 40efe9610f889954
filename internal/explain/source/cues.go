package source

// The strengths of a cue: how often such a line in a build file is the fault, when its input differs.
const (
	weak   = 1.0 // only if more points to it
	fair   = 2.0
	strong = 3.0
)

// A cue is a way in which a line lets the build's surroundings in. Each has an example, which a test
// holds it to, with its rewrite.
type cue struct {
	inputs   input
	in       language
	strength float64
	does     string // completes "this line ..."

	commands string // programs that the line runs, or else:
	words    string // one of which is in the line,
	pattern  string // and what the line must match, if more than that

	unless  string // what the statement has if it is harmless
	only    string // what a clue's setting must match
	never   string // what it must not
	compile bool   // it takes effect when the file is compiled or filled in, without being run

	rewrite rewrite
	example string
}

// Settings that several cues share.
const (
	inTar     = `\.(?:tar|tgz|txz|tbz2?)\b.* > file list`
	inGzip    = `gz > encoding`
	inZip     = `\.(?:zip|whl|jar|war|egg|xpi|epub)\b`
	inPackage = `\.(?:u?deb|ddeb|rpm) > [^>]*(?:> [^>]*)?> file list` // which the packager's own archiver wrote
	inDebug   = `DWARF|debug_|\.debug\b`
	notC      = `Go \d|go1\.|rustc`
	hasFlags  = `prefix-map=|\s-[IL]/`
	sorts     = `(?i)sort`
	steadyTar = `\s-?[a-zA-Z]*[xt][a-zA-Z]*f\b|--extract|--list|`
)

var cues = []cue{
	// The clock.
	{inputs: clock, in: anyLanguage, strength: strong, does: "has the compiler write the time", compile: true,
		words: "__DATE__ __TIME__ __TIMESTAMP__", example: `puts("built " __DATE__);`},
	{inputs: clock, in: anyButProse, strength: strong, does: "runs date", commands: "date",
		rewrite: steadyDate, example: "NOW = $(shell date +%Y)"},
	{inputs: clock, in: cmake, strength: strong, does: "reads the clock", words: "TIMESTAMP", pattern: `(?i)(?:string|file) *\( *TIMESTAMP`,
		rewrite: replace(`^(\s*(?i:string) *\( *TIMESTAMP +\w+(?: +"[^"]*")?) *\)`, "$1 UTC)"), example: `string(TIMESTAMP NOW "%Y")`},
	{inputs: clock, in: python, strength: fair, does: "reads the clock", words: "now utcnow today time strftime localtime gmtime asctime ctime",
		pattern: `\.(?:now|utcnow|today)\(|\btime\.(?:time|strftime)\(|\b(?:localtime|gmtime|asctime|ctime)\(\)`, example: "year = datetime.now().year"},
	{inputs: clock, in: perl, strength: fair, does: "reads the clock", words: "localtime gmtime time now",
		pattern: `(?:^|[^$@%\w])(?:(?:local|gm)time\b|time *[(;)])|->now\b`, example: "my $now = localtime;"},
	{inputs: clock, in: cFamily, strength: fair, does: "reads the clock", words: "time gettimeofday strftime ctime asctime system_clock",
		pattern: `\b(?:time|gettimeofday|strftime|ctime|asctime) *\( *[&\w]+ *[,)]|system_clock::now`, example: "time_t now = time(NULL);"},
	{inputs: clock, in: golang | rust | java | ruby, strength: fair, does: "reads the clock", words: "Now now now_utc Date currentTimeMillis Calendar",
		pattern: `(?:\.|::)(?:Now|now|now_utc)\b|new (?:java\.util\.)?Date\(\)|currentTimeMillis|Calendar\.getInstance`, example: "stamp := time.Now()"},
	{inputs: clock, in: javascript | recipe, strength: fair, does: "reads the clock", words: "Date moment dayjs today",
		pattern: `new Date\b(?:\(\)|[^(]|$)|Date\.now\(|\b(?:Date|moment|dayjs)\(\)|template\.today`,
		rewrite: replace(`new Date\(\)`, "new Date(process.env.SOURCE_DATE_EPOCH * 1000 || Date.now())"), example: "const built = new Date();"},
	{inputs: clock, in: settings | recipe, strength: strong, does: "has the build tool write the time", compile: true, words: "timestamp tstamp Date TODAY DSTAMP",
		pattern: `\$\{(?:maven\.build\.timestamp|timestamp|TODAY|DSTAMP)\}|<tstamp|\{\{ *\.Date *\}\}`, example: "built=${maven.build.timestamp}"},
	{inputs: clock, in: prose, strength: fair, does: "has the typesetter write the date", compile: true, words: "oday", pattern: `\\today\b`, // as wordsIn drops \t
		only: `\.(?:pdf|ps|dvi|html)\b`, example: `\date{\today}`},
	{inputs: clock, in: anyButProse, strength: strong, does: "has Doxygen write the time", compile: true, words: "HTML_TIMESTAMP LATEX_TIMESTAMP TIMESTAMP",
		pattern: `TIMESTAMP *= *YES`, only: `(?i)doxygen|\.html`, rewrite: replace(`YES`, "NO"), example: "HTML_TIMESTAMP = YES"},
	{inputs: clock, in: anyButProse, strength: fair, does: "runs a tool that dates its page", commands: "help2man pod2man txt2man asciidoc a2x asciidoctor ronn docbook2man texi2html",
		unless: `--date|\s-d\s`, only: `\.[1-9]\w*(?:\.gz)? >|\.html`, example: "\tpod2man tool.pod > tool.1"},
	{inputs: clock, in: anyButProse, strength: weak, does: "reads a file's time", words: "stat getmtime st_mtime mtime ModTime lastModified",
		pattern: `\bstat *(?:\(|-[cf]|\$)|mtime|ModTime|lastModified`, example: "when = os.path.getmtime(name)"},

	// Archives.
	{inputs: clock | fileTimes, in: anyButProse, strength: strong, does: "runs gzip without -n", commands: "gzip",
		unless: `(?i)gzip\W.*(?:-[a-z0-9]*[nd]|--no-name)|\| *gzip`, only: inGzip,
		rewrite: addFlags("gzip", "-n"), example: "\tgzip -9 tool.1"},
	{inputs: fileTimes, in: anyButProse, strength: strong, does: "runs tar without --mtime", commands: "tar", unless: steadyTar + `--mtime`, only: inTar, never: inPackage,
		rewrite: steadyArchive, example: "\ttar -czf app.tar.gz app"},
	{inputs: fileOrder, in: anyButProse, strength: strong, does: "runs tar without --sort", commands: "tar", unless: steadyTar + sorts, only: inTar, never: inPackage,
		rewrite: steadyArchive, example: "\ttar -cf app.tar app"},
	{inputs: owners, in: anyButProse, strength: strong, does: "runs tar without --owner", commands: "tar", unless: steadyTar + `--owner`, only: inTar, never: inPackage,
		rewrite: steadyArchive, example: "\ttar cf app.tar app"},
	{inputs: modes, in: anyButProse, strength: strong, does: "runs tar without --mode", commands: "tar", unless: steadyTar + `--mode`, only: inTar, never: inPackage,
		rewrite: steadyArchive, example: "\ttar -cJf app.tar.xz app"},
	{inputs: fileTimes | fileOrder | modes | owners, in: anyButProse, strength: fair, does: "packs files as they are on disk", commands: "zip jar 7z",
		only: inZip + `|\.7z`, example: "\tzip -r app.zip app"},
	{inputs: fileTimes | fileOrder | modes | owners, in: anyButProse, strength: fair, does: "packs files as they are on disk", commands: "cpio",
		only: `cpio|initr`, example: "\tfind . | cpio -o > initrd"},
	{inputs: fileTimes | owners | modes, in: shellLike, strength: fair, does: "runs ar without D", commands: "ar", unless: `\s-?[a-z]*D[a-z]*\s`, only: `\.a > file list`,
		example: "\tar rcU libx.a x.o"},
	{inputs: clock | fileTimes | fileOrder | modes | owners, in: python | golang | java | javascript | rust, strength: fair, does: "packs files as they are on disk",
		words:   "tarfile ZipFile make_archive GzipFile gzip FileInfoHeader ZipEntry JarEntry archiver append_dir_all",
		pattern: `tarfile\.open|ZipFile\(|make_archive|GzipFile\(|gzip\.(?:open|compress)|FileInfoHeader|new (?:Zip|Jar)Entry|archiver\(|append_dir_all`,
		unless:  `mtime *=`, only: `> file list|` + inGzip, never: inPackage, example: `with tarfile.open(name, "w") as out:`},
	{inputs: fileTimes, in: anyButProse, strength: fair, does: "sets a file's time in the local zone", commands: "touch", pattern: `\W-[a-z]*[td]\b`, unless: `UTC|@|TZ=`,
		example: "\ttouch -t 202401010000 out"},
	{inputs: fileTimes, in: anyButProse, strength: weak, does: "sets a file's time", words: "utime utimes Chtimes utimesSync setLastModified", example: "os.utime(name, (t, t))"},
	{inputs: modes, in: shellLike, strength: weak, does: "leaves a mode to the umask", commands: "cp mkdir", unless: `\s-m`, example: "\tcp tool out/"},

	// The folder.
	{inputs: folder, in: anyButProse, strength: fair, does: "reads the build's folder", commands: "pwd realpath", unless: `\bcd\b|-I|PATH=|DESTDIR`, example: "HERE=`pwd`"},
	{inputs: folder, in: shellLike | meson, strength: fair, does: "puts the build's folder into a macro", words: folderVariables,
		pattern: `(?:-D|-X |DEFINE|definitions)[^/]*?(?:` + either(folderVariables) + `)`, example: `CFLAGS += -DTOP=\"$(CURDIR)\"`},
	{inputs: folder, in: shellLike | meson, strength: weak, does: "uses the build's folder", words: folderVariables, example: "TOP = $(CURDIR)"},
	{inputs: folder, in: anyLanguage, strength: weak, does: "is filled in with the build's folder", compile: true, words: folderVariables + " srcdir top_srcdir",
		pattern: `@\w*(?:dir|DIR)@`, example: "data=@abs_top_srcdir@/data"},
	{inputs: folder, in: anyLanguage, strength: weak, does: "records the compiler's flags, which hold the build's folder", compile: true, words: flagVariables,
		pattern: `[@$][({]?(?:` + either(flagVariables) + `)\b`, only: hasFlags, example: `cflags="@CFLAGS@"`},
	{inputs: folder, in: shellLike, strength: fair, does: "records the compiler's flags, which hold the build's folder", words: flagVariables,
		pattern: `(?:-D\w+=|AC_DEFINE|\becho |\bprintf |\bsed |\bs[,|/@]).*\$[({]?(?:` + either(flagVariables) + `)\b`, unless: `AC_MSG|&[25]`, only: hasFlags, never: inDebug,
		example: `DEFS = -DFLAGS="\"$(CFLAGS)\""`},
	{inputs: folder, in: autoconf, strength: fair, does: "records configure's arguments, which hold the build's folder", words: "ac_configure_args 0",
		pattern: `ac_configure_args|\$0 \$[*@]`, only: `configure|--prefix`, example: `ARGS="$ac_configure_args"`},
	{inputs: folder, in: python | perl | ruby | golang | rust | java | javascript | cFamily, strength: weak, does: "reads an absolute path",
		words: "getcwd cwd Cwd abspath abs_path rel2abs realpath resolve __file__ __dirname __filename Getwd Abs current_dir canonicalize " +
			"getAbsolutePath absolutePath projectDir rootDir buildDir CARGO_MANIFEST_DIR OUT_DIR PWD", example: "top = os.getcwd()"},
	{inputs: folder, in: rust, strength: strong, does: "has the compiler write the build's folder", compile: true, words: "CARGO_MANIFEST_DIR OUT_DIR PWD",
		pattern: `env!\(`, unless: `include(?:_str|_bytes)?!`, example: `const TOP: &str = env!("CARGO_MANIFEST_DIR");`},
	{inputs: folder, in: cFamily, strength: weak, does: "has the compiler write this file's path", compile: true, words: "__FILE__ assert",
		pattern: `__FILE__|\bassert *\(`, only: `\.(?:c|cc|cpp|cxx|h|hpp)$`, never: inDebug, example: `log(__FILE__);`},
	{inputs: folder, in: shellLike | meson, strength: fair, does: "asks for debug information, which holds the build's folder, without -ffile-prefix-map",
		words: "g g2 g3 ggdb ggdb3", pattern: `[\s"'=]-g(?:gdb)?[23]?(?:[\s"']|$)`, unless: `prefix-map|install|INSTALL|buildflags|^[^=]*CXX`, only: inDebug, never: notC,
		rewrite: mapFolder, example: "CFLAGS = -g -O2"},
	{inputs: folder, in: shellLike | meson, strength: fair - 0.2, does: "asks for C++ debug information, which holds the build's folder, without -ffile-prefix-map",
		words: "g g2 g3 ggdb ggdb3", pattern: `CXX.*[\s"'=]-g(?:gdb)?[23]?(?:[\s"']|$)`, unless: `prefix-map|buildflags`, only: inDebug, never: notC,
		rewrite: mapFolder, example: "CXXFLAGS = -g"},
	{inputs: folder, in: makefile, strength: weak + 0.5, does: "sets the compiler's flags, without -ffile-prefix-map and over those of the environment",
		words: "CFLAGS CXXFLAGS FFLAGS", pattern: `^(?:export +)?(?:C|CXX|F)FLAGS\s*:?=`, unless: `prefix-map|buildflags|@C`, only: inDebug, example: "CFLAGS = -O2"},
	{inputs: folder | home, in: anyButProse, strength: strong, does: "runs go without -trimpath", words: "go GO GOCMD", pattern: `\b(?:go|GO|GOCMD)[)}]? +(?:build|install)\b`,
		unless: `trimpath`, only: `(?i)\bgo\b|gopclntab`, rewrite: replace(`\b((?:go|GO|GOCMD)[)}]? +(?:build|install))\b`, "$1 -trimpath"), example: "\tgo build -o app ."},
	{inputs: folder | home, in: anyButProse, strength: fair, does: "compiles Rust without --remap-path-prefix", commands: "cargo rustc", pattern: `build|rustc|install`,
		unless: `remap-path`, only: `rustc|\.rs\b|\.cargo`, example: "\tcargo build --release"},
	{inputs: folder, in: anyButProse, strength: strong, does: "has Doxygen write whole paths", compile: true, words: "FULL_PATH_NAMES", pattern: `FULL_PATH_NAMES *= *YES`,
		only: `(?i)doxygen`, rewrite: replace(`YES`, "NO"), example: "FULL_PATH_NAMES = YES"},
	{inputs: folder, in: settings, strength: fair, does: "gives Doxygen its input, whose whole path it writes unless STRIP_FROM_PATH covers it", words: "INPUT",
		pattern: `^INPUT\s*\+?=`, only: `(?i)doxygen`, example: "INPUT = @top_srcdir@/include"},
	{inputs: folder, in: settings, strength: fair, does: "has the build tool write the build's folder", compile: true, words: "basedir directory",
		pattern: `= *\$\{(?:project\.)?(?:basedir|build\.directory)\}`, example: "top=${project.basedir}"},

	// Who and where.
	{inputs: host, in: anyButProse, strength: strong, does: "reads the host's name", commands: "hostname", example: "HOST := $(shell hostname)"},
	{inputs: host | kernel, in: anyButProse, strength: strong, does: "reads the host's name or kernel", commands: "uname", pattern: `uname\W+-[a-z]*[anrv]`, example: "SYSTEM=$(uname -a)"},
	{inputs: host, in: anyButProse, strength: fair, does: "reads the host's name", words: "HOSTNAME gethostname getfqdn Hostname hostname getHostName node site_name nodename",
		pattern: variable("HOSTNAME") + `|(?:gethostname|getfqdn|[.:]Hostname|\.hostname|getHostName|platform\.node|site_name) *\(|nodename|QUERY HOSTNAME|\bhostname\(\)`,
		example: "host = socket.gethostname()"},
	{inputs: kernel | host, in: anyButProse, strength: fair, does: "reads the kernel's version", words: "CMAKE_SYSTEM CMAKE_HOST_SYSTEM CMAKE_SYSTEM_VERSION CMAKE_HOST_SYSTEM_VERSION platform uname release version osvers",
		pattern: `CMAKE_(?:HOST_)?SYSTEM(?:_VERSION)?\b|platform\.(?:platform|release|version|uname)\(|os\.(?:uname|release)\(|"os\.version"|osvers`, example: "system = platform.platform()"},
	{inputs: user, in: anyButProse, strength: strong, does: "reads the user's name", commands: "whoami id logname", example: "WHO=`whoami`"},
	{inputs: user, in: anyButProse, strength: fair, does: "reads the user's name", compile: true, words: "USER LOGNAME USERNAME", pattern: variable("USER|LOGNAME|USERNAME"),
		example: `echo "by $USER"`},
	{inputs: user, in: anyButProse, strength: fair, does: "reads the user's name", words: "getuser getlogin getpwuid userInfo Current user",
		pattern: `getuser|getlogin|getpwuid|userInfo\(|user\.Current\(|\buser\.name\b`, example: "who = getpass.getuser()"},
	{inputs: home, in: anyButProse, strength: fair, does: "reads the user's home", words: "HOME expanduser home homedir UserHomeDir home_dir",
		pattern: variable("HOME") + `|expanduser|Path\.home|homedir\(|UserHomeDir|home_dir\(|\buser\.home\b`, example: "DATA = $(HOME)/data"},
	{inputs: jobs, in: anyButProse, strength: fair, does: "counts the processors", words: "nproc cpu_count NumCPU cpus availableProcessors available_parallelism _NPROCESSORS_ONLN ProcessorCount",
		unless: `\s-j|--parallel|--jobs`, example: "CORES=$(nproc)"},
	{inputs: locale, in: anyButProse, strength: fair, does: "reads the locale", words: "LANG LC_ALL toLocaleString toLocaleDateString localeCompare setlocale",
		pattern: variable("LANG|LC_ALL") + `|toLocale\w+\(\)|localeCompare|setlocale\(.*(?:""|'')`, example: "text = size.toLocaleString()"},
	{inputs: locale | fileOrder, in: shellLike, strength: weak + 0.5, does: "sorts in the order of the locale", commands: "sort ls", unless: `LC_(?:ALL|COLLATE)=|\$\(sort`,
		rewrite: replace(`\b(sort|ls)\b`, "LC_ALL=C $1"), example: "\tcat names | sort > index"},

	// Order.
	{inputs: fileOrder, in: makefile, strength: fair, does: "lists files without sorting them", words: "wildcard", pattern: `\$[({]wildcard [^)]*[*?)]`, unless: `\$[({]sort|^\s*-?(?:if|include)`,
		rewrite: wrapCall(`\$\(wildcard `, "$(sort ", ")"), example: "SOURCES = $(wildcard src/*.c)"},
	{inputs: fileOrder, in: anyButProse, strength: fair, does: "lists files without sorting them", commands: "find", unless: sorts + `|-delete|\brm\b|chmod|touch`,
		rewrite: replace(`(\$\(shell find [^()|]*)\)`, "$1 | LC_ALL=C sort)"), example: "SOURCES = $(shell find src -name '*.c')"},
	{inputs: fileOrder, in: shellLike, strength: weak, does: "lists files in the order of the shell's locale", words: "c o cc cpp for cat",
		pattern: `\*\.(?:c|o|cc|cpp)\b|\b(?:for \w+ in|cat) [^;|]*\*`, unless: `\brm\b|RM\b|wildcard|find |LC_ALL=|(?i:clean)`, example: "\tcc -o app src/*.c"},
	{inputs: fileOrder, in: python, strength: fair, does: "lists files without sorting them", words: "listdir glob iglob rglob iterdir scandir walk",
		pattern: `\b(?:listdir|i?glob|rglob|iterdir|scandir|os\.walk)\(`, unless: sorts,
		rewrite: wrapCall(`\b(?:os\.listdir|glob\.i?glob)\(`, "sorted(", ")"), example: `for name in os.listdir("data"):`},
	{inputs: fileOrder, in: perl | ruby | cFamily | golang | rust | java, strength: fair, does: "lists files without sorting them",
		words: "readdir Readdir Readdirnames read_dir listFiles directory_iterator WalkDir find", pattern: `(?i:readdir)|read_dir|listFiles|directory_iterator|WalkDir::|\bfind *\( *[\\{s]`,
		unless: sorts + `|os\.ReadDir`, example: "my @names = readdir DIR;"},
	{inputs: hashOrder, in: perl, strength: fair, does: "goes through a hash without sorting it", words: "keys values each", pattern: `\b(?:keys|values|each)\b[ (]*%`,
		unless: sorts + `|scalar`, rewrite: replace(`\bkeys\b`, "sort keys"), example: "for my $name (keys %table) {"},
	{inputs: hashOrder, in: perl, strength: fair, does: "dumps a hash without $Data::Dumper::Sortkeys", words: "Dumper", pattern: `Dumper *(?:\(|->|[\\$])`, unless: `Sortkeys`,
		example: `print OUT Dumper(\%config);`},
	{inputs: hashOrder, in: python, strength: weak + 0.5, does: "makes a set, whose order changes from run to run", words: "set frozenset for", pattern: `\b(?:frozen)?set\(|\{[^:{}]+ for \w+ in `, unless: sorts,
		example: "names = set(words)"},
	{inputs: hashOrder, in: python, strength: weak, does: "may go through a set without sorting it", words: "for join", pattern: `\bfor .* in |\.join\(`, unless: sorts + `|range\(`,
		example: "for name in names:"},
	{inputs: hashOrder, in: golang, strength: weak, does: "may go through a map, whose order changes from run to run", words: "range", pattern: `for (?:[^_i]\w*|i\w+)(?:, \w+)? :?= range`, unless: sorts,
		example: "for name, value := range table {"},
	{inputs: hashOrder, in: rust | java | cFamily, strength: weak + 0.5, does: "uses a hash table, whose order is not fixed", words: "HashMap HashSet unordered_map unordered_set",
		unless: `^\s*(?:use|import|#include)\b`, example: "let mut table = HashMap::new();"},

	// Chance, and the rest.
	{inputs: chance, in: anyButProse, strength: fair, does: "makes a random value or name",
		words: "mktemp mkstemp mkdtemp tempfile tempdir TemporaryDirectory NamedTemporaryFile MkdirTemp CreateTemp createTempFile mkdtempSync uuidgen uuid4 uuid1 uuid " +
			"randomUUID new_v4 RANDOM urandom random rand randomBytes token_hex shuf getpid",
		unless: `^\s*(?:use|import|from|#include)\b|require\(|seed`, example: "id = uuid.uuid4()"},
	{inputs: address, in: anyButProse, strength: weak, does: "may print an object's address", words: "repr id p hashCode", pattern: `\b(?:repr|id|hashCode)\(|%p\b|:p\}`, example: "out.write(repr(handler))"},
	{inputs: revision, in: anyButProse, strength: strong, does: "asks for the revision", words: "git GIT GIT_EXECUTABLE hg svnversion vcs_tag",
		pattern: `(?i:git)\w*\W+(?:describe|rev-parse|rev-list|log|show)\b|\bhg\W+id|svnversion|vcs_tag`, example: "REV = $(shell git describe)"},
	{inputs: tools, in: anyLanguage, strength: weak, does: "records which tool the build found", compile: true,
		words:   "which command find_program AC_PATH_PROG AC_PATH_PROGS SHELL BASH PERL PYTHON SED GREP EGREP executable __VERSION__ version",
		pattern: `\bwhich |command -v|find_program|AC_PATH_PROG|@(?:SHELL|BASH|PERL|PYTHON|SED|E?GREP)@|sys\.executable|__VERSION__|--version`, example: "#!@SHELL@"},
}

const (
	folderVariables = "PWD CURDIR abspath realpath abs_srcdir abs_builddir abs_top_srcdir abs_top_builddir ac_pwd " +
		"CMAKE_SOURCE_DIR CMAKE_BINARY_DIR CMAKE_CURRENT_SOURCE_DIR CMAKE_CURRENT_BINARY_DIR CMAKE_CURRENT_LIST_DIR PROJECT_SOURCE_DIR PROJECT_BINARY_DIR " +
		"source_root build_root project_source_root project_build_root current_source_dir current_build_dir"
	flagVariables = "CFLAGS CXXFLAGS CPPFLAGS FFLAGS FCFLAGS LDFLAGS CMAKE_C_FLAGS CMAKE_CXX_FLAGS"
)
