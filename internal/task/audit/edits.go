package audit

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// This file says which of upstream's commits our edits can bear on. Our copy stands to any other just as the pin does,
// which the graph tells. That spares tracing, which reads every version of a file.

// contact is upstream's change to a file, of which one that we edited or transform may be a copy.
type contact struct {
	change
	path string // Ours.
}

// lineTest is a question about a contact that our edited lines answer.
type lineTest func(contact) (bool, error)

// meeting keeps the commits of which our edits or transforms may bring in or undo something.
func (c *ourCopy) meeting(commits []object.ID) ([]object.ID, error) {
	return c.remembering(c.met, commits, c.asking((*evidence.Edited).Meets))
}

// undoing keeps those commits of the pin of which our edits or transforms seem to undo something.
func (c *ourCopy) undoing(commits []object.ID) ([]object.ID, error) {
	return c.remembering(c.opposed, commits, c.asking((*evidence.Edited).Undoes))
}

// remembering is borneOn for a test that many records ask of the same commits.
func (c *ourCopy) remembering(answers map[object.ID]bool, commits []object.ID, test lineTest) ([]object.ID, error) {
	unknown := only(commits, func(commit object.ID) bool {
		_, isKnown := answers[commit]
		return !isKnown
	})
	found, err := c.borneOn(unknown, test)
	for _, commit := range unknown {
		answers[commit] = false
	}
	for _, commit := range found {
		answers[commit] = true
	}
	return only(commits, func(commit object.ID) bool { return answers[commit] }), err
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
	return c.asking((*evidence.Edited).Undoes)(k)
}

// borneOn keeps the commits with a contact on which our copy bears.
func (c *ourCopy) borneOn(commits []object.ID, test lineTest) (kept []object.ID, err error) {
	contacts := make([][]contact, len(commits))
	for i, commit := range commits {
		if contacts[i], err = c.contacts(commit); err != nil {
			return nil, err
		}
	}
	if err := c.fetchFor(slices.Concat(contacts...)); err != nil {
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

func (c *ourCopy) fetchFor(contacts []contact) error {
	var needed []change
	for _, k := range contacts {
		pinned := c.held[k.path]
		needed = append(needed, k.change, change{source: pinned.Source, after: pinned.Upstream})
	}
	return c.graph.fetch(needed...)
}

func (c *ourCopy) bearsOnSome(contacts []contact, test lineTest) (bool, error) {
	read := map[string]lineSet{}
	for _, k := range contacts {
		if isKin, err := c.mayBeKin(k, read); err != nil {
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

// mayBeKin is false for a file under another name that shares few lines with ours. Read keeps the lines of one commit's files.
func (c *ourCopy) mayBeKin(k contact, read map[string]lineSet) (bool, error) {
	held := c.held[k.path]
	if k.source == held.Source || !held.HasOriginal() || !held.Downstream.IsRegular() {
		return true, nil
	}
	if read[k.source] == nil {
		theirs, err := c.content(cmp.Or(k.after, k.before), k.path)
		if err != nil {
			return true, err
		}
		read[k.source] = distinctiveLines(lookalike.Body(k.source, theirs))
	}
	ours, err := c.linesOf(k.path)
	shared := 0
	for line := range read[k.source] {
		if ours[line] {
			shared++
		}
	}
	return 5*shared >= min(len(ours), len(read[k.source])), err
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
			contacts = append(contacts, contact{versions, path})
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
	renames, err := history.Renames(c.side.Source, c.graph.entry(commit))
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
		versions, err := changeBetween(parent, child, source)
		if err != nil {
			return nil, err
		}
		if !versions.before.Exists() && !versions.after.Exists() {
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
