package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Below smallHeap, collecting costs more than it saves.
	smallHeap = 48 << 20
	// The heap may double between collections until it would pass largeHeap, and from there on
	// grows by a fifth.
	largeHeap = 176 << 20
	// runtimeMinimum is the heap goal that the runtime scales by the percentage while little is live.
	runtimeMinimum = 4 << 20
	// overhead is what the runtime holds beside the heap's objects.
	overhead = 32 << 20
)

// tuneCollector sets the collector's pace after each collection. A fixed memory limit would make it
// run without pause on inputs whose index alone is larger.
func tuneCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

func pace(struct{}) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), runtimeMinimum)
	goal := max(smallHeap, min(2*live+smallHeap/2, largeHeap), live+live/5)
	debug.SetGCPercent(int(100 * (goal - live) / live))
	// The next call may come late. Until then the percentage applies to a heap that may have grown.
	debug.SetMemoryLimit(max(largeHeap, goal+goal/4) + overhead)
	runtime.AddCleanup(new([32]byte), pace, struct{}{})
}
