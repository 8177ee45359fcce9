//go:build unix

package worktree_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Whole syncs, also ones that fail or are killed, are tested in internal/task/upkeep.

func TestMain(m *testing.M) { gittest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %q", err, says)
	}
}

// checkout returns a repository with one committed file, and its writer.
func checkout(t *testing.T, readOnly bool) (*gittest.Repo, *worktree.Writer) {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a": "old\n"})
	writer, err := worktree.Open(t.Context(), repo.Dir, &git.TreeCache{}, readOnly)
	must(t, err)
	t.Cleanup(writer.Close)
	return repo, writer
}

func TestAFileIsReplacedOnlyIfItIsAsItWasRead(t *testing.T) {
	t.Parallel()
	repo, writer := checkout(t, false)
	repo.Write(gittest.Files{"empty": ""})
	wantRefusal(t, writer.Write(worktree.File{Path: "a", Content: []byte("new\n"), Was: []byte("older\n")}), "a changed while")
	wantRefusal(t, writer.Write(worktree.File{Path: "empty", Content: []byte("new\n")}), "empty changed while")
	if repo.Read("a") != "old\n" {
		t.Errorf("a refused write left %q", repo.Read("a"))
	}

	must(t, os.Chmod(repo.Path("a"), 0o640))
	must(t, writer.Write(worktree.File{Path: "a", Content: []byte("new\n"), Was: []byte("old\n")}, worktree.File{Path: "deep/er/b", Content: []byte("b\n")}))
	info, err := os.Stat(repo.Path("a"))
	must(t, err)
	if repo.Read("a") != "new\n" || repo.Read("deep/er/b") != "b\n" || info.Mode().Perm() != 0o640 {
		t.Errorf("a holds %q, with the mode %v", repo.Read("a"), info.Mode())
	}
}

func TestABaselineIsNotWrittenThroughASymlink(t *testing.T) {
	t.Parallel()
	repo, writer := checkout(t, false)
	outside := t.TempDir()
	must(t, os.Symlink(outside, repo.Path("link")))
	wantRefusal(t, writer.Write(worktree.File{Path: "link/sub/b.tsv", Content: []byte("new\n")}), "nothing is written through one")
	if entries, err := os.ReadDir(outside); err != nil || len(entries) > 0 {
		t.Errorf("the folder outside holds %v (%v)", entries, err)
	}
}

func TestAReadOnlyWriterWritesNothing(t *testing.T) {
	t.Parallel()
	_, writer := checkout(t, true)
	wantRefusal(t, writer.Write(worktree.File{Path: "b", Content: []byte("new\n")}), "read-only")
}

func TestOnlyTheContentThatIsNamedIsDisposable(t *testing.T) {
	t.Parallel()
	repo, writer := checkout(t, false)
	head, err := writer.Repo.Head()
	must(t, err)
	change := worktree.Change{Edit: head.Put("a", object.Regular, []byte("new\n")), Disposable: []object.File{head.Put("a", object.Regular, []byte("markers\n")).File}}
	guard := func(onDisk string) error {
		repo.Write(gittest.Files{"a": onDisk})
		transaction, err := writer.Begin(head, []worktree.Change{change})
		must(t, err)
		// An empty status is what git gives for a file that is marked assume-unchanged.
		return transaction.Guard(git.Status{}, head.Snapshot)
	}
	must(t, guard("markers\n"))
	wantRefusal(t, guard("half resolved\n"), "would replace uncommitted")
}

func TestHalfOfAWriteIsRolledBackUnlessAPersonHasBuiltOnIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		then func(*gittest.Repo)
		want string
	}{
		"left alone": {func(*gittest.Repo) {}, "old\n"},
		"edited":     {func(repo *gittest.Repo) { repo.Write(gittest.Files{"a": "mine\n"}) }, "mine\n"},
		"completed":  {func(repo *gittest.Repo) { repo.Write(gittest.Files{"b": "by hand\n"}) }, "new\n"},
		"committed":  {func(repo *gittest.Repo) { repo.Commit(nil) }, "new\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, writer := checkout(t, false)
			isFull := false
			writer.BeforeWrite = func(what string) error {
				if isFull = isFull || what == "move b"; isFull {
					return syscall.ENOSPC
				}
				return nil
			}
			wantRefusal(t, writer.Write(worktree.File{Path: "a", Content: []byte("new\n"), Was: []byte("old\n")}, worktree.File{Path: "b", Content: []byte("b\n")}), "writing b")
			writer.Close()
			c.then(repo)
			next, err := worktree.Open(t.Context(), repo.Dir, &git.TreeCache{}, false)
			must(t, err)
			next.Close()
			if got := repo.Read("a"); got != c.want {
				t.Errorf("a holds %q, want %q", got, c.want)
			}
		})
	}
}

func TestAScratchCopyLeavesOutWhatIsIgnoredAndHuge(t *testing.T) {
	t.Parallel()
	repo, writer := checkout(t, false)
	repo.Write(gittest.Files{".gitignore": "build/\ntools/\n", "build/big": "", "tools/small": "tool\n"})
	must(t, os.Truncate(repo.Path("build/big"), 1<<30))
	scratch, err := writer.Scratch(t.Context(), nil, nil)
	must(t, err)
	copied := gittest.Repo{Dir: scratch.Root, T: t}
	if _, err := os.Stat(copied.Path("build")); err == nil || !slices.Equal(scratch.LeftOut, []string{"build/"}) || copied.Read("tools/small") != "tool\n" {
		t.Errorf("it left out %q", scratch.LeftOut)
	}
}

func TestAScratchCopyHasNoRoomBehindASymlink(t *testing.T) {
	t.Parallel()
	repo, writer := checkout(t, false)
	must(t, os.Symlink(t.TempDir(), repo.Path("link")))
	scratch, err := writer.Scratch(t.Context(), nil, nil)
	must(t, err)
	wantRefusal(t, scratch.MakeRoom([]string{"link"}), "nothing is written through one")
}
