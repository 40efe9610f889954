package diff_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

var (
	gateScenarios = flag.Int("gate-scenarios", 12, "builds for TestProvenGate to try ten edits on")
	gateSeed      = flag.Uint64("gate-seed", 1, "what TestProvenGate draws them from")
)

const (
	editsPerScenario = 10
	environmental    = `file-mtime file-owner file-mode file-attributes file-order timestamp locale build-path build-host
build-record build-id signature temp-name random-id memory-address vcs-revision line-order item-order link-order toolchain
tool-path compression line-endings padding serialization build-cache`
)

var (
	subjects  = []string{"program", "texts", "program", "module", "program", "texts", "program", "database"}
	compilers = []string{"gcc", "gcc", "aarch64-linux-gnu-gcc"}
	flagSets  = [][]string{{"-O0", "-O1", "-O2", "-Os"}, {"", "-s", "-g"}, {"", "-no-pie -fno-pie", "-shared -fPIC"}}
	layouts   = []string{"%F %T", "%FT%TZ", "%a, %d %b %Y %T +0000", "%a %b %e %T UTC %Y", "%Y%m%d%H%M%S", "%s", "%F"}
	// Each packer makes the file or folder "result" of the folder "out".
	packers = []string{
		`mv out result`,
		`tar --owner=$USER:$ID --group=$USER:$ID -C out -cf result .`,
		`tar --format=gnu -C out -cf t . && touch -d @$SOURCE_DATE_EPOCH t && gzip t && mv t.gz result`,
		`tar --sort=name -C out -cJf result .`,
		`(cd out && zip -qryX ../result.zip .) && mv result.zip result`,
		`(cd out && find . | sort | cpio --quiet --reproducible -o -H newc) >result`,
		`mksquashfs out result -quiet -no-progress -processors 1`,
		`mkdir -m755 out/DEBIAN && (cd out && find . -type f -printf '%P\n' | sort | xargs md5sum) >sums && mv sums out/DEBIAN/md5sums &&
		 printf 'Package: demo\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n' >out/DEBIAN/control &&
		 dpkg-deb --nocheck -Zgzip --root-owner-group -b out result`,
	}
)

// A scenario is one way to build the project in two environments.
type scenario struct {
	subject, packer string
	settings        string // shell assignments
	facts           [2]diff.Facts
}

func draw(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

func drawScenario(random *rand.Rand, n int, dir string) scenario {
	s := scenario{subject: subjects[n%len(subjects)], packer: draw(random, packers)}
	flags := draw(random, flagSets[0]) + " " + draw(random, flagSets[1]) + " " + draw(random, flagSets[2])
	s.settings = fmt.Sprintf("CC=%s FLAGS='%s' LAYOUT='%s'", draw(random, compilers), flags, draw(random, layouts))

	start := time.Unix(1700000000+random.Int64N(1e7), 0).UTC()
	left := diff.Facts{Path: filepath.Join(dir, "1st", "demo"), Time: start, Host: "ionos1", User: "alice", Umask: "0022"}
	right := left
	right.Time = start.Add(time.Duration(1+random.Int64N(4e7)) * time.Second)
	right.Path = filepath.Join(dir, draw(random, []string{"1st", "2nd", "2/deeper/than/the/first"}), "demo")
	right.Host = draw(random, []string{"ionos1", "ionos5", "builder-17.example.org"})
	right.User = draw(random, []string{"alice", "bob"})
	right.Umask = draw(random, []string{"0022", "0002"})
	s.facts = [2]diff.Facts{left, right}
	return s
}

// build builds one side, with an edit unless that is zero, and moves the result to output.
func (s scenario) build(t *testing.T, project *txtar.Archive, side int, change edit, output string) {
	t.Helper()
	facts := s.facts[side]
	if err := os.MkdirAll(facts.Path, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, file := range project.Files {
		text := string(file.Data)
		if file.Name == change.file {
			if !strings.Contains(text, change.old) {
				t.Fatalf("%s lacks %q", file.Name, change.old)
			}
			text = strings.Replace(text, change.old, change.new, 1)
		}
		if err := os.WriteFile(filepath.Join(facts.Path, file.Name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	parttest.Shell(t, facts.Path, fmt.Sprintf(`export %s HOST=%s USER=%s ID=%d SOURCE_DATE_EPOCH=%d TZ=UTC
umask %s && mkdir out && . ./%s >/dev/null
find out -exec touch -h -d @$SOURCE_DATE_EPOCH {} +
%s
mv result %s && rm -r "$PWD"`,
		s.settings, facts.Host, facts.User, 1000+len(facts.User), facts.Time.Unix(), facts.Umask, s.subject, s.packer, output))
}

// TestProvenGate builds a project in two environments and allows every environmental cause. With
// proof required, no pair with one more edit may pass, and nearly all pairs without one must.
// `make gate` runs over a thousand edits.
func TestProvenGate(t *testing.T) {
	for _, tool := range []string{"gcc", "aarch64-linux-gnu-gcc", "python3", "sqlite3", "zip", "cpio", "xz", "mksquashfs", "dpkg-deb"} {
		parttest.NeedTool(t, tool)
	}
	project := txtar.Parse(parttest.ReadFile(t, "testdata/gate/project.txtar"))
	list := allowList(t, strings.Join(strings.Fields(environmental), " *\n")+" *")
	var edited, passedEdits, passedHonest atomic.Int64
	t.Run("scenario", func(t *testing.T) {
		for n := range *gateScenarios {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				t.Parallel()
				dir, random := t.TempDir(), rand.New(rand.NewPCG(*gateSeed, uint64(n)))
				s, options := drawScenario(random, n, dir), diff.DefaultOptions()
				options.Facts = s.facts
				left, honest := filepath.Join(dir, "a"), filepath.Join(dir, "b")
				s.build(t, project, 0, edit{}, left)
				s.build(t, project, 1, edit{}, honest)
				r := comparePaths(t, left, honest, options)
				if list.ApplyProven(r); r.Verdict == report.Allowed {
					passedHonest.Add(1)
				} else {
					t.Logf("%s with %s fails without an edit: %s %q", s.subject, s.settings, causeSet(r), r.Refusals)
				}
				for _, i := range random.Perm(len(edits[s.subject]))[:editsPerScenario] {
					change, right := edits[s.subject][i], filepath.Join(dir, fmt.Sprint("edit", i))
					s.build(t, project, 1, change, right)
					if comparePaths(t, honest, right, diff.Options{VerdictOnly: true}).Verdict == report.Identical {
						continue // these flags left nothing of the edit
					}
					edited.Add(1)
					r := comparePaths(t, left, right, options)
					if list.ApplyProven(r); r.Verdict != report.Different {
						passedEdits.Add(1)
						t.Errorf("%q passes as %s, with %s and %.30s", change, causeSet(r), s.settings, s.packer)
					}
				}
			})
		}
	})
	t.Logf("%d of %d edited pairs passed, and %d of %d without an edit", passedEdits.Load(), edited.Load(), passedHonest.Load(), *gateScenarios)
	if passedHonest.Load()*100 < int64(*gateScenarios)*95 {
		t.Error("fewer than 95% of the pairs without an edit passed")
	}
}
