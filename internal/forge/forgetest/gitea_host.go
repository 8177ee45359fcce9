package forgetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

// Host returns the server as people use it.
func (g *Gitea) Host(t testing.TB) Host { return giteaHost{g.Account, g.CreateUser(t, Other)} }

type giteaHost struct{ bot, other Account }

func (h giteaHost) owner(repo string) Account {
	if strings.HasPrefix(repo, Other+"/") {
		return h.other
	}
	return h.bot
}

func (h giteaHost) Site() Site                { return Site{forge.Gitea, h.bot.URL, h.bot.Token} }
func (h giteaHost) Remote(repo string) string { return h.owner(repo).Remote(repo) }

// AddRepo leaves "internal" to the organisation: on Gitea, that visibility is the owner's.
func (h giteaHost) AddRepo(t testing.TB, repo string, visibility forge.Visibility, empty bool) {
	h.bot.CreateRepo(t, repo, RepoOptions{Private: visibility == forge.Private, FirstCommit: !empty})
}

func (h giteaHost) Archive(t testing.TB, repo string) {
	h.bot.API(t, http.MethodPatch, "repos/"+repo, Fields{"archived": true}, nil)
}

func (h giteaHost) MakePublic(t testing.TB, repo string) {
	h.bot.API(t, http.MethodPatch, "repos/"+repo, Fields{"private": false}, nil)
}

func (h giteaHost) Commit(t testing.TB, repo, branch string) string {
	return h.owner(repo).Commit(t, repo, branch)
}

func (h giteaHost) DeleteBranch(t testing.TB, repo, branch string) {
	h.bot.API(t, http.MethodDelete, "repos/"+repo+"/branches/"+branch, nil, nil)
}

func (h giteaHost) Fork(t testing.TB, repo string) string {
	h.other.API(t, http.MethodPost, "repos/"+repo+"/forks", Fields{}, nil)
	return forkOf(repo)
}

func forkOf(repo string) string {
	_, name, _ := strings.Cut(repo, "/")
	return Other + "/" + name
}

// insist repeats a call, since Gitea's API lags behind a push.
func insist(t testing.TB, as Account, method, path string, fields Fields, result any) {
	t.Helper()
	WaitFor(t, method+" "+path, func() bool { return as.Try(method, "repos/"+path, fields, result) == nil })
}

func (h giteaHost) Pulls(t testing.TB, repo string, onlyOpen bool) (pulls []Pull) {
	state := "all"
	if onlyOpen {
		state = "open"
	}
	insist(t, h.bot, http.MethodGet, repo+"/pulls?state="+state, nil, &pulls)
	return pulls
}

func (h giteaHost) OpenPull(t testing.TB, repo, head, base string) {
	insist(t, h.bot, http.MethodPost, repo+"/pulls", Fields{"head": head, "base": base, "title": head}, nil)
}

func (h giteaHost) OpenFromFork(t testing.TB, repo, branch string) {
	insist(t, h.other, http.MethodPost, repo+"/pulls", Fields{"head": Other + ":" + branch, "base": "main", "title": forkTitle}, nil)
}

const forkTitle = "From a fork"

func (h giteaHost) ClosePull(t testing.TB, repo string, number int) {
	h.bot.API(t, http.MethodPatch, fmt.Sprintf("repos/%s/pulls/%d", repo, number), Fields{"state": "closed"}, nil)
}

func (h giteaHost) SetBody(t testing.TB, repo string, number int, body string) {
	h.bot.API(t, http.MethodPatch, fmt.Sprintf("repos/%s/pulls/%d", repo, number), Fields{"body": body}, nil)
}

func (h giteaHost) Squash(t testing.TB, repo string, number int) {
	h.bot.Merge(t, repo, number, "squash")
}

func (h giteaHost) Comments(t testing.TB, repo string, number int) (bodies []string) {
	var comments []struct{ Body string }
	insist(t, h.bot, http.MethodGet, fmt.Sprintf("%s/issues/%d/comments", repo, number), nil, &comments)
	for _, comment := range comments {
		bodies = append(bodies, comment.Body)
	}
	return bodies
}

func (h giteaHost) CommentAsOther(t testing.TB, repo string, number int, body string) {
	h.other.API(t, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/comments", repo, number), Fields{"body": body}, nil)
}

func (h giteaHost) Status(t testing.TB, repo, commit string) (newest Status) {
	var statuses []struct {
		ID                  int
		Status, Description string
		URL                 string `json:"target_url"`
	}
	insist(t, h.bot, http.MethodGet, repo+"/statuses/"+commit, nil, &statuses)
	highest := 0
	for _, status := range statuses {
		if status.ID > highest {
			highest, newest = status.ID, Status{status.Status, status.Description, status.URL}
		}
	}
	return newest
}

func (h giteaHost) PassAsOther(t testing.TB, repo, commit, context, description string) {
	h.bot.API(t, http.MethodPut, "repos/"+repo+"/collaborators/"+Other, Fields{"permission": "write"}, nil)
	h.other.API(t, http.MethodPost, "repos/"+repo+"/statuses/"+commit, Fields{"context": context, "state": "success", "description": description}, nil)
}
