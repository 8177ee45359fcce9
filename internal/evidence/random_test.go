package evidence

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// author writes uniquely marked lines, among repeats of a few stock ones.
type author struct {
	*rand.Rand
	stockPercent int
}

func newAuthor(seed, stockPercent int) author {
	return author{rand.New(rand.NewPCG(uint64(seed), 1)), stockPercent}
}

func (a author) lines(count int) []string {
	repeats := []string{"\n", "\n", "}\n", "\t}\n", "\treturn nil\n", "\tif err != nil {\n"}
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("mark%d\n", a.Uint64())
		if a.IntN(100) < a.stockPercent {
			lines[i] = repeats[a.IntN(len(repeats))]
		}
	}
	return lines
}

// edit adds, removes, replaces or moves some lines, that many times.
func (a author) edit(lines []string, times int) []string {
	for range times {
		start := a.IntN(len(lines) + 1)
		end := min(start+a.IntN(4), len(lines))
		if a.IntN(4) > 0 {
			lines = slices.Concat(lines[:start], a.lines(a.IntN(4)), lines[end:])
			continue
		}
		end = min(end+a.IntN(6), len(lines))
		rest := slices.Concat(lines[:start], lines[end:])
		lines = slices.Insert(rest, a.IntN(len(rest)+1), lines[start:end]...)
	}
	return lines
}

func join(lines []string) []byte { return []byte(strings.Join(lines, "")) }

// marksOnlyIn returns the marked lines of a that b does not have.
func marksOnlyIn(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(line string) bool {
		return !strings.HasPrefix(line, "mark") || slices.Contains(b, line)
	})
}

func TestMarksAgreeWithTheAnswer(t *testing.T) {
	proofs := 0
	for seed := range 20_000 {
		a := newAuthor(seed, seed%3*25)
		before := a.lines(2 + a.IntN(30))
		half := a.edit(before, 1)
		after := a.edit(half, a.IntN(3))
		copy := a.edit([][]string{before, half, after}[a.IntN(3)], a.IntN(4))
		answer := mustAnswer(t, join(before), join(after), join(copy))
		added, removed := marksOnlyIn(after, before), marksOnlyIn(before, after)
		isWhole := len(marksOnlyIn(added, copy)) == 0 && len(marksOnlyIn(removed, copy)) == len(removed)
		if answer.State == Present && !isWhole {
			t.Fatalf("seed %d: %+v for %q to %q in %q", seed, answer, before, after, copy)
		}
		if slices.Equal(copy, before) && !slices.Equal(before, after) && answer.State != Absent {
			t.Fatalf("seed %d: an untouched copy is %+v for %q to %q", seed, answer, before, after)
		}
		if answer.Exact {
			proofs++
		}
	}
	if proofs < 5000 {
		t.Errorf("only %d cases were proved", proofs)
	}
}

func TestACleanMergeIsProofAsARule(t *testing.T) {
	merges, proofs := 0, 0
	for seed := range 5000 {
		a := newAuthor(seed, seed%3*25)
		before := a.lines(20 + a.IntN(60))
		after, ours := a.edit(before, 1+a.IntN(3)), a.edit(before, 1+a.IntN(3))
		merged, conflicts, err := merge.Merge(join(before), join(ours), join(after), merge.Labels{})
		if err != nil {
			t.Fatal(err)
		}
		if conflicts > 0 {
			continue
		}
		merges++
		if mustAnswer(t, join(before), join(after), merged).Exact {
			proofs++
		}
	}
	t.Logf("%d of %d clean merges are proof", proofs, merges)
	if merges < 2000 || proofs*100 < merges*98 {
		t.Errorf("only %d of %d clean merges are proof", proofs, merges)
	}
}

// With distinct lines, the lines of a copy say what it holds without any diff.
func TestProofImpliesTheChangeIsInItsPlace(t *testing.T) {
	proofs := 0
	for seed := range 20_000 {
		a := newAuthor(seed, 0)
		base := a.lines(2 + a.IntN(7))
		start := a.IntN(len(base))
		end := min(start+a.IntN(3), len(base))
		added := a.lines(a.IntN(3))
		changed := slices.Concat(base[:start], added, base[end:])

		copy := [][]string{base, changed}[a.IntN(2)]
		for range 1 + a.IntN(3) {
			at := a.IntN(len(copy) + 1)
			insert := [][]string{nil, a.lines(1), added, base[start:end]}[a.IntN(4)]
			rest := slices.Concat(copy[:at], copy[min(at+a.IntN(2), len(copy)):])
			if !slices.ContainsFunc(insert, func(line string) bool { return slices.Contains(rest, line) }) {
				copy = slices.Insert(rest, at, insert...)
			}
		}
		if !mustAnswer(t, join(base), join(changed), join(copy)).Exact {
			continue
		}
		proofs++
		if !strings.Contains(string(join(copy)), string(join(added))) {
			t.Fatalf("seed %d: %q lacks %q", seed, copy, added)
		}
		for _, deleted := range base[start:end] {
			if slices.Contains(copy, deleted) {
				t.Fatalf("seed %d: %q still holds %q", seed, copy, deleted)
			}
		}
		if inOrder(base, copy) && !inOrder(changed, copy) {
			t.Fatalf("seed %d: %q holds %q in the wrong place", seed, copy, added)
		}
	}
	if proofs < 3000 {
		t.Errorf("only %d cases were proved", proofs)
	}
}

// inOrder reports whether the lines that a and b share stand in one order.
func inOrder(a, b []string) bool {
	shared := func(of, with []string) []string {
		return slices.DeleteFunc(slices.Clone(of), func(line string) bool { return !slices.Contains(with, line) })
	}
	return slices.Equal(shared(a, b), shared(b, a))
}

func TestAReorderIsJudgedByOrder(t *testing.T) {
	proofs := 0
	for seed := range 20_000 {
		a := newAuthor(seed, seed%2*25)
		before := a.lines(4 + a.IntN(20))
		start := a.IntN(len(before) - 2)
		middle := start + 1 + a.IntN(len(before)-start-1)
		end := middle + 1 + a.IntN(len(before)-middle)
		first, second := before[start:middle], before[middle:end]
		after := slices.Concat(before[:start], second, first, before[end:])
		copy := a.edit([][]string{before, after}[a.IntN(2)], 1+a.IntN(2))
		if !mustAnswer(t, join(before), join(after), join(copy)).Exact {
			continue
		}
		proofs++
		firsts, seconds := placesIn(copy, first), placesIn(copy, second)
		if len(firsts) > 0 && len(seconds) > 0 && slices.Max(firsts) < slices.Min(seconds) {
			t.Fatalf("seed %d: %q keeps the old order of %q, not %q", seed, copy, before, after)
		}
	}
	if proofs < 2000 {
		t.Errorf("only %d cases were proved", proofs)
	}
}

// placesIn returns where copy has the marks of a block.
func placesIn(copy, block []string) (places []int) {
	for _, mark := range marksOnlyIn(block, nil) {
		if at := slices.Index(copy, mark); at >= 0 {
			places = append(places, at)
		}
	}
	return places
}
