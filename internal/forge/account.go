package forge

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// tokensHidden is how many of an account's latest tokens Hide knows. Any older one has expired.
const tokensHidden = 4

// account holds what signs requests in, and what the forge says of their rate limit.
type account struct {
	timing timing

	current func(context.Context) (string, error)

	mutex  sync.Mutex
	tokens []string // The newest last.
	quota  Quota
}

// tokenAccount returns the account of a token that does not change.
func tokenAccount(token string, timing timing) *account {
	return &account{timing: timing, tokens: []string{token}, current: func(context.Context) (string, error) { return token, nil }}
}

// Token returns what signs the account in now.
func (a *account) Token(ctx context.Context) (string, error) {
	token, err := a.current(ctx)
	if err != nil {
		return "", err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !slices.Contains(a.tokens, token) {
		a.tokens = append(a.tokens[max(0, len(a.tokens)+1-tokensHidden):], token)
	}
	return token, nil
}

// Hide takes the account's tokens out of a text.
func (a *account) Hide(text string) string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, token := range a.tokens {
		text = strings.NewReplacer(token, "[token]", url.QueryEscape(token), "[token]").Replace(text)
	}
	return text
}

// Quota returns what the forge last said of its rate limit.
func (a *account) Quota() (quota Quota, known bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.quota, a.quota.Limit > 0
}

// noteQuota reads GitHub's headers or GitLab's.
func (a *account) noteQuota(header http.Header) {
	if header.Get("X-RateLimit-Resource") == "graphql" {
		return // It has a limit of its own, which the service hardly uses.
	}
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		limit, limitErr := strconv.Atoi(header.Get(prefix + "Limit"))
		remaining, remainingErr := strconv.Atoi(header.Get(prefix + "Remaining"))
		if limitErr == nil && remainingErr == nil {
			a.mutex.Lock()
			a.quota = Quota{Limit: limit, Remaining: remaining}
			a.mutex.Unlock()
		}
	}
}

// hiddenError has its cause's text without the token.
type hiddenError struct {
	text  string
	cause error
}

func (e *hiddenError) Error() string { return e.text }

// Is stands in for Unwrap, which would hand out the original text.
func (e *hiddenError) Is(target error) bool { return errors.Is(e.cause, target) }

// withoutToken covers forges and proxies that echo the token back, as in a redirect.
func (a *account) withoutToken(err error) error {
	if text := a.Hide(err.Error()); text != err.Error() {
		return &hiddenError{text: text, cause: err}
	}
	return err
}
