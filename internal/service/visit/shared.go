package visit

import (
	"context"
	"maps"
	"sync"
	"time"
)

// shared lets many visits use one answer from a server. An answer serves only
// the visits that were asked for before it was sought, so none of them misses
// the event that it was asked for.
type shared[Value any] struct {
	mutex   sync.Mutex
	answers map[string]*answer[Value]
}

type answer[Value any] struct {
	sought time.Time
	ready  chan struct{}
	value  Value
	err    error
}

func (s *shared[Value]) get(ctx context.Context, key string, asked time.Time, seek func() (Value, error)) (Value, error) {
	s.mutex.Lock()
	found := s.answers[key]
	first := found == nil || found.sought.Before(asked)
	if first {
		if s.answers == nil {
			s.answers = map[string]*answer[Value]{}
		}
		found = &answer[Value]{sought: time.Now(), ready: make(chan struct{})}
		s.answers[key] = found
	}
	s.mutex.Unlock()
	if first {
		found.value, found.err = seek()
		if ctx.Err() != nil {
			s.drop(func(other *answer[Value]) bool { return other == found }) // One visit's deadline says nothing of the server.
		}
		close(found.ready)
	}
	select {
	case <-found.ready:
		return found.value, found.err
	case <-ctx.Done():
		var none Value
		return none, context.Cause(ctx)
	}
}

func (s *shared[Value]) forgetBefore(moment time.Time) {
	s.drop(func(old *answer[Value]) bool { return old.sought.Before(moment) })
}

func (s *shared[Value]) drop(unwanted func(*answer[Value]) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.answers, func(_ string, a *answer[Value]) bool { return unwanted(a) })
}
