package forge

import (
	"errors"
	"fmt"
	"time"
)

var (
	// ErrNotFound is also how forges answer for what the token may not see.
	ErrNotFound = errors.New("not found")
	// ErrExists means that the branch already has an open pull request.
	ErrExists = errors.New("the branch already has an open pull request")
	// ErrUnsigned means that a webhook's signature or token is missing or wrong.
	ErrUnsigned = errors.New("the webhook's signature is missing or wrong")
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
