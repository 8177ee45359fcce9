package forge

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	// maxRetries is how often a request is sent again after its first attempt.
	maxRetries = 4

	maxRedirects   = 5
	maxAnswerBytes = 64 << 20
)

// errRedirect is a redirect that would leak the token or lose a write.
var errRedirect = errors.New("refused a redirect")

var errAnswerTooLarge = fmt.Errorf("the answer is larger than %d MiB", maxAnswerBytes>>20)

// apiRules is where a forge answers, and what it asks of a client.
type apiRules struct {
	Root    *url.URL // No request goes to a URL that is not below it.
	Scheme  string   // Stands before the token.
	Limits  []rateLimit
	Answers etagCache // If set, requests are conditional.
}

// newHTTPClient returns a client for an API. An error status comes back as an
// error, so all three libraries fail in the same way.
func newHTTPClient(api apiRules, account *account) *http.Client {
	timing := account.timing
	retrying := &retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: newAttempt(api, account), CheckRedirect: stopAtRedirect},
		RetryMax:     maxRetries,
		RetryWaitMin: timing.FirstBackoff,
		RetryWaitMax: timing.FirstBackoff << maxRetries,
		Backoff:      jitteredBackoff,
		CheckRetry:   shouldRetry,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	return &http.Client{Transport: &retryablehttp.RoundTripper{Client: retrying}, CheckRedirect: checkRedirect}
}

func network(timing timing) http.RoundTripper {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSHandshakeTimeout: timing.Request,
		IdleConnTimeout:     timing.Request,
		MaxIdleConnsPerHost: 16,
		// Without pings, every retry would reuse an HTTP/2 connection that has gone silent.
		HTTP2: &http.HTTP2Config{SendPingTimeout: timing.Request},
	}
}

func stopAtRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("%w: more than %d in a row", errRedirect, maxRedirects)
	}
	// After a 301 or a 302 a write becomes a GET, whose success would pass for the write's.
	if next.Method != via[0].Method {
		return fmt.Errorf("%w that would turn a %s into a %s", errRedirect, via[0].Method, next.Method)
	}
	return nil
}

// attempt sends a request once, and is the only one to sign it.
type attempt struct {
	api     apiRules
	account *account
	pause   *pause
	pacer   *pacer
	network http.RoundTripper
}

func newAttempt(api apiRules, account *account) *attempt {
	timing := account.timing
	return &attempt{
		api: api, account: account, network: network(timing), pause: &pause{timing: timing},
		pacer: &pacer{timing: timing, limits: api.Limits, spent: map[rateLimit][]time.Time{}},
	}
}

func (a *attempt) RoundTrip(request *http.Request) (*http.Response, error) {
	if !below(a.api.Root, request.URL) {
		return nil, fmt.Errorf("%w that leaves %s", errRedirect, a.api.Root)
	}
	if err := a.pause.wait(request.Context()); err != nil {
		return nil, err
	}
	if err := a.pacer.wait(request.Context(), request); err != nil {
		return nil, err
	}
	response, body, err := a.confirmOrRead(request)
	if err != nil {
		return nil, failedAttempt(request, err)
	}
	a.account.noteQuota(response.Header)
	if response.StatusCode < http.StatusBadRequest {
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	}
	refused := &refusal{status: response.StatusCode, message: a.account.explanation(body)}
	if wait, limited := requestedPause(refused, response.Header, a.account.timing.Now()); limited {
		return nil, a.pause.extend(wait)
	}
	return nil, failedAttempt(request, refused)
}

// confirmOrRead signs a request and sends it, with the ETag of a cached answer if
// there is one. GitHub does not count "not modified" against the rate limit.
func (a *attempt) confirmOrRead(request *http.Request) (*http.Response, []byte, error) {
	token, err := a.account.Token(request.Context())
	if err != nil {
		return nil, nil, err
	}
	signed := request.Clone(request.Context())
	signed.Header.Set("User-Agent", "driftgate")
	signed.Header.Set("Authorization", a.api.Scheme+" "+token)
	kept := a.api.Answers.load(signed)
	if kept.ETag != "" {
		signed.Header.Set("If-None-Match", kept.ETag)
	}
	response, body, err := a.exchange(signed)
	if err != nil {
		return nil, nil, err
	}
	response.Request = request // Errors quote it, so it is the one without the token.
	if response.StatusCode == http.StatusNotModified && kept.ETag != "" {
		return response, kept.confirm(response), nil
	}
	a.api.Answers.store(signed, response, body)
	return response, body, nil
}

// exchange reads the whole answer, so that one which stalls or breaks off
// counts as a failed attempt.
func (a *attempt) exchange(request *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(request.Context(), a.account.timing.Request)
	defer cancel()
	response, err := a.network.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, nil, err
	}
	if len(body) > maxAnswerBytes {
		return nil, nil, errAnswerTooLarge
	}
	return response, body, nil
}

// below compares paths too: a forge under a sub-path shares its host with others.
func below(root, target *url.URL) bool {
	dir := func(u *url.URL) string { return strings.TrimSuffix(path.Clean("/"+u.Path), "/") + "/" }
	return target.Scheme == root.Scheme && hostAndPort(target) == hostAndPort(root) &&
		strings.HasPrefix(dir(target), dir(root))
}

// hostAndPort leaves out the port that is usual for the scheme.
func hostAndPort(u *url.URL) string {
	usual := ":443"
	if u.Scheme == "http" {
		usual = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), usual)
}

// timing is every duration and clock in the transport, so that tests need not wait.
type timing struct {
	Request      time.Duration // for one attempt, with its answer
	FirstBackoff time.Duration
	LongestPause time.Duration // for a rate limit; a longer one fails the call
	Now          func() time.Time
	Sleep        func(context.Context, time.Duration) error
}

// realTiming is the timing outside tests.
func realTiming() timing {
	return timing{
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

// repeatable marks a POST that does no harm if it takes effect twice.
func repeatable(ctx context.Context) context.Context {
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
	failed, isNetwork := errors.AsType[*net.OpError](err)
	neverSent := isNetwork && failed.Op == "dial"
	if neverSent || (harmless && isTransient(err)) {
		return retryError{err}
	}
	return err
}

func isTransient(err error) bool {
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

// refusal is an answer with an error status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.message), ": ")
}

func (r *refusal) Is(target error) bool {
	switch r.status {
	case http.StatusNotFound:
		return target == ErrNotFound
	case http.StatusForbidden:
		return target == ErrForbidden
	default:
		return false
	}
}

// refusedWith reports whether err is a refusal with that status and those words.
func refusedWith(err error, status int, words string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status && strings.Contains(strings.ToLower(r.message), words)
}

// explanation draws one short line from the body of an error.
func (a *account) explanation(body []byte) string {
	var answer struct {
		Message string `json:"message"`
		Errors  []struct {
			Message string `json:"message"`
			Field   string `json:"field"`
			Code    string `json:"code"`
		} `json:"errors"`
	}
	text := string(body)
	if json.Unmarshal(body, &answer) == nil && answer.Message != "" {
		text = answer.Message
		for _, detail := range answer.Errors {
			text += fmt.Sprintf("; %s %s %s", detail.Field, detail.Code, detail.Message)
		}
	} else if strings.HasPrefix(strings.TrimSpace(text), "<") {
		return "" // a proxy's error page
	}
	// Hide before cutting, or the cut could leave most of the token behind.
	return oneLine(a.Hide(text), 400)
}
