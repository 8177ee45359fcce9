package evidence

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
)

// trace judges each step from one version to the next. The first version is the pin's.
func trace(t *testing.T, copy []byte, versions [][]byte) []Tally {
	t.Helper()
	blobs := make(map[object.ID][]byte)
	history := History{Read: func(id object.ID) ([]byte, error) { return blobs[id], nil }}
	var steps []Step
	for i, content := range versions {
		id := object.SHA1.Sum("blob", content)
		blobs[id], history.Versions = content, append(history.Versions, id)
		if i > 0 {
			steps = append(steps, Step{Before: history.Versions[i-1], After: id, Earlier: i, Later: i})
		}
	}
	tallies, err := Trace(copy, history, steps)
	if err != nil {
		t.Fatal(err)
	}
	return tallies
}

func TestTrace(t *testing.T) {
	for _, c := range []struct{ name, versions, copy, want string }{
		{"one of two", "a b c d | a x b c d | a x b c y d", "a b c y d", "absent strong"},
		{"rewritten since", "a b | a x b | a y b | a z b", "own a z b", "strong strong strong"},
		{"not yet rewritten", "a b | a x b | a y b | a z b", "own a x b", "strong absent absent"},
		{"older than what it rewrites", "a w b | a x b | a y b", "own a w b", "absent absent"},
		{"rewritten in part", "a b | a p q r b | a p Q r b", "own a p Q r b", "strong strong"},
		{"only the rewritten part", "a b | a p q r b | a p Q r b", "a Q b", "absent strong"},
		{"rewritten beside our own line", "a b c d | a x b c d | a y b c d", "a own y b c d", "present strong"},
		{"moved since", "a b c d e | a x b c d e | a b c d x e", "own a b c d x e", "strong strong"},
		{"a later neighbour alone", "a b c | a x b c | a x y b c", "a y b c", "absent strong"},

		{"a revert that we lack", "a b | a x b | a b", "own a x b", "strong absent"},
		{"neither a change nor its revert", "a b | a x b | a b", "own a b", "undone strong"},
		{"older than both", "a b c | a x b c | a x b C | a b C", "own a b c", "undone absent absent"},
		{"newer than both", "a b c | a x b c | a b c | a b C", "own a b C", "outlived strong strong"},
		{"restored among lines that we lack", "a b c d | a x b c d | a b c d | a x b c y z d", "own a x b c d", "strong undone absent"},
		{"landed again", "a b c | a x b c | a b c | a b C | a x b C", "a x b c", "strong undone absent strong"},
		{"without the part that was taken back", "a b c d | a x b c y d | a x b c d", "own a x b c d", "outlived strong"},

		{"other line breaks", "a b | a f(x,~y) b", "a f(x, ~y) b", "strong"},
		{"commented out", "a b | a f(x) b", "a //~f(x) b", "unclear"},
		{"an adapted backport", "a b | a p q r b", "a p Q r b", "adapted"},
		{"without a comment", "a b | a //~note p q b", "a p q b", "adapted"},
		{"without a line of code", "a b | a p q r s b", "a p q s b", "partly"},
		{"only a brace by chance", "a b c d | a } b c p q r d", "a } b c d", "absent"},
		{"reworked", "a x b | a y b", "a z b", "unclear"},
	} {
		var versions [][]byte
		for words := range strings.SplitSeq(c.versions, "|") {
			versions = append(versions, text(words))
		}
		var got []string
		for _, tally := range trace(t, text(c.copy), versions) {
			got = append(got, describe(tally))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func describe(t Tally) string {
	switch {
	case t.IsStrong():
		return "strong"
	case t.IsAdapted():
		return "adapted"
	case t.IsUndone() && t.State() == Present:
		return "outlived"
	case t.IsUndone():
		return "undone"
	}
	return t.State().String()
}

// The copy is one of upstream's versions, with a line of our own at its top.
func TestACopyHasTheChangesUpToItsVersion(t *testing.T) {
	earlier, earlierFound, later, laterFound := 0, 0, 0, 0
	for seed := range 1500 {
		a := newAuthor(seed, seed%3*20)
		history := [][]string{a.lines(20 + a.IntN(40))}
		versions := [][]byte{join(history[0])}
		for i := range 8 {
			history = append(history, a.edit(history[i], 1+a.IntN(2)))
			versions = append(versions, join(history[i+1]))
		}
		ours := a.IntN(len(history))
		for i, tally := range trace(t, join(slices.Concat([]string{"ours\n"}, history[ours])), versions) {
			added := marksOnlyIn(history[i+1], history[i])
			isThere := tally.State() == Present || tally.IsAdapted()
			switch {
			case len(added) == 0:
			case i < ours && isThere:
				earlier, earlierFound = earlier+1, earlierFound+1
			case i < ours:
				earlier++
			case isThere && len(marksOnlyIn(added, history[len(history)-1])) < len(added):
				t.Fatalf("seed %d: step %d passes for carried, as %s; it lacks %q", seed, i, tally.Why(), added)
			case isThere:
				later, laterFound = later+1, laterFound+1
			default:
				later++
			}
		}
	}
	t.Logf("found %d of %d earlier changes, and %d of %d later ones", earlierFound, earlier, laterFound, later)
	if earlierFound*100 < earlier*98 || laterFound*200 > later {
		t.Error("want 98% of the earlier changes, and at most one in 200 of the later ones")
	}
}

// Each of 200 versions changes a line of its own, but for a few that rework line 10.
func TestTraceReadsOnlyTheVersionsThatDifferWhereWeDo(t *testing.T) {
	reworked := map[int]string{20: "checked(size)", 90: "bounded(size)", 92: "saturated(size)"}
	var lines []string
	for n := range 230 {
		lines = append(lines, fmt.Sprintf("line_%d\n", n))
	}
	blobs, reads := map[object.ID][]byte{}, 0
	history := History{Pin: 199, Read: func(id object.ID) ([]byte, error) {
		reads++
		return blobs[id], nil
	}}
	for n := range 200 {
		if text, isReworked := reworked[n]; isReworked {
			lines[10] = text + "\n"
		} else {
			lines[30+n] = fmt.Sprintf("changed_%d\n", n)
		}
		id := object.SHA1.Sum("blob", join(lines))
		blobs[id], history.Versions = join(lines), append(history.Versions, id)
	}
	fix := Step{Before: history.Versions[19], After: history.Versions[20], Earlier: 20, Later: 20, InPin: true, Passed: true}
	for ours, want := range map[string]string{"line_10": "absent", "checked(size)": "strong", "bounded(size)": "strong", "our_own(size)": "unclear"} {
		lines[10], reads = ours+"\n", 0
		tallies, err := Trace(join(lines), history, []Step{fix})
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(tallies[0]); got != want || reads > 25 {
			t.Errorf("with %s: got %s after %d reads, want %s after a few", ours, got, reads, want)
		}
	}
}

// The copy has an older version's start and the pin's end. Reading every version is the reference.
func TestSkippedVersionsMakeNoChangeStrong(t *testing.T) {
	strong, kept := 0, 0
	for seed := range 300 {
		a := newAuthor(seed, seed%3*20)
		past := [][]string{a.lines(150)}
		for i := range 40 {
			past = append(past, a.edit(past[i], 1))
		}
		blobs := map[object.ID][]byte{}
		history := History{Pin: 40, Read: func(id object.ID) ([]byte, error) { return blobs[id], nil }}
		for _, lines := range past {
			id := object.SHA1.Sum("blob", join(lines))
			blobs[id], history.Versions = join(lines), append(history.Versions, id)
		}
		older, n := past[a.IntN(40)], 1+a.IntN(20)
		ours := join(slices.Concat(older[:min(20, len(older))], past[40][min(20, len(past[40])):]))
		history.Versions, history.Pin = history.Versions[n-1:], 40-(n-1)
		step := Step{Before: history.Versions[0], After: history.Versions[1], Earlier: 1, Later: 1, InPin: true, Passed: true}
		skipping, err := Trace(ours, history, []Step{step})
		if err != nil {
			t.Fatal(err)
		}
		// Asking about every step makes it read every version.
		steps := []Step{step}
		for i := 2; i < len(history.Versions); i++ {
			steps = append(steps, Step{Before: history.Versions[i-1], After: history.Versions[i], Earlier: i, Later: i})
		}
		whole, err := Trace(ours, history, steps)
		if err != nil {
			t.Fatal(err)
		}
		if skipping[0].IsStrong() && !whole[0].IsStrong() {
			t.Errorf("seed %d: %s, but all versions show that %s", seed, skipping[0].Why(), whole[0].Why())
		}
		if whole[0].IsStrong() {
			strong++
		}
		if skipping[0].IsStrong() {
			kept++
		}
	}
	if strong == 0 || 100*kept < 99*strong {
		t.Errorf("%d of %d changes stay strong, want 99%%", kept, strong)
	}
}
