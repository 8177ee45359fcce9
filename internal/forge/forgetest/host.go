package forgetest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

// Other is the person who is not the [Bot].
const Other = "ann"

// Host is a forge as people use it, by other means than the client under test.
// They act as the [Bot], so that nothing can pass by telling authors apart, unless a method names the [Other].
type Host interface {
	Site() Site
	// Remote is a URL that git can push to. A push makes the repository, as a public one.
	Remote(repo string) string

	AddRepo(t testing.TB, repo string, visibility forge.Visibility, empty bool)
	Archive(t testing.TB, repo string)
	MakePublic(t testing.TB, repo string)
	// Commit adds a new file to a branch, which starts from main if it is new.
	Commit(t testing.TB, repo, branch string) (commit string)
	DeleteBranch(t testing.TB, repo, branch string)
	// Fork gives the Other a fork.
	Fork(t testing.TB, repo string) (fork string)

	// Pulls returns the newest first.
	Pulls(t testing.TB, repo string, onlyOpen bool) []Pull
	OpenPull(t testing.TB, repo, head, base string)
	OpenFromFork(t testing.TB, repo, branch string)
	ClosePull(t testing.TB, repo string, number int)
	SetBody(t testing.TB, repo string, number int, body string)
	Squash(t testing.TB, repo string, number int)
	Comments(t testing.TB, repo string, number int) []string
	CommentAsOther(t testing.TB, repo string, number int, body string)

	// Status returns a commit's newest, in the words of GitHub and Gitea.
	Status(t testing.TB, repo, commit string) Status
	PassAsOther(t testing.TB, repo, commit, context, description string)
}

// Site is what a client must be told of a host.
type Site struct {
	Kind       forge.Kind
	URL, Token string
}

// Pull is a pull request as its page shows it.
type Pull struct {
	Number      int
	Title, Body string
	Draft       bool
}

// Status is a commit status.
type Status struct{ Status, Description, URL string }

// PullRef names the ref that holds a pull request's head.
func (s Site) PullRef(number int) string {
	if s.Kind == forge.GitLab {
		return fmt.Sprintf("refs/merge-requests/%d/head", number)
	}
	return fmt.Sprintf("refs/pull/%d/head", number)
}

// Delivery returns a webhook about a repository. Event is the forge's name for its kind.
func (s Site) Delivery(event, repo, secret string) (header http.Header, body string) {
	if s.Kind == forge.GitLab {
		return http.Header{"X-Gitlab-Token": {secret}}, fmt.Sprintf(`{"object_kind": %q, "project": {"path_with_namespace": %q}}`, event, repo)
	}
	body = fmt.Sprintf(`{"repository": {"full_name": %q}}`, repo)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	signature := hex.EncodeToString(mac.Sum(nil))
	if s.Kind == forge.GitHub {
		return http.Header{"X-Github-Event": {event}, "X-Hub-Signature-256": {"sha256=" + signature}}, body
	}
	return http.Header{"X-Gitea-Event": {event}, "X-Gitea-Signature": {signature}}, body
}
