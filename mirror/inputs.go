package mirror

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/lookalike"
)

// This file says what in a generator's inputs must keep it from running. A sync and a pick ask the same questions.

// againstPicks says why the pin's inputs, with some commits, must not be generated from.
func (p *planner) againstPicks(generator *drift.Generator, picks []Commit) (cause.GeneratorWaits, error) {
	for i := range picks {
		c := &picks[i]
		moved, err := p.movedInput(generator, c.Before, c.After)
		if err != nil {
			return cause.GeneratorWaits{}, err
		}
		if moved != nil && !c.InPin {
			return cause.GeneratorWaits{Obstacle: cause.PickMovesInput, Path: moved.From, Commit: object.Short(c.ID)}, nil
		}
	}
	declined, err := p.declinedInInputs(generator, func(c *Commit) bool { return c.InPin }, picks)
	return cmp.Or(p.passedOverInput(generator), declined), err
}

// declinedInInputs names a declined commit that upstream's inputs have, or gain by some picks.
// One that is not in upstream's history may have come under another id, so it is looked for by content, as in a copy.
func (p *planner) declinedInInputs(generator *drift.Generator, isReached func(*Commit) bool, picks []Commit) (none cause.GeneratorWaits, err error) {
	declined, err := touching(generator, p.standingDeclines())
	if err != nil {
		return none, err
	}
	for i := range declined {
		c := &declined[i]
		has := isReached(c)
		if !has {
			if has, err = p.hasRelanded(generator, c, picks); err != nil {
				return none, err
			}
		}
		if has {
			return cause.GeneratorWaits{Obstacle: cause.InputsHaveDeclined, Commit: object.Short(c.ID)}, nil
		}
	}
	return none, nil
}

// hasRelanded reports whether the inputs have gained a declined commit's change since its parent, or gain it by some picks.
func (p *planner) hasRelanded(generator *drift.Generator, declined *Commit, picks []Commit) (bool, error) {
	own, err := changedInputs(generator, declined)
	if err != nil {
		return false, err
	}
	wanted := decline{Commit: declined}
	for _, input := range own {
		wanted.files = append(wanted.files, balance.Declined{Change: input.Change, Paths: []string{input.Path}})
	}
	// An upstream that the commit is still to follow may seem to have it, by lacking the lines that it deletes.
	isStillToCome := false
	if p.HasCommit != nil {
		if isStillToCome, err = p.HasCommit(declined.ID, p.Commit.String()); err != nil {
			return false, err
		}
	}
	if !isStillToCome {
		picks = append(slices.Clip(picks), Commit{Before: declined.Before, After: p.Upstream})
	}
	for i := range picks {
		inputs, err := changedInputs(generator, &picks[i])
		if err != nil {
			return false, err
		}
		if found, err := findArrivals(&p.Input, []decline{wanted}, inputs); err != nil || len(found) > 0 {
			return len(found) > 0, err
		}
	}
	return false, nil
}

// changedInputs returns what a commit does to a generator's inputs, under upstream's paths.
func changedInputs(generator *drift.Generator, c *Commit) (inputs []balance.Copy, err error) {
	differences, err := object.Differences(c.Before, c.After)
	if err != nil {
		return nil, err
	}
	var files []drift.File
	for _, d := range differences {
		if generator.Reads(d.Path) {
			change := balance.Change{Before: c.Before.BlobOf(d.Path, d.Before), After: c.After.BlobOf(d.Path, d.After)}
			inputs, files = append(inputs, balance.Copy{Path: d.Path, Change: change}), append(files, d.Before, d.After)
		}
	}
	return inputs, object.Prefetch(c.After, files)
}

func hasCommit(commits []Commit, id object.ID) bool {
	return slices.ContainsFunc(commits, func(c Commit) bool { return c.ID == id })
}

// lackedPick names a commit that an output has, and that upstream's inputs are still to get.
func (p *planner) lackedPick(f *file) cause.GeneratorWaits {
	for _, pick := range f.record.Reasons.About(baseline.AboutPick) {
		if !slices.ContainsFunc(p.Picked, func(c Commit) bool { return pick.IsPickOf(c.ID) }) {
			return cause.GeneratorWaits{Obstacle: cause.InputsLackPick, Commit: pick.Commit}
		}
	}
	return cause.GeneratorWaits{}
}

// movedSinceRows is movedInput for a sync, from the inputs that the rows name.
func (p *planner) movedSinceRows(generator *drift.Generator, outputs []*output) (*cause.InputMoved, error) {
	due := slices.IndexFunc(outputs, func(o *output) bool { return o.due })
	if due < 0 {
		return nil, nil //nolint:nilnil // No cause is no error.
	}
	old, err := p.oldInputs(generator, outputs[due])
	if err != nil || old.Format == 0 {
		return nil, err
	}
	return p.movedInput(generator, old, p.Upstream)
}

// movedInput names an input that upstream has moved out of the generator's globs. A run would just leave it out.
func (p *planner) movedInput(generator *drift.Generator, old, now drift.Snapshot) (*cause.InputMoved, error) {
	differences, err := object.Differences(old, now)
	if err != nil {
		return nil, err
	}
	var gone, changed, within, outside []rename.End
	for _, d := range differences {
		switch isInput := generator.Reads(d.Path); {
		case !d.After.Exists() && isInput:
			gone = append(gone, rename.End{Source: d.Path, File: d.Before})
		case d.Before.Exists() && isInput:
			changed = append(changed, rename.End{Source: d.Path, File: d.Before})
		case d.Before.Exists():
		case isInput:
			within = append(within, rename.End{Source: d.Path, File: d.After})
		case !p.IsOwnCopy(d.Path):
			outside = append(outside, rename.End{Source: d.Path, File: d.After})
		}
	}
	if len(outside) == 0 {
		return nil, nil //nolint:nilnil // No cause is no error.
	}
	arrived := slices.Concat(within, rename.Plausible(gone, outside))
	now.Store = object.Either(now.Store, old.Store)
	pairs, err := rename.Similar(now, gone, arrived)
	if err != nil {
		return nil, err
	}
	for i, from := range gone {
		if to, isPaired := pairs[i]; isPaired && to >= len(within) {
			return &cause.InputMoved{From: from.Source, To: arrived[to].Source}, nil
		}
	}
	return splitInput(now, slices.Concat(gone, changed), within, outside)
}

// splitInput names an input of whose old lines a new file outside the globs consists, and which the inputs have lost.
func splitInput(now drift.Snapshot, old, within, outside []rename.End) (*cause.InputMoved, error) {
	outside = rename.Plausible(old, outside)
	wholes, err := rename.Parts(now, old, outside)
	if err != nil || len(wholes) == 0 {
		return nil, err
	}
	var kept []byte
	for _, input := range slices.Concat(old, within) {
		file, err := now.BlobAt(input.Source)
		if err != nil {
			return nil, err
		}
		text, _ := file.Text() // What cannot be read keeps no line.
		kept = append(append(kept, text...), '\n')
	}
	for _, j := range slices.Sorted(maps.Keys(wholes)) {
		text, _ := now.BlobOf(outside[j].Source, outside[j].File).Text() // It has just been read.
		if !rename.HasMost(kept, rename.LongLines(lookalike.Body(outside[j].Source, text))) {
			return &cause.InputMoved{From: old[wholes[j]].Source, To: outside[j].Source}, nil
		}
	}
	return nil, nil //nolint:nilnil // No cause is no error.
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
