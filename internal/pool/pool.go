// Package pool runs nested batches of tasks on a bounded number of goroutines.
//
// A caller works on its own batch, so a task that needs unstarted work runs it inline and nesting
// cannot deadlock. A slot that falls free joins the newest batch with work left, which finishes
// deep work, and frees its memory, before shallow work starts.
package pool

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Pool bounds how many tasks run at once. The goroutine that made it holds the first slot.
type Pool struct {
	mu   sync.Mutex
	free int // below zero after waiters resume, until as many workers have left
	open []*batch
}

type batch struct {
	task    func(int)
	n       int64
	next    atomic.Int64
	failure atomic.Pointer[Panic]

	workers int           // guarded by Pool.mu
	joined  chan struct{} // set once the caller waits; the last worker closes it and hands over its slot
}

// A Panic is a task's panic, raised again in the goroutine that started the batch.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) String() string { return fmt.Sprint(p.Value) }

// New returns a pool of the given number of slots.
func New(slots int) *Pool { return &Pool{free: slots - 1} }

// Each runs task(0) to task(n-1), starting them in order, and waits for them.
func (p *Pool) Each(n int, task func(i int)) {
	if n <= 1 {
		if n == 1 {
			task(0)
		}
		return
	}
	b := &batch{task: task, n: int64(n)}
	b.next.Store(1)
	p.update(func() { p.open = append(p.open, b) })
	b.run(0)
	b.drain()
	p.update(func() {
		p.open = slices.DeleteFunc(p.open, func(o *batch) bool { return o == b })
		if b.workers > 0 {
			b.joined = make(chan struct{})
			p.free++
		}
	})
	if b.joined != nil {
		<-b.joined
	}
	if failure := b.failure.Load(); failure != nil {
		panic(failure)
	}
}

// Wait lends the caller's slot to other work while block runs.
func (p *Pool) Wait(block func()) {
	p.update(func() { p.free++ })
	defer p.update(func() { p.free-- })
	block()
}

// update applies a change and then gives every free slot some work.
func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	for i := len(p.open) - 1; i >= 0 && p.free > 0; {
		b := p.open[i]
		first := b.next.Add(1) - 1
		if first >= b.n {
			i--
			continue
		}
		p.free--
		b.workers++
		go func() {
			b.run(first)
			b.drain()
			p.update(func() {
				if b.workers--; b.workers == 0 && b.joined != nil {
					close(b.joined)
				} else {
					p.free++
				}
			})
		}()
	}
}

func (b *batch) drain() {
	for i := b.next.Add(1) - 1; i < b.n; i = b.next.Add(1) - 1 {
		b.run(i)
	}
}

func (b *batch) run(i int64) {
	defer func() {
		if value := recover(); value != nil {
			b.failure.CompareAndSwap(nil, Recovered(value))
		}
	}()
	b.task(int(i))
}

// Recovered gives a value from recover the stack of its first panic.
func Recovered(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{value, debug.Stack()}
}

// Origin names the function that panicked, without addresses or paths.
func (p *Panic) Origin() string {
	_, frames, _ := strings.Cut(string(p.Stack), "\npanic(")
	for line := range strings.Lines(frames) {
		if strings.HasPrefix(line, "bindiff/") {
			return line[:max(0, strings.LastIndexByte(line, '('))]
		}
	}
	return "unknown"
}
