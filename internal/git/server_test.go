package git_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// server is on loopback, and fails every request after the first few, which ends a runaway git.
type server struct {
	url                string
	requests, listings atomic.Int32
}

func serve(t *testing.T, handler http.Handler) *server {
	t.Helper()
	const mostRequests = 40
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "info/refs") {
			s.listings.Add(1)
		}
		if s.requests.Add(1) > mostRequests {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL + "/.git"
	return s
}

// smart serves a repository as a forge does, with filters.
func smart(t *testing.T, up *gittest.Repo) http.Handler {
	t.Helper()
	up.Git("config", "uploadpack.allowFilter", "true")
	return &cgi.Handler{Path: testenv.Program(t, "GIT", "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + up.Dir, "GIT_HTTP_EXPORT_ALL=1"}}
}

// twoCommits returns a repository whose file "a" held "old" and now holds "new".
func twoCommits(t *testing.T) (up *gittest.Repo, older string) {
	t.Helper()
	up = gittest.New(t)
	older = up.Commit(gittest.Files{"a": "old"})
	up.Commit(gittest.Files{"a": "new"})
	return up, older
}

func openRemote(t *testing.T, url string, access git.Access, history bool) *git.Remote {
	t.Helper()
	remote, err := git.OpenRemote(t.Context(), url, access, history, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(remote.Close)
	return remote
}

// expectA wants the content of the file "a" at a revision.
func expectA(t *testing.T, remote *git.Remote, revision, want string) {
	t.Helper()
	commit, err := remote.Resolve(revision)
	var file object.File
	var content []byte
	if err == nil {
		file, err = commit.File("a")
	}
	if err == nil {
		content, err = commit.Content(file)
	}
	if err != nil || string(content) != want {
		t.Fatalf("at %s: got %q (%v), want %q", revision, content, err, want)
	}
}
