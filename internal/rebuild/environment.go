package rebuild

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"bindiff/internal/explain/facts"
)

// What a varied build gets. The names are unlike any word that an output holds by chance.
const (
	otherUser = "rebuilder2"
	otherID   = 2718
	otherHost = "second-build-host"
	// timeShift changes the year, month, day, weekday, hour and minute.
	timeShift = 398*24*time.Hour + 6*time.Hour + 23*time.Minute
)

// An environment is the surroundings of one build. What is not in --vary stays as the user has it.
type environment struct {
	top       string // holds the copy, and what the build writes beside it
	folder    string // the copy
	helpers   string // holds the stand-in programs and files
	variables map[string]string
	wrappers  []string // the words before the shell on the command line
	patience  time.Duration

	checkedOut time.Time    // the time of the copied files
	clock      [2]time.Time // the earliest and the latest start that a program may see
	umask      *fs.FileMode // nil is the user's
	user, host string       // "" is the user's
	jobs       int
}

func (s *Session) newEnvironment(p plan, kept string) (*environment, error) {
	e := &environment{helpers: filepath.Join(kept, "helpers"), variables: inheritedVariables(), jobs: runtime.NumCPU()}
	if err := os.Mkdir(e.helpers, 0o700); err != nil {
		return nil, err
	}
	changed := func(v Variation) bool { return slices.Contains(p.changed, v) }
	e.placeIn(s.workspace, filepath.Base(s.checkout.folder), changed(Path))
	if e.variables["SOURCE_DATE_EPOCH"] == "" && s.checkout.commitTime != "" {
		e.variables["SOURCE_DATE_EPOCH"] = s.checkout.commitTime
	}
	for _, v := range s.project.Vary {
		side := 0
		if changed(v) {
			side = 1
		}
		switch v {
		case Zone:
			e.variables["TZ"] = s.system.zones[side]
		case Locale:
			e.setLocale(s.system.locales[side])
		case Umask:
			e.umask = &[]fs.FileMode{0o022, 0o002}[side]
		}
	}
	if changed(Jobs) {
		e.setJobs(runtime.NumCPU() + 1)
	}
	if changed(Home) {
		if err := e.moveHome(filepath.Join(s.workspace, "home-of-the-second-build")); err != nil {
			return nil, err
		}
	}
	return e, errors.Join(e.setIdentity(s.system.namespace, changed(User), changed(Host)), e.setClock(p, s.began, s.system.faketime))
}

// inheritedVariables is the user's environment, less what would lead a build back to the user's
// own tree, to a make that runs bindiff, or to objects that an earlier build cached.
func inheritedVariables() map[string]string {
	variables := map[string]string{}
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
	}
	for _, name := range []string{"OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "MAKEFLAGS", "MFLAGS", "MAKELEVEL"} {
		delete(variables, name)
	}
	variables["CCACHE_DISABLE"], variables["SCCACHE_RECACHE"] = "1", "1"
	return variables
}

// placeIn keeps the folder's own name, after which many builds name their outputs.
func (e *environment) placeIn(workspace, name string, elsewhere bool) {
	e.top = filepath.Join(workspace, "1st")
	e.folder = filepath.Join(e.top, name)
	if elsewhere {
		e.top = filepath.Join(workspace, "second-build")
		e.folder = filepath.Join(e.top, "deeper", name)
	}
	e.variables["PWD"] = e.folder
}

func (e *environment) setLocale(locale string) {
	e.variables["LANG"], e.variables["LC_ALL"] = locale, locale
	delete(e.variables, "LANGUAGE") // which gettext would prefer
}

func (e *environment) setJobs(jobs int) {
	e.jobs = jobs
	count := strconv.Itoa(jobs)
	// nproc prints OMP_NUM_THREADS.
	for _, name := range []string{"OMP_NUM_THREADS", "GOMAXPROCS", "CARGO_BUILD_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL", "RAYON_NUM_THREADS", "PYTHON_CPU_COUNT"} {
		e.variables[name] = count
	}
	e.variables["MAKEFLAGS"] = "-j" + count
}

// moveHome gives the build another home, with links to all that is in the user's, so that toolchains
// and settings are still found. Its cache folder starts empty.
func (e *environment) moveHome(home string) error {
	if err := errors.Join(removeTree(home), os.Mkdir(home, 0o700)); err != nil {
		return err
	}
	original := e.variables["HOME"]
	e.variables["HOME"] = home
	delete(e.variables, "XDG_CACHE_HOME")
	entries, _ := os.ReadDir(original) // a home that is missing or unreadable has nothing to offer
	for _, entry := range entries {
		if entry.Name() == ".cache" {
			continue
		}
		if err := os.Symlink(filepath.Join(original, entry.Name()), filepath.Join(home, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (e *environment) setClock(p plan, began time.Time, faketime bool) error {
	now := time.Now()
	e.checkedOut, e.clock = began, [2]time.Time{now, now}
	var shift time.Duration
	if slices.Contains(p.changed, Time) {
		e.checkedOut, shift = now, timeShift
	}
	if !faketime || shift == 0 && !p.holdClock {
		return nil
	}
	// Static programs and the kernel still see the real time.
	setting := fmt.Sprintf("+%d", int64(shift.Seconds()))
	e.clock[1] = now.Add(shift)
	if p.holdClock {
		setting = fmt.Sprintf("@%d", began.Add(shift).Unix())
		e.clock[0] = began
		e.variables["FAKETIME_FMT"] = "%s"
	}
	e.wrappers = append(e.wrappers, "faketime", "-m", "-f", setting)
	e.patience = p.patience
	// Times that a build reads from files or sets on them must stay as they are, and so must timers.
	maps.Copy(e.variables, map[string]string{"NO_FAKE_STAT": "1", "FAKE_UTIME": "0", "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"})
	return e.spareRust()
}

// spareRust keeps faketime out of Rust's compiler, whose allocator deadlocks with it at start-up.
func (e *environment) spareRust() error {
	const realTime = "unset LD_PRELOAD DYLD_INSERT_LIBRARIES"
	var errs []error
	for _, tool := range []string{"rustc", "rustdoc"} {
		// Cargo and build scripts run what the variable names, and other builds what is on the PATH.
		variable, script := strings.ToUpper(tool), filepath.Join(e.helpers, "real-time-"+tool)
		program := cmp.Or(e.variables[variable], tool)
		e.variables[variable] = script
		errs = append(errs, writeScript(script, realTime+"\nexec "+quote(program)+` "$@"`), e.standIn(tool, realTime))
	}
	return errors.Join(errs...)
}

// facts returns what is known of a build that took so long.
func (e *environment) facts(took time.Duration) facts.Facts {
	f := facts.Facts{
		Path: e.folder, Time: e.clock[0].Truncate(time.Second), End: e.clock[1].Add(took + time.Second).Truncate(time.Second),
		Host: e.host, User: e.user, Home: e.variables["HOME"], Zone: e.variables["TZ"], Locale: e.variables["LC_ALL"], Jobs: e.jobs,
	}
	if e.umask != nil {
		f.Umask = fmt.Sprintf("%04o", uint32(*e.umask))
	}
	return f
}
