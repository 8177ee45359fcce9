package connect

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/client"
)

type gitlabMock struct{ *mock }

func newGitLabMock(t *testing.T) (*mock, forge.Forge) {
	m := gitlabMock{&mock{pipeline: 1}}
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
	}, m.rateLimit)
	return m.mock, connect(t, forge.GitLab, m.url, testToken, m.clock.timing())
}

func (m gitlabMock) inProject(handler repoHandler) mockHandler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		repo := m.find(r.PathValue("id"))
		if repo == nil || (r.PathValue("n") != "" && repo.pull(r.PathValue("n")) == nil) {
			return http.StatusNotFound, object{"message": "404 Not found"}
		}
		return handler(w, r, repo)
	}
}

func (m gitlabMock) rateLimit(w http.ResponseWriter, _ *http.Request) (int, any) {
	w.Header().Set("Date", m.clock.now().Format(http.TimeFormat))
	w.Header().Set("RateLimit-Limit", "60")
	w.Header().Set("RateLimit-Remaining", "0")
	w.Header().Set("RateLimit-Reset", strconv.FormatInt(m.clock.now().Add(42*time.Second).Unix(), 10))
	return http.StatusTooManyRequests, "Retry later"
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
	for _, repo := range m.repos {
		rest, owned := strings.CutPrefix(repo.name, owner+"/")
		if owned && (!strings.Contains(rest, "/") || r.URL.Query().Get("include_subgroups") == "true") {
			items = append(items, m.projectJSON(repo))
		}
	}
	return http.StatusOK, paged(w, r, items)
}

func (m gitlabMock) projectJSON(repo *mockRepo) object {
	return object{
		"id": repo.id, "path_with_namespace": repo.name, "web_url": m.url + "/" + repo.name, "default_branch": "main",
		"visibility": repo.visibility, "repository_access_level": "enabled", "archived": repo.archived,
		"empty_repo": len(repo.branches) == 0, "http_url_to_repo": "https://elsewhere.invalid/" + repo.name + ".git",
	}
}

func (m gitlabMock) getProject(_ http.ResponseWriter, _ *http.Request, repo *mockRepo) (int, any) {
	return http.StatusOK, m.projectJSON(repo)
}

func (m gitlabMock) requestJSON(repo *mockRepo, pull *mockPull) object {
	answer := object{
		"iid": pull.number, "title": pull.Title, "description": pull.Body, "draft": strings.HasPrefix(pull.Title, "Draft:"),
		"state": pull.state, "author": object{"username": pull.author}, "sha": pull.commit,
		"source_branch": pull.branch, "target_branch": pull.base, "source_project_id": repo.id, "target_project_id": repo.id,
		"web_url": fmt.Sprintf("%s/%s/-/merge_requests/%d", m.url, repo.name, pull.number),
	}
	if pull.state == forge.Open {
		answer["state"] = "opened"
	}
	if pull.fork {
		answer["source_project_id"] = 9999
	}
	return answer
}

func (m gitlabMock) listRequests(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	state, branch := r.URL.Query().Get("state"), r.URL.Query().Get("source_branch")
	for _, pull := range slices.Backward(repo.pulls) {
		if (state != "opened" || pull.state == forge.Open) && (branch == "" || branch == pull.branch) {
			items = append(items, m.requestJSON(repo, pull))
		}
	}
	return http.StatusOK, paged(w, r, items)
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

func (m gitlabMock) createRequest(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields := formOf(r)
	if utf8.RuneCountInString(fields.text("title", "")) > 255 || len(fields.text("description", "")) > 1<<20 {
		return http.StatusBadRequest, object{"message": object{"title": []string{"is too long"}}}
	}
	pull := repo.open(fields.text("source_branch", ""), fields.text("target_branch", ""), forge.PullText{Title: fields.text("title", "")})
	if pull == nil {
		return http.StatusConflict, object{"message": []string{"Another open merge request already exists for this source branch: !1"}}
	}
	pull.Body = m.stored(pull, fields.text("description", ""))
	return http.StatusCreated, m.requestJSON(repo, pull)
}

func (m gitlabMock) editRequest(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields, pull := formOf(r), repo.pull(r.PathValue("n"))
	pull.Title, pull.Body = fields.text("title", pull.Title), m.stored(pull, fields.text("description", pull.Body))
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
	return http.StatusOK, paged(w, r, items)
}

func (m gitlabMock) createNote(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	pull := repo.pull(r.PathValue("n"))
	pull.comments = append(pull.comments, forge.Comment{Author: "bot", Body: m.stored(pull, formOf(r).text("body", ""))})
	return http.StatusCreated, object{"id": m.next()}
}

func (m gitlabMock) listStatuses(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	for _, s := range repo.statuses {
		if s.commit == r.PathValue("sha") {
			items = append(items, object{
				"id": s.id, "pipeline_id": s.pipeline, "name": s.context, "status": s.state,
				"description": s.text, "target_url": client.Optional(s.link), "author": object{"username": s.login},
			})
		}
	}
	return http.StatusOK, paged(w, r, items)
}

func (m gitlabMock) createStatus(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields := formOf(r)
	s := mockStatus{
		id: m.next(), pipeline: m.pipeline, commit: r.PathValue("sha"), context: fields.text("name", "default"), ref: fields.text("ref", ""),
		state: fields.text("state", ""), text: fields.text("description", ""), link: fields.text("target_url", ""), login: "bot",
	}
	if !slices.Contains([]string{"pending", "running", "success", "failed", "canceled", "skipped"}, s.state) {
		return http.StatusBadRequest, object{"error": "state does not have a valid value"}
	}
	if utf8.RuneCountInString(s.text) > 255 || len(s.link) > 255 {
		return http.StatusBadRequest, object{"message": object{"description": []string{"is too long (maximum is 255 characters)"}}}
	}
	if s.ref == "" && slices.ContainsFunc(repo.pulls, func(p *mockPull) bool { return p.fork && p.commit == s.commit }) {
		return http.StatusNotFound, object{"message": "404 References for commit Not Found"}
	}
	earlier := slices.IndexFunc(repo.statuses, func(old mockStatus) bool {
		return old.commit == s.commit && old.context == s.context && old.pipeline == s.pipeline
	})
	if earlier >= 0 {
		if s.state == "pending" && repo.statuses[earlier].state == "pending" {
			return http.StatusBadRequest, object{"message": `Cannot transition status via :enqueue from :pending (Reason(s): Status cannot transition via "enqueue")`}
		}
		repo.statuses = slices.Delete(repo.statuses, earlier, earlier+1)
	}
	repo.statuses = append(repo.statuses, s)
	return http.StatusCreated, object{"id": s.id}
}
