package adopt

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Handover is the rows that another upstream's baseline gave up, because their files have a new owner.
type Handover struct {
	From  string // That baseline's path.
	Paths []string
}

// takeOver moves to a new baseline the rows that it would leave stale in the others.
func (j *job) takeOver(adopted *Adopted) error {
	overlapping, _ := adopted.Scope.Rivals()
	if len(overlapping) == 0 {
		return nil
	}
	in := adopted.Input
	in.All, in.AllowEmpty = true, true
	result, err := drift.Compare(in)
	if err != nil {
		return err
	}
	for _, other := range j.w.AllScopes {
		if !slices.Contains(overlapping, other.Name) {
			continue
		}
		giver, err := j.baselineOf(other)
		if errors.Is(err, workspace.ErrNoBaseline) {
			continue
		} else if err != nil {
			return err
		}
		paths, inherited := rowsLost(giver.rows, result.Paths)
		for _, step := range adopted.Steps {
			// A renamed copy must stay red, also where the other upstream has taken it for a file of ours.
			if record := giver.rows.Record(step.Path); step.Open && record.Kind == baseline.Unreviewed && !record.Base.Exists() {
				paths = append(paths, step.Path)
			}
		}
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

// rowsLost returns the paths of a baseline that have a new owner, and that one's rows with what they inherit.
func rowsLost(giver *baseline.Baseline, taken []drift.Path) (paths []string, inherited []baseline.Row) {
	for _, p := range taken {
		old, listed := giver.Row(p.Name)
		if !listed || !p.InScope() {
			continue
		}
		paths = append(paths, p.Name)
		if p.Row != nil {
			inherited = append(inherited, inherit(*p.Row, &old))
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
