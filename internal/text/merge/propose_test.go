package merge

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestProposals(t *testing.T) {
	t.Parallel()
	const none = "markers"
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"different words", "int a = 7;\n", "int b = 7;\n", "long a = 7;\n", "long b = 7;\n"},
		{"with CRLF", "int a = 7;\r\n", "int b = 7;\r\n", "long a = 7;\r\n", "long b = 7;\r\n"},
		{"without a last newline", "int a = 7;", "int b = 7;", "long a = 7;", "long b = 7;"},
		{"neighbouring lines", "one\ntwo\n", "ours\ntwo\n", "one\ntheirs\n", "ours\ntheirs\n"},
		{"a new line beside a changed one", "f(x);\n", "g(x);\n", "check();\nf(x);\n", "check();\ng(x);\n"},
		{"a new line above a new first word", "int x;\n", "static int x;\n", "// Why.\nint x;\n", "// Why.\nstatic int x;\n"},
		{"a deleted line beside a changed one", "one\ntwo\n", "two\n", "one\ntheirs\n", "theirs\n"},
		{"a word beside a renamed one", "free(s);\n", "our_free(s);\n", "return free(s);\n", "return our_free(s);\n"},
		{"indented by them", "\tf(x);\n", "\tg(x);\n", "\tif (x)\n\t\tf(x);\n", "\tif (x)\n\t\tg(x);\n"},
		{"a line that they split", "f(aa, bb, cc, dd, ee);\n", "f(a2, bb, cc, dd, e2);\n", "f(aa, bb,\n  cc, dd, ee);\n", "f(a2, bb,\n  cc, dd, e2);\n"},
		{"our change in another layout", "f(x);\n", "f(x,y);\n", "f(x, y);\n", "f(x, y);\n"},
		{"our change and another", "int a = 1;\n", "int a = 2;\n", "long a = 2;\n", "long a = 2;\n"},
		{"our new line and another", "end\n", "check();\nend\n", "  check();\n  log();\nend\n", "  check();\n  log();\nend\n"},
		{"our deletion and more", "one\ntwo\nend\n", "two\nend\n", "end\n", "end\n"},

		{"the same word", "int a = 7;\n", "int a = 8;\n", "int a = 9;\n", none},
		{"two parts of a version", "is v1.2.3 now\n", "is v1.3.3 now\n", "is v1.2.4 now\n", none},
		{"two bytes of a character", "a é b\n", "a è b\n", "a ũ b\n", none},
		{"a sign before our number", "x = 1;\n", "x = 2;\n", "x = -1;\n", none},
		{"two layouts", "\tf();\n", "  f();\n", "    f();\n", none},
		{"lines at one place", "int a;\n", "int ours;\nint a;\n", "long theirs;\nint a;\n", none},
		{"lines at one place, after a changed one", "a = 1;\n", "a = 2;\nb = 3;\n", "a = 1;\nc = 4;\n", none},
		{"lines at one place, after a replaced one", "one\n", "two\nthree\n", "one\nfour\n", none},
		{"words at one place", "f(a);\n", "f(a, ours);\n", "f(a, theirs);\n", none},
		{"a line that starts as ours does", "end\n", "check\nend\n", "check not\nend\n", none},
		{"one line at two places", "f(x);\n", "check();\ng(x);\n", "f(x);\ncheck();\n", none},
		{"our line in place of an old one, and theirs beside it", "old();\n", "fix();\n", "fix();\nold();\n", none},
		{"a line that they deleted", "int a = 7;\nend\n", "int b = 7;\nend\n", "end\n", none},
		{"a line that we deleted", "int a = 7;\nend\n", "end\n", "int b = 7;\nend\n", none},
		{"our line within their deletion", "one\ntwo\n", "one\nours\ntwo\n", "", none},
		{"a word beside what they deleted", "f(int a, void *p)\n", "f(int a, void *p UNUSED)\n", "f(int a)\n", none},
		{"a line after a lost newline", "a b\n", "a b", "a b\nc\n", none},
	} {
		result, err := With([]byte(c.base), []byte(c.ours), []byte(c.theirs), Options{Propose: true})
		got := string(result.Content)
		if len(result.Proposals) == 0 && result.Conflicts > 0 {
			got = none
		}
		if err != nil || got != c.want || len(result.Proposals)+result.Conflicts != 1 {
			t.Errorf("%s: got %q with %d proposals (%v), want %q", c.name, result.Content, len(result.Proposals), err, c.want)
		}
	}
}

// Each word is unique here, so a proposal must have exactly those that a side added or that neither removed.
func TestAProposalLosesNoWord(t *testing.T) {
	t.Parallel()
	random, proposals := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		base := strings.SplitAfter("a b c d\ne f g h\ni j k l\n", "")
		ours, theirs := withRandomWords(random, base, "ours"), withRandomWords(random, base, "theirs")
		result, err := With([]byte(strings.Join(base, "")), []byte(ours), []byte(theirs), Options{Propose: true})
		if err != nil {
			t.Fatal(err)
		}
		if result.Conflicts > 0 || len(result.Proposals) == 0 {
			continue
		}
		proposals++
		want := slices.DeleteFunc(strings.Fields(ours+" "+theirs), func(word string) bool {
			inBoth := slices.Contains(strings.Fields(ours), word) && slices.Contains(strings.Fields(theirs), word)
			return len(word) == 1 && !inBoth
		})
		slices.Sort(want)
		if got := slices.Sorted(strings.FieldsSeq(string(result.Content))); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("ours %q and theirs %q gave %q", ours, theirs, result.Content)
		}
	}
	if proposals < 1000 {
		t.Errorf("only %d proposals were tried", proposals)
	}
}

func withRandomWords(random *rand.Rand, base []string, side string) string {
	text := slices.Clone(base)
	for n := range 1 + random.IntN(3) {
		word, at := side+string(rune('A'+n)), 2*random.IntN(len(text)/2)
		text[at] = []string{word, text[at] + " " + word, word + " " + text[at], word + "\n" + text[at], text[at] + "\n", ""}[random.IntN(6)]
	}
	return strings.Join(text, "")
}

func TestStylesAreGits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sides := map[string]string{"base": "top\nold\nend\n", "ours": "top\nboth\nours\nlast\nend\n", "theirs": "top\nboth\ntheirs\nlast\nend\n"}
	for name, content := range sides {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, style := range []Style{Diff3, ZealousDiff3} {
		git := exec.CommandContext(t.Context(), "git", "merge-file", "-p", "--"+string(style), "ours", "base", "theirs")
		git.Dir = dir
		want, _ := git.Output() // It exits with the number of conflicts.
		got, err := With([]byte(sides["base"]), []byte(sides["ours"]), []byte(sides["theirs"]), Options{Labels: testLabels, Style: style})
		if err != nil || !bytes.Equal(got.Content, want) || Markers(want) != 3 {
			t.Errorf("%s: got %q (%v), and git %q", style, got.Content, err, want)
		}
	}
}
