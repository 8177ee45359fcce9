package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file holds declines by content. A merge leaves a declined commit out where it finds it whole and in its place.
// Whatever gets past that is found here: a copy gains the commit, its telling lines or its deletion.

// decline is a declined commit, and what it does to the files of our maps.
type decline struct {
	*Commit
	files   []balance.Declined // As they would stand at our paths.
	sources []string           // Upstream's path of each.
	inputs  []history.Change   // What it does to the files that generators read.
}

func readDeclines(in *drift.Input, commits []Commit) ([]decline, error) {
	return readDeclinesOf(in, commits, func(*Commit, string) bool { return true })
}

// readDeclinesOf reads only those of upstream's paths for which a commit is declined.
func readDeclinesOf(in *drift.Input, commits []Commit, isDeclined func(c *Commit, source string) bool) ([]decline, error) {
	all := make([]decline, len(commits))
	for i := range commits {
		c := &commits[i]
		all[i].Commit = c
		changes, err := history.Diff(c.Before, c.After)
		if err != nil {
			return nil, fmt.Errorf("reading upstream's %s: %w", object.Short(c.ID), err)
		}
		for _, d := range changes {
			if d.Before.Blob == d.After.Blob || !isDeclined(c, d.Path) {
				continue
			}
			if len(in.Scope.OutputsOf(d.Path)) > 0 {
				all[i].inputs = append(all[i].inputs, d)
			}
			paths := slices.Concat(in.Scope.Places(d.Path), in.Scope.Places(d.OldPath()), c.Copies[d.Path])
			if len(paths) == 0 {
				continue
			}
			change, err := FileChange{Before: d.Before, After: d.After}.change().at(in, paths[0])
			if threeway.IsUnreadable(err) {
				continue
			}
			if err != nil {
				return nil, err
			}
			file := balance.Declined{Change: balance.Change(change), Paths: slices.Compact(slices.Sorted(slices.Values(paths)))}
			all[i].files, all[i].sources = append(all[i].files, file), append(all[i].sources, d.Path)
		}
	}
	return all, nil
}

// findArrivals returns the declined commits that some copies gain, by their lines or else as a whole.
func findArrivals(in *drift.Input, declines []decline, copies []balance.Copy) ([]balance.Arrival, error) {
	index := map[string]int{}
	for i, c := range copies {
		index[c.Path], index[cmp.Or(c.From, c.Path)] = i, i
	}
	others := func(yield func(object.Blob) bool) {
		for record := range in.Baseline.Records() {
			if _, isCopy := index[record.Path]; isCopy {
				continue
			}
			if held, err := in.Downstream.BlobAt(record.Path); err == nil && !yield(held) {
				return
			}
		}
	}
	commits := make([][]balance.Declined, len(declines))
	for i := range declines {
		commits[i] = declines[i].files
	}
	found, err := balance.FindDeclined(commits, copies, others)
	if err != nil {
		return nil, err
	}
	for commit, files := range commits {
		for _, file := range files {
			for _, path := range file.Paths {
				i, isCopy := index[path]
				if !isCopy || slices.ContainsFunc(found, func(a balance.Arrival) bool { return a.Commit == commit && a.Copy == i }) {
					continue
				}
				gains, err := gainsWhole(threeway.Change(file.Change), copies[i].Change)
				if err != nil {
					return nil, err
				}
				if gains {
					found = append(found, balance.Arrival{Commit: commit, Copy: i})
				}
			}
		}
	}
	return found, nil
}

// gainsWhole goes by the place of a change, so it also serves one that has only common lines, or none.
func gainsWhole(declined threeway.Change, copied balance.Change) (bool, error) {
	now, err := declined.StateIn(copied.After)
	if err != nil || now != evidence.Present {
		return false, err
	}
	before, err := declined.StateIn(copied.Before)
	return before.LacksSome(), err
}

// weighCommits has the last word on a plan's steps, for what concerns single commits.
func (p *planner) weighCommits(files []*file, steps []Step, choices *Choices) error {
	err := p.keepDeclinedOut(files, steps, choices)
	holdReverted(files, steps)
	return err
}

// standingDeclines returns the commits that a plan must keep out. A pick ends the decline of its own commit.
func (p *planner) standingDeclines() []Commit {
	return slices.DeleteFunc(slices.Concat(p.Declined, p.DeclinedElsewhere), func(c Commit) bool {
		isNoted := slices.ContainsFunc(p.Baseline.Declined(), func(note baseline.Declined) bool { return note.Commit == c.ID })
		return !isNoted || c.ID == p.picking
	})
}

// keepDeclinedOut holds back each write that brings a declined commit, unless a person has chosen upstream's side.
func (p *planner) keepDeclinedOut(files []*file, steps []Step, choices *Choices) error {
	if len(p.Baseline.Declined()) == 0 {
		return nil
	}
	var copies []balance.Copy
	var positions []int
	var written []*file
	for i, f := range files {
		if step := &steps[i]; step.Writes && !step.Open {
			c := balance.Copy{Path: f.Name, From: f.from.Name, Change: balance.Change{Before: p.Ours(f.Name, f.copied()), After: p.Ours(f.Name, step.File)}}
			c.After.Content = step.Content
			copies, positions = append(copies, c), append(positions, i)
			written = append(written, f)
		}
	}
	if len(copies) == 0 {
		return nil
	}
	declines, err := readDeclines(&p.Input, p.standingDeclines())
	if err != nil {
		return err
	}
	passedOver, err := p.passedOverIn(written)
	if err != nil {
		return err
	}
	declines = append(declines, passedOver...)
	found, err := findArrivals(&p.Input, declines, copies)
	if err != nil {
		return err
	}
	for _, arrival := range found {
		f, step, id := files[positions[arrival.Copy]], &steps[positions[arrival.Copy]], declines[arrival.Commit].ID
		isSettled := slices.Contains(step.overruled, id) || f.record.Reasons.Overrule(id)
		switch chosen := cmp.Or(f.chosen, choices.around(f.Name)); {
		case isSettled, step.Open, f.chosen == ourSide:
		case chosen == theirSide:
			step.overruled = append(step.overruled, id)
			step.because(cause.HasDeclined{Commits: []object.ID{id}})
			if record := &step.Records[0]; record.Ours.Exists() {
				record.Reasons = record.Reasons.With(baseline.OverruleReason(id))
			}
		case chosen == ourSide:
			if *step, err = p.choose(f, *step, chosen, choices.Reason); err != nil {
				return err
			}
		default:
			*step = f.open(Leave, cause.BringsDeclined{Commit: id, Line: arrival.Line})
		}
	}
	return nil
}

// passedOverIn returns the commits that a person has declined for just one file, as far as they concern some files.
// A note keeps the path that its file had then, so one whose path is gone may concern any.
func (p *planner) passedOverIn(files []*file) (declines []decline, err error) {
	sources, noted := map[string]bool{}, map[baseline.Declined]bool{}
	for _, f := range files {
		sources[f.from.Source] = true
	}
	var ids []baseline.ID
	for _, note := range p.Baseline.Declined() {
		if note.Source == "" || note.Commit == p.picking {
			continue
		}
		now, err := p.Upstream.File(note.Source)
		if err != nil {
			return nil, err
		}
		noted[baseline.Declined{Commit: note.Commit, Source: note.Source}] = true
		if mayConcern := sources[note.Source] || !now.Exists(); mayConcern && !slices.Contains(ids, note.Commit) {
			ids = append(ids, note.Commit)
		}
	}
	if len(ids) == 0 || p.History == nil {
		return nil, nil
	}
	commits, err := p.History.Alone(slices.DeleteFunc(ids, p.isOfferedAgain))
	if err != nil {
		return nil, err
	}
	for i := range commits {
		c := &commits[i]
		found, _, err := matchChanges(p.Upstream, c, files)
		if err != nil {
			return nil, err
		}
		c.Copies = map[string][]string{}
		for f, change := range found {
			c.Copies[change.to.Source] = append(c.Copies[change.to.Source], f.Name)
		}
	}
	return readDeclinesOf(&p.Input, commits, func(c *Commit, source string) bool {
		return noted[baseline.Declined{Commit: c.ID, Source: source}] && len(c.Copies[source]) > 0
	})
}

// isOfferedAgain reports whether a commit lies between the pin and the target. If a row once passed it, a person has put the pin back since.
func (p *planner) isOfferedAgain(commit baseline.ID) bool {
	if p.HasCommit == nil {
		return false
	}
	inPin, pinErr := p.HasCommit(p.Baseline.Pin(), commit.String())
	if pinErr != nil || inPin {
		return false
	}
	inTarget, err := p.HasCommit(p.Commit, commit.String())
	return err == nil && inTarget
}

// withHeldDeclined opens a step for each copy that has a declined commit even after some steps.
func (p *planner) withHeldDeclined(steps []Step) ([]Step, error) {
	commits := p.standingDeclines()
	if len(commits) == 0 {
		return steps, nil
	}
	plan := NewPlan(p.Baseline, steps)
	outcome, err := plan.applied(p.Input)
	if err != nil {
		return nil, err
	}
	held, err := DeclinedButHeld(&outcome, commits)
	for _, step := range held {
		switch i := slices.IndexFunc(steps, func(other Step) bool { return other.Path == step.Path }); {
		case i < 0:
			steps = append(steps, step)
		case !steps[i].Open && len(steps[i].overruled) == 0:
			steps[i].Open = true
			steps[i].because(step.Causes...)
		}
	}
	return steps, err
}

// endOverruledDeletions drops the note of a commit whose deletions a person has taken after all. No row is left to say so.
func (p *planner) endOverruledDeletions(plan *Plan) error {
	overruled := slices.DeleteFunc(p.standingDeclines(), func(c Commit) bool {
		return !slices.ContainsFunc(plan.Steps, func(step Step) bool { return slices.Contains(step.overruled, c.ID) })
	})
	declines, err := readDeclines(&p.Input, overruled)
	after := p.Input
	after.Baseline = cmp.Or(plan.Baseline, p.Baseline)
	for _, d := range declines {
		d.InPin = true // As it is once the plan is carried out.
		if len(d.heldDeletions(&after)) > 0 {
			endDeclines(plan, p.Baseline, func(note baseline.Declined) bool { return note.Commit == d.ID })
		}
	}
	return err
}
