package sync

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/underway"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Aborted is what [Abort] has undone.
type Aborted struct {
	Upstreams []string
	Restored  []string // The files that are as they were before.
	// Discarded holds what a person had made of conflicts. Git keeps those blobs for some weeks.
	Discarded []object.Edit
}

// Abort undoes the syncs and picks that are not committed, of all upstreams or of the one that is named, and keeps all other work.
// It reads neither the config nor the upstream. Like a sync, it writes the baseline last, and can be run again after a kill.
func Abort(checkout *task.Checkout, name string) (result Aborted, err error) {
	syncs, err := underWay(checkout, name, "abort")
	if err != nil {
		return result, err
	}
	undos := make([]*undo, len(syncs))
	for i, s := range syncs {
		if undos[i], err = planUndo(checkout, s, undos[:i]); err != nil {
			return result, err
		}
	}
	for _, u := range undos {
		if err := u.carryOut(checkout); err != nil {
			return result, err
		}
		result.Upstreams, result.Discarded = append(result.Upstreams, u.sync.Name), append(result.Discarded, u.discarded...)
		for _, change := range u.changes {
			result.Restored = append(result.Restored, change.Path)
		}
	}
	return result, nil
}

// undo is the abort of one upstream's sync.
type undo struct {
	sync        *underway.Sync
	look        underway.Look
	changes     []worktree.Change
	discarded   []object.Edit
	batch       worktree.Batch
	transaction *worktree.Transaction
}

func planUndo(checkout *task.Checkout, s *underway.Sync, earlier []*undo) (u *undo, err error) {
	u = &undo{sync: s}
	if u.look, err = s.Look(checkout.Repo); err != nil {
		return nil, err
	}
	rows, err := s.Undo(u.look.Baseline)
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was undone", err)
	}
	u.batch = worktree.Batch{Source: u.look.Worktree.Store, ForgetResolved: true, Index: []object.Edit{{Path: s.Baseline, File: s.Staged.File()}}}
	if !bytes.Equal(rows, u.look.Baseline) {
		u.batch.Baselines = []worktree.File{{Path: s.Baseline, Content: rows, Was: u.look.Baseline}}
	}
	for _, path := range slices.Sorted(maps.Keys(s.Copies)) {
		// Upstreams that share a patch file may both have rewritten it.
		isRestored := func(e *undo) bool {
			return e.sync.Copies[path] != nil && e.sync.Copies[path].OnDisk == s.Copies[path].OnDisk
		}
		if !slices.ContainsFunc(earlier, isRestored) {
			u.restore(path)
		}
	}
	if u.transaction, err = checkout.Begin(u.look.Head, u.changes); err != nil {
		return nil, err
	}
	err = u.transaction.Guard(u.look.Status, u.look.Worktree)
	if edited, isEdited := errors.AsType[worktree.InTheWayError](err); isEdited {
		return nil, fmt.Errorf("an abort would lose what was changed after the sync, so nothing was undone: %s; "+
			"save those edits elsewhere, take them back (git restore PATH gives the synced file), and abort again", quote.List(edited.Paths))
	}
	return u, err
}

func (u *undo) restore(path string) {
	c, now := u.sync.Copies[path], u.look.Copies[path]
	// Git's status passes over a new file that is ignored, so an absent one may yet be there.
	isAsBefore := now.OnDisk == c.OnDisk.File() && now.Staged == c.Staged.File() && !now.Unmerged
	mayBeIgnored := !now.OnDisk.Exists() && len(c.Written) > 0
	if isAsBefore && !mayBeIgnored {
		return
	}
	change := worktree.Change{Edit: object.Edit{Path: path, File: c.OnDisk.File()}, Disposable: []object.File{c.Staged.File()}}
	for _, written := range c.Written {
		change.Disposable = append(change.Disposable, written.File())
	}
	if c.Conflict != nil {
		u.discard(&change, c.Conflict, now)
	}
	u.changes, u.batch.Index = append(u.changes, change), append(u.batch.Index, object.Edit{Path: path, File: c.Staged.File()})
}

// discard lets a change replace whatever a person has made of a conflict.
func (u *undo) discard(change *worktree.Change, conflict *underway.Conflict, now underway.State) {
	change.Sides = &worktree.Sides{}
	for i, stage := range conflict.Stages {
		change.Sides[i].File = stage.File()
		change.Disposable = append(change.Disposable, stage.File())
	}
	for _, file := range []object.File{now.OnDisk, now.Staged} {
		if file.Exists() && file != change.File && !slices.Contains(change.Disposable, file) {
			u.discarded = append(u.discarded, object.Edit{Path: change.Path, File: file})
		}
		change.Disposable = append(change.Disposable, file)
	}
}

func (u *undo) carryOut(checkout *task.Checkout) error {
	if err := checkout.Repo.StoreBlobs(u.batch.Source, u.discarded); err != nil {
		return err
	}
	// Otherwise the next commit would teach rerere that our old copy is the resolution.
	if checkout.Repo.Operation() == "" {
		if _, err := checkout.Rerere(nil, "clear"); err != nil {
			return err
		}
	}
	if err := u.transaction.Write(u.batch); err != nil {
		return err
	}
	notes, err := underway.Load(checkout.Writer)
	if err != nil {
		return err
	}
	notes.Drop(u.sync.Name)
	return notes.Save()
}
