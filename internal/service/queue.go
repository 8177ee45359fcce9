package service

import (
	"sync"
	"time"

	"github.com/driftgate/driftgate/internal/service/board"
)

// queue runs one visit at a time for each repository, on a bounded number of
// workers. All requests that arrive before a visit starts are served by it.
type queue struct {
	visit   func(key board.Key, asked time.Time)
	workers chan struct{}
	closed  <-chan struct{} // After it, no visit starts.

	mutex    sync.Mutex
	wanted   map[board.Key]time.Time // The latest request of each busy repository; zero once a visit has taken it.
	busy     sync.WaitGroup
	draining bool // No more requests are taken.
}

func newQueue(workers int, closed <-chan struct{}, visit func(board.Key, time.Time)) *queue {
	return &queue{visit: visit, workers: make(chan struct{}, workers), closed: closed, wanted: map[board.Key]time.Time{}}
}

// add asks for a visit, which starts after a pause in which more requests can join it.
func (q *queue) add(key board.Key, asked time.Time, pause time.Duration) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	earlier, busy := q.wanted[key]
	if q.draining || asked.Before(earlier) {
		return
	}
	q.wanted[key] = asked
	if !busy {
		q.busy.Go(func() {
			for q.work(key, pause) {
				pause = settleTime
			}
		})
	}
}

// work makes one visit, and reports whether another was asked for meanwhile.
func (q *queue) work(key board.Key, pause time.Duration) (again bool) {
	if !q.takeWorker(pause) {
		return false
	}
	q.mutex.Lock()
	asked := q.wanted[key]
	q.wanted[key] = time.Time{}
	q.mutex.Unlock()

	q.visit(key, asked)
	<-q.workers

	q.mutex.Lock()
	defer q.mutex.Unlock()
	again = !q.wanted[key].IsZero()
	if !again {
		delete(q.wanted, key)
	}
	return again
}

func (q *queue) takeWorker(pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-q.closed:
		return false
	}
	select {
	case q.workers <- struct{}{}:
	case <-q.closed:
		return false
	}
	// The select above may have taken a worker although the queue was closed too.
	select {
	case <-q.closed:
		return false
	default:
		return true
	}
}

// wait takes no more requests, and returns when the last visit has ended.
func (q *queue) wait() {
	q.mutex.Lock()
	q.draining = true
	q.mutex.Unlock()
	q.busy.Wait()
}
