package workspace

import (
	"slices"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
)

// How many upstreams are asked at a time. An ssh server starts to refuse at ten that have not yet logged in.
const (
	mostPerHost = 8
	mostInAll   = 16
)

// Each calls do with the position of each selected upstream, several at a time. Its error is that of the first in the config that fails.
func (w *Workspace) Each(do func(i int) error) error {
	failures := make([]error, len(w.Scopes))
	w.eachScope(func(i int) bool {
		failures[i] = do(i)
		return failures[i] == nil
	})
	for i, err := range failures {
		if err != nil {
			return w.About(w.Scopes[i], err)
		}
	}
	return nil
}

// eachScope calls do with the position of each selected upstream. The queues run side by side, and each ends where do returns false.
func (w *Workspace) eachScope(do func(i int) (goOn bool)) {
	queues, semaphores := w.queues(), w.semaphores()
	run := func(queue []int) {
		for _, i := range queue {
			semaphores[i].acquire()
			goOn := do(i)
			semaphores[i].release()
			if !goOn {
				return
			}
		}
	}
	if len(queues) == 1 {
		run(queues[0])
		return
	}
	release := w.holdWarnings()
	var running sync.WaitGroup
	for _, queue := range queues {
		running.Go(func() { run(queue) })
	}
	running.Wait()
	release()
}

// queues groups the positions of the upstreams that share a source, since a source serves one caller at a time.
func (w *Workspace) queues() (queues [][]int) {
	// Each upstream points to an earlier one of its queue, and the first to itself.
	earlier := make([]int, len(w.Scopes))
	first := func(i int) int {
		for earlier[i] != i {
			i = earlier[i]
		}
		return i
	}
	users := map[string]int{}
	for i, scope := range w.Scopes {
		earlier[i] = i
		for _, location := range w.locationsOf(scope) {
			if user, isShared := users[location]; isShared {
				a, b := first(user), first(i)
				earlier[max(a, b)] = min(a, b)
			} else {
				users[location] = i
			}
		}
	}
	byFirst := make([][]int, len(w.Scopes))
	for i := range w.Scopes {
		byFirst[first(i)] = append(byFirst[first(i)], i)
	}
	return slices.DeleteFunc(byFirst, func(queue []int) bool { return queue == nil })
}

// onDisk stands for all the locations that share one queue: those on disk, which keep every processor busy anyway.
const onDisk = ""

// locationsOf returns what loading an upstream opens, its rivals' sources included.
func (w *Workspace) locationsOf(scope *drift.Scope) (locations []string) {
	if w.options.Connect != nil || w.options.Parent != nil {
		return []string{onDisk} // Another's sources may be one and the same under several names.
	}
	opened := []*drift.Scope{scope}
	if _, rivals := scope.Rivals(); len(rivals) > 0 {
		opened = slices.DeleteFunc(slices.Clone(w.AllScopes), func(s *drift.Scope) bool { return s != scope && !slices.Contains(rivals, s.Name) })
	}
	for _, s := range opened {
		for _, location := range []string{s.Location(), s.URL} {
			if git.IsURL(location) {
				locations = append(locations, location)
			} else if location != "" {
				locations = append(locations, onDisk)
			}
		}
	}
	return locations
}

// semaphores is the limits that one upstream counts against. All take them in the same order, so none waits in a circle.
type semaphores []chan struct{}

func (w *Workspace) semaphores() []semaphores {
	all, inAll, perHost := make([]semaphores, len(w.Scopes)), make(chan struct{}, mostInAll), map[string]chan struct{}{}
	for i, scope := range w.Scopes {
		var hosts []string
		for _, location := range w.locationsOf(scope) {
			hosts = append(hosts, git.Host(location))
		}
		slices.Sort(hosts)
		for _, host := range slices.Compact(hosts) {
			if perHost[host] == nil {
				perHost[host] = make(chan struct{}, mostPerHost)
			}
			all[i] = append(all[i], perHost[host])
		}
		all[i] = append(all[i], inAll)
	}
	return all
}

func (s semaphores) acquire() {
	for _, limit := range s {
		limit <- struct{}{}
	}
}

func (s semaphores) release() {
	for _, limit := range s {
		<-limit
	}
}
