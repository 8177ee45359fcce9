package inspect

import (
	"errors"
	"io"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// LogRequest says which commits to list. By default, they are those that are not settled.
type LogRequest struct {
	Revisions []string // Exactly these: commits, or ranges A..B.
	All       bool     // The carried and declined ones too.
	Progress  io.Writer
}

// Listing is the log of one upstream.
type Listing struct {
	*workspace.Side
	Judged []changes.Commit
	Listed []changes.Commit // Those of Judged that were asked for.
	Named  bool             // The request named them.
}

// Log returns the commits of each selected upstream, with their states. The workspace must have History set.
func Log(w *workspace.Workspace, request LogRequest) ([]Listing, error) {
	if len(request.Revisions) > 0 {
		return logNamed(w, request)
	}
	all, err := statuses(w, optionsFor(w, request.Progress))
	if err != nil {
		return nil, err
	}
	listings := make([]Listing, len(all))
	someHaveHistory := slices.ContainsFunc(all, func(s UpstreamStatus) bool { return s.HasHistory() })
	for i, s := range all {
		// One upstream without commits does not take the list from the others.
		isPassedOver := someHaveHistory && !s.HasHistory()
		if s.NoHistory != nil && !isPassedOver {
			return nil, w.About(s.Scope, s.NoHistory)
		}
		listings[i] = Listing{Side: s.Side, Judged: s.Judged, Listed: s.Judged}
		if !request.All {
			listings[i].Listed = slices.DeleteFunc(slices.Clone(s.Judged), func(c changes.Commit) bool { return c.State.IsSettled() })
		}
	}
	return listings, nil
}

func logNamed(w *workspace.Workspace, request LogRequest) ([]Listing, error) {
	sides, err := w.LoadAll()
	if err != nil {
		return nil, err
	}
	ids := make([][]object.ID, len(sides))
	for _, revision := range request.Revisions {
		if err := resolveInEach(sides, revision, ids); err != nil {
			return nil, err
		}
	}
	listings := make([]Listing, len(sides))
	for i, side := range sides {
		commits, err := changes.Judge(side, distinct(ids[i]), optionsFor(w, request.Progress))
		if err != nil {
			return nil, w.About(side.Scope, err)
		}
		listings[i] = Listing{Side: side, Judged: commits, Listed: commits, Named: true}
	}
	return listings, nil
}

// resolveInEach adds a revision's commits to the ids of each upstream that has it. One must.
func resolveInEach(sides []*workspace.Side, revision string, ids [][]object.ID) error {
	var unknown []error
	for i, side := range sides {
		if err := side.Source.NeedCommits(); err != nil {
			unknown = append(unknown, err)
			continue
		}
		found, err := resolve(side, revision)
		if errors.Is(err, git.ErrNoRevision) {
			unknown = append(unknown, err)
		} else if err != nil {
			return err
		}
		ids[i] = append(ids[i], found...)
	}
	if len(unknown) == len(sides) {
		return errors.Join(unknown...)
	}
	return nil
}

func resolve(side *workspace.Side, revision string) ([]object.ID, error) {
	from, to, err := commits.Resolve(side, revision)
	if err != nil {
		return nil, err
	}
	if from.IsZero() {
		return []object.ID{to}, nil
	}
	return changes.List(side, from, to)
}
