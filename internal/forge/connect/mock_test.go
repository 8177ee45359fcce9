package connect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

// smallPage is the most items that any forge in these tests puts on a page.
const smallPage = 2

// mock is the state behind the GitHub and GitLab mocks, which follow those APIs' documentation.
type mock struct {
	mutex  sync.Mutex
	url    string
	clock  fakeClock
	repos  []*mockRepo
	serial int
	writes int

	limitNext    bool // answer the next request with a rate limit
	installation bool // the token is a GitHub App's
	pipeline     int  // GitLab's newest
}

type mockRepo struct {
	id         int
	name       string
	visibility forge.Visibility
	archived   bool
	branches   map[string]string
	pulls      []*mockPull
	statuses   []mockStatus
}

type mockPull struct {
	forge.PullText
	number                       int
	state                        forge.PullState
	author, branch, base, commit string
	fork                         bool
	comments                     []forge.Comment
}

type mockStatus struct {
	id, pipeline                                   int
	commit, context, state, text, link, ref, login string
}

type object map[string]any

// mockHandler returns a status and what to send as JSON.
type mockHandler func(http.ResponseWriter, *http.Request) (int, any)

// serve puts the API under a sub-path, as a self-hosted forge may be.
func (m *mock) serve(t *testing.T, routes map[string]mockHandler, limit mockHandler) {
	mux := http.NewServeMux()
	for pattern, route := range routes {
		mux.HandleFunc(strings.Replace(pattern, " ", " /git/api", 1), func(w http.ResponseWriter, r *http.Request) {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			handler := route
			if m.limitNext {
				m.limitNext, handler = false, limit
			}
			status, answer := http.StatusUnauthorized, any(object{"message": "401 Unauthorized"})
			if r.Header.Get("Authorization") == "Bearer "+testToken {
				status, answer = handler(w, r)
			}
			if r.Method != http.MethodGet {
				m.writes++
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL + "/git"
}

func (m *mock) change(edit func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	edit()
}

func (m *mock) next() int {
	m.serial++
	return m.serial
}

func (m *mock) find(name string) *mockRepo {
	for _, repo := range m.repos {
		if strings.EqualFold(repo.name, name) {
			return repo
		}
	}
	return nil
}

func (r *mockRepo) pull(number string) *mockPull {
	if n, _ := strconv.Atoi(number); n >= 1 && n <= len(r.pulls) {
		return r.pulls[n-1]
	}
	return nil
}

// open returns nil if the branch has an open pull request already.
func (r *mockRepo) open(branch, base string, text forge.PullText) *mockPull {
	if slices.ContainsFunc(r.pulls, func(p *mockPull) bool { return p.state == forge.Open && !p.fork && p.branch == branch }) {
		return nil
	}
	pull := &mockPull{PullText: text, number: len(r.pulls) + 1, state: forge.Open, author: "bot", branch: branch, base: base, commit: r.branches[branch]}
	r.pulls = append(r.pulls, pull)
	return pull
}

// paged answers with one page, and the headers that both forges document.
func paged(w http.ResponseWriter, r *http.Request, items []object) []object {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	start := min(max(number-1, 0)*smallPage, len(items))
	end := min(start+smallPage, len(items))
	if end < len(items) {
		next := strconv.Itoa(max(number, 1) + 1)
		query.Set("page", next)
		w.Header().Set("X-Next-Page", next)
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	return append([]object{}, items[start:end]...)
}

// form is a request's JSON object.
type form map[string]any

func formOf(r *http.Request) form {
	var fields form
	_ = json.NewDecoder(r.Body).Decode(&fields) // a bad body shows as missing fields
	return fields
}

func (f form) text(key, otherwise string) string {
	if value, given := f[key].(string); given {
		return value
	}
	return otherwise
}

// The rest is the world: what people do on the forge.

func (m *mock) addRepo(_ *testing.T, name string, visibility forge.Visibility, empty bool) {
	m.change(func() {
		repo := &mockRepo{id: m.next(), name: name, visibility: visibility, branches: map[string]string{}}
		if !empty {
			repo.branches["main"] = fmt.Sprintf("%040x", m.next())
		}
		m.repos = append(m.repos, repo)
	})
}

func (m *mock) archive(_ *testing.T, repo string) {
	m.change(func() { m.find(repo).archived = true })
}

func (m *mock) push(_ *testing.T, repo, branch string) (commit string) {
	m.change(func() {
		commit = fmt.Sprintf("%040x", m.next())
		m.find(repo).branches[branch] = commit
		for _, pull := range m.find(repo).pulls {
			if pull.state == forge.Open && !pull.fork && pull.branch == branch {
				pull.commit = commit
			}
		}
	})
	return commit
}

func (m *mock) deleteBranch(_ *testing.T, repo, branch string) {
	m.change(func() { delete(m.find(repo).branches, branch) })
}

func (m *mock) squash(_ *testing.T, repo string, number int) {
	m.change(func() { m.find(repo).pulls[number-1].state = forge.Merged })
}

func (m *mock) openFromFork(_ *testing.T, repo, branch string) (commit string) {
	m.change(func() {
		target := m.find(repo)
		commit = fmt.Sprintf("%040x", m.next())
		target.pulls = append(target.pulls, &mockPull{
			PullText: forge.PullText{Title: "From a fork"}, number: len(target.pulls) + 1, state: forge.Open,
			author: "ann", branch: branch, base: "main", commit: commit, fork: true,
		})
	})
	return commit
}

func (m *mock) comment(_ *testing.T, repo string, number int, body string) {
	m.change(func() {
		pull := m.find(repo).pulls[number-1]
		pull.comments = append(pull.comments, forge.Comment{Author: "ann", Body: body})
	})
}
