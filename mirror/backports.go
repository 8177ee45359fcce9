package mirror

import (
	"bytes"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file finds the upstream commits that a person has carried into a copy by hand, and verifies those that a person calls picked.
// Either is then a pick like any other, which upstream may rewrite or revert.

// backportsIn returns those of a file's upstream changes that a copy provably has, and an earlier version of it does not.
func backportsIn(in *drift.Input, path string, changes []FileChange, earlier, copied drift.Blob) (found []FileChange, err error) {
	for _, c := range changes {
		if !c.Before.IsRegular() || !c.After.IsRegular() || c.Before.Blob == c.After.Blob {
			continue
		}
		change, err := c.change().at(in, path)
		var has bool
		if err == nil {
			has, err = change.IsIn(copied)
		}
		state := evidence.Present
		if err == nil && has {
			state, err = change.StateIn(earlier)
		}
		if err != nil && !threeway.IsUnreadable(err) {
			return nil, err
		}
		if state.LacksSome() {
			found = append(found, c)
		}
	}
	return found, nil
}

func (c FileChange) change() *commitChange {
	return &commitChange{&Commit{ID: c.ID, Subject: c.Subject}, rename.End{Source: c.Source, File: c.Before}, rename.End{Source: c.Source, File: c.After}}
}

// ahead returns the changes since the pin by their upstream paths, with their content at hand. Only files with at least some changes count.
func ahead(in *drift.Input, history History, sources []string, fewest int) (map[string][]FileChange, error) {
	bySource := map[string][]FileChange{}
	if history == nil || len(sources) == 0 {
		return bySource, nil
	}
	changes, err := history.Ahead(sources)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		bySource[c.Source] = append(bySource[c.Source], c)
	}
	maps.DeleteFunc(bySource, func(_ string, changes []FileChange) bool { return len(changes) < fewest })
	var versions []drift.File
	for _, changes := range bySource {
		for _, c := range changes {
			versions = append(versions, c.Before, c.After)
		}
	}
	return bySource, object.Prefetch(in.Upstream, versions)
}

// assignBackports finds the commits that a copy has without its row's saying so, and that upstream has since undone.
// A merge would take them for edits of ours, and keep them for ever.
func (p *planner) assignBackports(files []*file) error {
	var sources []string
	edited := slices.DeleteFunc(slices.Clone(files), func(f *file) bool {
		return f.isAsMirrored() || f.isDeferred() || f.state == undecided || !f.copied().IsRegular() || !f.record.Base.IsRegular() || !f.Upstream.IsRegular()
	})
	for _, f := range edited {
		sources = append(sources, f.from.Source)
	}
	if p.Commit == p.Baseline.Pin() {
		return nil
	}
	const changeAndRevert = 2
	changes, err := ahead(&p.Input, p.History, sources, changeAndRevert)
	if err != nil {
		return err
	}
	return parallel.Each(len(edited), func(i int) error {
		f := edited[i]
		if changes[f.from.Source] == nil {
			return nil
		}
		whole, err := UpstreamChange(&p.Input, f.from.Name, f.record.Base, f.Path)
		if err != nil {
			return nil //nolint:nilerr // The merge says what cannot be read.
		}
		found, err := backportsIn(&p.Input, f.Name, changes[f.from.Source], whole.Before, p.Ours(f.Name, f.copied()))
		for _, c := range found {
			state, err := p.stateInUpstream(f, *c.change())
			if err != nil {
				return err
			}
			if state.LacksSome() && !slices.Contains(commitIDs(f.picked), c.ID) {
				f.picked, f.due = append(f.picked, *c.change()), true
			}
		}
		return err
	})
}

// noteBackports adds to the reasons of each newly edited copy the commits since the pin that the edit carries.
// Then the gate can tell when upstream reverts one. Where upstream cannot be asked, the next sync finds them.
func (r *recorder) noteBackports(paths []drift.Path, steps []Step) error {
	var sources []string
	var edited []int
	for i := range paths {
		path, records := &paths[i], steps[i].Records
		isNewPatch := len(records) > 0 && records[0].Kind == baseline.Patch && records[0].Deferred == nil && records[0].Ours != path.Record().Ours
		if isNewPatch && path.HasOriginal() && !path.Behind() && path.Downstream.IsRegular() {
			sources, edited = append(sources, path.Source), append(edited, i)
		}
	}
	changes, _ := ahead(&r.Input, r.History, sources, 1)
	for _, i := range edited {
		path, record := &paths[i], &steps[i].Records[0]
		found, err := backportsIn(&r.Input, path.Name, changes[path.Source], r.Ours(path.Name, path.Record().Ours).Old(), r.Ours(path.Name, path.Downstream))
		if err != nil {
			return err
		}
		for _, c := range found {
			if !record.Reasons.HasPick(c.ID) {
				record.Reasons = record.Reasons.With(baseline.PickReason(c.ID, c.Subject))
			}
		}
	}
	return nil
}

// refuseFalsePicks lets a record call a commit picked only if our copy has it.
//
// The resolution of a conflict may have it in other words, which content cannot judge. But one that has no line
// beyond those of our old copy and of the commit has only chosen among them, and must then have chosen all of the commit.
func (r *recorder) refuseFalsePicks(path *drift.Path, next baseline.Record) error {
	if r.History == nil || !path.HasOriginal() {
		return nil
	}
	old := path.Record()
	for _, id := range next.Why().NewSince(old.Why()).Picks() {
		if slices.Contains(old.Why().Picks(), id) {
			continue
		}
		picked, err := r.History.Picked(id, path.Name)
		if err != nil {
			return err
		}
		if picked.ID.IsZero() {
			return refuse(path, cause.LacksPick{Commit: id, IsUnknown: true})
		}
		change, err := picked.change().at(&r.Input, path.Name)
		if err != nil {
			return err
		}
		copied := r.Ours(path.Name, path.Downstream)
		state, err := change.StateIn(copied)
		if err != nil {
			return err
		}
		isTakenOnWord := r.resolves || state != evidence.Absent
		isAdapted := isTakenOnWord && hasOwnLine(copied, r.Ours(path.Name, old.Ours).Old(), change.After)
		if state != evidence.Present && !isAdapted {
			return refuse(path, cause.LacksPick{Commit: id})
		}
	}
	return nil
}

// hasOwnLine reports whether a file has a line that some others do not. Without lines, any other content is its own.
func hasOwnLine(file drift.Blob, others ...drift.Blob) bool {
	texts, _ := object.Texts(append(others, file)...)
	if texts == nil {
		return !slices.ContainsFunc(others, func(other drift.Blob) bool { return other.Blob == file.Blob })
	}
	known := map[string]bool{"": true}
	for _, text := range texts[:len(others)] {
		for line := range bytes.Lines(text) {
			known[string(bytes.TrimSpace(line))] = true
		}
	}
	for line := range bytes.Lines(texts[len(others)]) {
		if !known[string(bytes.TrimSpace(line))] {
			return true
		}
	}
	return false
}
