package mirror

import (
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// RevertedUnreleased returns an open step for each copy with a pick that upstream's default branch has reverted.
// It is for a copy that follows releases, whose picks come from that branch, and whose own upstream shows the revert only a release later.
func RevertedUnreleased(in drift.Input, paths []drift.Path, history History) (steps []Step, err error) {
	p := &planner{Input: in.Pooled(), Move: Move{History: history}}
	originals := map[*drift.Path][]string{}
	var sources []string
	for i := range paths {
		if path := &paths[i]; path.InScope() && len(path.Record().Why().Picks()) > 0 {
			if originals[path], err = sourcesOf(&in, path); err != nil {
				return nil, err
			}
			sources = append(sources, originals[path]...)
		}
	}
	if len(sources) == 0 {
		return nil, nil
	}
	all, err := history.Unreleased(sources)
	if err != nil {
		return nil, err
	}
	for i := range paths {
		path := &paths[i]
		for _, pick := range all {
			if !slices.Contains(originals[path], pick.Source) || !path.Record().Why().HasPick(pick.ID) {
				continue
			}
			revert, err := p.revertOf(path.Name, pick, all)
			if err != nil && !threeway.IsUnreadable(err) {
				return nil, err
			}
			isDeclined := slices.ContainsFunc(p.Baseline.Declined(), func(note baseline.Declined) bool { return note.Commit == revert })
			if !revert.IsZero() && !isDeclined && !path.Record().Why().HasPick(revert) {
				steps = append(steps, newFile(path).open(Leave, cause.RevertedUnreleased{Pick: pick.ID, Revert: revert}))
			}
		}
	}
	return steps, nil
}

// sourcesOf returns upstream's paths that one of ours is made from: its original, or its generator's inputs.
func sourcesOf(in *drift.Input, path *drift.Path) (sources []string, err error) {
	originals, err := path.Derivation.Sources(path, in.Upstream)
	for _, original := range originals {
		sources = append(sources, original.Path)
	}
	return sources, err
}

// revertOf returns the later one of some commits that has wholly taken a pick out, unless it has come back since.
// Where a commit only moves its lines to another file, the search goes on there.
func (p *planner) revertOf(path string, pick FileChange, changes []FileChange) (revert baseline.ID, err error) {
	change, err := pick.change().at(&p.Input, path)
	if err != nil {
		return revert, err
	}
	for last := pick; ; {
		at := slices.IndexFunc(changes, func(c FileChange) bool { return c.ID == last.ID && c.Source == last.Source })
		next := slices.IndexFunc(changes[at+1:], func(c FileChange) bool { return c.Source == last.Source })
		if at < 0 || next < 0 {
			return revert, nil
		}
		last = changes[at+1+next]
		state, err := p.stateIn(change, path, last.After)
		switch {
		case err != nil:
			return baseline.ID{}, err
		case state == evidence.Present:
			revert = baseline.ID{}
		case state == evidence.Absent && revert.IsZero():
			heir, err := p.heirIn(last, change, path)
			if err != nil {
				return revert, err
			}
			if heir == "" {
				revert = last.ID
				continue
			}
			last.Source = heir
			if changes, err = p.History.Unreleased([]string{heir}); err != nil {
				return revert, err
			}
		}
	}
}

func (p *planner) stateIn(change threeway.Change, path string, file drift.File) (evidence.State, error) {
	version, err := p.Theirs(path, file)
	if err != nil {
		return evidence.Unclear, err
	}
	return change.StateIn(version)
}

// heirIn returns the other file to which a commit gives the lines that it takes from one, or "".
func (p *planner) heirIn(loss FileChange, change threeway.Change, path string) (string, error) {
	commits, err := p.History.Alone([]baseline.ID{loss.ID})
	if err != nil || len(commits) == 0 {
		return "", err
	}
	others, err := object.Differences(commits[0].Before, commits[0].After)
	if err != nil {
		return "", err
	}
	var ends []rename.End
	for _, other := range others {
		if other.Path != loss.Source && other.After.IsRegular() {
			ends = append(ends, rename.End{Source: other.Path, File: other.After})
		}
	}
	texts, err := object.Texts(change.Before, change.After)
	if texts == nil {
		return "", err
	}
	// Its added lines mark a change. One that only deletes is marked by what stays of the file.
	marks, old := rename.LongLines(texts[1]), rename.LongLines(texts[0])
	added := maps.Clone(marks)
	maps.DeleteFunc(added, func(line string, _ bool) bool { return old[line] })
	if len(added) > 0 || loss.After.Exists() {
		marks = added
	}
	for _, end := range rename.Plausible([]rename.End{{Source: loss.Source, File: loss.Before}}, ends) {
		version, err := p.Theirs(path, end.File)
		if err != nil {
			return "", err
		}
		text, _ := version.Text() // What cannot be read has no line.
		if rename.HasMost(text, marks) {
			return end.Source, nil
		}
	}
	return "", nil
}
