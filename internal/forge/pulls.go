package forge

import (
	"context"
	"errors"
	"fmt"
	"iter"
)

func (c *client) BodyLimit() int { return c.dialect.bodyLimit }

func (c *client) OpenPulls(ctx context.Context, repo string) ([]Pull, error) {
	return ask(c, "list the open pull requests", repo, func() ([]Pull, error) {
		return firstPulls(c.driver.openPulls(ctx, repo), 0, func(pull Pull) bool { return pull.State == Open })
	})
}

func (c *client) BranchPulls(ctx context.Context, repo, branch string, limit int) ([]Pull, error) {
	return ask(c, "list the pull requests of "+branch, repo, func() ([]Pull, error) {
		return firstPulls(c.driver.branchPulls(ctx, repo, branch), limit, func(pull Pull) bool {
			return pull.Head.SameRepo && pull.Head.Branch == branch
		})
	})
}

// firstPulls drops repeats: a pull request opened between two pages pushes
// another onto both.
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
		if kept = append(kept, pull); len(kept) == limit {
			break
		}
	}
	return kept, nil
}

var errNoTitle = errors.New("the title is empty")

func (c *client) CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	return ask(c, "open a pull request for "+branch, repo, func() (Pull, error) {
		if text = c.dialect.pullText(text); text.Title == "" {
			return Pull{}, errNoTitle
		}
		return c.driver.createPull(ctx, repo, branch, base, text)
	})
}

func (c *client) UpdatePull(ctx context.Context, repo string, pull Pull, text PullText) (Pull, error) {
	return ask(c, fmt.Sprintf("update pull request %d", pull.Number), repo, func() (Pull, error) {
		if text = c.dialect.pullText(text); text.Title == "" {
			return Pull{}, errNoTitle
		}
		if text == pull.PullText {
			return pull, nil
		}
		return c.driver.updatePull(ctx, repo, pull.Number, text)
	})
}

func (c *client) ClosePull(ctx context.Context, repo string, number int) error {
	return c.do(fmt.Sprintf("close pull request %d", number), repo, func() error {
		return c.driver.closePull(ctx, repo, number)
	})
}

func (c *client) Comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	return ask(c, fmt.Sprintf("list the comments on pull request %d", number), repo, func() ([]Comment, error) {
		return c.driver.comments(ctx, repo, number)
	})
}

func (c *client) AddComment(ctx context.Context, repo string, number int, body string) error {
	return c.do(fmt.Sprintf("comment on pull request %d", number), repo, func() error {
		return c.driver.addComment(ctx, repo, number, c.dialect.body(body))
	})
}
