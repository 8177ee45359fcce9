package mirror

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file is what a sync does about single commits: those that we have picked ahead of the pin, and those that we have declined.

// commitChange is what one commit does to one file.
type commitChange struct {
	commit   *Commit
	from, to rename.End // The same path, unless the commit renames it. One file may be absent.
}

// at returns the change as it would stand at one of our paths.
func (c *commitChange) at(in *drift.Input, path string) (change threeway.Change, err error) {
	change.Before, err = in.Theirs(path, c.from.File)
	if err != nil {
		return change, err
	}
	change.After, err = in.Theirs(path, c.to.File)
	return change, err
}

func commitIDs(changes []commitChange) []baseline.ID {
	ids := make([]baseline.ID, len(changes))
	for i, change := range changes {
		ids[i] = change.commit.ID
	}
	return ids
}

// matchChanges returns what a commit does to each file, and its changes to other files.
//
// Upstream may have had another name for a file then. So a change is matched first by path, then by what
// history says of the commit's paths, and last by content, among the files whose paths did not exist then.
func matchChanges(upstream drift.Snapshot, c *Commit, files []*file) (found map[*file]commitChange, others []commitChange, err error) {
	changes, err := history.Diff(c.Before, c.After)
	if err != nil {
		return nil, nil, fmt.Errorf("reading upstream's %s: %w", object.Short(c.ID), err)
	}
	bySource := map[string][]*file{}
	for _, f := range files {
		bySource[f.Source] = append(bySource[f.Source], f)
		if f.renamed() {
			bySource[f.from.Source] = append(bySource[f.from.Source], f)
		}
	}
	found = map[*file]commitChange{}
	for _, diff := range changes {
		change := commitChange{c, rename.End{Source: diff.OldPath(), File: diff.Before}, rename.End{Source: diff.Path, File: diff.After}}
		holders := slices.Concat(bySource[change.from.Source], bySource[change.to.Source])
		for _, f := range holders {
			found[f] = change
		}
		if len(holders) == 0 {
			others = append(others, change)
		}
	}
	others, err = matchByContent(upstream, c, files, matchByHistory(c, files, others, found), found)
	return found, others, err
}

// matchByHistory gives changes to the files that the commit's Copies name. It returns the changes that are left.
func matchByHistory(c *Commit, files []*file, changes []commitChange, found map[*file]commitChange) []commitChange {
	if len(changes) == 0 || len(c.Copies) == 0 {
		return changes
	}
	byName := map[string]*file{}
	for _, f := range files {
		if _, matched := found[f]; !matched {
			byName[f.Name], byName[f.from.Name] = f, f
		}
	}
	return slices.DeleteFunc(changes, func(change commitChange) (taken bool) {
		for _, name := range c.Copies[change.to.Source] {
			f := byName[name]
			if f == nil {
				continue
			}
			// A file that the commit adds is none that we had before, unless its row is there for our decline.
			if change.from.File.Exists() || f.record.IsVacant() || f.record.Why().HasDecline(c.ID) {
				found[f], taken = change, true
			}
		}
		return taken
	})
}

// matchByContent gives changes to the files whose names upstream did not have at the commit. It returns the changes that are left.
func matchByContent(upstream drift.Snapshot, c *Commit, files []*file, changes []commitChange, found map[*file]commitChange) ([]commitChange, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	var nameless []*file
	for _, f := range files {
		if _, matched := found[f]; matched || !f.record.Base.Exists() {
			continue
		}
		atOldName, err := c.Before.File(f.from.Source)
		if err != nil {
			return nil, err
		}
		atNewName, err := c.Before.File(f.Source)
		if err != nil {
			return nil, err
		}
		if !atOldName.Exists() && !atNewName.Exists() {
			nameless = append(nameless, f)
		}
	}
	befores := make([]rename.End, len(changes))
	for i, change := range changes {
		namesake, err := upstream.File(change.from.Source)
		if err != nil {
			return nil, err
		}
		// A file that still has its own name is no other's, however alike they are.
		if !namesake.Exists() {
			befores[i] = change.from
		}
	}
	pairs, err := rename.Similar(upstream, goneEnds(nameless), befores)
	taken := map[commitChange]bool{}
	for i, j := range pairs {
		found[nameless[i]], taken[changes[j]] = changes[j], true
	}
	return slices.DeleteFunc(changes, func(change commitChange) bool { return taken[change] }), err
}

// assignCommits tells each file of the picked and the declined commits that concern it.
func (p *planner) assignCommits(files []*file) error {
	for i := range p.Picked {
		c := &p.Picked[i]
		named := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.record.Why().HasPick(c.ID) })
		found, _, err := matchChanges(p.Upstream, c, named)
		if err != nil {
			return err
		}
		for _, f := range named {
			change := found[f]
			change.commit = c // Even if it has nothing for this file, its reason must go.
			f.addPicked(change.seenFrom(f))
		}
	}
	for _, f := range files {
		// A row names its picks in the order in which they were applied.
		position := func(change commitChange) int {
			return slices.IndexFunc(f.record.Reasons, func(reason baseline.Reason) bool { return reason.IsPickOf(change.commit.ID) })
		}
		slices.SortStableFunc(f.picked, func(x, y commitChange) int { return position(x) - position(y) })
	}
	for i := range p.Declined {
		if err := p.assignDeclined(&p.Declined[i], true, files); err != nil {
			return err
		}
	}
	for i := range p.DeclinedElsewhere {
		if err := p.assignDeclined(&p.DeclinedElsewhere[i], false, files); err != nil {
			return err
		}
	}
	return nil
}

// addPicked tells a file of a pick that upstream has reached, and may have undone. A deferral covers only those that the pin has.
func (f *file) addPicked(change commitChange) {
	f.picked = append(f.picked, change)
	f.due = f.due || !f.isDeferred() || !change.commit.InPin
}

// seenFrom returns a picked rename as the deletion and the addition that its two rows record.
func (c commitChange) seenFrom(f *file) commitChange {
	switch {
	case c.from.Source == c.to.Source:
	case f.from.Source == c.from.Source && !f.record.Ours.Exists() && !f.renamed():
		c.to.File = drift.File{}
	case f.from.Source == c.to.Source && !f.record.Base.Exists():
		c.from.File = drift.File{}
	}
	return c
}

// assignDeclined gives a declined commit to the files whose incoming change has it. That goes by content, so it
// holds for the same change under another id too. Only a commit that lies between the two pins counts unread.
func (p *planner) assignDeclined(c *Commit, isReached bool, files []*file) error {
	changing := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.record.Base == f.Upstream && len(f.picked) == 0 })
	if len(changing) == 0 {
		return nil
	}
	found, _, err := matchChanges(p.Upstream, c, changing)
	if err != nil {
		return err
	}
	for f, declined := range found {
		if declined.from.File == declined.to.File {
			continue // Our names follow upstream's, or no later fix would find the file.
		}
		comesIn := isReached && !c.InPin
		if !comesIn {
			comesIn, err = p.comesIn(f, declined, isReached)
		}
		if err != nil {
			return err
		}
		if comesIn {
			f.declined = append(f.declined, declined)
		}
	}
	return nil
}

// comesIn reports whether a file's merge base lacks a declined change, and upstream's new file has it.
func (p *planner) comesIn(f *file, declined commitChange, isReached bool) (bool, error) {
	atPin, err := p.Pinned.File(f.from.Source)
	if err != nil {
		return false, err
	}
	// A row that the pin has left behind may have the commit still to come, although later ones have reworked it.
	// One that names the commit has been rewound, or is past it.
	lags := isReached && atPin != f.record.Base && !f.record.Why().HasDecline(declined.commit.ID)
	var inBase, inNew evidence.State
	change, err := declined.at(&p.Input, f.Name)
	var whole threeway.Change
	if err == nil {
		whole, err = UpstreamChange(&p.Input, f.Name, f.record.Base, f.Path)
	}
	if err == nil {
		inBase, err = change.StateIn(whole.Before)
	}
	if err == nil {
		inNew, err = change.StateIn(whole.After)
	}
	if threeway.IsUnreadable(err) {
		return lags, nil // The merge will say so.
	}
	if lags {
		return inBase != evidence.Present, err
	}
	return inBase.LacksSome() && inNew == evidence.Present, err
}

// incoming returns upstream's change since the file's merge base, without what we have picked from it or declined.
//
// A pick moves the start of the change forwards, so that upstream may since have rewritten or reverted it.
// A decline is taken out of the end of the change, the latest first, by merging its reverse.
func (p *planner) incoming(f *file) (*incoming, error) {
	if f.change != nil {
		return f.change, nil
	}
	whole, err := UpstreamChange(&p.Input, f.from.Name, f.record.Base, f.Path)
	if err != nil {
		return nil, err
	}
	change := &incoming{Change: whole}
	change.Before, err = p.withPicks(f, whole.Before)
	if err == nil && change.Before.File == whole.Before.File {
		change.undone, err = p.findUndonePick(f, whole.After)
	}
	for i := len(f.declined) - 1; i >= 0 && err == nil && change.entangledWith == nil; i-- {
		err = p.leaveOut(change, f, f.declined[i])
	}
	if err == nil && change.entangledWith == nil {
		err = p.format(f, change)
	}
	if err != nil {
		return nil, err
	}
	f.change = change
	return change, nil
}

// withPicks moves a merge base past the picked commits. It does so only if our
// copy provably has them: the merge would take their absence for an edit of ours.
func (p *planner) withPicks(f *file, base drift.Blob) (drift.Blob, error) {
	if len(f.picked) == 0 {
		return base, nil
	}
	all := threeway.Change{Before: base, After: base}
	for _, pick := range f.picked {
		change, err := pick.at(&p.Input, f.from.Name)
		if err != nil {
			return base, err
		}
		result, err := change.Merge(all.After, threeway.Options{})
		if err != nil || !result.IsClean() {
			return base, err
		}
		all.After = result.Blob
	}
	copies := []drift.Blob{p.Ours(f.Name, f.copied())}
	if f.edited() {
		copies = append(copies, p.recordedCopy(f))
	}
	for _, copied := range copies {
		has := all.After.Exists() == copied.Exists() // Any copy of an added file has its addition.
		if base.Exists() {
			missing, err := threeway.OrNote(all.Lacking(copied))
			if err != nil {
				return base, err
			}
			has = missing.Empty()
		}
		if !has {
			return base, nil
		}
	}
	return all.After, nil
}

// undonePick is a picked commit that upstream has since undone.
type undonePick struct {
	commit   *Commit
	reversal threeway.Delta
}

// findUndonePick serves where the merge base cannot move past the picks. A merge would take
// them for edits of ours, and so keep one for ever that upstream has reverted.
func (p *planner) findUndonePick(f *file, upstream drift.Blob) (undone *undonePick, err error) {
	for _, pick := range f.picked {
		change, err := pick.at(&p.Input, f.from.Name)
		if err != nil {
			return nil, err
		}
		if !change.Before.IsRegular() || !change.After.IsRegular() || !upstream.IsRegular() || !f.copied().IsRegular() {
			continue
		}
		theirs, err := change.StateIn(upstream)
		if err != nil {
			return nil, err
		}
		ours, err := change.StateIn(p.Ours(f.Name, f.copied()))
		if err != nil {
			return nil, err
		}
		if theirs.LacksSome() && ours != evidence.Absent {
			reversal, err := change.Reversed().Diff()
			return &undonePick{pick.commit, reversal}, err
		}
	}
	return undone, nil
}

// leaveOut takes a declined commit out of upstream's new file.
func (p *planner) leaveOut(change *incoming, f *file, declined commitChange) error {
	unwanted, err := declined.at(&p.Input, f.Name)
	if err != nil {
		return err
	}
	if unwanted.After.Exists() && !change.After.Exists() {
		return nil // A later commit has deleted the file, with that change.
	}
	// What came after the commit is merged into the file as it was before.
	later := threeway.Change{Before: unwanted.After, After: change.After}
	result, err := later.Merge(unwanted.Before, p.markersFor(f, false))
	if err != nil {
		return err
	}
	if !result.IsClean() {
		change.entangledWith, change.unmarked, change.conflicts = declined.commit, change.After, result.Conflicts
	}
	if result.Refusal == 0 {
		change.After = result.Blob
	}
	return nil
}

// showDeclined names the declined commits that a copy has after all, since it becomes upstream's file.
// Only a person who chooses a side overrules a decline.
func (p *planner) showDeclined(f *file, step *Step) error {
	copied := f.copied()
	if step.Writes {
		copied = step.File
	}
	if len(f.declined) == 0 || step.Open || len(step.Records) == 0 || copied != f.Expected {
		return nil
	}
	for _, declined := range f.declined {
		state, err := p.stateInUpstream(f, declined)
		if err != nil && !threeway.IsUnreadable(err) { // That must not keep a side from being chosen.
			return err
		}
		if state == evidence.Present && f.chosen == noSide && !step.Writes {
			*step = holdsDeclined(f.Name, declined.commit.ID)
			return nil
		}
		if state != evidence.Absent {
			step.overruled = append(step.overruled, declined.commit.ID)
		}
	}
	for _, id := range step.overruled {
		if record := &step.Records[0]; record.Kind == baseline.Mirror {
			record.Reasons = record.Reasons.With(baseline.OverruleReason(id))
		}
	}
	if len(step.overruled) > 0 {
		step.because(cause.HasDeclined{Commits: step.overruled})
	}
	return nil
}

func (p *planner) stateInUpstream(f *file, c commitChange) (evidence.State, error) {
	upstream, err := p.Theirs(f.Name, f.Upstream)
	if err != nil {
		return evidence.Unclear, err
	}
	change, err := c.at(&p.Input, f.Name)
	if err != nil {
		return evidence.Unclear, err
	}
	return change.StateIn(upstream)
}

func withoutPicks(reasons baseline.Reasons, picks []commitChange) baseline.Reasons {
	return reasons.Without(func(reason baseline.Reason) bool { return slices.ContainsFunc(commitIDs(picks), reason.IsPickOf) })
}

// withCommitReasons takes the reasons of picked commits from an advanced record, and gives it those of the declined ones.
func (p *planner) withCommitReasons(f *file, record baseline.Record, covered drift.Blob) (baseline.Record, error) {
	record.Reasons = withoutPicks(f.record.Why(), f.picked)
	for _, note := range p.Baseline.Declined() {
		if note.Source == "" && slices.Contains(commitIDs(f.declined), note.Commit) {
			record.Reasons = record.Reasons.With(baseline.DeclineReason(note.Commit, note.Reason))
		}
	}
	record = widened(record)
	switch {
	case record.Kind != baseline.Patch, len(record.Reasons.OfCommits()) > 0:
		return record, nil
	case len(record.Reasons) == 0 && p.Scope.AllowsEdits():
		return mirrorRecord(f.Path, record), nil
	}
	// The row gets back the narrower kind that a pick took from it.
	upstream, err := p.Theirs(f.Name, f.Upstream)
	if err != nil {
		return record, err
	}
	texts, err := object.Texts(upstream, covered)
	switch {
	case texts == nil, !covered.IsRegular(), upstream.Mode != covered.Mode:
	case lookalike.HarmlessWhitespace(f.Name, texts[0], texts[1]):
		record.Kind = baseline.Whitespace
	case lookalike.HeaderOnly(f.Name, texts[0], texts[1]):
		record.Kind = baseline.Header
	}
	return record, err
}
