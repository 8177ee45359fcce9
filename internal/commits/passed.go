package commits

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// PassedOver answers the question of that name in [mirror.History].
func PassedOver(side *workspace.Side, paths []drift.Path, outcome drift.Input) (lost []mirror.Lost, err error) {
	ours := map[string]string{} // By each of upstream's names.
	for _, p := range paths {
		if ours[p.Source] = p.Name; !side.HasHistory() && p.HasOriginal() {
			lost = append(lost, mirror.Lost{Path: p.Name, Source: p.Source})
		}
	}
	if !side.HasHistory() {
		return lost, nil
	}
	all, err := judgePassed(side, outcome, paths, ours)
	if errors.Is(err, git.ErrNoRevision) {
		return nil, fmt.Errorf("%w, so only the rows' reasons tell of them: %w", mirror.ErrUnlisted, err)
	}
	for _, c := range all {
		for _, source := range c.sources {
			if !c.isCarriedIn(source) {
				lost = append(lost, mirror.Lost{Path: ours[source], Commit: c.judged.ID, Source: source})
			}
		}
	}
	return lost, err
}

// passed is a commit that a row moves past, and those of the paths that it changes.
type passed struct {
	judged  changes.Commit
	sources []string
}

func (c *passed) isCarriedIn(source string) bool {
	return slices.ContainsFunc(c.judged.Files, func(f changes.File) bool { return f.Source == source && f.State == changes.Carried })
}

// listPassed lists the commits since the rows' merge bases, newest first, also those under a file's earlier names.
// Ours gains those names.
func listPassed(side *workspace.Side, dropping []drift.Path, ours map[string]string) ([]*history.Commit, error) {
	dropping = slices.Clone(dropping)
	for i := range dropping {
		dropping[i].Name = dropping[i].Source // So that the listing names upstream's paths.
	}
	entries, err := side.NotCarried(dropping)
	if err != nil {
		return nil, err
	}
	oldest := map[string]object.ID{}
	for _, entry := range entries {
		for _, source := range entry.Paths() {
			oldest[source] = entry.ID
		}
	}
	for _, p := range dropping {
		earlier, err := listBeforeRename(side, p, oldest[p.Source], ours)
		if err != nil {
			return nil, err
		}
		entries = append(entries, earlier...)
	}
	return entries, nil
}

// listBeforeRename goes on where the oldest commit that was listed for a path only gave it its name.
func listBeforeRename(side *workspace.Side, p drift.Path, oldest object.ID, ours map[string]string) ([]*history.Commit, error) {
	base := p.Record().Base
	if oldest.IsZero() || !base.Exists() {
		return nil, nil
	}
	atPin, err := side.Source.Commit(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	if pinned, err := atPin.File(p.Source); err != nil || pinned == base {
		return nil, err
	}
	renames, parent, err := Renames(side, oldest)
	renamed, found := renames[p.Source]
	if err != nil || !found || renamed.From.File == base {
		return nil, err
	}
	before := *side
	before.Commit, before.Baseline = parent, side.Baseline.WithHead(parent, "")
	ours[renamed.From.Source], p.Source = ours[p.Source], renamed.From.Source
	return listPassed(&before, []drift.Path{p}, ours)
}

func judgePassed(side *workspace.Side, outcome drift.Input, dropping []drift.Path, ours map[string]string) ([]passed, error) {
	if err := side.Source.Reach(side.Commit); err != nil {
		return nil, err
	}
	entries, err := listPassed(side, dropping, ours)
	if err != nil {
		return nil, err
	}
	var ids []object.ID
	sources := map[object.ID][]string{}
	for _, entry := range slices.Backward(entries) {
		if sources[entry.ID] == nil {
			ids = append(ids, entry.ID)
		}
		sources[entry.ID] = append(sources[entry.ID], entry.Paths()...)
	}
	after := *side
	after.Input = outcome
	judged, err := changes.Judge(&after, ids, changes.Options{})
	all := make([]passed, len(judged))
	for i := range judged {
		all[i] = passed{judged[i], sources[ids[i]]}
	}
	return all, err
}
