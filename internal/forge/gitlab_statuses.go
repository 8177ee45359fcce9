package forge

import (
	"context"
	"net/http"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

// gitlabErrorMark starts the description of an error. GitLab has no such
// state, so an error is stored as a failure.
const gitlabErrorMark = "[error] "

// status looks only in the commit's newest pipeline. That is the one that a
// merge request shows, and it inherits no status from the one before.
func (g *gitlabDriver) status(ctx context.Context, repo, commit, statusContext string) (Status, error) {
	var newest *gitlab.CommitStatus
	var newestPipeline int64
	for status, err := range gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.CommitStatus, *gitlab.Response, error) {
		return g.api.Commits.GetCommitStatuses(repo, commit, &gitlab.GetCommitStatusesOptions{ListOptions: list}, gitlab.WithContext(ctx))
	}) {
		if err != nil {
			return Status{}, err
		}
		newestPipeline = max(newestPipeline, status.PipelineID)
		if status.Name == statusContext && (newest == nil || status.ID > newest.ID) {
			newest = status
		}
	}
	if newest == nil || newest.PipelineID != newestPipeline {
		return Status{}, nil
	}
	return gitlabStatus(newest), nil
}

func gitlabStatus(stored *gitlab.CommitStatus) Status {
	status := Status{Context: stored.Name, Description: stored.Description, TargetURL: stored.TargetURL, Author: stored.Author.Username}
	switch stored.Status {
	case "created", "running":
		status.State = StatusPending
	case "failed":
		status.State = StatusFailure
		if rest, marked := strings.CutPrefix(stored.Description, strings.TrimSpace(gitlabErrorMark)); marked {
			status.State, status.Description = StatusError, strings.TrimSpace(rest)
		}
	default:
		status.State = knownState(stored.Status)
	}
	return status
}

func (g *gitlabDriver) setStatus(ctx context.Context, repo string, head Head, status Status) error {
	options := &gitlab.SetCommitStatusOptions{Name: &status.Context, Description: &status.Description, TargetURL: optional(status.TargetURL)}
	switch status.State {
	case StatusPending:
		options.State = gitlab.Pending
	case StatusSuccess:
		options.State = gitlab.Success
	case StatusFailure:
		options.State = gitlab.Failed
	case StatusError:
		options.State, options.Description = gitlab.Failed, new(gitlabErrorMark+status.Description)
	}
	// Without a ref, the status joins the commit's newest pipeline. With one it
	// may start another, whose success would hide the project's own failing jobs.
	_, _, err := g.api.Commits.SetCommitStatus(repo, head.Commit, options, gitlab.WithContext(ctx))
	if refusedWith(err, http.StatusNotFound, "references for commit") && head.Ref != "" {
		options.Ref = &head.Ref // a fork's commit is on none of this project's branches
		_, _, err = g.api.Commits.SetCommitStatus(repo, head.Commit, options, gitlab.WithContext(ctx))
	}
	if status.State == StatusPending && refusedWith(err, http.StatusBadRequest, "cannot transition status") {
		return nil // it is pending already
	}
	return err
}
