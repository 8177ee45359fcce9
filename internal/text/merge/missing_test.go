package merge

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestMissing(t *testing.T) {
	const carried, missing = true, false
	for _, c := range []struct {
		name, base, changed, copy string
		want                      bool
	}{
		{"no change", "a b", "a b", "x", carried},
		{"equal", "a x b", "a y b", "a y b", carried},
		{"own edit far off", "a x b c", "a y b c", "a y b C", carried},
		{"own edit above", "a x b", "a y b", "A y b", carried},
		{"own edits around", "a x b", "a y b", "A y B", carried},
		{"own line below", "a x b", "a y b", "a y own b", carried},
		{"insertion beside an own one", "a b", "a y b", "a own y b", carried},
		{"own edit between two", "a x m z b", "a X m Z b", "a X M Z b", carried},
		{"deletion within a larger one", "a x b c", "a b c", "a c", carried},
		{"brace beside another carried edit", "a b c d", "a } b y d", "a } b y own d", carried},

		{"untouched", "a x b", "a y b", "a x b", missing},
		{"unrelated edit", "a x b c", "a y b c", "a x b C", missing},
		{"reworked", "a x b", "a y b", "a z b", missing},
		{"half carried", "a x b", "a y z b", "a y b", missing},
		{"split by an own line", "a x b", "a y z b", "a y own z b", missing},
		{"old line kept", "a x b", "a y b", "a x y b", missing},
		{"old line kept below", "a x b", "a y b", "A y x b", missing},
		{"deleted instead", "a x b", "a y b", "a b", missing},
		{"deletion not carried", "a x b", "a b", "A x b", missing},
		{"deleted line reworded", "a x b", "a b", "a X b", missing},
		{"deleted line or its neighbour reworded", "a x b", "a b", "X b", missing},
		{"one repeat too many", "a x x x b", "a x b", "a x x b", missing},
		{"one repeat too few", "a x b", "a x x x b", "a x x b", missing},
		{"the repeat is the old line", "a x b", "a x x b", "a x B", missing},
		{"wrong place", "a b c d", "a y b c d", "a b c y d", missing},
		{"wrong side of a reworded line", "a b c", "a y b c", "a B y c", missing},
		{"wrong twin", "a x b x c", "a y b x c", "a x b y c", missing},
		{"wrong twin deleted", "a x b x c", "a b x c", "a x b c", missing},
		{"chance line in an own block", "a b", "a y b", "a if y end b", missing},
		{"chance brace", "a b", "a } b", "a if } b", missing},
		{"chance brace for a deleted line", "a b c", "a } b c", "a } c", missing},
		{"move half done", "x a b c", "a b c x", "a b c", missing},
	} {
		hunks := mustMissing(t, file(c.base), file(c.changed), file(c.copy))
		if got := len(hunks) == 0; got != c.want {
			t.Errorf("%s: carried is %v, with the hunks %v", c.name, got, hunks)
		}
	}
}

func TestMissingSeesLineEndings(t *testing.T) {
	for _, changed := range []string{"a\nb\nc", "a\nb\nc\r\n"} {
		if len(mustMissing(t, file("a b c"), []byte(changed), file("a B c"))) != 1 {
			t.Errorf("the change to %q passes for carried", changed)
		}
	}
}

func TestMissingReturnsOnlyTheHunksLeft(t *testing.T) {
	base, changed := file("a 1 2 3 4 5 6 7 b"), file("A A 1 2 3 4 5 6 7 B")
	got := mustMissing(t, base, changed, file("A A 1 2 3 own 4 5 6 7 b"))
	if want := mustDiff(t, base, changed)[1:]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// With distinct lines, the lines of a copy say what it holds without any diff.
func TestProofImpliesTheChangeIsThere(t *testing.T) {
	proofs := 0
	for seed := range 20_000 {
		a := newAuthor(seed)
		a.repeatPercent = 0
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
		if len(mustMissing(t, join(base), join(changed), join(copy))) > 0 {
			continue
		}
		proofs++
		if !bytes.Contains(join(copy), join(added)) {
			t.Fatalf("seed %d: %q lacks %q", seed, copy, added)
		}
		for _, deleted := range base[start:end] {
			if at := slices.Index(copy, deleted); at >= 0 && inOrder(base, copy) {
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

func FuzzMissing(f *testing.F) {
	f.Add("a\nx\nb\n", "a\ny\nb\n", "A\ny\nb\n")
	f.Add("x\nx\n", "x\n", "x\nx\nx")
	f.Fuzz(func(t *testing.T, base, changed, copy string) {
		all := mustDiff(t, []byte(base), []byte(changed))
		if got := mustMissing(t, []byte(base), []byte(changed), []byte(base)); !slices.Equal(got, all) {
			t.Fatalf("an untouched copy lacks %v, not %v", got, all)
		}
		hunks := mustMissing(t, []byte(base), []byte(changed), []byte(copy))
		for _, hunk := range hunks {
			if !slices.Contains(all, hunk) {
				t.Fatalf("%v is not one of %v", hunk, all)
			}
		}
		for line := range strings.Lines(changed) {
			if len(hunks) == 0 && !strings.Contains(base, line) && !strings.Contains(copy, line) {
				t.Fatalf("proved without the new line %q", line)
			}
		}
	})
}
