//go:build unix

package upkeep

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// wantStop wants a sync that names something, and changes nothing.
func wantStop(t *testing.T, down *gittest.Repo, named string) {
	t.Helper()
	before := state(t, down)
	if _, err := syncIn(t.Context(), down.Dir, true, nil); err == nil || !strings.Contains(err.Error(), named) {
		t.Fatalf("want a stop that names %s, got %v", named, err)
	}
	if after := state(t, down); after != before {
		t.Fatalf("the stopped sync changed something:\n%s\nwas:\n%s", after, before)
	}
}

func TestUncommittedWorkStopsTheSync(t *testing.T) {
	t.Parallel()
	start := busyPair(t, false)
	edit := func(down *gittest.Repo, path string) { down.Write(gittest.Files{path: "work in progress\n"}) }
	stageOnly := func(down *gittest.Repo, path string) {
		edit(down, path)
		down.Git("add", path)
		down.Remove(path)
	}
	for name, c := range map[string]struct {
		path  string
		plant func(down *gittest.Repo, path string)
	}{
		"edited":            {"lib/a.c", edit},
		"edited, to delete": {"lib/b.c", edit},
		"edited, to rename": {"lib/p.c", edit},
		"untracked":         {"lib/sub/q.c", edit},
		"ignored":           {"lib/NOTES.md", edit},
		"ignored in a folder that becomes a file": {"lib/to-file/deep/ours.md", edit},
		"untracked where a folder goes":           {"lib/sub", edit},
		"deleted":                                 {"lib/a.c", func(down *gittest.Repo, path string) { down.Remove(path) }},
		"made executable":                         {"lib/a.c", func(down *gittest.Repo, path string) { _ = os.Chmod(down.Path(path), 0o700) }},
		"staged only": {"lib/a.c", func(down *gittest.Repo, path string) {
			edit(down, path)
			down.Git("add", path)
			down.Git("restore", "--source=HEAD", "--worktree", path)
		}},
		"staged only, where a folder goes":             {"lib/sub", stageOnly},
		"staged only, in a folder that becomes a file": {"lib/to-file/ours", stageOnly},
		"assume-unchanged": {"lib/a.c", func(down *gittest.Repo, path string) {
			down.Git("update-index", "--assume-unchanged", path)
			edit(down, path)
		}},
		"skip-worktree": {"lib/a.c", func(down *gittest.Repo, path string) {
			down.Git("update-index", "--skip-worktree", path)
			edit(down, path)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			down := copyOf(t, start)
			c.plant(down, c.path)
			wantStop(t, down, c.path)
		})
	}
}

func TestAnEditDuringTheSyncIsKept(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"lib/a.c", "lib/b.c", "lib/NOTES.md", "drift-baseline.tsv"} {
		down := busyPair(t, false)
		_, err := syncIn(t.Context(), down.Dir, false, func(what string) error {
			if what == "lock the index" {
				down.Write(gittest.Files{path: "saved meanwhile\n"})
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), path) || down.Read(path) != "saved meanwhile\n" {
			t.Errorf("%s holds %q, and the sync said %v", path, down.Read(path), err)
		}
	}
}

func TestNothingIsWrittenThroughASymlink(t *testing.T) {
	t.Parallel()
	down, outside := busyPair(t, false), t.TempDir()
	must(t, os.Symlink(outside, down.Path("lib/sub")))
	wantStop(t, down, "lib/sub")

	down.Commit(nil)
	if mustSync(t, down, false).Done() {
		t.Error("a committed symlink is in the way, so the sync cannot be done")
	}
	if entries, err := os.ReadDir(outside); err != nil || len(entries) > 0 {
		t.Errorf("the folder outside holds %v (%v)", entries, err)
	}
}

func TestUpstreamCannotReachTheGitFolder(t *testing.T) {
	t.Parallel()
	for _, name := range []string{".git", ".GIT", "git~1", ".git.", ".git ", ".g\u200cit", ".git::$INDEX_ALLOCATION", ".."} {
		up, down := gittest.Pair(t)
		hostile := up.Feed(fmt.Sprintf("100644 blob %s\tconfig\n", up.Blob("README")), "mktree")
		src := up.Feed(fmt.Sprintf("040000 tree %s\t%s\x00", hostile, name)+up.Git("ls-tree", "-z", "HEAD:src"), "mktree", "-z")
		root := up.Feed(fmt.Sprintf("040000 tree %s\tsrc\n", src), "mktree")
		up.Git("update-ref", "HEAD", up.Git("commit-tree", "-p", "HEAD", "-m", "Hostile", root))
		wantStop(t, down, name)
	}
}

func TestAFileThatGitWouldAlterStopsTheSync(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/dos.txt": "one\r\ntwo\r\n", "src/a.c": "new\n"})
	down.Commit(gittest.Files{".gitattributes": "*.txt text\n"})
	wantStop(t, down, "lib/dos.txt")

	// Under text=auto, git leaves a file alone that it already stores with CRLF.
	down.Commit(gittest.Files{".gitattributes": "* text=auto\n"})
	mustSync(t, down, true)
	if down.Blob("lib/dos.txt") != up.Blob("src/dos.txt") || down.Clone().Git("status", "--porcelain") != "" {
		t.Error("the committed blob is not upstream's, or a fresh clone is not clean")
	}
}

func TestNewAttributesThatWouldAlterAnOldFileStopTheSync(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/dos.txt": "one\r\ntwo\r\n"})
	mustSync(t, down, true)
	up.Write(gittest.Files{"src/.gitattributes": "*.txt text\n"})
	up.Git("add", "src/.gitattributes")
	up.Git("commit", "--message=Declare text")
	wantStop(t, down, "lib/dos.txt")
}

func TestSyncInOtherCheckouts(t *testing.T) {
	t.Parallel()
	start := busyPair(t, false)
	plain := copyOf(t, start)
	mustSync(t, plain, true)
	configured := func(settings ...string) func(*gittest.Repo) *gittest.Repo {
		return func(r *gittest.Repo) *gittest.Repo { return r.Clone(settings...) }
	}
	for name, checkout := range map[string]func(*gittest.Repo) *gittest.Repo{
		"autocrlf":    configured("-c", "core.autocrlf=true"),
		"ignorecase":  configured("-c", "core.ignorecase=true"),
		"no symlinks": configured("-c", "core.symlinks=false", "-c", "core.fileMode=false"),
		"split index": configured("-c", "core.splitIndex=true"),
		"many files":  configured("-c", "feature.manyFiles=true"),
		"shallow":     configured("--depth=1"),
		"sparse":      configured("--sparse", "--filter=blob:none", "-c", "index.sparse=true"),
		"linked": func(r *gittest.Repo) *gittest.Repo {
			linked := &gittest.Repo{Dir: r.T.TempDir(), T: r.T}
			r.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
			return linked
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			down := checkout(copyOf(t, start))
			if !mustSync(t, down, true).Done() {
				t.Fatal("the sync is not done")
			}
			if got, want := down.Git("ls-tree", "-r", "HEAD"), plain.Git("ls-tree", "-r", "HEAD"); got != want {
				t.Errorf("committed:\n%s\nin a plain clone:\n%s", got, want)
			}
			if status := down.Git("status", "--porcelain", "--ignored"); status != "" {
				t.Errorf("left over: %s", status)
			}
		})
	}
}

func TestCommitLeavesOtherWorkStaged(t *testing.T) {
	t.Parallel()
	down := busyPair(t, false)
	down.Write(gittest.Files{"README": "staged\n", "new.txt": "staged\n", "planned.txt": "later\n", "lib/ours.c": "in scope\n"})
	down.Git("add", "README", "new.txt")
	down.Git("add", "--intent-to-add", "planned.txt")
	if notes := mustSync(t, down, true).Notes; len(notes) != 1 || !strings.Contains(notes[0], "lib/ours.c") {
		t.Errorf("the notes should name the uncommitted file in scope: %q", notes)
	}
	if got, want := down.Git("status", "--porcelain"), "M  README\nA  new.txt\n A planned.txt\n?? lib/ours.c"; got != want {
		t.Errorf("status:\n%s\nwant:\n%s", got, want)
	}
}
