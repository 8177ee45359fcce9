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
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file finds the upstream commits that a person has carried into a copy by hand, and verifies those that a person calls picked.
// Either is then a pick like any other, which upstream may rewrite or revert.

// changeAndRevert is the fewest commits to a file among which one is undone.
const changeAndRevert = 2

// backport is an upstream change that a copy seems to have.
type backport struct {
	FileChange
	isProved bool // Otherwise it may stop a command, but is never written down.
}

// backportsIn returns those of a file's upstream changes that a copy has, and an earlier version of it does not.
func backportsIn(in *drift.Input, path string, changes []FileChange, earlier, copied drift.Blob) (found []backport, err error) {
	if !earlier.Exists() {
		return backportedFile(in, path, changes, copied)
	}
	for _, c := range changes {
		if !c.Before.IsRegular() || !c.After.IsRegular() || c.Before.Blob == c.After.Blob {
			continue
		}
		isNew, isProved, err := c.isNewIn(in, path, earlier, copied)
		if err != nil && !threeway.IsUnreadable(err) {
			return nil, err
		}
		if err == nil && isNew {
			found = append(found, backport{c, isProved})
		}
	}
	return found, nil
}

func (c FileChange) isNewIn(in *drift.Input, path string, earlier, copied drift.Blob) (isNew, isProved bool, err error) {
	change, err := c.change().at(in, path)
	if err != nil {
		return false, false, err
	}
	now, err := change.StateIn(copied)
	if err != nil || now == evidence.Absent {
		return false, false, err
	}
	// An editor trims lines too, so that is no sign of a backport.
	if texts, _ := object.Texts(change.Before, change.After); texts != nil && lookalike.HarmlessWhitespace(path, texts[0], texts[1]) {
		return false, false, nil
	}
	// Beside an edit of ours, a change may show only in that our copy plainly lacks its revert.
	if revert, err := change.Reversed().StateIn(copied); err != nil || (now != evidence.Present && revert != evidence.Absent) {
		return false, false, err
	}
	if before, err := change.StateIn(earlier); err != nil || !before.LacksSome() {
		return false, false, err
	}
	isProved, err = change.IsIn(copied)
	return true, isProved, err
}

// backportedFile is for a copy that is new. If it is a version of a file that upstream has added, it has every change up to there.
func backportedFile(in *drift.Input, path string, changes []FileChange, copied drift.Blob) (found []backport, err error) {
	if len(changes) == 0 || changes[0].Before.Exists() {
		return nil, nil
	}
	for _, c := range changes {
		found = append(found, backport{c, true})
		version, err := in.Theirs(path, c.After)
		if err != nil && !threeway.IsUnreadable(err) {
			return nil, err
		}
		if err == nil && version.Blob == copied.Blob {
			return found, nil
		}
	}
	return nil, nil
}

func (c FileChange) change() *commitChange {
	return &commitChange{&Commit{ID: c.ID, Subject: c.Subject}, rename.End{Source: c.Source, File: c.Before}, rename.End{Source: c.Source, File: c.After}}
}

// bySource sorts changes by their upstream paths, with their content at hand. Only files with at least some changes count.
func bySource(in *drift.Input, changes []FileChange, fewest int) (map[string][]FileChange, error) {
	sorted := map[string][]FileChange{}
	for _, c := range changes {
		sorted[c.Source] = append(sorted[c.Source], c)
	}
	maps.DeleteFunc(sorted, func(_ string, changes []FileChange) bool { return len(changes) < fewest })
	var versions []drift.File
	for _, changes := range sorted {
		for _, c := range changes {
			versions = append(versions, c.Before, c.After)
		}
	}
	return sorted, object.Prefetch(in.Upstream, versions)
}

// sinceBases returns upstream's changes to some files since their merge bases, which may be older than the pin.
func (p *planner) sinceBases(files []*file) (changes []FileChange, err error) {
	var sources []string
	older := map[string]drift.File{}
	for _, f := range files {
		sources = append(sources, f.Source)
		if f.renamed() {
			sources = append(sources, f.from.Source)
		}
		if pinned, err := p.Pinned.File(f.from.Source); err == nil && pinned.Exists() && pinned != f.record.Base {
			older[f.from.Source] = f.record.Base
		}
	}
	if len(older) > 0 {
		if changes, err = p.History.Behind(older); err != nil {
			return nil, err
		}
	}
	if len(sources) == 0 || p.Commit == p.Baseline.Pin() {
		return changes, nil
	}
	ahead, err := p.History.Ahead(sources)
	return append(changes, ahead...), err
}

// assignBackports finds the commits that a copy has without its row's saying so, and that upstream has since undone.
// A merge would take them for edits of ours, and keep them for ever. The files gain those whose patch files hold one.
func (p *planner) assignBackports(files []*file) ([]*file, error) {
	if p.History == nil {
		return files, nil
	}
	var patchedOnly []*file
	for i := range p.result.Paths {
		if path := &p.result.Paths[i]; path.Patches() != nil && isAsExpected(path) {
			patchedOnly = append(patchedOnly, newFile(path))
		}
	}
	edited := slices.DeleteFunc(slices.Concat(files, patchedOnly), func(f *file) bool { return !f.mayHoldBackport() })
	all, err := p.sinceBases(edited)
	if err != nil {
		return nil, err
	}
	changes, err := bySource(&p.Input, all, changeAndRevert)
	if err != nil {
		return nil, err
	}
	err = parallel.Each(len(edited), func(i int) error {
		f := edited[i]
		if f.renamed() {
			return p.assignUndone(f, slices.Concat(changes[f.from.Source], changes[f.Source]))
		}
		return p.assignUndone(f, changes[f.Source])
	})
	return append(files, slices.DeleteFunc(patchedOnly, func(f *file) bool { return !f.hasUnnamedPick })...), err
}

func (f *file) mayHoldBackport() bool {
	isPlain := f.isAsMirrored() && f.from.Patches() == nil
	waits := f.isDeferred() && f.record.Hold() != baseline.HoldUndone
	if isPlain || waits || f.state == undecided || !f.copied().IsRegular() {
		return false
	}
	if !f.record.Base.Exists() {
		return !f.Upstream.Exists()
	}
	return f.record.Base.IsRegular() && f.Upstream.IsRegular()
}

// assignUndone makes picks of one file's undone backports. But content cannot tell a backport from a patch of ours that upstream
// took. So where a reason of our own or a patch file may stand for the change, it goes only at a person's word.
func (p *planner) assignUndone(f *file, changes []FileChange) error {
	if len(changes) == 0 {
		return nil
	}
	whole, err := UpstreamChange(&p.Input, f.from.Name, f.record.Base, f.Path)
	if err != nil {
		return nil //nolint:nilerr // The merge says what cannot be read.
	}
	found, err := backportsIn(&p.Input, f.Name, changes, whole.Before, p.Ours(f.Name, f.copied()))
	if err != nil {
		return err
	}
	mayBeOurs := len(f.record.Why().Own()) > 0 || f.from.Patches() != nil || f.edited() || f.isDeferred()
	for _, c := range found {
		change, err := c.change().at(&p.Input, f.Name)
		if err != nil {
			return err
		}
		state, err := change.StateIn(whole.After)
		if err != nil {
			return err
		}
		isUndone := state == evidence.Absent || (c.isProved && state == evidence.Partly)
		if !isUndone || slices.Contains(commitIDs(f.picked), c.ID) || (c.InPin && p.wasSettled(f, change)) {
			continue
		}
		f.due, f.hasUnnamedPick = true, true
		if mayBeOurs || !c.isProved {
			f.ask(Leave, cause.TakenAndUndone{Commit: c.ID, InPatchFile: f.from.Patches() != nil})
			f.question.Missing, err = threeway.OrNote(change.Reversed().Diff())
			return err
		}
		f.picked = append(f.picked, *c.change())
	}
	return nil
}

// wasSettled reports whether the pin has undone a change already, and the row no longer waits for a word on that.
func (p *planner) wasSettled(f *file, change threeway.Change) bool {
	file, _ := p.Pinned.File(f.from.Source) // It has been read before.
	pinned, err := p.Theirs(f.Name, file)
	if err != nil || f.isDeferred() {
		return false
	}
	state, _ := change.StateIn(pinned)
	return state.LacksSome()
}

// holdReverted keeps each open file red whose row would otherwise not show, once the pin is past a revert, that it is behind.
func holdReverted(files []*file, steps []Step) {
	for i, f := range files {
		step := &steps[i]
		isHeld := len(step.Records) > 0 && step.Records[0].Hold() != ""
		hasOtherDoubt := len(step.Records) == 0 && f.record.Hold() != ""
		var hold baseline.Hold
		switch {
		case !step.Open, step.Sides != nil, isHeld, hasOtherDoubt:
			continue
		case f.hasUnnamedPick:
			hold = baseline.HoldUndone
		case len(f.picked) > 0 && f.record.Base == f.Upstream, f.Due == drift.RevertedPick:
			hold = baseline.HoldReverted
		default:
			continue
		}
		step.Records = []baseline.Record{f.record.Held(hold)}
		if step.Writes {
			step.setRecord(step.Records[0]) // The row goes where the file goes.
		}
	}
}

// hasUndonePatch reports whether a held file still has patch files. They may be why it is held, so to equal what they give settles nothing.
func hasUndonePatch(path *drift.Path) bool {
	return path.Record().Hold() == baseline.HoldUndone && path.Patches() != nil
}

// noteBackports adds to the reasons of each newly edited copy the commits since the pin that the edit carries.
// Then the gate can tell when upstream reverts one. Where upstream cannot be asked, the next sync finds them.
func (r *recorder) noteBackports(paths []drift.Path, steps []Step) error {
	var sources []string
	edited := map[int][]string{} // With the sources of each.
	for i := range paths {
		path, records := &paths[i], steps[i].Records
		if len(records) == 0 || !slices.Contains([]baseline.Kind{baseline.Patch, baseline.Local}, records[0].Kind) {
			continue
		}
		isNewEdit := records[0].Deferred == nil && records[0].Ours != path.Record().Ours
		if !isNewEdit || path.Behind() || !path.Downstream.IsRegular() {
			continue
		}
		originals, err := sourcesOf(&r.Input, path)
		if err != nil {
			return err
		}
		edited[i], sources = originals, append(sources, originals...)
	}
	if r.History == nil || len(sources) == 0 {
		return nil
	}
	ahead, _ := r.History.Ahead(sources)
	unreleased, _ := r.History.Unreleased(sources)
	changes, unreadable := bySource(&r.Input, slices.Concat(ahead, unreleased), 1)
	if unreadable != nil {
		return nil //nolint:nilerr // The next sync finds them.
	}
	for i, originals := range edited {
		path, record := &paths[i], &steps[i].Records[0]
		var own []FileChange
		for _, original := range originals {
			own = append(own, changes[original]...)
		}
		found, err := backportsIn(&r.Input, path.Name, own, r.Ours(path.Name, path.Record().Ours).Old(), r.Ours(path.Name, path.Downstream))
		if err != nil {
			return err
		}
		for _, c := range found {
			if c.isProved && !record.Reasons.HasPick(c.ID) {
				record.Reasons = record.Reasons.With(baseline.BackportReason(c.ID, c.Subject))
			}
		}
	}
	return nil
}

// refuseFalsePicks lets a record call a commit picked only if our copy has it.
//
// The resolution of a conflict may have it in other words, which content cannot judge. But one that has no line
// there beyond those of our old copy and of the commit has only chosen among them, and must then have chosen all of the commit.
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
		isAdapted := isTakenOnWord && hasOwnLine(change, r.Ours(path.Name, old.Ours).Old(), copied)
		if state != evidence.Present && !isAdapted {
			return refuse(path, cause.LacksPick{Commit: id})
		}
	}
	return nil
}

// dropLostPicks takes the reason of each picked commit from the rows whose edit takes that commit out.
func (r *recorder) dropLostPicks(paths []drift.Path, steps []Step) error {
	var edited []*file
	stepOf := map[*file]*Step{}
	for i := range paths {
		old, records := paths[i].Record(), steps[i].Records
		if len(records) == 0 || records[0].Ours == old.Ours || !paths[i].HasOriginal() {
			continue
		}
		// A further pick may rewrite the earlier ones.
		if picks := records[0].Why().Picks(); len(picks) > 0 && slices.Equal(picks, old.Why().Picks()) {
			f := newFile(&paths[i])
			edited, stepOf[f] = append(edited, f), &steps[i]
		}
	}
	if r.History == nil || len(edited) == 0 {
		return nil
	}
	picked, _, err := r.History.Noted()
	if err != nil {
		return err
	}
	for i := range picked {
		named := slices.DeleteFunc(slices.Clone(edited), func(f *file) bool { return !f.record.Why().HasPick(picked[i].ID) })
		found, _, err := matchChanges(r.Upstream, &picked[i], named)
		if err != nil {
			return err
		}
		for f, change := range found {
			if err := r.dropIfLost(f, change.seenFrom(f), stepOf[f]); err != nil && !threeway.IsUnreadable(err) {
				return err
			}
		}
	}
	return nil
}

func (r *recorder) dropIfLost(f *file, pick commitChange, step *Step) error {
	change, err := pick.at(&r.Input, f.Name)
	if err != nil {
		return err
	}
	recorded, copied := r.Ours(f.Name, f.record.Ours).Old(), r.Ours(f.Name, f.Downstream)
	before, err := change.StateIn(recorded)
	if err != nil {
		return err
	}
	now, err := change.StateIn(copied)
	if err != nil || now == before || !now.LacksSome() || hasOwnLine(change, recorded, copied) || onlyMovesLines(change, recorded, copied) {
		return err
	}
	record := &step.Records[0]
	record.Reasons = withoutPicks(record.Reasons, []commitChange{pick})
	step.because(cause.NoLongerPicked{Commit: pick.commit.ID})
	return r.refuseWithoutReason(f.Path, *record, false)
}

// onlyMovesLines reports whether a change has a line to know it by, and an edit of a copy adds and deletes no line.
func onlyMovesLines(change threeway.Change, earlier, copied drift.Blob) bool {
	texts, _ := object.Texts(change.Before, change.After, earlier, copied)
	return texts != nil && evidence.Distance(texts[0], texts[1]) > 0 && evidence.Distance(texts[2], texts[3]) == 0
}

// hasOwnLine reports whether a copy has a line that may be a change in other words. Such a line is new to the earlier copy
// and to the change. It stands where the change lies, or else rewords one of its lines. Without lines, any other content will do.
func hasOwnLine(change threeway.Change, earlier, copied drift.Blob) bool {
	texts, _ := object.Texts(change.Before, change.After, earlier, copied)
	var splitter merge.Splitter
	var lines []merge.Text
	for _, text := range texts {
		if split, err := splitter.Split(text); err == nil {
			lines = append(lines, split)
		}
	}
	if texts == nil || len(lines) < len(texts) {
		return copied.Blob != earlier.Blob && copied.Blob != change.After.Blob
	}
	known := map[string]bool{"": true}
	for _, text := range texts[:3] {
		for line := range bytes.Lines(text) {
			known[string(bytes.TrimSpace(line))] = true
		}
	}
	before, after, ours := lines[0], lines[1], lines[3]
	theirEdits := merge.Compare(before.IDs, after.IDs)
	for _, edit := range merge.Compare(before.IDs, ours.IDs) {
		for line := range bytes.Lines(ours.Bytes(edit.New)) {
			standsFor := func(theirs merge.Edit) bool {
				const near = 3
				return max(theirs.Old.Start-edit.Old.End, edit.Old.Start-theirs.Old.End) <= near || rewordsOneOf(after.Bytes(theirs.New), line)
			}
			if !known[string(bytes.TrimSpace(line))] && slices.ContainsFunc(theirEdits, standsFor) {
				return true
			}
		}
	}
	return false
}

// rewordsOneOf reports whether a line has more than half of the words of one of some others.
func rewordsOneOf(lines, line []byte) bool {
	has := wordsOf(line)
	for other := range bytes.Lines(lines) {
		words := wordsOf(other)
		lost := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(has, word) })
		if len(words) > 1 && 2*len(lost) < len(words) {
			return true
		}
	}
	return false
}
