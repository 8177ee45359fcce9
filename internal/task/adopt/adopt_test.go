package adopt_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestInitUsesAPasswordAndDoesNotStoreIt(t *testing.T) {
	up, down := gittest.New(t), gittest.New(t)
	pin := up.Commit(gittest.Files{"a.c": "a\n"})
	down.Commit(gittest.Files{"a.c": "a\n"})
	backend := &cgi.Handler{Path: filepath.Join(up.Git("--exec-path"), "git-http-backend"), Root: "/core.git",
		Env: []string{"GIT_PROJECT_ROOT=" + up.Dir, "GIT_HTTP_EXPORT_ALL=1"}, InheritEnv: []string{"PATH"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "sesame" {
			backend.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()

	checkout, err := task.Lock(t.Context(), down.Dir, false)
	if err != nil {
		t.Fatal(err)
	}
	defer checkout.Close()
	url := server.URL + "/core.git"
	options := workspace.Options{Dir: down.Dir, Upstream: strings.Replace(url, "://", "://me:sesame@", 1), Access: git.Access{CacheDir: t.TempDir()}}
	if _, err := adopt.Init(checkout, adopt.Request{Options: options}); err != nil {
		t.Fatal(err)
	}
	if config := down.Read("driftgate.toml"); !strings.Contains(config, "name = \"core\"\nurl = \""+url+"\"\nprivate = true") || strings.Contains(config, "sesame") {
		t.Errorf("the config is:\n%s", config)
	}
	if rows := down.Read("drift-baseline.tsv"); !strings.Contains(rows, pin) {
		t.Errorf("the baseline is:\n%s", rows)
	}
}
