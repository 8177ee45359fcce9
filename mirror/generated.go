package mirror

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// generated is the derivation of a generator's output. It has no original, so nothing is
// merged: a plan asks for a run of the generator, unless that would lose or bring in something.
type generated struct{ copied }

// outputsOf returns one generator's files.
func (p *planner) outputsOf(generator *drift.Generator) (outputs []*file) {
	for i := range p.result.Paths {
		if path := &p.result.Paths[i]; path.Derivation == drift.Derivation(generator) {
			f := newFile(path)
			f.due = p.IsDue(path)
			outputs = append(outputs, f)
		}
	}
	return outputs
}

// generate plans a run of each generator whose inputs have changed, or one of whose outputs a person wants anew.
// The files and their steps are the rest of the sync.
func (p *planner) generate(choices *Choices, files []*file, steps []Step) (all []Step, err error) {
	isChosen := func(f *file) bool { return choices.at(f.Name) == theirSide }
	for i := range p.Scope.Generators {
		generator := &p.Scope.Generators[i]
		outputs := p.outputsOf(generator)
		if !slices.ContainsFunc(outputs, func(f *file) bool { return f.due || isChosen(f) }) {
			continue
		}
		declined, err := touching(generator, p.Declined)
		if err != nil {
			return nil, err
		}
		inInputs := cmp.Or(staleInput(generator, files, steps), p.passedOverInput(generator))
		all = append(all, p.run(outputs, func(f *file) (baseline.Record, cause.GeneratorWaits) {
			record := baseline.Record{Base: f.Upstream, Kind: baseline.Generated, Keeps: f.record.Keeps}
			if isChosen(f) {
				return record, cause.GeneratorWaits{}
			}
			record.Reasons = f.record.Reasons.Own()
			return record, cmp.Or(workIn(f), p.commitsAgainst(f, declined), inInputs)
		})...)
	}
	return all, nil
}

// outputsDue lists the outputs that wait for a sync.
func (p *planner) outputsDue() ([]Step, error) {
	steps, err := p.generate(&Choices{}, nil, nil)
	for i := range steps {
		steps[i].Action = Leave
	}
	return steps, err
}

// generateWithPicks plans a run of each generator whose inputs some picked commits change. The merge bases stay.
func (p *planner) generateWithPicks(commits []Commit, reason string) (all []Step, err error) {
	if len(p.Scope.Generators) == 0 {
		return nil, nil
	}
	p.result, err = drift.Compare(p.Input)
	if err != nil {
		return nil, err
	}
	for i := range p.Scope.Generators {
		generator := &p.Scope.Generators[i]
		outputs := p.outputsOf(generator)
		relevant, err := touching(generator, commits)
		if err != nil {
			return nil, err
		}
		var picks baseline.Reasons
		for _, c := range relevant {
			if !c.InPin && slices.ContainsFunc(outputs, func(f *file) bool { return !f.record.Why().HasPick(c.ID) }) {
				picks = picks.With(baseline.PickReason(c.ID, cmp.Or(reason, c.Subject)))
			}
		}
		if len(picks) == 0 {
			continue
		}
		all = append(all, p.run(outputs, func(f *file) (baseline.Record, cause.GeneratorWaits) {
			record := f.record.Undeferred()
			record.Kind, record.Reasons = baseline.Generated, record.Reasons.With(picks...)
			if f.Behind() {
				return record, cause.GeneratorWaits{Obstacle: cause.OutputBehindPin}
			}
			return record, cmp.Or(workIn(f), p.passedOverInput(generator))
		})...)
	}
	return all, nil
}

// run returns the steps of one generator's run, unless one of its outputs has an obstacle: a run writes them all.
// Consider returns an output's record, but for our side of it, and any obstacle.
func (p *planner) run(outputs []*file, consider func(*file) (baseline.Record, cause.GeneratorWaits)) []Step {
	var steps, stops []Step
	for _, f := range outputs {
		record, against := consider(f)
		if p.Scope.IsFrozen(f.Name) {
			against = cause.GeneratorWaits{Obstacle: cause.OutputFrozen}
		}
		switch made, hasRun := p.Outputs[f.Name]; {
		case against.Obstacle != 0:
			stops = append(stops, f.open(Leave, against))
		case !hasRun:
			steps = append(steps, f.open(Generate, cause.NeedsGenerator))
		case made.Failure != nil:
			steps = append(steps, f.open(Leave, cause.GeneratorFailed{Err: made.Failure}))
		default:
			step := f.step(Generate, cause.Generated)
			record.Ours = made.File
			step.write(made.Blob)
			step.setRecord(record)
			steps = append(steps, step)
		}
	}
	if len(stops) > 0 {
		return stops
	}
	return steps
}

// workIn says what of ours a new output would replace.
func workIn(f *file) (against cause.GeneratorWaits) {
	switch {
	case f.isDeferred() && !f.due:
		against.Obstacle = cause.OutputDeferred
	case f.Row == nil, !f.Downstream.Exists():
	case f.edited():
		against.Obstacle = cause.OutputEdited
	case f.record.Kind != baseline.Generated && f.record.Kind != baseline.Mirror:
		against.Obstacle = cause.OutputHasPatch
	}
	return against
}

// commitsAgainst says how upstream's inputs differ from those that a person has chosen.
func (p *planner) commitsAgainst(f *file, declined []Commit) cause.GeneratorWaits {
	if len(declined) > 0 {
		return cause.GeneratorWaits{Obstacle: cause.InputsHaveDeclined, Commit: object.Short(declined[0].ID)}
	}
	for _, pick := range f.record.Reasons.About(baseline.AboutPick) {
		if !slices.ContainsFunc(p.Picked, func(c Commit) bool { return pick.IsPickOf(c.ID) }) {
			return cause.GeneratorWaits{Obstacle: cause.InputsLackPick, Commit: pick.Commit}
		}
	}
	return cause.GeneratorWaits{}
}

// staleInput names an input whose copy the sync leaves without upstream's change. A conflict is none, since a generator waits for it.
func staleInput(generator *drift.Generator, files []*file, steps []Step) (against cause.GeneratorWaits) {
	for i, f := range files {
		isWaiting := f.due || f.isDeferred()
		switch step := &steps[i]; {
		case !generator.Reads(f.Source):
		case isWaiting && step.Action == Leave:
			// The command may read our copy, and nothing would run it again when that catches up.
			return cause.GeneratorWaits{Obstacle: cause.InputWaits, Path: f.Name}
		case !step.Open && !step.Missing.Empty() && f.copied().Exists():
			// It gets upstream's version, and would bring in what we pass over.
			against = cmp.Or(against, cause.GeneratorWaits{Obstacle: cause.InputPassedOver, Path: f.Source})
		}
	}
	return against
}

// passedOverInput names an input whose change an earlier sync has passed over.
func (p *planner) passedOverInput(generator *drift.Generator) cause.GeneratorWaits {
	differs := func(name string) bool {
		record := p.Baseline.Record(name)
		isPlainMirror := record.Kind == baseline.Mirror && record.Deferred == nil && p.Scope.DerivationOf(name).Patches() == nil
		return !isPlainMirror && record.Ours.Exists()
	}
	for _, note := range p.Baseline.Declined() {
		if note.Source != "" && generator.Reads(note.Source) && slices.ContainsFunc(p.Scope.Places(note.Source), differs) {
			return cause.GeneratorWaits{Obstacle: cause.InputPassedOver, Path: note.Source}
		}
	}
	return cause.GeneratorWaits{}
}

// touching returns the commits that change one of a generator's inputs.
func touching(generator *drift.Generator, commits []Commit) (found []Commit, err error) {
	for _, c := range commits {
		changed, err := object.Changed(c.Before, c.After, nil)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(changed, generator.Reads) {
			found = append(found, c)
		}
	}
	return found, nil
}

// record takes a person's word that a file is what its generator makes. An edit is a patch, which no sync writes over.
func (generated) record(r *recorder, path *drift.Path) (Step, error) {
	old := path.Record()
	advances, edited := path.Behind() || old.Deferred != nil, path.Downstream != old.Ours
	record := baseline.Record{Base: path.Upstream, Ours: path.Downstream, Kind: r.Kind, Reasons: r.reasonsAfter(old.Reasons), Keeps: cmp.Or(r.Request.Keeps, old.Keeps)}
	wasGeneratedAgain := advances && edited && !r.givesReason() && !old.Kind.NeedsReason()
	// A reason tells of an edit that was there before the row, which init cannot see.
	staysGenerated := !advances && !edited && old.Kind == baseline.Generated && r.Reason == ""
	switch {
	case !r.named[path.Name]:
		return r.passOver(path, cause.OutputInBulk)
	case advances && !edited && !r.givesReason() && r.Kind != baseline.Generated:
		return Step{}, refuse(path, cause.OutputUnchanged)
	case r.Kind != "":
	case !path.Downstream.Exists():
		record.Kind = baseline.Omitted
	case wasGeneratedAgain, staysGenerated:
		record.Kind = baseline.Generated
	default:
		record.Kind = baseline.Patch
	}
	if record.Kind.NeedsReason() && len(record.Reasons) == 0 {
		return Step{}, refuse(path, cause.OutputNeedsReason)
	}
	return stepRecording(old, record), r.refuseFalsePremise(path, record)
}
