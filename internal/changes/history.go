package changes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/workspace"
)

// history is upstream's commits from the pin, or the oldest one in question, to the newest.
type history struct {
	side    *workspace.Side
	commits []*revision // Parents first.
	byID    map[object.ID]*revision
}

// revision is a commit and its place in the history. The main line is the newest commit's chain of first parents.
type revision struct {
	git.Revision
	asked      bool
	onMainLine bool
	inPin      bool
	// entered counts along the main line, from 1, to the commit that brought this one in. It is 0 if none did.
	entered int
	renames map[string]rename.End // By new path, the file under its old one.
}

func readHistory(side *workspace.Side, ids []object.ID) (*history, error) {
	source, err := side.Source.History()
	if err != nil {
		return nil, err
	}
	query := git.RevisionQuery{From: []object.ID{side.Commit}, Include: ids, Paths: side.Folders()}
	if query.After, err = readablePin(side); err != nil {
		return nil, err
	}
	listed, err := source.Revisions(query)
	if err != nil {
		return nil, err
	}
	h := &history{side: side, byID: make(map[object.ID]*revision, len(listed))}
	for _, commit := range listed {
		r := &revision{Revision: commit}
		h.commits, h.byID[r.ID] = append(h.commits, r), r
	}
	for _, id := range ids {
		r := h.byID[id]
		switch {
		case r == nil:
			return nil, fmt.Errorf("%w as %s in %s", git.ErrNoRevision, id, side.Source)
		case len(r.Parents) == 0 && source.IsShallow():
			return nil, fmt.Errorf("%w as the parent of %s in %s, so its change is unknown; run git fetch --unshallow there", git.ErrNoRevision, object.Short(id), side.Source)
		}
		r.asked = true
	}
	h.place(query.After)
	return h, nil
}

// readablePin returns the zero ID if there is no pin, or upstream has lost it.
func readablePin(side *workspace.Side) (object.ID, error) {
	if side.Baseline.Pin().IsZero() {
		return object.ID{}, nil
	}
	pin, err := side.Source.Commit(side.Baseline.Pin())
	if errors.Is(err, git.ErrNoRevision) {
		return object.ID{}, nil
	}
	return pin.ID, err
}

func (h *history) place(pin object.ID) {
	var mainLine []*revision
	for r := h.byID[h.side.Commit]; r != nil; r = h.firstParent(r) {
		r.onMainLine, mainLine = true, append(mainLine, r)
	}
	slices.Reverse(mainLine)
	for i, r := range mainLine {
		r.entered = i + 1
	}
	if r := h.byID[pin]; r != nil {
		r.inPin = true
	}
	for _, child := range slices.Backward(h.commits) {
		for _, id := range child.Parents {
			if parent := h.byID[id]; parent != nil {
				parent.inherit(child)
			}
		}
	}
}

func (h *history) firstParent(r *revision) *revision {
	if len(r.Parents) == 0 {
		return nil
	}
	return h.byID[r.Parents[0]]
}

func (r *revision) inherit(child *revision) {
	r.inPin = r.inPin || child.inPin
	if child.entered == 0 {
		return
	}
	if r.entered == 0 || child.entered < r.entered {
		r.entered = child.entered
	}
}
