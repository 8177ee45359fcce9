package workspace

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/version"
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
func (s *Side) JudgePinMove(pin git.Commit) (PinMove, error) {
	if !s.HasHistory() {
		forwards := !s.IsOlderThan(source.Release(s.Source, pin.ID))
		return PinMove{Forwards: forwards, Safe: forwards}, nil
	}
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
	changed, err := object.Changed(base.Snapshot, pin.Snapshot, object.NewPlaces(s.Folders()).Overlap)
	if err != nil {
		return PinMove{}, err
	}
	fork := source.Fork{History: history, Base: base, Left: pin, Taken: git.Commit{ID: s.Commit, Snapshot: s.Upstream}}
	dropped, err := fork.FirstDropped(slices.DeleteFunc(changed, func(source string) bool { return !s.follows(source) }))
	return PinMove{Safe: err == nil && dropped == "", Dropped: dropped}, err
}

// IsOlderThan reports whether the side's archive has a lower version than another. Names that are no versions have no order.
func (s *Side) IsOlderThan(other baseline.Archive) bool {
	ours, isVersion := version.Parse(strings.TrimPrefix(s.Archive.Version, "v"))
	theirs, isToo := version.Parse(strings.TrimPrefix(other.Version, "v"))
	return isVersion && isToo && ours.Compare(theirs) < 0
}

// follows reports whether an upstream path is in scope. Under only_existing, a copy counts even without a row.
func (s *Side) follows(source string) bool {
	return len(s.CopiesOf(source))+len(s.Scope.OutputsOf(source)) > 0 || slices.ContainsFunc(s.Scope.Places(source), func(name string) bool {
		ours, err := s.Downstream.File(name)
		return err != nil || ours.Exists()
	})
}
