package merge

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	const noNewline = "\n\\ No newline at end of file\n"
	for _, c := range []struct {
		name     string
		old, new []byte
		want     []Hunk
	}{
		{"equal", file("a"), file("a"), nil},
		{"created", nil, file("a b"), []Hunk{{0, 0, 1, 2, "@@ -0,0 +1,2 @@\n+a\n+b\n"}}},
		{"emptied", file("a"), nil, []Hunk{{1, 1, 0, 0, "@@ -1 +0,0 @@\n-a\n"}}},
		{"newline added", []byte("a"), file("a"), []Hunk{{1, 1, 1, 1, "@@ -1 +1 @@\n-a" + noNewline + "+a\n"}}},
		{"six lines apart", file("a 1 2 3 4 5 6 b"), file("1 2 3 4 5 6"), []Hunk{
			{1, 8, 1, 6, "@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n"},
		}},
		{"seven lines apart", file("a 1 2 3 4 5 6 7 b"), file("1 2 3 4 5 6 7"), []Hunk{
			{1, 4, 1, 3, "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n"},
			{6, 4, 5, 3, "@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n"},
		}},
	} {
		if got := mustDiff(t, c.old, c.new); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %#v, want %#v", c.name, got, c.want)
		}
	}
}

func FuzzDiff(f *testing.F) {
	f.Add([]byte("a\nb\na\nb\n"), []byte("b\na\nb\na"), uint8(0))
	f.Add([]byte("\xff\r\n\n\n1\n2\n"), []byte("2\n\n\xfe\r\n1\n\n"), uint8(40))
	f.Fuzz(func(t *testing.T, old, new []byte, budget uint8) {
		checkEdits(t, old, new, searchBudget)
		checkEdits(t, old, new, int(budget))
	})
}

func TestEditsAreRightOnAnyBudget(t *testing.T) {
	for seed := range 1500 {
		_, old, new := threeVersions(seed)
		checkEdits(t, old, new, seed%500)
		checkEdits(t, old, new, searchBudget)
	}
}

// checkEdits replays the edits, and returns how many lines they name.
func checkEdits(t *testing.T, old, new []byte, budget int) (size int) {
	t.Helper()
	texts, err := split(old, new)
	if err != nil {
		t.Fatal(err)
	}
	var got []byte
	copied := 0
	for i, e := range compare(texts[0].IDs, texts[1].IDs, budget) {
		if i > 0 && e.Old.Start <= copied {
			t.Fatalf("edit %v touches the one before", e)
		}
		got = append(append(got, texts[0].Bytes(Span{copied, e.Old.Start})...), texts[1].Bytes(e.New)...)
		copied = e.Old.End
		size += e.Old.Len() + e.New.Len()
	}
	if got = append(got, texts[0].Bytes(Span{copied, len(texts[0].IDs)})...); !bytes.Equal(got, new) {
		t.Fatalf("the edits turn %.200q into %.200q, not %.200q", old, got, new)
	}
	return size
}

func TestHardInputsFinish(t *testing.T) {
	t.Parallel()
	const count = 100_000
	a := newAuthor(1)
	shuffle := func(lines []string) []byte {
		a.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		return join(lines)
	}
	twoKinds := slices.Repeat([]string{"a\n", "b\n"}, count/2)
	run := strings.Repeat("a\n", count/2)
	for name, pair := range map[string][2][]byte{
		"shuffled":         {join(numbered("a", count)), shuffle(numbered("a", count))},
		"unrelated":        {join(numbered("a", count)), join(numbered("b", count))},
		"two kinds":        {shuffle(twoKinds), shuffle(twoKinds)},
		"nearly contained": {[]byte(run + run + "b\na\n"), []byte("b\n" + run + "b\n")},
	} {
		t.Run(name, func(t *testing.T) { checkEdits(t, pair[0], pair[1], searchBudget) })
	}
}

func TestAnchorsKeepAHardDiffShort(t *testing.T) {
	lines := numbered("a", 1000)
	old := join(lines)
	for i := 0; i < len(lines); i += 10 {
		lines[i], lines[i+1] = lines[i+1], lines[i]
	}
	if size := checkEdits(t, old, join(lines), 20_000); size != 200 {
		t.Errorf("100 swaps took %d lines", size)
	}
}

func TestWithinEditsIsExact(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		edits int
	}{{"abcabba", "cbabac", 5}, {"", "abc", 3}, {"abc", "", 3}, {"aaab", "baaa", 2}, {"ab", "cd", 4}} {
		a, b := []rune(c.a), []rune(c.b)
		if !withinEdits(a, b, c.edits) || withinEdits(a, b, c.edits-1) {
			t.Errorf("%q and %q are not found to be %d edits apart", c.a, c.b, c.edits)
		}
	}
}
