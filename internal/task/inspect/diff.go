package inspect

import (
	"errors"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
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
		if err := side.PrefetchMerges(selected.Paths[i]); err != nil {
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

// deltaFunc gives the change that a diff shows for a path.
type deltaFunc func(*drift.Input, *drift.Path) (threeway.Delta, error)

// LocalPatch returns how our copy differs from the upstream file that it was last brought up to.
func LocalPatch(in *drift.Input, p *drift.Path) (threeway.Delta, error) {
	switch {
	case !p.InScope(), p.IsVerbatim():
		return threeway.Delta{}, nil
	case !p.HasOriginal():
		return threeway.Delta{Note: "it is generated, so upstream has no file to compare it with"}, nil
	}
	pooled := in.Pooled()
	base, err := pooled.MergeBase(p.Name, lastCarried(in, p))
	if err != nil {
		return threeway.OrNote(threeway.Delta{}, err)
	}
	return threeway.OrNote(threeway.Change{Before: base, After: pooled.Ours(p.Name, p.Downstream)}.Diff())
}

// Incoming returns what upstream has changed in a file since it was last carried.
func Incoming(in *drift.Input, p *drift.Path) (threeway.Delta, error) {
	from := lastCarried(in, p)
	if from == p.Upstream || !p.InScope() {
		return threeway.Delta{}, nil
	}
	if !p.HasOriginal() {
		return threeway.Delta{Note: "the inputs of its generator changed: " + quote.List(in.Scope.GeneratorOf(p.Name).Inputs)}, nil
	}
	pooled := in.Pooled()
	change, err := mirror.UpstreamChange(&pooled, p.Name, from, p)
	if err != nil {
		return threeway.OrNote(threeway.Delta{}, err)
	}
	return threeway.OrNote(change.Diff())
}

// lastCarried returns a path's merge base. Two columns hold no mode, and no row for a file that is equal.
func lastCarried(in *drift.Input, p *drift.Path) drift.File {
	base := p.Record().Base
	switch {
	case !in.Baseline.TwoColumn(), !p.Upstream.Exists():
	case base.Exists():
		base.Mode = p.Upstream.Mode
	case p.State() == drift.Same:
		base = p.Upstream
	}
	return base
}

// orDisagreement wraps whole for a red file that has patch files: it shows only how our copy differs from what the
// patches give. In the whole diff against upstream that would be hard to find, and a lost patch would not show at all.
func orDisagreement(whole deltaFunc) deltaFunc {
	return func(in *drift.Input, p *drift.Path) (threeway.Delta, error) {
		if p.Patches() == nil || p.Severity != drift.Error {
			return whole(in, p)
		}
		base := p.Upstream
		if p.Row != nil {
			base = p.Record().Base // The patches are for this version.
		}
		patched, err := p.Derivation.Expected(in.Upstream.BlobOf(p.Name, base))
		if bad, isBad := errors.AsType[drift.BadPatchError](err); isBad {
			delta, err := whole(in, p)
			return noted(delta, bad.Error()), err
		}
		var delta threeway.Delta
		if err == nil {
			delta, err = threeway.Change{Before: patched, After: in.Ours(p.Name, p.Downstream)}.Diff()
		}
		if err != nil || delta.Empty() {
			return whole(in, p) // That says what cannot be read.
		}
		return noted(delta, "our copy and its patches disagree; this leads from what they give to our copy"), nil
	}
}

// noted puts a note ahead of those that a delta has.
func noted(delta threeway.Delta, note string) threeway.Delta {
	later := delta.Note
	delta.Note = note
	delta.AddNote(later)
	return delta
}
