package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// world is the repositories of one history.
type world struct {
	ctx    context.Context //nolint:containedctx // A world lives for one history.
	binary string
	dir    string // The downstream's working tree.
	up     *upstream
	oracle *oracle
	blobs  library
	view   *view      // The working tree, as of the last change.
	random *rand.Rand // The current step's.
	clock  int64
	names  int

	copied  int  // The index of the commit that we copied.
	renames bool // Our copies start under other names.

	furtherMaps map[string]string // Our folder for each of upstream's but src.
	transforms  []transform       // Those that the first config has.
	tool        tool              // The generator or the formatter, if there is one.

	conflicts map[string]bool // Each path that a command has called one.

	verdict    verdict
	fault      *fault
	transcript []string
	tally      tally
}

// verdict is what is known of the gate since the last change.
type verdict int

const (
	unknown verdict = iota
	green
	red
)

func newWorld(ctx context.Context, binary, dir string, allowsEdits bool) *world {
	w := &world{ctx: ctx, binary: binary, dir: filepath.Join(dir, "down"), blobs: library{}, clock: 1_600_000_000, tally: tally{}, conflicts: map[string]bool{}}
	w.furtherMaps = map[string]string{}
	w.up = &upstream{root: dir, folders: []string{mapped}, files: map[string]*source{}, homes: map[family]repository{}}
	w.oracle = newOracle(w.up, allowsEdits)
	makeRepository(filepath.Join(w.dir, ".git"), "[core]\nfsync = none\nlogAllRefUpdates = false\n[maintenance]\nauto = false\n[gc]\nauto = 0\n")
	w.look()
	return w
}

func (w *world) say(format string, args ...any) {
	w.transcript = append(w.transcript, fmt.Sprintf(format, args...))
}

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func (w *world) fail(found *fault) { w.fault = cmp.Or(w.fault, found) }

// look reads the working tree again, and returns how it was before.
func (w *world) look() (before *view) {
	before, w.view = w.view, w.newView(readWorktree(w.dir))
	return before
}

func (w *world) write(path, content string) {
	writeFile(filepath.Join(w.dir, path), content)
	w.verdict = unknown
}

func (w *world) execute(program string, args ...string) (output string, code int) {
	cmd := exec.CommandContext(w.ctx, program, args...)
	date := fmt.Sprintf("%d +0000", w.clock)
	cmd.Dir, cmd.Env = w.dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(w.dir), "TMPDIR=" + filepath.Dir(w.dir), "GOMAXPROCS=1",
		"XDG_CACHE_HOME=" + filepath.Join(filepath.Dir(w.dir), "cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date,
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		must(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// git runs one of the user's git commands, which may fail as his do.
func (w *world) git(args ...string) (ok bool) {
	_, code := w.execute("git", args...)
	if code == 0 {
		w.say("$ git %s", strings.Join(args, " "))
	}
	return code == 0
}

// result is how a driftgate command ended.
type result struct {
	output string
	code   int
}

// ask runs a driftgate command that writes nothing.
func (w *world) ask(args ...string) result {
	output, code := w.execute(w.binary, args...)
	if code < 0 || code > 2 || strings.Contains(output, "goroutine ") {
		w.fail(faultf("crash", "driftgate %s ended with %d:\n%s", args[0], code, output))
	}
	return result{output, code}
}

// A consent is what the user agrees to by a command.
type consent struct {
	keepsOurs []family // Upstream's changes to these may be passed over, if the command shows them.
	givesUp   []family // Our edits of these may go.
	picks     change   // What this commit does may be done, whatever we have there.
	undoes    bool     // What a sync has added may go.
	exports   bool     // The patch files may come to say what our copies are.
}

// driftgate runs a command that may write, and tells the oracle of it.
func (w *world) driftgate(agreed consent, args ...string) result {
	r := w.ask(args...)
	w.say("$ driftgate %s  # exit %d\n%s", strings.Join(args, " "), r.code, indented(r.output))
	before := w.look()
	w.noteConflicts(r.output)
	w.tally["patches rebased"] += strings.Count(r.output, "this patch is rebased")
	w.countToolRuns(before)
	w.countRespellings(before)
	w.oracle.commandRan(r.output, before, w.view)
	if r.code == 2 {
		if !slices.Contains(args, "--continue") { // That records, and shows it, before it can fail.
			agreed = consent{keepsOurs: agreed.keepsOurs}
		}
	} else {
		w.tally["ran "+args[0]]++
	}
	w.oracle.passedOver(agreed.keepsOurs, r.output, w.view)
	w.oracle.gaveUp(agreed.givesUp)
	w.oracle.settledDoubt(slices.Concat(agreed.keepsOurs, agreed.givesUp), before, w.view)
	for _, f := range agreed.givesUp {
		// Where edits are allowed, so is having a copy deleted by its name.
		if w.oracle.allowsEdits && len(before.copies(f)) > 0 && len(w.view.copies(f)) == 0 && w.oracle.adopted[f] {
			w.oracle.omitted[f] = true
		}
	}
	w.fail(w.oracle.damage(before, w.view, agreed))
	w.fail(w.oracle.damageToPatches(before, w.view, agreed))
	w.fail(damageToOutput(before, w.view, agreed))
	w.fail(w.oracle.damageToFormatting(before, w.view, agreed))
	w.fail(damageToOriginals(before, w.view))
	w.verdict = unknown
	return r
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ")
}

// advance runs a command whose exit code is a verdict, on the working tree or on the commit that it makes.
func (w *world) advance(agreed consent, args ...string) {
	commits := slices.Contains(args, "--commit")
	before := w.head()
	r := w.driftgate(agreed, args...)
	switch {
	case strings.Contains(r.output, "keeps its target"):
		// Its verdict is about an older upstream than the oracle's, so only check can be held to that.
		if w.head() != before {
			w.refuseNewMarkers(before, w.commitView("HEAD"))
		}
	case commits && w.head() != before:
		w.judgeCommit(before, r.code)
	case commits:
	case r.code == 0:
		w.verdict = green
		if args[0] == "sync" {
			w.fail(w.oracle.leftoverPick(w.view))
			w.fail(w.oracle.misspelling(w.view))
		}
	case r.code == 1:
		w.verdict = red
	}
}

// judge holds the gate to the oracle. It spares the process where any verdict would be true.
func (w *world) judge() {
	if w.fault != nil {
		return
	}
	reason := cmp.Or(w.oracle.whyRed(w.view), w.oracle.stillLost(w.view), w.oracle.disagreement(w.view))
	if reason == nil || !w.view.configured {
		return
	}
	w.tally["must be red"]++
	if w.isGreen() {
		w.say("The gate is green.")
		w.fail(reason)
	}
}

func (w *world) isGreen() bool {
	if w.verdict == unknown {
		if w.verdict = red; w.ask("check").code == 0 {
			w.verdict = green
		}
	}
	return w.verdict == green
}

func (w *world) head() string {
	head, err := os.ReadFile(filepath.Join(w.dir, ".git", "HEAD"))
	must(err)
	id, _ := os.ReadFile(filepath.Join(w.dir, ".git", strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))))
	return strings.TrimSpace(string(id))
}

func (w *world) commitView(id string) *view {
	listing, _ := w.execute("git", "ls-tree", "-r", id)
	contents := map[string]string{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 4 {
			contents[fields[3]] = w.blobs[fields[2]]
		}
	}
	return w.newView(contents)
}

// judgeCommit holds a commit of driftgate's to the same promises as a green working tree.
func (w *world) judgeCommit(parent string, code int) {
	w.tally["commits judged"]++
	made := w.commitView("HEAD")
	w.fail(cmp.Or(w.oracle.whyRed(made), w.oracle.disagreement(made), w.oracle.misspelling(made)))
	differs := !made.configured || made.baseline != w.view.baseline || !maps.Equal(made.patches, w.view.patches) ||
		made.output.text() != w.view.output.text() || !maps.Equal(made.originals, w.view.originals)
	for _, f := range sortedKeys(w.oracle.marks) {
		differs = differs || made.state(f) != w.view.state(f)
	}
	w.refuseNewMarkers(parent, made)
	switch {
	case code != 0:
		w.fail(faultf("bad commit", "it was made by a command that exited %d", code))
	case w.ask("check", "--rev", "HEAD").code != 0:
		w.fail(faultf("bad commit", "driftgate check --rev HEAD does not pass"))
	case !differs:
		w.verdict = green
	}
}

func (w *world) refuseNewMarkers(parent string, made *view) {
	for _, f := range sortedKeys(w.oracle.marks) {
		if made.conflicted(f) && !w.commitView(parent).conflicted(f) {
			w.fail(faultf("bad commit", "it holds new conflict markers in %s", f))
		}
	}
}
