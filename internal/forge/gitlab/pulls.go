package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/client"
	"github.com/driftgate/driftgate/internal/forge/transport"
)

func (g *driver) OpenPulls(ctx context.Context, repo string) iter.Seq2[forge.Pull, error] {
	return g.pulls(ctx, repo, "opened", "")
}

func (g *driver) BranchPulls(ctx context.Context, repo, branch string) iter.Seq2[forge.Pull, error] {
	return g.pulls(ctx, repo, "all", branch)
}

func (g *driver) pulls(ctx context.Context, repo, state, branch string) iter.Seq2[forge.Pull, error] {
	return client.Converted(pages(func(list gitlab.ListOptions) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		return g.api.MergeRequests.ListProjectMergeRequests(repo, &gitlab.ListProjectMergeRequestsOptions{
			ListOptions: list, State: &state, SourceBranch: client.Optional(branch), OrderBy: new("created_at"), Sort: new("desc"),
		}, gitlab.WithContext(ctx))
	}), toPull)
}

func (g *driver) CreatePull(ctx context.Context, repo, branch, base string, text forge.PullText) (forge.Pull, error) {
	created, _, err := g.api.MergeRequests.CreateMergeRequest(repo, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &branch, TargetBranch: &base, Title: new(Dialect().JoinTitle(text)), Description: &text.Body,
	}, gitlab.WithContext(ctx))
	if transport.RefusedWith(err, http.StatusConflict, "already exists") {
		return forge.Pull{}, forge.ErrExists
	}
	if err != nil || created == nil {
		return forge.Pull{}, cmp.Or(err, errNullAnswer)
	}
	return toPull(&created.BasicMergeRequest), nil
}

func (g *driver) UpdatePull(ctx context.Context, repo string, number int, text forge.PullText) (forge.Pull, error) {
	updated, _, err := g.api.MergeRequests.UpdateMergeRequest(repo, int64(number), &gitlab.UpdateMergeRequestOptions{
		Title: new(Dialect().JoinTitle(text)), Description: &text.Body,
	}, gitlab.WithContext(ctx))
	if err != nil || updated == nil {
		return forge.Pull{}, cmp.Or(err, errNullAnswer)
	}
	return toPull(&updated.BasicMergeRequest), nil
}

func (g *driver) ClosePull(ctx context.Context, repo string, number int) error {
	_, _, err := g.api.MergeRequests.UpdateMergeRequest(repo, int64(number),
		&gitlab.UpdateMergeRequestOptions{StateEvent: new("close")}, gitlab.WithContext(ctx))
	return err
}

func toPull(request *gitlab.BasicMergeRequest) forge.Pull {
	title, draft := Dialect().SplitTitle(request.Title)
	pull := forge.Pull{
		PullText: forge.PullText{Title: title, Body: request.Description, Draft: draft || request.Draft},
		Number:   int(request.IID), Base: request.TargetBranch, WebURL: request.WebURL,
		Head: forge.Head{
			Branch: request.SourceBranch, Commit: request.SHA, Ref: fmt.Sprintf("refs/merge-requests/%d/head", request.IID),
			SameRepo: request.SourceProjectID == request.TargetProjectID,
		},
	}
	switch request.State {
	case "merged":
		pull.State = forge.Merged
	case "closed":
		pull.State = forge.Closed
	default: // "opened", or "locked" while a merge is under way
		pull.State = forge.Open
	}
	if request.Author != nil {
		pull.Author = request.Author.Username
	}
	return pull
}

func (g *driver) Comments(ctx context.Context, repo string, number int) ([]forge.Comment, error) {
	var comments []forge.Comment
	for note, err := range pages(func(list gitlab.ListOptions) ([]*gitlab.Note, *gitlab.Response, error) {
		return g.api.Notes.ListMergeRequestNotes(repo, int64(number), &gitlab.ListMergeRequestNotesOptions{
			ListOptions: list, OrderBy: new("created_at"), Sort: new("asc"),
		}, gitlab.WithContext(ctx))
	}) {
		if err != nil {
			return nil, err
		}
		if !note.System { // such as "added 1 commit"
			comments = append(comments, forge.Comment{Author: note.Author.Username, Body: note.Body})
		}
	}
	return comments, nil
}

func (g *driver) AddComment(ctx context.Context, repo string, number int, body string) error {
	_, _, err := g.api.Notes.CreateMergeRequestNote(repo, int64(number),
		&gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}
