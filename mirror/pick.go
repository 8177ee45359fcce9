package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Pick plans how single upstream commits come into the downstream, in the given order. The
// input's upstream must be the pin, which stays. Each file's row gains a reason that names the
// commit, with the given text or else the commit's subject. It stops after a commit that needs a person.
func Pick(in drift.Input, move Move, commits []Commit, reason string) (plan Plan, err error) {
	r, err := newRange(in, move, strings.TrimSpace(reason))
	if err != nil {
		return Plan{}, err
	}
	for i := range commits {
		c := &commits[i]
		p, next, err := r.pick(c)
		if err != nil {
			return Plan{}, err
		}
		plan = plan.then(next)
		r.Picked = append(slices.Clip(r.Picked), *c)
		if len(next.Open()) > 0 {
			if left := len(commits) - i - 1; left > 0 {
				plan.Notes = append(plan.Notes, fmt.Sprintf("The pick stops at %s, with %s to go.", object.Short(c.ID), quote.Count(left, "commit")))
			}
			notes, err := p.prerequisites(next.Open(), commits)
			plan.Notes = append(plan.Notes, notes...)
			return plan, err
		}
		if err := r.apply(&next); err != nil {
			return Plan{}, err
		}
	}
	steps, err := r.generateWithPicks(commits, r.reason)
	return plan.then(NewPlan(r.Baseline, steps)), err
}

// Replay picks commits as [Pick] does, but goes on past a step that needs a person, and leaves that file as it is.
// It returns the steps of each commit, and the downstream after all of them.
func Replay(in drift.Input, commits []Commit) (steps [][]Step, outcome drift.Snapshot, err error) {
	r, err := newRange(in, Move{}, "")
	if err != nil {
		return nil, outcome, err
	}
	for i := range commits {
		_, plan, err := r.pick(&commits[i])
		if err != nil {
			return nil, outcome, err
		}
		for j := range plan.Steps {
			plan.Steps[j].Writes = plan.Steps[j].Writes && !plan.Steps[j].Open
		}
		if err := r.apply(&plan); err != nil {
			return nil, outcome, err
		}
		outputs, err := r.generateWithPicks(commits[i:i+1], "")
		if err != nil {
			return nil, outcome, err
		}
		steps = append(steps, slices.Concat(plan.Steps, outputs))
	}
	return steps, r.Downstream, nil
}

// pickRange is the downstream between one pick and the next.
type pickRange struct {
	planner
	*Chain
	reason string
}

// Chain is what a pick leaves for the next one. The zero Chain is ready for the first.
type Chain struct {
	paths   []drift.Path // As they were before the applied steps.
	applied []Step
}

func newRange(in drift.Input, move Move, reason string) (*pickRange, error) {
	if in.Baseline == nil || in.Commit != in.Baseline.Pin() {
		return nil, errors.New("a commit is picked onto the pin, and no other commit")
	}
	in.All, in.Only, in.AllowEmpty = true, "", true
	in.Downstream.Store = object.Either(in.Downstream.Store, in.Upstream.Store)
	move, err := move.withNoted()
	return &pickRange{planner: planner{Input: in, Move: move}, Chain: cmp.Or(move.Chain, &Chain{}), reason: reason}, err
}

func (r *pickRange) pick(c *Commit) (p *picker, plan Plan, err error) {
	if r.paths, err = comparedAfter(r.Input, r.applied, r.paths); err != nil {
		return nil, plan, err
	}
	p = &picker{planner: planner{Input: r.Pooled(), Move: r.Move, labels: labelsFor(r.Scope, c.ID), isPick: true, picking: c.ID}, commit: c, why: cmp.Or(r.reason, c.Subject)}
	plan, err = p.pick(r.paths)
	return p, plan, err
}

func (r *pickRange) apply(plan *Plan) (err error) {
	r.applied = plan.Steps
	r.Input, err = plan.applied(r.Input)
	return err
}

// comparedAfter turns all the paths of a comparison into those of a plan's outcome. It
// compares only what the steps touch, or a long range of picks would read every file for each commit.
// Without paths, it compares all.
func comparedAfter(outcome drift.Input, steps []Step, paths []drift.Path) ([]drift.Path, error) {
	var touched []string
	for i := range steps {
		for _, edit := range steps[i].Edits() {
			touched = append(touched, edit.Path)
		}
		for _, record := range steps[i].Records {
			touched = append(touched, record.Path)
		}
	}
	slices.Sort(touched)
	touched = slices.Compact(touched)
	const few = 8 // Each comparison of one path goes through all the names of its folders.
	if paths == nil || len(touched) > few {
		result, err := drift.Compare(outcome)
		return result.Paths, err
	}
	for _, outcome.Only = range touched {
		result, err := drift.Compare(outcome)
		if err != nil {
			return nil, err
		}
		start, found := slices.BinarySearchFunc(paths, outcome.Only, func(p drift.Path, name string) int { return strings.Compare(p.Name, name) })
		end := start
		if found {
			end++
		}
		paths = slices.Replace(paths, start, end, result.Paths...)
	}
	return paths, nil
}

// picker carries one commit.
type picker struct {
	planner
	commit *Commit
	why    string
	files  []pickedFile
	notes  []string
}

// pickedFile is one of our files, and what the commit does to it.
type pickedFile struct {
	*file
	pick commitChange
}

// isSwallowed reports whether the commit changes the file, and our transforms make the same of it as before.
func (f pickedFile) isSwallowed() bool {
	return f.change != nil && !f.change.isFormatted && f.pick.from.File != f.pick.to.File && f.change.Before.File == f.change.After.File
}

func (p *picker) pick(paths []drift.Path) (Plan, error) {
	questions, err := p.findFiles(paths)
	if err != nil {
		return Plan{}, err
	}
	steps := make([]Step, len(p.files))
	err = parallel.Each(len(steps), func(i int) error {
		step, err := p.pickFile(p.files[i].file, p.files[i].pick)
		if threeway.IsUnreadable(err) {
			step, err = p.files[i].open(Conflict, cause.Unreadable{Err: err}), nil
		}
		steps[i] = step
		return err
	})
	if err != nil {
		return Plan{}, err
	}
	files := make([]*file, len(p.files))
	for i, f := range p.files {
		files[i] = f.file
	}
	err = p.weigh(files, steps, &Choices{}, func(i int) balance.Change {
		f := p.files[i]
		return balance.Change{Before: p.Upstream.BlobOf(f.Name, f.pick.from.File), After: p.Upstream.BlobOf(f.Name, f.pick.to.File)}
	})
	if err != nil {
		return Plan{}, err
	}
	if !slices.ContainsFunc(p.files, func(f pickedFile) bool { return !f.isSwallowed() }) {
		for i := range steps {
			if !steps[i].Open {
				steps[i] = files[i].open(Leave, cause.PickSwallowed)
			}
		}
	}
	for i := range steps {
		steps[i].PickReason = baseline.Reasons{p.reason()}
	}
	if err := p.leaveOurRenames(paths, steps); err != nil {
		return Plan{}, err
	}
	if err := leaveObstructed(p.Downstream, steps); err != nil {
		return Plan{}, err
	}
	if err := leaveDangling(p.Downstream, steps, nil); err != nil {
		return Plan{}, err
	}
	// When the pick goes on, our copies have the commit, and a person has seen the questions.
	if slices.ContainsFunc(steps, func(step Step) bool { return step.Writes }) {
		steps = append(steps, questions...)
	}
	for i := range steps {
		steps[i].Commit = p.commit.ID
	}
	plan := NewPlan(p.Baseline, steps)
	plan.Notes = p.notes
	if len(plan.Open()) == 0 {
		endDeclines(&plan, p.Baseline, func(note baseline.Declined) bool { return note.Commit == p.commit.ID })
	}
	found, err := p.pickedTerms(steps)
	plan.Relicensed, plan.Notes = found.Changes, append(plan.Notes, found.Notes...)
	return plan, err
}

// endDeclines takes the notes of some declined commits out of a plan's baseline, since they are picked after all.
func endDeclines(plan *Plan, before *baseline.Baseline, isPicked func(baseline.Declined) bool) {
	rows := cmp.Or(plan.Baseline, before)
	if notes := rows.Declined(); slices.ContainsFunc(notes, isPicked) {
		plan.Baseline = rows.WithDeclined(slices.DeleteFunc(notes, isPicked))
	}
}

// pickFile carries the commit's change into one file.
func (p *picker) pickFile(f *file, picked commitChange) (Step, error) {
	switch filled := p.Filled(f.Name, picked.to.File); {
	case filled != nil && filled.IsThere:
		return f.step(UpdateRow, aboutSubmodule(filled)), nil
	case filled != nil:
		return f.open(Leave, aboutSubmodule(filled)), nil
	}
	whole, err := picked.at(&p.Input, f.Name)
	if err != nil {
		return Step{}, err
	}
	change := &incoming{Change: whole}
	if err := p.format(f, change); err != nil {
		return Step{}, err
	}
	f.change = change
	has, err := change.IsIn(p.Ours(f.Name, f.Downstream))
	if err != nil {
		return Step{}, err
	}
	if has {
		return p.alreadyHas(f, change)
	}
	if whole.Before.Exists() && !f.Downstream.Exists() && f.record.IsVacant() {
		return f.open(Conflict, cause.AddedByEarlierCommit), nil
	}
	if p.isBehindRow(f) && !whole.Before.Exists() && !f.Downstream.Exists() {
		// The row went on while we lacked the file, so the later commits are still to come.
		f.record.Base = picked.to.File
	}
	step, err := p.carry(f, change, func(covered drift.Blob) (baseline.Record, error) { return p.recordWith(f, covered.File) })
	if err != nil {
		return Step{}, err
	}
	if step.Action == Conflict && f.record.Why().HasPick(p.commit.ID) && !f.edited() {
		return f.step(UpdateRow, cause.PickResolvedByHand), nil
	}
	return p.vet(f, picked.to.File, step)
}

// alreadyHas names the commit in the row of a file that got its change in another way.
func (p *picker) alreadyHas(f *file, change *incoming) (Step, error) {
	step := f.step(UpdateRow, cause.PickedAlready)
	if change.Before.File == change.After.File || p.isBehindRow(f) {
		return step, nil
	}
	covered, known, err := p.coveredBy(f, change, p.Ours(f.Name, f.Downstream))
	if err != nil || !known {
		return step, err
	}
	record, err := p.recordWith(f, covered.File)
	step.setRecord(record)
	return step, err
}

func (p *picker) reason() baseline.Reason { return baseline.PickReason(p.commit.ID, p.why) }

// isBehindRow reports whether the row accounts for the commit already, so that no later sync will bring it.
func (p *picker) isBehindRow(f *file) bool { return p.commit.InPin && f.record.Base == f.Upstream }

// recordWith returns the record that covers a copy with the commit. Its merge base stays, and so does a deferral.
func (p *picker) recordWith(f *file, covered drift.File) (baseline.Record, error) {
	id, record := p.commit.ID, f.record
	record.Ours = covered
	record.Reasons = record.Why().Without(func(reason baseline.Reason) bool { return reason.IsDeclineOf(id) })
	base, err := p.MergeBase(f.Name, record.Base)
	switch {
	case covered == f.Expected && record.Base != f.Upstream:
		return mirrorRecord(f.Path, f.record), nil // That was all that the row was behind.
	case covered == base.File:
		record.Kind, record.Reasons = baseline.Mirror, nil
		return record, err
	case record.Why().HasPick(id):
	case !p.isBehindRow(f):
		record.Reasons = record.Reasons.With(p.reason())
	case !f.record.Why().HasDecline(id), len(record.Reasons) == 0:
		record.Reasons = record.Reasons.With(baseline.ParseReasons("Restored " + object.Short(id) + ", which the pin is past: " + p.why)...)
	}
	return widened(record), err
}

// prerequisites names, for each conflict, the earlier commits that our copy lacks and that touch the same lines.
func (p *picker) prerequisites(open []Step, picks []Commit) (notes []string, err error) {
	for _, step := range open {
		if step.Action != Conflict || p.History == nil {
			continue
		}
		needed, err := p.History.Prerequisites(step.Path, p.commit, picks)
		if err != nil {
			return nil, err
		}
		if len(needed) == 0 {
			continue
		}
		const most = 5
		var names []string
		if left := len(needed) - most; left > 0 {
			names, needed = append(names, quote.Count(left, "older commit")), needed[left:]
		}
		for i := range needed {
			names = append(names, needed[i].String())
		}
		notes = append(notes, fmt.Sprintf("In %s, %s builds on what our copy lacks: %s. To pick that along, undo this pick with driftgate sync --abort, and name it too.",
			quote.Path(step.Path), object.Short(p.commit.ID), strings.Join(names, ", ")))
	}
	return notes, nil
}
