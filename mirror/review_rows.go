package mirror

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/reasons"
)

// compareRows finds the divergences that came and went, and the findings that were there before.
func (r *reviewer) compareRows(now, then []drift.Path) error {
	for i := range now {
		p, before := &now[i], r.earlier(now[i].Name)
		row, old := p.Recorded(), before.Recorded()
		excuses, err := r.excusesMore(p, before)
		if err != nil {
			return err
		}
		if excuses {
			r.Unreviewed = append(r.Unreviewed, p.Name)
		}
		if isNewDivergence(row, old) {
			r.Added = append(r.Added, row)
		}
		if r.isInherited(p, before) {
			r.Inherited = append(r.Inherited, p.Name)
		}
	}
	for i := range then {
		r.noteLoss(undeferred(then[i].Recorded()), undeferred(r.later(then[i].Name).Recorded()))
	}
	r.Declined = r.head.Baseline.Declined()
	if r.base.Baseline != nil {
		r.Declined = dropped(r.Declined, r.base.Baseline.Declined())
	}
	return nil
}

func (r *reviewer) noteLoss(old, row baseline.Row) {
	switch lost := lostReasons(old, row); {
	case old.Kind == baseline.Mirror:
	case row.Kind == baseline.Mirror:
		r.GivenUp = append(r.GivenUp, old)
	case lost != "":
		old.Reason = lost
		r.Replaced = append(r.Replaced, old)
	}
}

func isNewDivergence(row, old baseline.Row) bool {
	switch {
	case !row.Kind.NeedsReason():
		return false
	case row.Kind == baseline.Deferred && row.Deferral.Until != old.Deferral.Until:
		return true
	case row.Kind == baseline.Deferred && hasNewReason(undeferred(row), old):
		return true
	case hasNewReason(row, old):
		return true
	}
	return row.Kind != old.Kind && row.Kind != undeferred(old).Kind
}

// hasNewReason reports whether a row says anything that an earlier one did not.
func hasNewReason(row, old baseline.Row) bool {
	known := reasons.Split(reasons.Add(old.Reason, undeferred(old).Reason))
	return len(dropped(reasons.Split(row.Reason), known)) > 0
}

// excusesMore reports whether an unreviewed row is new, or was made to cover a further edit of ours.
func (r *reviewer) excusesMore(p, before *drift.Path) (bool, error) {
	row, old := undeferred(p.Recorded()), undeferred(before.Recorded())
	switch {
	case row.Kind != baseline.Unreviewed:
		return false, nil
	case old.Kind != baseline.Unreviewed:
		return true, nil
	case row.Downstream == old.Downstream, r.head.Scope.AllowsEdits():
		return false, nil
	case reasons.OfCommits(row.Reason) != reasons.OfCommits(old.Reason):
		return false, nil // The picked or declined commit explains it, and has its own line in the review.
	}
	merges, err := r.isCleanMerge(pair{p, before}, row.Upstream, old.Downstream, row.Downstream)
	return !merges, err
}

func (r *reviewer) isInherited(p, before *drift.Path) bool {
	// Against a stand-in for its pin, the base seems to lack changes that it never had to carry.
	if p.Behind() && !r.atOldPin && !r.Adoption {
		return false
	}
	return p.Severity == drift.Error && before.Severity == drift.Error && p.Finding == before.Finding && p.Upstream == before.Upstream && p.Downstream == before.Downstream
}
