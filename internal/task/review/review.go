package review

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Run reviews a workspace's commit against its merge base with another. The
// workspace must be open on a commit, with Pinned set. As with the gate, an error means no verdict.
func Run(w *workspace.Workspace, baseRevision string) (Result, error) {
	result := Result{Result: gate.Result{Verdict: gate.NotRun, Snapshot: w.Label}, Audits: map[string]*Audit{}}
	b, err := openBase(w, baseRevision)
	if err != nil {
		return result, err
	}
	result.Base = b.commit.ID.String()
	if err := b.findTouched(); err != nil {
		return result, err
	}
	checked, err := task.Check(w, task.CheckOptions{Amend: func(judged *task.Judged) error {
		audit, err := b.review(judged)
		if err == nil {
			result.Audits[judged.Name] = audit
		}
		return err
	}})
	result.Result = checked.Result
	return result, err
}

// review judges one upstream. The first also answers for the upstreams that the change removes.
func (b *base) review(judged *task.Judged) (*Audit, error) {
	side, scope := judged.Side, judged.Side.Scope
	before, err := b.input(side)
	if err != nil {
		return nil, fmt.Errorf("in the base %s: %w", object.Short(b.commit.ID), err)
	}
	compared, err := Compare(side.Input, before)
	if err != nil {
		return nil, err
	}
	audit := &compared
	audit.editedUnderCommits = editedUnderCommits(side.Input, before)
	if !side.HasHistory() {
		audit.Declined = nil // Its notes name no commits, and the rows tell of what is passed over.
	}
	if audit.Picks, err = confirmPicks(side, before); err != nil {
		return nil, err
	}
	if audit.Relicensed, err = licenceChanges(side, before, audit.arrivals); err != nil {
		return nil, err
	}
	if b.touched[scope.Name] {
		if audit.heldDeclined, err = newlyHeldDeclined(side, before); err != nil {
			return nil, err
		}
	}
	atTip, err := b.atTip(scope.Name)
	if err != nil {
		return nil, err
	}
	answersFor := slices.Concat(b.counterparts[scope.Name], atTip)
	if scope == b.head.Scopes[0] {
		answersFor = append(answersFor, b.removed...)
		for _, removed := range b.removed {
			audit.Weakenings = append(audit.Weakenings, fmt.Sprintf("The upstream %q was removed, so nothing checks its files.", removed.Name))
		}
	}
	if scope.Name != b.head.AllScopes[0].Name {
		audit.Weakenings = append(audit.Weakenings, b.movedCoverage(scope)...)
	} else if err := b.reviewCoverage(judged, audit); err != nil {
		return nil, err
	}
	audit.Frozen = b.frozenChanges(answersFor)
	if err := b.addHistory(side, audit); err != nil {
		return nil, err
	}
	return audit, amend(&judged.Upstream, audit, side.Input)
}

func (b *base) frozenChanges(scopes []*drift.Scope) (frozen []string) {
	for _, path := range b.changed {
		freezes := func(scope *drift.Scope) bool { return path != scope.Baseline && scope.IsFrozen(path) }
		if path != drift.ConfigFile && slices.ContainsFunc(scopes, freezes) {
			frozen = append(frozen, path)
		}
	}
	return frozen
}

// movedCoverage tells a review under --name that its upstream is no longer the first, which answers for covers.
func (b *base) movedCoverage(scope *drift.Scope) []string {
	first := b.head.AllScopes[0].Name
	answered := slices.ContainsFunc(b.counterparts[scope.Name], func(old *drift.Scope) bool {
		covers, _ := old.Coverage()
		return len(covers) > 0
	})
	if !answered || b.head.Scopes[0].Name == first {
		return nil
	}
	return []string{fmt.Sprintf("The upstream %q comes first now and answers for covers, so --name %s misses a file without an owner.", first, scope.Name)}
}

// reviewCoverage tells of a narrower covers, and excuses the unowned files that the base had just so.
func (b *base) reviewCoverage(judged *task.Judged, audit *Audit) error {
	if b.workspace == nil {
		return nil
	}
	before := b.workspace.AllScopes[0]
	oldCovers, oldOurs := before.Coverage()
	covers, ours := judged.Side.Scope.Coverage()
	for _, pattern := range oldCovers {
		if !slices.Contains(covers, pattern) {
			audit.Weakenings = append(audit.Weakenings, "covers no longer has "+quote.Path(pattern)+", so a file there needs no owner.")
		}
	}
	for _, pattern := range ours {
		if len(oldCovers) > 0 && !slices.Contains(oldOurs, pattern) {
			audit.Weakenings = append(audit.Weakenings, quote.Path(pattern)+" counts as our own now, so it needs no upstream.")
		}
	}
	for _, path := range judged.Compared.Unowned {
		old, err := b.commit.File(path)
		if err != nil {
			return err
		}
		now, err := b.head.Head.File(path)
		if err != nil {
			return err
		}
		if old == now && before.IsUnowned(path) {
			audit.Inherited = append(audit.Inherited, path)
		}
	}
	slices.Sort(audit.Inherited)
	return nil
}
