package model

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These are the user's git commands. In none of them does he look at a line.

func (w *world) commit() {
	w.up.commits[len(w.up.commits)-1].isUncommitted = false
	w.execute("git", "add", "-A")
	if _, code := w.execute("git", "commit", "-qm", "Work"); code == 0 {
		w.say("$ git add -A && git commit")
	}
}

func (w *world) afterAccident() {
	before := w.look()
	w.followOriginals()
	w.oracle.accident(before, w.view)
	w.verdict = unknown
}

// overwrite copies some version of upstream's file over ours.
func (w *world) overwrite() {
	path := pick(w.random, sortedKeys(w.view.files))
	age := min(w.random.IntN(3), len(w.up.commits)-1)
	if theirs := w.up.commits[len(w.up.commits)-1-age].mapped(w.view.files[path].family()); theirs != nil {
		w.say("we: overwrite %s with upstream's file at main~%d", path, age)
		w.write(path, join(theirs.lines))
		w.oracle.hasBackport = true
		w.afterAccident()
	}
}

// checkable returns the paths that the user may check out from an old commit.
func (v *view) checkable() []string {
	paths := slices.Concat(sortedKeys(v.files), sortedKeys(v.baselines), []string{v.folder})
	if v.output != nil {
		paths = append(paths, outputFile)
	}
	return paths
}

func (w *world) checkOutOld() {
	path := pick(w.random, w.view.checkable())
	if w.git("checkout", fmt.Sprint("HEAD~", w.random.IntN(4)), "--", path) {
		w.afterAccident()
	}
}

func (w *world) revert() {
	w.commit()
	if !w.git("revert", "--no-edit", fmt.Sprint("HEAD~", w.random.IntN(2))) {
		w.execute("git", "reset", "--hard")
	}
	w.afterAccident()
}

func (w *world) otherBranch() string {
	head, err := os.ReadFile(filepath.Join(w.dir, ".git", "HEAD"))
	must(err)
	if strings.Contains(string(head), "main") {
		return "side"
	}
	return "main"
}

func (w *world) switchBranch() {
	w.commit()
	if other := w.otherBranch(); !w.git("switch", other) {
		w.git("switch", "-c", other, fmt.Sprint("HEAD~", w.random.IntN(2)))
	}
	w.afterAccident()
}

// merge settles each conflict for one side. Without a second branch, it first patches a file on one that starts a little earlier.
func (w *world) merge() {
	if _, err := os.Stat(filepath.Join(w.dir, ".git", "refs", "heads", "side")); err != nil {
		w.switchBranch()
		w.patch()
	}
	w.commit()
	if !w.git("merge", "--no-edit", "-X", pick(w.random, []string{"ours", "theirs"}), w.otherBranch()) {
		w.execute("git", "reset", "--hard")
	}
	w.afterAccident()
}
