package drift

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// A patch does not say in which directory it was made, or which -p it needs. So every pair of the two (a reading)
// is tried. Under a reading, each section names a file of ours, which is graded as a witness: best if it has the
// section's change, then its context, then only the name. Files outside the scope count too, since the patch may be
// for another vendored library. The reading with the best witnesses wins. A higher -p is ruled out if a lower one
// names a real file, or if it names a real directory and no file has the patch's change under the higher one.

// root is where the paths of a patch start.
type root int

const (
	ourRoot root = iota
	upstreamRoot
	copyRoot // The map's to.
)

// reading is one way to take the paths of a patch.
type reading struct {
	root   root
	folder string // For ourRoot: the folder above the copies in which the patch is applied, or "".
	strip  int    // As for patch -p.
}

// target is one of our paths that a section changes.
type target struct {
	m    *compiledMap
	name string
}

// witness is how well a path of ours speaks for being the one that a section means.
type witness int

const (
	hasChange witness = iota
	hasContext
	hasName
	hasFolder // There is no such file, or it may be any other of that name.
	noWitness
)

// support is what speaks for one reading.
type support struct {
	reading
	witnesses [noWitness]int
	inScope   bool // It changes a path in the scope.
	isGuess   bool // The paths as they are written say nothing for it, and no copy has the change.
	// What stands in the way of taking off more folders.
	namesFile, namesFolder bool
}

func (e *support) has(w witness) bool { return slices.Max(e.witnesses[:w+1]) > 0 }

// beats compares the witnesses. In a tie the reading in scope wins, unless the files have the patch's lines:
// then the one outside does. Any other tie goes to the earlier.
func (e *support) beats(earlier *support) bool {
	if order := slices.Compare(e.witnesses[:], earlier.witnesses[:]); order != 0 {
		return order > 0
	}
	if e.has(hasContext) {
		return earlier.inScope && !e.inScope
	}
	return e.inScope && !earlier.inScope
}

// readingOf returns how a patch's paths are to be taken. Under it, the patch may be wholly for files outside the scope.
func (r *patchReader) readingOf(file *patch.File) (support, bool) {
	var all []support
	for _, strip := range file.Strips() {
		for _, how := range r.starts {
			how.strip = strip
			all = append(all, r.supportFor(file, how))
		}
	}
	var best *support
	for i := range all {
		if e := &all[i]; e.isPlausible(file, all) && (best == nil || e.beats(best)) {
			best = e
		}
	}
	if best == nil {
		return support{}, false
	}
	best.isGuess = best.inScope && !best.has(hasChange) && (best.root == copyRoot || (best.strip > 1 && file.Strip == nil))
	return *best, true
}

// refuseMisreadPatches holds the guessed readings against upstream's tree, which was not at hand when they were made.
// A patch that fits a file of upstream's under the name that it gives is for that file.
func (s *Scope) refuseMisreadPatches(upstream Snapshot) error {
	for _, file := range s.guessed {
		for _, section := range file.Sections {
			source := section.Stripped(cmp.Or(section.From, section.Name), file.Strips()[0])
			isMapped := slices.ContainsFunc(s.ownMaps, func(m *compiledMap) bool {
				_, takes := m.placeOf(source)
				return takes
			})
			if isMapped || !object.ValidPath(source) {
				continue
			}
			original, _ := upstream.File(source)
			if content, _ := upstream.Content(original); section.LikenessTo(patch.LinesOf(content)) >= patch.Alike {
				return fmt.Errorf("%s changes upstream's %s, which no map of %q takes; take it off the patches, or write our copy's whole path in it",
					file, quote.Path(source), s.Name)
			}
		}
	}
	return nil
}

func (e *support) isPlausible(file *patch.File, all []support) bool {
	for _, other := range all {
		switch {
		case other.strip >= e.strip, other.strip == 0 && file.HasPrefix():
		case other.namesFile, other.namesFolder && !e.has(hasChange):
			return false
		}
	}
	if e.strip > 1 && file.Strip == nil { // Cut far enough, any path would fit.
		return e.has(hasName)
	}
	// A file of the scope may be missing, as before the first sync. Nothing says that of a folder above it.
	return e.has(hasFolder) || (e.inScope && e.folder == "")
}

// startsOfPaths lists where a patch may have been made, the most usual first.
func (s *Scope) startsOfPaths() []reading {
	starts := []reading{{root: ourRoot}, {root: upstreamRoot}, {root: copyRoot}}
	for _, m := range s.ownMaps {
		for folder := object.Parent(m.To); folder != ""; folder = object.Parent(folder) {
			if above := (reading{root: ourRoot, folder: folder}); !slices.Contains(starts, above) {
				starts = append(starts, above)
			}
		}
	}
	return starts
}

func (r *patchReader) supportFor(file *patch.File, how reading) support {
	e := support{reading: how}
	for _, section := range slices.Concat(file.Sections, file.Spent) {
		best := noWitness
		for _, name := range slices.Compact([]string{cmp.Or(section.From, section.Name), section.Name}) {
			path, targets := section.Stripped(name, how.strip), r.targets(section, name, how)
			for _, to := range targets {
				e.inScope, best = true, min(best, r.witnessInScope(&e, section, to.name, file.Strip != nil))
			}
			ours := object.Join(how.folder, path)
			if how.root == ourRoot && len(targets) == 0 && object.ValidPath(path) && !r.IsOwnOriginal(ours) {
				best = min(best, r.witnessElsewhere(&e, section, ours))
			}
			if first, _, hasFolder := strings.Cut(path, "/"); hasFolder && r.startsWithFolder(how, first) {
				e.namesFolder = true
			}
		}
		if best != noWitness {
			e.witnesses[best]++
		}
	}
	return e
}

func (r *patchReader) startsWithFolder(how reading, first string) bool {
	if how.root == ourRoot {
		return r.isFolder(object.Join(how.folder, first))
	}
	return slices.ContainsFunc(r.ownMaps, func(m *compiledMap) bool {
		name, fits := how.ourName(m, first)
		return fits && r.isFolder(name)
	})
}

func (r *patchReader) witnessInScope(e *support, section *patch.Section, path string, isStripGiven bool) witness {
	w, exists := r.witnessOf(section, path)
	e.namesFile = e.namesFile || exists
	isAsWritten := e.strip <= 1 || isStripGiven
	switch {
	case w != noWitness:
		return w
	case exists && isAsWritten && !section.Creates() && !section.Deletes():
		return hasName // The patch does not apply to it, and the finding says so.
	case r.isFolder(object.Parent(path)):
		return hasFolder
	}
	return noWitness
}

// witnessElsewhere asks for more than a name, since upstream has a Makefile and a src folder just as we do.
func (r *patchReader) witnessElsewhere(e *support, section *patch.Section, path string) witness {
	w, exists := r.witnessOf(section, path)
	e.namesFile = e.namesFile || exists
	parent := object.Parent(path)
	switch {
	case w != noWitness:
		return w
	case parent == e.folder, !r.isFolder(parent):
		return noWitness
	case object.Parent(parent) != "":
		return hasFolder
	case !section.Creates() && slices.ContainsFunc(r.Copies(), r.isFolder):
		return hasFolder // A folder at our top counts only if the file could not be one that our copy is yet to get.
	}
	return noWitness
}

// witnessOf goes by a file's content. What cannot be read has none, and the comparison reports it.
func (r *patchReader) witnessOf(section *patch.Section, path string) (w witness, exists bool) {
	file, _ := r.patches.Tree.File(path)
	if !file.Exists() || section.Deletes() { // The file that a deletion means is gone from a patched copy.
		return noWitness, file.Exists()
	}
	lines, isRead := r.lines[file]
	if !isRead {
		content, _ := r.patches.Tree.Content(file)
		lines = patch.LinesOf(content)
		r.lines[file] = lines
	}
	return [...]witness{patch.Unlike: noWitness, patch.Unknown: hasName, patch.Alike: hasContext, patch.Applied: hasChange}[section.LikenessTo(lines)], true
}

func (r *patchReader) isFolder(path string) bool {
	entry, _ := r.patches.Tree.Entry(path)
	return entry.Mode == object.Folder
}

// targets returns our paths in scope for a name in a section. One upstream file can have several copies.
func (r *patchReader) targets(section *patch.Section, spelled string, how reading) (all []target) {
	path := section.Stripped(spelled, how.strip)
	taken := map[string]bool{}
	for _, m := range r.ownMaps {
		name, fits := how.ourName(m, path)
		if fits && !taken[name] && m.matches(name) {
			all, taken[name] = append(all, target{m, name}), true
		}
	}
	return all
}

// movedCopy returns the copy that a section was written for, if we have moved that away from the path which the section names.
// It would otherwise pass for a change outside the scope, and the copy could lose it unseen.
func (r *patchReader) movedCopy(section *patch.Section, gone string, how reading) string {
	if how.root == upstreamRoot {
		return ""
	}
	enough := hasChange // Away from the copies, the path may be a neighbour's.
	for _, m := range r.ownMaps {
		name, isWithin := how.ourName(m, gone)
		if file, _ := r.patches.Tree.File(name); name != "" && file.Exists() {
			return ""
		}
		if isWithin {
			enough = hasContext
		}
	}
	for _, m := range r.ownMaps {
		var sources []string
		if path.Base(m.From) == path.Base(gone) {
			sources = append(sources, m.From)
		}
		for rest := gone; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
			sources = append(sources, object.Join(m.From, rest))
		}
		for _, source := range sources {
			if name, takes := m.placeOf(source); takes {
				if w, _ := r.witnessOf(section, name); w <= enough {
					return name
				}
			}
		}
	}
	return ""
}

// ourName returns where a path of a patch lies in one map.
func (how reading) ourName(m *compiledMap, path string) (string, bool) {
	switch {
	case !object.ValidPath(path), m.generator != nil:
		return "", false
	case how.root == upstreamRoot:
		name, _ := m.placeOf(path)
		return name, name != ""
	case how.root == copyRoot:
		return object.Join(m.To, path), true
	}
	path = object.Join(how.folder, path)
	return path, object.Within(path, m.To)
}

// speller returns how a section would name another file of the same map.
func (how reading) speller(section *patch.Section, m *compiledMap) func(name, source string) string {
	prefix := strings.TrimSuffix(section.Name, section.Stripped(section.Name, how.strip))
	return func(name, source string) string {
		switch how.root {
		case upstreamRoot:
			name = source
		case copyRoot:
			name, _ = object.Below(name, m.To)
		case ourRoot:
			name, _ = object.Below(name, how.folder)
		}
		return prefix + name
	}
}
