package facts

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Current returns the facts of this folder, user and moment. What cannot be found out is left unknown.
func Current() Facts {
	f := Facts{
		Time:   time.Now().Truncate(time.Second),
		User:   cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), accountName()),
		Zone:   cmp.Or(os.Getenv("TZ"), systemZone()),
		Locale: cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_TIME"), os.Getenv("LANG"), "C"),
		Jobs:   runtime.NumCPU(),
	}
	f.Path, _ = os.Getwd()
	f.Host, _ = os.Hostname()
	f.Home, _ = os.UserHomeDir()
	f.Umask, f.Kernel = umaskAndKernel()
	f.Revision = Revision(f.Path)
	return f
}

func accountName() string {
	account, err := user.Current()
	if err != nil {
		return ""
	}
	return account.Username[strings.LastIndexByte(account.Username, '\\')+1:] // Windows puts the domain first
}

func systemZone() string {
	link, _ := os.Readlink("/etc/localtime")
	_, zone, _ := strings.Cut(link, "zoneinfo/")
	return zone
}

// Revision returns the commit that is checked out in a folder or above it, or "". The layout is that
// of gitrepository-layout(5).
func Revision(folder string) string {
	gitDir := filepath.Join(folder, ".git")
	if linked, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok { // a worktree or a submodule
		gitDir = resolve(folder, linked)
	}
	head := firstLine(filepath.Join(gitDir, "HEAD"))
	if parent := filepath.Dir(folder); head == "" && parent != folder {
		return Revision(parent)
	}
	branch, onBranch := strings.CutPrefix(head, "ref: ")
	if !onBranch {
		return head
	}
	shared := resolve(gitDir, firstLine(filepath.Join(gitDir, "commondir")))
	if commit := firstLine(filepath.Join(shared, branch)); commit != "" {
		return commit
	}
	packed, _ := os.ReadFile(filepath.Join(shared, "packed-refs"))
	for line := range strings.Lines(string(packed)) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == branch {
			return commit
		}
	}
	return ""
}

// firstLine returns "" for a file that cannot be read.
func firstLine(path string) string {
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}
