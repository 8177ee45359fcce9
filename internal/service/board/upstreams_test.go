package board_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/driftgate/driftgate/internal/service/board"
)

// organisation has repositories that each hold zlib and one of 20 others. Of each
// hundred, the first lacks a fix, the second's audit failed, and the third's is stale.
func organisation(size int) board.Backend {
	results, now := board.New(10*day), time.Now().UTC()
	for i := range size {
		repo := board.Repo{Key: board.Key{Forge: site, Name: fmt.Sprintf("acme/app-%03d", i)}, Verdict: board.Pass, LastRun: now}
		repo.WebURL = site + "/" + repo.Name
		zlib := board.Upstream{
			Name: "zlib", URL: []string{"https://example.org/madler/zlib", "https://Example.org/madler/zlib.git"}[i%2], Verdict: board.Pass,
			Pin:  board.Pin{Commit: fmt.Sprintf("%x", sha256.Sum224(fmt.Append(nil, i))), Date: now.AddDate(0, 0, -3-i)},
			Sync: board.Sync{State: board.NoSync}, Audit: board.Audit{Verdict: board.Pass, Safe: 7, Time: now},
		}
		other := zlib
		other.Name, other.URL = "lib", fmt.Sprintf("%s/acme/lib-%02d", site, i%20)
		switch i % 100 {
		case 0:
			repo.Verdict, zlib.Verdict, zlib.Behind = board.Fail, board.Fail, board.Behind{Files: 3, Commits: 12, Since: zlib.Pin.Date}
			zlib.Sync = board.Sync{State: board.Proposed, Number: 12, URL: repo.WebURL + "/pulls/12", Mends: []string{"OSV-2026-1"}}
			zlib.Audit = board.Audit{Verdict: board.Fail, Safe: 5, Time: now, Advisories: []board.Advisory{
				{ID: "OSV-2026-1", Aliases: []string{"CVE-2026-4242"}, Summary: markup, State: "affected"}, {ID: "OSV-2026-2", State: "accepted"},
			}}
		case 1:
			zlib.Audit = board.Audit{Verdict: board.NotRun, Error: "cannot reach " + markup}
		case 2:
			repo.LastRun = now.Add(-30 * day)
		}
		repo.Upstreams = []board.Upstream{zlib, other}
		results.Watch(repo.Key, 0)
		results.Post(repo, time.Second)
	}
	results.Watch(board.Key{Forge: site, Name: "acme/new"}, 0)
	results.PostQuota(board.Quota{Forge: site, Limit: 5000, Remaining: 4990})
	return board.Backend{Board: results, Audited: true}
}

func pageOf(t *testing.T, backend board.Backend, path string) string {
	t.Helper()
	answer := httptest.NewRecorder()
	board.Handler(backend).ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost"+path, nil))
	if answer.Code != http.StatusOK {
		t.Fatalf("%s: %d %s", path, answer.Code, answer.Body)
	}
	return answer.Body.String()
}

func TestJSONByUpstream(t *testing.T) {
	for filter, want := range map[string]string{
		"madler":        "example.org/madler/zlib: 000 FAIL, 002 STALE, 001 NOT_RUN, 004 PASS, 003 PASS, in 5",
		"cve-2026-4242": "example.org/madler/zlib: 000 FAIL, 002 STALE, 001 NOT_RUN, in 3",
		"app-003":       "example.org/madler/zlib: 003 PASS, git.example.com/acme/lib-03: 003 PASS, in 1",
		"cve-2026-9":    "example.org/madler/zlib: 002 STALE, 001 NOT_RUN, git.example.com/acme/lib-02: 002 STALE, in 2",
		"nothing":       "in 0",
	} {
		var answer struct {
			Repositories []board.Repo
			ByUpstream   []board.Holding `json:"by_upstream"`
			board.Gaps
		}
		if err := json.Unmarshal([]byte(pageOf(t, organisation(5), "/status.json?q="+filter)), &answer); err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, holding := range answer.ByUpstream {
			fmt.Fprint(&got, holding.Upstream, ": ")
			for _, holder := range holding.Holders {
				fmt.Fprint(&got, strings.TrimPrefix(holder.Repo.Name, "acme/app-"), " ", holder.Audit.Verdict, ", ")
			}
		}
		if fmt.Fprint(&got, "in ", len(answer.Repositories)); got.String() != want || answer.Gaps != (board.Gaps{Unread: 1, Unaudited: 3}) {
			t.Errorf("%s: got %s with %+v, want %s", filter, &got, answer.Gaps, want)
		}
	}
}

func TestASearchForAnAdvisoryShowsAnArchiveOfItsUpstream(t *testing.T) {
	backend, key := organisation(1), board.Key{Forge: site, Name: "acme/from-archive"}
	backend.Board.Watch(key, 0)
	backend.Board.Post(board.Repo{Key: key, Verdict: board.Pass, LastRun: time.Now(), Upstreams: []board.Upstream{
		{Name: "zlib", URL: "https://example.org/zlib-1.3.tar.gz", Audit: board.Audit{Verdict: board.NotRun}},
	}}, 0)
	if page := pageOf(t, backend, "/upstreams?q=CVE-2026-4242"); !strings.Contains(page, key.Name) {
		t.Errorf("got %s", page)
	}
}

func TestOnlyAnAuditThatRanHasCounts(t *testing.T) {
	text := pageOf(t, organisation(4), "/metrics")
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, %v in:\n%s", err, problems, text)
	}
	of := func(metric, repo string) string {
		return fmt.Sprintf(`driftgate_upstream_%s{forge=%q,repo="acme/app-%s",upstream="zlib"`, metric, site, repo)
	}
	for start, isThere := range map[string]bool{
		of("advisories", "000") + `,state="affected"} 1`:     true,
		of("sync_mends", "000") + `} 1`:                      true,
		of("audit_verdict", "001") + `,verdict="NOT_RUN"} 1`: true,
		of("advisories", "001"):                              false,
		of("advisories", "002"):                              true,
		of("audit_timestamp_seconds", "002"):                 true,
		of("advisories", "003") + `,state="affected"} 0`:     true,
	} {
		if strings.Contains(text, start) != isThere {
			t.Errorf("%s: want it there: %t", start, isThere)
		}
	}
}

func TestAFleetWithoutAdvisoriesSaysThatNothingIsAudited(t *testing.T) {
	if page := pageOf(t, backend(""), "/upstreams?q=CVE-2026-4242"); !strings.Contains(page, "Nothing is audited") {
		t.Errorf("got %s", page)
	}
}
