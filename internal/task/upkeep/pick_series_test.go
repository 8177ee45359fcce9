//go:build unix

package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

// pickIn is pick ..main --commit.
func pickIn(ctx context.Context, dir string, beforeWrite func(string) error) (*PickResult, error) {
	checkout, err := task.Lock(ctx, dir, false)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	if beforeWrite != nil {
		checkout.BeforeWrite = beforeWrite
	}
	return Pick(ctx, checkout, PickRequest{Workspace: workspace.Options{Dir: dir}, Revisions: []string{"..main"}, Commit: true, Messages: io.Discard})
}

func mustPick(t *testing.T, down *gittest.Repo) *PickResult {
	t.Helper()
	result, err := pickIn(t.Context(), down.Dir, nil)
	must(t, err)
	return result
}

func withCheckout(t *testing.T, down *gittest.Repo, work func(*task.Checkout) error) {
	t.Helper()
	checkout, err := task.Lock(t.Context(), down.Dir, false)
	must(t, err)
	defer checkout.Close()
	must(t, work(checkout))
}

// rangePair has five commits to pick: two to one file, a merge, a file that comes and goes, and a file that gives way to a folder.
func rangePair(t *testing.T, flags ...string) (up, down *gittest.Repo) {
	t.Helper()
	up, down = gittest.Pair(t, flags...)
	commit := func(author, date, message string) {
		up.Git("add", "--all")
		up.Git("commit", "--cleanup=verbatim", "--author="+author, "--date="+date, "--message="+message)
	}
	up.Write(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{5: "int one;"}), "src/brief.c": "brief\n"})
	commit("Zoë <zoe@example.invalid>", "1500000000 -0330", "\nOne  \n\n\n\n# No comment.\t\n\tFixes #12\n\n")
	up.Write(gittest.Files{"src/p.c": gittest.Source("p", gittest.Lines{5: "int two;"})})
	commit("A. N. Other <>", "1400000000 +1400", "Two")
	up.Remove("src/brief.c", "src/b.c")
	up.Write(gittest.Files{"src/b.c/inner.c": "inner\n"})
	commit("Zoë <zoe@example.invalid>", "1500000001 +0000", "Three")
	must(t, os.Chmod(up.Path("src/a.c"), 0o700))
	commit("Zoë <zoe@example.invalid>", "1500000002 +0100", "Four")
	up.Commit(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{5: "int one;", 20: "int five;"})})
	return up, down
}

// picked describes the checkout, and all of each commit but when it was made.
func picked(t *testing.T, down *gittest.Repo) string {
	t.Helper()
	return state(t, down) + down.Git("log", "--date=raw", "--format=%an|%ae|%ad|%cn|%ce|%e|%B|") + down.Git("status", "--porcelain")
}

func addHook(t *testing.T, down *gittest.Repo, path, script string) {
	t.Helper()
	down.Write(gittest.Files{path: "#!/bin/sh\n" + script + "\n"})
	must(t, os.Chmod(down.Path(path), 0o700))
}

func seriesIn(down *gittest.Repo) int { return strings.Count(down.Git("reflog"), "driftgate pick:") }

func TestASeriesEndsAsSinglePicksDo(t *testing.T) {
	t.Parallel()
	last := func(up *gittest.Repo) {
		up.Commit(gittest.Files{"src/last.c": "1\n"})
		up.Commit(gittest.Files{"src/last.c": "2\n"})
	}
	for name, c := range map[string]struct {
		flags   []string
		arrange func(t *testing.T, up, down *gittest.Repo)
		series  int
		stops   bool
	}{
		"plain":    {series: 1},
		"SHA-256":  {flags: []string{"--object-format=sha256"}, series: 1},
		"detached": {series: 1, arrange: func(_ *testing.T, _, down *gittest.Repo) { down.Git("checkout", "--detach") }},
		"other work": {series: 1, arrange: func(_ *testing.T, _, down *gittest.Repo) {
			down.Write(gittest.Files{"README": "staged\n"})
			down.Git("add", "README")
			down.Write(gittest.Files{"README": "edited\n"})
		}},
		"line endings": {series: 1, arrange: func(_ *testing.T, _, down *gittest.Repo) {
			down.Commit(gittest.Files{".gitattributes": "* text=auto\n*.c eol=crlf\n"})
		}},
		"a name that git trims": {series: 1, arrange: func(_ *testing.T, up, _ *gittest.Repo) {
			up.Feed("commit refs/heads/main\ncommitter \"Jr.\" ; <a@b>  1600000000 +0000\ndata 0\nfrom refs/heads/main^0\nM 100644 inline src/n.c\ndata 2\nn\n\n",
				"fast-import", "--quiet", "--date-format=raw-permissive")
		}},
		"a commit that we have": {series: 1, arrange: func(_ *testing.T, up, _ *gittest.Repo) {
			up.Commit(gittest.Files{"src/o.c": "omitted\n"})
			last(up)
		}},
		"a symlink between two series": {series: 2, arrange: func(t *testing.T, up, _ *gittest.Repo) {
			t.Helper()
			must(t, os.Symlink("a.c", up.Path("src/link")))
			up.Commit(nil)
			last(up)
		}},
		"new attributes between two series": {series: 2, arrange: func(_ *testing.T, up, _ *gittest.Repo) {
			up.Commit(gittest.Files{"src/.gitattributes": "last.c eol=crlf\n"})
			last(up)
		}},
		"a conflict": {series: 1, stops: true, arrange: func(_ *testing.T, up, _ *gittest.Repo) {
			up.Commit(gittest.Files{"src/p.c": gittest.Source("p", gittest.Lines{5: "int two;", 30: "int theirs;"})})
			last(up)
		}},
		"an ignored file in the way": {stops: true, arrange: func(_ *testing.T, up, down *gittest.Repo) {
			down.Write(gittest.Files{".git/info/exclude": "last.c\n", "lib/last.c": "mine\n"})
			last(up)
			up.Remove("src/last.c")
			up.Commit(nil)
		}},
		"a version that git would alter": {stops: true, arrange: func(_ *testing.T, up, down *gittest.Repo) {
			down.Commit(gittest.Files{".gitattributes": "*.c text\n"})
			up.Commit(gittest.Files{"src/last.c": "0\r\n"})
			last(up)
		}},
		"an edit in scope": {stops: true, arrange: func(_ *testing.T, _, down *gittest.Repo) {
			down.Write(gittest.Files{"lib/b.c": "mine\n"})
		}},
		"a red path": {stops: true, arrange: func(_ *testing.T, _, down *gittest.Repo) {
			down.Commit(gittest.Files{"lib/unrecorded.c": "mine\n"})
		}},
		"signing that fails": {stops: true, arrange: func(_ *testing.T, _, down *gittest.Repo) {
			down.Git("config", "commit.gpgSign", "yes")
			down.Git("config", "gpg.program", "false")
		}},
		"a verify command": {arrange: func(_ *testing.T, _, down *gittest.Repo) {
			down.Commit(gittest.Files{"driftgate.toml": down.Read("driftgate.toml") + "[[upstream.verify]]\nrun = [\"true\"]\n"})
		}},
		"a hook elsewhere": {arrange: func(t *testing.T, _, down *gittest.Repo) {
			t.Helper()
			addHook(t, down, "tools/commit-msg", `echo Seen >> "$1"`)
			down.Commit(nil)
			down.Git("config", "core.hooksPath", "tools")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			up, down := rangePair(t, c.flags...)
			if c.arrange != nil {
				c.arrange(t, up, down)
			}
			singly := copyOf(t, down)
			addHook(t, singly, ".git/hooks/post-commit", "true")
			describe := func(repo *gittest.Repo) string {
				result, err := pickIn(t.Context(), repo.Dir, nil)
				if stopped := err != nil || !result.Done(); stopped != c.stops {
					t.Errorf("stopped: %v, with %v", stopped, err)
				}
				text := fmt.Sprintln(err, picked(t, repo))
				for _, round := range result.Rounds {
					text += fmt.Sprintln(round.Commits[0].ID, round.Written, round.Done())
					if !round.Commit.IsZero() {
						text += repo.Git("rev-parse", round.Commit.String()+"^{tree}")
					}
				}
				return text
			}
			if got, want := describe(down), describe(singly); got != want {
				t.Errorf("in series:\n%s\none by one:\n%s", got, want)
			}
			if seriesIn(down) != c.series || seriesIn(singly) != 0 {
				t.Errorf("there were %d series, and %d with a hook", seriesIn(down), seriesIn(singly))
			}
			down.Git("fsck", "--connectivity-only")
		})
	}
}

// undisturbedPick returns what a series leaves, and how many writes it makes.
func undisturbedPick(t *testing.T, start *gittest.Repo) (want string, writes int) {
	t.Helper()
	down := copyOf(t, start)
	var count atomic.Int64
	_, err := pickIn(t.Context(), down.Dir, func(string) error { count.Add(1); return nil })
	if err != nil || !strings.Contains(down.Git("reflog", "-1"), "driftgate pick: 5 commits") {
		t.Fatalf("an undisturbed pick was no series, and ended with %v", err)
	}
	return picked(t, down), int(count.Load())
}

// failAtCommit leaves a series written, and its branch where it was.
func failAtCommit(t *testing.T, down *gittest.Repo) {
	t.Helper()
	_, err := pickIn(t.Context(), down.Dir, func(what string) error {
		if what == "commit" {
			return syscall.ENOSPC
		}
		return nil
	})
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the pick was to fail, but ended with %v", err)
	}
}

func TestASeriesKilledBeforeEachWrite(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"at first", "while it starts again"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, start := rangePair(t)
			if name != "at first" {
				failAtCommit(t, start)
			}
			want, writes := undisturbedPick(t, start)
			for killAt := 1; killAt <= writes; killAt++ {
				down := copyOf(t, start)
				cmd := child(t, down, killAt)
				cmd.Env = append(cmd.Env, picksVariable+"=1")
				if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
					t.Fatalf("the pick was to be killed at write %d, but ended with %v", killAt, err)
				}
				mustPick(t, down)
				if got := picked(t, down); got != want {
					t.Fatalf("after a kill at write %d and another pick:\n%s\nundisturbed:\n%s", killAt, got, want)
				}
			}
		})
	}
}

func TestAfterAnInterruptedSeries(t *testing.T) {
	t.Parallel()
	_, start := rangePair(t)
	before := picked(t, start)
	finished, _ := undisturbedPick(t, start)
	failAtCommit(t, start)
	wantPicked := func(t *testing.T, down *gittest.Repo, want string) {
		t.Helper()
		if got := picked(t, down); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
	t.Run("continue", func(t *testing.T) {
		t.Parallel()
		down := copyOf(t, start)
		withCheckout(t, down, func(checkout *task.Checkout) error {
			_, err := Continue(t.Context(), checkout, SyncRequest{Workspace: workspace.Options{Dir: down.Dir}})
			return err
		})
		wantPicked(t, down, finished)
	})
	t.Run("abort", func(t *testing.T) {
		t.Parallel()
		down := copyOf(t, start)
		withCheckout(t, down, func(checkout *task.Checkout) error {
			_, err := Abort(checkout, "")
			return err
		})
		wantPicked(t, down, before)
	})
	t.Run("an edit is kept", func(t *testing.T) {
		t.Parallel()
		down := copyOf(t, start)
		down.Write(gittest.Files{"lib/p.c": down.Read("lib/p.c") + "int mine;\n"})
		edited := picked(t, down)
		if _, err := pickIn(t.Context(), down.Dir, nil); err == nil || !strings.Contains(err.Error(), "lib/p.c") {
			t.Errorf("the pick ended with %v", err)
		}
		wantPicked(t, down, edited)
	})
	t.Run("a commit by hand", func(t *testing.T) {
		t.Parallel()
		down := copyOf(t, start)
		down.Git("commit", "--message=All of them")
		withCheckout(t, down, func(checkout *task.Checkout) error {
			if left, err := checkout.UnderWay(""); err != nil || len(left) > 0 {
				return errors.Join(err, errors.New("the pick is still under way"))
			}
			return nil
		})
	})
}
