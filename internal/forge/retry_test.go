package forge_test

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
)

// passingFailures leave it open whether the forge acted on the request.
func passingFailures() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"bad gateway": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"hang-up":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"half an answer": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "99")
			reply("{")(w, r)
		},
	}
}

func TestOnlyWhatCannotDuplicateIsRetried(t *testing.T) {
	const attempts = forge.MaxRetries + 1
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		for how, fail := range passingFailures() {
			for name, want := range map[string]int64{
				"CreatePull": 1, "AddComment": 1,
				"OpenPulls": attempts, "UpdatePull": attempts, "ClosePull": attempts, "SetStatus": 2 * attempts,
			} {
				s := newStub(t, kind, fail)
				if err := calls(t.Context(), s, "acme/app")[name](); err == nil || s.requests.Load() != want {
					t.Errorf("%s, %s: %d requests, want %d; error %v", how, name, s.requests.Load(), want, err)
				}
			}
		}
	})
}

func failOnce(fail http.HandlerFunc) http.HandlerFunc {
	var failed atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if failed.Swap(true) {
			reply("[]")(w, r)
		} else {
			fail(w, r)
		}
	}
}

func TestAReadOutlastsAPassingFailure(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		for _, fail := range passingFailures() {
			ok(t, second(newStub(t, kind, failOnce(fail)).OpenPulls(t.Context(), "acme/app")))
		}
	})
}

func TestASilentForgeTimesOut(t *testing.T) {
	s := newStub(t, forge.Gitea, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	hasty := s.clock.timing()
	hasty.Request = time.Millisecond
	is(t, second(connect(t, forge.Gitea, s.url, testToken, hasty).Repo(t.Context(), "acme/app")), context.DeadlineExceeded)
}

func refuse(status int, message string, header map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for name, value := range header {
			w.Header().Set(name, value)
		}
		http.Error(w, message, status)
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	theirs := time.Date(2031, 5, 5, 0, 0, 0, 0, time.UTC) // far from our clock
	date := func(seconds time.Duration) string { return theirs.Add(seconds * time.Second).Format(http.TimeFormat) }
	unix := func(seconds int64) string { return strconv.FormatInt(theirs.Unix()+seconds, 10) }
	for _, c := range []struct {
		name    string
		status  int
		message string
		header  map[string]string
		seconds time.Duration
	}{
		{"Retry-After in seconds", 403, "", map[string]string{"Retry-After": "7"}, 7},
		{"Retry-After as a date", 429, "", map[string]string{"Retry-After": date(8)}, 8},
		{"GitHub's primary", 403, "", map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": unix(9)}, 9},
		{"GitHub's secondary", 403, "You have exceeded a secondary rate limit", map[string]string{"X-RateLimit-Remaining": "5", "X-RateLimit-Reset": unix(3000)}, 60},
		{"GitLab's", 429, "", map[string]string{"RateLimit-Reset": unix(11)}, 11},
		{"a reset in the past", 429, "", map[string]string{"RateLimit-Reset": unix(-5)}, 1},
		{"nonsense", 429, "", map[string]string{"Retry-After": "-3"}, 60},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.header["Date"] = date(0)
			s := newStub(t, forge.GitHub, failOnce(refuse(c.status, c.message, c.header)))
			ok(t, second(s.OpenPulls(t.Context(), "acme/app")))
			equal(t, s.clock.slept(), []time.Duration{c.seconds * time.Second})
		})
	}
}

func TestALongRateLimitStopsAllCallsUntilItEnds(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		s := newStub(t, kind, failOnce(refuse(http.StatusTooManyRequests, "", map[string]string{"Retry-After": "1800"})))
		for name, call := range calls(t.Context(), s, "acme/app") {
			limit, limited := errors.AsType[*forge.RateLimitError](call())
			if !limited || limit.Until.Sub(s.clock.now()) != 30*time.Minute {
				t.Errorf("%s: got %v", name, limit)
			}
		}
		equal(t, s.requests.Load(), 1)
		ok(t, s.clock.sleep(t.Context(), 30*time.Minute))
		ok(t, second(s.OpenPulls(t.Context(), "acme/app")))
	})
}

func TestAPlainRefusalIsFinal(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		s := newStub(t, kind, refuse(http.StatusForbidden, `{"message": "Needs a scope"}`, nil))
		says(t, second(s.Repo(t.Context(), "acme/app")), "403 Forbidden: Needs a scope")
		equal(t, s.requests.Load(), 1)
	})
}
