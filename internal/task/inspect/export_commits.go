package inspect

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// notOurs holds the lines by which a copy differs because of a picked or a declined commit. They are no patch of ours.
type notOurs struct {
	picked, reversed lineSet
	isBinary, mode   bool
}

// lineSet holds the lines that a patch would add, and those that it would remove.
type lineSet struct{ added, removed map[string]bool }

// withoutCommits takes out of each contribution what only repeats a picked commit, or would revert a declined one.
func (o *Offer) withoutCommits(side *workspace.Side, changes []Contribution) ([]Contribution, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	picked, _, err := commits.ResolvePicks(side, commits.PicksIn(side.Baseline))
	if err != nil {
		return nil, err
	}
	declined, err := commits.KnownDeclined(side, func(baseline.Declined) bool { return true })
	if err != nil {
		return nil, err
	}
	noted, err := commits.Load(side, slices.Concat(picked, declined))
	if err != nil {
		return nil, err
	}
	var kept []Contribution
	for _, change := range changes {
		foreign, err := linesNotOurs(side, &change, noted)
		if err != nil {
			return nil, err
		}
		if err := o.strip(&change, &foreign, side.Upstream.Format); err != nil {
			return nil, fmt.Errorf("%s: %w", quote.Path(change.Source), err)
		}
		if change.Reason = baseline.ParseReasons(change.Reason).Own().String(); change.Before != change.After {
			kept = append(kept, change)
		}
	}
	return kept, nil
}

func linesNotOurs(side *workspace.Side, change *Contribution, noted []commits.Commit) (n notOurs, err error) {
	n.picked, n.reversed = lineSet{map[string]bool{}, map[string]bool{}}, lineSet{map[string]bool{}, map[string]bool{}}
	for i := range noted {
		c := &noted[i]
		isPicked := baseline.ParseReasons(change.Reason).HasPick(c.ID)
		isDeclined := c.InPin && slices.ContainsFunc(side.Baseline.Declined(), func(d baseline.Declined) bool { return d.Commit == c.ID })
		if !isPicked && !isDeclined {
			continue
		}
		edits, err := changesTo(change.Source, c)
		if err != nil {
			return n, err
		}
		for _, e := range edits {
			if isPicked {
				err = n.add(n.picked, c.After, e.From.File, e.To.File)
			} else {
				err = n.add(n.reversed, c.After, e.To.File, e.From.File)
			}
			if err != nil {
				return n, err
			}
		}
	}
	return n, nil
}

// changesTo returns a commit's change to a file. If the file had another name then, any of its edits may be that one.
func changesTo(source string, c *commits.Commit) ([]commits.Edit, error) {
	before, beforeErr := c.Before.File(source)
	after, afterErr := c.After.File(source)
	own := []commits.Edit{{From: rename.End{File: before}, To: rename.End{File: after}}}
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	switch {
	case before.Exists() && before == after:
		return nil, nil
	case before.Exists() && after.Exists():
		return own, nil
	}
	all, err := c.Edits()
	if before == after {
		return all, err
	}
	if i := slices.IndexFunc(all, func(e commits.Edit) bool { return e.From.Source == source || e.To.Source == source }); i >= 0 {
		return all[i : i+1], err
	}
	return own, err
}

func (n *notOurs) add(set lineSet, files drift.Snapshot, from, to drift.File) error {
	old, oldErr := files.Content(from)
	now, nowErr := files.Content(to)
	if err := cmp.Or(oldErr, nowErr); err != nil {
		return err
	}
	n.mode = n.mode || from.Mode != to.Mode
	n.isBinary = n.isBinary || merge.IsBinary(old) || merge.IsBinary(now)
	_, err := merge.Select(old, now, func(removed, added []byte) bool {
		for line := range bytes.Lines(removed) {
			set.removed[string(line)] = true
		}
		for line := range bytes.Lines(added) {
			set.added[string(line)] = true
		}
		return true
	})
	return err
}

// match reports whether the set has all the lines of an edit, and whether it has any that is more than punctuation.
func (s lineSet) match(removed, added []byte) (all, telling bool) {
	all = true
	for _, part := range []struct {
		text  []byte
		known map[string]bool
	}{{removed, s.removed}, {added, s.added}} {
		for line := range bytes.Lines(part.text) {
			all = all && part.known[string(line)]
			if part.known[string(line)] && bytes.ContainsFunc(line, unicode.IsLetter) {
				telling = true
			}
		}
	}
	return all, telling
}

func (o *Offer) strip(change *Contribution, foreign *notOurs, format object.Format) (err error) {
	bothExist := change.Before.Exists() && change.After.Exists()
	switch {
	case foreign.isBinary && merge.IsBinary(change.New), foreign.mode && !bothExist:
		change.After = change.Before
		return nil
	case !change.Before.IsRegular(), !change.After.IsRegular(), merge.IsBinary(change.New):
		return nil
	case foreign.mode:
		change.After.Mode = change.Before.Mode
	}
	overlaps := false
	change.New, err = merge.Select(change.Old, change.New, func(removed, added []byte) bool {
		isPick, _ := foreign.picked.match(removed, added)
		isReversal, reverts := foreign.reversed.match(removed, added)
		if reverts && !isReversal {
			overlaps = true
		}
		return !isPick && !isReversal && !reverts
	})
	if overlaps {
		o.Withheld = append(o.Withheld, change.Source)
	}
	change.After.Blob = format.Sum("blob", change.New)
	return err
}
