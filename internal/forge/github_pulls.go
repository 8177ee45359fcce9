package forge

import (
	"context"
	"fmt"
	"iter"
	"net/http"

	"github.com/google/go-github/v93/github"
)

func (g *githubDriver) openPulls(ctx context.Context, repo string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, "open", "")
}

func (g *githubDriver) branchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error] {
	owner, _ := ownerAndName(repo)
	return g.pulls(ctx, repo, "all", owner+":"+branch)
}

func (g *githubDriver) pulls(ctx context.Context, repo, state, head string) iter.Seq2[Pull, error] {
	owner, name := ownerAndName(repo)
	return converted(githubPages(func(list github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return g.api.PullRequests.List(ctx, owner, name, &github.PullRequestListOptions{
			State: state, Head: head, Sort: "created", Direction: "desc", ListOptions: list,
		})
	}), githubPull)
}

func (g *githubDriver) createPull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	created, _, err := g.api.PullRequests.Create(ctx, owner, name, github.CreatePullRequest{
		Head: branch, Base: base, Title: &text.Title, Body: &text.Body, Draft: &text.Draft,
	})
	if refusedWith(err, http.StatusUnprocessableEntity, "already exists") {
		return Pull{}, ErrExists
	}
	return githubPull(created), err
}

func (g *githubDriver) updatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	updated, _, err := g.api.PullRequests.Edit(ctx, owner, name, number, &github.PullRequest{Title: &text.Title, Body: &text.Body})
	pull := githubPull(updated)
	if err == nil && pull.Draft != text.Draft {
		pull.Draft, err = g.setDraft(ctx, updated.GetNodeID(), text.Draft)
	}
	return pull, err
}

func (g *githubDriver) closePull(ctx context.Context, repo string, number int) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api.PullRequests.Edit(ctx, owner, name, number, &github.PullRequest{State: new("closed")})
	return err
}

func githubPull(pull *github.PullRequest) Pull {
	state := Open
	if !pull.GetMergedAt().IsZero() { // lists leave "merged" out
		state = Merged
	} else if pull.GetState() == "closed" {
		state = Closed
	}
	head, base := pull.GetHead(), pull.GetBase()
	return Pull{
		PullText: PullText{Title: pull.GetTitle(), Body: pull.GetBody(), Draft: pull.GetDraft()},
		Number:   pull.GetNumber(), State: state, Author: pull.GetUser().GetLogin(),
		Base: base.GetRef(), WebURL: pull.GetHTMLURL(),
		Head: Head{
			Branch: head.GetRef(), Commit: head.GetSHA(), Ref: fmt.Sprintf("refs/pull/%d/head", pull.GetNumber()),
			SameRepo: head.GetRepo() != nil && head.GetRepo().GetID() == base.GetRepo().GetID(),
		},
	}
}

func (g *githubDriver) comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	owner, name := ownerAndName(repo)
	return collect(converted(githubPages(func(list github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return g.api.Issues.ListComments(ctx, owner, name, number, &github.IssueListCommentsOptions{ListOptions: list})
	}), func(comment *github.IssueComment) Comment {
		return Comment{Author: comment.GetUser().GetLogin(), Body: comment.GetBody()}
	}))
}

func (g *githubDriver) addComment(ctx context.Context, repo string, number int, body string) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api.Issues.CreateComment(ctx, owner, name, number, github.IssueCommentRequest{Body: body})
	return err
}
