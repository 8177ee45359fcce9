package sync

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/underway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// note writes down what --continue and --abort need, before any file changes.
func (r *run) note(baselines []worktree.File) error {
	status := make(map[string]git.Change, len(r.status.Changes))
	for _, change := range r.status.Changes {
		status[change.Path] = change
	}
	for _, u := range r.Upstreams {
		n := noting{run: r, u: u, status: status, round: underway.Round{Before: u.Saved, After: u.Saved}}
		if i := slices.IndexFunc(baselines, func(file worktree.File) bool { return file.Path == u.Scope.Baseline }); i >= 0 {
			n.round.After = baselines[i].Content
		} else if !u.writesFiles() {
			continue
		}
		if err := n.note(); err != nil {
			return err
		}
	}
	return r.notes.Save()
}

// noting adds one upstream's plan to the notes.
type noting struct {
	run    *run
	u      *Upstream
	status map[string]git.Change
	round  underway.Round
	sync   *underway.Sync
}

func (n *noting) note() error {
	scope := n.u.Scope
	if n.sync = n.run.notes.Of(scope.Name); n.sync == nil {
		before, err := n.before(scope.Baseline)
		if err != nil {
			return err
		}
		n.sync = &underway.Sync{Name: scope.Name, Baseline: scope.Baseline, Committed: before.Committed, Staged: before.Staged, Copies: map[string]*underway.Copy{}}
		n.run.notes.Syncs = append(n.run.notes.Syncs, n.sync)
	}
	places := slices.Concat(n.sync.Folders, scope.Copies(), scope.Patches().OwnFiles())
	n.sync.Folders = slices.Compact(slices.Sorted(slices.Values(places)))
	n.sync.Command = n.run.command
	n.sync.Command.Commit, n.sync.Command.Ref, n.sync.Command.Location = n.run.Request.Commit || n.run.commitsLater, n.u.Ref, locationOf(&n.run.Workspace)
	n.sync.Command.AcceptLicence = n.run.AcceptLicence
	n.sync.AddRound(n.round)
	for i := range n.u.Plan.Steps {
		if err := n.step(&n.u.Plan.Steps[i]); err != nil {
			return err
		}
	}
	return nil
}

// locationOf returns --upstream so that it means the same in any folder. A password is not written down.
func locationOf(options *workspace.Options) string {
	if options.Upstream == "" || git.IsURL(options.Upstream) || filepath.IsAbs(options.Upstream) {
		return git.Redact(options.Upstream)
	}
	location, _ := filepath.Abs(filepath.Join(options.Dir, options.Upstream))
	return location
}

func (n *noting) step(step *mirror.Step) error {
	for _, change := range changesOfStep(step) {
		c, err := n.copyAt(change.Path)
		if err != nil {
			return err
		}
		if written := underway.Saved(change.File); !slices.Contains(c.Written, written) {
			c.Written = append(c.Written, written)
		}
	}
	if step.Action != mirror.Conflict {
		return nil
	}
	c, err := n.copyAt(step.Path)
	if err != nil {
		return err
	}
	c.Conflict = &underway.Conflict{Ours: c.OnDisk, Row: underway.RowText(cmp.Or(n.u.Plan.Baseline, n.u.Baseline), step.Path), Reason: step.PickReason.String()}
	if err := n.notePatches(step.Path); err != nil {
		return err
	}
	c.Conflict.Pin = n.u.Baseline.Pin().String()
	if step.Proposed {
		c.Conflict.Proposal = underway.Saved(step.File)
	}
	if sides := step.Sides; sides != nil {
		c.Conflict.Ours = underway.Saved(sides.Ours.File)
		c.Conflict.Stages = underway.SavedStages(git.Stages{sides.Base.File, sides.Ours.File, sides.Theirs.File})
	}
	// An abort needs our copy, which git lacks if it has uncommitted edits.
	return n.run.w.Repo.StoreBlobs(n.u.Downstream.Store, []object.Edit{{Path: step.Path, File: c.OnDisk.File()}})
}

// notePatches remembers the patch files as they are, since the record of a resolution will rewrite some.
func (n *noting) notePatches(conflict string) error {
	series := n.u.Scope.Patches()
	if !series.Touches(conflict) {
		return nil
	}
	var files []object.Edit
	for _, path := range series.OwnFiles() {
		c, err := n.copyAt(path)
		if err != nil {
			return err
		}
		files = append(files, object.Edit{Path: path, File: c.OnDisk.File()})
	}
	return n.run.w.Repo.StoreBlobs(n.u.Downstream.Store, files)
}

// copyAt returns the note of a file, which keeps what it was before the first round.
func (n *noting) copyAt(path string) (c *underway.Copy, err error) {
	if c = n.sync.Copies[path]; c == nil {
		c, err = n.before(path)
		n.sync.Copies[path] = c
	}
	return c, err
}

func (n *noting) before(path string) (*underway.Copy, error) {
	committed, err := n.run.w.Head.File(path)
	staged, onDisk := committed, committed
	if change, isListed := n.status[path]; isListed && err == nil {
		staged = change.Index
		onDisk, err = n.u.Downstream.File(path)
	}
	return &underway.Copy{Committed: underway.Saved(committed), Staged: underway.Saved(staged), OnDisk: underway.Saved(onDisk)}, err
}

// forget drops the notes of what has just been committed.
func (r *run) forget() error {
	for _, u := range r.Upstreams {
		r.notes.Drop(u.Scope.Name)
	}
	return r.notes.Save()
}

// buildOnEarlierRounds lets a pick that goes on write over its own files and their recorded resolutions, from which it was planned.
func (r *run) buildOnEarlierRounds(u *Upstream, changes []worktree.Change) {
	sync := r.notes.Of(u.Scope.Name)
	for i := 0; sync != nil && i < len(changes); i++ {
		c := sync.Copies[changes[i].Path]
		row, _ := u.Baseline.Row(changes[i].Path)
		if c == nil {
			continue
		}
		if c.Conflict != nil || slices.Contains(c.Written, underway.Saved(row.Downstream)) {
			changes[i].Disposable = append(changes[i].Disposable, row.Downstream)
		}
	}
}
