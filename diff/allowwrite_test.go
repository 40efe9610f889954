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

func TestPrivilegesPassOnlyByName(t *testing.T) {
	parttest.NeedTool(t, "tar")
	const trees = `
for s in a b; do mkdir -p $s/root/bin; echo x >$s/root/bin/tool; echo y >$s/root/bin/su; done
chmod 755 a/root/bin/tool; chmod 4755 a/root/bin/su; chmod 4775 b/root/bin/*
for s in a b; do find $s -exec touch -d @0 {} +; tar --sort=name -C $s/root -cf $s/root.tar bin; done`
	for _, input := range []string{"root", "root.tar"} {
		r := compareScripted(t, trees, input, diff.DefaultOptions())
		for lines, want := range map[string]report.Verdict{
			"file-mode *":                     report.Different,
			"file-mode bin":                   report.Different,
			"file-mode bin/*":                 report.Different,
			"file-mode *\nfile-mode bin/too?": report.Different,
			"file-mode *\nfile-mode bin/tool": report.Allowed,
		} {
			if allowList(t, lines).ApplyProven(r); r.Verdict != want {
				t.Errorf("%s with %q is %s: %q", input, lines, r.Verdict, r.Refusals)
			}
		}
		if allowList(t, "file-mode *").Apply(r); r.Verdict != report.Allowed {
			t.Errorf("%s is %s without proof", input, r.Verdict)
		}
	}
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
