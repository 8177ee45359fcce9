package upkeep

import (
	"slices"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/upkeep/branches"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Upstream is one upstream's part of a sync.
type Upstream struct {
	Planned
	Gate     gate.Upstream // On the planned working tree, or, with Commit, on the planned commit.
	Versions Versions      // From HEAD's pin to the target. A pick has none.
	Verified []Verification
	// Stopped says that its licence has become another one, and that nothing is written until a person accepts that.
	Stopped bool

	pending  *worktree.Pending // Nil in a refresh.
	finishes bool
}

// Result is what a sync planned, and how far it got.
type Result struct {
	Upstreams []*Upstream
	Written   bool
	Commit    object.ID
	Notes     []string
	Merged    []branches.Merged // The baselines that a refresh took out of a git conflict.
	Waiting   bool              // It did not go on, because conflicts have no staged resolution.
}

// Done reports whether nothing is left for a person to do.
func (r *Result) Done() bool {
	return len(r.Upstreams) > 0 && !slices.ContainsFunc(r.Upstreams, (*Upstream).needsPerson)
}

// stopAtNewLicence marks the upstreams whose new licence needs a person's word, and reports whether there is one.
func (r *Result) stopAtNewLicence(accepted bool) bool {
	for _, u := range r.Upstreams {
		u.Stopped = u.NeedsAcceptance() && !accepted
	}
	return r.Stopped()
}

// Stopped reports whether a new licence has kept everything from being written.
func (r *Result) Stopped() bool {
	return slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return u.Stopped })
}

// Staged reports whether this sync, or an earlier one, is written and waits for its commit.
func (r *Result) Staged() bool {
	return r.Written || slices.ContainsFunc(r.Upstreams, (*Upstream).Finishes)
}

func (u *Upstream) needsPerson() bool {
	return u.Stopped || u.Gate.Verdict != gate.Pass || len(u.Plan.Open()) > 0 || slices.ContainsFunc(u.Verified, Verification.failed)
}

// hasWork reports whether there is anything to verify or to commit.
func (u *Upstream) hasWork() bool {
	return u.Plan.Baseline != nil || u.writesFiles() || u.finishes
}

func (u *Upstream) writesFiles() bool {
	return slices.ContainsFunc(u.Plan.Steps, func(step mirror.Step) bool { return step.Writes || step.Sides != nil })
}

// Finishes reports whether an earlier command has written the sync, which is not committed yet.
func (u *Upstream) Finishes() bool { return u.finishes }

func (u *Upstream) has(action mirror.Action) bool {
	return slices.ContainsFunc(u.Plan.Steps, func(step mirror.Step) bool { return step.Action == action })
}

// unmergedAfter returns the paths that the index has as conflicts once the plan is carried out.
func (u *Upstream) unmergedAfter() []string {
	paths := slices.Clone(u.Unmerged)
	for i := range u.Plan.Steps {
		step := &u.Plan.Steps[i]
		if step.Sides != nil {
			paths = slices.DeleteFunc(paths, func(path string) bool { return path == step.Path })
		}
		if step.Sides != nil && step.Open {
			paths = append(paths, step.Path)
		}
	}
	return paths
}

// HasUnmerged reports whether conflicts wait in git's index.
func (r *Result) HasUnmerged() bool {
	return slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return len(u.unmergedAfter()) > 0 })
}
