package commits

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Named returns the commits that revisions and ranges A..B stand for, each once and the
// oldest first, and the one upstream that has them. A range holds only what concerns our files.
func Named(sides []*workspace.Side, revisions []string) (*workspace.Side, []Commit, error) {
	var owners []string
	var found *workspace.Side
	var ids []object.ID
	var inRange map[object.ID]bool
	var failures []error
	for _, side := range sides {
		resolved, ranged, err := resolve(side, revisions)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		found, ids, inRange, owners = side, resolved, ranged, append(owners, side.Scope.Name)
	}
	switch {
	case len(owners) == 0:
		return nil, nil, errors.Join(failures...)
	case len(owners) > 1:
		return nil, nil, fmt.Errorf("several upstreams have that commit; add --name %s", strings.Join(owners, " or "))
	}
	ids, err := InOrder(found, ids)
	if err != nil {
		return nil, nil, err
	}
	all, err := Load(found, ids)
	for i := range all {
		all[i].InRange = inRange[all[i].ID]
	}
	return found, all, err
}

func resolve(side *workspace.Side, revisions []string) (ids []object.ID, inRange map[object.ID]bool, err error) {
	if err := side.Source.NeedCommits(); err != nil {
		return nil, nil, err
	}
	inRange = map[object.ID]bool{}
	for _, revision := range revisions {
		listed, isRange, err := list(side, revision)
		if err != nil {
			return nil, nil, err
		}
		for _, id := range listed {
			onlyInRanges, seen := inRange[id]
			if !seen {
				ids, onlyInRanges = append(ids, id), true
			}
			inRange[id] = onlyInRanges && isRange
		}
	}
	return ids, inRange, nil
}

func list(side *workspace.Side, revision string) (ids []object.ID, isRange bool, err error) {
	if _, last, isRange := strings.Cut(revision, ".."); isRange && last == "" {
		return nil, true, noRange(revision) // A pick or a decline must name its end.
	}
	from, to, err := Resolve(side, revision)
	if err != nil || from.IsZero() {
		return []object.ID{to}, false, err
	}
	entries, err := side.LogOurs(history.Query{From: []object.ID{to}, Not: []object.ID{from}, Order: history.Topological})
	for _, entry := range slices.Backward(entries) {
		if len(entry.Changes) > 0 {
			ids = append(ids, entry.ID)
		}
	}
	return ids, true, err
}

// Resolve reads a range A..B, whose ends default to the pin and the side's commit. For a single commit, from is zero.
func Resolve(side *workspace.Side, revision string) (from, to object.ID, err error) {
	first, last, isRange := strings.Cut(revision, "..")
	if !isRange {
		commit, err := side.Source.Resolve(revision)
		return from, commit.ID, err
	}
	if strings.HasPrefix(last, ".") {
		return from, to, noRange(revision)
	}
	start, err := side.Source.Resolve(cmp.Or(first, side.Baseline.Pin().String()))
	if err != nil {
		return from, to, err
	}
	end, err := side.Source.Resolve(cmp.Or(last, side.Commit.String()))
	return start.ID, end.ID, err
}

func noRange(revision string) error {
	return fmt.Errorf("%s is no range; write A..B, or ..B to start from the pin", quote.Always(revision))
}

// RefuseMerge is the error for a merge that a person has named.
func RefuseMerge(c *Commit, command string) error {
	id := object.Short(c.ID)
	return fmt.Errorf("%s is a merge, which has no one change; name the commits that it brought in, as with driftgate %s %s^..%[3]s", c, command, id)
}
