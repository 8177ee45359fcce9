package git_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestAStaticFileServerIsFetchedFrom(t *testing.T) {
	t.Parallel()
	for _, history := range []bool{false, true} {
		t.Run(fmt.Sprint("history=", history), func(t *testing.T) {
			t.Parallel()
			up, older := twoCommits(t)
			up.Git("update-server-info")
			static := serve(t, http.FileServer(http.Dir(up.Dir)))
			access := git.Access{CacheDir: t.TempDir(), Unattended: true}
			remote := openRemote(t, static.url, access, history)
			expectA(t, remote, "main", "new")
			expectA(t, remote, older, "old")
			if listings := static.listings.Load(); listings > 3 {
				t.Errorf("the refs were listed %d times", listings)
			}

			up.Commit(gittest.Files{"a": "packed"})
			up.Git("repack", "-adq")
			expectA(t, openRemote(t, static.url, access, history), "main", "packed")
		})
	}
}

// The variable that recent gits obey is switched off here, as if git were an old one.
func TestGitStartsNoFetchOfItsOwn(t *testing.T) {
	up, _ := twoCommits(t)
	up.Git("update-server-info")
	static := serve(t, http.FileServer(http.Dir(up.Dir)))
	shim := &gittest.Repo{Dir: t.TempDir(), T: t}
	script := fmt.Sprintf("#!/bin/sh\nunset GIT_NO_LAZY_FETCH\nPATH='%s' exec git \"$@\"\n", os.Getenv("PATH"))
	if err := os.WriteFile(shim.Path("git"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", shim.Dir)
	expectA(t, openRemote(t, static.url, git.Access{CacheDir: t.TempDir()}, true), "main", "new")
	if listings := static.listings.Load(); listings > 3 {
		t.Errorf("the refs were listed %d times", listings)
	}
}

func TestAServerThatRefusesBlobsByIDGetsAnUnfilteredFetch(t *testing.T) {
	t.Parallel()
	for _, history := range []bool{false, true} {
		t.Run(fmt.Sprint("history=", history), func(t *testing.T) {
			t.Parallel()
			up, older := twoCommits(t)
			backend := smart(t, up)
			// In its first protocol, git hands out only what a ref points to.
			strict := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				r.Header.Del("Git-Protocol")
				backend.ServeHTTP(w, r)
			}))
			access := git.Access{CacheDir: t.TempDir()}
			remote := openRemote(t, strict.url, access, history)
			expectA(t, remote, "main", "new")
			expectA(t, remote, older, "old")

			up.Commit(gittest.Files{"a": "newer"})
			strict.listings.Store(0)
			expectA(t, openRemote(t, strict.url, access, history), "main", "newer")
			if listings := strict.listings.Load(); listings != 2 {
				t.Errorf("a later run made %d connections, and not one to list and one to fetch", listings)
			}
		})
	}
}

func TestAProxyThatRefusesBlobsGetsAnUnfilteredFetch(t *testing.T) {
	t.Parallel()
	up, _ := twoCommits(t)
	backend, blob := smart(t, up), up.Blob("a")
	proxy := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || bytes.Contains(body, []byte("want "+blob)) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		backend.ServeHTTP(w, r)
	}))
	expectA(t, openRemote(t, proxy.url, git.Access{CacheDir: t.TempDir()}, false), "main", "new")
}

func TestABlobThatTheServerLacksCostsNoUnfilteredFetch(t *testing.T) {
	t.Parallel()
	up, _ := twoCommits(t)
	up.Git("config", "uploadpack.allowAnySHA1InWant", "true") // An old http-backend speaks only the first protocol.
	access := git.Access{CacheDir: t.TempDir()}
	remote := openRemote(t, serve(t, smart(t, up)).url, access, false)
	if _, err := remote.Resolve("main"); err != nil {
		t.Fatal(err)
	}
	_, err := remote.Cache().Blob(object.SHA1.Sum("blob", []byte("never committed")), object.MaxContent)
	if caches, _ := filepath.Glob(filepath.Join(access.CacheDir, "*.git")); !errors.Is(err, object.ErrMissing) || len(caches) != 1 {
		t.Errorf("got %v, and the caches %q", err, caches)
	}
}

func TestAHalfMadeCacheMendsItself(t *testing.T) {
	t.Parallel()
	up, older := twoCommits(t)
	up.Git("config", "uploadpack.allowFilter", "true")
	for _, pattern := range []string{"HEAD", "config", "shallow", "refs/driftgate/*", "objects/pack/*.pack", "objects/pack/*.idx"} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			access := git.Access{CacheDir: t.TempDir()}
			expectA(t, openRemote(t, "file://"+up.Dir, access, false), "main", "new")
			for _, kept := range []int64{0, 12} {
				files, _ := filepath.Glob(filepath.Join(access.CacheDir, "*.git", pattern))
				if len(files) == 0 {
					t.Fatal("the cache has no such file")
				}
				for _, file := range files {
					cutShort(t, file, kept)
				}
				remote := openRemote(t, "file://"+up.Dir, access, false)
				expectA(t, remote, "main", "new")
				expectA(t, remote, older, "old")
			}
		})
	}
}

func cutShort(t *testing.T, file string, kept int64) {
	t.Helper()
	if err := os.Chmod(file, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(file, kept); err != nil {
		t.Fatal(err)
	}
}

func TestASoundCacheIsKept(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		up := gittest.New(t, "--object-format="+format)
		up.Git("config", "uploadpack.allowFilter", "true")
		tip := up.Commit(gittest.Files{"a": "new"})
		access := git.Access{CacheDir: t.TempDir()}
		expectA(t, openRemote(t, "file://"+up.Dir, access, false), "main", "new")
		up.Remove(".git")
		expectA(t, openRemote(t, "file://"+up.Dir, access, false), tip, "new")
	}
}

func TestTheDownstreamLendsItsConfig(t *testing.T) {
	up, _ := twoCommits(t)
	backend := smart(t, up)
	private := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case !slices.Equal(r.Header.Values("X-From"), []string{"global", "included", "local"}):
			w.WriteHeader(http.StatusForbidden)
		case password != "s3cret":
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	address := strings.TrimSuffix(private.url, "/.git")
	down := gittest.New(t)
	down.Write(gittest.Files{
		".git/.gitconfig": "[http]\nextraHeader = X-From: global\n[includeIf \"gitdir:" + down.Dir + "/\"]\npath = included\n",
		".git/included":   "[http]\nextraHeader = X-From: included\n",
		".git/logins":     strings.Replace(address, "://", "://me:s3cret@", 1) + "\n",
	})
	t.Setenv("GIT_CONFIG_GLOBAL", down.Path(".git/.gitconfig"))
	t.Setenv("HOME", down.Path(".git")) // Git 2.31 lacks the variable above.
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	down.Git("config", "http.extraHeader", "X-From: local")
	down.Git("config", "credential.helper", "store --file=.git/logins")
	down.Git("config", "url."+address+"/.insteadOf", address+"/moved/")
	repo, err := git.Open(t.Context(), down.Dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()

	access := git.Access{CacheDir: t.TempDir(), Downstream: repo}
	expectA(t, openRemote(t, address+"/moved/.git", access, false), "main", "new")

	access.Unattended = true
	if _, err := openRemote(t, private.url, access, false).Refs(); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("a server borrowed the downstream's headers: %v", err)
	}
}

func TestABranchIsFoundWithoutListingPullRequests(t *testing.T) {
	t.Parallel()
	up, older := twoCommits(t)
	up.Git("update-ref", "refs/pull/1/head", older)
	backend := smart(t, up)
	var sentPulls atomic.Bool
	forge := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		backend.ServeHTTP(answer, r)
		if strings.Contains(answer.Body.String(), "refs/pull/") {
			sentPulls.Store(true)
		}
		maps.Copy(w.Header(), answer.Header())
		_, _ = answer.Body.WriteTo(w)
	}))
	remote := openRemote(t, forge.url, git.Access{CacheDir: t.TempDir()}, false)
	expectA(t, remote, "main", "new")
	if sentPulls.Load() {
		t.Error("the server had to list its pull requests")
	}
	expectA(t, remote, "HEAD", "new")
	expectA(t, remote, "refs/pull/1/head", "old")
}
