package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// text makes a line of each word. A tilde stands for a space.
func text(words string) []byte {
	var out []byte
	for word := range strings.FieldsSeq(words) {
		out = append(out, strings.ReplaceAll(word, "~", " ")+"\n"...)
	}
	return out
}

// mustAnswer also checks what holds for every answer.
func mustAnswer(t testing.TB, before, after, copy []byte) Answer {
	t.Helper()
	a, err := Of(before, after, copy)
	if err != nil {
		t.Fatal(err)
	}
	isPresent := a.State == Present
	if a.Exact && !isPresent {
		t.Fatalf("%q to %q in %q: exact, yet %+v", before, after, copy, a)
	}
	if isPresent != (len(a.Lacking) == 0) || a.Why == "" {
		t.Fatalf("%q to %q in %q: got %+v", before, after, copy, a)
	}
	return a
}

func TestOf(t *testing.T) {
	for _, c := range []struct{ name, before, after, copy, want string }{
		{"no change", "a b", "a b", "x", "proof"},
		{"equal", "a x b", "a y b", "a y b", "proof"},
		{"own edit far off", "a x b c", "a y b c", "a y b C", "proof"},
		{"own edit above", "a x b", "a y b", "A y b", "proof"},
		{"own edits around", "a x b", "a y b", "A y B", "proof"},
		{"own line below", "a x b", "a y b", "a y own b", "proof"},
		{"insertion beside an own one", "a b", "a y b", "a own y b", "proof"},
		{"own edit between two", "a x m z b", "a X m Z b", "a X M Z b", "proof"},
		{"deletion within a larger one", "a x b c", "a b c", "a c", "proof"},
		{"brace beside another carried edit", "a b c d", "a } b y d", "a } b y own d", "proof"},

		{"untouched", "a x b", "a y b", "a x b", "absent"},
		{"unrelated edit", "a x b c", "a y b c", "a x b C", "absent"},
		{"reworked", "a x b", "a y b", "a z b", "unclear"},
		{"half carried", "a x b", "a y z b", "a y b", "partly"},
		{"split by an own line", "a x b", "a y z b", "a y own z b", "present"},
		{"old line kept", "a x b", "a y b", "a x y b", "partly"},
		{"old line kept below", "a x b", "a y b", "A y x b", "partly"},
		{"deleted instead", "a x b", "a y b", "a b", "absent"},
		{"deletion not carried", "a x b", "a b", "A x b", "absent"},
		{"deleted line reworded", "a x b", "a b", "a X b", "unclear"},
		{"deleted line or its neighbour reworded", "a x b", "a b", "X b", "unclear"},
		{"one repeat too many", "a x x x b", "a x b", "a x x b", "partly"},
		{"one repeat too few", "a x b", "a x x x b", "a x x b", "partly"},
		{"the repeat is the old line", "a x b", "a x x b", "a x B", "unclear"},
		{"wrong place", "a b c d", "a y b c d", "a b c y d", "absent"},
		{"wrong side of a reworded line", "a b c", "a y b c", "a B y c", "present"},
		{"wrong twin", "a x b x c", "a y b x c", "a x b y c", "absent"},
		{"wrong twin deleted", "a x b x c", "a b x c", "a x b c", "absent"},
		{"chance line in an own block", "a b", "a y b", "a if y end b", "present"},
		{"chance brace", "a b", "a } b", "a if } b", "present"},
		{"chance brace for a deleted line", "a b c", "a } b c", "a } c", "present"},
		{"move half done", "x a b c", "a b c x", "a b c", "partly"},

		{"deleted from a block that we moved", "f a x b g 2 3 4 5", "f a b g 2 3 4 5", "g 2 3 4 5 f a x b", "absent"},
		{"deleted there too", "f a x b g 2 3 4 5", "f a b g 2 3 4 5", "g 2 3 4 5 f a b", "proof"},
		{"moved and indented", "f a x b g 2 3 4 5", "f a b g 2 3 4 5", "g 2 3 4 5 ~f ~a ~x ~b", "absent"},
		{"moved and reworded", "f a x b g 2 3 4 5", "f a b g 2 3 4 5", "g 2 3 4 5 f a X b", "unclear"},
		{"stock line in a moved block", "f a break b g 2 break 4 5", "f a b g 2 break 4 5", "g 2 break 4 5 f a break b", "absent"},
		{"repeated line in a moved block", "f a x b g 2 x 4 5", "f a b g 2 x 4 5", "g 2 x 4 5 f a x b", "absent"},
		{"we moved only the deleted line", "a x b c d", "a b c d", "a b c x d", "absent"},
		{"and doubled it", "a x b c d", "a b c d", "a b x c x d", "absent"},
		{"our own use of a stock line", "a break b c d", "a b c d", "a b c break d", "proof"},
		{"our own use of a common line", "a x b x c d e", "a b x c d e", "a b x c d x e", "proof"},
		{"added to a block that we moved", "f a b g 2 3 4 5", "f a y b g 2 3 4 5", "g 2 3 4 5 f a y b", "proof"},
		{"not added there", "f a b g 2 3 4 5", "f a y b g 2 3 4 5", "g 2 3 4 5 f a b", "absent"},
		{"swap", "u a b v w", "u b a v w", "u b a v W", "proof"},
		{"swap not carried", "u a b v w", "u b a v w", "u a b v W", "absent"},
		{"swap not carried in a moved block", "u a b v 2 3 4 5 6", "u b a v 2 3 4 5 6", "2 3 4 5 6 u a b v", "absent"},
		{"the guarded line is above its guard", "a b c use d", "a b c guard use d", "use a b c guard d", "present"},
		{"a new block in another place", "a b c d", "a x y z b c d", "a b c x y z d", "present"},
		{"a new block beside our own", "a b", "a x y z b", "a own b", "absent"},
		{"other indentation", "a x b", "a y b", "a ~y b", "present"},
		{"only indentation changes", "a x b c", "a ~x b c", "a x b C", "absent"},
		{"a passage that we dropped", "a 2 3 4 x 5 6 7 b", "a 2 3 4 y 5 6 7 b", "a b", "unclear"},
	} {
		a := mustAnswer(t, text(c.before), text(c.after), text(c.copy))
		got := a.State.String()
		if a.Exact {
			got = "proof"
		}
		if got != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.name, got, a.Why, c.want)
		}
	}
}

func TestLineEndingsArePartOfAChange(t *testing.T) {
	for _, after := range []string{"a\nb\nc", "a\nb\nc\r\n"} {
		if a := mustAnswer(t, text("a b c"), []byte(after), text("a B c")); a.State != Absent {
			t.Errorf("the change to %q is %v", after, a.State)
		}
	}
}

func TestLackingListsOnlyWhatIsMissing(t *testing.T) {
	for _, c := range []struct{ before, after, copy, want, why string }{
		{"a 2 3 4 5 6 7 8 b", "A A 2 3 4 5 6 7 8 B", "A A 2 3 own 4 5 6 7 8 b", "-b +B", `our copy has "A", but lacks "B"`},
		{"a x m z b", "a X m Z b", "own X M z b", "-z +Z", `our copy has "X", but lacks "Z"`},
		{"a x b", "a p q r b", "A p r B", "+q", `our copy has "p", but lacks "q"`},
		{"a x b", "a y b", "a x y b", "-x", `our copy has "y", but still has "x"`},
		{"a x b", "a y b", "a z b", "-x +y", `our copy differs where upstream has "y"`},
		{"a b", "a \x1b[2J b", "a b", "+\x1b[2J", `our copy lacks "\x1b[2J"`},
	} {
		a := mustAnswer(t, text(c.before), text(c.after), text(c.copy))
		var changed []string
		for _, hunk := range a.Lacking {
			for line := range strings.Lines(hunk.Text) {
				if line[0] == '+' || line[0] == '-' {
					changed = append(changed, strings.TrimSpace(line))
				}
			}
		}
		if got := strings.Join(changed, " "); got != c.want || a.Why != c.why {
			t.Errorf("%s: lacks %q, because %s; want %q, because %s", c.copy, got, a.Why, c.want, c.why)
		}
	}
}

func TestTooLarge(t *testing.T) {
	huge := make([]byte, merge.MaxBytes+1)
	_, ofErr := Of(nil, text("a"), huge)
	_, doubtsErr := DoubtsOf(nil, text("a"), huge, nil)
	if !errors.Is(ofErr, merge.ErrTooLarge) || !errors.Is(doubtsErr, merge.ErrTooLarge) {
		t.Errorf("got %v and %v", ofErr, doubtsErr)
	}
}

// longTable returns 100,000 rows of 256 values. Upstream changes every 25th, and we change one.
func longTable() (before, after, ours, merged []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	row := func() string { return fmt.Sprintf("  0x%02x,\n", random.IntN(256)) }
	for i := range 100_000 {
		old := row()
		theirs, our, both := old, old, old
		switch {
		case i%25 == 0:
			theirs = row()
			both = theirs
		case i == 50_012:
			our, both = "  OURS,\n", "  OURS,\n"
		}
		before, after = append(before, old...), append(after, theirs...)
		ours, merged = append(ours, our...), append(merged, both...)
	}
	return before, after, ours, merged
}

func TestLongTable(t *testing.T) {
	t.Parallel()
	before, after, ours, merged := longTable()
	if a := mustAnswer(t, before, after, merged); !a.Exact {
		t.Errorf("the merged table is %v: %s", a.State, a.Why)
	}
	if a := mustAnswer(t, before, after, ours); a.State != Absent {
		t.Errorf("our table is %v: %s", a.State, a.Why)
	}
	if doubts, err := DoubtsOf(before, after, ours, nil); err != nil || len(doubts.Doubled)+len(doubts.Survivors)+len(doubts.Arrivals) > 0 {
		t.Errorf("doubts: %q, %v", doubts, err)
	}
}

func BenchmarkLongTable(b *testing.B) {
	before, after, _, merged := longTable()
	for b.Loop() {
		mustAnswer(b, before, after, merged)
	}
}

func FuzzOf(f *testing.F) {
	f.Add([]byte("a\nx\nb\n"), []byte("a\ny\nb\n"), []byte("A\ny\nb\n"))
	f.Add([]byte("x\nx\n"), []byte("x\n"), []byte("x\nx\nx"))
	f.Fuzz(func(t *testing.T, before, after, copy []byte) {
		if a := mustAnswer(t, before, after, before); a.State != Absent && !bytes.Equal(before, after) {
			t.Fatalf("an untouched copy is %v", a.State)
		}
		exact := mustAnswer(t, before, after, copy).Exact
		for line := range bytes.Lines(after) {
			if exact && !bytes.Contains(before, line) && !bytes.Contains(copy, line) {
				t.Fatalf("proved without the new line %q", line)
			}
		}
	})
}

func BenchmarkLongTableInAnUnrelatedCopy(b *testing.B) {
	before, after, _, _ := longTable()
	for b.Loop() {
		mustAnswer(b, before, after, text("something else"))
	}
}
