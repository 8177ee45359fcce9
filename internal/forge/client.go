package forge

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync/atomic"
)

// driver translates to one forge's API. Its arguments are already checked, and
// its text is in the forge's dialect.
type driver interface {
	identity(ctx context.Context) (Identity, error)
	repo(ctx context.Context, repo string) (Repo, error)
	// ownedRepos may return more than the owner's repositories, and some twice.
	ownedRepos(ctx context.Context, owner string) ([]Repo, error)
	// confirmEmpty checks a repository that repo or ownedRepos called empty.
	confirmEmpty(ctx context.Context, repo string) (bool, error)

	openPulls(ctx context.Context, repo string) iter.Seq2[Pull, error]
	// branchPulls may yield other branches' pull requests too.
	branchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error]
	createPull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error)
	updatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error)
	closePull(ctx context.Context, repo string, number int) error
	comments(ctx context.Context, repo string, number int) ([]Comment, error)
	addComment(ctx context.Context, repo string, number int, body string) error

	status(ctx context.Context, repo, commit, statusContext string) (Status, error)
	setStatus(ctx context.Context, repo string, head Head, status Status) error
}

// client is the Forge: the rules that hold on every forge, around a driver.
type client struct {
	config  Config
	site    string
	dialect dialect
	driver  driver
	self    atomic.Pointer[Identity]
}

func (c *client) Identity(ctx context.Context) (Identity, error) {
	if known := c.self.Load(); known != nil {
		return *known, nil
	}
	self, err := c.driver.identity(ctx)
	if err == nil && self.Login == "" {
		err = errors.New("the forge named no account")
	}
	if err != nil {
		return Identity{}, c.failed("identify the token's account", err)
	}
	c.self.Store(&self)
	return self, nil
}

// ask is the one way from a repository's name to the driver: it checks the
// name before the call, and the error's text after it.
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
	return withoutToken(fmt.Errorf("%s: %w", action, err), c.config.Token)
}

// checkName keeps a name from an untrusted config from steering a request to
// another endpoint.
func (c *client) checkName(repo string) error {
	parts := strings.Split(repo, "/")
	valid := len(parts) == 2 || (len(parts) > 2 && c.config.Kind == GitLab)
	for _, part := range parts {
		valid = valid && plainName(part)
	}
	if !valid {
		return fmt.Errorf("%q is not a repository's name: %w", repo, ErrNotFound)
	}
	return nil
}

func plainName(part string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+"
	return part != "" && part != "." && part != ".." && strings.Trim(part, allowed) == ""
}

func ownerAndName(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return owner, name
}
