package odb_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/driftgate/driftgate/internal/git/odb"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// history returns a repository whose files pack into chains of deltas.
func history(tb testing.TB, commits int, initFlags ...string) *gittest.Repo {
	tb.Helper()
	r, edits := gittest.New(tb, initFlags...), gittest.Lines{}
	for n := range commits {
		edits[3*n+1] = "int edited;"
		r.Commit(gittest.Files{"a.c": gittest.Source("a", edits), "empty": ""})
	}
	r.Git("tag", "--annotate", "--message=One", "v1")
	return r
}

// repack leaves one pack, and returns its path without the extension.
func repack(r *gittest.Repo, flags ...string) string {
	folder := r.Path(".git/objects/pack/pack")
	name := r.Git(append(append([]string{"pack-objects", "--all", "--quiet"}, flags...), folder)...)
	r.Git("prune-packed")
	return folder + "-" + name
}

type stored struct {
	id            object.ID
	kind, content string
}

func asGitReads(r *gittest.Repo) (all []stored) {
	// Asking for a missing name last keeps the trimming off the last object.
	names := r.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	for rest := r.Feed(names+"\nend\n", "cat-file", "--batch"); rest != "end missing"; {
		header, body, _ := strings.Cut(rest, "\n")
		words := strings.Fields(header)
		id, _ := object.ParseID(words[0])
		size, _ := strconv.Atoi(words[2])
		all, rest = append(all, stored{id, words[1], body[:size]}), body[size+1:]
	}
	return all
}

func TestObjectsReadAsInGitAndGoGit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		format object.Format
		flags  []string
		goGit  bool
	}{
		"loose":         {object.SHA1, nil, true},
		"offset deltas": {object.SHA1, []string{"--delta-base-offset"}, true},
		"ref deltas":    {object.SHA1, []string{"--index-version=2"}, true},
		"index v1":      {object.SHA1, []string{"--index-version=1"}, false},
		"large offsets": {object.SHA1, []string{"--index-version=2,100"}, false},
		"SHA-256":       {object.SHA256, []string{"--index-version=2"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := history(t, 8, "--object-format="+strings.ToLower(strings.ReplaceAll(c.format.String(), "-", "")))
			// Opened first, so that the pack arrives as it would from a git gc.
			db := odb.Open(c.format, r.Path(".git/objects"))
			defer db.Close()
			if c.flags != nil && !strings.Contains(r.Git("verify-pack", "--stat-only", repack(r, c.flags...)), "chain length = 2") {
				t.Fatal("the pack has no chain of deltas")
			}
			all := asGitReads(r)
			expectObjects(t, db, all)
			if c.goGit {
				expectGoGitAgrees(t, r.Path(".git"), all)
			}
		})
	}
}

func expectObjects(t *testing.T, db *odb.DB, all []stored) {
	t.Helper()
	for _, want := range all {
		kind, content, err := db.Read(want.id, 1<<20)
		if got := (stored{want.id, kind, string(content)}); err != nil || got != want {
			t.Errorf("read %+v (%v), want %+v", got, err, want)
		}
		if _, stream, _, err := db.Stream(want.id); drained(t, stream, err) != want.content {
			t.Errorf("%s streams differently", want.id)
		}
	}
}

func expectGoGitAgrees(t *testing.T, gitDir string, all []stored) {
	t.Helper()
	stock := filesystem.NewStorage(osfs.New(gitDir), cache.NewObjectLRUDefault())
	for _, want := range all {
		encoded, err := stock.EncodedObject(plumbing.AnyObject, plumbing.NewHash(want.id.String()))
		if err != nil {
			t.Fatal(err)
		}
		if stream, err := encoded.Reader(); drained(t, stream, err) != want.content {
			t.Errorf("go-git reads %s differently", want.id)
		}
	}
}

func drained(t *testing.T, stream io.ReadCloser, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	content, err := io.ReadAll(stream)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// FuzzDamagedPack overwrites part of a pack or its index. Each object must then be right, or an error.
func FuzzDamagedPack(f *testing.F) {
	r := history(f, 4)
	stem, all := repack(r, "--delta-base-offset"), asGitReads(r)
	for _, at := range []uint16{0, 4, 12, 13, 500, 1028, 1400} {
		f.Add(at > 1000, at, []byte{0xff, 0xff, 0x7f}, false)
		f.Add(at < 1000, at, []byte{0x60}, true)
	}
	f.Fuzz(func(t *testing.T, inIndex bool, at uint16, patch []byte, cut bool) {
		folder := &gittest.Repo{Dir: t.TempDir(), T: t}
		for extension, spoil := range map[string]bool{".idx": inIndex, ".pack": !inIndex} {
			content, err := os.ReadFile(stem + extension)
			if err != nil {
				t.Fatal(err)
			}
			if start := int(at) % len(content); spoil {
				if end := start + copy(content[start:], patch); cut {
					content = content[:end]
				}
			}
			folder.Write(gittest.Files{filepath.Join("pack", "p"+extension): string(content)})
		}
		db := odb.Open(object.SHA1, folder.Dir)
		defer db.Close()
		for _, want := range all {
			if kind, content, err := db.Read(want.id, 1<<20); err == nil && kind+string(content) != want.kind+want.content {
				t.Errorf("%s reads as the %s %q", want.id, kind, content)
			}
		}
	})
}
