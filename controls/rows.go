package controls

import (
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
)

// rowFaults each break one promise of a row whose blobs still fit.
var rowFaults = []fault{
	{name: "lost-keeps", story: "our copy lost the text that its row keeps", ruledOut: twoColumn, victim: (*bench).keeping, plant: loseKeptText},
	{name: "missing-reason", story: "a recorded patch lost its reason", ruledOut: editsAllowed, victim: (*bench).scratchPatch, plant: dropReason},
	{name: "expired-deferral", story: "a deferral ended yesterday", ruledOut: twoColumn, victim: (*bench).deferred, plant: endDeferral},
}

// scratchPatch returns a victim whose copy is upstream's scratch content and scratchPatchText.
// It is made once, because each edit of a snapshot rewrites the folders above it.
func (b *bench) scratchPatch() (*victim, error) {
	if b.patched == nil {
		p := b.heldByBoth()
		if p == nil {
			return nil, b.noVictim()
		}
		made, err := b.scratchVictim(*p, baseline.Patch)
		if err != nil {
			return nil, err
		}
		b.patched = made
	}
	return new(*b.patched), nil
}

// heldByBoth prefers a path that both sides hold, since filling an empty side can give it another owner.
func (b *bench) heldByBoth() (first *drift.Path) {
	for p := range b.candidates {
		if p.Upstream.Exists() && p.Downstream.Exists() {
			return p
		}
		if first == nil {
			first = p
		}
	}
	return first
}

func (b *bench) keeping() (*victim, error) {
	v, err := b.scratchPatch()
	if err == nil {
		v.editRow(func(row *baseline.Row) { row.Keeps = scratchPatchText })
	}
	return v, err
}

// deferred returns a victim on its last green day.
func (b *bench) deferred() (*victim, error) {
	v, err := b.scratchPatch()
	if err == nil {
		v.in.Today = today(v.in).Format(time.DateOnly)
		v.editRow(func(row *baseline.Row) { row.Kind, row.Deferral.Until = baseline.Deferred, v.in.Today })
	}
	return v, err
}

// today returns the input's date. Without one no deferral is green, so any day must stand in.
func today(in drift.Input) time.Time {
	day, err := time.Parse(time.DateOnly, in.Today)
	if err != nil {
		return time.Unix(0, 0).UTC()
	}
	return day
}

// loseKeptText lets the row follow the new copy, so that only the text can give it away.
func loseKeptText(v *victim) (drift.Kind, error) {
	edit := v.in.Downstream.Put(v.Name, v.Downstream.Mode, scratch("a rewrite"))
	v.editRow(func(row *baseline.Row) { row.Downstream = edit.File })
	return drift.PremiseFailed, v.editDownstream(edit)
}

func dropReason(v *victim) (drift.Kind, error) {
	v.editRow(func(row *baseline.Row) { row.Reason = "" })
	return drift.NoReason, nil
}

func endDeferral(v *victim) (drift.Kind, error) {
	yesterday := today(v.in).AddDate(0, 0, -1)
	v.editRow(func(row *baseline.Row) { row.Deferral.Until = yesterday.Format(time.DateOnly) })
	return drift.Expired, nil
}
