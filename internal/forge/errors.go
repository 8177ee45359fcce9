package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var (
	// ErrNotFound is also how forges answer for what the token may not see.
	ErrNotFound = errors.New("not found")
	// ErrExists means that the branch already has an open pull request.
	ErrExists = errors.New("the branch already has an open pull request")
	// ErrUnsigned means that a webhook's signature or token is missing or wrong.
	ErrUnsigned = errors.New("the webhook's signature is missing or wrong")

	errRedirect = errors.New("refused a redirect")
)

// RateLimitError means that the forge wants a longer pause than a call may wait.
// Until then, calls fail at once and send nothing.
type RateLimitError struct {
	Until time.Time
}

func (e *RateLimitError) Error() string {
	return "rate limited until " + e.Until.UTC().Format(time.RFC3339)
}

// PatternError is a repository pattern that failed, or matched nothing ([ErrNotFound]).
type PatternError struct {
	Pattern string
	Err     error
}

func (e *PatternError) Error() string { return fmt.Sprintf("repos %q: %v", e.Pattern, e.Err) }
func (e *PatternError) Unwrap() error { return e.Err }

// refusal is an answer with an error status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.message), ": ")
}

func (r *refusal) Is(target error) bool {
	return target == ErrNotFound && r.status == http.StatusNotFound
}

// refusedWith reports whether err is a refusal with that status and those words.
func refusedWith(err error, status int, words string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status && strings.Contains(strings.ToLower(r.message), words)
}

// explanation draws one short line from the body of an error.
func explanation(body []byte, token string) string {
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
	return oneLine(hide(text, token), 400)
}

func hide(text, token string) string {
	return strings.NewReplacer(token, "[token]", url.QueryEscape(token), "[token]").Replace(text)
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
func withoutToken(err error, token string) error {
	if err == nil {
		return nil
	}
	if text := hide(err.Error(), token); text != err.Error() {
		return &hiddenError{text: text, cause: err}
	}
	return err
}
