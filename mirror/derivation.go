package mirror

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// derivation is the planner's side of a [drift.Derivation]: what a plan does differently for each kind of copy.
// A value serves one file of one plan.
type derivation interface {
	// prepare works out what the file is to become, before anything is decided for it.
	prepare(p *planner, f *file) error
	// target returns what takes the place of a copy that holds nothing of ours.
	target(p *planner, f *file) (drift.Blob, error)
	// mirrored returns the copy that the file's row stands for, if that says mirror.
	mirrored(p *planner, f *file) (drift.Blob, error)
	// obstacle says why the row cannot advance unless other files change too, or is nil.
	obstacle() cause.Cause
	// finish completes the step that a sync has planned.
	finish(f *file, step Step) Step
	// choose takes one side whole.
	choose(p *planner, f *file, chosen side, reason string) (Step, error)
	// record writes down a copy that differs from what is expected.
	record(r *recorder, path *drift.Path) (Step, error)
}

func derivationOf(path *drift.Path) derivation {
	switch path.Derivation.(type) {
	case *drift.Patched:
		return &patched{}
	case *drift.Generator:
		return generated{}
	}
	return copied{}
}

// copied is the derivation of a plain copy.
type copied struct{}

func (copied) prepare(*planner, *file) error { return nil }

func (copied) target(p *planner, f *file) (drift.Blob, error) { return p.Theirs(f.Name, f.Upstream) }

func (copied) mirrored(p *planner, f *file) (drift.Blob, error) {
	return p.MergeBase(f.from.Name, f.record.Base)
}

func (copied) obstacle() cause.Cause { return nil }

func (copied) finish(_ *file, step Step) Step { return step }

func (copied) choose(p *planner, f *file, chosen side, reason string) (Step, error) {
	if chosen == ourSide && f.copied() != f.Expected {
		return p.keepOurs(f, reason)
	}
	return p.takeTheirs(f, cause.ChoseTheirs)
}

func (copied) record(r *recorder, path *drift.Path) (Step, error) { return r.recordCopy(path) }
