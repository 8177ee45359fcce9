package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

// Timing is every duration and clock in the transport, so that tests need not wait.
type Timing struct {
	Request      time.Duration // for one attempt, with its answer
	FirstBackoff time.Duration
	LongestPause time.Duration // for a rate limit; a longer one fails the call
	Now          func() time.Time
	Sleep        func(context.Context, time.Duration) error
}

// RealTiming is the timing outside tests.
func RealTiming() Timing {
	return Timing{
		Request:      30 * time.Second,
		FirstBackoff: 500 * time.Millisecond,
		LongestPause: 90 * time.Second,
		Now:          time.Now,
		Sleep:        sleep,
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// jitteredBackoff keeps workers that failed together from returning together.
func jitteredBackoff(first, longest time.Duration, retry int, _ *http.Response) time.Duration {
	wait := min(first<<retry, longest)
	return wait + rand.N(wait/4+1) //nolint:gosec // Jitter needs no secrecy.
}

type repeatableKey struct{}

// Repeatable marks a POST that does no harm if it takes effect twice.
func Repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

// retryError marks a failure after which the request may be sent again.
type retryError struct{ error }

func (e retryError) Unwrap() error { return e.error }

func shouldRetry(ctx context.Context, _ *http.Response, err error) (bool, error) {
	if err != nil && ctx.Err() != nil {
		return false, ctx.Err()
	}
	_, retry := errors.AsType[retryError](err)
	return retry, nil
}

// failedAttempt marks err for a retry where that can help and cannot duplicate.
func failedAttempt(request *http.Request, err error) error {
	harmless := request.Method != http.MethodPost || request.Context().Value(repeatableKey{}) != nil
	worthRepeating := harmless && mayPass(err)
	if neverSent(err) || worthRepeating {
		return retryError{err}
	}
	return err
}

func neverSent(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}

func mayPass(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		switch refused.status {
		case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
			http.StatusServiceUnavailable, http.StatusGatewayTimeout,
			http.StatusConflict: // another write to the same status or body was under way
			return true
		default:
			return false
		}
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, errAnswerTooLarge)
}
