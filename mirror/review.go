package mirror

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/parallel"
)

type reviewer struct {
	Audit
	head, base drift.Input
	now, then  map[string]*drift.Path
	atOldPin   bool // The base's upstream is its own pin, and not a stand-in.
	leftScope  []string
}

// Review audits the step from base to head, each of which is compared with its own pin.
//
// Base is nil where the upstream is new. If its pin cannot be read, give it
// head's upstream and commit: only the rows then tell what changed.
func Review(head drift.Input, base *drift.Input) (Audit, error) {
	r := reviewer{head: borrowing(head), Audit: Audit{Adoption: base == nil || base.Baseline.TwoColumn(), NewPin: head.Baseline.Pin()}}
	now, err := everyPath(head)
	if err != nil {
		return Audit{}, err
	}
	r.now = byName(now)
	var then []drift.Path
	if base != nil {
		r.base, r.OldPin, r.atOldPin = *base, base.Baseline.Pin(), base.Commit == base.Baseline.Pin()
		if then, err = everyPath(*base); err != nil {
			return Audit{}, err
		}
		r.then = byName(then)
	}
	r.compareRows(now, then)
	if base == nil {
		return r.Audit, nil
	}
	if err := r.findChanges(now, then); err != nil {
		return Audit{}, err
	}
	r.Weakenings = r.weakenings(then)
	return r.Audit, nil
}

func everyPath(in drift.Input) ([]drift.Path, error) {
	in.All, in.Only, in.AllowEmpty = true, "", true
	result, err := drift.Compare(in)
	return result.Paths, err
}

func byName(paths []drift.Path) map[string]*drift.Path {
	named := make(map[string]*drift.Path, len(paths))
	for i := range paths {
		named[paths[i].Name] = &paths[i]
	}
	return named
}

// earlier returns a path as the base had it, which may be not at all.
func (r *reviewer) earlier(name string) *drift.Path {
	if p := r.then[name]; p != nil {
		return p
	}
	return &drift.Path{Name: name}
}

// compareRows finds the divergences that came and went, and the findings that were there before.
func (r *reviewer) compareRows(now, then []drift.Path) {
	for i := range now {
		p, before := &now[i], r.earlier(now[i].Name)
		row, old := p.Recorded(), before.Recorded()
		switch {
		case row.Kind == baseline.Unreviewed && r.excusesMore(row, undeferred(old)):
			r.Unreviewed = append(r.Unreviewed, p.Name)
		case row.Kind == baseline.Deferred && row.Deferral.Until != old.Deferral.Until,
			row.Kind.NeedsReason() && (isNewReason(row, old) || row.Kind != old.Kind && row.Kind != undeferred(old).Kind):
			r.Added = append(r.Added, row)
		}
		if r.isInherited(p, before) {
			r.Inherited = append(r.Inherited, p.Name)
		}
	}
	for i := range then {
		old := undeferred(then[i].Recorded())
		if p := r.now[old.Path]; old.Kind != baseline.Mirror && (p == nil || undeferred(p.Recorded()).Kind == baseline.Mirror) {
			r.GivenUp = append(r.GivenUp, old)
		}
	}
}

// excusesMore reports whether an unreviewed row is new, or was made to cover a further edit of ours.
func (r *reviewer) excusesMore(row, old baseline.Row) bool {
	return old.Kind != baseline.Unreviewed || row.Upstream == old.Upstream && row.Downstream != old.Downstream && !r.head.Scope.AllowsEdits()
}

func (r *reviewer) isInherited(p, before *drift.Path) bool {
	// Against a stand-in for its pin, the base seems to lack changes that it never had to carry.
	if p.Behind() && !r.atOldPin && !r.Adoption {
		return false
	}
	return p.Severity == drift.Error && before.Severity == drift.Error && p.Finding == before.Finding && p.Upstream == before.Upstream && p.Downstream == before.Downstream
}

func isNewReason(row, old baseline.Row) bool {
	return row.Reason != old.Reason && row.Reason != undeferred(old).Reason
}

// pair is a path at head, and what it was in the base.
type pair struct{ now, then *drift.Path }

func (r *reviewer) findChanges(now, then []drift.Path) error {
	var changed []pair
	for i := range now {
		c := pair{&now[i], r.earlier(now[i].Name)}
		if moved, err := r.upstreamMoved(c); err != nil {
			return err
		} else if moved {
			changed = append(changed, c)
		}
	}
	for i := range then {
		before := &then[i]
		if p := r.now[before.Name]; !before.InScope() || p != nil && p.InScope() {
			continue
		}
		if deleted, err := r.deletedOnBothSides(before); err != nil {
			return err
		} else if !deleted {
			r.leftScope = append(r.leftScope, before.Name)
		} else if before.Upstream.Exists() || before.Recorded().Upstream.Exists() || undeferred(before.Recorded()).Upstream.Exists() {
			changed = append(changed, pair{&drift.Path{Name: before.Name, Source: before.Source}, before})
		}
	}
	slices.SortFunc(changed, func(a, b pair) int { return strings.Compare(a.now.Name, b.now.Name) })
	if err := r.followRenames(changed); err != nil {
		return err
	}
	var diverged []drift.Path
	for _, c := range changed {
		if c.now.Expected != c.now.Downstream {
			withOldRow := *c.now
			withOldRow.Row = c.then.Row
			diverged = append(diverged, withOldRow)
		}
	}
	if err := Prefetch(&r.head, diverged); err != nil {
		return err
	}
	r.Changes = make([]Change, len(changed))
	return parallel.Each(len(changed), func(i int) (err error) {
		r.Changes[i], err = r.outcome(changed[i])
		return err
	})
}

// upstreamMoved reports whether upstream's file differs between the two pins, or between the two rows.
func (r *reviewer) upstreamMoved(c pair) (bool, error) {
	row, old := c.now.Recorded(), c.then.Recorded()
	switch {
	case !c.now.InScope():
		return false, nil
	case r.Adoption:
		return c.then.Row != nil && row.Upstream.Blob != old.Upstream.Blob, nil
	case row.Upstream != old.Upstream || undeferred(row).Upstream != undeferred(old).Upstream:
		return true, nil
	case !r.atOldPin:
		return c.now.Behind(), nil
	case c.then.Source == c.now.Source:
		return c.then.Upstream != c.now.Upstream, nil
	}
	before, err := r.base.Upstream.File(c.now.Source)
	return before != c.now.Upstream, err
}

func (r *reviewer) deletedOnBothSides(before *drift.Path) (bool, error) {
	upstream, err := r.head.Upstream.File(before.Source)
	if err != nil || upstream.Exists() || !r.head.Scope.Matches(before.Name) {
		return false, err
	}
	downstream, err := r.head.Downstream.File(before.Name)
	return !downstream.Exists(), err
}

// followRenames points each renamed file at its earlier self, so that its patch is not taken for a new one.
func (r *reviewer) followRenames(changed []pair) error {
	var gone, arrived []renameEnd
	var sources []*drift.Path
	var targets []*pair
	bySimilarity := false
	for i := range changed {
		switch c, old := &changed[i], undeferred(changed[i].then.Recorded()); {
		case c.now.State() == drift.Absent && old.Upstream.Exists():
			gone, sources = append(gone, renameEnd{c.then.Name, c.then.Source, old.Upstream}), append(sources, c.then)
		case isVacant(old) && c.now.Upstream.Exists():
			arrived, targets = append(arrived, renameEnd{c.now.Name, c.now.Source, c.now.Upstream}), append(targets, c)
			bySimilarity = bySimilarity || c.now.State() != drift.Same
		}
	}
	renames, err := findRenames(r.head.Upstream, gone, arrived, bySimilarity)
	for i, j := range renames {
		targets[j].then = sources[i]
		row, old := targets[j].now.Recorded(), undeferred(sources[i].Recorded())
		if row.Kind == old.Kind && row.Reason == old.Reason && (row.Kind != baseline.Unreviewed || !r.excusesMore(row, old)) {
			r.Unreviewed = slices.DeleteFunc(r.Unreviewed, func(name string) bool { return name == row.Path })
			r.Added = slices.DeleteFunc(r.Added, func(added baseline.Row) bool { return added.Path == row.Path })
			r.GivenUp = slices.DeleteFunc(r.GivenUp, func(lost baseline.Row) bool { return lost.Path == old.Path })
		}
	}
	return err
}

func (r *reviewer) outcome(c pair) (change Change, err error) {
	row, old := c.now.Recorded(), undeferred(c.then.Recorded())
	change = Change{Path: c.now.Name, Outcome: Mirrored, Reason: row.Reason}
	if c.then.Name != c.now.Name {
		change.From = c.then.Name
	}
	if c.now.Expected == c.now.Downstream {
		return change, nil
	}
	if r.Adoption && old.Upstream.Exists() && c.now.Upstream.Exists() {
		old.Upstream.Mode = c.now.Upstream.Mode // Two columns hold no mode.
	}
	copied := c.then.Downstream
	if !c.then.InScope() {
		if copied, err = r.base.Downstream.File(c.then.Name); err != nil {
			return change, err
		}
	}
	if change.Missing, err = lacks(&r.head, c.then.Name, old.Upstream, c.now, c.now.Downstream); err != nil {
		return change, err
	}
	contained := change.Missing.Empty()
	if !contained && copied != c.now.Downstream {
		if contained, err = r.isCleanMerge(c, old.Upstream, copied); contained {
			change.Missing = Delta{}
		}
	}
	switch {
	case c.now.Behind():
		change.Outcome = Behind
	case leftOut(&row), row.Kind == baseline.Deferred && row.Deferral.Base == old.Upstream:
		change.Outcome = Recorded
	case contained:
		change.Outcome = Merged
	case copied != c.now.Downstream:
		change.Outcome = HandMerged
	case row.Reason != "" && isNewReason(row, c.then.Recorded()):
		change.Outcome = Recorded
	default:
		change.Outcome = Unexplained
	}
	return change, err
}

// isCleanMerge reports whether our copy is exactly the merge of upstream's change into the base's copy.
func (r *reviewer) isCleanMerge(c pair, from, copied drift.File) (bool, error) {
	base, changed, err := upstreamChange(&r.head, c.then.Name, from, c.now)
	var result merged
	if err == nil {
		result, err = merge3(&r.head, base, changed, oursThen(&r.head, c.then.Name, copied))
	}
	if isGone(err) {
		return false, nil
	}
	return err == nil && result.clean() && result.File == c.now.Downstream, err
}
