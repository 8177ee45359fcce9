package drift

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Patched is the [Derivation] of a copy that our patch files change.
//
// A patch fits only some versions of a file. So a merge leaves the patches
// out of both of upstream's sides, and takes what they do for edits of ours.
type Patched struct {
	Copied
	files []*patch.File
}

// BadPatchError names a patch file that does not apply to upstream's file.
type BadPatchError struct{ Patch *patch.File }

func (e BadPatchError) Error() string {
	return "the patch " + e.Patch.String() + " does not apply to upstream's file"
}

// Expected implements [Derivation]. It fails with a [BadPatchError] if a patch does not apply.
func (d *Patched) Expected(upstream Blob) (Blob, error) {
	content, err := upstream.Bytes()
	if err != nil {
		return Blob{}, fmt.Errorf("patching upstream's %s: %w", quote.Path(upstream.Path), err)
	}
	patched, failed := d.scope.patches.Apply(upstream.Path, patch.Version{Mode: upstream.Mode, Content: content})
	if failed != nil {
		return Blob{}, BadPatchError{failed}
	}
	return upstream.With(patched.Mode, patched.Content), nil
}

// Patches implements [Derivation].
func (d *Patched) Patches() []*patch.File { return d.files }

func (*Patched) isVerbatim(*Path) bool { return false }

func (*Patched) reads(*Path) (theirs, ours bool) { return true, true }

// admits demands that the patches apply, and that our copy has what they change.
// Whatever else a row excuses, it must not hide that the copy and the patches disagree.
func (d *Patched) admits(in *Input, p *Path, kind baseline.Kind) (bool, error) {
	hasNothingToCompare := p.BadPatch != "" || !p.Expected.Exists()
	switch {
	case kind == baseline.Generated:
		return false, nil
	case p.Expected == p.Downstream:
		return true, nil
	case kind == baseline.Deferred:
		// The patches are for the version before the deferred change, which a check does not read.
		// So the row fails only if they fit upstream's new file too, and our copy plainly lacks some of them.
		if hasNothingToCompare || !p.Downstream.Exists() {
			return true, nil
		}
		state, err := d.stateIn(in, p)
		return !state.LacksSome(), err
	case hasNothingToCompare:
		return false, nil
	case !p.Downstream.Exists():
		return kind == baseline.Omitted, nil
	case p.Expected.Mode != p.Upstream.Mode && p.Expected.Mode != p.Downstream.Mode:
		return false, nil
	}
	state, err := d.stateIn(in, p)
	return state == evidence.Present, err
}

// Fuzz is what patch would make of patches that do not apply as they are.
type Fuzz int

// The answers.
const (
	FuzzFails     Fuzz = iota
	FuzzGivesCopy      // They apply with fuzz, and give our copy.
	FuzzInCopy         // They apply with fuzz, and our copy has what they change, among other edits.
	FuzzNotInCopy      // They apply with fuzz, and our copy lacks some of that.
)

// FuzzFor is for a path with a BadPatch. It only chooses the advice, so what cannot be read fails.
func (in *Input) FuzzFor(p *Path) Fuzz {
	upstream, upstreamErr := patch.VersionOf(in.Upstream.BlobOf(p.Name, p.Upstream))
	copied, copyErr := patch.VersionOf(in.Ours(p.Name, p.Downstream))
	before, err := in.Theirs(p.Name, p.Upstream)
	patched, applies := in.Scope.patches.ApplyWithFuzz(p.Name, upstream, copied)
	if !applies || errors.Join(upstreamErr, copyErr, err) != nil {
		return FuzzFails
	}
	if patched.Equal(copied) {
		return FuzzGivesCopy
	}
	change := threeway.Change{Before: before, After: before.With(patched.Mode, patched.Content)}
	if state, _ := change.StateIn(in.Ours(p.Name, p.Downstream)); state == evidence.Present {
		return FuzzInCopy
	}
	return FuzzNotInCopy
}

// stateIn says how much of the patches' change our copy has.
func (d *Patched) stateIn(in *Input, p *Path) (evidence.State, error) {
	before, err := in.Theirs(p.Name, p.Upstream)
	if err != nil {
		return evidence.Unclear, err
	}
	after, err := in.Expected(p.Name, p.Upstream)
	if err != nil {
		return evidence.Unclear, err
	}
	ours, err := in.ourContent(p)
	if err != nil {
		return evidence.Unclear, err
	}
	if bytes.Equal(after.Content, ours) {
		return evidence.Present, nil
	}
	texts, err := object.Texts(before, after, after.With(after.Mode, ours))
	if texts == nil {
		return evidence.Unclear, err
	}
	answer, err := evidence.Of(texts[0], texts[1], texts[2])
	if err != nil {
		return evidence.Unclear, nil //nolint:nilerr // What is too large to compare proves nothing.
	}
	return answer.State, nil
}
