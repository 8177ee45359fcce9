package model

import (
	"fmt"
	"maps"
	"strings"
)

const braidFile = ".braids.json"

// importRecord moves in from Braid, whose record of the origin is not always true. Later, it must find nothing to do.
func (w *world) importRecord() {
	if _, isRecorded := readWorktree(w.dir)[braidFile]; !isRecorded {
		origin := pick(w.random, []int{w.copied, w.copied, w.random.IntN(len(w.up.commits))})
		w.say("we: have a record of Braid's that names main~%d, for a copy of main~%d", len(w.up.commits)-1-origin, len(w.up.commits)-1-w.copied)
		// A record of a later commit is a person's word that we have left that commit's new files out.
		w.oracle.hasBackport = w.oracle.hasBackport || origin > w.copied
		w.oracle.claimsEarlier = origin < w.copied
		w.write(braidFile, fmt.Sprintf(`{"mirrors": {"lib": {"url": "../up", "branch": "main", "path": "src", "revision": %q}}}`, w.up.commits[origin].id))
	}
	before := readWorktree(w.dir)
	if w.ask("import", "--dry-run"); !maps.Equal(before, readWorktree(w.dir)) {
		w.fail(faultf("overwritten file", "a dry run has written"))
	}
	// The record's URL is no https one, so a scan must not follow it. It may only put a folder of gated copies under covers.
	w.driftgate(consent{}, "scan", "--adopt")
	after := readWorktree(w.dir)
	if _, upstreams, isConfigured := strings.Cut(before[configFile], "[[upstream]]"); isConfigured && strings.HasSuffix(after[configFile], "[[upstream]]"+upstreams) {
		before[configFile] = after[configFile]
	}
	if !maps.Equal(before, after) {
		w.fail(faultf("overwritten file", "a scan has written"))
	}
	w.adoptInBatch("imported", "import")
}

// scanAndAdopt finds the copy by its content alone.
func (w *world) scanAndAdopt() {
	before := readWorktree(w.dir)
	found := w.ask("scan", "--against", "../up")
	if !maps.Equal(before, readWorktree(w.dir)) {
		w.fail(faultf("overwritten file", "a scan has written"))
	}
	// The oracle knows only a map of the whole folder. A list of files, or one that has moved, would rightly get maps of its own.
	if !w.view.configured && strings.Contains(found.output, "not gated  lib  ") {
		w.adoptInBatch("adopted by a scan", "scan", "--against", "../up", "--adopt")
	}
	w.adopt()
}

// adoptInBatch runs a command that writes its own config, and may change no file that is there.
func (w *world) adoptInBatch(tally string, args ...string) {
	before, wasConfigured := readWorktree(w.dir), w.view.configured
	r := w.driftgate(consent{}, args...)
	after := readWorktree(w.dir)
	if w.fail(changedAny(before, after)); wasConfigured || !w.view.configured {
		return
	}
	w.tally[tally]++
	w.oracle.initialised(r.output, w.view)
	if w.oracle.allowsEdits {
		w.say("we: allow edits in the config")
		w.write(configFile, strings.Replace(after[configFile], "[[upstream]]\n", "[[upstream]]\ndownstream_edits = \"allow\"\n", 1))
	}
}
