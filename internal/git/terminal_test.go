//go:build unix

package git

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func listing(t *testing.T, url string) command {
	t.Helper()
	return command{ctx: t.Context(), dir: t.TempDir(), args: []string{"ls-remote", url}, env: []string{"no_proxy=*", "GIT_ASKPASS=", "SSH_ASKPASS="}}
}

func TestAGitThatNeedsAPasswordWaitsForTheTerminal(t *testing.T) {
	t.Parallel()
	terminal := &Terminal{exists: true}
	for status, isNeeded := range map[int]bool{http.StatusUnauthorized: true, http.StatusNotFound: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		if _, err := terminal.runWithoutTerminal(listing(t, server.URL)); err == nil || terminal.isNeededAfter(err) != isNeeded {
			t.Errorf("after %d: %v", status, err)
		}
		server.Close()
	}
}

func TestSSHStartsOnlyInItsTurn(t *testing.T) {
	t.Parallel()
	terminal, started := &Terminal{exists: true}, filepath.Join(t.TempDir(), "started")
	c := listing(t, "ssh://host.invalid/x")
	c.with("GIT_SSH_VARIANT=simple", "GIT_SSH_COMMAND=touch '"+started+"'; false")
	_, err := terminal.runWithoutTerminal(c)
	if _, statErr := os.Stat(started); statErr == nil || !terminal.isNeededAfter(err) {
		t.Fatalf("without the terminal: %v, %v", err, statErr)
	}
	_, err = terminal.run(&c)
	if _, statErr := os.Stat(started); statErr != nil {
		t.Errorf("with the terminal: %v, %v", err, statErr)
	}
}

func TestAGitWithoutTheTerminalShowsNoMeters(t *testing.T) {
	t.Parallel()
	up, terminal := gittest.New(t), &Terminal{exists: true}
	up.Commit(gittest.Files{"a": "a\n"})
	terminal.turn.Lock()
	defer terminal.turn.Unlock()
	var shown strings.Builder
	remote, err := OpenRemote(t.Context(), "file://"+up.Dir, Access{CacheDir: t.TempDir(), Progress: &shown, Terminal: terminal}, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	if _, err := remote.Resolve("main"); err != nil || shown.Len() > 0 {
		t.Errorf("%v; shown: %q", err, shown.String())
	}
}

func TestHost(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"https://me:pw@Host.example:8443/x", "ssh://git@host.example/x", "git@host.example:a/b", "host.example:x"} {
		if got := Host(url); got != "host.example" {
			t.Errorf("%s: got %q", url, got)
		}
	}
}
