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
	// The heap may double between collections until it would pass largeHeap.
	largeHeap = 176 << 20
	// runtimeMinimum is the heap goal that the runtime scales by the percentage while little is live.
	runtimeMinimum = 4 << 20
	// overhead is what the runtime holds beside the heap's objects.
	overhead = 16 << 20
)

// tuneCollector sets the collector's pace after each collection. A fixed memory limit would make it
// run without pause on inputs whose index alone is larger.
func tuneCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

func pace(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, pointerful := max(int64(samples[0].Value.Uint64()), runtimeMinimum), int64(samples[1].Value.Uint64())
	// A collection's cost lies in what holds pointers, so a large heap grows in proportion to that.
	goal := max(smallHeap, min(2*live+smallHeap/2, largeHeap), live+max(live/20, pointerful/3))
	debug.SetGCPercent(int(100 * (goal - live) / live))
	// The next call may come late, and until then the percentage applies to a heap that has grown.
	// The limit covers that, and makes the runtime give free pages back.
	debug.SetMemoryLimit(max(largeHeap, goal) + overhead + pointerful/8)
	runtime.AddCleanup(new([32]byte), pace, struct{}{})
}
