package diff_test

import (
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func withDetail(bytes int64, jobs int) diff.Options {
	options := diff.DefaultOptions()
	options.Limits.DetailBytes, options.Jobs = bytes, jobs
	return options
}

func countOf(r *report.Report, cause report.Cause) (count int) {
	for _, finding := range r.Findings {
		if finding.Cause == cause {
			count += finding.Count
		}
	}
	return count
}

func TestEditedFunctionsAreSampledAndCounted(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	script := twoVersions("1", "2", `for i in $(seq 200); do echo "f$i: mov \$$v$i, %eax; ret; .size f$i, .-f$i; .type f$i, @function"; done >l.s
		echo "grown: .rept $v; inc %eax; .endr; ret; .size grown, .-grown; .type grown, @function" >>l.s; gcc -c l.s -o p`)
	r := compareScripted(t, script, "p", withDetail(1, 1))
	expect(t, r, "code", "grown", "more functions", "--max-detail-bytes 0")
	if got := countOf(r, report.Code); got != 201 {
		t.Errorf("%d changed functions were counted, not 201", got)
	}
	if got := outline(t, compareScripted(t, script, "p", withDetail(1, 4))); got != outline(t, r) {
		t.Errorf("the sample depends on the number of jobs:\n%s", got)
	}
	if all := outline(t, compareScripted(t, script, "p", withDetail(0, 1))); strings.Contains(all, "more functions") || strings.Count(all, "mov") < 400 {
		t.Errorf("without a limit, functions are left out:\n%s", all)
	}
}

func TestWhatMayBeTheEnvironmentIsExaminedWhole(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	script := twoVersions("first", "other", `(for i in $(seq 300); do echo "const char *s$i = \"/build/$v/demo/src/file$i.c\";"; done
		echo "const char *last = \"access $(eval echo $LAST)\";") >l.c; gcc -c l.c -o p`)
	r := compareScripted(t, "LAST=denied\n"+script, "p", withDetail(1, 1))
	if verdictWith(t, r, "build-path *") != report.Allowed {
		t.Errorf("the limit cost a pair its pass:\n%s", outline(t, r))
	}
	r = compareScripted(t, "LAST='$(echo $side | sed s/a/denied/ | sed s/b/granted/)'\n"+script, "p", withDetail(1, 1))
	if verdictWith(t, r, "build-path *") != report.Different {
		t.Error("an edit beyond the sample passed as a build path")
	}
}

func TestBytesOfTwoReleasesAreSampled(t *testing.T) {
	script := twoVersions("1.0", "1.1", `mkdir d-$v; seq -f "$side%g" 20000 | tr 'ab\n' '\1\2\0' >d-$v/data; pack p d-$v`)
	r := compareScripted(t, script, "p", withDetail(1, 1))
	expect(t, r, "content version", "--max-detail-bytes 0")
	if sampled, all := outline(t, r), outline(t, compareScripted(t, script, "p", withDetail(0, 1))); len(sampled)*10 > len(all) {
		t.Errorf("the sample has %d bytes of the whole diff's %d", len(sampled), len(all))
	}
}

func TestFilesBeyondTheLimitKeepTheirCauses(t *testing.T) {
	script := twoVersions("first", "other", `mkdir d; for i in $(seq 10 40); do echo "at /build/$v/demo/src/f.c" >d/f$i; done
		echo "$v" >d/z; pack p d`)
	r := compareScripted(t, script, "p", withDetail(1024, 4))
	expect(t, r, "build-path content", "more files")
	if got := countOf(r, report.BuildPath); got != 31 {
		t.Errorf("%d places were counted, not 31", got)
	}
	for allow, want := range map[string]report.Verdict{
		"build-path *":                    report.Different,
		"build-path *\ncontent d/z":       report.Allowed,
		"build-path *\ncontent d/f*":      report.Different,
		"build-path d/f[1-3]*\ncontent *": report.Different,
		"build-path d/f*\ncontent *":      report.Allowed,
	} {
		if got := verdictWith(t, r, allow); got != want {
			t.Errorf("%q gives %s, not %s", allow, got, want)
		}
	}
}

func TestDeepTreeIsComparedToTheBottom(t *testing.T) {
	script := twoVersions("first", "other", `d=p; for i in $(seq 70); do d=$d/d$i; done; mkdir -p $d; echo $v >$d/leaf; echo same >$d/same`)
	options := diff.DefaultOptions()
	options.Metadata = diff.MetadataIgnored
	r := compareScripted(t, script, "p", options)
	expect(t, r, "content", "/d69/d70/leaf", "+other")
	if r.Files != (report.Tally{Differing: 1, Total: 2}) {
		t.Errorf("the files are %v", r.Files)
	}
}

func TestSmallProgramsInLargeReleasesShowOnlyCode(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	script := twoVersions("1.0", "1.1", `mkdir d; echo "{\"version\":\"$v\"}" >d/package.json; (cd d; touch $(seq 1000))
		echo "const char *text = \"said $side\"; int f(int x) { return x * '$side'; }" | gcc -O1 -xc -c - -o d/m.o; pack p d`)
	r := compareScripted(t, script, "p", withDetail(4096, 1))
	expect(t, r, "code content version", "Only the code is compared", "imul")
	if strings.Contains(outline(t, r), "said") || verdictWith(t, r, "code *\nversion *") != report.Different {
		t.Errorf("the data was compared, or passed without that:\n%s", outline(t, r))
	}
	expect(t, compareScripted(t, script, "p", diff.DefaultOptions()), "code content version", "said b")
}
