package underway

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// Look is how the files of a sync stand now. It needs neither the config nor the upstream.
type Look struct {
	Head     git.Commit
	Status   git.Status
	Worktree object.Snapshot
	Copies   map[string]State
	Baseline []byte // Nil if the file is gone.
}

// State is how one file stands.
type State struct {
	Staged, OnDisk object.File
	Unmerged       bool
	Resolved       bool // Its conflict was in the index, and a person has staged something in its place.
}

// Look reads the index and the working tree.
func (s *Sync) Look(repo *git.Repo) (look Look, err error) {
	if look.Head, err = repo.Head(); err != nil {
		return look, err
	}
	if look.Baseline, err = os.ReadFile(filepath.Join(repo.Root, filepath.FromSlash(s.Baseline))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return look, err
	}
	if look.Status, err = repo.Status(s.Folders); err != nil {
		return look, err
	}
	changes := slices.DeleteFunc(slices.Clone(look.Status.Changes), func(c git.Change) bool { return s.Copies[c.Path] == nil })
	edits, err := repo.AsAdded(changes)
	if err != nil {
		return look, err
	}
	if look.Worktree, err = look.Head.With(edits...); err != nil {
		return look, err
	}
	return look, s.readStates(repo, &look, changes)
}

func (s *Sync) readStates(repo *git.Repo, look *Look, changes []git.Change) error {
	resolved, err := repo.Resolved()
	if err != nil {
		return err
	}
	look.Copies = make(map[string]State, len(s.Copies))
	for path, c := range s.Copies {
		state := State{Staged: c.Committed.File()}
		if state.OnDisk, err = look.Worktree.File(path); err != nil {
			return err
		}
		if stages, was := resolved[path]; was && c.Conflict != nil {
			state.Resolved = c.Conflict.isAmong(stages)
		}
		look.Copies[path] = state
	}
	for _, change := range changes {
		state := look.Copies[change.Path]
		state.Staged, state.Unmerged = change.Index, change.Unmerged
		look.Copies[change.Path] = state
	}
	return nil
}

// isAmong reports whether git remembers these sides. For a side that is absent, it keeps that of an earlier conflict.
func (c *Conflict) isAmong(stages git.Stages) bool {
	for i, side := range c.Stages {
		if side.File().Exists() && side.File() != stages[i] {
			return false
		}
	}
	return c.Stages != [3]File{}
}

// SavedStages is [Saved] for the sides of a conflict.
func SavedStages(stages git.Stages) [3]File {
	return [3]File{Saved(stages[0]), Saved(stages[1]), Saved(stages[2])}
}

// isLive reports whether none of the sync is committed, and some of it is still there.
func (s *Sync) isLive(repo *git.Repo) (bool, error) {
	look, err := s.Look(repo)
	if err != nil {
		return false, err
	}
	if file, err := look.Head.File(s.Baseline); err != nil || file != s.Committed.File() {
		return false, err
	}
	live, changesBaseline := false, slices.ContainsFunc(s.Rounds, func(r Round) bool { return !bytes.Equal(r.Before, r.After) })
	for path, c := range s.Copies {
		if file, err := look.Head.File(path); err != nil || file != c.Committed.File() {
			return false, err
		}
		live = live || c.shows(look.Copies[path], changesBaseline)
	}
	return live || s.showsIn(look.Baseline), nil
}

// shows reports whether a file bears a trace of the sync.
func (c *Copy) shows(now State, changesBaseline bool) bool {
	isNews := func(file object.File, before File) bool {
		return file != before.File() && slices.Contains(c.Written, Saved(file))
	}
	switch {
	case isNews(now.OnDisk, c.OnDisk), isNews(now.Staged, c.Staged):
		return true
	case c.Conflict == nil:
		return false
	case c.Conflict.Stages != [3]File{}:
		return now.Unmerged || now.Resolved
	}
	// Markers that were resolved by hand may be all that a pick has left.
	return !changesBaseline && now.OnDisk != c.OnDisk.File()
}
