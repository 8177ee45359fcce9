package object

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func encoded(entries ...string) string {
	id := "\x00" + strings.Repeat("i", int(SHA1))
	return strings.Join(entries, id) + id
}

func TestATreeThatWouldMisleadAWalkIsRefused(t *testing.T) {
	t.Parallel()
	for tree, want := range map[string]string{
		encoded("100644 b", "100644 a"):              "out of order",
		encoded("100644 a", "100644 a"):              "listed twice",
		encoded("100644 a", "100644 a.c", "40000 a"): "both a file and a directory",
		encoded("100644 a/b"):                        "illegal name",
		encoded("40000 .."):                          "illegal name",
		encoded("100644 "):                           "illegal name",
		encoded("70000 a"):                           "malformed",
		encoded("100644 a")[:20]:                     "malformed",
	} {
		if _, err := ParseTree(tree, SHA1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", tree, err, want)
		}
	}
}

func FuzzParseTree(f *testing.F) {
	f.Add(encoded("100664 a", "100755 a-", "120000 a.c", "40000 a0", "160000 b"))
	f.Add(encoded("100644 a", "100644 a!", "100644 a!!", "40000 a!", "40000 a"))
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := ParseTree(text, SHA1)
		seen, previous := map[string]bool{}, ""
		for entry := (Entry{}); err == nil && NextEntry(&tree, &entry); {
			key := entry.Name
			if entry.Mode == Folder {
				key += "/"
			}
			if seen[entry.Name] || key <= previous {
				t.Fatalf("accepted %q after %q", key, previous)
			}
			seen[entry.Name], previous = true, key
		}
		if tree.encoded != "" {
			t.Errorf("a walk would miss %q", tree.encoded)
		}
	})
}

func with(t *testing.T, s Snapshot, files map[string]string) Snapshot {
	t.Helper()
	var edits []Edit
	for path, content := range files {
		edit := Edit{Path: path}
		if content != "" {
			edit = s.Put(path, Regular, []byte(content))
		}
		edits = append(edits, edit)
	}
	s, err := s.With(edits...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func walk(s Snapshot) (paths []string, err error) {
	walker := Walk(s, "", "", nil)
	for walker.Next() {
		paths = append(paths, string(walker.Path))
	}
	return paths, walker.Err()
}

func TestEditsGiveTheTreesThatGitDoes(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	files := gittest.Files{"a": "1", "a.c": "2", "a-/x": "3", "d/e/f": "4", "d.c": "5", "gone/x": "6"}
	repo.Commit(files)
	before := with(t, Snapshot{Format: SHA1}, files)
	if paths, err := walk(before); err != nil || !slices.Equal(paths, slices.Sorted(maps.Keys(files))) {
		t.Errorf("walked %q, %v", paths, err)
	}
	repo.Remove("a", "d", "gone")
	repo.Commit(gittest.Files{"a/x": "7", "d": "8"})
	after := with(t, before, gittest.Files{"a/x": "7", "d": "8", "gone/x": ""})
	if got, want := before.Root.String()+"\n"+after.Root.String(), repo.Git("rev-parse", "HEAD~^{tree}", "HEAD^{tree}"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	changed, err := Changed(before, after, nil)
	if want := strings.Fields(repo.Git("diff", "--name-only", "--no-renames", "HEAD~")); err != nil || !slices.Equal(changed, want) {
		t.Errorf("changed: %q, %v; want %q", changed, err, want)
	}
}

func TestAWalkNeverEndsEarlyInSilence(t *testing.T) {
	t.Parallel()
	empty := Snapshot{Format: SHA1}
	lacking, _ := empty.With(Edit{Path: "d", File: File{SHA1.Sum("tree", []byte("lost")), Folder}})
	if _, err := walk(lacking); !errors.Is(err, ErrMissing) {
		t.Errorf("a missing tree: %v", err)
	}
	for folder, fits := range map[string]bool{
		strings.Repeat("d/", MaxDepth-1): true, strings.Repeat("d", MaxFolderPath) + "/": true,
		strings.Repeat("d/", MaxDepth): false, strings.Repeat("d", MaxFolderPath+1) + "/": false,
	} {
		if _, err := walk(with(t, empty, gittest.Files{folder + "f": "x"})); (err == nil) != fits {
			t.Errorf("a folder of %d bytes: %v", len(folder), err)
		}
	}
}

func TestFindAgreesWithReadingALongTreeThrough(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	randomName := func() (name string) {
		for range 1 + r.IntN(5) {
			name += string("a-.0b"[r.IntN(5)]) // They sort around the slash.
		}
		return "a" + name
	}
	for range 20 {
		want := map[string]File{}
		for range 1 + r.IntN(2000) {
			name := randomName()
			want[name] = File{SHA1.Sum("blob", []byte(name)), []Mode{Regular, Folder}[r.IntN(2)]}
		}
		var entries []Entry
		for name, file := range want {
			entries = append(entries, Entry{name, file})
		}
		slices.SortFunc(entries, func(a, b Entry) int { return compareEntries(&a, &b) })
		var text []byte
		for i := range entries {
			text = entries[i].appendTo(text)
		}
		tree, err := ParseTree(string(text), SHA1)
		if err != nil {
			t.Fatal(err)
		}
		for range 5000 {
			if name := randomName(); tree.find(name) != want[name] {
				t.Fatalf("%q: got %v, want %v", name, tree.find(name), want[name])
			}
		}
	}
}
