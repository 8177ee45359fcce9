//go:build unix

package upkeep

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

const (
	configFile   = "driftgate.toml"
	baselineFile = "drift-baseline.tsv"
)

// pairUnder is gittest.Pair with a policy. Where edits are allowed, lib/a.c has one that no row records.
func pairUnder(t *testing.T, policy string) (up, down *gittest.Repo) {
	t.Helper()
	up, down = gittest.Pair(t)
	replaceIn(down, configFile, `ref = "main"`, fmt.Sprintf("ref = \"main\"\ndownstream_edits = %q", policy))
	if policy == "allow" {
		down.Write(gittest.Files{"lib/a.c": gittest.Source("a", gittest.Lines{30: "int ours;"})})
	}
	down.Commit(nil)
	return up, down
}

func replaceIn(repo *gittest.Repo, path, old, with string) {
	repo.Write(gittest.Files{path: strings.Replace(repo.Read(path), old, with, 1)})
}

func recordIn(t *testing.T, down *gittest.Repo, path, reason string) {
	t.Helper()
	checkout, err := task.Lock(t.Context(), down.Dir, false)
	must(t, err)
	defer checkout.Close()
	_, err = Record(checkout, RecordRequest{Workspace: workspace.Options{Dir: down.Dir}, Request: mirror.Request{Paths: []string{path}, Reason: reason}})
	must(t, err)
}

func wantCommitted(t *testing.T, down *gittest.Repo) {
	t.Helper()
	if result := mustSync(t, down, true); !result.Done() || result.Commit.IsZero() {
		t.Fatalf("the sync made no commit: %+v", result.Upstreams[0].Verified)
	}
	if status := down.Git("status", "--porcelain"); status != "" {
		t.Fatalf("the commit left out: %s", status)
	}
}

func TestASecondSyncDoesNotCommitWhatUpstreamReverted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ policy, name string }{{"allow", "a"}, {"allow", "p"}, {"allow", "b"}, {"record", "p"}, {"record", "b"}} {
		t.Run(c.policy+" "+c.name, func(t *testing.T) {
			t.Parallel()
			up, down := pairUnder(t, c.policy)
			source, copied := "src/"+c.name+".c", "lib/"+c.name+".c"
			before := down.Read(copied)
			up.Commit(gittest.Files{source: gittest.Source(c.name, gittest.Lines{5: "int bad;"})})
			mustSync(t, down, false)
			up.Commit(gittest.Files{source: gittest.Source(c.name, nil)})
			wantStop(t, down, "an earlier sync is not committed yet")

			down.Commit(nil)
			wantCommitted(t, down)
			if got := down.Read(copied); got != before {
				t.Errorf("after the revert, our copy is:\n%s", got)
			}
		})
	}
}

func TestASecondSyncOfAnotherFileCommitsBoth(t *testing.T) {
	t.Parallel()
	up, down := pairUnder(t, "allow")
	up.Commit(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{5: "int fix;"})})
	mustSync(t, down, false)
	up.Commit(gittest.Files{"src/b.c": "new\n"})
	wantCommitted(t, down)
	if down.Read("lib/a.c") != gittest.Source("a", gittest.Lines{5: "int fix;", 30: "int ours;"}) || down.Read("lib/b.c") != "new\n" {
		t.Error("a change is missing")
	}
}

func TestARowDoesNotAdvanceOnAChangeThatOnlyHeadHas(t *testing.T) {
	t.Parallel()
	up, down := pairUnder(t, "allow")
	fixed := gittest.Source("b", gittest.Lines{5: "int fix;"})
	up.Commit(gittest.Files{"src/b.c": fixed})
	down.Commit(gittest.Files{"lib/b.c": fixed})
	down.Write(gittest.Files{"lib/b.c": gittest.Source("b", nil)})
	wantStop(t, down, "lib/b.c")

	down.Write(gittest.Files{"lib/b.c": fixed + "int more;\n"})
	if !mustSync(t, down, false).Done() {
		t.Error("an uncommitted edit that leaves the change alone is no obstacle")
	}
}

func TestTheMarkersOfAnEarlierSyncStopTheNext(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"allow", "record"} {
		for _, name := range []string{"p.c", "renamed.c"} {
			t.Run(policy+" "+name, func(t *testing.T) {
				t.Parallel()
				up, down := pairUnder(t, policy)
				up.Remove("src/p.c")
				up.Commit(gittest.Files{"src/" + name: gittest.Source("p", gittest.Lines{30: "int theirs;"})})
				if mustSync(t, down, true).Done() {
					t.Fatal("there should be a conflict")
				}
				up.Commit(gittest.Files{"src/" + name: gittest.Source("p", nil), "src/b.c": "new\n"})
				wantStop(t, down, "conflict markers from an earlier merge, so the sync wrote nothing: lib/"+name)
			})
		}
	}
}

func TestMarkersThatUpstreamHasAreNoConflict(t *testing.T) {
	t.Parallel()
	up, down := pairUnder(t, "allow")
	up.Commit(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{5: "<<<<<<< an example"})})
	mustSync(t, down, false)
	wantCommitted(t, down)
}

// pairWithList has a path list in its config, and an upstream change that waits.
func pairWithList(t *testing.T) (down *gittest.Repo) {
	t.Helper()
	up, down := gittest.Pair(t)
	down.Commit(gittest.Files{configFile: down.Read(configFile) + "include_from = [\"list.txt\"]\n", "list.txt": "*.c\n"})
	up.Commit(gittest.Files{"src/a.c": "new\n"})
	return down
}

func TestOwnFilesThatAreHiddenFromGit(t *testing.T) {
	t.Parallel()
	start := pairWithList(t)
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		for _, path := range []string{configFile, "list.txt"} {
			down := copyOf(t, start)
			down.Git("update-index", flag, path)
			unchanged := copyOf(t, down)
			wantCommitted(t, unchanged)
			down.Write(gittest.Files{path: down.Read(path) + "# Only here.\n"})
			wantStop(t, down, path+" has changes that are hidden from git")
			if !mustSync(t, down, false).Done() {
				t.Errorf("without a commit, %s is no obstacle", path)
			}
		}

		down := copyOf(t, start)
		down.Git("update-index", flag, baselineFile)
		replaceIn(down, "lib/b.c", "int b_3 = 3;", "int ours;")
		recordIn(t, down, "lib/b.c", "Ours.")
		wantCommitted(t, down)
	}
}

func TestIgnoredOwnFilesAreCommitted(t *testing.T) {
	t.Parallel()
	down := pairWithList(t)
	down.Commit(gittest.Files{".gitignore": "*.toml\n*.tsv\n*.txt\n"})
	down.Git("rm", "--cached", configFile, baselineFile, "list.txt")
	down.Git("commit", "--message=Go back to before init")
	wantCommitted(t, down)
	if ignored := down.Git("status", "--porcelain", "--ignored"); ignored != "" {
		t.Errorf("the commit left out: %s", ignored)
	}
}

func TestAStagedVersionIsNeverDestroyed(t *testing.T) {
	t.Parallel()
	start := pairWithList(t)
	for _, path := range []string{"lib/p.c", configFile, "list.txt", baselineFile} {
		down := copyOf(t, start)
		before := down.Read(path)
		down.Write(gittest.Files{path: before + "# Only in the index.\n"})
		down.Git("add", path)
		down.Write(gittest.Files{path: before + "# Another attempt.\n"})
		recordIn(t, down, "lib/p.c", "")
		wantStop(t, down, "in no file or commit, so it wrote nothing: "+path)
		down.Git("add", path)
		wantCommitted(t, down)
	}
}

func TestWhatASyncStagedMayBeMendedAndCommitted(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/p.c": gittest.Source("p", gittest.Lines{5: "int fix"})})
	mustSync(t, down, false)
	replaceIn(down, "lib/p.c", "int fix", "int fix;")
	recordIn(t, down, "lib/p.c", "Our allocator, and a semicolon.")
	wantCommitted(t, down)
}

func pairThatVerifies(t *testing.T, policy, script string) (down *gittest.Repo) {
	t.Helper()
	up, down := pairUnder(t, policy)
	down.Commit(gittest.Files{".gitignore": "*.o\n", configFile: down.Read(configFile) + fmt.Sprintf("\n[[upstream.verify]]\nrun = [\"sh\", \"-c\", %q]\n", script)})
	up.Commit(gittest.Files{"src/b.c": "new\n"})
	return down
}

func TestVerifyMayNotChangeWhatWasJudged(t *testing.T) {
	t.Parallel()
	for script, path := range map[string]string{
		"echo more >> lib/b.c":           "lib/b.c",
		"git show HEAD:lib/b.c >lib/b.c": "lib/b.c",
		"echo more >> lib/p.c":           "lib/p.c",
		"rm lib/p.c":                     "lib/p.c",
		"cp lib/b.c lib/made.c":          "lib/made.c",
		"echo [ >> " + configFile:        configFile,
		"echo '#' >> " + baselineFile:    baselineFile,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := mustSync(t, pairThatVerifies(t, "allow", script), true)
			verified := result.Upstreams[0].Verified
			if result.Done() || !result.Commit.IsZero() || !strings.Contains(verified[len(verified)-1].Detail, path) {
				t.Errorf("want a failure that names %s, got %+v", path, verified)
			}
		})
	}
}

func TestWhatVerifyMadeIsCommittedOnceItIsRecorded(t *testing.T) {
	t.Parallel()
	down := pairThatVerifies(t, "record", "cp lib/b.c lib/made.c; cp lib/b.c lib/made.o")
	for range 2 {
		if result := mustSync(t, down, true); result.Done() || !result.Commit.IsZero() {
			t.Fatal("the commit leaves lib/made.c out")
		}
	}
	recordIn(t, down, "lib/made.c", "Made from b.c.")
	wantCommitted(t, down)
}

func TestABaselineThatAHookChangesIsJudged(t *testing.T) {
	t.Parallel()
	down := pairWithList(t)
	const hook = ".git/hooks/pre-commit"
	down.Write(gittest.Files{hook: "#!/bin/sh\ngrep -v Divergence " + baselineFile + " >rows && mv rows " + baselineFile + " && git add " + baselineFile + "\n"})
	must(t, os.Chmod(down.Path(hook), 0o700))
	if mustSync(t, down, true).Done() {
		t.Error("the commit has lost its reasons, and the sync calls it green")
	}
}
