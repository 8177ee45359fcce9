package recipes

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inProject(t *testing.T, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(filepath.Join("..", "..", "..", path))
	must(t, err)
	return absolute
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func readYAML[Document any](t *testing.T, path string) (document Document) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, inProject(t, path))), &document))
	return document
}

// shell runs a script as the CI systems do, checks its exit code, and returns its log.
func shell(t *testing.T, dir, script string, env []string, want int) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "BASH", "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), gittest.Environment()...), env...)
	log, err := cmd.CombinedOutput()
	if exit := (*exec.ExitError)(nil); !errors.As(err, &exit) {
		must(t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != want {
		t.Fatalf("exit %d, want %d:\n%s", got, want, log)
	}
	return string(log)
}

// checkout returns a clone with one commit on top of origin/main. Upstream has moved on since the pin.
func checkout(t *testing.T, change gittest.Files) *gittest.Repo {
	t.Helper()
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/b.c": "upstream moved on\n"})
	clone := down.Clone()
	clone.Commit(change)
	return clone
}

var (
	harmless   = gittest.Files{"README": "unrelated\n"}
	unrecorded = gittest.Files{"lib/a.c": "an edit with no reason\n"}
)
