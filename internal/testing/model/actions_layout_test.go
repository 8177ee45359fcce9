package model

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These shapes change where the originals are: in two folders, in two upstreams, or in our own repository.

// addFolder has upstream start a folder, which a further map takes to one of some places.
func (w *world) addFolder(from string, places ...string) {
	if slices.Contains(w.up.folders, from) {
		return
	}
	w.up.folders = append(w.up.folders, from)
	w.furtherMaps[from] = pick(w.random, places)
	w.commitUpstream("add %s and %s, which we will keep in %s", w.newFile(from, 3), w.newFile(from, 2), w.furtherMaps[from])
	w.look()
}

func (w *world) useSecondMap() { w.addFolder(alsoMapped, "include/", "lib/inc/") }

func (w *world) useSecondUpstream() {
	w.addFolder(string(secondRepository)+mapped, "ext/", "lib/ext/", "lib/")
}

func (w *world) hasSecondUpstream() bool {
	return slices.Contains(w.up.folders, string(secondRepository)+mapped)
}

// upstreamMovesAcross moves a file from one map to the other, mostly under the same name.
func (w *world) upstreamMovesAcross() {
	path := w.spareFile()
	other := map[string]string{mapped: alsoMapped, alsoMapped: mapped}[folderOf(path)]
	if slices.Contains(w.up.folders, other) {
		w.moveUpstream(path, other+pick(w.random, []string{nameOf(path), nameOf(path), w.newName()}))
	}
}

// syncOne changes both upstreams, and syncs one by its name.
// Its exit code is a verdict on that one, and the other's copies and rows must stay.
func (w *world) syncOne() {
	if !w.hasSecondUpstream() {
		return
	}
	w.commit()
	for _, r := range repositories {
		w.commitUpstream("%s", w.editUpstream(pick(w.random, sortedKeys(r.part(w.up.files)))))
	}
	r, before := pick(w.random, repositories), w.view
	isGreen := w.driftgate(consent{}, "sync", "--name", r.name()).code == 0
	for _, f := range sortedKeys(w.oracle.marks) {
		switch isNamed := w.up.homes[f] == r; {
		case isNamed && isGreen:
			w.fail(w.oracle.missingChange([]family{f}, w.view))
		case !isNamed && before.state(f) != w.view.state(f):
			w.fail(faultf("overwritten file", "a sync of %s has changed the other upstream's %s", r.name(), f))
		}
	}
}

func (w *world) useSameRepository() {
	w.say("we: are our own upstream")
	w.up.isOurs = true
	w.writeOriginals()
}

// writeOriginals puts upstream's tip into our working tree, and mostly commits just that.
func (w *world) writeOriginals() {
	for path := range w.view.originals {
		must(os.Remove(filepath.Join(w.dir, path)))
	}
	for path, file := range w.up.files {
		w.write(path, file.text())
	}
	w.look()
	if w.oneIn(4) {
		w.say("we: leave that uncommitted")
		w.up.commits[len(w.up.commits)-1].isUncommitted = true
		return
	}
	const originals = ":(glob)[as]*/*" // One pattern for src and attic, since git refuses a path that matches nothing.
	w.execute("git", "add", "-A", "--", originals)
	w.execute("git", "commit", "-qm", "Change the originals", "--", originals)
}

// followOriginals takes what a checkout, a revert or a merge has made of the originals for upstream's next commit.
func (w *world) followOriginals() {
	isSame := func(content string, file *source) bool { return content == file.text() }
	if !w.up.isOurs || maps.EqualFunc(w.view.originals, w.up.files, isSame) {
		return
	}
	w.up.files = map[string]*source{}
	for path, content := range w.view.originals {
		w.up.files[path] = parse(content)
	}
	w.say("upstream: now has %s", strings.Join(sortedKeys(w.up.files), ", "))
	w.noteUpstream()
}

func damageToOriginals(before, after *view) *fault {
	if maps.Equal(before.originals, after.originals) {
		return nil
	}
	return faultf("overwritten file", "the originals are not as they were")
}
