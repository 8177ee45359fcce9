package git

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// Each test here shows go-git being wrong without an error, and this package being right.
// If the first half of one fails, go-git has improved, and a workaround may go.

func stock(r *gittest.Repo) *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(r.Path(".git")), cache.NewObjectLRUDefault())
}

func ours(t *testing.T, r *gittest.Repo) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), r.Dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return repo
}

func looseFile(id string) string { return ".git/objects/" + id[:2] + "/" + id[2:] }

func TestTrapAMissingSubtreeEndsTheWalk(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit(gittest.Files{"d/a": "a", "z": "z"})
	r.Remove(looseFile(r.Blob("d")))
	tree, err := gitobject.GetTree(stock(r), plumbing.NewHash(r.Blob("")))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tree.Files().Next(); !errors.Is(err, io.EOF) {
		t.Errorf("go-git: %v", err)
	}
	head, _ := ours(t, r).Head()
	if walker := object.Walk(head.Snapshot, "", "", nil); walker.Next() || !errors.Is(walker.Err(), object.ErrMissing) {
		t.Errorf("ours: %v", walker.Err())
	}
}

func TestTrapAnObjectUnderTheWrongNameIsBelieved(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit(gittest.Files{"a": "a", "b": "b"})
	a := r.Blob("a")
	r.Remove(looseFile(a))
	r.Write(gittest.Files{looseFile(a): r.Read(looseFile(r.Blob("b")))})
	if _, err := gitobject.GetBlob(stock(r), plumbing.NewHash(a)); err != nil {
		t.Errorf("go-git: %v", err)
	}
	id, _ := object.ParseID(a)
	if _, err := ours(t, r).Blob(id, 10); err == nil || !strings.Contains(err.Error(), "does not hash to its id") {
		t.Errorf("ours: %v", err)
	}
}

func TestTrapAnEmptyRefFallsBackToAnOlderOne(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	older := r.Commit(nil)
	r.Git("pack-refs", "--all")
	r.Commit(nil)
	r.Write(gittest.Files{".git/refs/heads/main": ""})
	if ref, err := stock(r).Reference("refs/heads/main"); err != nil || ref.Hash().String() != older {
		t.Errorf("go-git: %v, %v", ref, err)
	}
	if _, err := ours(t, r).Resolve("main"); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("ours: %v", err)
	}
}

func TestRevisionsResolveAsInGit(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	first, second := r.Commit(gittest.Files{"a": "1"}), r.Commit(gittest.Files{"a": "2"})
	r.Git("branch", first[:1])
	r.Git("tag", "--annotate", "--message=One", "v1", first)
	r.Git("tag", "--annotate", "--message=Again", "nested", "v1")
	// Git takes the first of two tree lines.
	person := " T <t@example.invalid> 1 +0000\n"
	odd := r.Feed("tree "+r.Blob("")+"\nauthor"+person+"committer"+person+"tree "+r.Git("rev-parse", "v1^{tree}")+"\n\nOdd\n", "hash-object", "-w", "-t", "commit", "--literally", "--stdin")
	repo := ours(t, r)
	for _, revision := range []string{"HEAD", "main@{1}", "main~", first[:1], "nested", second[:8], strings.ToUpper(first), odd} {
		commit, err := repo.Resolve(revision)
		if got, want := commit.ID.String()+"\n"+commit.Root.String(), r.Git("rev-parse", revision+"^{commit}", revision+"^{tree}"); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", revision, got, err, want)
		}
	}
	for _, revision := range []string{"main^{tree}", "main:a", "", "--all", "main..v1", "../HEAD", strings.Repeat("0", 40)} {
		if commit, err := repo.Resolve(revision); err == nil {
			t.Errorf("%q resolved to %s", revision, commit.ID)
		}
	}
}
