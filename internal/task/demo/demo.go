// Package demo builds a small upstream and downstream, and takes them from green to red and back, by a sync and by a pick.
// [Run] is the script.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Driftgate runs the real program, and returns its exit code.
type Driftgate func(args ...string) int

// tour stops at its first error.
type tour struct {
	ctx       context.Context //nolint:containedctx // A tour is one job.
	out       io.Writer
	driftgate Driftgate
	up, down  string
	err       error
}

// Run plays the demo in an empty directory, and fails if a command does not end as the story says.
func Run(ctx context.Context, dir string, out io.Writer, driftgate Driftgate) error {
	t := &tour{ctx: ctx, out: out, driftgate: driftgate, up: filepath.Join(dir, "ring"), down: filepath.Join(dir, "app")}

	t.say("The library ring is the upstream. Our app holds a copy of its src directory, with one patch. A scan finds it, and gates it.")
	t.create(t.up)
	t.commit(t.up, "Add the ring buffer", map[string]string{"src/ring.h": header, "src/ring.c": ring, "src/wrap.c": wrap})
	t.create(t.down)
	t.commit(t.down, "Vendor ring", map[string]string{"deps/ring/ring.h": header, "deps/ring/ring.c": patched(ring), "deps/ring/wrap.c": wrap})
	t.run(1, "scan")
	t.run(0, "scan", "--against", "../ring", "--adopt")
	t.run(0, "record", "deps/ring/ring.c", "--reason", "All memory comes from our pool.", "--keeps", "pool_alloc")
	t.commit(t.down, "Adopt driftgate", nil)

	t.say("Green, but only after each planted fault has gone red.")
	t.run(0, "self-test")

	t.say("Upstream fixes two bugs, one of them in the file that we patched. The gate goes red.")
	t.commit(t.up, "Refuse a push when the ring is full", map[string]string{"src/ring.c": fixedRing()})
	t.commit(t.up, "Do not divide by zero", map[string]string{"src/wrap.c": fixedWrap()})
	t.run(1, "check")
	t.run(0, "log")

	t.say("A sync on a new branch merges the fixes, and keeps our patch. Green again.")
	t.git(t.down, "checkout", "--quiet", "-b", "sync-ring")
	t.run(0, "sync", "--commit")
	t.run(0, "diff")
	t.run(0, "check")

	t.say("This is what the reviewer of the pull request sees.")
	t.run(0, "review", "--base", "main")

	t.say("Later, upstream adds a feature and then fixes a flaw, which gets an advisory. We want only the fix.")
	t.commit(t.up, "Add ring_clear", map[string]string{"src/ring.h": header + "void ring_clear(struct ring *r);\n"})
	t.commit(t.up, "Refuse a negative size", map[string]string{"src/ring.c": saferRing()})
	fix := t.publishAdvisory(filepath.Join(dir, "advisories"))
	t.run(1, "audit", "--osv", "../advisories")
	t.run(0, "pick", fix, "--commit")
	t.run(0, "audit", "--osv", "../advisories")

	t.say("Both repositories are yours to play with. Edit a file in deps/ring, and check again:\n   cd " + quote.Shell(t.down))
	return t.err
}

// publishAdvisory writes an OSV record of the flaw that upstream's last commit fixes, and returns that commit.
func (t *tour) publishAdvisory(dir string) (fix string) {
	if t.err != nil {
		return ""
	}
	repo, err := git.Open(t.ctx, t.up, &git.TreeCache{})
	if err != nil {
		t.err = err
		return ""
	}
	defer repo.Close()
	head, err := repo.Head()
	t.err = errors.Join(err, os.Mkdir(dir, 0o750), os.WriteFile(filepath.Join(dir, "DEMO-1.json"), fmt.Appendf(nil, advisory, head.ID), 0o600))
	return object.Short(head.ID)
}

func (t *tour) say(text string) {
	if t.err == nil {
		_, t.err = fmt.Fprintf(t.out, "\n== %s\n", text)
	}
}

func (t *tour) run(want int, args ...string) {
	if t.err != nil {
		return
	}
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = quote.Shell(arg)
	}
	_, t.err = fmt.Fprintf(t.out, "\n$ driftgate %s\n", strings.Join(shown, " "))
	if code := t.driftgate(append([]string{"-C", t.down}, args...)...); code != want {
		t.err = fmt.Errorf("the demo's driftgate %s exited %d, and should have exited %d", args[0], code, want)
	}
}

func (t *tour) git(repo string, args ...string) {
	if t.err == nil {
		t.err = git.Run(t.ctx, repo, args...)
	}
}

// create makes a repository that works whatever the user's git settings are.
func (t *tour) create(repo string) {
	t.git(filepath.Dir(repo), "init", "--quiet", "--initial-branch=main", "--template=", repo)
	for _, setting := range [][2]string{
		{"user.name", "driftgate demo"}, {"user.email", "demo@example.invalid"}, {"commit.gpgSign", "false"},
		{"core.hooksPath", os.DevNull}, {"core.autocrlf", "false"}, {"core.excludesFile", os.DevNull}, {"core.attributesFile", os.DevNull},
	} {
		t.git(repo, "config", setting[0], setting[1])
	}
}

func (t *tour) commit(repo, message string, files map[string]string) {
	for path, content := range files {
		if t.err == nil {
			t.err = os.MkdirAll(filepath.Dir(filepath.Join(repo, path)), 0o750)
		}
		if t.err == nil {
			t.err = os.WriteFile(filepath.Join(repo, path), []byte(content), 0o600)
		}
	}
	t.git(repo, "add", "--all")
	t.git(repo, "commit", "--quiet", "--message", message)
}
