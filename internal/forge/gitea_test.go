package forge_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/driftgate/driftgate/internal/forge/forgetest"

	"github.com/driftgate/driftgate/internal/forge"
)

func TestContractOnRealGitea(t *testing.T) {
	t.Parallel()
	w := forgetest.StartGitea(t, fmt.Sprintf("[api]\nMAX_RESPONSE_ITEMS = %d", smallPage))
	w.CreateOrg(t, "acme", "public")
	w.CreateOrg(t, "staff", "limited")
	// These scopes are all that an operator must grant.
	token := w.CreateToken(t, forgetest.Bot, "write:repository", "write:issue", "read:user", "read:organization")
	f := connect(t, forge.Gitea, w.URL, token, new(fakeClock).timing())
	contract{f, w.Host(t)}.run(t)

	t.Run("a private owner hides a public repository", func(t *testing.T) {
		w.CreateOrg(t, "secret", "private")
		w.CreateRepo(t, "secret/plan", forgetest.RepoOptions{})
		repo, err := f.Repo(t.Context(), "secret/plan")
		ok(t, err)
		equal(t, repo.Visibility, forge.Private)
	})

	t.Run("a renamed repository", func(t *testing.T) {
		w.CreateRepo(t, "acme/before", forgetest.RepoOptions{})
		w.API(t, http.MethodPatch, "repos/acme/before", forgetest.Fields{"name": "after"}, nil)
		repo, err := f.Repo(t.Context(), "acme/before")
		ok(t, err)
		equal(t, repo.FullName, "acme/after")
	})

	t.Run("webhooks", func(t *testing.T) { giteaDeliveries(t, w, f) })

	t.Run("a restart", func(t *testing.T) {
		w.CreateRepo(t, "acme/lasting", forgetest.RepoOptions{})
		w.Stop()
		says(t, second(f.Repo(t.Context(), "acme/lasting")), "dial")
		w.Start(t)
		ok(t, second(f.Repo(t.Context(), "acme/lasting")))
	})
}

func giteaDeliveries(t *testing.T, w *forgetest.Gitea, f forge.Forge) {
	results := make(chan string, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		repo, err := f.Webhook(r.Header, body)
		results <- fmt.Sprint(repo, " ", err)
	}))
	defer receiver.Close()
	w.CreateRepo(t, "acme/hooked", forgetest.RepoOptions{})
	for _, contentType := range []string{"json", "form"} {
		w.API(t, http.MethodPost, "repos/acme/hooked/hooks", forgetest.Fields{
			"type": "gitea", "active": true, "events": []string{"issues"},
			"config": forgetest.Fields{"url": receiver.URL, "content_type": contentType, "secret": testSecret},
		}, nil)
	}
	w.API(t, http.MethodPost, "repos/acme/hooked/issues", forgetest.Fields{"title": "a & b"}, nil)
	forgetest.WaitFor(t, "both deliveries", func() bool { return len(results) >= 2 })
	equal(t, []string{<-results, <-results}, []string{"acme/hooked <nil>", "acme/hooked <nil>"})
}
