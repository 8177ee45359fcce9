package forge_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/forgetest"
)

const (
	testToken  = forgetest.Token
	testSecret = "hook-secret"
	// smallPage is the most items that any forge in these tests puts on a page.
	smallPage  = 2
	someCommit = "1111111111111111111111111111111111111111"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %+v\nwant %+v", got, want)
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func says(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, want one that says %q", err, words)
	}
}

// fakeClock moves only when something sleeps, and notes for how long.
type fakeClock struct {
	mutex  sync.Mutex
	passed time.Duration
	naps   []time.Duration
}

func (c *fakeClock) now() time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(c.passed)
}

func (c *fakeClock) sleep(_ context.Context, duration time.Duration) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.passed += duration
	c.naps = append(c.naps, duration)
	return nil
}

func (c *fakeClock) slept() []time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.naps)
}

func (c *fakeClock) timing() forge.Timing {
	fast := forge.RealTiming()
	fast.FirstBackoff, fast.Now, fast.Sleep = time.Microsecond, c.now, c.sleep
	return fast
}

func connect(t *testing.T, kind forge.Kind, url, token string, timing forge.Timing) forge.Forge {
	t.Helper()
	f, err := forge.NewWithTiming(forge.Config{Kind: kind, URL: url, Token: token, WebhookSecret: testSecret, Unpaced: true}, timing)
	ok(t, err)
	return f
}

// mock is a mock forge, and the clock that it shares with its clients.
type mock struct {
	*forgetest.Mock
	clock *fakeClock
}

func newMock(t *testing.T, start func(testing.TB, forgetest.Rules) *forgetest.Mock) (mock, forge.Forge) {
	m := mock{clock: &fakeClock{}}
	m.Mock = start(t, forgetest.Rules{PageSize: smallPage, Now: m.clock.now})
	return m, m.connect(t, forge.Config{Token: testToken, Unpaced: true})
}

func (m mock) connect(t *testing.T, config forge.Config) forge.Forge {
	t.Helper()
	config.Kind, config.URL = m.Site().Kind, m.Site().URL
	f, err := forge.NewWithTiming(config, m.clock.timing())
	ok(t, err)
	return f
}

// stub is a server with one answer, and a forge that talks to it under a sub-path.
type stub struct {
	forge.Forge
	url      string
	clock    fakeClock
	requests atomic.Int64
}

func newStub(t *testing.T, kind forge.Kind, answer http.HandlerFunc) *stub {
	s := &stub{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/git"
	s.Forge = connect(t, kind, s.url, testToken, s.clock.timing())
	return s
}

func eachKind(t *testing.T, test func(*testing.T, forge.Kind)) {
	for _, kind := range []forge.Kind{forge.Gitea, forge.GitHub, forge.GitLab} {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

// calls has one call of each method that makes requests.
func calls(ctx context.Context, f forge.Forge, repo string) map[string]func() error {
	text := forge.PullText{Title: "Sync"}
	return map[string]func() error{
		"Identity":    func() error { return second(f.Identity(ctx)) },
		"Repo":        func() error { return second(f.Repo(ctx, repo)) },
		"OpenPulls":   func() error { return second(f.OpenPulls(ctx, repo)) },
		"BranchPulls": func() error { return second(f.BranchPulls(ctx, repo, "topic", 0)) },
		"CreatePull":  func() error { return second(f.CreatePull(ctx, repo, "topic", "main", text)) },
		"UpdatePull":  func() error { return second(f.UpdatePull(ctx, repo, forge.Pull{Number: 1}, text)) },
		"ClosePull":   func() error { return f.ClosePull(ctx, repo, 1) },
		"Comments":    func() error { return second(f.Comments(ctx, repo, 1)) },
		"AddComment":  func() error { return f.AddComment(ctx, repo, 1, "Hello") },
		"Status":      func() error { return second(f.Status(ctx, repo, forge.Head{Commit: someCommit}, "gate")) },
		"SetStatus": func() error {
			return f.SetStatus(ctx, repo, forge.Head{Commit: someCommit}, forge.Status{Context: "gate", State: forge.StatusFailure})
		},
		"Repos": func() error {
			if _, failures := f.Repos(ctx, []string{repo + "*"}); len(failures) > 0 {
				return failures[0]
			}
			return nil
		},
	}
}

func second[T any](_ T, err error) error { return err }

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}
