package model

import (
	"fmt"
	"maps"
	"strings"
)

func (w *world) commitUpstream(format string, args ...any) {
	subject := fmt.Sprintf(format, args...)
	w.say("upstream: %s", subject)
	// The subject names no mark and no path, so that only a hunk can count as showing one.
	w.up.commit(fmt.Sprint("Change ", len(w.up.commits)), w.clock)
	for _, file := range w.up.files {
		w.blobs.add(join(file.lines))
	}
	w.oracle.upstreamCommitted()
	w.verdict = unknown
}

func (w *world) newName() string {
	w.names++
	return fmt.Sprintf("n%d.c", w.names)
}

// newFile adds a file to upstream's next commit. One with a single function is mostly licence.
func (w *world) newFile(functions int) (path string) {
	f := family(fmt.Sprint("f", len(w.oracle.marks)+1))
	lines := licence()
	for n := 1; n <= functions; n++ {
		lines = append(lines, function(place(fmt.Sprintf("%s_part%d", f, n)), w.oracle.newMark(f, "up"), w.oracle.newMark(f, "up"))...)
	}
	path = mapped + string(f) + ".c"
	w.up.files[path] = parse(join(lines))
	return path
}

func (w *world) start() {
	paths := []string{w.newFile(4), w.newFile(3)}
	if w.oneIn(2) {
		paths = append(paths, w.newFile(1))
	}
	w.commitUpstream("start with %s", strings.Join(paths, ", "))
}

func (w *world) editUpstream(path string) string {
	file := w.up.files[path]
	e := file.randomEdit(w.oracle.newMark(file.family(), "up"), w.random)
	w.up.files[path] = parse(file.with(e.mark, e.to, w.random))
	return e.String()
}

func (w *world) upstreamEdits() {
	var edits []string
	for range 1 + w.random.IntN(2) {
		edits = append(edits, w.editUpstream(pick(w.random, sortedKeys(w.up.files))))
	}
	w.commitUpstream("%s", strings.Join(edits, "; "))
}

func (w *world) upstreamReverts() {
	if count := 1 + w.random.IntN(4)/3; count < len(w.up.commits) {
		w.up.files = maps.Clone(w.up.commits[len(w.up.commits)-1-count].files)
		w.commitUpstream("revert the last %d", count)
	}
}

func (w *world) upstreamAdds() { w.commitUpstream("add %s", w.newFile(1+w.random.IntN(3))) }

// spareFile returns a path that the map can lose and still have a file, or "".
func (w *world) spareFile() string {
	if paths := w.up.mappedPaths(); len(paths) > 1 {
		return pick(w.random, paths)
	}
	return ""
}

func (w *world) upstreamDeletes() {
	if path := w.spareFile(); path != "" {
		delete(w.up.files, path)
		w.commitUpstream("delete %s", path)
	}
}

// upstreamReplaces looks like a rename to anyone who counts the licence.
func (w *world) upstreamReplaces() {
	path := pick(w.random, w.up.mappedPaths())
	delete(w.up.files, path)
	w.commitUpstream("delete %s, and add %s", path, w.newFile(1))
}

func (w *world) moveUpstream(from, to string) {
	w.up.files[to] = w.up.files[from]
	delete(w.up.files, from)
	if w.oneIn(2) {
		w.commitUpstream("rename %s to %s", from, to)
	} else {
		w.commitUpstream("rename %s to %s, and %s", from, to, w.editUpstream(to))
	}
}

func (w *world) upstreamRenames() {
	w.moveUpstream(pick(w.random, sortedKeys(w.up.files)), mapped+w.newName())
}

func (w *world) upstreamMovesOut() {
	if path := w.spareFile(); path != "" {
		w.moveUpstream(path, unmapped+w.newName())
	}
}
