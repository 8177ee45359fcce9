package source_test

import (
	"testing"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// edit changes the file "a" in one commit.
type edit func(*gittest.Repo)

func lines(edits gittest.Lines) edit { return content(gittest.Source("a", edits)) }

func content(text string) edit {
	return func(r *gittest.Repo) { r.Commit(gittest.Files{"a": text}) }
}

func remove(r *gittest.Repo) {
	r.Remove("a")
	r.Commit(nil)
}

func makeExecutable(r *gittest.Repo) {
	r.Git("update-index", "--chmod=+x", "a")
	r.Git("commit", "--quiet", "--message=Make it executable")
}

func TestWhatAMoveToAnotherBranchDrops(t *testing.T) {
	t.Parallel()
	fix, feature, both := lines(gittest.Lines{5: "fix"}), lines(gittest.Lines{20: "feature"}), lines(gittest.Lines{5: "fix", 20: "feature"})
	for name, test := range map[string]struct {
		left  edit
		taken []edit
		kept  bool
	}{
		"an older commit":          {fix, nil, false},
		"never taken":              {fix, []edit{feature}, false},
		"cherry-picked":            {fix, []edit{feature, both}, true},
		"half taken":               {both, []edit{fix}, false},
		"taken and reverted":       {fix, []edit{both, feature}, false},
		"taken and built on":       {fix, []edit{both, lines(gittest.Lines{5: "better fix"})}, true},
		"another fix":              {fix, []edit{lines(gittest.Lines{5: "another fix"})}, false},
		"taken, then file deleted": {fix, []edit{both, remove}, true},
		"file deleted without it":  {fix, []edit{remove}, false},
		"a deletion, taken":        {remove, []edit{feature, remove}, true},
		"a deletion, not taken":    {remove, []edit{feature}, false},
		"a mode, taken":            {makeExecutable, []edit{feature, makeExecutable}, true},
		"a mode, not taken":        {makeExecutable, []edit{feature}, false},
		"another binary":           {content("\x00one"), []edit{content("\x00two")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			up := gittest.New(t)
			lines(nil)(up)
			up.Git("tag", "base")
			test.left(up)
			up.Git("checkout", "--quiet", "--force", "-b", "taken", "base")
			up.Commit(gittest.Files{"other": "The histories part here."})
			for _, commit := range test.taken {
				commit(up)
			}
			kind, dropped := source.DropsChanges, "a"
			if test.kept {
				kind, dropped = source.Harmless, ""
			}
			if got := judgeMove(t, up); got.Kind != kind || got.Dropped != dropped {
				t.Errorf("kind %d, dropped %q; want kept=%t", got.Kind, got.Dropped, test.kept)
			}
		})
	}
}

// judgeMove moves a pin from the branch main to the branch taken.
func judgeMove(t *testing.T, up *gittest.Repo) source.MoveVerdict {
	t.Helper()
	src, err := source.Open(t.Context(), up.Dir, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(src.Close)
	resolve := func(name string) history.Commit {
		commit, err := src.Resolve(name)
		if err != nil {
			t.Fatal(err)
		}
		return commit
	}
	verdict, err := src.JudgeMove(source.Move{From: resolve("main").ID, To: resolve("taken"), InScope: func(path string) bool { return path == "a" }})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}
