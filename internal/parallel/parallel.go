// Package parallel spreads a loop over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to n-1. After a failure it starts no more calls, and
// returns the error with the lowest index, so that the outcome does not depend on timing.
func Each(n int, do func(i int) error) error {
	var (
		next     atomic.Int64
		mutex    sync.Mutex
		failure  error
		failedAt = n
		workers  sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := do(i); err != nil {
				next.Store(int64(n))
				mutex.Lock()
				if i < failedAt {
					failure, failedAt = err, i
				}
				mutex.Unlock()
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return failure
}
