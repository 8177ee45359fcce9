package model

import "strings"

// In this shape a pattern in the map gives each of upstream's files another name.

const renameKey = `rename = { "*.c" = "*.cpp" }` + "\n"

func (w *world) useRenames() {
	w.say("we: name our copies .cpp")
	w.renames = true
}

// ourName returns what we call a file of upstream's.
func ourName(path string, renames bool) string {
	if renames {
		return nameOf(path) + "pp"
	}
	return nameOf(path)
}

// ourPath returns where the config puts a file that a map takes.
func (v *view) ourPath(path string) string { return v.maps[folderOf(path)] + ourName(path, v.renames) }

// switchRenames adds the pattern to the config or takes it out, and leaves the sync to move the copies.
func (w *world) switchRenames() {
	config := readWorktree(w.dir)[configFile]
	if !w.view.configured || strings.Count(config, "[[upstream.map]]") > 1 {
		return
	}
	switched := strings.Replace(config, renameKey, "", 1)
	if switched == config {
		switched = strings.Replace(config, "[[upstream.map]]\n", "[[upstream.map]]\n"+renameKey, 1)
	}
	w.say("we: rename by pattern: %t", len(switched) > len(config))
	w.write(configFile, switched)
	w.look()
	w.commit()
	if w.judge(); w.oneIn(2) {
		w.advance(consent{}, "sync")
	}
}
