package gitlab

import (
	"context"
	"net/http"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/client"
	"github.com/driftgate/driftgate/internal/forge/transport"
)

// errorMark starts the description of an error. GitLab has no such
// state, so an error is stored as a failure.
const errorMark = "[error] "

// Status looks only in the commit's newest pipeline. That is the one that a
// merge request shows, and it inherits no status from the one before.
func (g *driver) Status(ctx context.Context, repo, commit, statusContext string) (forge.Status, error) {
	var newest *gitlab.CommitStatus
	var newestPipeline int64
	for status, err := range pages(func(list gitlab.ListOptions) ([]*gitlab.CommitStatus, *gitlab.Response, error) {
		return g.api.Commits.GetCommitStatuses(repo, commit, &gitlab.GetCommitStatusesOptions{ListOptions: list}, gitlab.WithContext(ctx))
	}) {
		if err != nil {
			return forge.Status{}, err
		}
		newestPipeline = max(newestPipeline, status.PipelineID)
		isNewer := newest == nil || status.ID > newest.ID
		if status.Name == statusContext && isNewer {
			newest = status
		}
	}
	if newest == nil || newest.PipelineID != newestPipeline {
		return forge.Status{}, nil
	}
	return toStatus(newest), nil
}

func toStatus(stored *gitlab.CommitStatus) forge.Status {
	status := forge.Status{Context: stored.Name, Description: stored.Description, TargetURL: stored.TargetURL, Author: stored.Author.Username}
	switch stored.Status {
	case "created", "running":
		status.State = forge.StatusPending
	case "failed":
		status.State = forge.StatusFailure
		if rest, marked := strings.CutPrefix(stored.Description, strings.TrimSpace(errorMark)); marked {
			status.State, status.Description = forge.StatusError, strings.TrimSpace(rest)
		}
	default:
		status.State = client.KnownState(stored.Status)
	}
	return status
}

func (g *driver) SetStatus(ctx context.Context, repo string, head forge.Head, status forge.Status) error {
	options := &gitlab.SetCommitStatusOptions{Name: &status.Context, Description: &status.Description, TargetURL: client.Optional(status.TargetURL)}
	switch status.State {
	case forge.StatusPending:
		options.State = gitlab.Pending
	case forge.StatusSuccess:
		options.State = gitlab.Success
	case forge.StatusFailure:
		options.State = gitlab.Failed
	case forge.StatusError:
		options.State, options.Description = gitlab.Failed, new(errorMark+status.Description)
	}
	// Without a ref, the status joins the commit's newest pipeline. With one it
	// may start another, whose success would hide the project's own failing jobs.
	_, _, err := g.api.Commits.SetCommitStatus(repo, head.Commit, options, gitlab.WithContext(ctx))
	if transport.RefusedWith(err, http.StatusNotFound, "references for commit") && head.Ref != "" {
		options.Ref = &head.Ref // a fork's commit is on none of this project's branches
		_, _, err = g.api.Commits.SetCommitStatus(repo, head.Commit, options, gitlab.WithContext(ctx))
	}
	if status.State == forge.StatusPending && transport.RefusedWith(err, http.StatusBadRequest, "cannot transition status") {
		return nil // it is pending already
	}
	return err
}
