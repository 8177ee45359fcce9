//go:build unix

package patch_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

type versions map[string]patch.Version

func (set versions) layOut(t *testing.T, r *gittest.Repo) {
	t.Helper()
	r.Remove("lib")
	must(t, os.Mkdir(r.Path("lib"), 0o700))
	for path, v := range set {
		if v.Exists() {
			must(t, os.WriteFile(r.Path(path), v.Content, fs.FileMode(v.Mode)&0o700))
		}
	}
}

func onDisk(t *testing.T, path string) (v patch.Version) {
	t.Helper()
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		return v
	}
	must(t, err)
	if v.Mode = object.Regular; info.Mode()&0o100 != 0 {
		v.Mode = object.Executable
	}
	v.Content, err = os.ReadFile(path)
	must(t, err)
	return v
}

// randomChanges returns files before and after an edit, and the former once upstream has changed some of them.
func randomChanges(count uint64) (before, after, moved versions) {
	before, after, moved = versions{}, versions{}, versions{}
	for seed := range count {
		a, path := newAuthor(seed), fmt.Sprintf("lib/%03d%s.c", seed, []string{"", " é"}[seed%2])
		before[path] = a.file()
		after[path], moved[path] = a.edit(before[path]), before[path]
		isText := before[path].Exists() && !bytes.Contains(slices.Concat(before[path].Content, after[path].Content), []byte{0})
		if isText && after[path].Exists() && !a.oneIn(4) {
			moved[path] = a.editLines(a.editLines(before[path]))
		}
	}
	return before, after, moved
}

func gitDiff(t *testing.T, r *gittest.Repo, before, after versions) string {
	t.Helper()
	before.layOut(t, r)
	r.Commit(nil)
	after.layOut(t, r)
	r.Git("add", "--all")
	r.Git("diff", "--cached", "--binary", "--no-renames", "--output=.git/all.patch")
	return r.Read(".git/all.patch")
}

func TestApplyAgreesWithGit(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	before, after, moved := randomChanges(200)
	diff := gitDiff(t, r, before, after)
	var all []*patch.Series
	for _, saving := range savings {
		all = append(all, load(t, treeOf(t, map[string]string{"p": saving.save(diff)}), "p"))
	}
	// With --reject, one process tries every file, and leaves a .rej beside each that does not fit.
	moved.layOut(t, r)
	r.Git("-c", "alias.try=!git apply --reject --whitespace=nowarn .git/all.patch; true", "try")
	shifted, refused := 0, 0
	for path, from := range moved {
		gits, gitRefused := onDisk(t, r.Path(path)), onDisk(t, r.Path(path+".rej"))
		for i, s := range all {
			if !from.Exists() && strings.Contains(savings[i].name, "CRLF") && bytes.Contains(after[path].Content, []byte("\r")) {
				continue // Nothing shows that a new file's own lines had CRLF.
			}
			wantResult(t, s, path, before[path], after[path])
			// Git holds a hunk at line 1 to the top, even if it has all its context.
			mayMove := strings.Contains(string(gitRefused.Content), "@@ -1,")
			if _, failed := s.Apply(path, from); !gitRefused.Exists() {
				wantResult(t, s, path, from, gits)
			} else if failed == nil && !mayMove {
				t.Errorf("%s: git refuses, and we apply:\n%s\nto %s", path, gitRefused.Content, show(from))
			}
		}
		if gitRefused.Exists() {
			refused++
		} else if !from.Equal(before[path]) {
			shifted++
		}
	}
	if shifted < 20 || refused < 20 {
		t.Errorf("only %d changed files took their patch, and %d refused it", shifted, refused)
	}
}

func TestGitAppliesWhatWeWrite(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	before, after, _ := randomChanges(200)
	var out bytes.Buffer
	for path := range before {
		if !before[path].Equal(after[path]) {
			must(t, patch.WriteGit(&out, object.SHA1, path, path, before[path], after[path]))
		}
	}
	before.layOut(t, r)
	r.Feed(out.String(), "apply", "--whitespace=nowarn")
	for path, want := range after {
		if got := onDisk(t, r.Path(path)); !got.Equal(want) {
			t.Errorf("%s: git made %s\nwant %s", path, show(got), show(want))
		}
	}
}

func TestAPatchThatDoesNotFitIsRefused(t *testing.T) {
	t.Parallel()
	const plain, git = "--- a.c\n+++ a.c\n", "diff --git a/a.c b/a.c\n"
	for name, c := range map[string]struct {
		patch string
		to    patch.Version
	}{
		"an absent file":             {plain + "@@ -1 +1 @@\n-a\n+b\n", patch.Version{}},
		"a submodule":                {git + "old mode 100644\nnew mode 100755\n", patch.Version{Mode: object.Submodule}},
		"an unknown mode":            {git + "old mode 100644\nnew mode 160000\n", text("a\n")},
		"a new file that is there":   {"--- /dev/null\n+++ a.c\n@@ -0,0 +1 @@\n+a\n", text("b\n")},
		"a deletion of a longer one": {"--- a.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", text("a\nb\n")},
		"the top, which has moved":   {plain + "@@ -1,2 +1,2 @@\n-a\n+x\n b\n", text("new\na\nb\n")},
		"the end, which has moved":   {plain + "@@ -1,2 +1,2 @@\n a\n-b\n+x\n", text("a\nb\nnew\n")},
		"other line endings":         {plain + "@@ -1 +1 @@\n-a\n+b\n", text("a\r\n")},
	} {
		if got, failed := load(t, treeOf(t, map[string]string{"p": c.patch}), "p").Apply("a.c", c.to); failed == nil {
			t.Errorf("%s: gave %s", name, show(got))
		}
	}
}

func BenchmarkStackedPatches(b *testing.B) {
	var file strings.Builder
	for n := range 5000 {
		fmt.Fprintf(&file, "line %d\n", n+1)
	}
	s := &patch.Series{Stages: map[string][]patch.Stage{}}
	for n := 10; n < 5000; n += 25 {
		f, err := patch.Parse("p", fmt.Appendf(nil, "--- a.c\n+++ a.c\n@@ -%d +%[1]d,2 @@\n-line %[1]d\n+ours\n+too\n", n))
		if err != nil {
			b.Fatal(err)
		}
		s.Stages["a.c"] = append(s.Stages["a.c"], patch.Stage{Section: f.Sections[0]})
	}
	upstream := text(file.String())
	for b.Loop() {
		if _, failed := s.Apply("a.c", upstream); failed != nil {
			b.Fatal("a patch does not apply")
		}
	}
}
