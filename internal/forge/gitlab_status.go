package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

// On GitLab a status is a job in a pipeline, and a merge request heeds only one pipeline. So a status
// must find that pipeline (targetOf), and a success must not make it pass before the project's own
// jobs have run (isUntested).

const (
	// errorMark starts the description of an error. GitLab has no such state, so an error is stored as a failure.
	errorMark = "[error] "
	// forkMark ends the description of a status that cannot block its merge request.
	forkMark = " [cannot block a fork's pipeline]"
)

// Status looks only in the pipeline that the merge request shows, which inherits no status from the one before.
func (g *gitlabDriver) Status(ctx context.Context, repo string, head Head, statusContext string) (Status, error) {
	at, err := g.targetOf(ctx, repo, head)
	if err != nil {
		return Status{}, err
	}
	jobs, err := g.jobsAt(ctx, repo, at)
	if err != nil {
		return Status{}, err
	}
	jobs = slices.DeleteFunc(jobs, func(job *gitlab.CommitStatus) bool { return job.Name != statusContext })
	if len(jobs) == 0 {
		return Status{}, nil
	}
	newest := slices.MaxFunc(jobs, func(a, b *gitlab.CommitStatus) int { return cmp.Compare(a.ID, b.ID) })
	// A status from when the pipeline was elsewhere counts as none, so that it is written again.
	description, saysInFork := strings.CutSuffix(newest.Description, forkMark)
	if saysInFork != at.inFork {
		return Status{}, nil
	}
	status := Status{Context: statusContext, State: knownState(newest.Status), Description: description, URL: newest.TargetURL, Author: newest.Author.Username}
	if newest.Status == "failed" {
		status.State = StatusFailure
		if rest, marked := strings.CutPrefix(description, strings.TrimSpace(errorMark)); marked {
			status.State, status.Description = StatusError, strings.TrimSpace(rest)
		}
	}
	return status, nil
}

func (g *gitlabDriver) SetStatus(ctx context.Context, repo string, head Head, status Status) error {
	at, err := g.targetOf(ctx, repo, head)
	if err != nil {
		return err
	}
	if status.State == StatusSuccess {
		if untested, err := g.isUntested(ctx, repo, head, at, status.Context); err != nil || untested {
			return err // GitLab requires no status, so only a red one matters.
		}
	}
	if at.inFork {
		status.Description += forkMark
	}
	options := &gitlab.SetCommitStatusOptions{Name: &status.Context, Description: &status.Description, TargetURL: optional(status.URL), Ref: optional(at.branch)}
	switch status.State {
	case StatusSuccess:
		options.State = gitlab.Success
	case StatusFailure:
		options.State = gitlab.Failed
	case StatusError:
		options.State, options.Description = gitlab.Failed, new(errorMark+status.Description)
	}
	if at.pipeline != 0 {
		// No ref goes with it: one that is not the pipeline's would start another, and hide the project's own failing jobs.
		options.PipelineID = &at.pipeline
	}
	_, _, err = g.api.Commits.SetCommitStatus(repo, at.commit, options, gitlab.WithContext(ctx))
	if refusedWith(err, http.StatusNotFound, "references for commit") && head.Ref != "" && at.pipeline == 0 {
		options.Ref = &head.Ref // a fork's commit is on none of this project's branches
		_, _, err = g.api.Commits.SetCommitStatus(repo, head.Commit, options, gitlab.WithContext(ctx))
	}
	if refusedWith(err, http.StatusForbidden, "") {
		return fmt.Errorf("%w; the account needs the Developer role, and where the source branch is protected, the right to merge into it", err)
	}
	return err
}

// statusTarget is where a status goes.
type statusTarget struct {
	request  *gitlab.MergeRequest // Nil if it is not known.
	commit   string
	pipeline int64  // 0 leaves it to GitLab, which takes the commit's newest, or starts one.
	branch   string // Narrows GitLab's choice, which is else any branch that has the commit.
	inFork   bool   // The merge request looks at a pipeline that is not this project's.
}

// targetOf finds the pipeline that decides whether a merge request can be merged.
// That is often not the commit's newest, and with merged results it is of another commit.
func (g *gitlabDriver) targetOf(ctx context.Context, repo string, head Head) (statusTarget, error) {
	at := statusTarget{commit: head.Commit}
	if head.Pull == 0 {
		return at, nil
	}
	request, err := answered(g.api.MergeRequests.GetMergeRequest(repo, int64(head.Pull), nil, gitlab.WithContext(ctx)))
	switch {
	case errors.Is(err, ErrNotFound):
		return at, nil // A status that may block is better than none.
	case err != nil:
		return statusTarget{}, err
	}
	at.request = request
	pipeline, isFromFork := request.HeadPipeline, request.SourceProjectID != request.TargetProjectID
	if !isFromFork {
		at.branch = request.SourceBranch
	}
	at.inFork = isFromFork && pipeline != nil && pipeline.ProjectID != request.TargetProjectID
	if pipeline == nil || at.inFork {
		return at, nil
	}
	if current, err := g.isCurrent(ctx, repo, request, head.Commit); err != nil || !current {
		return at, err
	}
	return statusTarget{request: request, commit: pipeline.SHA, pipeline: pipeline.ID}, nil
}

// jobsOf returns the jobs and the statuses of all of a revision's pipelines, on one branch or on any.
func (g *gitlabDriver) jobsOf(ctx context.Context, repo, revision, branch string) ([]*gitlab.CommitStatus, error) {
	return collect(gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.CommitStatus, *gitlab.Response, error) {
		return g.api.Commits.GetCommitStatuses(repo, revision,
			&gitlab.GetCommitStatusesOptions{ListOptions: list, Ref: optional(branch)}, gitlab.WithContext(ctx))
	}))
}

// jobsAt returns those of the pipeline that a status would join.
func (g *gitlabDriver) jobsAt(ctx context.Context, repo string, at statusTarget) ([]*gitlab.CommitStatus, error) {
	jobs, err := g.jobsOf(ctx, repo, at.commit, at.branch)
	var newest int64
	for _, job := range jobs {
		newest = max(newest, job.PipelineID)
	}
	return slices.DeleteFunc(jobs, func(job *gitlab.CommitStatus) bool { return job.PipelineID != cmp.Or(at.pipeline, newest) }), err
}

// isCurrent reports whether a merge request's pipeline is of a commit or its merged result, and not of an earlier push.
func (g *gitlabDriver) isCurrent(ctx context.Context, repo string, request *gitlab.MergeRequest, commit string) (bool, error) {
	pipeline := request.HeadPipeline
	if pipeline.SHA == commit || pipeline.Ref == request.SourceBranch {
		return pipeline.SHA == commit, nil
	}
	found, err := answered(g.api.Commits.GetCommit(repo, pipeline.SHA, nil, gitlab.WithContext(ctx)))
	switch {
	case errors.Is(err, ErrNotFound):
		// A wrong guess is harmless, since GitLab lets no pipeline of an earlier push allow a merge.
		return request.SHA == commit && strings.HasSuffix(pipeline.Ref, "/merge"), nil
	case err != nil:
		return false, err
	}
	return len(found.ParentIDs) == 2 && slices.Contains(found.ParentIDs, commit), nil
}

const gitlabCIFile = ".gitlab-ci.yml"

// isUntested reports whether a success would meet "Pipelines must succeed" in place of the
// project's own jobs. It would where none of them has run: a pipeline then takes the state of its statuses.
func (g *gitlabDriver) isUntested(ctx context.Context, repo string, head Head, at statusTarget, statusContext string) (bool, error) {
	if at.request == nil {
		return head.Pull != 0, nil // Nothing shows what it would join.
	}
	if at.inFork {
		return false, nil
	}
	shown := at.request.HeadPipeline
	isProjectsOwn := shown != nil && shown.Source != "" && shown.Source != gitlab.PipelineSourceExternal
	if at.pipeline == 0 && isProjectsOwn {
		return true, nil // It is of an earlier push, so the next is on its way.
	}
	// One that was skipped or could not start says "failed" once a red status has joined it.
	if isProjectsOwn && shown.Status != "skipped" && shown.Status != "failed" {
		return false, nil
	}
	jobs, err := g.jobsAt(ctx, repo, at)
	isTest := func(job *gitlab.CommitStatus) bool {
		return job.Name != statusContext && job.Status != "skipped" && job.Status != "manual"
	}
	switch {
	case err != nil, slices.ContainsFunc(jobs, isTest):
		return false, err
	case isProjectsOwn:
		return true, nil
	}
	if isSetUp, err := g.hasJobs(ctx, repo, at.commit, at.request.TargetBranch); err != nil || isSetUp {
		return isSetUp, err
	}
	return g.hasRunJobs(ctx, repo, at.request.TargetBranch, statusContext)
}

// hasRunJobs reports whether anything but us has lately been part of a pipeline. Only that shows an outside CI
// and, since GitLab tells the setting only to a Maintainer, Auto DevOps.
func (g *gitlabDriver) hasRunJobs(ctx context.Context, repo, targetBranch, statusContext string) (bool, error) {
	const latest = 5
	pipelines, _, err := g.api.Pipelines.ListProjectPipelines(repo,
		&gitlab.ListProjectPipelinesOptions{ListOptions: gitlab.ListOptions{PerPage: latest}}, gitlab.WithContext(ctx))
	if err != nil && !refusedWith(err, http.StatusForbidden, "") { // As where CI/CD is turned off.
		return false, err
	}
	revisions := []string{targetBranch}
	for _, pipeline := range pipelines {
		if pipeline.Source != string(gitlab.PipelineSourceExternal) {
			return true, nil
		}
		if !slices.Contains(revisions, pipeline.SHA) {
			revisions = append(revisions, pipeline.SHA)
		}
	}
	for _, revision := range revisions {
		jobs, err := g.jobsOf(ctx, repo, revision, "")
		if err != nil && !errors.Is(err, ErrNotFound) {
			return false, err
		}
		if slices.ContainsFunc(jobs, func(job *gitlab.CommitStatus) bool { return job.Name != statusContext }) {
			return true, nil
		}
	}
	return false, nil
}

// hasJobs reports whether the project is set up to run pipelines on any of the revisions.
func (g *gitlabDriver) hasJobs(ctx context.Context, repo string, revisions ...string) (bool, error) {
	project, err := answered(g.api.Projects.GetProject(repo, nil, gitlab.WithContext(ctx)))
	switch {
	case err != nil:
		return false, err
	case project.BuildsAccessLevel == gitlab.DisabledAccessControl:
		return false, nil
	case project.CIConfigPath != "":
		return true, nil
	}
	for _, revision := range revisions {
		_, _, err := g.api.RepositoryFiles.GetFile(repo, gitlabCIFile, &gitlab.GetFileOptions{Ref: &revision}, gitlab.WithContext(ctx))
		if !errors.Is(err, ErrNotFound) {
			return err == nil, err
		}
	}
	return false, nil
}
