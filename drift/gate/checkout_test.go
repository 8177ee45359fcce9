package gate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

// layout returns the same commits in another kind of checkout.
type layout func(*gittest.Repo) *gittest.Repo

func cloned(flags ...string) layout {
	return func(r *gittest.Repo) *gittest.Repo { return r.Clone(flags...) }
}

func after(commands ...string) layout {
	return func(r *gittest.Repo) *gittest.Repo {
		clone := r.Clone()
		for _, command := range commands {
			clone.Git(strings.Fields(command)...)
		}
		return clone
	}
}

func beside(r *gittest.Repo, command ...string) *gittest.Repo {
	made := &gittest.Repo{Dir: filepath.Join(r.T.TempDir(), "made"), T: r.T}
	r.Git(append(command, made.Dir)...)
	return made
}

var layouts = map[string]layout{
	"linked worktree": func(r *gittest.Repo) *gittest.Repo { return beside(r, "worktree", "add") },
	"submodule": func(r *gittest.Repo) *gittest.Repo {
		outer := gittest.New(r.T)
		outer.Git("-c", "protocol.file.allow=always", "submodule", "add", r.Dir, "inner")
		return &gittest.Repo{Dir: outer.Path("inner"), T: r.T}
	},
	"chained alternates": func(r *gittest.Repo) *gittest.Repo {
		return beside(beside(r, "clone", "--shared", "."), "clone", "--shared", ".")
	},
	"maintenance packs": func(r *gittest.Repo) *gittest.Repo {
		for _, task := range []string{"loose-objects", "loose-objects", "incremental-repack", "commit-graph"} {
			r.Git("maintenance", "run", "--task="+task)
		}
		r.Git("pack-refs", "--all")
		return r
	},
	"bare":            cloned("--bare"),
	"shallow":         cloned("--depth=1"),
	"blobless":        cloned("--filter=blob:none", "--bare"),
	"treeless":        cloned("--filter=tree:0", "--bare"),
	"partial":         cloned("--filter=blob:none"),
	"sparse":          cloned("--sparse"),
	"sparse index":    after("sparse-checkout set --sparse-index elsewhere"),
	"nothing on disk": after("sparse-checkout set --no-cone /elsewhere"),
	"split index":     after("update-index --split-index"),
	"many files":      cloned("-c", "feature.manyFiles=true"),
	"autocrlf":        cloned("-c", "core.autocrlf=true"),
	"detached":        after("checkout --detach"),
	"odd settings":    after("config branch.main.rebase merges", "config --add remote.origin.fetch ^refs/heads/x", "config status.showUntrackedFiles no"),
}

// checkLayout holds that a layout changes no verdict, on either side.
func checkLayout(t *testing.T, lay layout, initFlags ...string) {
	t.Helper()
	up, down := gittest.Pair(t, initFlags...)
	editUpstream(up)
	up, down = lay(up), lay(down)
	hasWorktree := down.Git("rev-parse", "--is-inside-work-tree") == "true"
	expect(t, gate.Options{Dir: down.Dir, Pinned: true, Exhaustive: true}, nil)
	expect(t, gate.Options{Dir: down.Dir, Rev: "HEAD", Upstream: up.Dir, Ref: "HEAD"}, upstreamEdit)
	expect(t, gate.Options{Dir: down.Dir, Staged: hasWorktree, Upstream: up.Dir, Ref: "HEAD"}, upstreamEdit)
	if hasWorktree {
		expect(t, gate.Options{Dir: down.Dir, Upstream: "file://" + up.Dir, Ref: "HEAD", CacheDir: t.TempDir()}, upstreamEdit)
		down.Write(gittest.Files{"lib/b.c": "ours\n", "lib/new.c": "ours\n"})
		expect(t, gate.Options{Dir: down.Path("lib"), Pinned: true}, findings{"lib/b.c": drift.DownstreamChanged, "lib/new.c": drift.DownstreamAdded})
	}
}

func TestEveryLayoutGivesThePlainVerdict(t *testing.T) {
	t.Parallel()
	for name, lay := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkLayout(t, lay)
		})
	}
	t.Run("SHA-256", func(t *testing.T) {
		t.Parallel()
		checkLayout(t, cloned(), "--object-format=sha256")
	})
}

func TestReftable(t *testing.T) {
	git := testenv.Program(t, "CURRENT_GIT", "git")
	if help, _ := exec.CommandContext(t.Context(), git, "init", "-h").CombinedOutput(); !strings.Contains(string(help), "ref-format") {
		testenv.Program(t, "CURRENT_GIT", "git-2.45-or-later")
	}
	t.Setenv("PATH", filepath.Dir(git)+string(os.PathListSeparator)+os.Getenv("PATH"))
	checkLayout(t, layouts["linked worktree"], "--ref-format=reftable")
}

func TestARevisionNeedsNoGit(t *testing.T) {
	up, down := gittest.Pair(t)
	up.Git("tag", "--annotate", "--message=One", "v1.0")
	editUpstream(up)
	up.Git("gc", "--quiet")
	t.Setenv("PATH", t.TempDir())
	expect(t, gate.Options{Dir: down.Dir, Rev: "main", Ref: "v1.0"}, nil)
	expect(t, gate.Options{Dir: down.Dir, Rev: "HEAD"}, upstreamEdit)
	refused(t, gate.Options{Dir: down.Dir}, "not on PATH")
}

func TestHashFunctionsDoNotMix(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	_, wide := gittest.Pair(t, "--object-format=sha256")
	cache := t.TempDir()
	for _, location := range []string{up.Dir, "file://" + up.Dir} {
		for _, pinned := range []bool{true, false} {
			refused(t, gate.Options{Dir: wide.Dir, Upstream: location, Pinned: pinned, CacheDir: cache}, "SHA-256")
		}
	}
	// The refusals have not spoiled the cache for others.
	expect(t, gate.Options{Dir: down.Dir, Upstream: "file://" + up.Dir, CacheDir: cache}, nil)
}

func TestGarbageCollectionMeanwhile(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	editUpstream(up)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 4 {
			up.Commit(nil)
			up.Git("gc", "--quiet", "--prune=now")
			down.Git("gc", "--quiet", "--prune=now")
		}
	}()
	for {
		expect(t, gate.Options{Dir: down.Dir, Rev: "HEAD"}, upstreamEdit)
		select {
		case <-done:
			return
		default:
		}
	}
}
