// Package forgetest runs forges on loopback for tests: a real Gitea, and mocks
// of GitHub and GitLab around real git repositories. Start with [Host].
package forgetest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/testing/testenv"
)

// Bot is the ordinary user, not an administrator, that every Gitea starts with.
const Bot = "bot"

// patience bounds each wait. It is generous, since only a failing test uses it up.
const patience = 2 * time.Minute

const settings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[repository]
DEFAULT_BRANCH = main
ENABLE_PUSH_CREATE_USER = true
ENABLE_PUSH_CREATE_ORG = true
DEFAULT_PUSH_CREATE_PRIVATE = false
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
; A queued deletion of a branch would close the next pull request from that name.
[queue.push_update]
TYPE = immediate
[log]
LEVEL = Warn
`

// Gitea is a server with data of its own. Its methods fail the test that they are given.
type Gitea struct {
	Account // the Bot's, with every scope

	program, home string
	server        *exec.Cmd
	exited        chan struct{}
}

// StartGitea starts the program that $GITEA or PATH names, and stops it when the
// test ends. Each of extraSettings is a piece of app.ini, with its section's header.
func StartGitea(t testing.TB, extraSettings ...string) *Gitea {
	t.Helper()
	g := &Gitea{program: testenv.Program(t, "GITEA", "gitea"), home: t.TempDir()}
	port := freePort(t)
	g.URL = fmt.Sprintf("http://127.0.0.1:%d", port)
	ini := fmt.Sprintf(settings, g.home, port) + strings.Join(extraSettings, "\n")
	must(t, os.WriteFile(filepath.Join(g.home, "app.ini"), []byte(ini), 0o600))
	g.admin(t, "migrate")
	g.Account = g.CreateUser(t, Bot)
	t.Cleanup(g.Stop)
	g.Start(t)
	return g
}

// Start brings a stopped server back, on the same port and with the same data.
func (g *Gitea) Start(t testing.TB) {
	t.Helper()
	if g.server != nil {
		t.Fatal("Gitea is running already")
	}
	log, err := os.Create(filepath.Join(g.home, "web.log"))
	must(t, err)
	server, exited := g.command("web"), make(chan struct{})
	server.Stdout, server.Stderr = log, log
	must(t, server.Start())
	must(t, log.Close())
	g.server, g.exited = server, exited
	go func() {
		_ = server.Wait() // being killed is its normal end
		close(exited)
	}()
	WaitFor(t, "Gitea to start", func() bool {
		select {
		case <-exited:
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("Gitea exited:\n%s", output)
		default:
		}
		return g.Try(http.MethodGet, "user", nil, nil) == nil
	})
}

// Stop kills the server without warning, as a crash would.
func (g *Gitea) Stop() {
	if g.server != nil {
		_ = g.server.Process.Kill() // fails only if it has exited
		<-g.exited
		g.server = nil
	}
}

// Restart is Stop and then Start.
func (g *Gitea) Restart(t testing.TB) {
	t.Helper()
	g.Stop()
	g.Start(t)
}

// CreateUser adds an ordinary user, whose token has every scope.
func (g *Gitea) CreateUser(t testing.TB, login string) Account {
	t.Helper()
	g.admin(t, "admin", "user", "create", "--username", login, "--email", login+"@example.invalid",
		"--random-password", "--must-change-password=false", "--admin=false")
	return Account{URL: g.URL, Login: login, Token: g.CreateToken(t, login, "all")}
}

// CreateToken gives a user one more token, with scopes such as "write:repository".
func (g *Gitea) CreateToken(t testing.TB, login string, scopes ...string) string {
	t.Helper()
	words := strings.Fields(g.admin(t, "admin", "user", "generate-access-token", "--raw",
		"--username", login, "--token-name", unique(), "--scopes", strings.Join(scopes, ",")))
	if len(words) == 0 {
		t.Fatal("Gitea printed no token")
	}
	return words[len(words)-1]
}

func (g *Gitea) admin(t testing.TB, args ...string) string {
	t.Helper()
	var problems strings.Builder
	command := g.command(args...)
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		t.Fatalf("gitea %s: %v\n%s%s", strings.Join(args, " "), err, output, &problems)
	}
	return string(output)
}

// command passes on only PATH, so that no git, Gitea or proxy setting leaks in.
func (g *Gitea) command(args ...string) *exec.Cmd {
	common := []string{"--config", filepath.Join(g.home, "app.ini"), "--work-path", g.home}
	command := exec.CommandContext(context.Background(), g.program, append(common, args...)...)
	command.Dir = g.home
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.home, "USER=gitea"}
	return command
}

func freePort(t testing.TB) int {
	t.Helper()
	probe, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	must(t, probe.Close())
	return probe.Addr().(*net.TCPAddr).Port
}

// WaitFor polls until done. Much of Gitea's API lags behind a push.
func WaitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
