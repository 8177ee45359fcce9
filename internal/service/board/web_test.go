package board_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/service/board"
)

const (
	site   = "https://git.example.com"
	markup = `<img src=x onerror="document.title='ran'">`
)

// day measures the boards' ages, so that no test is slow enough to change what a page says.
const day = 24 * time.Hour

func backend(token string) board.Backend {
	results, now := board.New(10*day), time.Now().UTC()
	post := func(name string, age time.Duration, repo board.Repo) {
		repo.Key, repo.WebURL, repo.LastRun = board.Key{Forge: site, Name: name}, site+"/"+name, now.Add(-age)
		results.Watch(repo.Key, 0)
		results.Post(repo, time.Second)
	}
	green := board.Upstream{Name: "zlib", URL: "https://example.org/madler/zlib", Verdict: board.Pass, Commit: "1", Sync: board.Sync{State: board.NoSync}}
	red := board.Upstream{
		Name: "core", URL: site + "/acme/core.git", Verdict: board.Fail, Commit: "2",
		Releases: board.Releases{Version: "1.6.55", Target: "1.6.58", Newest: "1.6.58"}, Patched: 4,
		Behind: board.Behind{Files: 3, Commits: 2, Since: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)},
		Sync:   board.Sync{State: board.Draft, Number: 12, URL: site + "/acme/app/pulls/12"},
	}
	post("acme/app", 2*day, board.Repo{Verdict: board.Fail, Upstreams: []board.Upstream{red, green}})
	post("acme/fresh", 19*day, board.Repo{Verdict: board.Pass, Upstreams: []board.Upstream{green}})
	post("acme/old", 21*day, board.Repo{Verdict: board.Pass, Upstreams: []board.Upstream{green}})
	post("acme/plain", 2*day, board.Repo{Verdict: board.Skipped, Note: "no driftgate.toml on main"})
	post("acme/broken", 2*day, board.Repo{Verdict: board.NotRun, Error: "driftgate.toml:3: unknown key " + markup})
	results.Watch(board.Key{Forge: site, Name: "acme/new"}, 0)
	results.PostProblems(0, []board.Problem{{Forge: site, Error: `repos "acme/gone": not found`}})
	return board.Backend{
		Board: results, Token: token, Ready: func() bool { return true },
		Deliver: func(header http.Header, _ []byte) error {
			if header.Get("Signature") == "" {
				return forge.ErrUnsigned
			}
			return nil
		},
		Report: func(_ context.Context, _ io.Writer, repo board.Repo, upstream string) error {
			return errors.New("cannot reach " + upstream + " of " + repo.Name)
		},
	}
}

func ask(t *testing.T, token, method, url, body string, header http.Header) *httptest.ResponseRecorder {
	t.Helper()
	request, answer := httptest.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)), httptest.NewRecorder()
	request.Header = header
	board.Handler(backend(token)).ServeHTTP(answer, request)
	return answer
}

func TestWhoMaySeeThePages(t *testing.T) {
	for _, c := range []struct {
		token, host, authorization string
		want                       int
	}{
		{"", "127.0.0.1:8080", "", http.StatusOK},
		{"", "[::1]:8080", "", http.StatusOK},
		{"", "localhost", "", http.StatusOK},
		{"", "localhost.example.com", "", http.StatusForbidden},
		{"pages", "127.0.0.1:8080", "", http.StatusUnauthorized},
		{"pages", "example.com", "Bearer page", http.StatusUnauthorized},
		{"pages", "example.com", "Bearer pages", http.StatusOK},
		{"pages", "example.com", "Basic YW55OnBhZ2Vz", http.StatusOK},
	} {
		for path, want := range map[string]int{
			"/": c.want, "/upstreams": c.want, "/status.json": c.want, "/metrics": c.want, "/report?forge=" + site + "&repo=acme/app": c.want,
			"/healthz": http.StatusOK, "/readyz": http.StatusOK,
		} {
			if got := ask(t, c.token, http.MethodGet, "http://"+c.host+path, "", http.Header{"Authorization": {c.authorization}}).Code; got != want {
				t.Errorf("%+v, %s: got %d, want %d", c, path, got, want)
			}
		}
	}
}

func TestOnlyWatchedRepositoriesHaveReports(t *testing.T) {
	if got := ask(t, "", http.MethodGet, "http://localhost/report?forge="+site+"&repo=acme/secret", "", nil).Code; got != http.StatusNotFound {
		t.Errorf("got %d", got)
	}
}

func TestUnsignedAndOversizedWebhooksAreRefused(t *testing.T) {
	signed := http.Header{"Signature": {"right"}}
	for want, got := range map[int]*httptest.ResponseRecorder{
		http.StatusAccepted:              ask(t, "pages", http.MethodPost, "/webhook", "{}", signed),
		http.StatusUnauthorized:          ask(t, "pages", http.MethodPost, "/webhook", "{}", nil),
		http.StatusRequestEntityTooLarge: ask(t, "pages", http.MethodPost, "/webhook", strings.Repeat(" ", 1<<20+1), signed),
	} {
		if got.Code != want {
			t.Errorf("got %d, want %d", got.Code, want)
		}
	}
}

func TestJSONShowsAnOldPassAsStale(t *testing.T) {
	document := ask(t, "", http.MethodGet, "http://localhost/status.json", "", nil).Body.String()
	var status board.Status
	if err := json.Unmarshal([]byte(document), &status); err != nil || strings.Contains(document, "null") {
		t.Fatalf("%v in %s", err, document)
	}
	var got []string
	for _, repo := range status.Repos {
		got = append(got, repo.Name, string(repo.Verdict))
		for _, upstream := range repo.Upstreams {
			got = append(got, string(upstream.Verdict))
		}
	}
	const want = "acme/app FAIL FAIL PASS acme/broken NOT_RUN acme/fresh PASS PASS acme/new PENDING acme/old STALE STALE acme/plain SKIPPED"
	if strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestPrometheusReadsTheMetrics(t *testing.T) {
	text := ask(t, "", http.MethodGet, "http://localhost/metrics", "", nil).Body.String()
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, %v in:\n%s", err, problems, text)
	}
	for _, line := range []string{
		`driftgate_upstream_verdict{forge="` + site + `",repo="acme/old",upstream="zlib",verdict="STALE"} 1`,
		`driftgate_upstream_behind_files{forge="` + site + `",repo="acme/app",upstream="core"} 3`,
		`driftgate_repository_error{forge="` + site + `",repo="acme/broken"} 1`,
		`driftgate_runs_total{result="failed"} 1`,
		`driftgate_listing_errors 1`,
	} {
		if !strings.Contains(text, line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
}
