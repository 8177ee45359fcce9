package audit

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// edit is a commit's change to one of our files.
type edit struct {
	commit object.ID
	path   string
}

// lookClosely is look, and then examines the fixes for which the evidence is not strong.
func (c *copied) lookClosely(fixes []object.ID, progress io.Writer) error {
	for {
		if err := c.look(progress); err != nil || len(fixes) == 0 {
			return err
		}
		// An heir may have been replaced in its turn. Each is later than the last, so this ends.
		var heirs []object.ID
		for _, fix := range fixes {
			found, err := c.examine(fix)
			if err != nil {
				return err
			}
			heirs = append(heirs, found...)
		}
		c.want(heirs...)
		fixes = heirs
	}
}

// examine notes what a closer look at each file of a fix shows, and returns the heirs that it finds.
func (c *copied) examine(fix object.ID) (heirs []object.ID, err error) {
	for _, f := range c.files(fix) {
		var heir object.ID
		switch {
		case f.Undone:
			heir, err = c.heirOf(fix, f)
		case f.State == changes.Carried && !f.Strong:
			c.whole[edit{fix, f.Path}], err = c.hasEveryAddedLine(fix, f)
		}
		if err != nil && !isTooLarge(err) {
			return nil, err
		}
		if !heir.IsZero() {
			c.heirs[edit{fix, f.Path}], heirs = heir, append(heirs, heir)
		}
	}
	return slices.Compact(heirs), nil
}

func isTooLarge(err error) bool {
	return errors.Is(err, object.ErrTooLarge) || errors.Is(err, merge.ErrTooLarge)
}

// hasEveryAddedLine is for a backport in which no removed line lives on, but lines of our own stand close by.
func (c *copied) hasEveryAddedLine(fix object.ID, f changes.File) (bool, error) {
	before, after, ours, err := c.versions(fix, f.Source, f.Path)
	if err != nil {
		return false, err
	}
	answer, err := evidence.Of(before, after, ours)
	hasSome := answer.State == evidence.Present || answer.State == evidence.Partly
	// If a fix only removes lines, ours may be those lines in other words.
	hunks, diffErr := merge.Diff(before, after)
	return hasSome && slices.ContainsFunc(hunks, addsLines) && !slices.ContainsFunc(answer.Lacking, addsLines), errors.Join(err, diffErr)
}

// heirOf returns the commit with which upstream took a fix out of a file, if that commit put something in its place.
func (c *copied) heirOf(fix object.ID, f changes.File) (heir object.ID, err error) {
	before, after, _, err := c.versions(fix, f.Source, f.Path)
	if err != nil {
		return heir, err
	}
	later, err := c.side.Log(gitrepo.LogQuery{From: []object.ID{c.side.Commit}, Not: []object.ID{fix}, Paths: []string{f.Source}})
	if err != nil {
		return heir, err
	}
	for _, commit := range slices.Backward(later) {
		if !c.history.contains(commit.ID, fix) {
			continue
		}
		_, then, _, err := c.versions(commit.ID, f.Source, f.Path)
		if err != nil {
			return heir, err
		}
		if answer, err := evidence.Of(before, after, then); err != nil {
			return heir, err
		} else if answer.State == evidence.Present {
			continue
		}
		if isNew, err := c.doesMoreThanRevert(commit.ID, fix); err != nil || !isNew {
			return heir, err
		}
		return commit.ID, nil
	}
	return heir, nil
}

// doesMoreThanRevert reports whether a commit puts something in our files that upstream lacked before a fix.
func (c *copied) doesMoreThanRevert(commit, fix object.ID) (bool, error) {
	if announcesRevert(c.history.entry(commit).Subject) {
		return false, nil
	}
	sources, err := c.history.changedPaths(commit)
	if err != nil {
		return false, err
	}
	for _, source := range slices.DeleteFunc(sources, isAside) {
		for _, path := range c.copiesOf(source) {
			before, after, _, err := c.versions(commit, source, path)
			unfixed, _, _, unfixedErr := c.versions(fix, source, path)
			answer, evidenceErr := evidence.Of(before, after, unfixed)
			if err := errors.Join(err, unfixedErr, evidenceErr); err != nil || slices.ContainsFunc(answer.Lacking, addsLines) {
				return err == nil, err
			}
		}
	}
	return false, nil
}

func addsLines(hunk merge.Hunk) bool { return strings.Contains(hunk.Text, "\n+") }
