package upkeep

import (
	"errors"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// HistoryOf returns what answers a plan's questions about an upstream's past.
func HistoryOf(side *workspace.Side) mirror.History { return sideHistory{side} }

type sideHistory struct{ side *workspace.Side }

func (h sideHistory) BeforeDeletion(source string) (drift.Snapshot, error) {
	pin := h.side.Baseline.Pin()
	if _, err := h.side.Source.Commit(pin); errors.Is(err, git.ErrNoRevision) {
		return drift.Snapshot{}, nil
	}
	deletions, err := h.side.Log(history.Query{From: []object.ID{pin}, Paths: []string{source}, Limit: 1})
	if len(deletions) == 0 {
		return drift.Snapshot{}, err
	}
	if len(deletions[0].Parents) == 0 {
		return drift.Snapshot{}, nil
	}
	return history.Before(h.side.Source, deletions[0])
}

func (h sideHistory) Picked(commit, path string) (mirror.FileChange, error) {
	return commits.Picked(h.side, commit, path)
}

func (h sideHistory) Ahead(sources []string) ([]mirror.FileChange, error) {
	return commits.Ahead(h.side, sources)
}

func (h sideHistory) Former(edits []mirror.Edit) ([]string, error) {
	return commits.Former(h.side, edits)
}

func (h sideHistory) PassedOver(paths []drift.Path, outcome drift.Input) ([]mirror.Lost, error) {
	return commits.PassedOver(h.side, paths, outcome)
}

func (h sideHistory) Prerequisites(path string, pick *mirror.Commit, picks []mirror.Commit) ([]mirror.Commit, error) {
	return commits.Prerequisites(h.side, path, pick, picks)
}

// edit is a copy that a plan records anew, and the upstream commits that it had and has no more.
type edit struct {
	source   string
	old, row baseline.Row
	lost     []history.Change
	missing  threeway.Delta
}

func (h sideHistory) Undone(all []mirror.Edit) (lost []mirror.Lost, err error) {
	edits := make([]*edit, len(all))
	for i, e := range all {
		edits[i] = &edit{source: e.Source, old: e.Old.Row(), row: e.New.Row()}
	}
	if err := findLosses(h.side, edits); err != nil {
		return nil, err
	}
	for _, e := range edits {
		for _, change := range e.lost {
			lost = append(lost, mirror.Lost{Path: e.row.Path, Commit: commitOf(change), Source: change.Path, Delta: e.missing})
			e.missing = threeway.Delta{} // It is that of all its commits.
		}
	}
	return lost, nil
}

// PassedOver returns the steps by which a record of some folders would leave an edit red, since it is accepted only by name.
func PassedOver(side *workspace.Side, folders []string) ([]mirror.Step, error) {
	plan, err := mirror.Record(side.Input, mirror.Request{Paths: folders, AddReason: "Any reason.", History: HistoryOf(side)})
	return plan.Open(), err
}
