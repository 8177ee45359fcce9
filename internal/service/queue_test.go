package service

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftgate/driftgate/internal/service/board"
)

func TestBurstsCoalesceAndNoRequestIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var served []time.Time
		q := newQueue(4, nil, func(_ board.Key, asked time.Time) {
			served = append(served, asked)
			time.Sleep(time.Minute)
		})
		burst := func() (last time.Time) {
			for range 50 {
				time.Sleep(time.Millisecond)
				last = time.Now()
				q.add(board.Key{Name: "acme/app"}, last, settleTime)
			}
			return last
		}
		before := burst()
		time.Sleep(2 * settleTime)
		during := burst()
		q.wait()
		if want := []time.Time{before, during}; !slices.Equal(served, want) {
			t.Errorf("got visits for %v, want %v", served, want)
		}
	})
}

func TestWorkersAreBoundedAndClosingStartsNoVisit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started, ended atomic.Int32
		closed, release := make(chan struct{}), make(chan struct{})
		q := newQueue(3, closed, func(board.Key, time.Time) {
			started.Add(1)
			<-release
			ended.Add(1)
		})
		for i := range 20 {
			q.add(board.Key{Name: fmt.Sprint(i)}, time.Now(), 0)
		}
		synctest.Wait()
		close(closed)
		close(release)
		q.wait()
		if started.Load() != 3 || ended.Load() != 3 {
			t.Errorf("%d visits started and %d ended, want 3 of each", started.Load(), ended.Load())
		}
	})
}
