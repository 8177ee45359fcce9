package patch_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/transform"
)

// section writes a change in git's format, or in the plain one.
func section(t *testing.T, plain bool, path string, before, after patch.Version) string {
	t.Helper()
	var out bytes.Buffer
	must(t, patch.WriteGit(&out, object.SHA1, path, path, before, after))
	if _, hunks, hasHunks := strings.Cut(out.String(), "+++ b/"+path+"\n"); plain && hasHunks && before.Mode == after.Mode {
		return "--- " + path + "\n+++ " + path + "\n" + hunks
	}
	return out.String()
}

// randomSeries has up to three patches of a.c, and the first also changes b.c.
func randomSeries(t *testing.T, a author, base patch.Version) *patch.Series {
	t.Helper()
	files, saving, plain := map[string]string{}, savings[a.IntN(len(savings))], a.oneIn(3)
	other := section(t, false, "b.c", text("b\n"), text("ours\n"))
	for i := range 1 + a.IntN(3) {
		next := a.edit(base)
		files[fmt.Sprint("p/", i)] = saving.save(fmt.Sprintf("Subject: Change %d\n\n%s%s-- \n2.40.0\n", i, section(t, plain, "a.c", base, next), other))
		base, other = next, ""
	}
	return load(t, treeOf(t, files), "p/*")
}

func TestRewrittenPatchesGiveWhatWasPromised(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	for seed := range uint64(2000) {
		a := newAuthor(seed)
		base := a.file()
		s := randomSeries(t, a, base)
		move := patch.Move{Path: "a.c", Bases: []patch.Version{base}, Now: a.edit(base)}
		path := move.Path
		if a.oneIn(5) {
			path, move.NewPath = "new name.c", "new name.c"
		}
		holds := func(what string, rewrites patch.Rewrites, want patch.Version) {
			after := rewritten(t, s, "p/*", rewrites)
			wantResult(t, after, path, move.Now, want)
			wantResult(t, after, "b.c", text("b\n"), text("ours\n"))
			if after.Files[0].Subject != "Change 0" || t.Failed() {
				t.Fatalf("seed %d, %s: the first patch is %q", seed, what, contentOf(t, after, "p/0"))
			}
			seen[what] += min(len(rewrites), 1)
		}
		result, rewrites, stuck := s.Rebase(move)
		if stuck == nil {
			holds("rebased", rewrites, result)
		} else {
			seen["stuck"]++
			result = move.Now
		}
		resolved := a.edit(result)
		rewrites, err := s.Refit(move, resolved)
		switch {
		case err == nil:
			holds("refitted", rewrites, resolved)
		case strings.Contains(err.Error(), "saved with CRLF") && a.newline == "\r\n":
		case !slices.ContainsFunc(s.Stages["a.c"], func(stage patch.Stage) bool { return !stage.Section.IsGit }):
			t.Fatalf("seed %d: %v", seed, err)
		}
		holds("dropped", s.Drop(move), move.Now)
	}
	if seen["rebased"] < 200 || seen["stuck"] < 200 || seen["refitted"] < 1500 {
		t.Errorf("too few of some case: %v", seen)
	}
}

func numbered(edits ...string) patch.Version {
	var lines strings.Builder
	for n := 10; n < 50; n++ {
		fmt.Fprintf(&lines, "line %d\n", n)
	}
	return text(strings.NewReplacer(edits...).Replace(lines.String()))
}

func TestARebaseKeepsBothSidesAndNamesTheConflict(t *testing.T) {
	t.Parallel()
	s := load(t, treeOf(t, map[string]string{
		"p/1": section(t, false, "a.c", numbered(), numbered("20", "first")),
		"p/2": section(t, false, "a.c", numbered("20", "first"), numbered("20", "first", "40", "second")),
	}), "p/*")
	move := patch.Move{Path: "a.c", Bases: []patch.Version{text("no base\n"), numbered()}, Now: numbered("10", "a\nb", "38", "fix")}
	result, rewrites, _ := s.Rebase(move)
	edits, err := s.Edits(rewrites)
	if !result.Equal(numbered("10", "a\nb", "20", "first", "38", "fix", "40", "second")) || len(edits) != 1 || edits[0].Path != "p/2" {
		t.Errorf("got %s, %d edits and %v", show(result), len(edits), err)
	}

	move.Now = numbered("20", "theirs")
	if _, _, stuck := s.Rebase(move); stuck != s.Files[0] {
		t.Errorf("stuck on %v", stuck)
	}
	rewrites, err = s.Refit(move, numbered("20", "both", "40", "second"))
	must(t, err)
	after := rewritten(t, s, "p/*", rewrites)
	if first := contentOf(t, after, "p/1"); !strings.Contains(first, "-line theirs\n+line both\n") || contentOf(t, after, "p/2") != contentOf(t, s, "p/2") {
		t.Errorf("the resolution is not in the first patch alone:\n%s", first)
	}
}

func TestARebaseRepeatsNoKey(t *testing.T) {
	t.Parallel()
	const keys = "a: 1\nb: 2\nc: 3\nd: 4\ne: 5\n"
	s := load(t, treeOf(t, map[string]string{"p/1": section(t, false, "a.yml", text(keys), text(keys+"new: ours\n"))}), "p/*")
	if result, _, stuck := s.Rebase(patch.Move{Path: "a.yml", Bases: []patch.Version{text(keys)}, Now: text("new: theirs\n" + keys)}); stuck == nil {
		t.Errorf("got %s", show(result))
	}
}

func TestAPatchThatRenamesOutlivesItsEdit(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	must(t, patch.WriteGit(&out, object.SHA1, "old.c", "a.c", numbered(), numbered("20", "ours")))
	s := load(t, treeOf(t, map[string]string{"p": out.String()}), "p")
	move := patch.Move{Path: "a.c", Bases: []patch.Version{numbered()}, Now: numbered("20", "ours")}
	_, taken, _ := s.Rebase(move)
	for _, rewrites := range []patch.Rewrites{taken, s.Drop(move)} {
		after := rewritten(t, s, "p", rewrites)
		wantResult(t, after, "a.c", numbered(), numbered())
		if after.Files[0].Sections[0].From != "old.c" {
			t.Errorf("the patch is now %q", contentOf(t, after, "p"))
		}
	}
	move.Now = patch.Version{}
	if edits, err := s.Edits(s.Drop(move)); len(edits) != 1 || edits[0].File.Exists() {
		t.Errorf("the rename of a deleted file is kept: %+v, %v", edits, err)
	}
}

func TestARefitUndoesALaterTransform(t *testing.T) {
	t.Parallel()
	s := load(t, treeOf(t, map[string]string{"p": section(t, false, "a.c", numbered(), numbered("20", "first"))}), "p")
	step, err := transform.Replace("line", "row")
	must(t, err)
	s.Stages["a.c"] = append(s.Stages["a.c"], patch.Stage{Step: step})
	move := patch.Move{Path: "a.c", Now: numbered()}
	rewrites, err := s.Refit(move, numbered("line", "row", "20", "other"))
	must(t, err)
	wantResult(t, rewritten(t, s, "p", rewrites), "a.c", numbered(), numbered("20", "other"))
	if _, err := s.Refit(move, numbered()); !errors.Is(err, patch.ErrIrreversible) {
		t.Errorf("a copy that the transform cannot give: %v", err)
	}
}

func TestEachPatchKeepsItsOwnPartOfAResolution(t *testing.T) {
	t.Parallel()
	type edits = []string
	for name, c := range map[string]struct{ first, both, upstream, copied, between edits }{
		"both conflict": {
			edits{"20", "A"}, edits{"20", "A", "40", "B"}, edits{"20", "U", "40", "V"}, edits{"20", "UA", "40", "VB"}, edits{"20", "UA", "40", "V"}},
		"the second stands on the next line": {
			edits{"20", "A"}, edits{"20", "A", "21", "B"}, edits{"20", "U"}, edits{"20", "U\nA", "21", "B"}, edits{"20", "U\nA"}},
		"the second inserts below the first": {
			edits{"20", "A"}, edits{"20", "A\nB"}, edits{"20", "U"}, edits{"20", "UA\nB"}, edits{"20", "UA"}},
		"the second rewrites the first": {
			edits{"20", "A"}, edits{"20", "B"}, edits{"20", "U"}, edits{"20", "UB"}, edits{"20", "A"}},
		"the second and upstream insert in one place": {
			edits{"20", "A"}, edits{"20", "A", "40", "40\nB"}, edits{"20", "U", "40", "40\nV"}, edits{"20", "UA", "40", "40\nB\nV"}, edits{"20", "UA", "40", "40\nV"}},
		"the second deletes a line that upstream changed": {
			edits{"20", "A"}, edits{"20", "A", "line 40\n", ""}, edits{"20", "U", "40", "V"}, edits{"20", "UA", "line 40\n", ""}, edits{"20", "UA", "40", "V"}},
		"upstream's line is taken for both": {
			edits{"20", "A", "30", "C"}, edits{"20", "B", "30", "C", "40", "D"}, edits{"20", "U"}, edits{"20", "U", "30", "C", "40", "D"}, edits{"20", "U", "30", "C"}},
	} {
		s := load(t, treeOf(t, map[string]string{
			"p/1": section(t, false, "a.c", numbered(), numbered(c.first...)),
			"p/2": section(t, false, "a.c", numbered(c.first...), numbered(c.both...)),
		}), "p/*")
		now := numbered(c.upstream...)
		rewrites, err := s.Refit(patch.Move{Path: "a.c", Bases: []patch.Version{numbered()}, Now: now}, numbered(c.copied...))
		must(t, err)
		after := rewritten(t, s, "p/*", rewrites)
		if wantResult(t, after, "a.c", now, numbered(c.copied...)); len(after.Files) != 2 {
			t.Fatalf("%s: a patch is gone", name)
		}
		if got, _ := load(t, after.Tree, "p/1").Apply("a.c", now); !got.Equal(numbered(c.between...)) {
			t.Errorf("%s: the first patch is\n%s", name, contentOf(t, after, "p/1"))
		}
	}
}

func TestPatchesThatFitNoBaseAreNotFolded(t *testing.T) {
	t.Parallel()
	s := load(t, treeOf(t, map[string]string{
		"p/1": section(t, false, "a.c", numbered(), numbered("20", "A")),
		"p/2": section(t, false, "a.c", numbered(), numbered("40", "B")),
	}), "p/*")
	for _, now := range []patch.Version{numbered("20", "U"), numbered("20", "U", "40", "V")} {
		rewrites, err := s.Refit(patch.Move{Path: "a.c", Now: now}, numbered("20", "UA", "40", "B"))
		must(t, err)
		if after := rewritten(t, s, "p/*", rewrites); contentOf(t, after, "p/2") != contentOf(t, s, "p/2") {
			t.Errorf("the second patch is now %q", contentOf(t, after, "p/2"))
		}
	}
	_, err := s.Refit(patch.Move{Path: "a.c", Now: numbered("20", "U", "40", "V")}, numbered("20", "UA", "40", "VB"))
	if err == nil || !strings.Contains(err.Error(), "p/2 fits neither") {
		t.Errorf("got %v", err)
	}
}

func TestFuzzDoesNotChooseBetweenPlaces(t *testing.T) {
	t.Parallel()
	s := load(t, treeOf(t, map[string]string{"p": "--- a.c\n+++ a.c\n@@ -11,7 +11,7 @@\n a\n b\n c\n-old\n+new\n d\n e\n f\n"}), "p")
	for file, want := range map[string]string{
		"x\nx\nc\nold\nd\nx\n":               "x\nx\nc\nnew\nd\nx\n",
		"x\nx\nx\nold\nd\ne\nf\n":            "",
		"c\nold\nd\nx\nc\nold\nd\n":          "",
		"a\nb\nc\nnew\nd\ne\nf\nc\nold\nd\n": "", // It has the patch already.
	} {
		if got, _ := s.ApplyWithFuzz("a.c", text(file), text("")); string(got.Content) != want {
			t.Errorf("%q: got %q, want %q", file, got.Content, want)
		}
	}
	for copied, isNearest := range map[string]bool{"c\nold\nd\nx\nc\nnew\nd\n": true, "c\nnew\nd\nx\nc\nold\nd\n": false} {
		if _, applies := s.ApplyWithFuzz("a.c", text("c\nold\nd\nx\nc\nold\nd\n"), text(copied)); applies != isNearest {
			t.Errorf("%q bears out the nearest place: %t", copied, applies)
		}
	}
}
