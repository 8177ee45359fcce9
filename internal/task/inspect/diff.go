package inspect

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
)

// FileDiff is the change to one path.
type FileDiff struct {
	drift.Path
	threeway.Delta
	Patches []string // The patch files that change it, each with its subject.
}

// Diff returns our local patches, or else what upstream has changed since the baseline.
// The paths are as the user typed them; none stands for all.
func Diff(w *workspace.Workspace, typed []string, incoming bool) (diffs []FileDiff, err error) {
	selected, err := w.Select(typed)
	if err != nil {
		return nil, err
	}
	deltaOf := orDisagreement(LocalPatch)
	switch {
	case incoming:
		deltaOf = Incoming
	case len(selected.Named) == 0:
		deltaOf = orDisagreement(briefPatch)
	}
	for i, side := range selected.Sides {
		if err := side.Input.PrefetchMerges(selected.Paths[i]); err != nil {
			return diffs, err
		}
		for _, p := range selected.Paths[i] {
			delta, err := deltaOf(&side.Input, &p)
			if err != nil {
				return diffs, err
			}
			if !delta.Empty() {
				diffs = append(diffs, FileDiff{p, delta, side.Scope.Patches().Reasons(p.Name)})
			}
		}
	}
	return diffs, nil
}

// briefPatch leaves out the lines of a file that only one side holds, which would be all of it.
func briefPatch(in *drift.Input, p *drift.Path) (threeway.Delta, error) {
	delta, err := LocalPatch(in, p)
	isOneSided := !p.Recorded().Upstream.Exists() || !p.Downstream.Exists()
	if isOneSided && p.Patches() == nil {
		delta.Hunks = nil
	}
	return delta, err
}
