package commits

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Noted returns the commits that the baseline calls picked and declined, as far as the side's commit has them.
func Noted(side *workspace.Side) (picked, declined []mirror.Commit, err error) {
	if !side.HasHistory() {
		return nil, nil, nil
	}
	pickedIDs, _, err := ResolvePicks(side, PicksIn(side.Baseline))
	if err != nil {
		return nil, nil, err
	}
	reachedPicks, err := loadReached(side, pickedIDs)
	if err != nil {
		return nil, nil, err
	}
	declinedIDs, err := KnownDeclined(side, func(note baseline.Declined) bool { return note.Source == "" })
	if err != nil {
		return nil, nil, err
	}
	reached, err := loadReached(side, declinedIDs)
	if err != nil {
		return nil, nil, err
	}
	// Those that the pin has come first, and following them would read the history anew at every sync.
	if ahead := slices.IndexFunc(reached, func(c Commit) bool { return !c.InPin }); ahead >= 0 {
		_, err = Locate(side, reached[ahead:])
	}
	return Plain(reachedPicks), Plain(reached), err
}

func loadReached(side *workspace.Side, ids []object.ID) ([]Commit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	beyond, err := notIn(side, side.Commit, ids)
	if err != nil {
		return nil, err
	}
	if ids, err = InOrder(side, slices.DeleteFunc(ids, func(id object.ID) bool { return slices.Contains(beyond, id) })); err != nil {
		return nil, err
	}
	return Load(side, ids)
}

// PicksIn returns the abbreviated ids that a baseline's reasons call picked, each once.
func PicksIn(rows *baseline.Baseline) (ids []string) {
	for row := range rows.Rows("") {
		if row.Reason == "" && row.Deferral.WasReason == "" {
			continue // Most rows, and decoding one costs more than finding it.
		}
		for _, id := range row.Record().Why().Picks() {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// ResolvePicks returns the full ids, and those that the upstream does not have.
func ResolvePicks(side *workspace.Side, abbreviated []string) (ids []object.ID, unknown []string, err error) {
	for _, short := range abbreviated {
		switch commit, err := side.Source.Resolve(short); {
		case errors.Is(err, git.ErrNoRevision):
			unknown = append(unknown, short)
		case err != nil:
			return nil, nil, err
		default:
			ids = append(ids, commit.ID)
		}
	}
	return ids, unknown, nil
}

// KnownDeclined returns the commits of the notes that wanted accepts, each once. It leaves out those that the upstream has lost.
func KnownDeclined(side *workspace.Side, wanted func(baseline.Declined) bool) (ids []object.ID, err error) {
	seen := map[object.ID]bool{}
	for _, note := range side.Baseline.Declined() {
		if !wanted(note) || seen[note.Commit] {
			continue
		}
		seen[note.Commit] = true
		if _, err := side.Source.Commit(note.Commit); err == nil {
			ids = append(ids, note.Commit)
		} else if !errors.Is(err, git.ErrNoRevision) {
			return nil, err
		}
	}
	return ids, nil
}

// DeclinedElsewhere returns the declined commits that are not among those which the side's commit has.
// One that upstream has lost is an error where the pin moves, since nothing could keep its change out if that came again under another id.
func DeclinedElsewhere(side *workspace.Side, reached []mirror.Commit) ([]mirror.Commit, error) {
	if !side.HasHistory() {
		return nil, nil
	}
	var ids []object.ID
	for _, note := range side.Baseline.Declined() {
		if note.Source != "" || slices.ContainsFunc(reached, func(c mirror.Commit) bool { return c.ID == note.Commit }) {
			continue
		}
		_, err := side.Source.Commit(note.Commit)
		if errors.Is(err, git.ErrNoRevision) && side.Commit == side.Baseline.Pin() {
			continue
		}
		if errors.Is(err, git.ErrNoRevision) {
			return nil, fmt.Errorf("upstream no longer has the declined commit %s, so nothing would keep its change out; "+
				"decline the commit that has taken its place, if driftgate log shows one, and then run driftgate decline %[1]s --forget", object.Short(note.Commit))
		}
		if err != nil {
			return nil, err
		}
		ids = append(ids, note.Commit)
	}
	all, err := Load(side, ids)
	return Plain(all), err
}
