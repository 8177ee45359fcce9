package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

type mockPipeline struct {
	id          int
	project     *mockRepo
	commit, ref string
	head        string    // The commit, or the source of a merged result.
	request     *mockPull // Nil for a branch's.
	kind        Pipeline
}

// Pipeline is a way in which GitLab runs a merge request's jobs.
type Pipeline string

// The kinds of pipeline.
const (
	BranchPipeline       Pipeline = "branch"
	RequestPipeline      Pipeline = "merge request"
	MergedResultPipeline Pipeline = "merged results"
	SkippedPipeline      Pipeline = "skipped" // A branch's, after [skip ci]. It has no jobs.
	InvalidPipeline      Pipeline = "invalid" // A branch's that could not start, as with a broken .gitlab-ci.yml. It has no jobs.
	externalPipeline     Pipeline = "external"
)

// RunPipeline starts a pipeline for a merge request, whose own jobs pass. A fork's runs in the fork.
func (m *Mock) RunPipeline(name string, number int, kind Pipeline) {
	defer m.lock()()
	repo := m.find(name)
	pull := repo.pulls[number-1]
	pipeline := &mockPipeline{id: m.next(), project: pull.source, commit: pull.commit, head: pull.commit, ref: m.site.PullRef(number), request: pull, kind: kind}
	switch kind {
	case BranchPipeline, SkippedPipeline, InvalidPipeline, externalPipeline:
		pipeline.ref, pipeline.request = pull.branch, nil
	case MergedResultPipeline:
		pipeline.ref = fmt.Sprintf("refs/merge-requests/%d/merge", number)
		pipeline.commit = git(repo.dir, "commit-tree", "-m", unique(), "-p", pull.base, "-p", pull.commit, pull.commit+"^{tree}")
		git(repo.dir, "update-ref", pipeline.ref, pipeline.commit)
	case RequestPipeline:
	}
	pull.source.pipelines = append(pull.source.pipelines, pipeline)
}

// ReportFromOutside has an outside CI report a success for the tip of a branch, which starts a pipeline if there is none.
func (m *Mock) ReportFromOutside(name, branch string) {
	defer m.lock()()
	repo := m.find(name)
	commit := git(repo.dir, "rev-parse", branch)
	pipeline, _ := gitlabMock{m}.pipelineFor(repo, commit, Fields{"ref": branch})
	repo.statuses = append(repo.statuses, mockStatus{id: m.next(), pipeline: pipeline.id, commit: commit, context: "jenkins", state: "success", login: Other})
}

// Protect keeps the Bot, who is a Developer, from running pipelines on a branch.
func (m *Mock) Protect(repo, branch string) {
	defer m.lock()()
	m.find(repo).protected = append(m.find(repo).protected, branch)
}

// IsBlocked reports whether "Pipelines must succeed" stops a merge request for a failed status.
func (m *Mock) IsBlocked(name string, number int) bool {
	defer m.lock()()
	repo := m.find(name)
	pipeline := repo.headPipeline(repo.pulls[number-1])
	return pipeline != nil && slices.ContainsFunc(pipeline.joined(), isFailed)
}

func isFailed(s mockStatus) bool { return s.state == "failed" }

// IsMergeable reports whether "Pipelines must succeed" is met.
func (m *Mock) IsMergeable(name string, number int) bool {
	defer m.lock()()
	repo := m.find(name)
	pull := repo.pulls[number-1]
	pipeline := repo.headPipeline(pull)
	return pipeline != nil && pipeline.head == pull.commit && pipeline.state() == "success"
}

func (p *mockPipeline) joined() []mockStatus {
	return slices.DeleteFunc(slices.Clone(p.project.statuses), func(s mockStatus) bool { return s.pipeline != p.id })
}

func (p *mockPipeline) hasJobs() bool {
	return slices.Contains([]Pipeline{BranchPipeline, RequestPipeline, MergedResultPipeline}, p.kind)
}

// state is worked out anew when a status joins, so a pipeline without jobs takes that of the status.
func (p *mockPipeline) state() string {
	switch joined := p.joined(); {
	case slices.ContainsFunc(joined, isFailed):
		return "failed"
	case len(joined) > 0, p.hasJobs():
		return "success"
	case p.kind == SkippedPipeline:
		return "skipped"
	}
	return "failed"
}

func (p *mockPipeline) json() object {
	source := "push"
	if p.request != nil {
		source = "merge_request_event"
	} else if p.kind == externalPipeline {
		source = "external"
	}
	return object{"id": p.id, "project_id": p.project.id, "sha": p.commit, "ref": p.ref, "source": source, "status": p.state()}
}

// headPipeline takes a merge request's own pipeline before a newer one of its branch.
func (r *mockRepo) headPipeline(pull *mockPull) (ofBranch *mockPipeline) {
	for _, pipeline := range slices.Backward(pull.source.pipelines) {
		if pipeline.request == pull && slices.Contains(r.pulls, pull) {
			return pipeline
		}
		if pipeline.ref == pull.branch {
			ofBranch = cmp.Or(ofBranch, pipeline)
		}
	}
	return ofBranch
}

// newestPipeline takes any ref for "".
func (r *mockRepo) newestPipeline(commit, ref string) *mockPipeline {
	for _, pipeline := range slices.Backward(r.pipelines) {
		if pipeline.commit == commit && cmp.Or(ref, pipeline.ref) == pipeline.ref {
			return pipeline
		}
	}
	return nil
}

// pipelineFor finds or starts the pipeline that a status joins, or says what was not found.
func (m gitlabMock) pipelineFor(repo *mockRepo, commit string, fields Fields) (pipeline *mockPipeline, missing string) {
	if !repo.has(commit) {
		return nil, "Commit"
	}
	if id, given := fields["pipeline_id"].(float64); given {
		if i := slices.IndexFunc(repo.pipelines, func(p *mockPipeline) bool { return p.id == int(id) && p.commit == commit }); i >= 0 {
			return repo.pipelines[i], ""
		}
		return nil, "Pipeline for pipeline_id, sha and ref"
	}
	ref := fields.text("ref", "")
	pipeline = repo.newestPipeline(commit, ref)
	if pipeline != nil {
		return pipeline, ""
	}
	branch, _, _ := strings.Cut(git(repo.dir, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", commit, "refs/heads"), "\n")
	ref = cmp.Or(ref, branch)
	if ref == "" {
		return nil, "References for commit"
	}
	pipeline = &mockPipeline{id: m.next(), project: repo, commit: commit, head: commit, ref: ref, kind: externalPipeline}
	repo.pipelines = append(repo.pipelines, pipeline)
	return pipeline, ""
}

// listPipelines has the newest first.
func (m gitlabMock) listPipelines(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	for _, pipeline := range slices.Backward(repo.pipelines) {
		items = append(items, pipeline.json())
	}
	return http.StatusOK, m.paged(w, r, items)
}

// listStatuses has the project's own jobs too. It takes a branch in place of a commit.
func (m gitlabMock) listStatuses(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	commit := r.PathValue("sha")
	if repo.has(commit) {
		commit = git(repo.dir, "rev-parse", commit)
	}
	var items []object
	for _, pipeline := range repo.pipelines {
		if pipeline.commit != commit || cmp.Or(r.URL.Query().Get("ref"), pipeline.ref) != pipeline.ref {
			continue
		}
		jobs := pipeline.joined()
		if pipeline.hasJobs() {
			jobs = append(jobs, mockStatus{id: pipeline.id, context: "unit tests", state: "success", login: Other})
		}
		for _, s := range jobs {
			items = append(items, object{
				"id": s.id, "pipeline_id": pipeline.id, "name": s.context, "status": s.state,
				"description": orNull(s.text), "target_url": orNull(s.url), "author": object{"username": s.login},
			})
		}
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m gitlabMock) createStatus(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields := formOf(r)
	s := mockStatus{
		id: m.next(), commit: r.PathValue("sha"), context: fields.text("name", "default"),
		state: fields.text("state", ""), text: fields.text("description", ""), url: fields.text("target_url", ""), login: Bot,
	}
	if len(s.url) > 255 {
		return http.StatusBadRequest, object{"message": object{"target_url": []string{"is too long (maximum is 255 characters)"}}}
	}
	if !slices.Contains([]string{"pending", "running", "success", "failed", "canceled", "skipped"}, s.state) {
		return http.StatusBadRequest, object{"error": "state does not have a valid value"}
	}
	if utf8.RuneCountInString(s.text) > 255 {
		return http.StatusBadRequest, object{"message": object{"description": []string{"is too long (maximum is 255 characters)"}}}
	}
	pipeline, missing := m.pipelineFor(repo, s.commit, fields)
	if pipeline == nil {
		return http.StatusNotFound, object{"message": "404 " + missing + " Not Found"}
	}
	if slices.Contains(repo.protected, pipeline.branch()) {
		return http.StatusForbidden, object{"message": "403 Forbidden"}
	}
	s.pipeline = pipeline.id
	isReplaced := func(old mockStatus) bool { return old.context == s.context && old.pipeline == s.pipeline }
	repo.statuses = append(slices.DeleteFunc(repo.statuses, isReplaced), s)
	return http.StatusCreated, object{"id": s.id}
}

func (p *mockPipeline) branch() string {
	if p.request != nil {
		return p.request.branch
	}
	return p.ref
}
