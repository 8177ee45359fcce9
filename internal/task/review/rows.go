package review

import (
	"bytes"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
)

// compareRows finds the divergences that came and went, and the findings that were there before.
func (r *reviewer) compareRows(now, then []drift.Path) error {
	for i := range now {
		p, before := &now[i], r.earlier(now[i].Name)
		excuses, err := r.excusesMore(p, before)
		if err != nil {
			return err
		}
		if excuses {
			r.Unreviewed = append(r.Unreviewed, p.Name)
		}
		if isNewDivergence(p.Record(), before.Record()) {
			r.Added = append(r.Added, p.Recorded())
		}
		if r.isInherited(p, before) {
			r.Inherited = append(r.Inherited, p.Name)
		}
	}
	for i := range then {
		r.noteLoss(then[i].Record(), r.later(then[i].Name).Record())
	}
	r.Declined = r.head.Baseline.Declined()
	if r.base.Baseline != nil {
		r.Declined = dropped(r.Declined, r.base.Baseline.Declined())
	}
	return nil
}

func (r *reviewer) noteLoss(old, record baseline.Record) {
	old = old.Undeferred()
	switch lost := old.Why().Own().LostIn(record.Reasons); {
	case old.Kind == baseline.Mirror:
	case record.Kind == baseline.Mirror && record.Ours == old.Ours && record.Ours != record.Base: // A transform or a patch file gives it now.
	case record.Kind == baseline.Mirror:
		r.GivenUp = append(r.GivenUp, old.Row())
	case len(lost) > 0:
		old.Reasons = lost
		r.Replaced = append(r.Replaced, old.Row())
	}
}

func isNewDivergence(record, old baseline.Record) bool {
	saysMore := len(record.AllReasons().NewSince(old.AllReasons())) > 0
	if record.Deferred != nil {
		return saysMore || old.Deferred == nil || record.Deferred.Until != old.Deferred.Until
	}
	isNew := saysMore || record.Kind != old.Kind
	return isNew && record.Kind.NeedsReason()
}

// excusesMore reports whether an unreviewed row is new, or was made to cover a further edit of ours.
func (r *reviewer) excusesMore(p, before *drift.Path) (bool, error) {
	record, old := p.Record(), before.Record()
	switch {
	case record.Kind != baseline.Unreviewed:
		return false, nil
	case old.Kind != baseline.Unreviewed:
		return true, nil
	case record.Ours == old.Ours, r.head.Scope.AllowsEdits():
		return false, nil
	case len(dropped(record.Reasons.Picks(), old.Reasons.Picks())) > 0:
		return false, nil // The picked commit has its own line in the review.
	case !slices.Equal(record.Reasons.OfCommits(), old.Reasons.OfCommits()):
		return r.editsFurther(p.Name, old, record)
	}
	merges, err := unprovenIfUnreadable(r.isCleanMerge(pair{p, before}, record.Base, old.Ours, record.Ours))
	if err != nil || merges || record.Base == old.Base {
		return !merges, err
	}
	if keeps, err := unprovenIfUnreadable(r.keepsWhatMerges(pair{p, before}, old.Ours, record)); err != nil || !keeps {
		return true, err
	}
	return r.editsFurther(p.Name, old, record) // A conflict may have been resolved with the lines of its two sides.
}

// keepsWhatMerges reports whether a record's copy is, outside the conflicts, what a sync makes of an earlier one.
func (r *reviewer) keepsWhatMerges(c pair, earlier drift.File, record baseline.Record) (bool, error) {
	change, err := r.changeTo(c, record.Base)
	if err != nil {
		return false, err
	}
	return change.IsResolvedBy(r.head.Ours(c.then.Name, earlier).Old(), r.head.Ours(c.now.Name, record.Ours))
}

// editsFurther serves where conflicts, or picked or declined commits, keep a plain merge from telling. It reports whether
// the new copy has a line that neither the old one nor upstream has, or lacks one that both have.
// Without lines to compare, any content but those two is an edit.
func (r *reviewer) editsFurther(name string, old, record baseline.Record) (bool, error) {
	upstream, err := r.head.Theirs(name, record.Base)
	if err != nil {
		return false, err
	}
	then, now := r.head.Ours(name, old.Ours).Old(), r.head.Ours(name, record.Ours).Old()
	contents, err := object.Texts(upstream, then, now)
	if err != nil && !threeway.IsUnreadable(err) {
		return false, err
	}
	if contents == nil {
		return now.Blob != then.Blob && now.Blob != upstream.Blob, nil
	}
	const inUpstream, inOld, inNew = 1, 2, 4
	holders := map[string]int{}
	for i, content := range contents {
		for line := range bytes.Lines(content) {
			holders[string(bytes.TrimSpace(line))] |= 1 << i
		}
	}
	delete(holders, "")
	for _, held := range holders {
		if held == inNew || held == inUpstream|inOld {
			return true, nil
		}
	}
	return false, nil
}

func (r *reviewer) isInherited(p, before *drift.Path) bool {
	// Against a stand-in for its pin, the base seems to lack changes that it never had to carry.
	if p.Behind() && !r.atOldPin && !r.Adoption {
		return false
	}
	bothFail := p.Severity == drift.Error && before.Severity == drift.Error
	return bothFail && p.Finding == before.Finding && p.Upstream == before.Upstream && p.Downstream == before.Downstream
}
