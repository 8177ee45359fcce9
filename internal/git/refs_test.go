package git

import (
	"fmt"
	"testing"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestAbbreviationsAreExpandedInProcess(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	packed := r.Commit(gittest.Files{"a": "a"})
	// These two blobs' ids both begin with 6bb2.
	r.Commit(gittest.Files{"b": "195\n", "c": "389\n"})
	r.Git("repack", "-adq")
	loose := r.Commit(gittest.Files{"a": "b"})
	objects := ours(t, r).objects
	for _, id := range []string{packed, loose} {
		if got := objects.Expand(id[:12]); got.String() != id {
			t.Errorf("%s expands to %s", id[:12], got)
		}
	}
	if r.Blob("b")[:4] != r.Blob("c")[:4] {
		t.Fatal("the blobs share no prefix")
	}
	for _, text := range []string{r.Blob("b")[:4], "000000000000", "main", ""} {
		if got := objects.Expand(text); !got.IsZero() {
			t.Errorf("%q expands to %s", text, got)
		}
	}
}

func TestAmongManyTagsALooseOneWins(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	old := r.Commit(gittest.Files{"a": "a"})
	var names []string
	for n := range 12 {
		names = append(names, fmt.Sprint("v", n))
		r.Git("tag", "--message=Release", names[n])
	}
	r.Git("pack-refs", "--all")
	moved := r.Commit(gittest.Files{"a": "b"})
	r.Git("tag", "--force", "v3")
	dated := ours(t, r).DateTags(append(names, "none"))
	if len(dated) != len(names) || dated["v3"].ID.String() != moved || dated["v11"].ID.String() != old {
		t.Errorf("got %v", dated)
	}
}

func TestAnotherRootBringsNoOldHistoryIntoAListing(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit(gittest.Files{"a": "a"})
	parse := func(text string) object.ID {
		id, _ := object.ParseID(text)
		return id
	}
	pin := parse(r.Commit(gittest.Files{"a": "b"}))
	r.Git("checkout", "--quiet", "--orphan", "gui")
	other := parse(r.Commit(gittest.Files{"gui": "gui"}))
	r.Git("checkout", "--quiet", "main")
	r.Git("merge", "--quiet", "--no-edit", "--allow-unrelated-histories", "gui")
	query := history.Query{From: []object.ID{parse(r.Git("rev-parse", "main"))}, Including: []object.ID{other}, After: pin, Walk: history.EveryCommit}
	if commits, err := ours(t, r).Log(query); err != nil || len(commits) != 2 {
		t.Errorf("got %d commits and %v, want the merge and the other root", len(commits), err)
	}
}
