package mirror

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/transform"
)

// This file puts the steps of a plan on the balance. It only states facts: package balance decides.

// weigh opens each step whose write would lose something of ours, or miss something of upstream's.
// Change returns upstream's raw change to a file. A file for which a person has chosen a side has no finding.
func (p *planner) weigh(files []*file, steps []Step, choices *Choices, change func(i int) balance.Change) error {
	scope := p.OnBalance()
	scope.Files = slices.Grow(scope.Files, len(files))
	index := make(map[string]int, len(files))
	for i, f := range files {
		if f.chosen != theirSide {
			index[f.Name] = i
			scope.Files = append(scope.Files, p.onBalance(f, &steps[i], change(i)))
		}
	}
	if err := p.addSiblings(&scope); err != nil {
		return err
	}
	findings, err := balance.Check(scope)
	if err != nil {
		return err
	}
	causes := map[int][]cause.Cause{}
	for _, finding := range findings {
		if i, isOurs := index[finding.Path]; isOurs && stops(finding.Kind, files[i], &steps[i]) {
			causes[i] = append(causes[i], cause.Unbalanced{Finding: finding, InProposal: steps[i].Proposed})
		}
	}
	for i, why := range causes {
		steps[i], err = p.unbalanced(files[i], steps[i], why, choices)
		if err != nil {
			return err
		}
	}
	return p.weighCommits(files, steps, choices)
}

// addSiblings puts those copies of the siblings on the balance that may have lost lines, and whose originals change.
func (p *planner) addSiblings(scope *balance.Scope) error {
	owners := map[string]*drift.Scope{}
	for _, sibling := range p.Siblings {
		sibling.All, sibling.Only, sibling.AllowEmpty = false, "", true
		result, err := drift.Compare(sibling)
		if err != nil {
			return err
		}
		in := sibling.Pooled()
		for i := range result.Paths {
			path := &result.Paths[i]
			record := path.Record()
			if !path.HasOriginal() || record.Base == path.Upstream || (record.Base == record.Ours && path.Downstream == record.Ours) {
				continue
			}
			ours := in.Ours(path.Name, path.Downstream)
			upstream := balance.Change{Before: in.Upstream.BlobOf(path.Name, record.Base).Old(), After: in.Upstream.BlobOf(path.Name, path.Upstream)}
			scope.Files = append(scope.Files, balance.File{Path: path.Name, Upstream: upstream, Ours: balance.Change{Before: ours, After: ours}, ByHand: true, IsUnwanted: record.IsUnwanted()})
			owners[path.Name] = sibling.Scope
		}
	}
	scope.Rules = func(path string) []transform.Rule { return cmp.Or(owners[path], p.Scope).RulesFor(path) }
	return nil
}

// weighOutputs holds back each generated file that gains lines which we had deleted from a copy.
// That copy waits too, since only its row shows the deletion.
func (p *planner) weighOutputs(files []*file, steps, outputs []Step, choices *Choices) error {
	scope, written := p.OnBalance(), map[string]*Step{}
	for i := range outputs {
		if step := &outputs[i]; step.Writes && choices.at(step.Path) == noSide {
			old := p.Baseline.Record(step.Path)
			ours := balance.Change{Before: p.Ours(step.Path, old.Ours).Old(), After: p.Ours(step.Path, step.File)}
			ours.After.Content = step.Content
			scope.Files, written[step.Path] = append(scope.Files, balance.File{Path: step.Path, Upstream: ours, Ours: ours}), step
		}
	}
	if len(written) == 0 {
		return nil
	}
	for i, f := range files {
		if f.chosen == noSide {
			scope.Files = append(scope.Files, p.onBalance(f, &steps[i], p.sinceBase(files)(i)))
		}
	}
	findings, err := balance.Check(scope)
	for _, finding := range findings {
		if output := written[finding.Path]; output != nil && finding.Kind == balance.Moved {
			why := cause.MovedIntoOutput{From: finding.From, Output: finding.Path, Line: finding.Lines[0]}
			*output = Step{Path: output.Path, Action: Leave, Open: true, Causes: []cause.Cause{why}}
			i := slices.IndexFunc(files, func(f *file) bool { return f.Name == finding.From })
			steps[i] = files[i].open(Leave, why)
		}
	}
	return err
}

// stops reports whether a kind of finding is the step's to answer for.
func stops(kind balance.Kind, f *file, step *Step) bool {
	switch {
	case kind == balance.Swallowed, f.chosen != noSide:
		return false
	case step.Writes, step.Proposed: // A proposal may be our copy as it is.
		return true
	case step.Open:
		return kind == balance.Moved && f.record.Hold() == "" // It waits for another cause, which may end.
	case f.state == equal, len(step.Records) == 0:
		return kind.HidesChange() && step.Action == UpdateRow
	}
	return true
}

func (p *planner) onBalance(f *file, step *Step, upstream balance.Change) balance.File {
	ours := p.Ours(f.Name, f.copied())
	weighed := balance.File{Path: f.Name, Upstream: upstream, Ours: balance.Change{After: ours}, Waits: step.Open && !step.Writes, IsProposal: step.Proposed}
	weighed.IsUnwanted = f.record.IsUnwanted() && !ours.Exists()
	weighed.Ours.Before, weighed.Unexplained = p.withoutWithdrawn(f, ours)
	if step.Writes {
		weighed.Ours.After.File, weighed.Ours.After.Content = step.File, step.Content
	}
	isFormatted := f.change != nil && f.change.isFormatted
	weighed.ByHand = step.Open || !step.Writes || isFormatted || f.chosen == ourSide
	if f.from.Patches() != nil {
		if patched, err := f.derivation.target(p, f); err == nil && patched.Exists() && !patched.IsUnknown() {
			weighed.Patched = &patched
		}
	}
	raw := func(changes []commitChange) (all []balance.Change) {
		for _, c := range changes {
			all = append(all, balance.Change{Before: p.Upstream.BlobOf(f.Name, c.from.File), After: p.Upstream.BlobOf(f.Name, c.to.File)})
		}
		return all
	}
	weighed.Picked, weighed.Declined = raw(f.picked), raw(f.declined)
	return weighed
}

// withoutWithdrawn returns a mirror as today's transforms and patches would have made it, if a commit of ours has those
// that did make it. Whatever they differ in, we have taken back on purpose, unless a rule has only lost sight of its files.
// Any other copy is returned as it is.
func (p *planner) withoutWithdrawn(f *file, ours drift.Blob) (before drift.Blob, isUnexplained bool) {
	if !f.isAsMirrored() || !p.MayDeriveAnew() {
		return ours, false
	}
	today, err := p.Expected(f.from.Name, f.record.Base)
	if today.IsUnknown() {
		today, err = p.Theirs(f.from.Name, f.record.Base)
	}
	if err != nil || today.File == ours.File {
		return ours, false
	}
	if p.Earlier != nil && !p.Scope.HasIdleTransform() {
		for scope := range p.Earlier {
			then := p.Input
			then.Scope = scope
			if made, err := then.Expected(f.from.Name, f.record.Base); err == nil && made.File == ours.File {
				if p.Scope.Patches().HasMislaid(scope.Patches(), scope.DerivationOf(f.from.Name).Patches()) {
					break
				}
				return today, false
			}
		}
	}
	return ours, true
}

// unbalanced returns what becomes of a step with findings.
func (p *planner) unbalanced(f *file, planned Step, why []cause.Cause, choices *Choices) (Step, error) {
	has := func(kinds ...balance.Kind) bool {
		return slices.ContainsFunc(why, func(c cause.Cause) bool {
			found, _ := c.(cause.Unbalanced)
			return slices.Contains(kinds, found.Kind)
		})
	}
	switch chosen := cmp.Or(choices.around(f.Name), choices.around(f.from.Name)); {
	case chosen != noSide:
		// A folder's choice accepts the plan as it is, since what merges cleanly is never given up in bulk.
		var err error
		if chosen == ourSide {
			planned, err = p.choose(f, planned, chosen, choices.Reason)
		}
		for _, c := range why {
			planned.because(cause.Overruled{Cause: c})
		}
		return planned, err
	case planned.Proposed && has(balance.Survived):
		return f.open(Conflict, why...), nil // A proposal is taken unread, so one that is wrong is not made.
	case planned.Open && planned.Writes:
		planned.because(why...) // A person is to look at the file anyway.
		return planned, nil
	}
	step := f.open(Conflict, why...)
	if planned.Open {
		step = planned
		step.because(why...)
	}
	switch {
	case has(balance.Moved):
		// The other file's row moves on, so no later sync could tell.
		step.Records = []baseline.Record{f.record.Held(baseline.HoldMoved)}
	case planned.Writes && planned.File != f.Expected && !f.renamed() && !has(balance.Lost, balance.Restored, balance.RuleStopped):
		// Nothing of ours goes, and the gate stays red, so the merge is there to be mended and recorded.
		step.Writes, step.File, step.Content = true, planned.File, planned.Content
	}
	return step, nil
}
