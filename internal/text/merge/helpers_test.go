package merge

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var testLabels = Labels{Ours: "ours", Theirs: "theirs"}

// file makes a line of each word.
func file(words string) []byte { return join(terminated(strings.Fields(words))) }

func terminated(words []string) []string {
	for i := range words {
		words[i] += "\n"
	}
	return words
}

func join(lines []string) []byte { return []byte(strings.Join(lines, "")) }

func numbered(prefix string, count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("%s %d\n", prefix, i)
	}
	return lines
}

// author writes and edits files like source code: distinct lines among many
// repeats of a few.
type author struct {
	*rand.Rand
	newline       string
	repeatPercent int
}

func newAuthor(seed int) author {
	a := author{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), newline: "\n"}
	if a.IntN(4) == 0 {
		a.newline = "\r\n"
	}
	a.repeatPercent = a.IntN(60)
	return a
}

func (a author) lines(count int) []string {
	repeats := []string{"", "", "}", "}", "\t}", "\treturn nil", "\tif err != nil {", "\xff\xfe", "\xfe\xff"}
	lines := make([]string, count)
	for i := range lines {
		if a.IntN(100) < a.repeatPercent {
			lines[i] = repeats[a.IntN(len(repeats))] + a.newline
		} else {
			lines[i] = fmt.Sprintf("caf\xe9 %d%s", a.Uint32(), a.newline)
		}
	}
	return lines
}

func (a author) edit(lines []string, times int) []string {
	for range times {
		start := a.IntN(len(lines) + 1)
		end := min(start+a.IntN(4), len(lines))
		added := a.lines(a.IntN(4))
		switch a.IntN(12) {
		case 0:
			added = a.lines(a.IntN(30))
		case 1:
			from := a.IntN(len(lines) + 1)
			added = lines[from:min(from+3, len(lines))]
		}
		lines = slices.Concat(lines[:start], added, lines[end:])
	}
	return lines
}

// threeVersions returns a base and two descendants, which may share edits.
func threeVersions(seed int) (base, ours, theirs []byte) {
	a := newAuthor(seed)
	original := a.lines(a.IntN(90))
	shared := a.edit(original, a.IntN(4)/2)
	unterminated := a.IntN(6) == 0
	finish := func(lines []string) []byte {
		if unterminated != (a.IntN(20) == 0) {
			return []byte(strings.TrimSuffix(string(join(lines)), a.newline))
		}
		return join(lines)
	}
	return finish(original), finish(a.edit(shared, 1+a.IntN(3))), finish(a.edit(shared, 1+a.IntN(3)))
}

func writeFile(t *testing.T, dir, name string, content []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// git runs in dir, apart from any repository and the user's settings.
func git(t *testing.T, dir string, args ...string) (stdout []byte, exitCode int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
	}
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); (ok && len(exit.Stderr) > 0) || (!ok && err != nil) {
		t.Fatalf("git %v: %v", args, describe(err))
	}
	return stdout, cmd.ProcessState.ExitCode()
}

func describe(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return string(exit.Stderr)
	}
	return err.Error()
}

func mustMerge(t testing.TB, base, ours, theirs []byte) ([]byte, int) {
	t.Helper()
	merged, conflicts, err := Merge(base, ours, theirs, testLabels)
	if err != nil {
		t.Fatal(err)
	}
	return merged, conflicts
}

func mustDiff(t testing.TB, old, new []byte) []Hunk {
	t.Helper()
	hunks, err := Diff(old, new)
	if err != nil {
		t.Fatal(err)
	}
	return hunks
}
