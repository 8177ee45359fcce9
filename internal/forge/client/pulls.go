package client

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/driftgate/driftgate/internal/forge"
)

func (c *client) BodyLimit() int { return c.dialect.BodyLimit }

func (c *client) OpenPulls(ctx context.Context, repo string) ([]forge.Pull, error) {
	return ask(c, "list the open pull requests", repo, func() ([]forge.Pull, error) {
		return firstPulls(c.driver.OpenPulls(ctx, repo), 0, func(pull forge.Pull) bool { return pull.State == forge.Open })
	})
}

func (c *client) BranchPulls(ctx context.Context, repo, branch string, limit int) ([]forge.Pull, error) {
	return ask(c, "list the pull requests of "+branch, repo, func() ([]forge.Pull, error) {
		return firstPulls(c.driver.BranchPulls(ctx, repo, branch), limit, func(pull forge.Pull) bool {
			return pull.Head.SameRepo && pull.Head.Branch == branch
		})
	})
}

// firstPulls drops repeats: a pull request opened between two pages pushes
// another onto both.
func firstPulls(pulls iter.Seq2[forge.Pull, error], limit int, wanted func(forge.Pull) bool) ([]forge.Pull, error) {
	var kept []forge.Pull
	seen := map[int]bool{}
	for pull, err := range pulls {
		if err != nil {
			return nil, err
		}
		if seen[pull.Number] || !wanted(pull) {
			continue
		}
		seen[pull.Number] = true
		if kept = append(kept, pull); len(kept) == limit {
			break
		}
	}
	return kept, nil
}

// ErrNoTitle is a pull request whose title has no words.
var ErrNoTitle = errors.New("the title is empty")

func (c *client) CreatePull(ctx context.Context, repo, branch, base string, text forge.PullText) (forge.Pull, error) {
	return ask(c, "open a pull request for "+branch, repo, func() (forge.Pull, error) {
		if text = c.dialect.PullText(text); text.Title == "" {
			return forge.Pull{}, ErrNoTitle
		}
		return c.driver.CreatePull(ctx, repo, branch, base, text)
	})
}

func (c *client) UpdatePull(ctx context.Context, repo string, pull forge.Pull, text forge.PullText) (forge.Pull, error) {
	return ask(c, fmt.Sprintf("update pull request %d", pull.Number), repo, func() (forge.Pull, error) {
		if text = c.dialect.PullText(text); text.Title == "" {
			return forge.Pull{}, ErrNoTitle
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

func (c *client) Comments(ctx context.Context, repo string, number int) ([]forge.Comment, error) {
	return ask(c, fmt.Sprintf("list the comments on pull request %d", number), repo, func() ([]forge.Comment, error) {
		return c.driver.Comments(ctx, repo, number)
	})
}

func (c *client) AddComment(ctx context.Context, repo string, number int, body string) error {
	return c.do(fmt.Sprintf("comment on pull request %d", number), repo, func() error {
		return c.driver.AddComment(ctx, repo, number, c.dialect.Body(body))
	})
}
