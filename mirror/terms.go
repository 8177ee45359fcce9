package mirror

import (
	"cmp"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/licence"
)

// withNoted returns the move of a pick. Its upstream is the pin, which has none of the earlier picks.
func (m Move) withNoted() (_ Move, err error) {
	if m.History != nil {
		m.Picked, m.Declined, err = m.History.Noted()
	}
	return m, err
}

// Holding returns what an input holds of its upstream, given the pin and the noted commits.
func (m Move) Holding(in drift.Input) licence.Holding {
	holding := licence.Holding{Input: in, Pinned: m.Pinned}
	for _, c := range m.Declined {
		holding.Declined = append(holding.Declined, licence.Commit{Before: c.Before, After: c.After})
	}
	if len(m.Picked) == 0 {
		return holding
	}
	var picks baseline.Reasons
	for record := range in.Baseline.Records() {
		picks = picks.With(record.Why().About(baseline.AboutPick).Without(baseline.Reason.IsByHand)...)
	}
	for _, c := range m.Picked {
		holding.Picked = append(holding.Picked, licence.Commit{Before: c.Before, After: c.After, IsAccepted: picks.HasPick(c.ID)})
	}
	return holding
}

// bringsCode reports whether a step puts upstream's content into a copy, or says that the copy has it.
func (s *Step) bringsCode() bool {
	if s.Writes {
		return s.File.Exists()
	}
	return s.occupied && s.Action != Leave
}

// syncedTerms holds what the steps of a sync or a refresh bring against the terms that we hold.
func (p *planner) syncedTerms(steps []Step) (licence.Findings, error) {
	byPath := map[string]*Step{}
	for i := range steps {
		byPath[steps[i].Path] = &steps[i]
	}
	var arrivals []licence.Arrival
	for i := range p.result.Paths {
		path := &p.result.Paths[i]
		step := byPath[path.Name]
		if step == nil || !step.bringsCode() || !path.HasOriginal() || !path.Upstream.Exists() {
			continue
		}
		a := licence.Arrival{Path: path.Name, Source: path.Source, File: path.Upstream}
		a.Whole = len(step.overruled) > 0 || step.File == path.Expected
		record := p.Baseline.Record(cmp.Or(step.From, step.Path))
		if record.Ours.Exists() {
			a.Held = record.Base
		}
		givesUpDecline := a.Whole && record.Kind != baseline.Mirror
		if a.Held.Blob != a.File.Blob || step.From != "" || givesUpDecline {
			arrivals = append(arrivals, a)
		}
	}
	return p.Holding(p.Input).Sync(p.Upstream, arrivals)
}

// pickedTerms does the same for one commit, whose steps are those of the picker's files.
func (p *picker) pickedTerms(steps []Step) (licence.Findings, error) {
	var arrivals []licence.Arrival
	for i, f := range p.files {
		if to := f.pick.to; to.File.Exists() && steps[i].bringsCode() {
			arrivals = append(arrivals, licence.Arrival{Path: f.Name, Source: to.Source, Held: f.record.Base, File: to.File})
		}
	}
	move := p.Move
	move.Pinned = p.Upstream
	return move.Holding(p.Input).Pick(licence.Commit{Before: p.commit.Before, After: p.commit.After}, p.commit.InPin, arrivals)
}
