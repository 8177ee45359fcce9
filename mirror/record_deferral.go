package mirror

import (
	"cmp"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/advice"
)

// defers reports whether a path is to get, or keep, a deferral.
// One that has ended is not renewed if our copy has moved to meet the change, as after a conflict.
func (r *recorder) defers(p *drift.Path) bool {
	old := p.Recorded()
	switch {
	case r.Kind != "":
		return r.Kind == baseline.Deferred
	case old.Kind != baseline.Deferred:
		return false
	}
	return !isDue(&r.Input, p) || p.Downstream == old.Downstream
}

func (r *recorder) recordDeferral(p *drift.Path) (Step, error) {
	edited, renews := p.Downstream != p.Recorded().Downstream, r.Kind == ""
	if renews && isDue(&r.Input, p) && !r.named[p.Name] {
		return r.passOver(p, "upstream's change is not carried, and none is let go in bulk", advice.SyncOrPassOver(p.Name))
	}
	if edited {
		if err := r.refuseMarkers(p); err != nil {
			return Step{}, err
		}
	}
	if renews && edited {
		return r.recordEditUnderDeferral(p)
	}
	row := r.deferredRow(p)
	if err := r.refuseBadDeferral(p, row); err != nil {
		return Step{}, err
	}
	step := Step{Path: p.Name, Action: UpdateRow, Detail: string(row.Kind)}
	if row.Downstream != p.Downstream && !r.Scope.AllowsEdits() {
		step.Detail += ", but our copy has changed since its row was written, and a deferral does not excuse that"
		step.Open, step.Next = true, advice.RestoreOrName(p.Name)
	}
	step.setRow(row)
	return step, nil
}

// deferredRow puts off upstream's change, and covers no edit of ours that the policy does not allow anyway.
func (r *recorder) deferredRow(p *drift.Path) baseline.Row {
	old := p.Recorded()
	deferral := baseline.Row{Upstream: p.Upstream, Kind: baseline.Deferred, Deferral: baseline.DeferralCells{Until: cmp.Or(r.Until, old.Deferral.Until)}}
	if old.Kind == baseline.Deferred {
		deferral.Reason = old.Reason
	}
	deferral.Reason = r.reasonAfter(deferral.Reason)
	row := deferredLike(deferral, undeferred(old))
	row.Keeps = cmp.Or(r.Keeps, old.Keeps)
	if r.Scope.AllowsEdits() && row.Deferral.Was != baseline.Mirror {
		row.Downstream = p.Downstream
	}
	return row
}

func (r *recorder) refuseBadDeferral(p *drift.Path, row baseline.Row) error {
	switch {
	case row.Deferral.Base == p.Upstream:
		return refuse(p, "the pin has no upstream change to defer", "if upstream has moved, run driftgate refresh first")
	case row.Deferral.Until == "", r.Expired(&row):
		return refuse(p, "a deferral needs an end that has not passed", "add --until YYYY-MM-DD")
	case p.Behind() && r.Kind == "" && !r.givesReason():
		return refuseUnchanged(p)
	}
	return cmp.Or(r.refuseFalsePremise(p, row), r.refuseBare(p, row, true))
}

// recordEditUnderDeferral gives the reason to the row that returns when the deferral ends.
func (r *recorder) recordEditUnderDeferral(p *drift.Path) (Step, error) {
	loss, err := r.lostPatch(p)
	if loss != "" && !r.named[p.Name] {
		return r.passOver(p, loss, advice.RestoreOrName(p.Name))
	}
	old := p.Recorded()
	row, rowErr := r.editedRow(p, undeferred(old))
	step := Step{Path: p.Name, Action: UpdateRow, Detail: string(row.Kind) + ", and still deferred" + replaced(old, row)}
	if loss != "" {
		step.Detail += "; " + loss
	}
	step.setRow(deferredLike(old, row))
	return step, cmp.Or(err, rowErr)
}
