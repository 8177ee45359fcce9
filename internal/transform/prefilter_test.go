package transform

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

// agreeOn compares a regex step with the same one run on the whole content, without a prefilter.
func agreeOn(t *testing.T, pattern string, contents ...string) {
	t.Helper()
	step, err := Regex(pattern, "<$0>")
	if err != nil {
		return
	}
	plain, _ := step.rewrite.(substitution)
	for _, content := range contents {
		if got, want := step.Apply([]byte(content)), plain.replaceAll([]byte(content)); !bytes.Equal(got, want) {
			t.Fatalf("%q on %q: got %q, want %q", pattern, content, got, want)
		}
	}
}

func TestThePrefilterLosesNoMatch(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	random := func(most int, pieces []string) (text string) {
		for range 1 + r.IntN(most) {
			text += pieces[r.IntN(len(pieces))]
		}
		return text
	}
	syntax := strings.Fields(`a b ab A k S é \x{FFFD} \x{D800} \n . | | * + ? {0,1} {2} (a|b) (ab|) (b|\n) ( ) (?i) (?s) (?-m) ^ $ \A \z \b \B \s \w [^a] [Aa]`)
	letters := []string{"a", "a", "b", "b", "A", "B", "k", "\u212a", "s", "\u017f", "é", "É", "\xff", "\ufffd", " ", "\n", "\n", "\r"}
	for range 20_000 {
		contents := make([]string, 10)
		for i := range contents {
			contents[i] = random(10, letters)
		}
		agreeOn(t, random(5, syntax), contents...)
	}
}

func FuzzThePrefilterLosesNoMatch(f *testing.F) {
	f.Add(`(?i)\bsds(\w*)|^x+$`, "a\nSDSnew\nxx")
	f.Fuzz(func(t *testing.T, pattern, content string) { agreeOn(t, pattern, content) })
}

func TestThePrefilterSparesUsualPatternsTheRegex(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{`\bsds(\w*)`, `^#\s*include "(.*)"`, `\b(malloc|free)\(`, `(?i)copyright`, `(?s)/\* BEGIN.*?END \*/`} {
		if s, _ := must(Regex(pattern, "")).rewrite.(substitution); s.prefilter.passes([]byte("#define A (1)\n")) {
			t.Errorf("%q must be run", pattern)
		}
	}
}
