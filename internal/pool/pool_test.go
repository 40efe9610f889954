package pool_test

import (
	"runtime"
	"sync/atomic"
	"testing"

	"bindiff/internal/pool"
)

func TestNestedBatchesStayWithinTheSlots(t *testing.T) {
	for _, slots := range []int{1, 3} {
		p := pool.New(slots)
		var running, ran atomic.Int32
		var nest func(depth int)
		nest = func(depth int) {
			if depth > 0 {
				p.Each(5, func(int) { nest(depth - 1) })
				return
			}
			if n := running.Add(1); int(n) > slots {
				t.Errorf("%d tasks run in %d slots", n, slots)
			}
			runtime.Gosched()
			running.Add(-1)
			ran.Add(1)
		}
		if nest(4); ran.Load() != 5*5*5*5 {
			t.Errorf("%d tasks ran", ran.Load())
		}
	}
}

func TestTasksRunSideBySide(t *testing.T) {
	meeting := make(chan int)
	pool.New(2).Each(2, func(i int) {
		if i == 0 {
			meeting <- 7
		} else if got := <-meeting; got != 7 {
			t.Errorf("received %d", got)
		}
	})
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if p := pool.Recovered(recover()); p.Value != "boom" || p.Origin() != "bindiff/internal/pool_test.TestPanicReachesTheCaller.func2" {
			t.Errorf("recovered %v from %s", p.Value, p.Origin())
		}
	}()
	pool.New(4).Each(10, func(i int) {
		if i == 7 {
			panic("boom")
		}
	})
}
