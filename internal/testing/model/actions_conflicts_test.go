package model

import (
	"maps"
	"regexp"
	"strings"
)

// These are the ways in which the user finishes a sync or a pick that has stopped, or gets out of it.

const assistedKey = "conflicts = \"assisted\"\n"

// switchAssistance turns assisted conflicts on or off.
func (w *world) switchAssistance() {
	config, isConfigured := readWorktree(w.dir)[configFile]
	switched := strings.Replace(config, assistedKey, "", 1)
	if switched == config {
		switched = strings.Replace(config, "[[upstream]]\n", "[[upstream]]\n"+assistedKey, 1)
	}
	if isConfigured {
		w.say("we: make conflicts assisted: %t", len(switched) > len(config))
		w.write(configFile, switched)
	}
}

var conflictLine = regexp.MustCompile(`(?m)^conflict +(?:\S+ -> )?(\S+)`)

// noteConflicts remembers the paths that a command has asked the user about.
func (w *world) noteConflicts(output string) {
	for _, line := range conflictLine.FindAllStringSubmatch(output, -1) {
		w.conflicts[line[1]] = true
	}
	w.tally["proposals"] += strings.Count(output, "proposed at line")
}

func (w *world) inConflict() []family { return w.named(sortedKeys(w.conflicts)...) }

// goOn stages whatever is there, perhaps after git has checked one side out, and continues.
func (w *world) goOn() {
	if !w.isUnderWay() {
		w.clash()
	}
	if w.oneIn(3) && w.git("checkout", pick(w.random, []string{"--ours", "--theirs"}), "--", pick(w.random, sortedKeys(w.conflicts))) {
		w.afterAccident()
	}
	if w.oneIn(2) {
		w.resolve()
	}
	if !w.oneIn(5) {
		w.git("add", "-A")
	}
	args := append([]string{"sync", "--continue"}, pick(w.random, [][]string{nil, {"--commit"}})...)
	named, before, head := w.inConflict(), w.view, w.head()
	r := w.driftgate(consent{keepsOurs: named, givesUp: named}, args...)
	if r.code == 0 {
		w.tally["continued"]++
		w.oracle.recorded(named, w.view)
	} else if len(w.oracle.picks) > 0 {
		w.oracle.stoppedPick(before, w.view)
	}
	if w.head() != head {
		w.refuseNewMarkers(head, w.commitView("HEAD"))
	}
}

func (w *world) isUnderWay() bool {
	unmerged, _ := w.execute("git", "ls-files", "--unmerged")
	return unmerged != "" || len(w.view.editable()) < len(w.view.files)
}

// abort comes at any moment, and may cost the user only what he has done to conflicts.
func (w *world) abort() {
	if w.oneIn(2) {
		w.advance(consent{}, "sync")
		w.editAny()
	}
	w.driftgate(consent{givesUp: w.inConflict(), undoes: true}, "sync", "--abort")
}

// tryAndAbort must leave every byte of the working tree, and the index, as they were.
func (w *world) tryAndAbort() {
	head := w.head()
	if w.commit(); w.head() == head && len(w.conflicts) > 0 {
		w.driftgate(consent{}, "sync", "--abort") // With nothing to commit, an earlier sync may still be under way.
	}
	w.editAny()
	_, name := w.recentChange()
	index := func() string { listing, _ := w.execute("git", "ls-files", "--stage"); return listing }
	files, staged := readWorktree(w.dir), index()
	tried := pick(w.random, [][]string{{"sync"}, {"sync"}, {"pick", name}})
	for _, args := range [][]string{tried, {"sync", "--abort"}} {
		r := w.ask(args...)
		w.say("$ driftgate %s  # exit %d\n%s", strings.Join(args, " "), r.code, indented(r.output))
		w.tally["aborted"] += strings.Count(r.output, "Undid the sync")
	}
	if !maps.Equal(files, readWorktree(w.dir)) || staged != index() {
		w.fail(faultf("bad abort", "the working tree or the index is not as it was"))
	}
}
