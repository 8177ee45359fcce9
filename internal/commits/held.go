package commits

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// allNoted is [Noted], but also with the commits that the side's commit lacks.
func allNoted(side *workspace.Side) (picked, declined []mirror.Commit, err error) {
	if !side.HasHistory() {
		return nil, nil, nil
	}
	ids, _, err := ResolvePicks(side, PicksIn(side.Baseline))
	if err != nil {
		return nil, nil, err
	}
	picks, err := Load(side, ids)
	if err != nil {
		return nil, nil, err
	}
	ids, err = KnownDeclined(side, func(note baseline.Declined) bool { return note.Source == "" })
	if err != nil || len(ids) == 0 {
		return Plain(picks), nil, err
	}
	ids, err = InOrder(side, ids)
	if err != nil {
		return nil, nil, err
	}
	declines, err := Load(side, ids)
	return Plain(picks), Plain(declines), err
}

// Holding returns what a side holds of its upstream, whichever commit it is compared with.
func Holding(side *workspace.Side) (_ licence.Holding, err error) {
	move := mirror.Move{Pinned: side.Upstream}
	if !side.Baseline.TwoColumn() && side.Commit != side.Baseline.Pin() {
		atPin, err := workspace.PinOf(side.Source, side.Baseline)
		if err != nil && !errors.Is(err, git.ErrNoRevision) {
			return licence.Holding{}, err
		}
		move.Pinned = atPin.Snapshot
	}
	if move.Picked, move.Declined, err = allNoted(side); err != nil {
		return licence.Holding{}, err
	}
	holding := move.Holding(side.Input)
	holding.PassedOver, err = declinedInPin(side)
	return holding, err
}

// declinedInPin returns what the baseline's notes decline of the pin's own commits.
func declinedInPin(side *workspace.Side) (all []licence.PassedOver, err error) {
	if !side.HasHistory() {
		return nil, nil
	}
	ids, err := KnownDeclined(side, func(baseline.Declined) bool { return true })
	if err != nil {
		return nil, err
	}
	declined, err := Load(side, ids)
	for _, note := range side.Baseline.Declined() {
		if i := slices.IndexFunc(declined, func(c Commit) bool { return c.ID == note.Commit && c.InPin }); i >= 0 {
			all = append(all, licence.PassedOver{Commit: licence.Commit{Before: declined[i].Before, After: declined[i].After}, Source: note.Source})
		}
	}
	return all, err
}
