package forge_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/forgetest"
)

func eachMock(t *testing.T, test func(t *testing.T, m mock, f forge.Forge, topic forge.Head)) {
	for name, start := range map[string]func(testing.TB, forgetest.Rules) *forgetest.Mock{"github": forgetest.StartGitHub, "gitlab": forgetest.StartGitLab} {
		t.Run(name, func(t *testing.T) {
			m, f := newMock(t, start)
			m.AddRepo(t, "acme/app", forge.Public, false)
			test(t, m, f, forge.Head{Commit: m.Commit(t, "acme/app", "topic")})
		})
	}
}

func TestARateLimitedCreateWaitsAndOpensOne(t *testing.T) {
	eachMock(t, func(t *testing.T, m mock, f forge.Forge, _ forge.Head) {
		m.Change(func(rules *forgetest.Rules) { rules.LimitNext = true })
		pull, err := f.CreatePull(t.Context(), "acme/app", "topic", "main", forge.PullText{Title: "Sync"})
		ok(t, err)
		equal(t, pull.Number, 1)
		equal(t, m.clock.slept(), []time.Duration{42 * time.Second})
	})
}

func TestAStatusIsWrittenOnlyIfItDiffers(t *testing.T) {
	eachMock(t, func(t *testing.T, m mock, f forge.Forge, topic forge.Head) {
		status := forge.Status{Context: "gate", State: forge.StatusSuccess, Description: strings.Repeat("long ", 99)}
		writesAfterSetting := func() int {
			ok(t, f.SetStatus(t.Context(), "acme/app", topic, status))
			return m.Tally().Writes
		}
		equal(t, writesAfterSetting(), 1)
		equal(t, writesAfterSetting(), 1)
		m.PassAsOther(t, "acme/app", topic.Commit, "gate", m.Status(t, "acme/app", topic.Commit).Description)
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
