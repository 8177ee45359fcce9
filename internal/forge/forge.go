// Package forge puts Gitea (and Forgejo), GitHub and GitLab behind one
// interface. Start with [Forge], which [New] makes from a [Config].
//
// A request passes through three layers. The client holds the rules that all forges share:
// checked names, whole lists, text that fits, no needless write. A driver translates to one
// forge's library, and is what a new forge has to provide. The transport alone holds the
// token, retries, and waits out rate limits.
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Forge is one account on one forge. It is safe for concurrent use. A repo
// argument is a full name, such as "acme/app" or "acme/team/app".
type Forge interface {
	// Identity describes the token's account. Only the first answer costs a request.
	Identity(ctx context.Context) (Identity, error)

	// Token returns what signs the account in now. An App's lasts for at least a minute more.
	Token(ctx context.Context) (string, error)
	// Hide takes the account's tokens out of a text.
	Hide(text string) string
	// Quota returns what the forge last said of its rate limit, if it has said anything.
	Quota() (quota Quota, known bool)

	// Repo returns one repository, under its present name if it was renamed.
	Repo(ctx context.Context, repo string) (Repo, error)
	// Repos returns the repositories that the patterns match, sorted by name,
	// and beside them each pattern that failed or matched nothing. See [CheckPattern].
	Repos(ctx context.Context, patterns []string) ([]Repo, []*PatternError)

	// OpenPulls returns the open pull requests, newest first.
	OpenPulls(ctx context.Context, repo string) ([]Pull, error)
	// BranchPulls returns the newest pull requests, in any state, from a branch
	// of repo itself (never a fork's): at most limit of them, or all for 0.
	BranchPulls(ctx context.Context, repo, branch string, limit int) ([]Pull, error)
	// CreatePull proposes to merge branch into base, or returns [ErrExists].
	// After any other error, the pull request may or may not have been opened.
	CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error)
	// UpdatePull gives pull that text. It makes no request if pull has it already.
	UpdatePull(ctx context.Context, repo string, pull Pull, text PullText) (Pull, error)
	// ClosePull closes a pull request without merging it, and keeps its branch.
	ClosePull(ctx context.Context, repo string, number int) error
	// BodyLimit is the size in bytes beyond which a body or a comment is cut.
	BodyLimit() int

	// Comments returns what was written under a pull request, oldest first.
	Comments(ctx context.Context, repo string, number int) ([]Comment, error)
	// AddComment writes one comment. After an error it may or may not be there.
	AddComment(ctx context.Context, repo string, number int, body string) error

	// Status returns the current status of head.Commit in one context, or the zero Status.
	Status(ctx context.Context, repo string, head Head, statusContext string) (Status, error)
	// SetStatus sets the status of head.Commit, unless this account has set the same.
	SetStatus(ctx context.Context, repo string, head Head, status Status) error

	// Webhook verifies a delivery and returns the repository that it concerns,
	// or "" if there is none. One that does not verify is [ErrUnsigned].
	Webhook(header http.Header, body []byte) (repo string, err error)
}

// Identity is the account behind the token.
type Identity struct {
	Login       string // as in Pull.Author, Comment.Author and Status.Author
	Name, Email string // for commits
	GitUser     string // goes with the token as the password, for git over HTTP
}

// Quota is an account's rate limit.
type Quota struct{ Limit, Remaining int }

// Visibility says who can read a repository's code.
type Visibility string

// The visibilities, from the widest audience to the narrowest.
const (
	Public   Visibility = "public"
	Internal Visibility = "internal" // anyone who is signed in
	Private  Visibility = "private"
)

// Repo is a repository.
type Repo struct {
	FullName      string
	CloneURL      string // below the configured URL, whatever the forge calls itself
	WebURL        string
	DefaultBranch string
	Visibility    Visibility
	Archived      bool
	Empty         bool
}

// PullState says whether a pull request has ended, and how.
type PullState string

// The states of a pull request.
const (
	Open   PullState = "open"
	Merged PullState = "merged"
	Closed PullState = "closed" // without being merged
)

// PullText is the part of a pull request that its author writes.
type PullText struct {
	Title string // without the prefix that marks a draft on some forges
	Body  string
	Draft bool
}

// Pull is a pull request, or on GitLab a merge request.
type Pull struct {
	PullText
	Number int
	State  PullState
	Author string
	Head   Head
	Base   string
	WebURL string
	// DraftInName marks a draft by its title alone, which does not keep anyone from merging it.
	DraftInName bool
}

// Head is what a pull request proposes to merge.
type Head struct {
	Branch   string
	Commit   string // of a pull request that has ended: its head at that moment
	Ref      string // fetches Commit from the base repository, also for a fork
	SameRepo bool   // false for a fork, whose branch can have any name
	Pull     int    // its number; on GitLab a status belongs to that merge request's pipeline
	Queued   bool   // an entry of a merge queue, whose status may take the writes that are kept in reserve
}

// Comment is a remark under a pull request.
type Comment struct {
	Author string
	Body   string
}

// StatusState is the outcome that a commit status shows.
type StatusState string

// The states that driftgate gives a commit.
const (
	StatusSuccess StatusState = "success"
	StatusFailure StatusState = "failure"
	StatusError   StatusState = "error"
)

// Status is a commit status.
type Status struct {
	Context     string
	State       StatusState
	Description string
	URL         string // where it leads; may be empty
	Author      string // ignored by SetStatus; anyone who can push can write any context
}

var (
	// ErrNotFound is also how forges answer for what the token may not see.
	ErrNotFound = errors.New("not found")
	// ErrForbidden means that the token is refused there, as by an organisation's IP allow list.
	ErrForbidden = errors.New("forbidden")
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
