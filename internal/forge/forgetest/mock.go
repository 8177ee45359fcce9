package forgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
)

// Token is the Bot's on a mock.
const Token = "tok_5f2d9c0b7e41a8" //nolint:gosec // It is made up.

// Rules say how a mock is set up. The zero value is a self-hosted forge with its defaults.
type Rules struct {
	PageSize  int              // The most items on a page; 100 if zero.
	Now       func() time.Time // The clock of the rate limits.
	LimitNext bool             // The next request meets the rate limit.

	SecondaryLimits bool   // GitHub's, as on its own cloud.
	NoDrafts        bool   // GitHub's, as in a private repository on some plans.
	FencedOwner     string // GitHub's: an organisation whose IP allow list lacks us. Its public repositories are open only without a token.
	SignInToRead    bool   // Git wants a login for public repositories too, as on a server in private mode.

	PipelineConfig string // GitLab's: where every project has its jobs, if not in .gitlab-ci.yml.
}

// Tally counts a mock's API requests.
type Tally struct {
	Requests int
	Counted  int // Against the rate limit.
	Writes   int
	Limited  int // Refused for a rate limit.
}

// Mock is a [Host] that does what GitHub's or GitLab's documentation says.
type Mock struct {
	site Site
	root string // Of the git repositories.

	mutex  sync.Mutex
	rules  Rules
	tally  Tally
	repos  map[string]*mockRepo // By the name in lower case.
	serial int
	app    *mockApp
}

type mockRepo struct {
	id         int
	name, dir  string
	visibility forge.Visibility
	archived   bool
	branches   map[string]string
	pulls      []*mockPull
	statuses   []mockStatus
	pipelines  []*mockPipeline
	protected  []string
}

type mockPull struct {
	forge.PullText
	number                       int
	state                        forge.PullState
	author, branch, base, commit string
	source                       *mockRepo
	comments                     []forge.Comment
}

type mockStatus struct {
	id, pipeline                             int
	commit, context, state, text, url, login string
}

// object is a piece of JSON.
type object = Fields

// mockHandler returns a status and what to send as JSON.
type mockHandler func(http.ResponseWriter, *http.Request) (int, any)

type repoHandler func(http.ResponseWriter, *http.Request, *mockRepo) (int, any)

func newMock(t testing.TB, kind forge.Kind, rules Rules) *Mock {
	if rules.Now == nil {
		rules.Now = time.Now
	}
	return &Mock{site: Site{Kind: kind, Token: Token}, root: t.TempDir(), rules: rules, repos: map[string]*mockRepo{}}
}

// subPath is where a mock is served, as a self-hosted forge may be.
const subPath = "/git"

// serve lets around see each API request first.
func (m *Mock) serve(t testing.TB, routes map[string]mockHandler, around func(mockHandler) mockHandler) {
	mux := http.NewServeMux()
	mux.Handle(subPath+"/", m.gitServer(t))
	for pattern, route := range routes {
		mux.HandleFunc(strings.Replace(pattern, " ", " "+subPath+"/api", 1), func(w http.ResponseWriter, r *http.Request) {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			status, answer := around(route)(w, r)
			m.tally.Requests++
			if r.Method != http.MethodGet {
				m.tally.Writes++
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer) // A 304 takes no body.
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.site.URL = server.URL + subPath
}

// Change changes the rules.
func (m *Mock) Change(edit func(*Rules)) {
	defer m.lock()()
	edit(&m.rules)
}

// Tally returns the counts since the start.
func (m *Mock) Tally() Tally {
	defer m.lock()()
	return m.tally
}

func (m *Mock) lock() (unlock func()) {
	m.mutex.Lock()
	return m.mutex.Unlock
}

func (m *Mock) next() int {
	m.serial++
	return m.serial
}

func (m *Mock) find(name string) *mockRepo { return m.repos[strings.ToLower(name)] }

func (m *Mock) sortedRepos() []*mockRepo {
	return slices.SortedFunc(maps.Values(m.repos), func(a, b *mockRepo) int { return a.id - b.id })
}

// takeLimit reports whether this request is the one to meet the rate limit.
func (m *Mock) takeLimit(w http.ResponseWriter, headerPrefix string) bool {
	if !m.rules.LimitNext {
		return false
	}
	m.rules.LimitNext = false
	m.tally.Limited++
	w.Header().Set("Date", m.rules.Now().UTC().Format(http.TimeFormat))
	w.Header().Set(headerPrefix+"Remaining", "0")
	w.Header().Set(headerPrefix+"Reset", strconv.FormatInt(m.rules.Now().Add(42*time.Second).Unix(), 10))
	return true
}

func (r *mockRepo) pull(number string) *mockPull {
	if n, _ := strconv.Atoi(number); n >= 1 && n <= len(r.pulls) {
		return r.pulls[n-1]
	}
	return nil
}

// holds reports whether the repository exists, and has the pull request if a number is given.
func (r *mockRepo) holds(number string) bool {
	if r == nil {
		return false
	}
	return number == "" || r.pull(number) != nil
}

// open returns nil if the branch has an open pull request for that base already.
func (m *Mock) open(repo *mockRepo, pull *mockPull) *mockPull {
	if slices.ContainsFunc(repo.pulls, func(p *mockPull) bool {
		return p.state == forge.Open && p.source == pull.source && p.branch == pull.branch && p.base == pull.base
	}) {
		return nil
	}
	pull.number, pull.state = len(repo.pulls)+1, forge.Open
	repo.pulls = append(repo.pulls, pull)
	m.follow(repo, pull)
	return pull
}

// paged answers with one page, and the headers that both forges document.
func (m *Mock) paged(w http.ResponseWriter, r *http.Request, items []object) []object {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	size = min(cmp.Or(size, 20), cmp.Or(m.rules.PageSize, 100))
	start := min(max(number-1, 0)*size, len(items))
	end := min(start+size, len(items))
	if end < len(items) {
		next := strconv.Itoa(max(number, 1) + 1)
		query.Set("page", next)
		w.Header().Set("X-Next-Page", next)
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	return append([]object{}, items[start:end]...)
}

func formOf(r *http.Request) (fields Fields) {
	_ = json.NewDecoder(r.Body).Decode(&fields) // A bad body shows as missing fields.
	return fields
}

func (f Fields) text(key, otherwise string) string {
	if value, given := f[key].(string); given {
		return value
	}
	return otherwise
}

// orNull is a text as both forges send it.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
