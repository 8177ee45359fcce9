package forge

import (
	"context"
	"fmt"
	"iter"
	"net/http"

	"code.gitea.io/sdk/gitea"
)

func (g *giteaDriver) openPulls(ctx context.Context, repo string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, gitea.StateOpen)
}

func (g *giteaDriver) pulls(ctx context.Context, repo string, state gitea.StateType) iter.Seq2[Pull, error] {
	owner, name := ownerAndName(repo)
	return converted(giteaPages(func(list gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return g.api(ctx).ListRepoPullRequests(owner, name, gitea.ListPullRequestsOptions{ListOptions: list, State: state})
	}), giteaPull)
}

// branchPulls walks all pull requests, since Gitea cannot filter by head.
func (g *giteaDriver) branchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error] {
	return func(yield func(Pull, error) bool) {
		for pull, err := range g.pulls(ctx, repo, gitea.StateAll) {
			if err == nil && pull.State != Open && pull.Head.SameRepo && pull.Head.Branch == branch {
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
func (g *giteaDriver) finalHead(ctx context.Context, repo, ref string) (string, error) {
	owner, name := ownerAndName(repo)
	refs, _, err := g.api(ctx).GetRepoRefs(owner, name, ref)
	if err != nil && !refusedWith(err, http.StatusNotFound, "") {
		return "", err
	}
	for _, found := range refs {
		if found != nil && found.Ref == ref && found.Object != nil {
			return found.Object.SHA, nil
		}
	}
	return "", nil
}

func (g *giteaDriver) createPull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	created, _, err := g.api(ctx).CreatePullRequest(owner, name, gitea.CreatePullRequestOption{
		Head: branch, Base: base, Title: giteaDialect().joinTitle(text), Body: text.Body,
	})
	if refusedWith(err, http.StatusConflict, "already exists") {
		return Pull{}, ErrExists
	}
	if err != nil {
		return Pull{}, err
	}
	return giteaPull(created), nil
}

func (g *giteaDriver) updatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	updated, _, err := g.api(ctx).EditPullRequest(owner, name, int64(number), gitea.EditPullRequestOption{
		Title: giteaDialect().joinTitle(text), Body: &text.Body,
	})
	if err != nil {
		return Pull{}, err
	}
	return giteaPull(updated), nil
}

func (g *giteaDriver) closePull(ctx context.Context, repo string, number int) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api(ctx).EditPullRequest(owner, name, int64(number), gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	return err
}

func giteaPull(pull *gitea.PullRequest) Pull {
	title, draft := giteaDialect().splitTitle(pull.Title)
	result := Pull{
		PullText: PullText{Title: title, Body: pull.Body, Draft: draft || pull.Draft},
		Number:   int(pull.Index), State: Open, Author: giteaLogin(pull.Poster), WebURL: pull.HTMLURL,
		Head: Head{Ref: fmt.Sprintf("refs/pull/%d/head", pull.Index)},
	}
	if pull.HasMerged {
		result.State = Merged
	} else if pull.State == gitea.StateClosed {
		result.State = Closed
	}
	if pull.Head != nil && pull.Base != nil {
		// Name outlives the branch, unlike Ref. It is empty where there never
		// was one: anyone can open such a pull request by pushing to refs/for/.
		result.Base, result.Head.Branch, result.Head.Commit = pull.Base.Name, pull.Head.Name, pull.Head.Sha
		result.Head.SameRepo = pull.Head.RepoID == pull.Base.RepoID && pull.Head.Name != ""
	}
	return result
}

func (g *giteaDriver) comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	owner, name := ownerAndName(repo)
	return collect(converted(giteaPages(func(list gitea.ListOptions) ([]*gitea.Comment, *gitea.Response, error) {
		return g.api(ctx).ListIssueComments(owner, name, int64(number), gitea.ListIssueCommentOptions{ListOptions: list})
	}), func(comment *gitea.Comment) Comment {
		return Comment{Author: giteaLogin(comment.Poster), Body: comment.Body}
	}))
}

func (g *giteaDriver) addComment(ctx context.Context, repo string, number int, body string) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api(ctx).CreateIssueComment(owner, name, int64(number), gitea.CreateIssueCommentOption{Body: body})
	return err
}
