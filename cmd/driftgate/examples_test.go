//go:build unix

package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// The states of the playground at which a page starts, each one a step further in the tutorial.
const (
	untouched = ":"
	adopted   = `driftgate scan --adopt
driftgate record deps/ring/ring.c --reason "All memory comes from our pool." --keeps pool_alloc
git add -A
git commit -qm "Put ring under the drift gate"`
	synced = adopted + "\ndriftgate sync --commit"
)

var workedExamples = map[string]string{
	"tutorial":       untouched,
	"guide/adopt":    untouched,
	"guide/patches":  adopted,
	"guide/update":   synced,
	"guide/backport": adopted,
	"guide/audit":    adopted,
	"guide/review":   adopted,
}

// Each command in a console block is run on a terminal, and must print what the page shows. With -update, the page is rewritten.
func TestTheManualShowsRealOutput(t *testing.T) {
	t.Parallel()
	for name, start := range workedExamples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := newPlayground(t)
			app.run(start, "0")
			shown := readPage(t, name)
			printed := regexp.MustCompile("(?ms)^```console\n.*?^```$").ReplaceAllStringFunc(shown, app.replay)
			switch {
			case app.commands < 2:
				t.Error("the page has no console block")
			case *update:
				if err := os.WriteFile(filepath.Join("..", "..", "docs", name+".md"), []byte(printed), 0o600); err != nil {
					t.Fatal(err)
				}
			case printed != shown:
				t.Errorf("the page is out of date; run this test with -update. It would become:\n%s", printed)
			}
		})
	}
}

// playground is what docs/examples/playground.sh builds.
type playground struct {
	t        *testing.T
	root     string
	commands int
}

func newPlayground(t *testing.T) *playground {
	t.Helper()
	root := filepath.Join(t.TempDir(), "playground")
	script := exec.CommandContext(t.Context(), "sh", filepath.Join("..", "..", "docs", "examples", "playground.sh"), root)
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("playground.sh: %v\n%s", err, output)
	}
	return &playground{t: t, root: root}
}

// replay returns a console block with what its commands print now. A command exits 0, unless it ends in "# exits N".
func (p *playground) replay(block string) string {
	var replayed strings.Builder
	replayed.WriteString("```console\n")
	for line := range strings.Lines(block) {
		if command, isCommand := strings.CutPrefix(strings.TrimSpace(line), "$ "); isCommand {
			command, code, _ := strings.Cut(command, " # exits ")
			replayed.WriteString(line + p.run(command, cmp.Or(code, "0")))
		}
	}
	return replayed.String() + "```"
}

// run returns what stays on the terminal after a command.
func (p *playground) run(command, wantCode string) string {
	p.t.Helper()
	p.commands++
	shell := exec.CommandContext(p.t.Context(), "sh", "-ec", command)
	shell.Dir = filepath.Join(p.root, "app")
	shell.Env = append(gittest.Environment(),
		"PATH="+os.Getenv("PATH"), "HOME="+p.root, "GIT_ALLOW_PROTOCOL=file", "DRIFTGATE_OSV_API=none", "GORACE=atexit_sleep_ms=0",
		"NO_COLOR=1", "GIT_PAGER=cat", "GIT_AUTHOR_DATE=2025-08-01T12:00:00Z", "GIT_COMMITTER_DATE=2025-08-01T12:00:00Z")
	terminal, err := pty.Start(shell)
	if err != nil {
		p.t.Fatal(err)
	}
	defer terminal.Close()
	output, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error.
	_ = shell.Wait()                  // The exit code says it all.
	if code := strconv.Itoa(shell.ProcessState.ExitCode()); code != wantCode {
		p.t.Errorf("%s exited %s, not %s:\n%s", command, code, wantCode, output)
	}
	text := strings.ReplaceAll(string(output), "\r\n", "\n")
	overwritten := regexp.MustCompile("(?m)^.*\r|\x1b\\[[0-9;]*[Km]") // A line of progress, and git's colours.
	return strings.ReplaceAll(overwritten.ReplaceAllString(text, ""), p.root, "/tmp/playground")
}
