package forge

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"sync/atomic"
)

// driver translates to one forge's API. Its arguments are already checked, and
// its text is in the forge's dialect.
type driver interface {
	// Verified reports whether a webhook delivery was made with the secret, which is not empty.
	Verified(header http.Header, body []byte, secret string) bool

	Identity(ctx context.Context) (Identity, error)
	Repo(ctx context.Context, repo string) (Repo, error)
	// OwnedRepos may return more than the owner's repositories, and some twice.
	OwnedRepos(ctx context.Context, owner string) ([]Repo, error)
	// ConfirmEmpty checks a repository that Repo or OwnedRepos called empty.
	ConfirmEmpty(ctx context.Context, repo string) (bool, error)

	OpenPulls(ctx context.Context, repo string) iter.Seq2[Pull, error]
	// BranchPulls may yield other branches' pull requests too.
	BranchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error]
	CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error)
	UpdatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error)
	ClosePull(ctx context.Context, repo string, number int) error
	Comments(ctx context.Context, repo string, number int) ([]Comment, error)
	AddComment(ctx context.Context, repo string, number int, body string) error

	Status(ctx context.Context, repo string, head Head, statusContext string) (Status, error)
	SetStatus(ctx context.Context, repo string, head Head, status Status) error
}

// client is the Forge: the rules that hold on every forge, around a driver.
type client struct {
	*account
	webhookSecret string
	site          string
	dialect       dialect
	driver        driver
	self          atomic.Pointer[Identity]
}

func (c *client) Identity(ctx context.Context) (Identity, error) {
	if known := c.self.Load(); known != nil {
		return *known, nil
	}
	self, err := c.driver.Identity(ctx)
	if err == nil && self.Login == "" {
		err = errors.New("the forge named no account")
	}
	if err != nil {
		return Identity{}, c.failed("identify the token's account", err)
	}
	c.self.Store(&self)
	return self, nil
}

// ask is do for a call that returns a value.
func ask[T any](c *client, action, repo string, call func() (T, error)) (T, error) {
	var answer T
	err := c.do(action, repo, func() (err error) {
		answer, err = call()
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return answer, nil
}

// do wraps each call to the driver that names a repository: it checks the name first, and hides the token in any error.
func (c *client) do(action, repo string, call func() error) error {
	if err := c.checkName(repo); err != nil {
		return c.failed(action, err)
	}
	if err := call(); err != nil {
		return c.failed(repo+": "+action, err)
	}
	return nil
}

func (c *client) failed(action string, err error) error {
	return c.withoutToken(fmt.Errorf("%s: %w", action, err))
}

// checkName keeps a name from an untrusted config from steering a request to
// another endpoint.
func (c *client) checkName(repo string) error {
	parts := strings.Split(repo, "/")
	inSubgroup := len(parts) > 2 && c.dialect.Subgroups
	valid := len(parts) == 2 || inSubgroup
	for _, part := range parts {
		valid = valid && plainName(part)
	}
	if !valid {
		return fmt.Errorf("%q is not a repository's name: %w", repo, ErrNotFound)
	}
	return nil
}

func (c *client) BodyLimit() int { return c.dialect.BodyLimit }

func (c *client) OpenPulls(ctx context.Context, repo string) ([]Pull, error) {
	return ask(c, "list the open pull requests", repo, func() ([]Pull, error) {
		return firstPulls(c.driver.OpenPulls(ctx, repo), 0, func(pull Pull) bool { return pull.State == Open })
	})
}

func (c *client) BranchPulls(ctx context.Context, repo, branch string, limit int) ([]Pull, error) {
	return ask(c, "list the pull requests of "+branch, repo, func() ([]Pull, error) {
		return firstPulls(c.driver.BranchPulls(ctx, repo, branch), limit, func(pull Pull) bool {
			return pull.Head.SameRepo && pull.Head.Branch == branch
		})
	})
}

// firstPulls returns up to limit wanted pull requests, or all for 0. It drops
// repeats, since one that is opened between two pages pushes another onto both.
func firstPulls(pulls iter.Seq2[Pull, error], limit int, wanted func(Pull) bool) ([]Pull, error) {
	var kept []Pull
	seen := map[int]bool{}
	for pull, err := range pulls {
		if err != nil {
			return nil, err
		}
		if seen[pull.Number] || !wanted(pull) {
			continue
		}
		seen[pull.Number] = true
		kept = append(kept, pull)
		if len(kept) == limit {
			break
		}
	}
	return kept, nil
}

// errNoTitle is a pull request whose title has no words.
var errNoTitle = errors.New("the title is empty")

func (c *client) CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	return ask(c, "open a pull request for "+branch, repo, func() (Pull, error) {
		text = c.dialect.PullText(text)
		if text.Title == "" {
			return Pull{}, errNoTitle
		}
		return c.driver.CreatePull(ctx, repo, branch, base, text)
	})
}

func (c *client) UpdatePull(ctx context.Context, repo string, pull Pull, text PullText) (Pull, error) {
	return ask(c, fmt.Sprintf("update pull request %d", pull.Number), repo, func() (Pull, error) {
		text = c.dialect.PullText(text)
		if text.Title == "" {
			return Pull{}, errNoTitle
		}
		if text == pull.PullText {
			return pull, nil
		}
		return c.driver.UpdatePull(ctx, repo, pull.Number, text)
	})
}

func (c *client) ClosePull(ctx context.Context, repo string, number int) error {
	return c.do(fmt.Sprintf("close pull request %d", number), repo, func() error {
		return c.driver.ClosePull(ctx, repo, number)
	})
}

func (c *client) Comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	return ask(c, fmt.Sprintf("list the comments on pull request %d", number), repo, func() ([]Comment, error) {
		return c.driver.Comments(ctx, repo, number)
	})
}

func (c *client) AddComment(ctx context.Context, repo string, number int, body string) error {
	return c.do(fmt.Sprintf("comment on pull request %d", number), repo, func() error {
		return c.driver.AddComment(ctx, repo, number, c.dialect.Body(body))
	})
}

func (c *client) Status(ctx context.Context, repo string, head Head, statusContext string) (Status, error) {
	return ask(c, "read a commit status", repo, func() (Status, error) {
		if err := checkStatusKey(head.Commit, statusContext); err != nil {
			return Status{}, err
		}
		return c.driver.Status(ctx, repo, head, statusContext)
	})
}

func (c *client) SetStatus(ctx context.Context, repo string, head Head, status Status) error {
	return c.do("set a commit status", repo, func() error {
		if err := checkStatusKey(head.Commit, status.Context); err != nil {
			return err
		}
		if knownState(string(status.State)) != status.State {
			return fmt.Errorf("unknown state %q", status.State)
		}
		status = c.dialect.Status(status)
		if c.alreadySet(ctx, repo, head, status) {
			return nil
		}
		if head.Queued {
			ctx = urgent(ctx)
		}
		return c.driver.SetStatus(repeatable(ctx), repo, head, status)
	})
}

// alreadySet spares a write on every cycle: forges keep each one, and GitHub
// refuses any after the thousandth. In doubt it says no, so that a failed read
// cannot leave an old success standing.
func (c *client) alreadySet(ctx context.Context, repo string, head Head, status Status) bool {
	current, err := c.driver.Status(ctx, repo, head, status.Context)
	status.Author = current.Author
	if err != nil || current != status {
		return false
	}
	self, err := c.Identity(ctx)
	return err == nil && self.Login == current.Author
}

// checkStatusKey refuses a branch name, which could move between the verdict and the status.
func checkStatusKey(commit, statusContext string) error {
	isFullLength := len(commit) == 40 || len(commit) == 64
	if !isFullLength || strings.Trim(commit, "0123456789abcdef") != "" {
		return fmt.Errorf("%q is not a full commit id", commit)
	}
	if statusContext == "" {
		return errors.New("the context is empty")
	}
	return nil
}

// knownState reads any state that driftgate does not write as an error, never as a success.
func knownState(name string) StatusState {
	switch state := StatusState(name); state {
	case StatusSuccess, StatusFailure, StatusError:
		return state
	default:
		return StatusError
	}
}
