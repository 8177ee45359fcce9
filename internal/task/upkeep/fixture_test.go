//go:build unix

package upkeep

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(childVariable); dir != "" {
		os.Exit(childSync(dir))
	}
	gittest.Main(m)
}

// syncIn names its target, so that it goes to upstream's newest commit also where an earlier sync is under way.
func syncIn(ctx context.Context, dir string, commit bool, beforeWrite func(string) error) (*Result, error) {
	checkout, err := task.Lock(ctx, dir, false)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	if beforeWrite != nil {
		checkout.BeforeWrite = beforeWrite
	}
	return Sync(ctx, checkout, SyncRequest{Workspace: workspace.Options{Dir: dir, Ref: "main"}, Commit: commit, Messages: io.Discard})
}

func mustSync(t *testing.T, down *gittest.Repo, commit bool) *Result {
	t.Helper()
	outcome, err := syncIn(t.Context(), down.Dir, commit, nil)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// busyPair has every kind of write waiting: a copy, a merge with a rename, a deletion,
// a file and a folder that change places, a mode, a symlink, an ignored file and a converted one.
func busyPair(t *testing.T, conflict bool) (down *gittest.Repo) {
	t.Helper()
	up, down := gittest.Pair(t)
	down.Commit(gittest.Files{".gitignore": "*.md\n", ".gitattributes": "*.bat text eol=crlf\n"})
	up.Commit(gittest.Files{"src/to-folder": "file\n", "src/to-file/deep/x": "x\n", "src/run.sh": "true\n", "src/gone/only": "only\n"})
	mustSync(t, down, true)

	up.Remove("src/b.c", "src/p.c", "src/to-folder", "src/to-file", "src/gone")
	must(t, os.Chmod(up.Path("src/run.sh"), 0o700))
	must(t, os.Symlink("a.c", up.Path("src/link")))
	fix := gittest.Lines{5: "int fix;"}
	if conflict {
		fix[30] = "int theirs;"
	}
	up.Commit(gittest.Files{"src/a.c": "new\n", "src/sub/q.c": gittest.Source("p", fix), "src/to-folder/y": "y\n", "src/to-file": "now a file\n",
		"src/NOTES.md": "notes\n", "src/make.bat": "echo\n"})
	return down
}

func copyOf(t *testing.T, repo *gittest.Repo) *gittest.Repo {
	t.Helper()
	clone := &gittest.Repo{Dir: t.TempDir(), T: t}
	must(t, os.CopyFS(clone.Dir, os.DirFS(repo.Dir)))
	return clone
}

// state describes the working tree, the index and HEAD's tree.
func state(t *testing.T, repo *gittest.Repo) string {
	t.Helper()
	var text strings.Builder
	must(t, filepath.WalkDir(repo.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" {
			return filepath.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path)
		fmt.Fprintf(&text, "%s %v %q\n", path[len(repo.Dir):], info.Mode()&(fs.ModeType|0o100), content)
		return nil
	}))
	locks, err := filepath.Glob(repo.Path(".git/*.lock"))
	must(t, err)
	return fmt.Sprintln(text.String(), repo.Git("ls-files", "--stage"), repo.Git("log", "--format=%T"), len(locks))
}
