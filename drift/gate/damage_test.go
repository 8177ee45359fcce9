package gate_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestDamageGivesTheRightVerdictOrNone(t *testing.T) {
	t.Parallel()
	for _, packed := range []bool{false, true} {
		t.Run(fmt.Sprint("packed ", packed), func(t *testing.T) {
			t.Parallel()
			up, down := gittest.Pair(t)
			up.Commit(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{1: "int edited;"}), "src/sub/n.c": "new\n"})
			down.Commit(gittest.Files{"lib/own/n.c": "ours\n"})
			want := findings{"lib/a.c": drift.UpstreamChanged, "lib/sub/n.c": drift.UpstreamAdded, "lib/own/n.c": drift.DownstreamAdded}
			var files []string
			for _, r := range []*gittest.Repo{up, down} {
				pattern := ".git/objects/??/*"
				if packed {
					r.Git("repack", "-adq")
					pattern = ".git/objects/pack/*"
				}
				found, _ := filepath.Glob(r.Path(pattern))
				files = append(files, found...)
			}
			refusals := 0
			eachDamage(t, files, func(what string) {
				result, err := gate.Check(t.Context(), gate.Options{Dir: down.Dir, Rev: "HEAD"})
				if err != nil && result.Verdict == gate.NotRun {
					refusals++
				} else if result.Verdict != gate.Fail || !maps.Equal(errorsOf(result), want) {
					t.Errorf("%s: %s with %v", what, result.Verdict, errorsOf(result))
				}
			})
			if refusals < 20 {
				t.Errorf("only %d kinds of damage were noticed", refusals)
			}
		})
	}
}

// eachDamage spoils each file in several ways, one at a time, and calls look after each.
func eachDamage(t *testing.T, files []string, look func(what string)) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for i, file := range files {
		sound, err := os.ReadFile(file)
		must(err)
		another, err := os.ReadFile(files[(i+1)%len(files)])
		must(err)
		versions := [][]byte{{}, sound[:len(sound)/2], another}
		// The step is shorter than any entry of a pack.
		for at := 2; at < len(sound); at += 17 {
			flipped := bytes.Clone(sound)
			flipped[at] ^= 0x15
			versions = append(versions, flipped)
		}
		must(os.Remove(file))
		look(file + " removed")
		for n, version := range append(versions, sound) {
			must(os.WriteFile(file, version, 0o600))
			look(fmt.Sprint(file, " version ", n))
		}
	}
}

// graft commits a tree at name in which each of depth levels has width entries.
func graft(r *gittest.Repo, name string, width, depth int) {
	entry := "100644 blob " + r.Blob("README")
	for range depth {
		var tree strings.Builder
		for i := range width {
			fmt.Fprintf(&tree, "%s\t%d\n", entry, i)
		}
		entry = "040000 tree " + r.Feed(tree.String(), "mktree")
	}
	root := slices.DeleteFunc(strings.Split(r.Git("ls-tree", "HEAD"), "\n"), func(line string) bool { return strings.HasSuffix(line, "\t"+name) })
	tree := r.Feed(strings.Join(append(root, entry+"\t"+name), "\n")+"\n", "mktree")
	r.Git("update-ref", "HEAD", r.Git("commit-tree", "-m", "Graft", tree))
}

func TestABillionPathsAreRefused(t *testing.T) {
	t.Parallel()
	const limit = "more than 5000000 paths"
	up, down := gittest.Pair(t)
	graft(up, "src", 1000, 3)
	refused(t, gate.Options{Dir: down.Dir}, limit)
	graft(down, "lib", 1000, 3)
	refused(t, gate.Options{Dir: down.Dir, Pinned: true, Rev: "HEAD"}, limit)
	refused(t, gate.Options{Dir: down.Dir, Pinned: true}, limit)
}

func TestAHugeBaselineIsRefusedUnread(t *testing.T) {
	t.Parallel()
	_, down := gittest.Pair(t)
	if err := os.Truncate(down.Path(drift.DefaultBaseline), 1<<30+1); err != nil {
		t.Fatal(err)
	}
	refused(t, gate.Options{Dir: down.Dir}, "the limit is 1 GiB")
}

func TestALargeFileIsComparedButNotSearched(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	up.Git("config", "core.compression", "1")
	up.Commit(gittest.Files{"src/a.c": strings.Repeat("int big;\n", 64<<20/9+1)})
	expect(t, gate.Options{Dir: down.Dir}, upstreamEdit)
	down.Write(gittest.Files{drift.ConfigFile: down.Read(drift.ConfigFile) + "[[upstream.transform]]\neol = 'lf'\n"})
	down.Write(gittest.Files{"lib/b.c": "ours\n"})
	result, err := gate.Check(t.Context(), gate.Options{Dir: down.Dir})
	if err != nil || !maps.Equal(errorsOf(result), findings{"lib/a.c": drift.UpstreamChanged, "lib/b.c": drift.DownstreamChanged}) {
		t.Fatalf("got %v, %v", errorsOf(result), err)
	}
	if large := result.Upstreams[0].Findings[0]; large.Cause != gate.TooLarge || !strings.Contains(large.Message, "limit of 64 MiB") {
		t.Errorf("the large file has %+v", large)
	}
}
