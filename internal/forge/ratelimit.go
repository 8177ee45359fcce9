package forge

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// unstatedPause is what GitHub asks for when no header gives a time.
	unstatedPause = time.Minute
	// The forges' windows last an hour at most, so one absurd header cannot stop the service.
	longestWindow = time.Hour
)

// requestedPause reports whether a refusal is a rate limit, and how long it lasts.
func requestedPause(refused *refusal, header http.Header, now time.Time) (time.Duration, bool) {
	// GitHub sends its reset time with every answer, so only a spent budget makes it count.
	spent := header.Get("X-RateLimit-Remaining") == "0"
	// GitHub also answers 403 for a rate limit.
	saysLimit := spent || header.Get("Retry-After") != "" || refusedWith(refused, http.StatusForbidden, "rate limit")
	isLimit := refused.status == http.StatusTooManyRequests || (refused.status == http.StatusForbidden && saysLimit)
	if !isLimit {
		return 0, false
	}
	// Reset times are on the forge's clock, which may differ from ours.
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	stated := []string{header.Get("Retry-After"), header.Get("RateLimit-Reset")}
	if spent {
		stated = append(stated, header.Get("X-RateLimit-Reset"))
	}
	for _, value := range stated {
		if wait, ok := parsePause(value, now); ok {
			return min(max(wait, time.Second), longestWindow), true
		}
	}
	return unstatedPause, true
}

// parsePause reads a number of seconds, a Unix time or an HTTP date.
func parsePause(value string, now time.Time) (time.Duration, bool) {
	const earliestUnixTime = 1_000_000_000
	if seconds, err := strconv.ParseUint(value, 10, 40); err == nil {
		if seconds < earliestUnixTime {
			return time.Duration(seconds) * time.Second, true
		}
		return time.Unix(int64(seconds), 0).Sub(now), true
	}
	at, err := http.ParseTime(value)
	return at.Sub(now), err == nil
}

// pause holds back every request once one has met a rate limit: GitHub may ban
// a client that keeps on sending.
type pause struct {
	timing timing

	mutex sync.Mutex
	until time.Time
}

// extend returns the refused request's error. A limited request had no effect,
// so even a POST may be sent again.
func (p *pause) extend(wait time.Duration) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if until := p.timing.Now().Add(wait); until.After(p.until) {
		p.until = until
	}
	return retryError{&RateLimitError{Until: p.until}}
}

func (p *pause) wait(ctx context.Context) error {
	giveUp := p.timing.Now().Add(p.timing.LongestPause)
	for {
		p.mutex.Lock()
		until := p.until
		p.mutex.Unlock()
		left := until.Sub(p.timing.Now())
		if left <= 0 {
			return nil
		}
		deadline, bounded := ctx.Deadline()
		outlastsCall := bounded && time.Until(deadline) < left
		if until.After(giveUp) || outlastsCall {
			return &RateLimitError{Until: until}
		}
		if err := p.timing.Sleep(ctx, left); err != nil {
			return err
		}
	}
}

// rateLimit is how many points a forge allows in any window of time, and what a request costs.
type rateLimit struct {
	Points      int
	Within      time.Duration
	Read, Write int
	Reserve     int // Of the points, those that only an urgent request may take.
}

type urgentKey struct{}

// urgent marks a request that may take a limit's reserve.
func urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

// room returns how many points may have been spent, with this request's, in one window.
func (l rateLimit) room(request *http.Request) int {
	if l.cost(request) == 0 || request.Context().Value(urgentKey{}) != nil {
		return l.Points
	}
	return l.Points - l.Reserve
}

func (l rateLimit) cost(request *http.Request) int {
	if request.Method == http.MethodGet {
		return l.Read
	}
	return l.Write
}

// pacer holds requests back before a forge has to refuse them. It is a sliding window: it keeps the time
// at which each point was spent, and a request waits until enough of them are older than the window.
// A token bucket would not do, since its burst and its rate can add up within one window.
type pacer struct {
	timing timing
	limits []rateLimit

	mutex sync.Mutex
	spent map[rateLimit][]time.Time // The latest points, oldest first.
}

// wait returns when the request may be sent, or at once if that is too far off.
func (p *pacer) wait(ctx context.Context, request *http.Request) error {
	giveUp := p.timing.Now().Add(p.timing.LongestPause)
	for {
		until, mayGo := p.take(request)
		if mayGo {
			return nil
		}
		if until.After(giveUp) {
			return &RateLimitError{Until: until}
		}
		if err := p.timing.Sleep(ctx, until.Sub(p.timing.Now())); err != nil {
			return err
		}
	}
}

// take spends the request's points, or says when all limits have room for them.
func (p *pacer) take(request *http.Request) (until time.Time, taken bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := p.timing.Now()
	for _, limit := range p.limits {
		if over := len(p.spent[limit]) + limit.cost(request) - limit.room(request); over > 0 {
			if free := p.spent[limit][over-1].Add(limit.Within); free.After(until) {
				until = free
			}
		}
	}
	if until.After(now) {
		return until, false
	}
	for _, limit := range p.limits {
		spent := p.spent[limit]
		for range limit.cost(request) {
			spent = append(spent, now)
		}
		p.spent[limit] = spent[max(0, len(spent)-limit.Points):]
	}
	return now, true
}
