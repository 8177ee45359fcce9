package forge

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

func (g *gitlabDriver) openPulls(ctx context.Context, repo string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, "opened", "")
}

func (g *gitlabDriver) branchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, "all", branch)
}

func (g *gitlabDriver) pulls(ctx context.Context, repo, state, branch string) iter.Seq2[Pull, error] {
	return converted(gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		return g.api.MergeRequests.ListProjectMergeRequests(repo, &gitlab.ListProjectMergeRequestsOptions{
			ListOptions: list, State: &state, SourceBranch: optional(branch), OrderBy: new("created_at"), Sort: new("desc"),
		}, gitlab.WithContext(ctx))
	}), gitlabPull)
}

func (g *gitlabDriver) createPull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	created, _, err := g.api.MergeRequests.CreateMergeRequest(repo, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &branch, TargetBranch: &base, Title: new(gitlabDialect().joinTitle(text)), Description: &text.Body,
	}, gitlab.WithContext(ctx))
	if refusedWith(err, http.StatusConflict, "already exists") {
		return Pull{}, ErrExists
	}
	if err != nil || created == nil {
		return Pull{}, cmp.Or(err, errNullAnswer)
	}
	return gitlabPull(&created.BasicMergeRequest), nil
}

func (g *gitlabDriver) updatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error) {
	updated, _, err := g.api.MergeRequests.UpdateMergeRequest(repo, int64(number), &gitlab.UpdateMergeRequestOptions{
		Title: new(gitlabDialect().joinTitle(text)), Description: &text.Body,
	}, gitlab.WithContext(ctx))
	if err != nil || updated == nil {
		return Pull{}, cmp.Or(err, errNullAnswer)
	}
	return gitlabPull(&updated.BasicMergeRequest), nil
}

func (g *gitlabDriver) closePull(ctx context.Context, repo string, number int) error {
	_, _, err := g.api.MergeRequests.UpdateMergeRequest(repo, int64(number),
		&gitlab.UpdateMergeRequestOptions{StateEvent: new("close")}, gitlab.WithContext(ctx))
	return err
}

func gitlabPull(request *gitlab.BasicMergeRequest) Pull {
	title, draft := gitlabDialect().splitTitle(request.Title)
	pull := Pull{
		PullText: PullText{Title: title, Body: request.Description, Draft: draft || request.Draft},
		Number:   int(request.IID), Base: request.TargetBranch, WebURL: request.WebURL,
		Head: Head{
			Branch: request.SourceBranch, Commit: request.SHA, Ref: fmt.Sprintf("refs/merge-requests/%d/head", request.IID),
			SameRepo: request.SourceProjectID == request.TargetProjectID,
		},
	}
	switch request.State {
	case "merged":
		pull.State = Merged
	case "closed":
		pull.State = Closed
	default: // "opened", or "locked" while a merge is under way
		pull.State = Open
	}
	if request.Author != nil {
		pull.Author = request.Author.Username
	}
	return pull
}

func (g *gitlabDriver) comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	var comments []Comment
	for note, err := range gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.Note, *gitlab.Response, error) {
		return g.api.Notes.ListMergeRequestNotes(repo, int64(number), &gitlab.ListMergeRequestNotesOptions{
			ListOptions: list, OrderBy: new("created_at"), Sort: new("asc"),
		}, gitlab.WithContext(ctx))
	}) {
		if err != nil {
			return nil, err
		}
		if !note.System { // such as "added 1 commit"
			comments = append(comments, Comment{Author: note.Author.Username, Body: note.Body})
		}
	}
	return comments, nil
}

func (g *gitlabDriver) addComment(ctx context.Context, repo string, number int, body string) error {
	_, _, err := g.api.Notes.CreateMergeRequestNote(repo, int64(number),
		&gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}
