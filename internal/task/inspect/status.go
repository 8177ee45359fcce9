// Package inspect answers the questions that change nothing: [Status], [Log],
// [Diff], [Export] and [Inventory].
package inspect

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/workspace"
)

// expiryNotice is how many days ahead a deferral counts as soon to expire.
const expiryNotice = 30

// UpstreamStatus is where one upstream's copies stand. It is no verdict: no control has run.
type UpstreamStatus struct {
	*workspace.Side
	// Release is the one that the copy is, and Newest the one that it could become. Either may be none.
	Release, Newest source.Release
	Waiting         []drift.Path // Upstream's change to these is not carried.
	Triage
	Red        int
	Unreviewed []string
	Expiring   []baseline.Row // Deferrals that have ended, or soon will.
}

// Status returns the status of each selected upstream. The workspace must have History set.
// Its commits have their states, and may lack the lines that show them.
func Status(w *workspace.Workspace, progress io.Writer) ([]UpstreamStatus, error) {
	options := optionsFor(w, progress)
	options.StatesOnly = true
	return statuses(w, options)
}

func statuses(w *workspace.Workspace, options changes.Options) ([]UpstreamStatus, error) {
	all := make([]UpstreamStatus, len(w.Scopes))
	err := w.Each(func(i int) error {
		side, err := w.Load(w.Scopes[i])
		if err == nil {
			all[i], err = statusOf(w, side, options)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// statusOf compares a side, and judges its commits.
func statusOf(w *workspace.Workspace, side *workspace.Side, options changes.Options) (UpstreamStatus, error) {
	result, err := drift.Compare(side.Input)
	if err != nil {
		return UpstreamStatus{}, err
	}
	s := UpstreamStatus{Side: side, Waiting: workspace.Waiting(result), Red: len(result.Unowned)}
	s.Release, s.Newest = side.Releases.Of(side.Baseline.Pin()), side.Releases.Newest(side.Baseline.Pin(), side.Commit, side.Ref)
	soon := w.Now().UTC().AddDate(0, 0, expiryNotice).Format(time.DateOnly)
	for _, p := range result.Paths {
		if p.Severity == drift.Error {
			s.Red++
		}
		switch row := p.Recorded(); {
		case row.Kind == baseline.Unreviewed:
			s.Unreviewed = append(s.Unreviewed, p.Name)
		case row.Kind == baseline.Deferred && row.Deferral.Until <= soon:
			s.Expiring = append(s.Expiring, row)
		}
	}
	if s.Red == 0 {
		steps, err := commits.Contradictions(side, result.Paths)
		if err != nil {
			return s, err
		}
		failing := map[string]bool{}
		for _, step := range steps {
			failing[step.Path] = true
		}
		s.Red = len(failing)
	}
	s.Triage, err = triage(side, s.Waiting, options)
	return s, err
}

// Triage is the upstream commits that concern a copy, each with its state.
type Triage struct {
	// Judged holds those since the pin, and earlier ones that are deferred or declined. The newest come first.
	Judged    []changes.Commit
	Behind    int   // How many commits changed the files that wait for a sync, whatever their state.
	NoHistory error // Why the commits could not be listed.
}

func triage(side *workspace.Side, waiting []drift.Path, options changes.Options) (t Triage, err error) {
	t.NoHistory = workspace.NeedPin(side.Scope, side.Baseline)
	if t.NoHistory == nil {
		t.NoHistory = side.Source.NeedCommits()
	}
	if t.NoHistory != nil {
		return t, nil //nolint:nilerr // The triage holds it.
	}
	t, err = judgeSincePin(side, waiting, options)
	if errors.Is(err, git.ErrNoRevision) {
		return Triage{NoHistory: err}, nil
	}
	return t, err
}

func optionsFor(w *workspace.Workspace, progress io.Writer) changes.Options {
	return changes.Options{Progress: progress, Ours: w.Repo, Head: w.Head.ID}
}

func judgeSincePin(side *workspace.Side, waiting []drift.Path, options changes.Options) (Triage, error) {
	ahead, err := side.Ahead()
	if err != nil {
		return Triage{}, err
	}
	ids := history.Changing(ahead)
	behind, err := side.NotCarriedAmong(ahead, waiting)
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

// PatchedFiles counts upstream's files that we hold with an edit of ours, or under a patch file.
func PatchedFiles(side *workspace.Side) (count int) {
	for record := range side.Baseline.Records() {
		isEdited := record.Kind == baseline.Patch || record.Kind == baseline.Unreviewed
		if record.Base.Exists() && record.Ours.Exists() && (isEdited || side.Scope.Patches().Touches(record.Path)) {
			count++
		}
	}
	return count
}
