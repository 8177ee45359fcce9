package forge_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/forgetest"
)

func TestGitHubApp(t *testing.T) {
	m, _ := newMock(t, forgetest.StartGitHub)
	app := m.InstallApp(t, time.Hour)
	f := m.connect(t, forge.Config{App: app})
	self, err := f.Identity(t.Context())
	ok(t, err)
	equal(t, self, forge.Identity{Login: "gate[bot]", Name: "gate[bot]", Email: "9+gate[bot]@users.noreply.127.0.0.1", GitUser: "x-access-token"})

	for _, name := range []string{"acme/a", "bot/b", "bot/c"} {
		m.AddRepo(t, name, forge.Private, true)
	}
	repos, failures := f.Repos(t.Context(), []string{"bot/*"})
	equal(t, failures, nil)
	equal(t, names(repos), "bot/b bot/c")
	tokens := m.ExpireTokens()
	equal(t, len(tokens), 1)
	equal(t, f.Hide("with "+tokens[0]), "with [token]")

	app.Installation++
	err = second(m.connect(t, forge.Config{App: app}).Repo(t.Context(), "acme/a"))
	says(t, err, "check app_id, app_installation_id")
	equal(t, errors.Is(err, forge.ErrNotFound), false)
}

func TestGitHubAppRenewsATokenOnlyInItsLastMinute(t *testing.T) {
	for life, isKept := range map[time.Duration]bool{time.Hour: true, 50 * time.Second: false} {
		m, _ := newMock(t, forgetest.StartGitHub)
		f := m.connect(t, forge.Config{App: m.InstallApp(t, life)})
		first, err := f.Token(t.Context())
		ok(t, err)
		next, err := f.Token(t.Context())
		ok(t, err)
		equal(t, first == next, isKept)
	}
}

func TestGitHubAppsOwnTokenIsInNoError(t *testing.T) {
	m, _ := newMock(t, forgetest.StartGitHub)
	s := newStub(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusBadRequest)
	})
	f, err := forge.NewWithTiming(forge.Config{Kind: forge.GitHub, URL: s.url, App: m.InstallApp(t, time.Hour)}, s.clock.timing())
	ok(t, err)
	says(t, second(f.Repo(t.Context(), "acme/app")), "refused Bearer [token]")
}

func TestGitHubKeepsNoCloneToken(t *testing.T) {
	s := newStub(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		reply(`{"full_name": "acme/app", "size": 1, "temp_clone_token": "MADEUP"}`)(w, r)
	})
	folder := t.TempDir()
	f, err := forge.NewWithTiming(forge.Config{Kind: forge.GitHub, URL: s.url, Token: testToken, Answers: folder}, s.clock.timing())
	ok(t, err)
	ok(t, second(f.Repo(t.Context(), "acme/app")))
	paths, err := filepath.Glob(filepath.Join(folder, "*"))
	ok(t, err)
	content, err := os.ReadFile(paths[0])
	ok(t, err)
	var kept struct{ Body []byte }
	ok(t, json.Unmarshal(content, &kept))
	equal(t, strings.Contains(string(content)+string(kept.Body), "MADEUP"), false)
}

func TestGitHubGraphQLFailureIsAnError(t *testing.T) {
	s := newStub(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/graphql") {
			reply(`{"data": {"change": null}, "errors": [{"message": "Something went wrong"}]}`)(w, r)
			return
		}
		reply(`{"number": 1, "state": "open"}`)(w, r)
	})
	says(t, second(s.UpdatePull(t.Context(), "acme/app", forge.Pull{Number: 1}, forge.PullText{Title: "Sync", Draft: true})), "Something went wrong")
}

func TestGitHubIsPacedUnderItsSecondaryLimits(t *testing.T) {
	for _, isPaced := range []bool{true, false} {
		m, plain := newMock(t, forgetest.StartGitHub)
		contract{plain, m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
		m.Change(func(rules *forgetest.Rules) { rules.SecondaryLimits = true })
		f := m.connect(t, forge.Config{Token: testToken, Unpaced: !isPaced})
		for range 1000 {
			ok(t, second(f.Repo(t.Context(), "acme/app")))
		}
		for range 100 {
			ok(t, f.AddComment(t.Context(), "acme/app", 1, "Hello"))
		}
		equal(t, m.Tally().Limited == 0, isPaced)
	}
}

func TestGitHubWritesPastTheHoursLimitWaitForTheNextCycle(t *testing.T) {
	m, plain := newMock(t, forgetest.StartGitHub)
	contract{plain, m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
	m.Change(func(rules *forgetest.Rules) { rules.SecondaryLimits = true })
	f := m.connect(t, forge.Config{Token: testToken})
	for range 400 {
		ok(t, f.AddComment(t.Context(), "acme/app", 1, "Hello"))
	}
	_, isLimited := errors.AsType[*forge.RateLimitError](f.AddComment(t.Context(), "acme/app", 1, "Hello"))
	equal(t, isLimited, true)

	// The rest is for merge queues.
	entry := forge.Head{Commit: contract{plain, m}.open(t, "acme/app")[0].Head.Commit, Queued: true}
	for i := range 101 {
		err := f.SetStatus(t.Context(), "acme/app", entry, forge.Status{Context: "gate", State: forge.StatusSuccess, Description: strconv.Itoa(i)})
		_, isLimited = errors.AsType[*forge.RateLimitError](err)
		equal(t, isLimited, i == 100)
	}
	ok(t, second(f.Repo(t.Context(), "acme/app")))
	equal(t, m.Tally().Limited, 0)
}

func TestGitHubConfirmsKeptAnswersForFree(t *testing.T) {
	m, plain := newMock(t, forgetest.StartGitHub)
	contract{plain, m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
	m.Change(func(rules *forgetest.Rules) { rules.PageSize = 100 })
	folder := t.TempDir()
	// Each read is by a new client, as each run with --once is.
	read := func(comments, cost int) {
		t.Helper()
		before := m.Tally().Counted
		f := m.connect(t, forge.Config{Token: testToken, Answers: folder})
		found, err := f.Comments(t.Context(), "acme/app", 1)
		ok(t, err)
		quota, _ := f.Quota()
		equal(t, []int{len(found), m.Tally().Counted - before, quota.Remaining}, []int{comments, cost, forgetest.HourlyLimit - before - cost})
	}
	comment := func(times int) {
		for range times {
			m.CommentAsOther(t, "acme/app", 1, "Hello")
		}
	}
	comment(99)
	read(99, 1)
	read(99, 0)
	comment(1)
	read(100, 1)
	comment(1) // The first page is the same, but it is no longer the last.
	read(101, 2)
	read(101, 0)

	kept, err := filepath.Glob(filepath.Join(folder, "*"))
	ok(t, err)
	for _, path := range kept {
		ok(t, os.Truncate(path, 60))
	}
	read(101, 2)
}

func TestGitHubConfirmsAnAppsAnswersUnderItsNextToken(t *testing.T) {
	m, plain := newMock(t, forgetest.StartGitHub)
	contract{plain, m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
	config := forge.Config{App: m.InstallApp(t, time.Hour), Answers: t.TempDir()}
	costOfListing := func(open int) int {
		m.ExpireTokens()
		before := m.Tally().Counted
		equal(t, len(contract{Forge: m.connect(t, config)}.open(t, "acme/app")), open)
		return m.Tally().Counted - before
	}
	equal(t, costOfListing(1), 1)
	equal(t, costOfListing(1), 0)
	m.ClosePull(t, "acme/app", 1)
	equal(t, costOfListing(0), 1)
}

func TestGitHubsTagCoversTheCloneToken(t *testing.T) {
	m, _ := newMock(t, forgetest.StartGitHub)
	config := forge.Config{App: m.InstallApp(t, time.Hour), Answers: t.TempDir()}
	for _, visibility := range []forge.Visibility{forge.Public, forge.Private} {
		name := "acme/" + string(visibility)
		m.AddRepo(t, name, visibility, false)
		ok(t, second(m.connect(t, config).Repo(t.Context(), name)))
		m.ExpireTokens()
		before := m.Tally().Counted
		repo, err := m.connect(t, config).Repo(t.Context(), name)
		ok(t, err)
		equal(t, repo.Visibility, visibility)
		equal(t, m.Tally().Counted, before)
	}
}

func TestGitHubRepositoryWithoutASizeIsNotEmpty(t *testing.T) {
	s := newStub(t, forge.GitHub, reply(`{"full_name": "acme/app"}`))
	repo, err := s.Repo(t.Context(), "acme/app")
	ok(t, err)
	equal(t, repo.Empty, false)
}

// The wording of the refusal is not documented.
func TestGitHubDraftThatIsRefusedInOtherWords(t *testing.T) {
	s := newStub(t, forge.GitHub, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), `"draft":true`) {
			http.Error(w, `{"message": "Validation Failed"}`, http.StatusUnprocessableEntity)
			return
		}
		reply(`{"number": 1, "title": "[Draft] Sync"}`)(w, r)
	})
	pull, err := s.CreatePull(t.Context(), "acme/app", "topic", "main", forge.PullText{Title: "Sync", Draft: true})
	ok(t, err)
	equal(t, pull.DraftInName, true)
}
