package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Choices settle paths without a merge. Each is a file, or a folder, which
// stands only for its conflicts: what merges cleanly is never given up in bulk.
type Choices struct {
	Ours   []string // Keep our copy, and record that upstream's change was passed over.
	Theirs []string // Take upstream's file, and give our divergence up.
	Reason string   // For the rows of Ours.
}

// side is what a person has chosen for a path.
type side int

const (
	noSide side = iota
	ourSide
	theirSide
)

func (c *Choices) validate() error {
	for _, path := range c.Ours {
		if slices.Contains(c.Theirs, path) {
			return fmt.Errorf("%s is given to both --ours and --theirs; choose one", quote.Path(cmp.Or(path, ".")))
		}
	}
	return nil
}

// at returns the choice that names exactly this file or folder.
func (c *Choices) at(path string) side {
	switch {
	case slices.Contains(c.Ours, path):
		return ourSide
	case slices.Contains(c.Theirs, path):
		return theirSide
	}
	return noSide
}

// sideFor returns the side that overrules a file's step.
func (c *Choices) sideFor(f *file, step Step) side {
	if named := c.byName(f); named != noSide || step.Action != Conflict {
		return named
	}
	return cmp.Or(c.around(f.Name), c.around(f.from.Name))
}

// byName returns the side that was chosen for a file by either of its names, if there is anything to choose.
func (c *Choices) byName(f *file) side {
	chosen := cmp.Or(c.at(f.Name), c.at(f.from.Name))
	switch {
	case f.due, f.record.Base != f.Upstream, f.hasNoTarget:
		return chosen
	case chosen == theirSide && f.Expected != f.Downstream:
		return chosen
	}
	return noSide
}

// around returns the side of the innermost folder that has one.
func (c *Choices) around(path string) side {
	for path != "" {
		path = object.Parent(path)
		if chosen := c.at(path); chosen != noSide {
			return chosen
		}
	}
	return noSide
}

// choose returns the step that takes one side whole, in place of the one that was planned.
func (p *planner) choose(f *file, overruled Step, chosen side, reason string) (Step, error) {
	step, err := f.derivation.choose(p, f, chosen, reason)
	if err != nil {
		return step, err
	}
	f.chosen, step.Disposable = chosen, overruled.File
	if isOurMerge := f.record.Hold() == baseline.HoldOldBranch && !f.edited(); isOurMerge {
		step.Disposable = f.copied()
	}
	if !step.Open {
		step.Sides = overruled.Sides
	}
	if f.state == undecided && !step.Open {
		// A folder's choice may be the first that a person hears of it.
		step.because(cause.Overruled{Cause: f.question.Causes[0]})
		for _, hunk := range f.question.Missing.Hunks {
			if chosen == ourSide && !slices.Contains(step.Missing.Hunks, hunk) {
				step.Missing.Hunks = append(step.Missing.Hunks, hunk)
			}
		}
	}
	return p.vet(f, f.Upstream, step)
}

// takeTheirs gives our divergence up, with the text that its row keeps.
func (p *planner) takeTheirs(f *file, why cause.Cause) (Step, error) {
	f.record.Keeps = ""
	step, err := p.take(f)
	step.Causes = []cause.Cause{why}
	return step, err
}

// keepOurs moves the merge base past upstream's change, and shows what our copy lacks of it.
func (p *planner) keepOurs(f *file, reason string) (Step, error) {
	if marked, err := p.HasNewMarkers(f.Path, f.copied()); err != nil || marked {
		return f.open(Conflict, cause.CommittedMarkers), err
	}
	record := baseline.Record{Base: f.Upstream, Ours: f.copied(), Reasons: baseline.ParseReasons(strings.TrimSpace(reason))}
	if len(record.Reasons) == 0 || slices.Equal(record.Reasons, f.record.Reasons) {
		// A review accepts a dropped change only with a new reason.
		record.Reasons = withoutPicks(f.record.Why(), f.picked).With(baseline.KeptOursReason(p.Scope.Name, p.Commit))
	}
	record.Kind = widestKind(record)
	if f.record.Kind == baseline.Unreviewed && record.Reasons.ExplainNoEdit() {
		record.Kind = baseline.Unreviewed // Nobody has explained how it differed before.
	}
	if record.Ours.Exists() {
		record.Keeps = f.record.Keeps
	}
	step := f.step(UpdateRow, cause.ChoseOurs)
	step.because(replacedReasons(f.record, record)...)
	step.setRecord(record)
	// Writing our own copy again clears the markers of an earlier sync.
	mayHoldMarkers := record.Ours.IsRegular() && !p.Scope.IsFrozen(f.Name)
	step.Writes, step.File = mayHoldMarkers || f.renamed(), record.Ours

	var err error
	step.Missing, err = Lacking(&p.Input, f.from.Name, f.record.Base, f.Path, record.Ours)
	if len(f.picked) > 0 {
		// Where the change cannot be read, the step says so already.
		if change, changeErr := p.incoming(f); changeErr == nil && change.undone != nil {
			step.Missing.Hunks = append(step.Missing.Hunks, change.undone.reversal.Hunks...)
		}
	}
	return step, err
}
