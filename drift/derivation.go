package drift

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Derivation is how one of our files comes from upstream's: it is [Copied], [Patched], or made by a [Generator].
// Each Blob that it is given is a row's upstream file, under our path.
type Derivation interface {
	// Expected returns what the gate compares our copy with.
	Expected(upstream Blob) (Blob, error)
	// MergeSide returns upstream's file as one side of a merge with our copy.
	MergeSide(upstream Blob) (Blob, error)
	// Sources returns the upstream files that a path is made from.
	Sources(p *Path, upstream Snapshot) ([]Edit, error)
	// HasOriginal reports whether one upstream file stands behind the copy, so that the two can be compared and merged.
	HasOriginal() bool
	// Patches returns the patch files that change the copy, in the order in which they apply.
	Patches() []*patch.File

	// isVerbatim is [Path.IsVerbatim].
	isVerbatim(p *Path) bool
	// reads reports which sides of a path must be read, whatever its row says.
	reads(p *Path) (theirs, ours bool)
	// admits is the premise that every row of such a file has, beside that of its kind.
	admits(in *Input, p *Path, kind baseline.Kind) (bool, error)
}

// DerivationOf returns how the file at a downstream path comes from upstream's.
func (s *Scope) DerivationOf(path string) Derivation {
	if s != nil && s.derivations[path] != nil {
		return s.derivations[path]
	}
	return Copied{s}
}

// Copied is the [Derivation] of a file that is upstream's, after the transforms of its text.
type Copied struct{ scope *Scope }

// Expected implements [Derivation].
func (c Copied) Expected(upstream Blob) (Blob, error) { return c.MergeSide(upstream) }

// MergeSide implements [Derivation]. It reads nothing unless a transform is for the path.
func (c Copied) MergeSide(upstream Blob) (Blob, error) {
	if !c.scope.canTransform() {
		return Blob{}, ErrNoScope
	}
	if !c.isTransformed(upstream.Path, upstream.File) {
		return upstream, nil
	}
	content, err := upstream.Bytes()
	if errors.Is(err, object.ErrTooLarge) {
		if upstream.StartsAsBinary() {
			return upstream, nil
		}
		err = fmt.Errorf("%w; leave it out of the transforms' paths", err)
	}
	if err != nil {
		return Blob{}, fmt.Errorf("transforming upstream's %s: %w", quote.Path(upstream.Path), err)
	}
	transformed := c.scope.Transform(upstream.Path, content)
	if bytes.Equal(transformed, content) {
		return upstream, nil
	}
	return upstream.With(upstream.Mode, transformed), nil
}

func (c Copied) isTransformed(path string, file File) bool {
	return file.IsRegular() && len(c.scope.textStepsFor(path)) > 0
}

// Sources implements [Derivation].
func (Copied) Sources(p *Path, _ Snapshot) ([]Edit, error) {
	return []Edit{{Path: p.Source, File: p.Upstream}}, nil
}

// HasOriginal implements [Derivation].
func (Copied) HasOriginal() bool { return true }

// Patches implements [Derivation].
func (Copied) Patches() []*patch.File { return nil }

func (Copied) isVerbatim(p *Path) bool { return p.State() == Same }

func (c Copied) reads(p *Path) (theirs, ours bool) {
	return c.isTransformed(p.Name, p.Upstream), false
}

func (Copied) admits(_ *Input, _ *Path, kind baseline.Kind) (bool, error) {
	return kind != baseline.Generated, nil
}
