//go:build linux || darwin

package rebuild

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

const commit = "git init -q . && git add . && GIT_COMMITTER_DATE='1700000000 +0000' git -c user.name=t -c user.email=t@example.org commit -qm first"

// project makes a folder with a shell script.
func project(t *testing.T, script string) string {
	t.Helper()
	t.Setenv("SOURCE_DATE_EPOCH", "")
	dir := t.TempDir()
	parttest.Shell(t, dir, script)
	return dir
}

func start(t *testing.T, dir, command string, vary ...Variation) *Session {
	t.Helper()
	s, err := Start(t.Context(), Project{Folder: dir, Command: command, Output: "out", Vary: vary, Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// outputsOf builds twice, and returns what each build wrote.
func outputsOf(t *testing.T, s *Session) (texts [2]string) {
	t.Helper()
	pair, err := s.BuildTwice(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for side, path := range pair.Paths {
		texts[side] = strings.TrimSpace(string(parttest.ReadFile(t, path)))
	}
	return texts
}

var probes = map[Variation]string{
	Path: "pwd | wc -c", Zone: "date +%z", Locale: "echo $LC_ALL", Umask: "umask; ls -l file | cut -c1-10",
	User: "whoami; echo $USER", Home: "echo $HOME", Host: "uname -n", Jobs: "echo $MAKEFLAGS",
}

func TestEachVariationChangesItselfAlone(t *testing.T) {
	dir := project(t, "touch file")
	var command []string
	for v, probe := range probes {
		command = append(command, "echo "+string(v)+" $("+probe+")")
	}
	for v := range probes {
		for _, withTools := range []bool{true, false} {
			s := start(t, dir, "{ "+strings.Join(command, "; ")+"; } >out", v)
			if !withTools {
				s.system.giveUpTools()
			}
			texts := outputsOf(t, s)
			for line := range strings.SplitSeq(texts[0], "\n") {
				name, _, _ := strings.Cut(line, " ")
				if changed := !slices.Contains(strings.Split(texts[1], "\n"), line); changed != (name == string(v)) {
					t.Errorf("varying %s (tools: %v): %q changed: %v\n%s", v, withTools, line, changed, texts[1])
				}
			}
			if !withTools && (v == User || v == Host) && len(s.NotVaried()) != 1 {
				t.Errorf("varying %s without a namespace: the notes are %q", v, s.NotVaried())
			}
		}
	}
}

func TestFaketimeMovesTheClockButNotGivenTimes(t *testing.T) {
	parttest.NeedTool(t, "faketime")
	s := start(t, project(t, "true"), "touch -d @1700000000 f; echo $(date +%Y) $(date -r f +%s) >out", Time)
	texts := outputsOf(t, s)
	if texts[0] == texts[1] || !strings.HasSuffix(texts[1], " 1700000000") || s.NotVaried() != nil {
		t.Errorf("got %q, with the notes %q", texts, s.NotVaried())
	}
}

func TestABuildThatFailsUnderFaketimeRunsWithout(t *testing.T) {
	parttest.NeedTool(t, "faketime")
	s := start(t, project(t, "true"), `test -z "$FAKETIME" && date +%s >out`, Time)
	if texts := outputsOf(t, s); texts[0] == texts[1] || !strings.Contains(strings.Join(s.NotVaried(), ""), "failed with faketime") {
		t.Errorf("got %q, with the notes %q", texts, s.NotVaried())
	}
}

func TestTheCopyIsLikeACheckout(t *testing.T) {
	parttest.NeedTool(t, "git")
	dir := project(t, "printf '*.o\\nnode_modules\\n' >.gitignore; touch tracked; ln -s $(pwd -P)/tracked link; "+commit+
		"; mkdir node_modules cmake; touch main.o untracked node_modules/tool cmake/CMakeCache.txt; echo stale >out")
	texts := outputsOf(t, start(t, dir, "list=$(ls -d * */* | LC_ALL=C sort); echo changed >link; echo $list $(find untracked ! -newer .gitignore) $SOURCE_DATE_EPOCH $(git log --format=%s) >>out"))
	if want := "link node_modules node_modules/tool tracked untracked untracked 1700000000 first"; texts != [2]string{want, want} {
		t.Errorf("got  %q\nwant %q", texts, want)
	}
	if len(parttest.ReadFile(t, filepath.Join(dir, "tracked"))) > 0 {
		t.Error("the build wrote to the user's tree through a link")
	}
}

func TestOldObjectsAreRemadeOutsideGit(t *testing.T) {
	parttest.NeedTool(t, "make")
	dir := project(t, `printf 'out: x.o\n\tcp x.o out\nx.o: x.c\n\techo new >x.o\n' >Makefile; touch -t 202001010000 x.c; printf '\177ELF old' >x.o`)
	if texts := outputsOf(t, start(t, dir, "make")); texts != [2]string{"new", "new"} {
		t.Errorf("got %q", texts)
	}
}

func TestAWorktreeGetsItsOwnRepository(t *testing.T) {
	parttest.NeedTool(t, "git")
	dir := project(t, "mkdir main && cd main && touch file && "+commit+" && git worktree add -q ../linked")
	texts := outputsOf(t, start(t, filepath.Join(dir, "linked"), "git tag made && git describe --tags --dirty >out"))
	if texts != [2]string{"made", "made"} {
		t.Errorf("got %q", texts)
	}
	if tags, err := exec.CommandContext(t.Context(), "git", "-C", filepath.Join(dir, "main"), "tag").Output(); err != nil || len(tags) > 0 {
		t.Errorf("the user's repository has the tags %q (%v)", tags, err)
	}
}

func TestAnOutputBehindALinkIsKeptFromTheNextBuild(t *testing.T) {
	shared := filepath.Join(t.TempDir(), "shared")
	texts := outputsOf(t, start(t, project(t, "true"), "pwd >"+quote(shared)+"; ln -s "+quote(shared)+" out", Path))
	if texts[0] == texts[1] {
		t.Errorf("both sides are %q", texts[0])
	}
}

func TestCloseRemovesReadOnlyFolders(t *testing.T) {
	s := start(t, project(t, "true"), "mkdir -p a/b && touch a/b/c out && chmod 500 a/b a")
	outputsOf(t, s)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(s.workspace); !os.IsNotExist(err) {
		t.Errorf("the workspace is still there: %v", err)
	}
}

func TestTwoFindingsOfOneCauseInAFileAreToldApart(t *testing.T) {
	about := sighting{"about", report.BuildHost}
	b := &bisection{original: sightings{about: {"builder", "8"}}, values: []string{"builder"}}
	for value, want := range map[string]bool{"builder": true, "8": false, "by builder": true} {
		if got := b.shows(sightings{about: {value}}, about); got != want {
			t.Errorf("a build in which %q differs shows the finding: %v, want %v", value, got, want)
		}
	}
}
