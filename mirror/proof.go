package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// This file proves generated files. One holds nothing of ours if its generator, run again on what
// its row names, gives the same bytes. Until then it may have an edit, or be older than its row says.

// Prover runs a generator on a version of upstream and on the downstream as it is, and returns the outputs by path.
type Prover func(generator *drift.Generator, upstream drift.Snapshot) (map[string]Output, error)

// ProveOutputs plans the proof of each generated file against the input's upstream. One that is not proved waits for a person.
func ProveOutputs(in drift.Input, prove Prover) (Plan, error) {
	if len(in.Scope.Generators) == 0 {
		return Plan{}, nil
	}
	p, err := newPlanner(in, Move{Prove: prove})
	if err != nil {
		return Plan{}, err
	}
	var all []Step
	for i := range p.Scope.Generators {
		outputs, err := p.outputsOf(&p.Scope.Generators[i], nil)
		if err != nil {
			return Plan{}, err
		}
		if err := p.proveOutputs(&p.Scope.Generators[i], outputs); err != nil {
			return Plan{}, err
		}
		for _, o := range outputs {
			if o.doubt != nil {
				o.hold(o.doubt)
			}
			all = append(all, o.stepWithoutRun()...)
		}
	}
	return NewPlan(p.Baseline, all), nil
}

// needsProof reports whether a run would replace a file that only someone's word calls generated.
func (o *output) needsProof() bool {
	switch {
	case o.isChosen, !o.Downstream.Exists():
		return false
	case o.Row == nil:
		return true
	case o.edited(), o.record.Kind != baseline.Generated:
		return false
	case o.isDeferred() && !o.due:
		return false
	}
	return isInDoubt(o.record) || !drift.OutputID(o.record.Base).IsProved()
}

// isInDoubt reports whether an output is held for something that a proof settles.
func isInDoubt(record baseline.Record) bool {
	return record.Hold() != "" && record.Hold() != baseline.HoldReverted
}

// proveOutputs settles what it can of one generator's files. Where upstream's inputs have
// changed, the old ones come first; someone may also have generated from the new ones already.
func (p *planner) proveOutputs(generator *drift.Generator, outputs []*output) error {
	unproved := slices.DeleteFunc(slices.Clone(outputs), func(o *output) bool { return !o.needsProof() })
	if p.Prove == nil || len(unproved) == 0 {
		return nil
	}
	versions := []drift.Snapshot{p.Upstream}
	old, err := p.oldInputs(generator, unproved[0])
	if err != nil {
		return err
	}
	if old.Format != 0 {
		versions = []drift.Snapshot{old, p.Upstream}
	}
	var failure error
	for _, upstream := range versions {
		made, err := p.Prove(generator, upstream)
		if err != nil {
			return err
		}
		unproved = slices.DeleteFunc(unproved, func(o *output) bool {
			failure = made[o.Name].Failure
			if made[o.Name].Blob.Blob != o.Downstream.Blob {
				return false
			}
			o.noteProof()
			return true
		})
		if len(unproved) == 0 {
			return nil
		}
	}
	for _, o := range unproved {
		if failure != nil {
			o.doubt = cause.GeneratorFailed{Err: failure}
		} else {
			o.hold(cause.Held{Hold: baseline.HoldOutput, Path: o.Name})
		}
	}
	return nil
}

// oldInputs returns the version of upstream that an output's row names, or else the pin.
// It is the zero Snapshot if that is gone, or has the inputs of today.
func (p *planner) oldInputs(generator *drift.Generator, o *output) (none drift.Snapshot, err error) {
	hasInputsOf := func(upstream drift.Snapshot, id drift.File) (bool, error) {
		then := p.Input
		then.Upstream = upstream
		found, err := then.OutputID(generator)
		return upstream.Format != 0 && found.HasInputsOf(id), err
	}
	if o.id.HasInputsOf(o.record.Base) {
		return none, nil
	}
	if isPin, err := hasInputsOf(p.Pinned, o.record.Base); err != nil || isPin {
		return p.Pinned, err
	}
	if p.PastInputs != nil && o.record.Base.Exists() {
		past, err := p.PastInputs()
		if err != nil {
			return none, err
		}
		for _, version := range past {
			if isRows, err := hasInputsOf(version, o.record.Base); err != nil || isRows {
				return version, err
			}
		}
	}
	if isToday, err := hasInputsOf(p.Pinned, drift.File(o.id)); err != nil || isToday {
		return none, err
	}
	return p.Pinned, nil
}

// noteProof marks the row's id. That stays the old one where the file is due, so that the row stays behind.
func (o *output) noteProof() {
	o.isProved = true
	if o.Row == nil {
		return
	}
	if isInDoubt(o.record) {
		o.record, o.due = o.record.Undeferred(), o.Behind() || !o.fits(o.record.Undeferred()) || len(o.picked) > 0
	}
	if !o.due {
		o.record.Base = drift.File(o.id)
	}
	o.record.Base = drift.OutputID(o.record.Base).Proved()
}

// hold leaves the file red until a person names it, or a later proof succeeds. One without a row is red anyway.
func (o *output) hold(why cause.Cause) {
	o.doubt = why
	if o.Row != nil {
		o.record = o.record.Held(baseline.HoldOutput)
	}
}
