package merge

import (
	"bytes"
	"strings"
	"testing"
)

func TestMerge(t *testing.T) {
	const open, middle, end = "<<<<<<< ours\n", "=======\n", ">>>>>>> theirs\n"
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"all empty", "", "", "", ""},
		{"apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
		{"the same edit", "a\nb\n", "a\nB\n", "a\nB\n", "a\nB\n"},
		{"one repeat deleted by both", "a\nx\nx\nx\n", "A\nx\nx\nx\n", "a\nx\nx\n", "A\nx\nx\n"},
		{"final newline dropped", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nc", "A\nb\nc"},
		{"invalid UTF-8", "\xff\nb\n\xfe\n", "\xfe\nb\n\xfe\n", "\xff\nb\n\xfd\n", "\xfe\nb\n\xfd\n"},
		{"touching", "a\nb\n", "A\nb\n", "a\nB\n", open + "A\nb\n" + middle + "a\nB\n" + end},
		{"edit against deletion", "a\n", "A\n", "", open + "A\n" + middle + end},
		{"refined", "", "a\nb\nc\n", "a\nB\nc\n", "a\n" + open + "b\n" + middle + "B\n" + end + "c\n"},
		{"unterminated", "a", "b", "c", open + "b\n" + middle + "c\n" + end},
		{"CRLF", "a\r\n", "b\r\n", "c", "<<<<<<< ours\r\nb\r\n=======\r\nc\r\n>>>>>>> theirs\r\n"},
		{"joined when close", "", "a\n1\nb\n", "A\n1\nB\n", open + "a\n1\nb\n" + middle + "A\n1\nB\n" + end},
		{
			"split when far", "", "a\n1\n2\n3\n4\nb\n", "A\n1\n2\n3\n4\nB\n",
			open + "a\n" + middle + "A\n" + end + "1\n2\n3\n4\n" + open + "b\n" + middle + "B\n" + end,
		},
	} {
		got, conflicts := mustMerge(t, []byte(c.base), []byte(c.ours), []byte(c.theirs))
		if string(got) != c.want || conflicts != strings.Count(c.want, open[:7]) {
			t.Errorf("%s: got %q with %d conflicts, want %q", c.name, got, conflicts, c.want)
		}
	}
}

func TestLabelsStayOnTheMarkerLine(t *testing.T) {
	got, _, err := Merge(file("a"), file("b"), file("c"), Labels{Theirs: "two\nlines"})
	if want := "<<<<<<<\nb\n=======\nc\n>>>>>>> two lines\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestMarkers(t *testing.T) {
	for content, want := range map[string]int{
		"<<<<<<< a\nb\n=======\nc\n>>>>>>> d\n":                2,
		"<<<<<<<\r\n>>>>>>>":                                   2,
		"<<<<<<<<< ours\n||||||||| base\n>>>>>>>>> theirs\r\n": 3,
		">>>>>>>>> Section\n|||||||\n":                         0,
		"Title\n=======\n":                                     0,
		"<<<<<<<<\n <<<<<<< a\n>>>>>>>a\n<<<":                  0,
	} {
		if got := Markers([]byte(content)); got != want {
			t.Errorf("Markers(%q) = %d, want %d", content, got, want)
		}
	}
}

func TestIsBinaryLooksAt8000Bytes(t *testing.T) {
	nulAt := func(offset int) []byte { return append(bytes.Repeat([]byte("a"), offset), 0) }
	if IsBinary(nil) || !IsBinary(nulAt(7999)) || IsBinary(nulAt(8000)) {
		t.Error("IsBinary departs from git's rule")
	}
}

func TestMergeLawsOnSeededCases(t *testing.T) {
	for seed := range 1500 {
		base, ours, theirs := threeVersions(seed)
		checkMergeLaws(t, base, ours, theirs)
	}
}

func FuzzMerge(f *testing.F) {
	f.Add([]byte("a\nb\nc\n"), []byte("A\nb\nc\n"), []byte("a\nb\nC"))
	f.Add([]byte("x\r\nx\r\n"), []byte("x\r\n"), []byte("\xff\r\nx\r\nx\r\nx\r\n"))
	f.Add([]byte(""), []byte("\n\n"), []byte("\n"))
	f.Fuzz(checkMergeLaws)
}

func checkMergeLaws(t *testing.T, base, ours, theirs []byte) {
	for _, sides := range [][2][]byte{{base, theirs}, {theirs, base}, {theirs, theirs}} {
		if got, conflicts := mustMerge(t, base, sides[0], sides[1]); conflicts > 0 || !bytes.Equal(got, theirs) {
			t.Fatalf("one change from %q to %q merged as %q", base, theirs, got)
		}
	}
	merged, conflicts := mustMerge(t, base, ours, theirs)
	swapped, swappedConflicts := mustMerge(t, base, theirs, ours)
	if (conflicts == 0) != (swappedConflicts == 0) || (conflicts == 0 && !bytes.Equal(merged, swapped)) {
		t.Fatalf("the order of %q and %q over %q matters", ours, theirs, base)
	}
	if Markers(ours)+Markers(theirs) == 0 && Markers(merged) != 2*conflicts {
		t.Fatalf("%q does not hold %d conflicts", merged, conflicts)
	}
	for line := range bytes.Lines(bytes.Join([][]byte{ours, theirs}, []byte("\n"))) {
		if line = bytes.TrimSuffix(line, []byte("\n")); !bytes.Contains(base, line) && !bytes.Contains(merged, line) {
			t.Fatalf("the new line %q is lost from %q", line, merged)
		}
	}
}

func BenchmarkMerge(b *testing.B) {
	for _, size := range []struct {
		name         string
		lines, edits int
	}{{"50 lines", 50, 2}, {"1000 lines", 1000, 10}, {"100000 lines", 100_000, 200}} {
		a := newAuthor(1)
		lines := a.lines(size.lines)
		base, ours, theirs := join(lines), join(a.edit(lines, size.edits)), join(a.edit(lines, size.edits))
		b.Run(size.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustMerge(b, base, ours, theirs)
			}
		})
	}
}
