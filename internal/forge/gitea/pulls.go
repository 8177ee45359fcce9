package gitea

import (
	"context"
	"fmt"
	"iter"
	"net/http"

	"code.gitea.io/sdk/gitea"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/client"
	"github.com/driftgate/driftgate/internal/forge/transport"
)

func (g *driver) OpenPulls(ctx context.Context, repo string) iter.Seq2[forge.Pull, error] {
	return g.pulls(ctx, repo, gitea.StateOpen)
}

func (g *driver) pulls(ctx context.Context, repo string, state gitea.StateType) iter.Seq2[forge.Pull, error] {
	owner, name := forge.OwnerAndName(repo)
	return client.Converted(pages(func(list gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return g.api(ctx).ListRepoPullRequests(owner, name, gitea.ListPullRequestsOptions{ListOptions: list, State: state})
	}), toPull)
}

// BranchPulls walks all pull requests, since Gitea cannot filter by head.
func (g *driver) BranchPulls(ctx context.Context, repo, branch string) iter.Seq2[forge.Pull, error] {
	return func(yield func(forge.Pull, error) bool) {
		for pull, err := range g.pulls(ctx, repo, gitea.StateAll) {
			if err == nil && pull.State != forge.Open && pull.Head.SameRepo && pull.Head.Branch == branch {
				pull.Head.Commit, err = g.finalHead(ctx, repo, pull.Head.Ref)
			}
			if !yield(pull, err) {
				return
			}
		}
	}
}

// finalHead reads the pull request's own ref, which stops moving when it ends.
// Some versions report the branch's present tip as its head, and that would
// make later commits look merged.
func (g *driver) finalHead(ctx context.Context, repo, ref string) (string, error) {
	owner, name := forge.OwnerAndName(repo)
	refs, _, err := g.api(ctx).GetRepoRefs(owner, name, ref)
	if err != nil && !transport.RefusedWith(err, http.StatusNotFound, "") {
		return "", err
	}
	for _, found := range refs {
		if found != nil && found.Ref == ref && found.Object != nil {
			return found.Object.SHA, nil
		}
	}
	return "", nil
}

func (g *driver) CreatePull(ctx context.Context, repo, branch, base string, text forge.PullText) (forge.Pull, error) {
	owner, name := forge.OwnerAndName(repo)
	created, _, err := g.api(ctx).CreatePullRequest(owner, name, gitea.CreatePullRequestOption{
		Head: branch, Base: base, Title: Dialect().JoinTitle(text), Body: text.Body,
	})
	if transport.RefusedWith(err, http.StatusConflict, "already exists") {
		return forge.Pull{}, forge.ErrExists
	}
	if err != nil {
		return forge.Pull{}, err
	}
	return toPull(created), nil
}

func (g *driver) UpdatePull(ctx context.Context, repo string, number int, text forge.PullText) (forge.Pull, error) {
	owner, name := forge.OwnerAndName(repo)
	updated, _, err := g.api(ctx).EditPullRequest(owner, name, int64(number), gitea.EditPullRequestOption{
		Title: Dialect().JoinTitle(text), Body: &text.Body,
	})
	if err != nil {
		return forge.Pull{}, err
	}
	return toPull(updated), nil
}

func (g *driver) ClosePull(ctx context.Context, repo string, number int) error {
	owner, name := forge.OwnerAndName(repo)
	_, _, err := g.api(ctx).EditPullRequest(owner, name, int64(number), gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	return err
}

func toPull(pull *gitea.PullRequest) forge.Pull {
	title, draft := Dialect().SplitTitle(pull.Title)
	result := forge.Pull{
		PullText: forge.PullText{Title: title, Body: pull.Body, Draft: draft || pull.Draft},
		Number:   int(pull.Index), State: forge.Open, Author: login(pull.Poster), WebURL: pull.HTMLURL,
		Head: forge.Head{Ref: fmt.Sprintf("refs/pull/%d/head", pull.Index)},
	}
	if pull.HasMerged {
		result.State = forge.Merged
	} else if pull.State == gitea.StateClosed {
		result.State = forge.Closed
	}
	if pull.Head != nil && pull.Base != nil {
		// Name outlives the branch, unlike Ref. It is empty where there never
		// was one: anyone can open such a pull request by pushing to refs/for/.
		result.Base, result.Head.Branch, result.Head.Commit = pull.Base.Name, pull.Head.Name, pull.Head.Sha
		result.Head.SameRepo = pull.Head.RepoID == pull.Base.RepoID && pull.Head.Name != ""
	}
	return result
}

func (g *driver) Comments(ctx context.Context, repo string, number int) ([]forge.Comment, error) {
	owner, name := forge.OwnerAndName(repo)
	return client.Collect(client.Converted(pages(func(list gitea.ListOptions) ([]*gitea.Comment, *gitea.Response, error) {
		return g.api(ctx).ListIssueComments(owner, name, int64(number), gitea.ListIssueCommentOptions{ListOptions: list})
	}), func(comment *gitea.Comment) forge.Comment {
		return forge.Comment{Author: login(comment.Poster), Body: comment.Body}
	}))
}

func (g *driver) AddComment(ctx context.Context, repo string, number int, body string) error {
	owner, name := forge.OwnerAndName(repo)
	_, _, err := g.api(ctx).CreateIssueComment(owner, name, int64(number), gitea.CreateIssueCommentOption{Body: body})
	return err
}
