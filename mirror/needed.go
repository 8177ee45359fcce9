package mirror

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// This file keeps a sync whole: a file that our copies come to need, and that the scope leaves out, is brought or asked about.
//
// The question must outlast the plan, since the next one starts from rows that have advanced and no longer
// shows the need. So the file gets a held row at the place where it would go, also if no map reaches there.

// needed returns what the steps of some files make our copies need.
func (p *planner) needed(files []*file, steps []Step) ([]needs.Need, error) {
	if p.Repeats {
		return nil, nil
	}
	changes := make([]needs.Change, 0, len(files))
	departed := map[string]bool{}
	for i, f := range files {
		departed[f.departedTo] = true
		holdsIt := f.copied().Exists() || steps[i].File.Exists()
		if !f.due || !holdsIt || f.chosen == ourSide {
			continue
		}
		change := needs.Change{Path: f.Name, OldSource: f.from.Source, Source: f.Source, Before: f.record.Base, After: f.Upstream}
		if f.departedTo != "" { // Its code is not lost, so other files that have the same lines are no heirs.
			moved, err := p.Upstream.File(f.departedTo)
			if err != nil {
				return nil, err
			}
			change.Source, change.After = f.departedTo, moved
		}
		changes = append(changes, change)
	}
	return needs.Find(&p.Input, p.Pinned, changes, func(source string) bool { return departed[source] || addedBy(p.Declined, source) })
}

// addedBy reports whether one of some commits adds an upstream file.
func addedBy(commits []Commit, source string) bool {
	return slices.ContainsFunc(commits, func(c Commit) bool {
		before, beforeErr := c.Before.File(source)
		after, afterErr := c.After.File(source)
		return beforeErr == nil && afterErr == nil && !before.Exists() && after.Exists()
	})
}

// bringNeeded returns the needed files that a map has a place for, with their steps, and then the steps of the others.
func (p *planner) bringNeeded(files []*file, steps []Step, choices *Choices) (brought []*file, broughtSteps, unmapped []Step, err error) {
	all, err := p.needed(files, steps)
	if err != nil {
		return nil, nil, nil, err
	}
	unlisted := map[string]*drift.Path{}
	for i := range p.result.Unlisted {
		unlisted[p.result.Unlisted[i].Name] = &p.result.Unlisted[i]
	}
	why := map[*file]needs.Need{}
	for _, need := range p.withoutRow(all, steps) {
		place := unlisted[need.Path]
		if place == nil || place.Source != need.Source {
			unmapped = append(unmapped, unmappedStep(need, choices))
			continue
		}
		f, err := p.fileFor(place, need)
		if err != nil {
			return nil, nil, nil, err
		}
		brought, why[f] = append(brought, f), need
	}
	again, err := p.askAgain(choices)
	if err != nil || len(brought) == 0 {
		return nil, nil, append(unmapped, again...), err
	}

	if err := p.assignCommits(brought); err != nil {
		return nil, nil, nil, err
	}
	if err := p.classify(brought, p.classifyForSync); err != nil {
		return nil, nil, nil, err
	}
	broughtSteps, err = p.steps(brought, func(f *file) (Step, error) {
		step, err := p.syncFile(f, choices)
		switch {
		case step.Open:
			step.setRecord(awaited(why[f]))
		case f.chosen == noSide:
			step.Causes = append([]cause.Cause{cause.Overruled{Cause: cause.Needed{Need: why[f]}}}, step.Causes...)
		}
		return step, err
	})
	p.bringIntoScope(brought)
	return brought, broughtSteps, append(unmapped, again...), err
}

// askAboutNeeded is for a refresh, which writes no file. It asks about the new files that the rows which advance plainly need.
func (p *planner) askAboutNeeded(files []*file, steps []Step) (questions []Step, err error) {
	var advancing []*file
	var theirSteps []Step
	for i, f := range files {
		if !steps[i].Open {
			advancing, theirSteps = append(advancing, f), append(theirSteps, steps[i])
		}
	}
	all, err := p.needed(advancing, theirSteps)
	all = slices.DeleteFunc(all, func(need needs.Need) bool { return !need.IsPlain })
	for _, need := range p.withoutRow(all, steps) {
		step := Step{Path: need.Path, Action: Conflict, Open: true, Causes: []cause.Cause{cause.Needed{Need: need, IsUnmapped: !p.hasPlaceFor(need)}}}
		step.setRecord(awaited(need))
		questions = append(questions, step)
	}
	return questions, err
}

// withoutRow returns the first need for each path that has neither a row nor a step.
func (p *planner) withoutRow(all []needs.Need, steps []Step) []needs.Need {
	taken := map[string]bool{}
	for i := range steps {
		taken[steps[i].Path] = true
	}
	return slices.DeleteFunc(all, func(need needs.Need) bool {
		_, hasRow := p.Baseline.Row(need.Path)
		isTaken := hasRow || taken[need.Path]
		taken[need.Path] = true
		return isTaken
	})
}

func (p *planner) hasPlaceFor(need needs.Need) bool {
	return slices.Contains(p.Scope.Places(need.Source), need.Path)
}

// addNeeded adds to a pick the commit's new files that it needs and only_existing leaves out. It returns a step for each other need.
// Those get no row, since the pin may have no such file.
func (p *picker) addNeeded() (questions []Step, err error) {
	var changes []needs.Change
	for _, f := range p.files {
		changes = append(changes, needs.Change{Path: f.Name, OldSource: f.pick.from.Source, Source: f.pick.to.Source, Before: f.pick.from.File, After: f.pick.to.File})
	}
	in := p.Input
	in.Upstream = p.commit.After
	all, err := needs.Find(&in, p.commit.Before, changes, func(string) bool { return false })
	for _, need := range p.withoutRow(all, nil) {
		if !need.IsPlain || !p.hasPlaceFor(need) {
			questions = append(questions, Step{Path: need.Path, Action: Leave, Open: true, Causes: []cause.Cause{cause.Needed{Need: need, IsUnmapped: !p.hasPlaceFor(need), IsForPick: true}}})
			continue
		}
		addition := commitChange{p.commit, rename.End{Source: need.Source}, rename.End{Source: need.Source, File: need.File}}
		p.files = append(p.files, pickedFile{newFile(&drift.Path{Name: need.Path, Source: need.Source}), addition})
	}
	return questions, err
}

// fileFor returns a file that only_existing leaves out as one that is due.
func (p *planner) fileFor(place *drift.Path, need needs.Need) (*file, error) {
	expected, err := p.Expected(place.Name, place.Upstream)
	place.Expected = expected.File
	f := newFile(place)
	f.due = true
	switch {
	case object.IsUnreadable(err):
		f.state, f.question = undecided, f.unreadable(err)
		return f, nil
	case !need.IsPlain:
		f.ask(Conflict, cause.Needed{Need: need})
	}
	return f, err
}

// bringIntoScope lets the rest of the plan, such as the look at licences, see some files that the comparison left out.
func (p *planner) bringIntoScope(files []*file) {
	paths := slices.Clone(p.result.Paths)
	for _, f := range files {
		paths = append(paths, *f.Path)
	}
	slices.SortFunc(paths, func(a, b drift.Path) int { return strings.Compare(a.Name, b.Name) })
	p.result.Paths = paths
}

// awaited returns the record of a needed file that waits for a person.
func awaited(need needs.Need) baseline.Record {
	record := baseline.NoRecord(need.Path).Held(baseline.HoldNeeded)
	record.Deferred.Upstream = need.File
	return record
}

// isUnmappedNeed reports whether a path is the row of a needed file that no map puts there.
func isUnmappedNeed(path *drift.Path) bool {
	return path.Row != nil && !path.Upstream.Exists() && path.Record().Hold() == baseline.HoldNeeded
}

// unmappedStep asks about a needed file that no map takes. It cannot be written without one, or the gate would not see it.
func unmappedStep(need needs.Need, choices *Choices) Step {
	step := Step{Path: need.Path, Action: Conflict, Open: true, Causes: []cause.Cause{cause.Needed{Need: need, IsUnmapped: true}}}
	step.setRecord(awaited(need))
	switch cmp.Or(choices.at(need.Path), choices.around(need.Path)) {
	case ourSide:
		step.Action, step.Open, step.Causes = UpdateRow, false, []cause.Cause{cause.LeftOut, cause.Overruled{Cause: step.Causes[0]}}
		step.setRecord(baseline.NoRecord(need.Path))
	case theirSide:
		step.WantsMapFrom = need.Source
	case noSide:
	}
	return step
}

// askAgain returns a step for each row that an earlier sync has left for a file outside the maps.
func (p *planner) askAgain(choices *Choices) (steps []Step, err error) {
	for i := range p.result.Paths {
		row := &p.result.Paths[i]
		if !isUnmappedNeed(row) {
			continue
		}
		need, err := p.awaitedAt(row)
		if err != nil {
			return nil, err
		}
		step := unmappedStep(need, choices)
		if _, isMapped := p.CopyOf(need.Source); need.Source == "" || isMapped {
			step = Step{Path: row.Name, Action: UpdateRow, Causes: []cause.Cause{cause.NoLongerAwaited}}
			step.setRecord(baseline.NoRecord(row.Name))
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// awaitedAt finds the upstream file behind such a row, which has only its last name and its content.
// The same content counts most, and then how much of the two paths agrees. The need has no Source if the file is gone.
func (p *planner) awaitedAt(row *drift.Path) (best needs.Need, err error) {
	best.Path = row.Name
	most, wanted := -1, row.Row.Upstream
	files := object.Walk(p.Upstream, "", "", nil)
	for files.Next() {
		source := string(files.Path)
		if path.Base(source) != path.Base(row.Name) {
			continue
		}
		atPin, err := p.Pinned.File(source)
		if err != nil {
			return best, err
		}
		score := sharedEnding(source, row.Name)
		if files.File == wanted || atPin == wanted {
			score += len(row.Name)
		}
		if score > most {
			most, best.Source, best.File = score, source, files.File
		}
	}
	return best, files.Err()
}

func sharedEnding(a, b string) (names int) {
	for ; a != "" && b != "" && path.Base(a) == path.Base(b); names++ {
		a, b = object.Parent(a), object.Parent(b)
	}
	return names
}
