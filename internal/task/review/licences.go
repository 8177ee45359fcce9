package review

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// arrivalsIn returns the upstream files that the change has brought into our copies.
func (r *reviewer) arrivalsIn(now []drift.Path) (arrivals []licence.Arrival) {
	for i := range now {
		p := &now[i]
		record, old := p.Record(), r.earlier(p.Name).Record()
		if !old.Ours.Exists() {
			old.Base = drift.File{}
		}
		if p.HasOriginal() && p.Downstream.Exists() && record.Base.Exists() && record.Base.Blob != old.Base.Blob {
			arrivals = append(arrivals, licence.Arrival{Path: p.Name, Source: p.Source, Held: old.Base, File: record.Base})
		}
	}
	return arrivals
}

// licenceChanges holds what a change has synced and picked against the terms of what the base held.
func licenceChanges(side *workspace.Side, before *drift.Input, arrivals []licence.Arrival) ([]string, error) {
	if before == nil || before.Baseline.TwoColumn() {
		return nil, nil
	}
	picked := newPicks(side.Baseline, before.Baseline)
	if len(arrivals)+len(picked) == 0 && side.Baseline.Pin() == before.Baseline.Pin() {
		return nil, nil
	}
	atBase := *side
	atBase.Input = *before
	atBase.Baseline = before.Baseline.WithDeclined(slices.Concat(before.Baseline.Declined(), side.Baseline.Declined()))
	held, err := commits.Holding(&atBase)
	if err != nil {
		return nil, err
	}
	found, err := held.Sync(side.Upstream, arrivals)
	if err != nil {
		return nil, err
	}
	ids, _, err := commits.ResolvePicks(side, picked)
	if err != nil {
		return nil, err
	}
	picks, err := commits.Load(side, ids)
	if err != nil {
		return nil, err
	}
	sentences := found.Changes
	for _, c := range picks {
		changes, err := object.Differences(c.Before, c.After)
		if err != nil {
			return nil, err
		}
		arrivals = nil
		for _, change := range changes {
			for _, name := range side.CopiesOf(change.Path) {
				if change.After.Exists() && side.Baseline.Record(name).Why().HasPick(c.ID) {
					arrivals = append(arrivals, licence.Arrival{Path: name, Source: change.Path, Held: before.Baseline.Record(name).Base, File: change.After})
				}
			}
		}
		found, err := held.Pick(licence.Commit{Before: c.Before, After: c.After}, c.InPin, arrivals)
		if err != nil {
			return nil, err
		}
		sentences = append(sentences, found.Changes...)
	}
	slices.Sort(sentences)
	return slices.Compact(sentences), nil
}
