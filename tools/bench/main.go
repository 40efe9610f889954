//go:build linux

// Command bench times bindiff beside diffoscope and the C decompressors, in one run, and prints
// Markdown tables of time, peak memory and ratios. `make bench` builds the pairs and runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	bindiff = flag.String("bindiff", "./bindiff", "the program to measure")
	peer    = flag.String("peer", "", "diffoscope; empty leaves it out")
	noPeer  = flag.String("no-peer", "rocm-large llvm kernel firefox-esr chromium", "pairs that diffoscope is not run on")
	corpus  = flag.String("corpus", "build/corpus", "the folder of pairs")
	pairs   = flag.String("pairs", "", "real pairs to measure")
	scale   = flag.String("scale", "", "pairs to measure at their full size and at a tenth of it")
	runs    = flag.Int("runs", 3, "runs of everything but diffoscope, of which the fastest counts")
)

func main() {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "bench-")
	if err == nil {
		b := bench{scratch}
		err = errors.Join(b.realPairs(), b.identical(), b.growth(), os.RemoveAll(scratch))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type bench struct{ scratch string }

// sides returns the two paths of a pair.
func sides(name string) (a, b string, err error) {
	entry, err := os.ReadFile(filepath.Join(*corpus, name, "entry"))
	file := strings.TrimSpace(string(entry))
	return filepath.Join(*corpus, name, "a", file), filepath.Join(*corpus, name, "b", file), err
}

// report measures a differ that writes text and HTML for a pair.
func (b bench) report(program, name string, runs int) (cost, error) {
	left, right, err := sides(name)
	if err != nil {
		return cost{}, err
	}
	return fastest(runs, 1, []string{program, "--text", filepath.Join(b.scratch, "text"), "--html", filepath.Join(b.scratch, "html"), left, right})
}

func (b bench) realPairs() error {
	if *pairs == "" {
		return nil
	}
	fmt.Println("| pair | bindiff | peak | diffoscope | peak | times faster | floor | over the floor | less 150 ms |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	var logSum, ratios float64
	for name := range strings.FieldsSeq(*pairs) {
		ours, err := b.report(*bindiff, name, *runs)
		if err != nil {
			return err
		}
		floor, err := b.floor(name)
		if err != nil {
			return err
		}
		peerCells, floorCells := "| |", "| |"
		if floor.seconds > 0 {
			const grace = 0.150
			floorCells = fmt.Sprintf("%.2f s | %.2f | %.2f", floor.seconds, ours.seconds/floor.seconds, max(0, ours.seconds-grace)/floor.seconds)
		}
		if *peer != "" && !strings.Contains(" "+*noPeer+" ", " "+name+" ") {
			theirs, err := b.report(*peer, name, 1)
			if err != nil {
				return err
			}
			ratio := theirs.seconds / ours.seconds
			peerCells, logSum, ratios = fmt.Sprintf("%v | %.0f", theirs, ratio), logSum+math.Log(ratio), ratios+1
		}
		fmt.Printf("| %s | %v | %s | %s |\n", name, ours, peerCells, floorCells)
	}
	if ratios > 0 {
		fmt.Printf("\nGeometric mean: %.0f times diffoscope's speed.\n", math.Exp(logSum/ratios))
	}
	return nil
}

// identical measures the text pair's left side against a copy of itself, beside cmp.
func (b bench) identical() error {
	const name = "text"
	if !slices.Contains(strings.Fields(*scale), name) {
		return nil
	}
	left, _, err := sides(name)
	if err != nil {
		return err
	}
	twin := filepath.Join(b.scratch, "twin")
	_, errCopy := measure(0, []string{"cp", left, twin})
	ours, errOurs := fastest(*runs, 0, []string{*bindiff, left, twin})
	theirs, errTheirs := fastest(*runs, 0, []string{"cmp", left, twin})
	if err := errors.Join(errCopy, errOurs, errTheirs, os.Remove(twin)); err != nil {
		return err
	}
	fmt.Printf("\nIdentical files (%s): %.2f s, against %.2f s for cmp: %.2f times.\n", name, ours.seconds, theirs.seconds, ours.seconds/theirs.seconds)
	return nil
}

func (b bench) growth() error {
	if *scale == "" {
		return nil
	}
	fmt.Println("\n| pair | a tenth | peak | full size | peak | time grows |\n|---|--:|--:|--:|--:|--:|")
	for name := range strings.FieldsSeq(*scale) {
		small, errSmall := b.report(*bindiff, name+"-small", *runs)
		full, errFull := b.report(*bindiff, name, *runs)
		if err := errors.Join(errSmall, errFull); err != nil {
			return err
		}
		fmt.Printf("| %s | %v | %v | %.1f |\n", name, small, full, full.seconds/small.seconds)
	}
	return nil
}
