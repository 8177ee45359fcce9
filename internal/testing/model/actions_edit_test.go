package model

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These are the user's deliberate edits.

func (w *world) copyUpstream() {
	for _, path := range w.up.mappedPaths() {
		w.write(w.view.maps[folderOf(path)]+ourName(path, w.renames), transformed(w.up.files[path].text(), w.transforms))
	}
	if w.tool == generator {
		w.write(outputFile, w.up.tip().output())
	}
	w.copied = len(w.up.commits) - 1
	w.say("we: copy upstream's files")
	w.look()
	w.commit()
}

func (w *world) apply(path string, e edit) {
	w.say("we: in %s, %s", path, e)
	w.write(path, w.view.files[path].with(e.mark, e.to, w.random))
	w.oracle.edited(e)
	w.look()
}

// editAny returns the path that it has edited, or "".
func (w *world) editAny() string {
	path := pick(w.random, w.view.editable())
	if file := w.view.files[path]; file != nil {
		w.apply(path, file.randomEdit(w.oracle.newMark(file.family(), "our"), w.random))
	}
	return path
}

func (w *world) edit() { w.editAny() }

// patch is an edit by the book.
func (w *world) patch() { w.finish(w.editAny()) }

// finish records an edit where the policy asks for that, and commits it.
func (w *world) finish(path string) {
	if !w.oracle.allowsEdits || w.oneIn(3) {
		w.record(path)
	}
	w.commit()
}

// clash has both sides edit one function, and syncs, since chance alone makes few conflicts.
func (w *world) clash() {
	path := pick(w.random, w.view.editable())
	f := w.view.files[path].family()
	source, theirs := w.up.tip().find(f)
	if theirs == nil {
		return
	}
	ours := w.view.files[path].randomEdit(w.oracle.newMark(f, "our"), w.random)
	w.apply(path, ours)
	w.finish(path)
	e := edit{w.oracle.newMark(f, "up"), absent, cmp.Or(ours.from, ours.to)}
	if w.oneIn(2) || !slices.Contains(theirs.functions, e.to) {
		e = theirs.randomEdit(e.mark, w.random)
	}
	w.up.files[source] = parse(theirs.with(e.mark, e.to, w.random))
	w.commitUpstream("%s; %s", e, w.editUpstream(source))
	w.advance(consent{}, "sync")
}

func (w *world) reorder() {
	path := pick(w.random, w.view.editable())
	if file := w.view.files[path]; file != nil {
		name := pick(w.random, file.functions)
		w.say("we: in %s, move %s to the end", path, string(name))
		w.write(path, file.withLast(name))
		w.look()
		w.finish(path)
	}
}

// backport carries one of upstream's changes by hand, and not always to the same place.
func (w *world) backport() {
	path := pick(w.random, w.view.editable())
	ours := w.view.files[path]
	theirs := w.up.tip().mapped(ours.family())
	if theirs == nil {
		return
	}
	m := pick(w.random, slices.DeleteFunc(slices.Clone(w.oracle.marks[ours.family()]), func(m mark) bool { return ours.at(m) == theirs.at(m) }))
	if m == "" {
		return
	}
	e := edit{m, ours.at(m), theirs.at(m)}
	if e.from == absent && w.oneIn(3) {
		e.to = pick(w.random, ours.functions)
	}
	if e.to != absent && !slices.Contains(ours.functions, e.to) {
		return
	}
	w.apply(path, e)
	w.oracle.accept(m, theirs, w.view)
	w.oracle.hasBackport = true
	if w.oneIn(2) {
		w.finish(path)
	}
}

func (w *world) deleteCopy() {
	path := pick(w.random, w.view.editable())
	if len(w.view.files) < 2 || path == "" {
		return
	}
	f := w.view.files[path].family()
	w.say("$ rm %s", path)
	must(os.Remove(filepath.Join(w.dir, path)))
	w.verdict = unknown
	w.oracle.omitted[f] = true
	w.oracle.gaveUp([]family{f})
	if before := w.look(); len(w.view.copies(f)) > 0 {
		w.oracle.accident(before, w.view) // Nobody has compared the two copies.
	}
	w.finish(path)
}

func (w *world) move(from, to string) {
	w.say("$ mv %s %s", from, to)
	must(os.Rename(filepath.Join(w.dir, from), filepath.Join(w.dir, to)))
	w.verdict = unknown
}

func (w *world) renameCopy() {
	if path := pick(w.random, w.view.editable()); path != "" {
		w.move(path, folderOf(path)+"our_"+w.newName())
		w.oracle.renamed(w.view.files[path].family())
		w.look()
		w.commit()
	}
}

func (w *world) moveFolder() {
	contents := readWorktree(w.dir)
	_, err := os.Stat(filepath.Join(w.dir, "vendor"))
	hasSeveralMaps := strings.Count(contents[configFile], "[[upstream.map]]") > 1
	if taken := err == nil; taken || hasSeveralMaps || !w.view.configured || len(w.view.files) == 0 {
		return
	}
	w.move(w.view.folder, "vendor")
	w.say(`we: write to = "vendor" in the config`)
	w.write(configFile, toLine.ReplaceAllString(contents[configFile], `to = "vendor"`))
	w.look()
	w.commit()
}

// resolve decides every conflict, and mostly remembers to record that.
func (w *world) resolve() {
	for _, path := range sortedKeys(w.view.files) {
		conflict := w.view.files[path]
		if !conflict.conflicted {
			continue
		}
		side := pick(w.random, []string{"ours", "theirs", "both", "both"})
		w.say("we: in %s, resolve the conflicts with %s", path, side)
		w.write(path, conflict.resolved(side != "theirs", side != "ours"))
		w.look()
		w.oracle.resolved(conflict, w.view)
		w.tally["resolve"]++
		if !w.oneIn(5) {
			w.record(path)
		}
	}
}

const farOff = "2999-01-01"

// expireDeferrals stands in for the passing of time.
func (w *world) expireDeferrals() {
	if !strings.Contains(w.view.baseline, farOff) {
		return
	}
	w.say("we: put the end of each deferral in the past")
	for path, content := range w.view.baselines {
		if strings.Contains(content, farOff) {
			w.write(path, strings.ReplaceAll(content, farOff, "2001-01-01"))
		}
	}
	w.look()
}
