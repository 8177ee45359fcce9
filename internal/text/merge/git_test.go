package merge

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

var gitCases = flag.Int("git-cases", 3000, "how many seeded merges to compare with git merge-file")

func TestMergeAgreesWithGit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var clean, conflicted, sameMarkers, disagreements int
	for seed := range *gitCases {
		base, ours, theirs := threeVersions(seed)
		for name, content := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
			writeFile(t, dir, name, content)
		}
		want, gitConflicts := git(t, dir, "merge-file", "-p", "ours", "base", "theirs")
		got, conflicts := mustMerge(t, base, ours, theirs)
		switch {
		case (conflicts == 0) != (gitConflicts == 0):
			disagreements++
		case conflicts == 0:
			clean++
			if !bytes.Equal(got, want) {
				t.Errorf("seed %d: the clean merge is\n%q, but git's is\n%q", seed, got, want)
			}
		default:
			conflicted++
			if bytes.Equal(got, want) && conflicts == gitConflicts {
				sameMarkers++
			}
		}
	}
	t.Logf("%d clean; %d conflicted, %d of them with git's bytes; %d disagreements",
		clean, conflicted, sameMarkers, disagreements)
	if disagreements*200 > *gitCases {
		t.Error("clean or conflict agrees in under 99.5%")
	}
	if sameMarkers*100 < conflicted*97 {
		t.Error("under 97% of the conflicts are marked as git marks them")
	}
	if min(clean, conflicted)*5 < *gitCases {
		t.Error("the cases hardly cover one of the two outcomes")
	}
}

func TestGitAppliesTheDiff(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var patch []byte
	wanted := make(map[string][]byte)
	for seed := range 500 {
		name := strconv.Itoa(seed)
		old, new, _ := threeVersions(seed)
		writeFile(t, dir, name, old)
		wanted[name] = new
		for i, hunk := range mustDiff(t, old, new) {
			if i == 0 {
				patch = fmt.Appendf(patch, "diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n", name)
			}
			patch = append(patch, hunk.Text...)
		}
	}
	writeFile(t, dir, "patch", patch)
	if _, code := git(t, dir, "apply", "--whitespace=nowarn", "patch"); code != 0 {
		t.Fatalf("git apply exited with %d", code)
	}
	for name, want := range wanted {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("seed %s: got %q, %v; want %q", name, got, err, want)
		}
	}
}
