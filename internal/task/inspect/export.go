package inspect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
)

// ErrSeveralUpstreams marks patches that cannot share a mailbox.
var ErrSeveralUpstreams = errors.New("there are patches for several upstreams, and a mailbox is for one; add --name")

// Offer is our local patches, as upstream would make them.
type Offer struct {
	Changes []Contribution
	Author  string // As "Name <address>".
	Date    time.Time
	// Withheld lists the files in which an edit of ours is left out, because it would also revert a declined commit.
	Withheld []string
}

// Export restates our patches for their upstream. The paths are as the user typed them; none stands for all.
func Export(w *workspace.Workspace, typed []string) (offer Offer, err error) {
	selected, err := w.Select(typed)
	if err != nil {
		return offer, err
	}
	for i, side := range selected.Sides {
		changes, err := contributions(&side.Input, selected.Paths[i], selected.Named)
		if err == nil {
			changes, err = offer.withoutCommits(side, changes)
		}
		switch {
		case err != nil:
			return offer, err
		case len(changes) > 0 && len(offer.Changes) > 0:
			return offer, ErrSeveralUpstreams
		}
		offer.Changes = append(offer.Changes, changes...)
	}
	if len(offer.Changes) == 0 {
		return offer, nil
	}
	if offer.Author, err = w.Repo.Author(); err != nil {
		return offer, fmt.Errorf("the patches need an author: %w; set git's user.name and user.email", err)
	}
	offer.Date = w.Now()
	return offer, nil
}

// isOffered reports whether a path is exported. Header, whitespace, omitted and local files must be named.
func isOffered(p *drift.Path, named []string) bool {
	switch row := p.Recorded(); {
	case !p.HasOriginal(), p.IsVerbatim():
		return false
	case slices.Contains(named, p.Name):
		return true
	case row.Kind == baseline.Header, row.Kind == baseline.Whitespace:
		return false
	default:
		return row.Upstream.Exists() && p.Downstream.Exists()
	}
}

func contributions(in *drift.Input, paths []drift.Path, named []string) (changes []Contribution, err error) {
	paths = slices.DeleteFunc(paths, func(p drift.Path) bool { return !isOffered(&p, named) })
	if err := in.PrefetchMerges(paths); err != nil {
		return nil, err
	}
	var refusals []error
	for i := range paths {
		change, err := Contribute(in, &paths[i])
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		twin := slices.IndexFunc(changes, func(other Contribution) bool { return other.Source == change.Source })
		switch {
		case change.Before == change.After: // Only the transforms made it differ.
		case twin >= 0 && changes[twin].After == change.After: // Another copy has offered the same.
		case twin >= 0:
			return nil, fmt.Errorf("two of our copies patch upstream's %s differently; export one path at a time", quote.Path(change.Source))
		default:
			changes = append(changes, change)
		}
	}
	return changes, errors.Join(refusals...)
}

// Contribution is our change to a file, as upstream would make it.
type Contribution struct {
	Source        string // The path in the upstream.
	Reason        string
	Before, After drift.File
	Old, New      []byte
}

// Contribute restates our local patch against upstream's own bytes, free of our transforms.
// Before equals After where there is nothing to offer.
func Contribute(in *drift.Input, p *drift.Path) (c Contribution, err error) {
	shared, record := in.Pooled(), p.Record()
	c = Contribution{Source: p.Source, Reason: cmp.Or(record.Reasons.String(), subjectsOfPatches(p)), Before: record.Base, After: p.Downstream}
	c.Old, err = shared.Upstream.Content(c.Before)
	if err == nil {
		c.New, err = shared.Downstream.Content(c.After)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", quote.Path(p.Name), err)
	}
	if slices.Contains(in.Unmerged, p.Name) || merge.Markers(c.New) > merge.Markers(c.Old) {
		return c, cause.SettleFirst(p.Name)
	}
	if !c.After.IsRegular() || merge.IsBinary(c.New) {
		return c, nil
	}
	c.New = in.Scope.Untransform(p.Name, c.New)
	if c.Before.IsRegular() && !merge.IsBinary(c.Old) {
		// What cannot be undone, such as a regex, shows as upstream's side of this merge.
		base := in.Scope.Untransform(p.Name, in.Scope.Transform(p.Name, c.Old))
		// Undoing eol is a guess, and upstream's own file knows better.
		base, c.New = threeway.MatchEndings(base, c.New, c.Old)
		var conflicts int
		if c.New, conflicts, err = merge.Merge(base, c.New, c.Old, merge.Labels{}); err != nil {
			return c, fmt.Errorf("%s: %w", quote.Path(p.Name), err)
		}
		if conflicts > 0 {
			return c, fmt.Errorf("%s: our patch touches lines that a transform rewrites and cannot undo; export the other paths, and port this one from driftgate diff", quote.Path(p.Name))
		}
	}
	c.After.Blob = in.Upstream.Format.Sum("blob", c.New)
	return c, nil
}

func subjectsOfPatches(p *drift.Path) string {
	var subjects []string
	for _, file := range p.Patches() {
		subjects = append(subjects, cmp.Or(file.Subject, file.Path))
	}
	return strings.Join(subjects, "; ")
}

// notOurs holds the lines by which a copy differs because of a picked or a declined commit. They are no patch of ours.
type notOurs struct {
	picked, reversed lineSet
	isBinary, mode   bool
}

// lineSet holds the lines that a patch would add, and those that it would remove.
type lineSet struct{ added, removed map[string]bool }

// withoutCommits takes out of each contribution what only repeats a picked commit, or would revert a declined one.
//
// For each file it collects the lines that its picked commits add and remove, and the same in reverse for the declined
// commits that the pin has. An edit of ours is dropped if one of those two sets has all of its lines. An edit that
// shares only some lines with a reversal is dropped too, since it would undo upstream's work, and is listed in Withheld.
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
	isDeclined := map[object.ID]bool{}
	for _, id := range declined {
		isDeclined[id] = true
	}
	var kept []Contribution
	for _, change := range changes {
		foreign, err := linesNotOurs(&change, noted, isDeclined)
		if err != nil {
			return nil, err
		}
		if err := o.strip(&change, &foreign, side.Upstream.Format); err != nil {
			return nil, fmt.Errorf("%s: %w", quote.Path(change.Source), err)
		}
		change.Reason = baseline.ParseReasons(change.Reason).Own().String()
		if change.Before != change.After {
			kept = append(kept, change)
		}
	}
	return kept, nil
}

func linesNotOurs(change *Contribution, noted []commits.Commit, declined map[object.ID]bool) (n notOurs, err error) {
	reasons := baseline.ParseReasons(change.Reason)
	n.picked, n.reversed = lineSet{map[string]bool{}, map[string]bool{}}, lineSet{map[string]bool{}, map[string]bool{}}
	for i := range noted {
		c := &noted[i]
		isPicked, isDeclined := reasons.HasPick(c.ID), c.InPin && declined[c.ID]
		if !isPicked && !isDeclined {
			continue
		}
		edits, err := changesTo(change.Source, c)
		if err != nil {
			return n, err
		}
		for _, e := range edits {
			if isPicked {
				err = n.add(n.picked, c.After, e.Before, e.After)
			} else {
				err = n.add(n.reversed, c.After, e.After, e.Before)
			}
			if err != nil {
				return n, err
			}
		}
	}
	return n, nil
}

// changesTo returns a commit's change to a file. If the file had another name then, any of its edits may be that one.
func changesTo(source string, c *commits.Commit) ([]history.Change, error) {
	before, err := c.Before.File(source)
	if err != nil {
		return nil, err
	}
	after, err := c.After.File(source)
	if err != nil {
		return nil, err
	}
	own := []history.Change{{Before: before, After: after}}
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
	if i := slices.IndexFunc(all, func(e history.Change) bool { return e.OldPath() == source || e.Path == source }); i >= 0 {
		return all[i : i+1], err
	}
	return own, err
}

// add puts the lines of one change into set.
func (n *notOurs) add(set lineSet, files drift.Snapshot, from, to drift.File) error {
	old, err := files.Content(from)
	if err != nil {
		return err
	}
	now, err := files.Content(to)
	if err != nil {
		return err
	}
	n.mode = n.mode || from.Mode != to.Mode
	n.isBinary = n.isBinary || merge.IsBinary(old) || merge.IsBinary(now)
	_, err = merge.Select(old, now, func(removed, added []byte) bool {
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
func (s lineSet) match(removed, added []byte) (all, hasWords bool) {
	all = true
	for _, part := range []struct {
		text  []byte
		known map[string]bool
	}{{removed, s.removed}, {added, s.added}} {
		for line := range bytes.Lines(part.text) {
			all = all && part.known[string(line)]
			if part.known[string(line)] && bytes.ContainsFunc(line, unicode.IsLetter) {
				hasWords = true
			}
		}
	}
	return all, hasWords
}

// strip takes the foreign edits out of one contribution.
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
