package forgetest

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/forge"
)

type gitlabMock struct{ *Mock }

// StartGitLab starts a mock of GitLab's REST API.
func StartGitLab(t testing.TB, rules Rules) *Mock {
	m := gitlabMock{newMock(t, forge.GitLab, rules)}
	const project = "/v4/projects/{id}"
	m.serve(t, map[string]mockHandler{
		"GET /v4/user":                                          m.user,
		"GET /v4/groups/{group}/projects":                       m.listProjects,
		"GET /v4/users/{user}/projects":                         m.listProjects,
		"GET " + project:                                        m.inProject(m.getProject),
		"GET " + project + "/merge_requests":                    m.inProject(m.listRequests),
		"POST " + project + "/merge_requests":                   m.inProject(m.createRequest),
		"PUT " + project + "/merge_requests/{n}":                m.inProject(m.editRequest),
		"GET " + project + "/merge_requests/{n}/notes":          m.inProject(m.listNotes),
		"POST " + project + "/merge_requests/{n}/notes":         m.inProject(m.createNote),
		"GET " + project + "/repository/commits/{sha}/statuses": m.inProject(m.listStatuses),
		"POST " + project + "/statuses/{sha}":                   m.inProject(m.createStatus),
		"GET " + project + "/merge_requests/{n}":                m.inProject(m.getRequest),
		"GET " + project + "/repository/commits/{sha}":          m.inProject(m.getCommit),
		"GET " + project + "/repository/files/{path}":           m.inProject(m.getFile),
		"GET " + project + "/pipelines":                         m.inProject(m.listPipelines),
	}, m.around)
	return m.Mock
}

func (m gitlabMock) inProject(handler repoHandler) mockHandler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		repo := m.find(r.PathValue("id"))
		if !repo.holds(r.PathValue("n")) {
			return http.StatusNotFound, object{"message": "404 Not found"}
		}
		return handler(w, r, repo)
	}
}

func (m gitlabMock) around(route mockHandler) mockHandler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		switch {
		case m.caller(r) == "":
			return http.StatusUnauthorized, object{"message": "401 Unauthorized"}
		case m.takeLimit(w, "RateLimit-"):
			w.Header().Set("RateLimit-Limit", "60")
			return http.StatusTooManyRequests, "Retry later"
		}
		m.tally.Counted++
		return route(w, r)
	}
}

func (m gitlabMock) user(http.ResponseWriter, *http.Request) (int, any) {
	return http.StatusOK, object{"id": 7, "username": "bot", "name": "bot", "email": "bot@example.invalid"}
}

func (m gitlabMock) listProjects(w http.ResponseWriter, r *http.Request) (int, any) {
	owner := r.PathValue("group") + r.PathValue("user")
	if (r.PathValue("user") != "") != (owner == "bot") || owner == "nobody" {
		return http.StatusNotFound, object{"message": "404 Not Found"}
	}
	var items []object
	for _, repo := range m.sortedRepos() {
		rest, owned := strings.CutPrefix(repo.name, owner+"/")
		isInReach := !strings.Contains(rest, "/") || r.URL.Query().Get("include_subgroups") == "true"
		if owned && isInReach {
			items = append(items, m.projectJSON(repo))
		}
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m gitlabMock) projectJSON(repo *mockRepo) object {
	return object{
		"id": repo.id, "path_with_namespace": repo.name, "web_url": m.site.URL + "/" + repo.name, "default_branch": "main",
		"visibility": repo.visibility, "repository_access_level": "enabled", "archived": repo.archived,
		"empty_repo": len(repo.branches) == 0, "http_url_to_repo": "https://elsewhere.invalid/" + repo.name + ".git",
		"ci_config_path": orNull(m.rules.PipelineConfig),
	}
}

func (m gitlabMock) getProject(_ http.ResponseWriter, _ *http.Request, repo *mockRepo) (int, any) {
	return http.StatusOK, m.projectJSON(repo)
}

func (m gitlabMock) requestJSON(repo *mockRepo, pull *mockPull) object {
	answer := object{
		"iid": pull.number, "title": pull.Title, "description": pull.Body, "draft": pull.Draft,
		"state": pull.state, "author": object{"username": pull.author}, "sha": pull.commit,
		"source_branch": pull.branch, "target_branch": pull.base, "source_project_id": pull.source.id, "target_project_id": repo.id,
		"web_url": fmt.Sprintf("%s/%s/-/merge_requests/%d", m.site.URL, repo.name, pull.number),
	}
	if pull.state == forge.Open {
		answer["state"] = "opened"
	}
	return answer
}

func (m gitlabMock) listRequests(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	state, branch := r.URL.Query().Get("state"), r.URL.Query().Get("source_branch")
	for _, pull := range slices.Backward(repo.pulls) {
		hasState, hasBranch := state != "opened" || pull.state == forge.Open, branch == "" || branch == pull.branch
		if hasState && hasBranch {
			items = append(items, m.requestJSON(repo, pull))
		}
	}
	return http.StatusOK, m.paged(w, r, items)
}

// StickInMerge leaves a merge request locked, as a merge that never ends does. It is then listed as neither open nor closed.
func (m *Mock) StickInMerge(repo string, number int) {
	defer m.lock()()
	m.find(repo).pulls[number-1].state = "locked"
}

// stored runs the quick action /close, and returns the text as GitLab keeps it.
func (m gitlabMock) stored(pull *mockPull, text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))
	action := regexp.MustCompile(`(?mi)^/close\s*$`)
	if action.MatchString(text) {
		pull.state = forge.Closed
	}
	return action.ReplaceAllString(text, "")
}

func (m gitlabMock) write(pull *mockPull, fields Fields) {
	pull.Title, pull.Body = fields.text("title", pull.Title), m.stored(pull, fields.text("description", pull.Body))
	pull.Draft = strings.HasPrefix(pull.Title, "Draft:")
}

// getRequest alone tells of the pipeline: a list leaves it out.
func (m gitlabMock) getRequest(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	pull := repo.pull(r.PathValue("n"))
	answer := m.requestJSON(repo, pull)
	if pipeline := repo.headPipeline(pull); pipeline != nil {
		answer["head_pipeline"] = pipeline.json()
	}
	return http.StatusOK, answer
}

func (m gitlabMock) getCommit(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	if !repo.has(r.PathValue("sha")) {
		return http.StatusNotFound, object{"message": "404 Commit Not Found"}
	}
	return http.StatusOK, object{"id": r.PathValue("sha"), "parent_ids": strings.Fields(git(repo.dir, "rev-parse", r.PathValue("sha")+"^@"))}
}

func (m gitlabMock) getFile(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	ref := r.URL.Query().Get("ref")
	if !repo.has(ref) || git(repo.dir, "ls-tree", ref, r.PathValue("path")) == "" {
		return http.StatusNotFound, object{"message": "404 File Not Found"}
	}
	return http.StatusOK, object{"file_path": r.PathValue("path"), "ref": ref}
}

func (m gitlabMock) createRequest(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields := formOf(r)
	if utf8.RuneCountInString(fields.text("title", "")) > 255 || len(fields.text("description", "")) > 1<<20 {
		return http.StatusBadRequest, object{"message": object{"title": []string{"is too long"}}}
	}
	pull := m.open(repo, &mockPull{author: Bot, source: repo, branch: fields.text("source_branch", ""), base: fields.text("target_branch", "")})
	if pull == nil {
		return http.StatusConflict, object{"message": []string{"Another open merge request already exists for this source branch: !1"}}
	}
	m.write(pull, fields)
	return http.StatusCreated, m.requestJSON(repo, pull)
}

func (m gitlabMock) editRequest(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields, pull := formOf(r), repo.pull(r.PathValue("n"))
	m.write(pull, fields)
	if fields.text("state_event", "") == "close" {
		pull.state = forge.Closed
	}
	return http.StatusOK, m.requestJSON(repo, pull)
}

func (m gitlabMock) listNotes(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	items := []object{{"body": "added 1 commit", "system": true, "author": object{"username": "bot"}}}
	for _, comment := range repo.pull(r.PathValue("n")).comments {
		items = append(items, object{"body": comment.Body, "system": false, "author": object{"username": comment.Author}})
	}
	if r.URL.Query().Get("sort") != "asc" {
		slices.Reverse(items)
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m gitlabMock) createNote(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	pull := repo.pull(r.PathValue("n"))
	pull.comments = append(pull.comments, forge.Comment{Author: "bot", Body: m.stored(pull, formOf(r).text("body", ""))})
	return http.StatusCreated, object{"id": m.next()}
}
