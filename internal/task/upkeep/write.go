package upkeep

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// write notes the sync in the journal, and then changes the files, the index and the baselines in one transaction.
// Planned is the tree that the gate judged. Prepare is nil unless git commit is to follow. It runs while the files are renamed, which leaves a core idle.
func (j *job) write(d *draft, transaction *worktree.Transaction, planned drift.Snapshot, prepare func()) error {
	var background sync.WaitGroup
	defer background.Wait()
	batch := worktree.Batch{Source: planned.Store, CommitFollows: prepare != nil}
	if batch.CommitFollows {
		batch.OnPublish = func() { background.Go(prepare) }
	}
	for _, u := range j.result.Upstreams {
		files := task.BaselineFile(u.Side, &u.Plan)
		batch.Baselines = append(batch.Baselines, files...)
		batch.Copies = append(batch.Copies, u.Baseline)
		if err := j.storeRecorded(u, planned); err != nil {
			return err
		}
		if err := j.note(u, files); err != nil {
			return err
		}
	}
	if err := transaction.Write(batch); err != nil {
		return err
	}
	j.result.Written = len(d.changes)+len(batch.Baselines) > 0
	j.offerToRerere(d)
	return nil
}

// storeRecorded keeps the copies that rows name and no file holds, so that record can see whether their patch is lost.
func (j *job) storeRecorded(u *Upstream, planned drift.Snapshot) error {
	var copies []object.Edit
	for i := range u.Plan.Steps {
		if step := &u.Plan.Steps[i]; step.Recorded.Exists() {
			copies = append(copies, step.Recorded.Edit(step.Path))
		}
	}
	if len(copies) == 0 {
		return nil
	}
	holding, err := planned.With(copies...)
	if err != nil {
		return err
	}
	return j.w.Repo.StoreBlobs(holding.Store, copies)
}

// note gives the journal what --continue and --abort need. Baselines holds the upstream's new one, if it gets one.
func (j *job) note(u *Upstream, baselines []worktree.File) error {
	if len(baselines) == 0 && !u.writesFiles() {
		return nil
	}
	round := worktree.Round{Changes: changesOf(&u.Plan), Renames: map[string]string{}, Conflicts: map[string]*worktree.Conflict{}}
	for _, file := range baselines {
		round.Baseline = file.Content
	}
	rows := cmp.Or(u.Plan.Baseline, u.Baseline)
	for i := range u.Plan.Steps {
		step := &u.Plan.Steps[i]
		if step.Writes && step.From != "" {
			round.Renames[step.Path] = step.From
		}
		if step.Action != mirror.Conflict {
			continue
		}
		conflict := &worktree.Conflict{Against: step.Against, Row: rows.Record(step.Path).Row(), Reason: step.PickReason.String(), Pin: u.Baseline.Pin()}
		if step.Proposed {
			conflict.Proposal = step.File
		}
		if sides := step.Sides; sides != nil {
			conflict.Ours, conflict.Stages = sides.Ours.File, git.Stages{sides.Base.File, sides.Ours.File, sides.Theirs.File}
		}
		round.Conflicts[step.Path] = conflict
	}
	command := worktree.Command{Commit: j.Commit, AcceptLicence: j.AcceptLicence, Continued: j.continues, Location: locationOf(&j.Workspace), Ref: u.Ref}
	command.NamesRef = j.Workspace.Ref != "" || u.pending.Command().NamesRef
	if j.pick != nil {
		command.Reason, command.AsOne = j.pick.reason, len(j.pick.commits) > 1
		if j.pick.isSeries {
			command.AsOne, command.Series = false, len(j.pick.commits)
		}
		for _, id := range commits.IDs(slices.Concat(j.pick.commits, j.pick.later)) {
			command.Picks = append(command.Picks, id.String())
		}
	}
	places := slices.Concat(u.Scope.Copies(), u.Scope.Patches().OwnFiles())
	if u.concerns(drift.ConfigFile) {
		places = append(places, drift.ConfigFile)
	}
	return u.pending.NoteSync(command, places, round)
}

// locationOf returns --upstream so that it means the same in any directory. A password is not written down.
func locationOf(options *workspace.Options) string {
	if options.Upstream == "" || git.IsURL(options.Upstream) || filepath.IsAbs(options.Upstream) {
		return git.Redact(options.Upstream)
	}
	location, _ := filepath.Abs(filepath.Join(options.Dir, options.Upstream))
	return location
}

// offerToRerere lets git put in the resolutions that it remembers. They stay unmerged, like proposals.
func (j *job) offerToRerere(d *draft) {
	var paths []string
	for _, change := range d.changes {
		if change.Conflicted && change.Sides != nil {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return
	}
	resolved, err := j.checkout.Rerere(paths)
	if err != nil {
		j.result.Notes = append(j.result.Notes, "git rerere did not run: "+err.Error()+".")
	}
	if len(resolved) > 0 {
		j.result.Notes = append(j.result.Notes, "git rerere has put an earlier resolution in place of the markers; check it with git diff: "+quote.List(resolved)+".")
	}
}
