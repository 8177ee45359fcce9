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
// The same question is asked of a plan's steps, of a pull request, and of the copies as they stand.

// decline is a declined commit, and what it does to the files of our maps.
type decline struct {
	*Commit
	files   []balance.Declined // As they would stand at our paths.
	sources []string           // Upstream's path of each.
}

func readDeclines(in *drift.Input, commits []Commit) ([]decline, error) {
	all := make([]decline, len(commits))
	for i := range commits {
		c := &commits[i]
		all[i].Commit = c
		changes, err := history.Diff(c.Before, c.After)
		if err != nil {
			return nil, fmt.Errorf("reading upstream's %s: %w", object.Short(c.ID), err)
		}
		for _, d := range changes {
			paths := slices.Concat(in.Scope.Places(d.Path), in.Scope.Places(d.OldPath()), c.Copies[d.Path])
			if len(paths) == 0 || d.Before.Blob == d.After.Blob {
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
	standing := p.standingDeclines()
	if len(standing) == 0 {
		return nil
	}
	var copies []balance.Copy
	var positions []int
	for i, f := range files {
		if step := &steps[i]; step.Writes && !step.Open {
			c := balance.Copy{Path: f.Name, From: f.from.Name, Change: balance.Change{Before: p.Ours(f.Name, f.copied()), After: p.Ours(f.Name, step.File)}}
			c.After.Content = step.Content
			copies, positions = append(copies, c), append(positions, i)
		}
	}
	if len(copies) == 0 {
		return nil
	}
	declines, err := readDeclines(&p.Input, standing)
	if err != nil {
		return err
	}
	found, err := findArrivals(&p.Input, declines, copies)
	if err != nil {
		return err
	}
	for _, arrival := range found {
		f, step, id := files[positions[arrival.Copy]], &steps[positions[arrival.Copy]], declines[arrival.Commit].ID
		isSettled := slices.Contains(step.overruled, id) || f.record.Reasons.About(baseline.AboutOverrule).Decide(id)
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

// DeclinedThatArrives returns an open step for each copy that has gained a declined commit since an earlier state, although its row says nothing of that.
func DeclinedThatArrives(in, earlier *drift.Input, declined []Commit) (steps []Step, err error) {
	differences, err := object.DifferencesIn(earlier.Downstream, in.Downstream, nil)
	if err != nil {
		return nil, err
	}
	var copies []balance.Copy
	for _, d := range differences {
		old, record := earlier.Baseline.Record(d.Path), in.Baseline.Record(d.Path)
		// Upstream's deletion takes the row along. If the row stays, or had no original, the deletion is our own.
		weDeleted := !d.After.Exists() && (!record.IsVacant() || !old.Base.Exists())
		isUnlisted := old.IsVacant() && record.IsVacant()
		if !weDeleted && !isUnlisted && in.Scope.DerivationOf(d.Path).HasOriginal() {
			copies = append(copies, balance.Copy{Path: d.Path, Change: balance.Change{Before: earlier.Ours(d.Path, d.Before), After: in.Ours(d.Path, d.After)}})
		}
	}
	declines, err := readDeclines(in, declined)
	if err != nil {
		return nil, err
	}
	found, err := findArrivals(in, declines, copies)
	for _, arrival := range found {
		if path, id := copies[arrival.Copy].Path, declines[arrival.Commit].ID; !in.Baseline.Record(path).Reasons.Decide(id) {
			steps = append(steps, holdsDeclined(path, id))
		}
	}
	return steps, err
}

func holdsDeclined(path string, commit object.ID) Step {
	return Step{Path: path, Action: Leave, Open: true, Causes: []cause.Cause{cause.HoldsDeclined{Commit: commit}}}
}

// DeclinedButHeld returns an open step for each copy that has a declined commit, although its row says nothing of that.
// A merge of our own branches does that, where one has declined the commit and the other has synced.
func DeclinedButHeld(in *drift.Input, declined []Commit) (steps []Step, err error) {
	declines, err := readDeclines(in, declined)
	if err != nil {
		return nil, err
	}
	for _, d := range declines {
		paths, err := d.holders(in)
		if err != nil {
			return nil, err
		}
		for _, path := range slices.Concat(paths, d.heldDeletions(in)) {
			steps = append(steps, holdsDeclined(path, d.ID))
		}
	}
	return steps, nil
}

// holders returns the copies that have gained the commit since upstream's files were as at its parent.
func (d *decline) holders(in *drift.Input) (paths []string, err error) {
	copies, sources, err := d.suspects(in)
	if err != nil {
		return nil, err
	}
	found, err := findArrivals(in, []decline{*d}, copies)
	if err != nil {
		return nil, err
	}
	for _, arrival := range found {
		suspect := copies[arrival.Copy]
		record := in.Baseline.Record(suspect.Path)
		if record.Reasons.Decide(d.ID) {
			continue
		}
		now, err := in.Upstream.File(sources[arrival.Copy])
		if err != nil {
			return nil, err
		}
		// A copy that is older than the commit's parent may seem to have a deletion, by never having had those lines.
		mayBeOlder := !d.InPin || record.Base != now
		if mayBeOlder && arrival.Line == "" {
			continue
		}
		isUpstreams, err := d.cameFromUpstream(in, suspect, record, now)
		if err != nil {
			return nil, err
		}
		if isUpstreams {
			paths = append(paths, suspect.Path)
		}
	}
	return paths, nil
}

// cameFromUpstream tells the commit from a patch of ours that is like it, and from older lines that it brings back.
func (d *decline) cameFromUpstream(in *drift.Input, suspect balance.Copy, record baseline.Record, upstream drift.File) (_ bool, err error) {
	isCopiedByHand := suspect.After.File != record.Ours && suspect.After.File == upstream
	if record.Why().HasPick(d.ID) || isCopiedByHand {
		return true, nil
	}
	if !d.InPin && in.HasCommit != nil {
		if isStillToCome, err := in.HasCommit(d.ID, in.Baseline.Pin().String()); err != nil || isStillToCome {
			return false, err
		}
	}
	if record.Base == record.Ours {
		return true, nil
	}
	suspect.After, err = in.MergeBase(suspect.Path, record.Base)
	if err != nil {
		return true, nil //nolint:nilerr // Nothing speaks for the copy.
	}
	found, err := findArrivals(in, []decline{*d}, []balance.Copy{suspect})
	return len(found) > 0, err
}

// suspects returns our copies of the commit's files, each after upstream's version before the commit, and upstream's paths for them.
// Where upstream no longer has the change in its place, the files that it has added since count too.
func (d *decline) suspects(in *drift.Input) (copies []balance.Copy, sources []string, err error) {
	isListed := map[string]bool{}
	add := func(source string, before drift.Blob, paths []string) error {
		for _, path := range paths {
			if isListed[path] || !in.Baseline.Record(path).Ours.Exists() {
				continue
			}
			held, err := in.Downstream.BlobAt(path)
			if err != nil {
				return err
			}
			if held.Exists() {
				copies, sources = append(copies, balance.Copy{Path: path, Change: balance.Change{Before: before, After: held}}), append(sources, source)
				isListed[path] = true
			}
		}
		return nil
	}
	mayHaveMoved := false
	for i, file := range d.files {
		if err := add(d.sources[i], file.Before, file.Paths); err != nil {
			return nil, nil, err
		}
		isInPlace, err := d.isInPlace(in, i)
		if err != nil {
			return nil, nil, err
		}
		mayHaveMoved = mayHaveMoved || !isInPlace
	}
	if !mayHaveMoved {
		return copies, sources, nil
	}
	since, err := object.DifferencesIn(d.Before, in.Upstream, object.NewPlaces(in.Scope.Originals()).Overlap)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range since {
		if change.Before.Exists() {
			continue
		}
		if err := add(change.Path, drift.Blob{}, in.Scope.Places(change.Path)); err != nil {
			return nil, nil, err
		}
	}
	return copies, sources, nil
}

// isInPlace reports whether upstream's present file has what the commit did to it.
func (d *decline) isInPlace(in *drift.Input, i int) (bool, error) {
	file, err := in.Upstream.File(d.sources[i])
	if err != nil {
		return false, err
	}
	now, err := in.Theirs(d.files[i].Paths[0], file)
	if threeway.IsUnreadable(err) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	state, err := threeway.Change(d.files[i].Change).StateIn(now)
	return state == evidence.Present, err
}

// heldDeletions is for a commit that only deletes files. We held one of them when we declined it, so one must still have a row.
func (d *decline) heldDeletions(in *drift.Input) (paths []string) {
	for _, file := range d.files {
		isListed := slices.ContainsFunc(file.Paths, func(path string) bool { return !in.Baseline.Record(path).IsVacant() })
		if !d.InPin || file.After.Exists() || isListed {
			return nil
		}
		paths = append(paths, file.Paths...)
	}
	return paths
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
