package connect

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/gitlab"
)

func eachMock(t *testing.T, test func(*testing.T, *mock, forge.Forge)) {
	for name, start := range map[string]func(*testing.T) (*mock, forge.Forge){"github": newGitHubMock, "gitlab": newGitLabMock} {
		t.Run(name, func(t *testing.T) {
			m, f := start(t)
			m.addRepo(t, "acme/app", forge.Public, false)
			test(t, m, f)
		})
	}
}

func TestARateLimitedCreateWaitsAndOpensOne(t *testing.T) {
	eachMock(t, func(t *testing.T, m *mock, f forge.Forge) {
		m.change(func() { m.limitNext = true })
		pull, err := f.CreatePull(t.Context(), "acme/app", "topic", "main", forge.PullText{Title: "Sync"})
		ok(t, err)
		equal(t, pull.Number, 1)
		equal(t, m.clock.slept(), []time.Duration{42 * time.Second})
	})
}

func TestAStatusIsWrittenOnlyIfItDiffers(t *testing.T) {
	eachMock(t, func(t *testing.T, m *mock, f forge.Forge) {
		status := forge.Status{Context: "gate", State: forge.StatusError, Description: strings.Repeat("long ", 99)}
		writesAfterSetting := func() (writes int) {
			ok(t, f.SetStatus(t.Context(), "acme/app", forge.Head{Commit: someCommit}, status))
			m.change(func() { writes = m.writes })
			return writes
		}
		equal(t, writesAfterSetting(), 1)
		equal(t, writesAfterSetting(), 1)
		m.change(func() { m.find("acme/app").statuses[0].login = "ann" })
		equal(t, writesAfterSetting(), 2)
	})
}

func TestAStatusIsWrittenThoughItCannotBeRead(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		s := newStub(t, kind, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = io.WriteString(w, "{}")
		})
		ok(t, calls(t.Context(), s, "acme/app")["SetStatus"]())
		equal(t, s.requests.Load(), 2)
	})
}

func TestGitHubAppInstallation(t *testing.T) {
	m, f := newGitHubMock(t)
	m.change(func() { m.installation = true })
	self, err := f.Identity(t.Context())
	ok(t, err)
	equal(t, self, forge.Identity{Login: "gate[bot]", Name: "gate[bot]", Email: "9+gate[bot]@users.noreply.127.0.0.1", GitUser: "x-access-token"})

	for _, name := range []string{"acme/a", "bot/b", "bot/c"} {
		m.addRepo(t, name, forge.Private, false)
	}
	repos, failures := f.Repos(t.Context(), []string{"bot/*"})
	equal(t, failures, nil)
	equal(t, names(repos), "bot/b bot/c")
}

func TestGitHubGraphQLFailureIsAnError(t *testing.T) {
	m, f := newGitHubMock(t)
	pull := contract{Forge: f, world: m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
	ok(t, f.ClosePull(t.Context(), "acme/app", pull.Number))
	says(t, second(f.UpdatePull(t.Context(), "acme/app", pull, forge.PullText{Title: "Sync", Draft: true})), "Pull request is closed")
}

func TestGitLabSubgroups(t *testing.T) {
	m, f := newGitLabMock(t)
	for _, name := range []string{"acme/app", "acme/team/app", "acme/team/deep/lib"} {
		m.addRepo(t, name, forge.Public, false)
	}
	for pattern, want := range map[string]string{
		"acme/*":        "acme/app",
		"acme/**":       "acme/app acme/team/app acme/team/deep/lib",
		"acme/team/*":   "acme/team/app",
		"acme/*/*/lib":  "acme/team/deep/lib",
		"acme/team/app": "acme/team/app",
	} {
		repos, failures := f.Repos(t.Context(), []string{pattern})
		equal(t, failures, nil)
		equal(t, names(repos), want)
	}
}

func TestGitLabCodeForMembersOnlyIsPrivate(t *testing.T) {
	s := newStub(t, forge.GitLab, reply(`{"path_with_namespace": "acme/app", "visibility": "public", "repository_access_level": "private"}`))
	repo, err := s.Repo(t.Context(), "acme/app")
	ok(t, err)
	equal(t, repo.Visibility, forge.Private)
}

func TestGitLabRunsNoQuickAction(t *testing.T) {
	for _, text := range []string{"/close", " /CLOSE", "a\r\n/close\r\nb", "a\n\r/close", "a\n/\rclose", "a\n/\x00close", "```\n/close"} {
		m, f := newGitLabMock(t)
		c := contract{Forge: f, world: m}
		pull := c.openSync(t, "acme/app", forge.PullText{Title: "Sync", Body: text})
		ok(t, second(f.UpdatePull(t.Context(), "acme/app", pull, forge.PullText{Title: "Again", Body: text})))
		ok(t, f.AddComment(t.Context(), "acme/app", pull.Number, text))
		if len(c.open(t, "acme/app")) != 1 {
			t.Errorf("%q closed the merge request", text)
		}
	}
	const code = "/* a */\n// b\nsee /close"
	equal(t, gitlab.Dialect().Body(code), code)
}

func TestGitLabStatuses(t *testing.T) {
	m, f := newGitLabMock(t)
	m.addRepo(t, "acme/app", forge.Public, false)
	c := contract{Forge: f}
	set := func(status forge.Status) {
		ok(t, f.SetStatus(t.Context(), "acme/app", forge.Head{Commit: someCommit}, status))
	}

	set(forge.Status{Context: "gate", State: forge.StatusPending, Description: "Queued"})
	set(forge.Status{Context: "gate", State: forge.StatusPending, Description: "Running"})
	equal(t, c.status(t, "acme/app", someCommit, "gate").State, forge.StatusPending)

	failure := forge.Status{Context: "gate", State: forge.StatusFailure, TargetURL: "https://gate.example/" + strings.Repeat("x", 255)}
	set(failure)
	m.change(func() { m.pipeline++ })
	set(forge.Status{Context: "unit", State: forge.StatusSuccess})
	equal(t, c.status(t, "acme/app", someCommit, "gate"), forge.Status{})
	set(failure)
	equal(t, c.status(t, "acme/app", someCommit, "gate").State, forge.StatusFailure)
}

func TestGiteaEndedPullKeepsItsHeadWhenTheBranchMovesOn(t *testing.T) {
	s := newStub(t, forge.Gitea, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/git/refs/pull/1/head") {
			reply(`[{"ref": "refs/pull/1/head", "object": {"sha": "then"}}]`)(w, r)
			return
		}
		reply(`[{"number": 1, "state": "closed", "merged": true, "base": {"repo_id": 1}, "head": {"repo_id": 1, "label": "topic", "sha": "now"}}]`)(w, r)
	})
	pulls, err := s.BranchPulls(t.Context(), "acme/app", "topic", 0)
	ok(t, err)
	equal(t, outline(pulls), []string{"1 merged then"})
}

func TestAnUnknownStateIsNeverASuccess(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		s := newStub(t, kind, reply(`[{"context": "gate", "name": "gate", "state": "skipped", "status": "skipped"}]`))
		equal(t, contract{Forge: s}.status(t, "acme/app", someCommit, "gate").State, forge.StatusError)
	})
}
