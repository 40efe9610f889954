package report_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"bindiff/diff/report"
)

const head = `{"diffoscope-json-version": 1, "source1": "a", "source2": "b", `

func diffText(t rapid.TB, n *report.Node) string {
	text, err := io.ReadAll(io.NewSectionReader(n.Diff.Text, 0, n.Diff.Text.Size()))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReadDiffoscope(t *testing.T) {
	r, err := report.Read(iotest.OneByteReader(strings.NewReader("\ufeff\r\n" + head + `"unified_diff": null, "unknown": ["unified_diff", "x"],
		"comments": ["\"unified_diff\": \"not one\\", "Timeout exceeded; details may be incomplete."], "details": [
		{"source1": "stat {}", "source2": "stat {}", "unified_diff" :
			"@@ -1 +1,2 @@\n-\ud83d\ude00\/\n+\udcff\n++"},
		{"source1": "f", "source2": "g", "has_internal_linenos": true, "unified_diff": "@@ -1 +1 @@\n"}]}`)))
	if err != nil {
		t.Fatal(err)
	}
	if !r.Imported || !r.TimedOut || r.Verdict != report.Different || r.Root.Comments[0] != `"unified_diff": "not one\` {
		t.Errorf("report is %+v with root %+v", r, r.Root)
	}
	view, file := r.Root.Details[0], r.Root.Details[1]
	if text := diffText(t, view); text != "@@ -1 +1,2 @@\n-😀/\n+\ufffd\n++\n" || view.Diff.Added != 2 || view.Diff.Removed != 1 {
		t.Errorf("diff is %q, %+v", text, view.Diff)
	}
	if view.File || !file.File || !file.Diff.Hex {
		t.Errorf("view is %+v, file is %+v", view, file)
	}
	if r, err := report.Read(strings.NewReader(head + `"unified_diff": null}`)); err != nil || r.Verdict != report.Identical {
		t.Errorf("an empty report is %+v, %v", r, err)
	}
}

func TestReadErrors(t *testing.T) {
	for input, want := range map[string]string{
		"":                                 "empty",
		"<!doctype html>":                  `starts with "<!doctype ht"`,
		"{}":                               `no "diffoscope-json-version"`,
		`{"diffoscope-json-version": 2}`:   "is 2, and only 1",
		`{"diffoscope-json-version": 1}`:   `the root lacks "source1"`,
		head + `"bindiff-json-version":2}`: "newer bindiff",
		head + `"bindiff-json-version":1}`: `"verdict" is ""`,
		head + `"details": [null]}`:        `node 1 under "a" lacks`,
		head + `"comments": 3}`:            `unexpected number for "comments"`,
		head + `"unified_diff": 0}`:        `"unified_diff" at byte 79 is a number`,
		head + `"unified_diff": "-abc`:     "ends inside a diff, at byte 84",
		head + `"unified_diff": "\q"}`:     "at byte 80: a broken escape",
		head + `"unified_diff": "-abc" x`:  "invalid JSON at byte 87",
	} {
		if _, err := report.Read(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
}

func roundTrip(t rapid.TB, texts ...string) {
	var nodes []map[string]string
	for _, text := range texts {
		nodes = append(nodes, map[string]string{"source1": text[:min(len(text), 40)], "source2": "", "unified_diff": text})
	}
	details, err := json.Marshal(nodes)
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.Read(strings.NewReader(head + `"details": ` + string(details) + "}"))
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		if diffText(t, r.Root.Details[i]) != text {
			t.Fatalf("diff %d changed", i)
		}
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestDiffsDecodeAsEncodingJSONWroteThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		roundTrip(t, rapid.String().Draw(t, "first")+"\n", rapid.String().Draw(t, "second")+"\n")
	})
}

func TestLargeDiffsSpill(t *testing.T) {
	roundTrip(t, "-first\n", strings.Repeat("+"+strings.Repeat("long ", 200)+"\n", 9000), "-last\n")
}
