package worktree

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// This file holds an entry of the journal against the checkout, since git can commit or undo a sync without telling us.

// UnderWay is a sync or a pick of the journal, and how its files stand now. It needs neither the config nor the upstream,
// so its Pending has no comparison of the rows with HEAD's.
type UnderWay struct {
	*Pending
	states map[string]State
}

// State is how one file of a sync stands.
type State struct {
	Staged, OnDisk object.File
	Unmerged       bool
	Resolved       bool // Its conflict was in the index, and a person has staged something in its place.
}

// State returns how a file stands that the sync has written, or left as a conflict.
func (u *UnderWay) State(path string) State { return u.states[path] }

// UnderWay returns the uncommitted syncs and picks of all upstreams, or of the one that is named.
func (w *Writer) UnderWay(name string) (all []*UnderWay, err error) {
	if err := w.loadJournal(); err != nil {
		return nil, err
	}
	for _, e := range w.journal.Entries {
		if name != "" && e.Name != name {
			continue
		}
		now, err := w.look(e)
		if err != nil {
			return nil, err
		}
		if now.Rows, err = baseline.Parse(quote.Path(e.Baseline), now.Saved); err != nil {
			return nil, err
		}
		all = append(all, now)
	}
	return all, nil
}

// look reads an entry's part of the index and the working tree.
func (w *Writer) look(e *entry) (u *UnderWay, err error) {
	u = &UnderWay{&Pending{Name: e.Name, Baseline: e.Baseline, writer: w, entry: e}, map[string]State{}}
	if u.Head, err = w.Repo.Head(); err != nil {
		return nil, err
	}
	if u.Saved, err = os.ReadFile(w.diskPath(e.Baseline)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if u.Status, err = w.Repo.Status(e.Places); err != nil {
		return nil, err
	}
	changes := slices.DeleteFunc(slices.Clone(u.Status.Changes), func(c git.Change) bool { return e.Files[c.Path] == nil })
	edits, err := w.Repo.AsAdded(changes)
	if err != nil {
		return nil, err
	}
	if u.Files, err = u.Head.With(edits...); err != nil {
		return nil, err
	}
	resolved, err := w.Repo.Resolved()
	if err != nil {
		return nil, err
	}
	for path, file := range e.Files {
		state := State{Staged: file.Committed}
		if state.OnDisk, err = u.Files.File(path); err != nil {
			return nil, err
		}
		if stages, was := resolved[path]; was && file.Conflict != nil {
			state.Resolved = file.Conflict.isAmong(stages)
		}
		u.states[path] = state
	}
	for _, change := range changes {
		state := u.states[change.Path]
		state.Staged, state.Unmerged = change.Index, change.Unmerged
		u.states[change.Path] = state
	}
	return u, nil
}

// survivor returns the entry if none of its sync is committed and some of it is still there.
// If it is committed, it returns the rest of its range of picks.
func (u *UnderWay) survivor() (*entry, error) {
	e := u.entry
	committed, err := u.Head.File(e.Baseline)
	if err != nil {
		return nil, err
	}
	if committed != e.Committed {
		if u.isCommittedAs(committed) {
			return e.rest(committed), nil
		}
		return nil, nil //nolint:nilnil // Nothing is left of it.
	}
	shows := len(e.Rounds) == 0
	changesBaseline := slices.ContainsFunc(e.Rounds, func(r *round) bool { return !bytes.Equal(r.Before, r.After) })
	for path, file := range e.Files {
		if now, err := u.Head.File(path); err != nil || now != file.Committed {
			return nil, err
		}
		shows = shows || file.showsIn(u.states[path], changesBaseline)
	}
	if shows || slices.ContainsFunc(e.Rounds, func(r *round) bool { return r.showsIn(u.Saved) }) {
		return e, nil
	}
	if e.Command.Continued && len(e.Command.Picks) > 0 {
		// It may have been killed before its first write, and only the journal knows what is left to pick.
		return e.commandOnly(committed), nil
	}
	return nil, nil //nolint:nilnil // Nothing is left of it.
}

// isCommittedAs reports whether HEAD's baseline has what the sync wrote, as another branch's has not.
func (u *UnderWay) isCommittedAs(committed object.File) bool {
	content, err := u.Files.Content(committed)
	return err == nil && slices.ContainsFunc(u.entry.Rounds, func(r *round) bool { return r.showsIn(content) })
}

// showsIn reports whether a file bears a trace of the sync.
func (n *noted) showsIn(now State, changesBaseline bool) bool {
	isWritten := func(file, before object.File) bool { return file != before && slices.Contains(n.Written, file) }
	switch {
	case isWritten(now.OnDisk, n.OnDisk), isWritten(now.Staged, n.Staged):
		return true
	case n.Conflict == nil:
		return false
	case n.Conflict.Stages != git.Stages{}:
		return now.Unmerged || now.Resolved
	}
	// A conflict that the index never had may be all that a pick has left.
	return !changesBaseline && now.OnDisk != n.OnDisk
}

// showsIn reports whether a baseline has something that the round wrote. One that cannot be read may have.
func (r *round) showsIn(content []byte) bool {
	switch {
	case bytes.Equal(content, r.Before):
		return false
	case bytes.Equal(content, r.After):
		return true
	}
	rows, err := baseline.Parse("", content)
	if err != nil {
		return true
	}
	before, after, err := r.baselines()
	if err != nil {
		return false
	}
	if rows.Pin() != before.Pin() && rows.Pin() == after.Pin() {
		return true
	}
	return slices.ContainsFunc(baseline.Differences(before, after), func(path string) bool { return rows.Record(path).Row() == after.Record(path).Row() })
}

func (r *round) baselines() (before, after *baseline.Baseline, err error) {
	if before, err = baseline.Parse("the baseline before the sync", r.Before); err != nil {
		return nil, nil, err
	}
	after, err = baseline.Parse("the baseline after the sync", r.After)
	return before, after, err
}
