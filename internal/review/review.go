package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Run reviews a workspace's commit against its merge base with another. The
// workspace must be open on a commit, with Pinned and History set. As with the gate, an error means no verdict.
func Run(w *workspace.Workspace, baseRevision string) (Result, error) {
	result := Result{Result: gate.Result{Verdict: gate.NotRun, Snapshot: w.Label}, Audits: map[string]*Audit{}}
	b, err := openBase(w, baseRevision)
	if err != nil {
		return result, err
	}
	result.Base = b.commit.ID.String()
	upstreams := make([]gate.Upstream, len(w.Scopes))
	for i, scope := range w.Scopes {
		audit, err := b.review(scope, &upstreams[i], i == 0)
		if err != nil {
			upstreams[i] = gate.Unjudged(scope, err)
			continue
		}
		result.Audits[scope.Name] = audit
	}
	result.Result, err = gate.Conclude(w.Label, upstreams)
	return result, err
}

// review judges one upstream. The first also answers for the upstreams that the change removes.
func (b *base) review(scope *drift.Scope, judged *gate.Upstream, first bool) (*Audit, error) {
	side, err := b.head.Load(scope)
	if err != nil {
		return nil, err
	}
	if *judged, _ = gate.Judge(side.Input); judged.Err != nil && !errors.Is(judged.Err, gate.ErrBrokenControl) {
		return nil, judged.Err
	}
	before, err := b.input(side)
	if err != nil {
		return nil, fmt.Errorf("in the base %s: %w", object.Short(b.commit.ID), err)
	}
	audit := &Audit{}
	if audit.Audit, err = mirror.Review(side.Input, before); err != nil {
		return nil, err
	}
	answersFor := b.counterparts[scope.Name]
	if first {
		answersFor = append(answersFor, b.removed...)
		for _, removed := range b.removed {
			audit.Weakenings = append(audit.Weakenings, fmt.Sprintf("The upstream %q was removed, so nothing checks its files.", removed.Name))
		}
	}
	if audit.Frozen, err = b.frozenChanges(answersFor); err != nil {
		return nil, err
	}
	if err := b.addHistory(side, audit); err != nil {
		return nil, err
	}
	amend(judged, audit)
	return audit, nil
}

func (b *base) frozenChanges(scopes []*drift.Scope) ([]string, error) {
	if !slices.ContainsFunc(scopes, func(scope *drift.Scope) bool { return len(scope.Frozen) > 0 }) {
		return nil, nil
	}
	changed, err := object.Changed(b.commit.Snapshot, b.head.Head.Snapshot, nil)
	return slices.DeleteFunc(changed, func(path string) bool {
		return path == drift.ConfigFile || !slices.ContainsFunc(scopes, func(scope *drift.Scope) bool { return path != scope.Baseline && scope.IsFrozen(path) })
	}), err
}

// amend makes the findings those that this change must answer for.
func amend(u *gate.Upstream, audit *Audit) {
	has := func(paths []string, path string) bool {
		_, found := slices.BinarySearch(paths, path)
		return found
	}
	for i := range u.Findings {
		switch f := &u.Findings[i]; {
		case has(audit.Inherited, f.Path):
			f.Severity, f.Message = drift.Warning, f.Message+" (inherited from the base)"
		case f.Kind == drift.Unreviewed && !audit.Adoption && has(audit.Unreviewed, f.Path):
			f.Severity, f.Message = drift.Error, "this change adds an unreviewed row, and only an adoption may"
		}
	}
	add := func(path string, kind drift.Kind, message string) {
		u.Findings = append(u.Findings, gate.Finding{Path: path, Kind: kind, Severity: drift.Error, State: drift.Differs, UpstreamBlob: "-", DownstreamBlob: "-", Message: message})
	}
	for _, path := range audit.Unreviewed {
		if !audit.Adoption && !slices.ContainsFunc(u.Findings, func(f gate.Finding) bool { return f.Path == path && f.Severity == drift.Error }) {
			add(path, drift.Unreviewed, "this change adds an unreviewed row, and only an adoption may")
		}
	}
	for _, change := range audit.Changes {
		if change.Outcome == mirror.Unexplained {
			add(change.Path, mirror.UnexplainedRow, "its row advanced, but neither our copy nor the reason changed")
		}
	}
	for _, path := range audit.Frozen {
		add(path, mirror.FrozenChanged, "the base's config has it frozen")
	}
	slices.SortStableFunc(u.Findings, func(a, b gate.Finding) int { return strings.Compare(a.Path, b.Path) })
}

func fetchAdvice(repo *gitrepo.Repo, revision string) string {
	if repo.IsShallow() {
		return "this clone is shallow; run git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*' (in CI, check out with depth 0)"
	}
	branch := strings.TrimPrefix(revision, "origin/")
	return "run git fetch origin " + quote.Shell(branch) + ", and pass --base " + quote.Shell("origin/"+branch)
}
