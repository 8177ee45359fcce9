package forge_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/forgetest"
)

// contract is what every forge must do alike.
type contract struct {
	forge.Forge
	world forgetest.Host
}

func (c contract) run(t *testing.T) {
	t.Run("identity", c.identity)
	t.Run("one repository", c.oneRepo)
	t.Run("patterns", c.patterns)
	t.Run("not found", c.notFound)
	t.Run("a pull request's life", c.pullLife)
	t.Run("a branch's history", c.branchHistory)
	t.Run("long text", c.longText)
	t.Run("comments", c.conversation)
	t.Run("statuses", c.statuses)
	t.Run("concurrent calls", c.concurrent)
}

func TestContractOnMockGitHub(t *testing.T) {
	m, f := newMock(t, forgetest.StartGitHub)
	contract{f, m}.run(t)
}

func TestContractOnMockGitLab(t *testing.T) {
	m, f := newMock(t, forgetest.StartGitLab)
	contract{f, m}.run(t)
}

func (c contract) identity(t *testing.T) {
	self, err := c.Identity(t.Context())
	ok(t, err)
	equal(t, []string{self.Login, self.Name}, []string{"bot", "bot"})
	if !strings.Contains(self.Email, "bot@") || self.GitUser == "" {
		t.Errorf("cannot commit or push as %+v", self)
	}
}

func (c contract) oneRepo(t *testing.T) {
	for _, want := range []forge.Repo{
		{FullName: "acme/Open.js", Visibility: forge.Public},
		{FullName: "acme/shut", Visibility: forge.Private, Archived: true},
		{FullName: "staff/new", Visibility: forge.Internal, Empty: true},
	} {
		c.world.AddRepo(t, want.FullName, want.Visibility, want.Empty)
		if want.Archived {
			c.world.Archive(t, want.FullName)
		}
		want.WebURL, want.DefaultBranch = c.world.Site().URL+"/"+want.FullName, "main"
		want.CloneURL = want.WebURL + ".git"
		got, err := c.Repo(t.Context(), strings.ToLower(want.FullName))
		ok(t, err)
		equal(t, got, want)
	}
}

func names(repos []forge.Repo) string {
	var all []string
	for _, repo := range repos {
		all = append(all, repo.FullName)
	}
	return strings.Join(all, " ")
}

func (c contract) patterns(t *testing.T) {
	for _, name := range []string{"acme/lib-c", "acme/app", "acme/lib-a", "acme/Lib-B", "bot/lib-own"} {
		c.world.AddRepo(t, name, forge.Private, true)
	}
	c.world.AddRepo(t, "bot/lib-shown", forge.Public, true)

	repos, failures := c.Repos(t.Context(), []string{"ACME/lib-*", "acme/app", "acme/lib-a", "bot/lib-*"})
	equal(t, failures, nil)
	equal(t, names(repos), "acme/Lib-B acme/app acme/lib-a acme/lib-c bot/lib-own bot/lib-shown")

	repos, failures = c.Repos(t.Context(), []string{"acme/gone", "acme/app", "nobody/*", "acme/none-*"})
	equal(t, names(repos), "acme/app")
	equal(t, len(failures), 3)
	for i, pattern := range []string{"acme/gone", "nobody/*", "acme/none-*"} {
		equal(t, failures[i].Pattern, pattern)
		is(t, failures[i], forge.ErrNotFound)
	}
}

func (c contract) notFound(t *testing.T) {
	for name, call := range calls(t.Context(), c, "acme/gone") {
		if name != "Identity" {
			t.Run(name, func(t *testing.T) { is(t, call(), forge.ErrNotFound) })
		}
	}
}

func (c contract) concurrent(t *testing.T) {
	const repo = "acme/busy"
	c.world.AddRepo(t, repo, forge.Public, false)
	head := forge.Head{Commit: c.world.Commit(t, repo, "topic")}
	var workers sync.WaitGroup
	problems := make([]error, 8)
	for i := range problems {
		workers.Go(func() {
			if i%2 == 0 {
				problems[i] = second(c.OpenPulls(t.Context(), repo))
			} else {
				problems[i] = c.SetStatus(t.Context(), repo, head, forge.Status{Context: "gate", State: forge.StatusFailure})
			}
		})
	}
	workers.Wait()
	equal(t, problems, make([]error, len(problems)))
}
