package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

func (w *world) commitUpstream(format string, args ...any) {
	subject := fmt.Sprintf(format, args...)
	w.say("upstream: %s", subject)
	w.noteUpstream()
	if w.up.isOurs {
		w.writeOriginals()
	}
}

// noteUpstream makes upstream's next commit.
func (w *world) noteUpstream() {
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
func (w *world) newFile(folder string, functions int) (path string) {
	f := family(fmt.Sprint("f", len(w.oracle.marks)+1))
	lines := licence()
	for n := 1; n <= functions; n++ {
		lines = append(lines, function(place(fmt.Sprintf("%s_part%d", f, n)), w.oracle.newMark(f, "up"), w.oracle.newMark(f, "up"))...)
	}
	path = folder + string(f) + ".c"
	w.up.homes[f] = repositoryOf(path)
	w.up.files[path] = parse(join(lines))
	return path
}

func (w *world) start() {
	paths := []string{w.newFile(mapped, 4), w.newFile(mapped, 3)}
	if w.oneIn(2) {
		paths = append(paths, w.newFile(mapped, 1))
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
	if len(w.up.files) == 0 {
		return
	}
	var edits []string
	for range 1 + w.random.IntN(2) {
		edits = append(edits, w.editUpstream(pick(w.random, sortedKeys(w.up.files))))
	}
	w.commitUpstream("%s", strings.Join(edits, "; "))
}

func (w *world) upstreamReverts() {
	count := 1 + w.random.IntN(4)/3
	if count >= len(w.up.commits) {
		return
	}
	earlier := w.up.commits[len(w.up.commits)-1-count].files
	if !slices.ContainsFunc(w.up.folders, func(folder string) bool { return countIn(earlier, folder) == 0 }) {
		w.up.files = maps.Clone(earlier)
		w.commitUpstream("revert the last %d", count)
	}
}

func (w *world) upstreamAdds() {
	folder := mapped
	if len(w.up.folders) > 1 {
		folder = pick(w.random, w.up.folders)
	}
	w.commitUpstream("add %s", w.newFile(folder, 1+w.random.IntN(3)))
}

// spareFile returns a path that its map can lose and still have a file, or "".
func (w *world) spareFile() string {
	return pick(w.random, slices.DeleteFunc(w.up.mappedPaths(), func(path string) bool { return countIn(w.up.files, folderOf(path)) == 1 }))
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
	w.commitUpstream("delete %s, and add %s", path, w.newFile(folderOf(path), 1))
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
	path := pick(w.random, sortedKeys(w.up.files))
	w.moveUpstream(path, strings.Replace(folderOf(path), unmapped, mapped, 1)+w.newName())
}

func (w *world) upstreamMovesOut() {
	if path := w.spareFile(); path != "" {
		w.moveUpstream(path, string(repositoryOf(path))+unmapped+w.newName())
	}
}
