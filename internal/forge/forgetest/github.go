package forgetest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/forge"
)

type githubMock struct {
	*Mock
	history []githubRequest // Of the last hour.
}

// StartGitHub starts a mock of GitHub's REST API, and of the little GraphQL that REST cannot do without.
func StartGitHub(t testing.TB, rules Rules) *Mock {
	m := &githubMock{Mock: newMock(t, forge.GitHub, rules)}
	const repo = "/v3/repos/{owner}/{name}"
	m.serve(t, map[string]mockHandler{
		"GET /v3/user":                                            m.user,
		"POST /graphql":                                           m.graphQL,
		"GET /v3/orgs/{owner}/repos":                              m.listRepos,
		"GET /v3/users/{owner}/repos":                             m.listRepos,
		"GET /v3/user/repos":                                      m.listRepos,
		"GET /v3/installation/repositories":                       m.listRepos,
		"GET " + repo:                                             m.inRepo(m.getRepo),
		"GET " + repo + "/branches":                               m.inRepo(m.listBranches),
		"GET " + repo + "/pulls":                                  m.inRepo(m.listPulls),
		"POST " + repo + "/pulls":                                 m.inRepo(m.createPull),
		"PATCH " + repo + "/pulls/{n}":                            m.inRepo(m.editPull),
		"GET " + repo + "/issues/{n}/comments":                    m.inRepo(m.listComments),
		"POST " + repo + "/issues/{n}/comments":                   m.inRepo(m.createComment),
		"GET " + repo + "/commits/{sha}/statuses":                 m.inRepo(m.listStatuses),
		"POST " + repo + "/statuses/{sha}":                        m.inRepo(m.createStatus),
		"GET " + repo + "/pulls/{n}":                              m.inRepo(m.getPull),
		"POST /v3/app/installations/{installation}/access_tokens": m.issueToken,
	}, m.around)
	return m.Mock
}

func (m *githubMock) inRepo(handler repoHandler) mockHandler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		repo := m.find(r.PathValue("owner") + "/" + r.PathValue("name"))
		if !repo.holds(r.PathValue("n")) {
			return http.StatusNotFound, object{"message": "Not Found"}
		}
		if m.isFenced(repo) {
			return http.StatusForbidden, object{"message": fenced}
		}
		return handler(w, r, repo)
	}
}

func invalid(message string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": message}}}
}

func (m *githubMock) user(_ http.ResponseWriter, r *http.Request) (int, any) {
	if m.caller(r) == AppLogin {
		return http.StatusForbidden, object{"message": "Resource not accessible by integration"}
	}
	return http.StatusOK, object{"id": 7, "login": "bot", "name": nil, "email": nil}
}

func (m *githubMock) graphQL(_ http.ResponseWriter, r *http.Request) (int, any) {
	fields := formOf(r)
	query := fields.text("query", "")
	if strings.Contains(query, "viewer") {
		return http.StatusOK, object{"data": object{"viewer": object{"login": AppLogin, "databaseId": 9}}}
	}
	variables, _ := fields["variables"].(map[string]any)
	name, number, _ := strings.Cut(Fields(variables).text("id", ""), "#")
	pull := m.find(name).pull(number)
	if pull.state != forge.Open {
		return http.StatusOK, object{"data": object{"change": nil}, "errors": []object{{"message": "Pull request is closed"}}}
	}
	toDraft := strings.Contains(query, "convertPullRequestToDraft(")
	if toDraft && m.rules.NoDrafts {
		return http.StatusOK, object{"data": object{"change": nil}, "errors": []object{{"message": noDrafts}}}
	}
	pull.Draft = toDraft
	return http.StatusOK, object{"data": object{"change": object{"pullRequest": object{"isDraft": pull.Draft}}}}
}

func (m *githubMock) listRepos(w http.ResponseWriter, r *http.Request) (int, any) {
	owner, list := r.PathValue("owner"), strings.Split(r.URL.Path, "/")[4]
	isApp := m.caller(r) == AppLogin
	switch {
	case owner == "nobody", list == "orgs" && owner == Bot:
		return http.StatusNotFound, object{"message": "Not Found"}
	case list == "user" && isApp, list == "installation" && !isApp:
		return http.StatusForbidden, object{"message": "Resource not accessible"}
	}
	var items []object
	for _, repo := range m.sortedRepos() {
		isOwned, isShown := owner == "" || strings.HasPrefix(repo.name, owner+"/"), list != "users" || repo.visibility == forge.Public
		if isOwned && isShown {
			items = append(items, m.repoJSON(repo))
		}
	}
	if list == "installation" {
		return http.StatusOK, object{"total_count": len(items), "repositories": m.paged(w, r, items)}
	}
	return http.StatusOK, m.paged(w, r, items)
}

// repoJSON has the size 0 for a repository without pull requests, as GitHub does until it has measured.
func (m *githubMock) repoJSON(repo *mockRepo) object {
	return object{
		"id": repo.id, "full_name": repo.name, "html_url": m.site.URL + "/" + repo.name, "default_branch": "main", "size": len(repo.pulls),
		"private": repo.visibility != forge.Public, "visibility": repo.visibility, "archived": repo.archived,
		"clone_url": "https://elsewhere.invalid/" + repo.name + ".git",
	}
}

func (m *githubMock) getRepo(_ http.ResponseWriter, _ *http.Request, repo *mockRepo) (int, any) {
	answer := m.repoJSON(repo)
	answer["temp_clone_token"] = ""
	if repo.visibility != forge.Public {
		answer["temp_clone_token"] = fmt.Sprint("CLONE", repo.id)
	}
	return http.StatusOK, answer
}

func (m *githubMock) listBranches(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	for _, name := range slices.Sorted(maps.Keys(repo.branches)) {
		items = append(items, object{"name": name})
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m *githubMock) pullJSON(repo *mockRepo, pull *mockPull) object {
	head := object{"ref": pull.branch, "sha": pull.commit, "repo": object{"id": pull.source.id}}
	answer := object{
		"number": pull.number, "node_id": fmt.Sprintf("%s#%d", repo.name, pull.number), "state": pull.state,
		"title": pull.Title, "body": orNull(pull.Body), "draft": pull.Draft, "user": object{"login": pull.author},
		"html_url": fmt.Sprintf("%s/%s/pull/%d", m.site.URL, repo.name, pull.number), "merged_at": nil,
		"head": head, "base": object{"ref": pull.base, "repo": object{"id": repo.id}},
	}
	if pull.state == forge.Merged {
		answer["state"], answer["merged_at"] = "closed", "2026-01-01T00:00:00Z"
	}
	return answer
}

func (m *githubMock) listPulls(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	owner, _, _ := strings.Cut(repo.name, "/")
	state, head := r.URL.Query().Get("state"), r.URL.Query().Get("head")
	for _, pull := range slices.Backward(repo.pulls) {
		isOfBranch := pull.source == repo && head == owner+":"+pull.branch
		hasState, hasHead := state == "all" || pull.state == forge.Open, head == "" || isOfBranch
		if hasState && hasHead {
			items = append(items, m.pullJSON(repo, pull))
		}
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m *githubMock) getPull(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	return http.StatusOK, m.pullJSON(repo, repo.pull(r.PathValue("n")))
}

const noDrafts = "Draft pull requests are not supported in this repository."

func (m *githubMock) createPull(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields := formOf(r)
	text := forge.PullText{Title: fields.text("title", ""), Body: fields.text("body", ""), Draft: fields["draft"] == true}
	if utf8.RuneCountInString(text.Body) > 65536 || utf8.RuneCountInString(text.Title) > 256 {
		return invalid("body or title is too long")
	}
	if text.Draft && m.rules.NoDrafts {
		return invalid(noDrafts)
	}
	if repo.branches[fields.text("head", "")] == "" {
		return invalid("head is invalid")
	}
	pull := m.open(repo, &mockPull{PullText: text, author: m.caller(r), source: repo, branch: fields.text("head", ""), base: fields.text("base", "")})
	if pull == nil {
		return invalid("A pull request already exists for " + fields.text("head", "") + ".")
	}
	return http.StatusCreated, m.pullJSON(repo, pull)
}

func (m *githubMock) editPull(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields, pull := formOf(r), repo.pull(r.PathValue("n"))
	pull.Title, pull.Body = fields.text("title", pull.Title), fields.text("body", pull.Body)
	pull.state = forge.PullState(fields.text("state", string(pull.state)))
	return http.StatusOK, m.pullJSON(repo, pull)
}

func (m *githubMock) listComments(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	for _, comment := range repo.pull(r.PathValue("n")).comments {
		items = append(items, object{"body": comment.Body, "user": object{"login": comment.Author}})
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m *githubMock) createComment(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	pull := repo.pull(r.PathValue("n"))
	pull.comments = append(pull.comments, forge.Comment{Author: m.caller(r), Body: formOf(r).text("body", "")})
	return http.StatusCreated, object{"id": m.next()}
}

func (m *githubMock) listStatuses(w http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	var items []object
	for _, s := range slices.Backward(repo.statuses) {
		if s.commit == r.PathValue("sha") {
			items = append(items, object{
				"context": s.context, "state": s.state, "description": orNull(s.text), "target_url": orNull(s.url), "creator": object{"login": s.login},
			})
		}
	}
	return http.StatusOK, m.paged(w, r, items)
}

func (m *githubMock) createStatus(_ http.ResponseWriter, r *http.Request, repo *mockRepo) (int, any) {
	fields := formOf(r)
	s := mockStatus{
		commit: r.PathValue("sha"), context: fields.text("context", "default"), state: fields.text("state", ""),
		text: fields.text("description", ""), url: fields.text("target_url", ""), login: m.caller(r),
	}
	if utf8.RuneCountInString(s.text) > 140 {
		return invalid("description is too long (maximum is 140 characters)")
	}
	if strings.ContainsFunc(s.text, func(r rune) bool { return r > 0xFFFF }) {
		return invalid("description doesn't accept 4-byte Unicode")
	}
	if !repo.has(s.commit) {
		return http.StatusUnprocessableEntity, object{"message": "No commit found for SHA: " + s.commit}
	}
	repo.statuses = append(repo.statuses, s)
	return http.StatusCreated, object{"id": m.next()}
}
