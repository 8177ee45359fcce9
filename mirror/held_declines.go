package mirror

import (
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

// This file finds the declined commits that our copies have got in another way than by a plan: by an edit, or by a merge of our own branches.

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
		if path, id := copies[arrival.Copy].Path, declines[arrival.Commit].ID; !in.Baseline.Record(path).Reasons.Overrule(id) {
			steps = append(steps, holdsDeclined(path, id))
		}
	}
	return steps, err
}

// gainedDeclines returns the commits that a row calls declined, and that our copy has gained since the row was written.
func gainedDeclines(in *drift.Input, path *drift.Path, past History) (ids []baseline.ID, err error) {
	record := path.Record()
	if past == nil || !path.HasOriginal() || path.Downstream == record.Ours || !path.Downstream.Exists() {
		return nil, nil
	}
	for _, note := range in.Baseline.Declined() {
		if note.Source == "" && record.Why().HasDecline(note.Commit) {
			ids = append(ids, note.Commit)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	commits, err := past.Alone(ids)
	if err != nil {
		return nil, err
	}
	declines, err := readDeclines(in, commits)
	if err != nil {
		return nil, err
	}
	edit := balance.Change{Before: in.Ours(path.Name, record.Ours).Old(), After: in.Ours(path.Name, path.Downstream)}
	found, err := findArrivals(in, declines, []balance.Copy{{Path: path.Name, Change: edit}})
	ids = nil
	for _, arrival := range found {
		ids = append(ids, declines[arrival.Commit].ID)
	}
	return ids, err
}

// keepDeclinesTrue lets no new record say that a copy lacks a commit which it has gained.
// A person who resolves a conflict has seen its lines. Anyone else must say that they are wanted.
func (r *recorder) keepDeclinesTrue(path *drift.Path, step Step) (Step, error) {
	if len(step.Records) == 0 || step.Records[0].Ours != path.Downstream {
		return step, nil
	}
	gained, err := gainedDeclines(&r.Input, path, r.History)
	record := &step.Records[0]
	for _, id := range gained {
		isTaken := record.Reasons.Overrule(id)
		if !isTaken && !r.resolves && record.Kind != baseline.Mirror {
			return r.passOver(path, cause.HoldsDeclined{Commit: id})
		}
		record.Reasons = record.Reasons.Without(func(reason baseline.Reason) bool { return reason.IsDeclineOf(id) })
		if !isTaken {
			record.Reasons = record.Reasons.With(baseline.OverruleReason(id))
		}
		step.because(cause.HasDeclined{Commits: []object.ID{id}})
	}
	return step, err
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
		outputs, err := d.holdingOutputs(in)
		if err != nil {
			return nil, err
		}
		for _, path := range slices.Concat(paths, outputs, d.heldDeletions(in)) {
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

// holdingOutputs returns the generated files that have the commit.
func (d *decline) holdingOutputs(in *drift.Input) (paths []string, err error) {
	for _, input := range d.inputs {
		for _, path := range in.Scope.OutputsOf(input.Path) {
			if in.Baseline.Record(path).Reasons.Overrule(d.ID) || slices.Contains(paths, path) {
				continue
			}
			holds, err := d.isInOutput(in, input, path)
			if err != nil {
				return nil, err
			}
			if holds {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// isInOutput reports whether a generated file has the lines that the commit adds to an input, or is proved to be made from an input with its change.
func (d *decline) isInOutput(in *drift.Input, input history.Change, path string) (bool, error) {
	change := balance.Change{Before: d.Before.BlobOf(input.Path, input.Before), After: d.After.BlobOf(input.Path, input.After)}
	held, err := in.Downstream.BlobAt(path)
	if err != nil || !held.Exists() {
		return false, err
	}
	asCopy := decline{Commit: d.Commit, files: []balance.Declined{{Change: change, Paths: []string{path}}}}
	found, err := findArrivals(in, []decline{asCopy}, []balance.Copy{{Path: path, Change: balance.Change{Before: change.Before, After: held}}})
	if err != nil || (len(found) > 0 && found[0].Line != "") {
		return err == nil, err
	}
	id, err := in.OutputID(in.Scope.GeneratorOf(path))
	record := in.Baseline.Record(path)
	isMade := record.Kind == baseline.Generated && drift.OutputID(record.Base).IsProved() && id.HasInputsOf(record.Base)
	if err != nil || !isMade || !d.InPin {
		return false, err
	}
	now, err := in.Upstream.BlobAt(input.Path)
	if err != nil {
		return false, err
	}
	state, err := threeway.Change(change).StateIn(now)
	return state == evidence.Present, err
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
