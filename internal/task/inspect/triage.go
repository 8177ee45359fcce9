package inspect

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Triage is the upstream commits that concern a copy, each with its state.
type Triage struct {
	// Judged holds those since the pin, and earlier ones that are deferred or declined. The newest come first.
	Judged    []changes.Commit
	Behind    int   // How many commits changed the files that wait for a sync, whatever their state.
	NoHistory error // Why the commits could not be listed.
}

func triage(w *workspace.Workspace, side *workspace.Side, waiting []drift.Path, progress io.Writer) (t Triage, err error) {
	if t.NoHistory = workspace.NeedPin(side.Scope, side.Baseline); t.NoHistory != nil {
		return t, nil //nolint:nilerr // The triage holds it.
	}
	if t.NoHistory = side.Source.NeedCommits(); t.NoHistory != nil {
		return t, nil //nolint:nilerr // The triage holds it.
	}
	if t, err = judgeSincePin(side, waiting, optionsFor(w, progress)); errors.Is(err, git.ErrNoRevision) {
		return Triage{NoHistory: err}, nil
	}
	return t, err
}

func optionsFor(w *workspace.Workspace, progress io.Writer) changes.Options {
	return changes.Options{Progress: progress, Ours: w.Repo, Head: w.Head.ID}
}

func judgeSincePin(side *workspace.Side, waiting []drift.Path, options changes.Options) (Triage, error) {
	behind, err := side.NotCarried(waiting)
	if err != nil {
		return Triage{}, err
	}
	ids, err := sincePin(side)
	if err != nil {
		return Triage{}, err
	}
	for _, commit := range behind {
		ids = append(ids, commit.ID)
	}
	declined, lost, err := declinedCommits(side)
	if err != nil {
		return Triage{}, err
	}
	commits, err := changes.Judge(side, distinct(append(ids, declined...)), options)
	commits = slices.DeleteFunc(commits, func(c changes.Commit) bool { return len(c.Files) == 0 && c.State != changes.Declined })
	return Triage{Judged: append(commits, lost...), Behind: len(behind)}, err
}

// sincePin lists nothing if upstream has lost the pin. That matters only where files wait, and NotCarried says so.
func sincePin(side *workspace.Side) ([]object.ID, error) {
	pin, err := side.Source.Commit(side.Baseline.Pin())
	if errors.Is(err, git.ErrNoRevision) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the pin: %w", err)
	}
	return changes.List(side, pin.ID, side.Commit)
}

// declinedCommits returns the commits that the baseline has notes on, the last one first.
// One that upstream no longer has cannot be judged, but is not forgotten.
func declinedCommits(side *workspace.Side) (ids []object.ID, lost []changes.Commit, err error) {
	seen := make(map[object.ID]bool)
	for _, note := range slices.Backward(side.Baseline.Declined()) {
		if seen[note.Commit] {
			continue
		}
		seen[note.Commit] = true
		switch _, err := side.Source.Commit(note.Commit); {
		case errors.Is(err, git.ErrNoRevision):
			lost = append(lost, changes.Commit{
				Commit:  history.Commit{ID: note.Commit, Subject: "(upstream no longer has this commit)"},
				Finding: changes.Finding{State: changes.Declined, Evidence: note.Reason},
			})
		case err != nil:
			return nil, nil, err
		default:
			ids = append(ids, note.Commit)
		}
	}
	return ids, lost, nil
}

// distinct keeps the first of each id.
func distinct(ids []object.ID) []object.ID {
	seen := make(map[object.ID]bool, len(ids))
	return slices.DeleteFunc(ids, func(id object.ID) bool {
		isRepeat := seen[id]
		seen[id] = true
		return isRepeat
	})
}
