//go:build unix

package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

// command is one that writes. The tests of this file stop it at each of its writes, and run it again.
type command func(ctx context.Context, checkout *task.Checkout, options workspace.Options) error

func (c command) in(t *testing.T, down *gittest.Repo, beforeWrite func(string) error) error {
	t.Helper()
	checkout, err := task.Lock(t.Context(), down.Dir, false)
	must(t, err)
	defer checkout.Close()
	checkout.BeforeWrite = beforeWrite
	return c(t.Context(), checkout, workspace.Options{Dir: down.Dir})
}

// wantRerunToFinish fills the disk from each write on, so that the command can no more clear up than if it was killed.
func wantRerunToFinish(t *testing.T, start *gittest.Repo, run command) {
	t.Helper()
	var writes atomic.Int64
	finished := copyOf(t, start)
	must(t, run.in(t, finished, func(string) error { writes.Add(1); return nil }))
	if state(t, finished) == state(t, start) {
		t.Fatal("the command has nothing to do")
	}
	for failFrom := range writes.Load() {
		down := copyOf(t, start)
		var count atomic.Int64
		stop := run.in(t, down, func(what string) error {
			if count.Add(1) > failFrom {
				return fmt.Errorf("%s: %w", what, syscall.ENOSPC)
			}
			return nil
		})
		if !errors.Is(stop, syscall.ENOSPC) {
			t.Fatalf("write %d failed, and the command said %v", failFrom+1, stop)
		}
		if state(t, down) == state(t, finished) {
			continue // It was stopped after its last change.
		}
		if err := run.in(t, down, func(string) error { return nil }); err != nil {
			t.Fatalf("after %q, the same command said %v", stop, err)
		}
		wantState(t, down, state(t, finished), stop.Error())
	}
}

func syncAndCommit(ctx context.Context, checkout *task.Checkout, options workspace.Options) error {
	_, err := Sync(ctx, checkout, SyncRequest{Workspace: options, Commit: true, Messages: io.Discard})
	return err
}

func exportSeries(_ context.Context, checkout *task.Checkout, options workspace.Options) error {
	_, err := ExportSeries(checkout, SeriesRequest{Workspace: options, Folder: "patches"})
	return err
}

// twoPatches has edits of lib/b.c and lib/p.c.
func twoPatches(t *testing.T) (up, down *gittest.Repo) {
	t.Helper()
	up, down = gittest.Pair(t)
	down.Write(gittest.Files{"lib/b.c": gittest.Source("b", gittest.Lines{10: "int two;"})})
	recordIn(t, down, "lib/b.c", "Two.")
	down.Commit(nil)
	return up, down
}

func TestAnExportOfASeriesIsFinishedByItsRerun(t *testing.T) {
	t.Parallel()
	_, down := twoPatches(t)
	wantRerunToFinish(t, down, exportSeries)
}

func TestAPatchAndItsSeriesChangeTogether(t *testing.T) {
	t.Parallel()
	up, down := twoPatches(t)
	proceed := func(string) error { return nil }
	must(t, command(exportSeries).in(t, down, proceed))
	down.Commit(gittest.Files{
		"patches/series": "0001-two.patch\n0002-our-allocator-needs-it.patch\n",
		configFile:       down.Read(configFile) + "\n[[upstream.transform]]\npatches = \"patches/series\"\n",
	})
	must(t, command(syncAndCommit).in(t, down, proceed))
	up.Commit(gittest.Files{"src/b.c": gittest.Source("b", gittest.Lines{10: "int two;"})})
	wantRerunToFinish(t, down, syncAndCommit)
	wantCommitted(t, down)
	if got := down.Read("patches/series"); got != "0002-our-allocator-needs-it.patch\n" {
		t.Errorf("upstream took the first patch, and the series is %q", got)
	}
}

func TestAnImportIsFinishedByItsRerun(t *testing.T) {
	t.Parallel()
	up, down := gittest.New(t), gittest.New(t)
	up.Commit(gittest.Files{"a.c": gittest.Source("a", nil)})
	record := fmt.Sprintf("[subrepo]\n\tremote = %s\n\tbranch = main\n\tcommit = %s\n", up.Dir, up.Git("rev-parse", "HEAD"))
	down.Commit(gittest.Files{"x/a.c": up.Read("a.c"), "x/.gitrepo": record, "y/a.c": up.Read("a.c"), "y/.gitrepo": record})
	wantRerunToFinish(t, down, func(_ context.Context, checkout *task.Checkout, options workspace.Options) error {
		_, err := adopt.Import(checkout, adopt.ImportRequest{Options: options})
		return err
	})
}

func TestInferredRulesAndTheirRowsChangeTogether(t *testing.T) {
	t.Parallel()
	up, down := gittest.New(t), gittest.New(t)
	theirs, ours := gittest.Files{}, gittest.Files{configFile: fmt.Sprintf("[[upstream]]\nurl = %q\n[[upstream.map]]\nfrom = \"src\"\nto = \"lib\"\n", up.Dir)}
	for _, name := range []string{"a", "b", "c"} {
		theirs["src/"+name+".c"] = gittest.Source(name, gittest.Lines{5: "their_alloc(1);", 20: "their_alloc(2);"})
		ours["lib/"+name+".c"] = strings.ReplaceAll(theirs["src/"+name+".c"], "their_", "our_")
	}
	up.Commit(theirs)
	down.Commit(ours)
	must(t, command(func(_ context.Context, checkout *task.Checkout, options workspace.Options) error {
		_, err := adopt.Init(checkout, adopt.Request{Options: options})
		return err
	}).in(t, down, func(string) error { return nil }))
	wantRerunToFinish(t, down, func(_ context.Context, checkout *task.Checkout, options workspace.Options) error {
		_, err := infer.Run(checkout, options, true)
		return err
	})
}

func TestAGeneratorThatGivesOtherBytesEachTime(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	down.Commit(gittest.Files{configFile: down.Read(configFile) + "\n[[upstream.generate]]\ninputs = [\"src/a.c\"]\noutputs = [\"all.c\"]\nrun = [\"sh\", \"-c\", \"echo $$ >all.c\"]\n"})
	up.Commit(gittest.Files{"src/a.c": "new\n"})
	err := command(syncAndCommit).in(t, down, func(what string) error {
		if what == "move "+baselineFile {
			return syscall.ENOSPC
		}
		return nil
	})
	if !errors.Is(err, syscall.ENOSPC) || down.Read("all.c") == "" {
		t.Fatalf("the sync ended with %v", err)
	}
	wantCommitted(t, down)
}

func TestTheRestOfARangeIsFinishedByContinuingAgain(t *testing.T) {
	t.Parallel()
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/p.c": gittest.Source("p", gittest.Lines{30: "long theirs(void);"})})
	up.Commit(gittest.Files{"src/a.c": "second\n"})
	up.Commit(gittest.Files{"src/b.c": "third\n"})
	pick := func(ctx context.Context, checkout *task.Checkout, options workspace.Options) error {
		_, err := Pick(ctx, checkout, PickRequest{Workspace: options, Revisions: []string{"..main"}, Commit: true, Messages: io.Discard})
		return err
	}
	must(t, command(pick).in(t, down, func(string) error { return nil }))
	down.Git("checkout", "--theirs", "lib/p.c")
	down.Git("add", "lib/p.c")
	goOn := func(ctx context.Context, checkout *task.Checkout, options workspace.Options) error {
		_, err := Continue(ctx, checkout, SyncRequest{Workspace: options, Messages: io.Discard})
		return err
	}
	wantRerunToFinish(t, down, goOn)
	must(t, command(goOn).in(t, down, func(string) error { return nil }))
	if down.Read("lib/b.c") != "third\n" {
		t.Error("the range was not finished")
	}
}
