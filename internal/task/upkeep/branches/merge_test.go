package branches

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
)

// file writes a baseline whose ids are one repeated digit each: "1" in "a.c 1 2 patch".
func file(pin string, lines ...string) []byte {
	text := "# driftgate-baseline: 1\n# upstream-commit: " + pin + "\n"
	for _, line := range lines {
		if !strings.HasPrefix(line, "#") {
			line = strings.ReplaceAll(line, " ", "\t")
		}
		text += line + "\n"
	}
	return regexp.MustCompile(`(?m)([\t=]|commit: )(\d)\b`).ReplaceAllFunc([]byte(text), func(id []byte) []byte {
		return append(slices.Clone(id), bytes.Repeat(id[len(id)-1:], 39)...)
	})
}

func neverClean(_, _, _ baseline.File) (baseline.File, bool) { return baseline.File{}, false }

func TestMerge(t *testing.T) {
	const later = "a.c 2 1 deferred until=2099-01-01 base=1 was=mirror"
	const held = "# Divergence: " + string(baseline.HoldOrigin)
	for name, c := range map[string]struct {
		base, ours, theirs, want []byte
		settled                  bool
	}{
		"one deletes a row, and one adds its neighbour": {
			file("1", "a.c 1", "c.c 1"), file("1", "c.c 1"), file("2", "a.c 1", "b.c 2", "c.c 1"), file("2", "b.c 2", "c.c 1"), true},
		"a reason that one replaced does not come back": {
			file("1", "# Divergence: Old.", "a.c 1 2 patch"), file("1", "# Divergence: New.", "a.c 1 2 patch"), file("1", "# Divergence: Old. | More.", "a.c 1 3 patch"),
			file("1", "# Divergence: New. | More.", "a.c 1 3 patch"), true},
		"two syncs to different commits advance nothing": {
			file("1", "a.c 1"), file("2", "a.c 2"), file("3", "a.c 3"), file("2", "a.c 1"), false},
		"a deferral does not cover the other branch's patch": {
			file("1", "a.c 1"), file("2", "# Divergence: Later.", later), file("1", "# Divergence: Ours.", "a.c 1 5 patch"),
			file("2", "# Divergence: Ours.", "a.c 1 5 patch"), true},
		"a row that waits for a person still does after the other branch's patch": {
			file("1", "a.c 1"), file("1", held, "a.c 1 1 deferred until=2000-01-01 base=1 was=mirror"), file("1", "# Divergence: Ours.", "a.c 1 5 patch"),
			file("1", held, "a.c 1 5 deferred until=2000-01-01 base=1 was=patch was-reason=Ours."), true},
		"both add the file": {
			nil, file("1", "a.c 1"), file("1", "# Theirs.", "b.c 2"), file("1", "# Theirs.", "a.c 1", "b.c 2"), true},
		"comments that conflict both stay": {
			file("1", "a.c 1"), file("1", "a.c 1", "# Ours."), file("1", "a.c 1", "# Theirs."), file("1", "a.c 1", "# Ours.", "# Kept from a merge: Theirs."), true},
		"notes of both stay": {
			file("1"), file("1", "# declined-commit: 2\treason=A."), file("1", "# declined-commit: 3\treason=B."),
			file("1", "# declined-commit: 3\treason=B.", "# declined-commit: 2\treason=A."), true},
		"a second text to keep goes into the reason": {
			file("1", "a.c 1 2 patch"), file("1", "a.c 1 2 patch keeps=x"), file("1", "a.c 1 2 patch keeps=y"),
			file("1", `# Divergence: It must also contain "y".`, "a.c 1 2 patch keeps=x"), false},
	} {
		got, err := mergeBaselines("b.tsv", versions{Base: c.base, Ours: c.ours, Theirs: c.theirs}, neverClean)
		if err != nil || !bytes.Equal(got.Content, c.want) || got.IsSettled() != c.settled {
			t.Errorf("%s: %v, settled %v:\n%s", name, err, got.IsSettled(), got.Content)
		}
	}
}
