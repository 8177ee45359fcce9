package connect

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/driftgate/driftgate/internal/forge/forgetest"

	"github.com/driftgate/driftgate/internal/forge"
)

// giteaWorld keeps internal repositories in "staff": on Gitea, that visibility is the owner's.
type giteaWorld struct {
	*forgetest.Gitea
	ann forgetest.Account
}

func (w giteaWorld) addRepo(t *testing.T, repo string, visibility forge.Visibility, empty bool) {
	w.CreateRepo(t, repo, forgetest.RepoOptions{Private: visibility == forge.Private, FirstCommit: !empty})
}

func (w giteaWorld) archive(t *testing.T, repo string) {
	w.API(t, http.MethodPatch, "repos/"+repo, forgetest.Fields{"archived": true}, nil)
}

func (w giteaWorld) push(t *testing.T, repo, branch string) string {
	return w.Commit(t, repo, branch)
}

func (w giteaWorld) deleteBranch(t *testing.T, repo, branch string) {
	w.API(t, http.MethodDelete, "repos/"+repo+"/branches/"+branch, nil, nil)
}

func (w giteaWorld) squash(t *testing.T, repo string, number int) {
	w.Merge(t, repo, number, "squash")
}

func (w giteaWorld) openFromFork(t *testing.T, repo, branch string) string {
	_, name := forge.OwnerAndName(repo)
	w.ann.API(t, http.MethodPost, "repos/"+repo+"/forks", forgetest.Fields{}, nil)
	commit := w.ann.Commit(t, "ann/"+name, branch)
	w.ann.API(t, http.MethodPost, "repos/"+repo+"/pulls", forgetest.Fields{"head": "ann:" + branch, "base": "main", "title": "From a fork"}, nil)
	return commit
}

func (w giteaWorld) comment(t *testing.T, repo string, number int, body string) {
	w.ann.API(t, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/comments", repo, number), forgetest.Fields{"body": body}, nil)
}

func TestContractOnRealGitea(t *testing.T) {
	t.Parallel()
	server := forgetest.StartGitea(t, fmt.Sprintf("[api]\nMAX_RESPONSE_ITEMS = %d", smallPage))
	w := giteaWorld{server, server.CreateUser(t, "ann")}
	w.CreateOrg(t, "acme", "public")
	w.CreateOrg(t, "staff", "limited")
	// These scopes are all that an operator must grant.
	token := w.CreateToken(t, forgetest.Bot, "write:repository", "write:issue", "read:user", "read:organization")
	f := connect(t, forge.Gitea, w.URL, token, new(fakeClock).timing())
	contract{f, w, w.URL, "refs/pull/%d/head"}.run(t)

	t.Run("a private owner hides a public repository", func(t *testing.T) {
		w.CreateOrg(t, "secret", "private")
		w.addRepo(t, "secret/plan", forge.Public, true)
		repo, err := f.Repo(t.Context(), "secret/plan")
		ok(t, err)
		equal(t, repo.Visibility, forge.Private)
	})

	t.Run("a renamed repository", func(t *testing.T) {
		w.addRepo(t, "acme/before", forge.Public, true)
		w.API(t, http.MethodPatch, "repos/acme/before", forgetest.Fields{"name": "after"}, nil)
		repo, err := f.Repo(t.Context(), "acme/before")
		ok(t, err)
		equal(t, repo.FullName, "acme/after")
	})

	t.Run("webhooks", func(t *testing.T) { giteaDeliveries(t, w, f) })

	t.Run("a restart", func(t *testing.T) {
		w.addRepo(t, "acme/lasting", forge.Public, true)
		w.Stop()
		says(t, second(f.Repo(t.Context(), "acme/lasting")), "dial")
		w.Start(t)
		ok(t, second(f.Repo(t.Context(), "acme/lasting")))
	})
}

func giteaDeliveries(t *testing.T, w giteaWorld, f forge.Forge) {
	results := make(chan string, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		repo, err := f.Webhook(r.Header, body)
		results <- fmt.Sprint(repo, " ", err)
	}))
	defer receiver.Close()
	w.addRepo(t, "acme/hooked", forge.Public, true)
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
