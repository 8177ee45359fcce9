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
func (h planHistory) PassedOver(paths []drift.Path, outcome drift.Input) (lost []mirror.Lost, err error) {
	side := h.side
	// Nothing shows which commit a submodule's files are, unless they have an upstream. So the row's reason must say.
	paths = slices.DeleteFunc(slices.Clone(paths), func(p drift.Path) bool {
		filled := outcome.Filled(p.Name, p.Upstream)
		return filled != nil && filled.Upstream == ""
	})
	ours := map[string]string{} // By each of upstream's names.
	for _, p := range paths {
		ours[p.Source] = p.Name
		if !side.HasHistory() && p.HasOriginal() {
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
	earlier, err := listBeforeRenames(side, dropping, entries, ours)
	return append(entries, earlier...), err
}

// listBeforeRenames continues a listing for the files whose merge base is from before they got their names.
func listBeforeRenames(side *workspace.Side, dropping []drift.Path, listed []*history.Commit, ours map[string]string) ([]*history.Commit, error) {
	const renamesPerFile = 10
	if len(listed) == 0 {
		return nil, nil
	}
	atPin, err := side.Source.Commit(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	query := history.Query{From: []object.ID{side.Commit}}
	for _, p := range dropping {
		pinned, err := atPin.File(p.Source)
		if err != nil {
			return nil, err
		}
		if base := p.Record().Base; base.Exists() && base != pinned && p.HasOriginal() {
			query.Paths = append(query.Paths, p.Source)
		}
	}
	pasts, err := history.Files(side.Source, query, history.Bounds{Renames: renamesPerFile * len(query.Paths)})
	if err != nil {
		return nil, err
	}
	isListed := map[object.ID]bool{}
	for _, commit := range listed {
		isListed[commit.ID] = true
	}
	var earlier []*history.Commit
	for _, p := range dropping {
		for _, change := range pasts[p.Source] {
			if change.Path == p.Source && isListed[change.Commit.ID] {
				continue
			}
			if change.After == p.Record().Base {
				break
			}
			ours[change.Path] = ours[p.Source]
			earlier = append(earlier, &history.Commit{ID: change.Commit.ID, Changes: []history.Change{change}})
		}
	}
	return earlier, nil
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
