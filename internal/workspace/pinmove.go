package workspace

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/upstream"
)

// PinMove says whether a pin can go from one upstream commit to another, and lose nothing.
type PinMove struct {
	// Forwards is set if the old pin is in the new one's history.
	Forwards bool
	// Safe is set if it goes forwards, or the new pin is proved to have the old one's changes in scope.
	Safe bool
	// Dropped is an upstream file for which that proof fails. It is "" if the two share no history.
	Dropped string
}

// JudgePinMove judges a move of the pin from an upstream commit to the side's own.
func (s *Side) JudgePinMove(pin gitrepo.Commit) (PinMove, error) {
	if forwards, err := s.IsAncestor(pin.ID, s.Commit); err != nil || forwards {
		return PinMove{Forwards: forwards, Safe: forwards}, err
	}
	history, err := s.Source.History()
	if err != nil {
		return PinMove{}, err
	}
	baseID, err := history.MergeBase(pin.ID, s.Commit)
	if err != nil || baseID.IsZero() {
		return PinMove{}, err
	}
	base, err := s.Source.Commit(baseID)
	if err != nil {
		return PinMove{}, err
	}
	changed, err := object.Changed(base.Snapshot, pin.Snapshot, s.leadsToMap)
	if err != nil {
		return PinMove{}, err
	}
	fork := upstream.Fork{History: history, Base: base, Left: pin, Taken: gitrepo.Commit{ID: s.Commit, Snapshot: s.Upstream}}
	dropped, err := fork.FirstDropped(slices.DeleteFunc(changed, func(source string) bool { return !s.follows(source) }))
	return PinMove{Safe: err == nil && dropped == "", Dropped: dropped}, err
}

// leadsToMap reports whether an upstream folder lies above or within the start of a map.
func (s *Side) leadsToMap(folder string) bool {
	return slices.ContainsFunc(s.Scope.Maps, func(m drift.Map) bool { return object.Within(folder, m.From) || object.Within(m.From, folder) })
}

// follows reports whether an upstream path is in scope. Under only_existing, a copy counts even without a row.
func (s *Side) follows(source string) bool {
	return len(s.CopiesOf(source)) > 0 || slices.ContainsFunc(s.Scope.Maps, func(m drift.Map) bool {
		rest, below := object.Below(source, m.From)
		name := object.Join(m.To, rest)
		if !below || !s.Scope.Matches(name) {
			return false
		}
		ours, err := s.Downstream.File(name)
		return err != nil || ours.Exists()
	})
}
