package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// open returns a repository's history, and a query from its head.
func open(t *testing.T, r *gittest.Repo) (history.History, history.Query) {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir, nil)
	must(t, err)
	t.Cleanup(repo.Close)
	head, err := repo.Head()
	must(t, err)
	return repo, history.Query{From: []object.ID{head.ID}}
}

// spell writes +path for an addition, -path for a deletion, old>new for a rename, and the path for an edit.
func spell(changes []history.Change) string {
	var words []string
	for _, c := range changes {
		switch {
		case c.RenamedFrom != "":
			words = append(words, c.RenamedFrom+">"+c.Path)
		case !c.Before.Exists():
			words = append(words, "+"+c.Path)
		case !c.After.Exists():
			words = append(words, "-"+c.Path)
		default:
			words = append(words, c.Path)
		}
	}
	return strings.Join(words, " ")
}

// wanderer makes a file that is edited, moved with an edit, and moved back into its first directory.
// Another file then takes its first name.
func wanderer(t *testing.T) *gittest.Repo {
	r := gittest.New(t)
	r.Commit(gittest.Files{"src/a": gittest.Source("a", nil)})
	r.Commit(gittest.Files{"src/a": gittest.Source("a", gittest.Lines{5: "one"})})
	r.Remove("src/a")
	r.Commit(gittest.Files{"lib/b": gittest.Source("a", gittest.Lines{5: "two"})})
	r.Remove("lib/b")
	r.Commit(gittest.Files{"src/c": gittest.Source("a", gittest.Lines{5: "two"})})
	r.Commit(gittest.Files{"src/a": gittest.Source("other", nil)})
	return r
}

func TestFilesFollowsRenamesWithinBounds(t *testing.T) {
	t.Parallel()
	h, query := open(t, wanderer(t))
	for bounds, want := range map[history.Bounds]string{
		{}:                       "+src/c",
		{Renames: 1}:             "lib/b>src/c +lib/b",
		{Renames: 9}:             "lib/b>src/c src/a>lib/b src/a +src/a",
		{Renames: 9, Changes: 2}: "lib/b>src/c src/a>lib/b",
	} {
		changes, err := history.OneFile(h, "src/c", query, bounds)
		must(t, err)
		same(t, fmt.Sprintf("%+v", bounds), spell(changes), want)
	}
	query.Paths = []string{"src/a", "src/c"}
	pasts, err := history.Files(h, query, history.Bounds{Renames: 9})
	must(t, err)
	same(t, "the file that took the name", spell(pasts["src/a"]), "+src/a")
}

func TestFollowFindsTheRenamesThatLeadFromACommit(t *testing.T) {
	t.Parallel()
	h, query := open(t, wanderer(t))
	query.Changes = true
	commits, err := h.Log(query)
	must(t, err)
	slices.Reverse(commits)
	files, err := history.Follow(commits, func(c *history.Commit) bool { return c == commits[1] })
	must(t, err)
	if len(files) != 1 {
		t.Fatalf("%d files, want 1", len(files))
	}
	same(t, "changes", spell(files[0].Changes), "+src/a src/a src/a>lib/b lib/b>src/c")
	if want := []history.Name{{Path: "src/a", ReusedBy: commits[4]}, {Path: "lib/b"}, {Path: "src/c"}}; !slices.Equal(files[0].Names, want) {
		t.Errorf("names: got %v, want %v", files[0].Names, want)
	}
}

func TestDiffListsEditsThenDeparturesThenArrivals(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit(gittest.Files{"gone": gittest.Source("gone", nil), "old": gittest.Source("moved", nil), "stays": "1"})
	r.Remove("gone", "old")
	r.Commit(gittest.Files{"added": "new", "new": gittest.Source("moved", gittest.Lines{5: "edit"}), "stays": "2"})
	h, query := open(t, r)
	commits, err := h.Log(query)
	must(t, err)
	changes, err := history.Diff(commits[1].Snapshot, commits[0].Snapshot)
	must(t, err)
	same(t, "changes", spell(changes), "stays -gone old>new +added")
}

func TestWhatAMergeChangesDependsOnTheWalk(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit(gittest.Files{"a": "1", "b": "1"})
	r.Git("checkout", "--quiet", "-b", "side")
	r.Commit(gittest.Files{"a": "2"})
	r.Git("checkout", "--quiet", "main")
	r.Git("merge", "--quiet", "--no-ff", "--no-commit", "side")
	r.Commit(gittest.Files{"b": "only in the merge"})
	h, query := open(t, r)
	query.Changes = true
	for walk, want := range map[history.Walk]string{history.Simplified: "b", history.FirstParents: "a b", history.EveryCommit: "a b"} {
		query.Walk = walk
		commits, err := h.Log(query)
		must(t, err)
		merge := commits[0]
		same(t, fmt.Sprint("walk ", walk), spell(merge.Changes), want)
		b := merge.Changes[len(merge.Changes)-1]
		same(t, "the blobs", b.Before.Blob.String()+"\n"+b.After.Blob.String(), r.Git("rev-parse", "HEAD^:b", "HEAD:b"))
	}
}

func TestNoTextPassesForACommitOrAChange(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	id := r.Commit(gittest.Files{"a": "1"})
	header, change := id+" "+id+" 1", ":100644 100644 "+id+" "+id+" M"
	r.Write(gittest.Files{header: "1"})
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--message="+change)
	h, query := open(t, r)
	query.Changes, query.Messages = true, true
	commits, err := h.Log(query)
	must(t, err)
	if len(commits) != 2 {
		t.Fatalf("%d commits, want 2", len(commits))
	}
	same(t, "message", commits[0].Message, change+"\n")
	same(t, "changes", spell(commits[0].Changes), "+"+header)
}
