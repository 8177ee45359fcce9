package quote_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func hostileTexts() []string {
	texts, hostile := testenv.HostilePieces(), testenv.HostileText(1)
	for range 2000 {
		texts = append(texts, hostile())
	}
	return texts
}

func unquoted(text string) string {
	if undone, wasQuoted := quote.Undo(text); wasQuoted {
		return undone
	}
	return text
}

func TestAPathIsInertAndReadsBack(t *testing.T) {
	for _, path := range hostileTexts() {
		var document strings.Builder
		var decoded string
		if err := quote.WriteJSON(&document, quote.Exact(path)); err != nil {
			t.Fatal(err)
		}
		testenv.CheckInert(t, quote.LogPath(path)+"\n"+document.String())
		if err := json.Unmarshal([]byte(document.String()), &decoded); err != nil || unquoted(decoded) != path || unquoted(quote.LogPath(path)) != path {
			t.Fatalf("%q became %s in a line and %s in JSON (%v)", path, quote.LogPath(path), document.String(), err)
		}
	}
}

func TestAShellReadsAnArgumentBack(t *testing.T) {
	paths := slices.DeleteFunc(hostileTexts(), func(path string) bool { return strings.HasPrefix(path, "-") })
	script := `printf '%s\0'`
	for _, path := range paths {
		script += " " + quote.LogArgument(path)
	}
	testenv.CheckInert(t, script)
	shell := exec.CommandContext(t.Context(), testenv.Program(t, "BASH", "bash"))
	shell.Dir, shell.Stdin = t.TempDir(), strings.NewReader(script)
	if out, err := shell.Output(); err != nil || string(out) != strings.Join(paths, "\x00")+"\x00" {
		t.Errorf("the shell read other paths (%v)", err)
	}
}

func TestAHunkKeepsItsText(t *testing.T) {
	got := quote.HunkLines("@@ -1 +1 @@\n \t::close(fd);\n-::a\n+##[b]\r\n")
	if want := []string{"@@ -1 +1 @@", "|\t::close(fd);", "-::a", `+##\133b]\r`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
