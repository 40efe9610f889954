package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

var pairs = flag.String("pairs", "", "folders of benchmark pairs, separated by spaces")

// BenchmarkPairs writes text and HTML for the pairs that `make bench` builds. It is for profiles:
//
//	go test ./cmd/bindiff -run '^$' -bench Pairs -cpuprofile cpu.prof -pairs "$PWD/build/corpus/git"
func BenchmarkPairs(b *testing.B) {
	tuneCollector()
	for pair := range strings.FieldsSeq(*pairs) {
		entry := strings.TrimSpace(string(parttest.ReadFile(b, filepath.Join(pair, "entry"))))
		b.Run(filepath.Base(pair), func(b *testing.B) {
			for b.Loop() {
				status, err := run(b.Context(), []string{"--text", os.DevNull, "--html", os.DevNull, filepath.Join(pair, "a", entry), filepath.Join(pair, "b", entry)})
				if status != exitDifferent {
					b.Fatalf("exit status %d: %v", status, err)
				}
			}
		})
	}
}
