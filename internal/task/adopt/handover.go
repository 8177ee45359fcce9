package adopt

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Handover is the rows that another upstream's baseline gave up, because their files have a new owner.
type Handover struct {
	From  string // That baseline's path.
	Paths []string
}

// takeOver moves to a new baseline the rows that it would leave stale in the others.
func (j *job) takeOver(adopted *Adopted) error {
	for _, other := range j.w.AllScopes {
		if other == adopted.Scope || !enclosesAny(other, adopted.Scope) {
			continue
		}
		giver, err := j.baselineOf(other)
		if errors.Is(err, workspace.ErrNoBaseline) {
			continue
		} else if err != nil {
			return err
		}
		paths, inherited := rowsLost(&giver, adopted)
		if len(paths) == 0 {
			continue
		}
		giver.rows, adopted.Baseline = giver.rows.With(nil, paths), adopted.Baseline.With(inherited, nil)
		j.keep(giver)
		j.keep(pending{scope: adopted.Scope, rows: adopted.Baseline})
		adopted.TakenOver = append(adopted.TakenOver, Handover{other.Baseline, paths})
		if rival, isRival := adopted.Rivals[other.Name]; isRival {
			rival.Baseline = giver.rows
			adopted.Rivals[other.Name] = rival
		}
	}
	return nil
}

func (j *job) baselineOf(scope *drift.Scope) (pending, error) {
	if p := j.pending.of(scope.Name); p != nil {
		return *p, nil
	}
	rows, saved, err := j.w.Baseline(scope)
	return pending{scope, rows, saved}, err
}

// enclosesAny reports whether a map of the inner scope lies at or in a folder of the outer one.
func enclosesAny(outer, inner *drift.Scope) bool {
	return slices.ContainsFunc(inner.Maps, func(m drift.Map) bool { return depthAt(outer, m.To) >= 0 })
}

// depthAt returns the length of a scope's innermost folder around a path, or -1.
func depthAt(scope *drift.Scope, path string) int {
	depth := -1
	for _, m := range scope.Maps {
		if object.Within(path, m.To) {
			depth = max(depth, len(m.To))
		}
	}
	return depth
}

// rowsLost returns the paths that a baseline no longer owns, and the new owner's rows with what they inherit.
func rowsLost(giver *pending, taker *Adopted) (paths []string, inherited []baseline.Row) {
	takesVacantPaths := !slices.ContainsFunc(taker.Scope.Maps, func(m drift.Map) bool { return m.OnlyExisting })
	for old := range giver.rows.Rows("") {
		row, isTaken := taker.Baseline.Row(old.Path)
		isNested := taker.Scope.Matches(old.Path) && depthAt(taker.Scope, old.Path) > depthAt(giver.scope, old.Path)
		switch {
		case isTaken:
			paths, inherited = append(paths, old.Path), append(inherited, inherit(row, old))
		case isNested && takesVacantPaths:
			paths = append(paths, old.Path)
		}
	}
	return paths, inherited
}

// inherit keeps an old row's reason and promise. The reason goes on excusing only what is true under either upstream.
func inherit(row baseline.Row, old *baseline.Row) baseline.Row {
	if row.Keeps == "" && row.Downstream.Exists() {
		row.Keeps = old.Keeps
	}
	if row.Kind != baseline.Unreviewed {
		return row
	}
	row.Reason = baseline.ParseReasons(row.Reason).With(baseline.ParseReasons(old.Reason)...).String()
	isStillLocal := old.Kind == baseline.Local && !row.Upstream.Exists()
	isStillOmitted := old.Kind == baseline.Omitted && !row.Downstream.Exists()
	if isStillLocal || isStillOmitted {
		// An edit since the old row was written stays red.
		row.Kind, row.Downstream = old.Kind, old.Downstream
	}
	return row
}
