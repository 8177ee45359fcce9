package quote_test

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var odd = []string{"a b", "é", "#a", " a", `"a`, `a\b`, "a\tb\n", "\x1b[0m", "\u202e", "it's $HOME", "it's\n"}

func TestUndoReadsWhatGitQuotes(t *testing.T) {
	t.Parallel()
	const name = "é\t\"\\\x01"
	repo := gittest.New(t)
	repo.Commit(gittest.Files{name: ""})
	if got, ok := quote.Undo(repo.Git("ls-files")); !ok || got != name {
		t.Errorf("read %q", got)
	}
}

func TestAShellReadsBackEachWord(t *testing.T) {
	t.Parallel()
	script := `printf '%s\0'`
	for _, word := range odd {
		script += " " + quote.Shell(word)
	}
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "BASH_PROGRAM", "bash"), "-c", script).Output()
	if err != nil || string(out) != strings.Join(odd, "\x00")+"\x00" {
		t.Errorf("%s printed %q, %v", script, out, err)
	}
}

func FuzzPath(f *testing.F) {
	for _, text := range append(odd, "", "\xff", `"\777"`) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shown := quote.Path(text)
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) || shown[0] == '#' {
			t.Errorf("%q is not safe in a line", shown)
		}
		if back, quoted := quote.Undo(shown); (quoted && back != text) || (!quoted && shown != text) {
			t.Errorf("%q reads back as %q", shown, back)
		}
		if undone, ok := quote.Undo(text); ok && len(undone) > len(text)-2 {
			t.Errorf("%q grew to %q", text, undone)
		}
	})
}
