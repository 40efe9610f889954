package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"bindiff/diff"
)

const (
	barDelay = 700 * time.Millisecond // a run that ends sooner shows no bar
	interval = 100 * time.Millisecond
)

// newProgress returns the function that reports progress as the flags ask, or nil.
func (c *config) newProgress() func(diff.Progress) {
	if !c.progress && !c.debug && !c.flags.Changed("status-fd") {
		return nil
	}
	var status *json.Encoder
	if c.flags.Changed("status-fd") {
		status = json.NewEncoder(statusFile(c.statusFD))
	}
	if c.progress {
		go animateBar()
	}
	var last time.Time
	return func(p diff.Progress) {
		if c.debug {
			warn("debug: compared %s", p.Name)
		}
		bar.Lock()
		bar.progress = p
		bar.Unlock()
		if status != nil && (time.Since(last) >= interval || p.Done == p.Total) {
			last = time.Now()
			// A reader that has gone away does not stop the comparison.
			_ = status.Encode(statusLine{Message: p.Name, Total: p.Total, Current: p.Done})
		}
	}
}

// A statusLine is diffoscope's form of progress.
type statusLine struct {
	Message string `json:"msg"`
	Total   int64  `json:"total"`
	Current int64  `json:"current"`
}

// statusFile returns an inherited descriptor. The standard ones keep their one os.File, since a
// second would close them when it is collected.
func statusFile(fd int) *os.File {
	if standard := []*os.File{os.Stdin, os.Stdout, os.Stderr}; fd < len(standard) {
		return standard[fd]
	}
	return os.NewFile(uintptr(fd), "status")
}

// bar is the state of the progress bar on standard error.
var bar struct {
	sync.Mutex
	progress     diff.Progress
	drawn, ended bool
}

func animateBar() {
	start := time.Now()
	time.Sleep(barDelay)
	for drawBar(time.Since(start)) {
		if time.Sleep(interval); !isTerminal(os.Stderr) {
			time.Sleep(50 * interval) // a log keeps every line
		}
	}
}

func drawBar(elapsed time.Duration) (goOn bool) {
	const cells = 24
	bar.Lock()
	defer bar.Unlock()
	if bar.ended {
		return false
	}
	percent := int(100 * bar.progress.Done / max(1, bar.progress.Total))
	line := []rune(fmt.Sprintf("[%-*s] %3d%% %4.0fs %s", cells, strings.Repeat("#", percent*cells/100), percent, elapsed.Seconds(), printable(bar.progress.Name)))
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil {
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K", string(line[:min(len(line), max(width, 40)-1)]))
		bar.drawn = true
	} else {
		fmt.Fprintln(os.Stderr, string(line))
	}
	return true
}

// overBar lets write have the line of the progress bar, which is drawn again below it.
func overBar(write func()) {
	bar.Lock()
	defer bar.Unlock()
	if bar.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	write()
}

// clearBar removes the progress bar for good.
func clearBar() {
	overBar(func() { bar.drawn, bar.ended = false, true })
}

// A timer records how long each step of a run takes, for --profile and --debug.
type timer struct {
	debug       bool
	start, last time.Time
	lines       []string
}

func (c *config) newTimer() *timer {
	return &timer{debug: c.debug, start: time.Now(), last: time.Now()}
}

func (t *timer) done(step string) {
	seconds := time.Since(t.last).Seconds()
	t.lines, t.last = append(t.lines, fmt.Sprintf("%s\t%.3fs", step, seconds)), time.Now()
	if t.debug {
		warn("debug: %s took %.3fs", step, seconds)
	}
}

// write writes the table of steps to path, unless that is empty.
func (t *timer) write(path string) error {
	if path == "" {
		return nil
	}
	return writeTo(path, func(w io.Writer) error {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintf(table, "Profile\n%s\ntotal\t%.3fs\n", strings.Join(t.lines, "\n"), time.Since(t.start).Seconds()) // Flush has the error
		return table.Flush()
	})
}
