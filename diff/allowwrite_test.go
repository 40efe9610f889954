package diff_test

import (
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func TestWrittenAllowListAcceptsEverySample(t *testing.T) {
	eachSample(t, func(t *testing.T, _ string, sample parttest.Sample) {
		r := newBench(t).compare(sample.Sides[0], sample.Sides[1], diff.DefaultOptions())
		var text strings.Builder
		if err := diff.WriteAllowList(&text, r); err != nil {
			t.Fatal(err)
		}
		if allowList(t, text.String()).Apply(r); r.Verdict != report.Allowed || r.Stale != nil {
			t.Errorf("the verdict is %s, and %q are stale, with\n%s", r.Verdict, r.Stale, &text)
		}
	})
}

func TestOlderNamesAcceptTheCausesSplitFromThem(t *testing.T) {
	for cause, line := range map[report.Cause]string{
		report.Version: "file-set *", report.Exports: "dynamic-linking *", report.Serialization: "content *", report.BuildCache: "content *",
	} {
		r := &report.Report{Verdict: report.Different, Root: &report.Node{Source1: "a", Source2: "b", Causes: []report.Cause{cause}}, Findings: []report.Finding{{Cause: cause}}}
		if allowList(t, line).Apply(r); r.Verdict != report.Allowed {
			t.Errorf("%q does not accept %s", line, cause)
		}
		if allowList(t, "timestamp *").Apply(r); r.Verdict != report.Different {
			t.Errorf("a timestamp line accepts %s", cause)
		}
	}
}

func TestWhatLikelyFollowsNeedsItsOwnLine(t *testing.T) {
	root := &report.Node{Source1: "a", Source2: "b", Causes: []report.Cause{report.Code, report.Toolchain}, Likely: []report.Cause{report.Code}}
	r := &report.Report{Verdict: report.Different, Root: root, Findings: []report.Finding{{Cause: report.Toolchain}}}
	if allowList(t, "toolchain *").Apply(r); r.Verdict != report.Different || len(r.Refusals) != 1 {
		t.Errorf("the verdict is %s: %q", r.Verdict, r.Refusals)
	}
	if allowList(t, "toolchain *\ncode *").Apply(r); r.Verdict != report.Allowed {
		t.Errorf("with both lines, the verdict is %s", r.Verdict)
	}
}
