//go:build unix

package upkeep

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

const (
	childVariable  = "DRIFTGATE_TEST_SYNC_IN"
	killAtVariable = "DRIFTGATE_TEST_KILL_AT"
	picksVariable  = "DRIFTGATE_TEST_PICKS"
)

// childSync is a sync, or a pick, in a process of its own, which may kill its whole group before one of its writes.
func childSync(dir string) int {
	killAt, _ := strconv.ParseInt(os.Getenv(killAtVariable), 10, 64)
	var writes atomic.Int64
	beforeWrite := func(string) error {
		if writes.Add(1) == killAt {
			_ = syscall.Kill(0, syscall.SIGKILL)
			select {}
		}
		return nil
	}
	var err error
	if os.Getenv(picksVariable) != "" {
		_, err = pickIn(context.Background(), dir, beforeWrite)
	} else {
		_, err = syncIn(context.Background(), dir, true, beforeWrite)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return 0
}

func child(t *testing.T, down *gittest.Repo, killAt int) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), childVariable+"="+down.Dir, killAtVariable+"="+strconv.Itoa(killAt), "TMPDIR="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// undisturbed returns the state after a sync, and how many writes it made.
func undisturbed(t *testing.T, start *gittest.Repo, commit, done bool) (want string, writes int) {
	t.Helper()
	down := copyOf(t, start)
	var count atomic.Int64
	outcome, err := syncIn(t.Context(), down.Dir, commit, func(string) error { count.Add(1); return nil })
	if err != nil || outcome.Done() != done || count.Load() < 20 {
		t.Fatalf("an undisturbed sync made %d writes, and ended with %v", count.Load(), err)
	}
	return state(t, down), int(count.Load())
}

func wantState(t *testing.T, down *gittest.Repo, want, after string) {
	t.Helper()
	if got := state(t, down); got != want {
		t.Fatalf("after %s and another sync:\n%s\nundisturbed:\n%s", after, got, want)
	}
}

func TestEachWriteFailsInTurn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ commit, conflict, newRows bool }{
		"commit": {commit: true}, "staged": {}, "conflict": {commit: true, conflict: true}, "uncommitted baseline": {commit: true, newRows: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := busyPair(t, c.conflict)
			if c.newRows {
				start.Git("rm", "--cached", "drift-baseline.tsv")
				start.Git("commit", "--message=Go back to before init")
			}
			want, writes := undisturbed(t, start, c.commit, !c.conflict)
			for failAt := 1; failAt <= writes; failAt++ {
				down := copyOf(t, start)
				var count atomic.Int64
				_, err := syncIn(t.Context(), down.Dir, c.commit, func(what string) error {
					if count.Add(1) == int64(failAt) {
						return fmt.Errorf("%s: %w", what, syscall.ENOSPC)
					}
					return nil
				})
				if !errors.Is(err, syscall.ENOSPC) {
					t.Fatalf("write %d failed, and the sync said %v", failAt, err)
				}
				if mustSync(t, down, c.commit).Done() == c.conflict {
					t.Fatalf("after %q, the next sync has the wrong result", err)
				}
				wantState(t, down, want, err.Error())
			}
		})
	}
}

func TestKilledBeforeEachWrite(t *testing.T) {
	t.Parallel()
	start := busyPair(t, false)
	want, writes := undisturbed(t, start, true, true)
	for killAt := 1; killAt <= writes; killAt++ {
		down := copyOf(t, start)
		if err := child(t, down, killAt).Run(); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Fatalf("the sync was to be killed at write %d, but ended with %v", killAt, err)
		}
		mustSync(t, down, true)
		wantState(t, down, want, "a kill at write "+strconv.Itoa(killAt))
	}
}

func TestUpstreamMovesOnAfterAnInterruption(t *testing.T) {
	t.Parallel()
	for name, later := range map[string]string{"changed again": "later\n", "reverted": gittest.Source("a", nil)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			up, down := gittest.Pair(t)
			up.Commit(gittest.Files{"src/a.c": "first\n", "src/b.c": "first\n"})
			_, err := syncIn(t.Context(), down.Dir, true, func(what string) error {
				if down.Read("lib/a.c") == "first\n" && down.Read("lib/b.c") == "first\n" {
					return fmt.Errorf("%s: %w", what, syscall.ENOSPC)
				}
				return nil
			})
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("the sync was to fail, and said %v", err)
			}
			up.Commit(gittest.Files{"src/a.c": later})

			down.Write(gittest.Files{"lib/b.c": "mine\n"})
			if _, err := syncIn(t.Context(), down.Dir, true, nil); err == nil || down.Read("lib/b.c") != "mine\n" {
				t.Fatalf("an edit was in the way, and the sync said %v", err)
			}
			down.Write(gittest.Files{"lib/b.c": "first\n"})
			mustSync(t, down, true)
			if status := down.Git("status", "--porcelain"); status != "" || down.Read("lib/a.c") != later {
				t.Fatalf("lib/a.c is %q, and git's status %q", down.Read("lib/a.c"), status)
			}
		})
	}
}

func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	start := busyPair(t, false)
	want, _ := undisturbed(t, start, true, true)
	began := time.Now()
	must(t, child(t, copyOf(t, start), 0).Run())
	whole, random := time.Since(began), rand.New(rand.NewPCG(4, 4))
	for range 20 {
		down, delay := copyOf(t, start), time.Duration(random.Int64N(int64(whole)))
		cmd := child(t, down, 0)
		must(t, cmd.Start())
		time.Sleep(delay)
		_, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait()
		mustSync(t, down, true)
		wantState(t, down, want, "a kill after "+delay.String())
	}
}

func TestKilledWhileGitHoldsTheBranch(t *testing.T) {
	t.Parallel()
	down := busyPair(t, false)
	want, _ := undisturbed(t, down, true, true)
	const hook = ".git/hooks/reference-transaction"
	down.Write(gittest.Files{hook: "#!/bin/sh\ntest \"$1\" != prepared || kill -9 0\n"})
	must(t, os.Chmod(down.Path(hook), 0o700))
	out, ended := child(t, down, 0).CombinedOutput()
	if _, err := os.Stat(down.Path(".git/refs/heads/main.lock")); err != nil {
		t.Fatalf("the kill left no lock to recover from: %v (%v: %s)", err, ended, out)
	}
	down.Remove(hook)
	mustSync(t, down, true)
	wantState(t, down, want, "a kill within git commit")
}

func TestKilledWhileGitNamesItsPack(t *testing.T) {
	t.Parallel()
	down := busyPair(t, false)
	finished := copyOf(t, down)
	mustSync(t, finished, true)
	packs, err := filepath.Glob(finished.Path(".git/objects/pack/*.pack"))
	must(t, err)
	for _, pack := range packs {
		down.Write(gittest.Files{".git/objects/pack/" + strings.TrimSuffix(filepath.Base(pack), ".pack") + ".keep": "fast-import"})
	}
	mustSync(t, down, true)
	wantState(t, down, state(t, finished), "a kill within git fast-import")
}

func TestTwoSyncsDoNotInterleave(t *testing.T) {
	t.Parallel()
	down := busyPair(t, false)
	want, _ := undisturbed(t, down, true, true)
	var both sync.WaitGroup
	var writers [2]atomic.Bool
	for i := range writers {
		both.Go(func() {
			_, err := syncIn(t.Context(), down.Dir, true, func(string) error { writers[i].Store(true); return nil })
			if err != nil && !strings.Contains(err.Error(), "another driftgate") {
				t.Error(err)
			}
		})
	}
	both.Wait()
	if writers[0].Load() == writers[1].Load() {
		t.Error("exactly one of the two should have written")
	}
	wantState(t, down, want, "two syncs at once")
}
