package elf

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

func FuzzFormat(f *testing.F) { parttest.Fuzz(f, Format) }

// A label that is a command promises that command's rows.
func TestRawViewsAreThoseOfTheirCommands(t *testing.T) {
	parttest.NeedTool(t, "readelf")
	for _, sample := range parttest.Samples(t, Format.Name) {
		dir, env := t.TempDir(), parttest.NewEnv(t, "file")
		if err := os.WriteFile(filepath.Join(dir, "file"), sample.Sides[0], 0o644); err != nil {
			t.Fatal(err)
		}
		env.RawViews = true
		views := 0
		dump := parttest.Open(t, Format, sample.Sides[0], env)
		for _, label := range dump.Labels {
			if strings.HasSuffix(label, "{}") && !strings.Contains(label, "--hex-dump") {
				views++
				if want := parttest.Shell(t, dir, strings.Replace(label, "{}", "file", 1)); dump.Bodies[label] != string(want) {
					t.Errorf("%s: %s is\n%s\nwant\n%s", sample.Case, label, dump.Bodies[label], want)
				}
			}
		}
		if views != 9 {
			t.Errorf("%s has the views %q", sample.Case, dump.Labels)
		}
	}
}

func TestIndexesAreVerified(t *testing.T) {
	const wrong = "does not match"
	samples := parttest.Samples(t, Format.Name)
	sample := samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Case == "code" })]
	tables := func(data []byte) string {
		dump := parttest.Open(t, Format, data, parttest.NewEnv(t, "file"))
		var text strings.Builder
		for _, row := range append(dump.Rows["hash tables"], dump.Rows["unwind index"]...) {
			text.WriteString(row.Text + "\n")
		}
		return text.String()
	}
	if got := tables(sample.Sides[0]); got != ".hash: correct\n.gnu.hash: correct\n.eh_frame_hdr: correct\n" {
		t.Fatalf("%s has the checks %q", sample.Case, got)
	}
	for _, region := range parttest.Open(t, Format, sample.Sides[0], parttest.NewEnv(t, "file")).Opened.Regions {
		if !strings.HasSuffix(region.Name, "hash") && region.Name != frameIndexName {
			continue
		}
		for at := region.Off + 16; at < region.End(); at++ {
			damaged := bytes.Clone(sample.Sides[0])
			damaged[at] ^= 2
			if got := tables(damaged); !strings.Contains(got, region.Name+": "+wrong) {
				t.Errorf("with byte %d of %s flipped: %q", at-region.Off, region.Name, got)
			}
		}
	}
}
