package audit

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// This file picks out the upstream commits that our edits or transforms may have brought in or undone. Our copy has
// any other commit exactly if the pin has it, which the graph tells. That spares tracing, which reads every version of a file.
//
// A commit is cut into fileChanges, one for each changed file of ours that it may touch. Each is then put to a lineTest.

// fileChange is a commit's change to an upstream file, paired with an edited or transformed file of ours that may be its copy.
type fileChange struct {
	change
	path   string // Ours.
	commit object.ID
}

// lineTest compares a fileChange with the lines that we edited.
type lineTest func(fileChange) (bool, error)

// overlapping keeps the commits that our edits or transforms may have brought in or undone, in whole or in part.
func (c *ourCopy) overlapping(commits []object.ID) ([]object.ID, error) {
	unknown := only(commits, func(commit object.ID) bool {
		_, isKnown := c.isOverlapped[commit]
		return !isKnown
	})
	found, err := c.commitsPassing(unknown, c.meets)
	if err != nil {
		return nil, err
	}
	for _, commit := range unknown {
		c.isOverlapped[commit] = false
	}
	for _, commit := range found {
		c.isOverlapped[commit] = true
	}
	return only(commits, func(commit object.ID) bool { return c.isOverlapped[commit] }), nil
}

// undoing keeps those of the pin's commits, given newest first, that our edits or transforms seem to undo.
//
// They may be the thousands that lead to a release. So each file's consecutive changes are tested as one change,
// and only a series that overlaps our edits is halved, until single commits are left.
func (c *ourCopy) undoing(commits []object.ID) ([]object.ID, error) {
	key := fmt.Sprint(commits) // Many records name the same release.
	if undone, isKnown := c.undoneAmong[key]; isKnown {
		return undone, nil
	}
	fileChanges, err := c.fileChangesOfAll(commits)
	if err != nil {
		return nil, err
	}
	isUndone := map[object.ID]bool{}
	for _, series := range inSeries(slices.Concat(fileChanges...)) {
		if err := c.findUndone(series, isUndone); err != nil {
			return nil, err
		}
	}
	c.undoneAmong[key] = only(commits, func(commit object.ID) bool { return isUndone[commit] })
	return c.undoneAmong[key], nil
}

// inSeries groups changes, newest first, so that each edits the version which the next one left.
func inSeries(fileChanges []fileChange) (all [][]fileChange) {
	open := map[[2]string]int{}
	for _, fc := range fileChanges {
		names := [2]string{fc.source, fc.path}
		i, isOpen := open[names]
		isEdit := fc.before.IsRegular() && fc.after.IsRegular()
		continues := isOpen && isEdit && all[i][0].after.IsRegular() && all[i][len(all[i])-1].before == fc.after
		if !continues {
			i = len(all)
			all = append(all, nil)
		}
		open[names] = i
		all[i] = append(all[i], fc)
	}
	return all
}

func (c *ourCopy) findUndone(series []fileChange, isUndone map[object.ID]bool) (err error) {
	sum := series[0]
	if len(series) == 1 {
		if !isUndone[sum.commit] {
			isUndone[sum.commit], err = c.anyPasses(series, c.undoes)
		}
		return err
	}
	sum.before = series[len(series)-1].before
	if isMet, err := c.anyPasses([]fileChange{sum}, c.meets); !isMet || err != nil {
		return err
	}
	if err := c.findUndone(series[:len(series)/2], isUndone); err != nil {
		return err
	}
	return c.findUndone(series[len(series)/2:], isUndone)
}

// inDoubt drops the commits that our copy has for certain: they lead to the pin, and our edits do not overlap them.
func (c *ourCopy) inDoubt(commits []object.ID) ([]object.ID, error) {
	_, err := c.overlapping(only(commits, c.isBehindPin))
	return only(commits, func(commit object.ID) bool { return c.isOverlapped[commit] || !c.isBehindPin(commit) }), err
}

// mayRevert is the test whether our edits undo a change, or take back anything that upstream did to its file from there up to the pin.
// That is wider, since upstream may have both moved and reworded its lines.
func (c *ourCopy) mayRevert(fc fileChange) (bool, error) {
	before, err := c.content(fc.before, fc.path)
	if err != nil {
		return true, err
	}
	pinned, ours, err := c.pinnedAndOurs(fc.path)
	if err != nil || pinned == nil || !revertsNothing(before, pinned, ours) {
		return true, err
	}
	return c.undoes(fc)
}

// commitsPassing keeps the commits with a fileChange that passes a test.
func (c *ourCopy) commitsPassing(commits []object.ID, test lineTest) (kept []object.ID, err error) {
	fileChanges, err := c.fileChangesOfAll(commits)
	if err != nil {
		return nil, err
	}
	for i, commit := range commits {
		if passes, err := c.anyPasses(fileChanges[i], test); err != nil {
			return nil, err
		} else if passes {
			kept = append(kept, commit)
		}
	}
	return kept, nil
}

// fileChangesOfAll returns the fileChanges of each commit, with their blobs fetched.
func (c *ourCopy) fileChangesOfAll(commits []object.ID) (fileChanges [][]fileChange, err error) {
	fileChanges = make([][]fileChange, len(commits))
	for i, commit := range commits {
		if fileChanges[i], err = c.fileChangesOf(commit); err != nil {
			return nil, err
		}
	}
	return fileChanges, c.fetchFor(slices.Concat(fileChanges...))
}

func (c *ourCopy) fetchFor(fileChanges []fileChange) error {
	if object.NeverFetches(c.atPin.Upstream) {
		return nil
	}
	var needed []change
	for _, fc := range fileChanges {
		pinned := c.held[fc.path]
		needed = append(needed, fc.change, change{source: pinned.Source, after: pinned.Upstream})
	}
	return c.graph.fetch(needed...)
}

func (c *ourCopy) anyPasses(fileChanges []fileChange, test lineTest) (bool, error) {
	for _, fc := range fileChanges {
		isSameFile, err := c.mayBeSameFile(fc)
		if err != nil {
			return true, unlessTooLarge(err)
		}
		if !isSameFile {
			continue
		}
		if passes, err := c.passes(fc, test); passes || err != nil {
			return true, err
		}
	}
	return false, nil
}

// mayBeSameFile is false for a file under another name that shares few lines with ours, both before and after the change.
func (c *ourCopy) mayBeSameFile(fc fileChange) (bool, error) {
	held := c.held[fc.path]
	if fc.source == held.Source || !held.HasOriginal() || !held.Downstream.IsRegular() {
		return true, nil
	}
	ours, err := c.linesOf(fc.path)
	if err != nil {
		return true, err
	}
	for _, file := range []object.File{fc.after, fc.before} {
		if !file.Exists() {
			continue
		}
		if o, err := c.overlapOf(fc, file); err != nil || 5*o.shared[fc.path] >= min(len(ours), o.lines) {
			return true, err
		}
	}
	return false, nil
}

// overlap is how many distinctive lines an upstream file has, and how many of those each of our edited or transformed files has.
type overlap struct {
	lines  int
	shared map[string]int
}

// overlapOf compares a version of a changed upstream file with all our edited or transformed files.
func (c *ourCopy) overlapOf(fc fileChange, file object.File) (overlap, error) {
	if known, isKnown := c.overlaps[file.Blob]; isKnown {
		return known, nil
	}
	content, err := c.content(file, fc.path) // One path stands for all in the choice of transforms.
	if err != nil {
		return overlap{}, err
	}
	if err := c.indexHolders(); err != nil {
		return overlap{}, err
	}
	theirs, shared := distinctiveLines(lookalike.Body(fc.source, content)), map[string]int{}
	for line := range theirs {
		for _, path := range c.holders[line] {
			shared[path]++
		}
	}
	c.overlaps[file.Blob] = overlap{len(theirs), shared}
	return c.overlaps[file.Blob], nil
}

func (c *ourCopy) indexHolders() error {
	if c.holders != nil {
		return nil
	}
	c.holders = map[string][]string{}
	for path, p := range c.held {
		if !c.differs(p.Source) {
			continue
		}
		lines, err := c.linesOf(path)
		if unlessTooLarge(err) != nil {
			return err
		}
		for line := range lines {
			c.holders[line] = append(c.holders[line], path)
		}
	}
	return nil
}

// passes runs a test on a fileChange. It is true without one where our edited lines cannot settle it:
// for a generated file, one with a second copy, one without lines, or a change that is void in it.
func (c *ourCopy) passes(fc fileChange, holds lineTest) (bool, error) {
	held := c.held[fc.path]
	isWithoutLines := !fc.before.IsRegular() && !fc.after.IsRegular()
	if !held.HasOriginal() || len(c.secondCopies[fc.path]) > 0 || isWithoutLines {
		return true, nil
	}
	why, err := c.whyVoid(fc.path, fc.before, fc.after)
	found := why != ""
	if !found && err == nil && c.edited[held.Source] {
		found, err = holds(fc)
	}
	return found || err != nil, unlessTooLarge(err)
}

// fileChangesOf returns a commit's fileChanges. It reads only the folders of our edited files,
// unless the commit may have one of them under another name.
func (c *ourCopy) fileChangesOf(commit object.ID) (fileChanges []fileChange, err error) {
	if len(c.differing) == 0 {
		return nil, nil
	}
	parent, child := c.graph.snapshots(commit)
	elsewhere, err := c.lackedBy(parent, child)
	if err != nil {
		return nil, err
	}
	sources, isKnown := c.graph.changed[commit]
	if len(elsewhere) > 0 {
		sources, err = c.graph.changedPaths(commit)
	} else if !isKnown {
		sources, err = object.Changed(parent, child, c.differingPlaces.Overlap)
	}
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		paths, err := c.changedCopiesOf(source, elsewhere)
		if err != nil {
			return nil, err
		}
		if len(paths) == 0 {
			continue
		}
		versions, err := c.changeIn(commit, source)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			fileChanges = append(fileChanges, fileChange{versions, path, commit})
		}
	}
	return fileChanges, nil
}

// changeIn sees through a rename to or from the name that an edited file has at the pin, which would seem to change every line.
func (c *ourCopy) changeIn(commit object.ID, source string) (change, error) {
	parent, child := c.graph.snapshots(commit)
	versions, err := changeBetween(parent, child, source)
	if err != nil || versions.before.Exists() == versions.after.Exists() || !c.edited[source] {
		return versions, err
	}
	renames, err := c.graph.renamesIn(commit)
	for _, renamed := range renames {
		if renamed.Path == source || renamed.RenamedFrom == source {
			versions.before, versions.after = renamed.Before, renamed.After
		}
	}
	return versions, err
}

// lackedBy returns our edited or transformed files whose originals a commit has under no name of the pin's, before or after.
func (c *ourCopy) lackedBy(parent, child object.Snapshot) (paths []string, err error) {
	for _, source := range c.differing {
		file, err := child.File(source)
		if err == nil && !file.Exists() {
			file, err = parent.File(source)
		}
		if err != nil {
			return nil, err
		}
		if !file.Exists() {
			paths = append(paths, c.copiesOf(source)...)
		}
	}
	return paths, nil
}

// changedCopiesOf returns our edited or transformed files that may be copies of an upstream path.
// One that the pin lacks may be another name of a file that is elsewhere.
func (c *ourCopy) changedCopiesOf(source string, elsewhere []string) ([]string, error) {
	paths := only(c.copiesOf(source), func(path string) bool { return !c.isPristine(path) || c.rewritten[source] })
	if len(elsewhere) == 0 {
		return paths, nil
	}
	pinned, err := c.atPin.Upstream.File(source)
	if err != nil || pinned.Exists() {
		return paths, err
	}
	return sortedSet(slices.Concat(paths, elsewhere)), nil
}

func (c *ourCopy) meets(fc fileChange) (bool, error) { return c.asking((*evidence.Edited).Meets)(fc) }

func (c *ourCopy) undoes(fc fileChange) (bool, error) { return c.asking((*evidence.Edited).Undoes)(fc) }

// asking returns the test that puts a question about a fileChange to our edits of its file.
func (c *ourCopy) asking(question func(e *evidence.Edited, before, after []byte) (bool, error)) lineTest {
	return func(fc fileChange) (bool, error) {
		if c.edits[fc.path] == nil {
			pinned, ours, err := c.pinnedAndOurs(fc.path)
			if err != nil || merge.IsBinary(ours) {
				return true, err
			}
			if c.edits[fc.path], err = evidence.NewEdited(pinned, ours); err != nil {
				return true, err
			}
		}
		before, err := c.content(fc.before, fc.path)
		if err != nil {
			return true, err
		}
		after, err := c.content(fc.after, fc.path)
		if err != nil {
			return true, err
		}
		return question(c.edits[fc.path], before, after)
	}
}

// pinnedAndOurs returns one of our files as the pin would have it, and as it is. Either is nil if it is no regular file.
func (c *ourCopy) pinnedAndOurs(path string) (pinned, ours []byte, err error) {
	if pinned, err = c.expected(c.atPin.Upstream, c.held[path].Source, path); err != nil {
		return nil, nil, err
	}
	ours, err = c.ourContent(path)
	return pinned, ours, err
}
