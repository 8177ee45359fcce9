package model

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// In this shape our edits are also kept as patch files, which a glob or a quilt series names.

const (
	patchFolder = "patches/"
	quiltFile   = patchFolder + "series"
)

var (
	patchesKey   = regexp.MustCompile(`(?m)^patches = "(.*)"`)
	writtenPatch = regexp.MustCompile(`(?m)^Wrote ` + patchFolder + `(\S+)\.$`)
	madeFile     = regexp.MustCompile(`(?s)\n@@ -0,0 .*?\n\+int (f\d+)_part`)
	patchedMark  = regexp.MustCompile(`(?m)^([-+])\t` + markCall)
)

// series is the patch files that the config names, by their paths.
type series map[string]string

func readSeries(contents map[string]string) series {
	key := patchesKey.FindStringSubmatch(contents[configFile])
	if key == nil {
		return nil
	}
	listed, files := strings.Fields(contents[quiltFile]), series{}
	for path, content := range contents {
		name, isInFolder := strings.CutPrefix(path, patchFolder)
		isNamed := key[1] != quiltFile || slices.Contains(listed, name)
		if isInFolder && isNamed && path != quiltFile {
			files[path] = content
		}
	}
	return files
}

// balance returns how often the patches add each mark that they touch, less how often they remove it.
func (s series) balance() map[mark]int {
	balance := map[mark]int{}
	for _, content := range s {
		for _, line := range patchedMark.FindAllStringSubmatch(content, -1) {
			balance[mark(line[2])] += map[string]int{"+": 1, "-": -1}[line[1]]
		}
	}
	return balance
}

// exportSeries writes the differences down as patches, and does what the command then advises.
func (w *world) exportSeries() {
	before, isQuilt := readWorktree(w.dir), w.oneIn(3)
	r := w.driftgate(consent{exports: true}, "export", "--series", strings.TrimSuffix(patchFolder, "/"))
	w.fail(changedAny(before, readWorktree(w.dir)))
	written := writtenPatch.FindAllStringSubmatch(r.output, -1)
	if len(written) == 0 {
		return
	}
	w.tally["patches exported"] += len(written)
	if config := before[configFile]; !patchesKey.MatchString(config) {
		pattern := map[bool]string{true: quiltFile, false: patchFolder + "*.patch"}[isQuilt]
		w.say("we: write patches = %q in the config", pattern)
		w.write(configFile, config+"\n[[upstream.transform]]\npatches = \""+pattern+"\"\n")
	}
	if strings.Contains(readWorktree(w.dir)[configFile], quiltFile) {
		list := before[quiltFile]
		for _, name := range written {
			list += name[1] + "\n"
		}
		w.write(quiltFile, list)
	}
	w.look()
	if w.judge(); !w.oneIn(6) {
		w.driftgate(consent{}, "record", "--all", "--kind", "mirror")
	}
	w.commit()
}

// changedAny holds a command to only adding files.
func changedAny(before, after map[string]string) *fault {
	for _, path := range sortedKeys(before) {
		if after[path] != before[path] {
			return faultf("overwritten file", "%s is not as it was", path)
		}
	}
	return nil
}

// amendPatch edits a copy, and has the edit written into its last patch.
func (w *world) amendPatch() {
	if path := w.editAny(); path != "" {
		named := w.named(path)
		if w.driftgate(consent{keepsOurs: named, givesUp: named}, "record", path, "--kind", "mirror").code == 0 {
			w.oracle.recorded(named, w.view)
		}
		w.commit()
	}
}

// defyPatch takes a line that the patches add out of our copy, and gives a reason, which cannot make the two agree.
func (w *world) defyPatch() {
	path, balance := pick(w.random, w.view.editable()), w.view.patches.balance()
	if path == "" {
		return
	}
	file := w.view.files[path]
	if m := pick(w.random, slices.DeleteFunc(slices.Clone(file.marks), func(m mark) bool { return balance[m] <= 0 })); m != "" {
		w.apply(path, edit{m, file.at(m), absent})
		w.finish(path)
	}
}

// dropPatch deletes a patch file, which gives up the edits in it.
func (w *world) dropPatch() {
	path := pick(w.random, sortedKeys(w.view.patches))
	if path == "" {
		return
	}
	w.say("$ rm %s", path)
	must(os.Remove(filepath.Join(w.dir, path)))
	if list, isQuilt := readWorktree(w.dir)[quiltFile]; isQuilt {
		w.write(quiltFile, strings.Replace(list, strings.TrimPrefix(path, patchFolder)+"\n", "", 1))
	}
	w.afterAccident()
	if w.judge(); w.oneIn(2) {
		w.advance(consent{}, "sync")
	}
}

// checkOutOldPatch brings back a patch as it was before a sync rebased it, or before it was deleted.
func (w *world) checkOutOldPatch() {
	if w.git("checkout", pick(w.random, []string{"HEAD", "HEAD~1", "HEAD~2"}), "--", patchFolder) {
		w.afterAccident()
	}
}

// upstreamTakes has upstream take one of our copies whole, so that its patches have nothing left to do.
func (w *world) upstreamTakes() {
	ours := w.view.files[pick(w.random, w.view.editable())]
	path, theirs := w.up.tip().find(ours.family())
	if theirs == nil || len(ours.doubled) > 0 {
		return
	}
	w.up.files[path] = parse(untransformed(ours.text()))
	w.commitUpstream("take our %s", ours.family())
}

// patchesChanged notes that the user has changed the patch files, so that a sync may make the copies anew from them.
func (o *oracle) patchesChanged(before, after series) {
	for _, pair := range [][2]series{{before, after}, {after, before}} {
		differing := maps.Clone(pair[0])
		maps.DeleteFunc(differing, func(path, content string) bool { return pair[1][path] == content })
		for m := range differing.balance() {
			o.withdrawn[m] = true
		}
		for _, content := range differing {
			// A patch that makes a whole file also stands for the lines that it leaves out.
			for _, made := range madeFile.FindAllStringSubmatch(content, -1) {
				for _, m := range o.marks[family(made[1])] {
					o.withdrawn[m] = true
				}
			}
		}
	}
}

// disagreement returns a line that the patches add and our copy lacks, or the reverse. No row excuses that but a deferral.
func (o *oracle) disagreement(v *view) *fault {
	balance := v.patches.balance()
	for _, m := range sortedKeys(balance) {
		f := m.family()
		switch {
		case !v.holdsInScope(f), o.isOutOfScope(f, v), o.adopted[f], v.conflicted(f), len(v.copies(f)) > 1:
		case slices.ContainsFunc(v.rowsOf(f), func(r row) bool { return r.deferred }):
		case balance[m] > 0 && v.has(m, absent):
			return faultf("green against the patches", "they add %s, and our copy lacks it", m)
		case balance[m] < 0 && !v.has(m, absent):
			return faultf("green against the patches", "they remove %s, and our copy has it", m)
		}
	}
	return nil
}

// damageToPatches returns a line of ours that a command took out of the patch files without a person's word.
func (o *oracle) damageToPatches(before, after *view, agreed consent) *fault {
	was, now := before.patches.balance(), after.patches.balance()
	for _, m := range sortedKeys(was) {
		isExportedDeletion := agreed.exports && before.has(m, absent)
		isGivenUp := agreed.undoes || isExportedDeletion || slices.Contains(agreed.givesUp, m.family())
		if was[m] > 0 && now[m] <= 0 && !isGivenUp && !o.upstreamKnows(m) {
			return faultf("lost edit", "%s is gone from the patch files", m)
		}
	}
	return nil
}
