package mirror

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Move says where the pin comes from. It goes to the input's upstream commit.
type Move struct {
	Pinned drift.Snapshot // Upstream at the old pin; the zero Snapshot if that is gone.
	Rewind bool           // Rewrite the pin even if no row changes.
	// BeforeDeletion returns upstream as it was just before it deleted a file that
	// the pin no longer has, or the zero Snapshot. It may be nil.
	BeforeDeletion func(source string) (drift.Snapshot, error)
}

// advance is what Refresh and Sync share: both bring rows up to a newer upstream.
type advance struct {
	drift.Input
	Move
	result drift.Result
}

// task is a path whose row may need to move.
type task struct {
	*drift.Path
	from *drift.Path  // Where upstream had the file before a rename; otherwise Path itself.
	row  baseline.Row // The row of from, undeferred.
	due  bool         // Upstream's change is to be carried now.
}

func (t *task) renamed() bool { return t.from != t.Path }

// copied returns our copy, under whichever name it has.
func (t *task) copied() drift.File {
	if t.Downstream.Exists() {
		return t.Downstream
	}
	return t.from.Downstream
}

// hasLuggage reports whether a rename has anything of ours to take along. If not, a deletion and an addition come to the same.
func (t *task) hasLuggage() bool {
	return t.row.Kind != baseline.Mirror || t.Downstream != t.row.Downstream
}

func (t *task) step(action Action, detail string) Step {
	step := Step{Path: t.Name, Action: action, Detail: detail}
	if t.renamed() {
		step.From = t.from.Name
	}
	return step
}

func (t *task) open(action Action, detail, next string) Step {
	step := t.step(action, detail)
	step.Open, step.Next = true, next
	return step
}

func newAdvance(in drift.Input, move Move) (*advance, error) {
	in.All, in.Only = false, ""
	result, err := drift.Compare(in)
	return &advance{borrowing(in), move, result}, err
}

func (a *advance) transformsChanged() bool { return a.Baseline.Transforms() != a.Scope.Digest() }

// tasks pairs renames, and leaves out the paths that have nothing to do with upstream's move.
// A rename is followed only if follows accepts its two ends.
func (a *advance) tasks(follows func(from, to *drift.Path) bool) ([]task, error) {
	var tasks []task
	for i := range a.result.Paths {
		if p := &a.result.Paths[i]; p.InScope() {
			row := p.Recorded()
			tasks = append(tasks, task{p, p, undeferred(row), p.Behind() || a.Expired(&row)})
		}
	}
	var due []drift.Path
	for _, t := range tasks {
		if t.due {
			due = append(due, *t.Path)
		}
	}
	if err := Prefetch(&a.Input, due); err != nil {
		return nil, err
	}
	return a.pairRenames(tasks, follows)
}

func (a *advance) pairRenames(tasks []task, follows func(from, to *drift.Path) bool) ([]task, error) {
	var gone, arrived []renameEnd
	var sources []*task
	var targets []*drift.Path
	bySimilarity := false
	for i := range tasks {
		switch t := &tasks[i]; {
		case t.due && !t.Upstream.Exists() && t.row.Upstream.Exists():
			gone, sources = append(gone, renameEnd{t.Name, t.Source, t.row.Upstream}), append(sources, t)
			bySimilarity = bySimilarity || t.hasLuggage()
		case t.due && t.Upstream.Exists() && isVacant(t.row):
			targets = append(targets, t.Path)
		}
	}
	if len(gone) == 0 {
		return tasks, nil
	}
	unlisted, err := a.unlistedSince(gone)
	if err != nil {
		return nil, err
	}
	targets = append(targets, unlisted...)
	for _, p := range targets {
		arrived = append(arrived, renameEnd{p.Name, p.Source, p.Upstream})
	}
	pairs, err := findRenames(a.Upstream, gone, arrived, bySimilarity || len(unlisted) > 0)
	if err != nil {
		return nil, err
	}
	claimed := map[*drift.Path]bool{}
	for i, j := range pairs {
		// Whether one file counts as renamed must not depend on the others, or a second sync would plan anew.
		from, to := sources[i], targets[j]
		matters := from.hasLuggage() || j >= len(targets)-len(unlisted) || from.row.Upstream.Blob == to.Upstream.Blob
		if matters && follows(from.Path, to) {
			if to.Expected, _, err = a.Expect(to.Name, to.Upstream); err != nil {
				return nil, err
			}
			from.Path, claimed[to] = to, true
		}
	}
	return slices.DeleteFunc(tasks, func(t task) bool { return claimed[t.from] }), nil
}

// unlistedSince returns the files that only_existing leaves out, and that one
// of the gone files can have become: those that upstream did not have beside it.
func (a *advance) unlistedSince(gone []renameEnd) (unlisted []*drift.Path, err error) {
	if len(a.result.Unlisted) == 0 {
		return nil, nil
	}
	trees := map[object.ID]drift.Snapshot{}
	for _, end := range gone {
		tree, err := a.holding(end.source)
		if err != nil {
			return nil, err
		}
		trees[tree.Root] = tree
	}
	for i := range a.result.Unlisted {
		p := &a.result.Unlisted[i]
		for _, tree := range trees {
			if file, err := tree.File(p.Source); err != nil {
				return nil, err
			} else if !file.Exists() {
				unlisted = append(unlisted, p)
				break
			}
		}
	}
	return unlisted, nil
}

// holding returns a version of upstream that still had a file, or else an empty one.
func (a *advance) holding(source string) (drift.Snapshot, error) {
	if file, err := a.Pinned.File(source); err != nil || file.Exists() {
		return a.Pinned, err
	}
	if a.BeforeDeletion == nil {
		return drift.Snapshot{}, nil
	}
	return a.BeforeDeletion(source)
}

// decideAll turns each task into a step.
func decideAll(tasks []task, decide func(*task) (Step, error)) ([]Step, error) {
	steps := make([]Step, len(tasks))
	return steps, parallel.Each(len(tasks), func(i int) (err error) {
		if steps[i], err = decide(&tasks[i]); isGone(err) {
			steps[i] = tasks[i].open(Leave, err.Error(), "fetch more history, or bring the file up to date by hand and run "+recordCommand(tasks[i].Name))
			return nil
		}
		return err
	})
}

// plan moves the pin along with the rows.
func (a *advance) plan(steps []Step) Plan {
	plan := newPlan(a.Baseline, steps)
	plan.Notes = append(plan.Notes, a.transformNotes()...)
	if plan.Baseline == nil {
		if !a.pinMustMove() {
			return plan
		}
		plan.Baseline = a.Baseline
	}
	plan.Baseline = plan.Baseline.WithHead(a.Commit, a.Baseline.Transforms())
	return plan
}

// pinMustMove reports whether the old pin would hide, from record and from a
// pinned check, which rows are behind now.
func (a *advance) pinMustMove() bool {
	if a.Commit == a.Baseline.Pin() {
		return false
	}
	if a.Rewind || a.Pinned.Format == 0 {
		return true
	}
	in := a.Input
	in.Upstream = a.Pinned
	atPin, err := drift.Compare(in)
	if err != nil {
		return true // A pin that cannot be compared with is worth leaving.
	}
	behind := func(paths []drift.Path) []drift.Path {
		return slices.DeleteFunc(slices.Clone(paths), func(p drift.Path) bool { return !p.Behind() })
	}
	return !slices.EqualFunc(behind(atPin.Paths), behind(a.result.Paths), func(x, y drift.Path) bool {
		return x.Name == y.Name && x.Upstream == y.Upstream
	})
}

func (a *advance) transformNotes() []string {
	if !a.transformsChanged() {
		return nil
	}
	var patched []string
	for i := range a.result.Paths {
		if p := &a.result.Paths[i]; p.State() == drift.Differs && (p.Recorded().Kind != baseline.Mirror || p.Downstream != p.Recorded().Downstream) {
			patched = append(patched, p.Name)
		}
	}
	if len(patched) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The transforms have changed, and patched files are not rewritten. Look at these with driftgate diff: %s.", quote.List(patched))}
}

func recordCommand(path string) string { return "driftgate record " + escape.Argument(path) }
