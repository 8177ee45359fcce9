package audit

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// This file says which of upstream's commits our edits can bear on. Our copy stands to any other just as the pin does,
// which the graph tells. That spares tracing, which reads every version of a file.

// contact is upstream's change to a file, of which one that we edited or transform may be a copy.
type contact struct {
	change
	path   string // Ours.
	commit object.ID
}

// lineTest is a question about a contact that our edited lines answer.
type lineTest func(contact) (bool, error)

// meeting keeps the commits of which our edits or transforms may bring in or undo something.
func (c *ourCopy) meeting(commits []object.ID) ([]object.ID, error) {
	unknown := only(commits, func(commit object.ID) bool {
		_, isKnown := c.met[commit]
		return !isKnown
	})
	found, err := c.borneOn(unknown, c.meets)
	for _, commit := range unknown {
		c.met[commit] = false
	}
	for _, commit := range found {
		c.met[commit] = true
	}
	return only(commits, func(commit object.ID) bool { return c.met[commit] }), err
}

// undoing keeps those commits of the pin, newest first, of which our edits or transforms seem to undo something.
// They are what leads to a release, so a series of changes to a file is passed over if our edits do not meet its sum.
func (c *ourCopy) undoing(commits []object.ID) ([]object.ID, error) {
	key := fmt.Sprint(commits) // Many records name the same release.
	if undone, isKnown := c.opposed[key]; isKnown {
		return undone, nil
	}
	contacts, err := c.contactsOfAll(commits)
	if err != nil {
		return nil, err
	}
	isUndone := map[object.ID]bool{}
	for _, series := range inSeries(slices.Concat(contacts...)) {
		if err := c.findUndone(series, isUndone); err != nil {
			return nil, err
		}
	}
	c.opposed[key] = only(commits, func(commit object.ID) bool { return isUndone[commit] })
	return c.opposed[key], nil
}

// inSeries groups contacts, newest first, so that each edits the version which the next one left.
func inSeries(contacts []contact) (all [][]contact) {
	open := map[[2]string]int{}
	for _, k := range contacts {
		names := [2]string{k.source, k.path}
		i, isOpen := open[names]
		if !isOpen || !k.before.IsRegular() || !k.after.IsRegular() || !all[i][0].after.IsRegular() || all[i][len(all[i])-1].before != k.after {
			i, all = len(all), append(all, nil)
		}
		open[names], all[i] = i, append(all[i], k)
	}
	return all
}

func (c *ourCopy) findUndone(series []contact, isUndone map[object.ID]bool) (err error) {
	sum := series[0]
	if len(series) == 1 {
		if !isUndone[sum.commit] {
			isUndone[sum.commit], err = c.bearsOnSome(series, c.undoes)
		}
		return err
	}
	sum.before = series[len(series)-1].before
	if isMet, err := c.bearsOnSome([]contact{sum}, c.meets); !isMet || err != nil {
		return err
	}
	if err := c.findUndone(series[:len(series)/2], isUndone); err != nil {
		return err
	}
	return c.findUndone(series[len(series)/2:], isUndone)
}

// inDoubt drops the commits that our copy has for certain: they lead to the pin, and our edits do not meet them.
func (c *ourCopy) inDoubt(commits []object.ID) ([]object.ID, error) {
	_, err := c.meeting(only(commits, c.isBehindPin))
	return only(commits, func(commit object.ID) bool { return c.met[commit] || !c.isBehindPin(commit) }), err
}

// stepsBack is the test whether our edits undo a change, or take back anything that upstream did to its file from there up to the pin.
// That is wider, since upstream may have both moved and reworded its lines.
func (c *ourCopy) stepsBack(k contact) (bool, error) {
	before, err := c.content(k.before, k.path)
	if err != nil {
		return true, err
	}
	pinned, ours, err := c.pinnedAndOurs(k.path)
	if err != nil || pinned == nil || !goesNoStepBack(before, pinned, ours) {
		return true, err
	}
	return c.undoes(k)
}

// borneOn keeps the commits with a contact on which our copy bears.
func (c *ourCopy) borneOn(commits []object.ID, test lineTest) (kept []object.ID, err error) {
	contacts, err := c.contactsOfAll(commits)
	if err != nil {
		return nil, err
	}
	for i, commit := range commits {
		if bears, err := c.bearsOnSome(contacts[i], test); err != nil {
			return nil, err
		} else if bears {
			kept = append(kept, commit)
		}
	}
	return kept, nil
}

// contactsOfAll returns those of each commit, ready to be read.
func (c *ourCopy) contactsOfAll(commits []object.ID) (contacts [][]contact, err error) {
	contacts = make([][]contact, len(commits))
	for i, commit := range commits {
		if contacts[i], err = c.contacts(commit); err != nil {
			return nil, err
		}
	}
	return contacts, c.fetchFor(slices.Concat(contacts...))
}

func (c *ourCopy) fetchFor(contacts []contact) error {
	if object.NeverFetches(c.atPin.Upstream) {
		return nil
	}
	var needed []change
	for _, k := range contacts {
		pinned := c.held[k.path]
		needed = append(needed, k.change, change{source: pinned.Source, after: pinned.Upstream})
	}
	return c.graph.fetch(needed...)
}

func (c *ourCopy) bearsOnSome(contacts []contact, test lineTest) (bool, error) {
	for _, k := range contacts {
		if isKin, err := c.mayBeKin(k); err != nil {
			return true, unlessTooLarge(err)
		} else if !isKin {
			continue
		}
		if bears, err := c.bears(k, test); bears || err != nil {
			return true, err
		}
	}
	return false, nil
}

// mayBeKin is false for a file under another name that shares few lines with ours, both before and after the change.
func (c *ourCopy) mayBeKin(k contact) (bool, error) {
	held := c.held[k.path]
	if k.source == held.Source || !held.HasOriginal() || !held.Downstream.IsRegular() {
		return true, nil
	}
	ours, err := c.linesOf(k.path)
	if err != nil {
		return true, err
	}
	for _, file := range []object.File{k.after, k.before} {
		if !file.Exists() {
			continue
		}
		if o, err := c.overlapOf(k, file); err != nil || 5*o.shared[k.path] >= min(len(ours), o.lines) {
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

// overlapOf takes a version of a contact's file.
func (c *ourCopy) overlapOf(k contact, file object.File) (overlap, error) {
	if known, isKnown := c.overlaps[file.Blob]; isKnown {
		return known, nil
	}
	content, err := c.content(file, k.path) // One path stands for all in the choice of transforms.
	if err != nil {
		return overlap{}, err
	}
	if err := c.indexHolders(); err != nil {
		return overlap{}, err
	}
	theirs, shared := distinctiveLines(lookalike.Body(k.source, content)), map[string]int{}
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
		if !c.edited[p.Source] && !c.rewritten[p.Source] {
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

// bears reports whether a test of our edited lines holds for a contact. It is also true wherever those lines are not all that counts.
func (c *ourCopy) bears(k contact, holds lineTest) (bool, error) {
	held := c.held[k.path]
	isWithoutLines := !k.before.IsRegular() && !k.after.IsRegular()
	if !held.HasOriginal() || len(c.seconds[k.path]) > 0 || isWithoutLines {
		return true, nil
	}
	found, err := changes.TransformsUndo(c.side, k.path, k.before, k.after)
	if !found && err == nil && c.edited[held.Source] {
		found, err = holds(k)
	}
	return found || err != nil, unlessTooLarge(err)
}

// contacts reads only the folders of our edited files, unless the commit may have one of them under another name.
func (c *ourCopy) contacts(commit object.ID) (contacts []contact, err error) {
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
			contacts = append(contacts, contact{versions, path, commit})
		}
	}
	return contacts, nil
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
	paths := only(c.copiesOf(source), func(path string) bool { return !c.arePlain([]string{path}) || c.rewritten[source] })
	if len(elsewhere) == 0 {
		return paths, nil
	}
	pinned, err := c.atPin.Upstream.File(source)
	if err != nil || pinned.Exists() {
		return paths, err
	}
	return sortedSet(slices.Concat(paths, elsewhere)), nil
}

func (c *ourCopy) meets(k contact) (bool, error) { return c.asking((*evidence.Edited).Meets)(k) }

func (c *ourCopy) undoes(k contact) (bool, error) { return c.asking((*evidence.Edited).Undoes)(k) }

// asking returns the test that puts a question about a contact to our edits of its file.
func (c *ourCopy) asking(question func(e *evidence.Edited, before, after []byte) (bool, error)) lineTest {
	return func(k contact) (bool, error) {
		if c.edits[k.path] == nil {
			pinned, ours, err := c.pinnedAndOurs(k.path)
			if err != nil || merge.IsBinary(ours) {
				return true, err
			}
			if c.edits[k.path], err = evidence.NewEdited(pinned, ours); err != nil {
				return true, err
			}
		}
		before, err := c.content(k.before, k.path)
		if err != nil {
			return true, err
		}
		after, err := c.content(k.after, k.path)
		if err != nil {
			return true, err
		}
		return question(c.edits[k.path], before, after)
	}
}

// pinnedAndOurs returns one of our files as the pin would have it, and as it is. Either is nil if it is no regular file.
func (c *ourCopy) pinnedAndOurs(path string) (pinned, ours []byte, err error) {
	p := c.held[path]
	if pinned, err = c.expected(c.atPin.Upstream, p.Source, path); err == nil && p.Downstream.IsRegular() {
		ours, err = c.side.Downstream.Content(p.Downstream)
	}
	return pinned, ours, err
}
