package upkeep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// series is several picks that each get a commit, while the working tree is written only once.
//
// Each is planned and judged by a job of its own, as it would be alone, but on the tree in memory that the one before leaves.
// Then their commits are stored, one more job writes the last tree, and the branch moves. A kill before that move leaves
// a staged pick with no commit, which the next pick of those commits takes back before it starts again.
//
// A series reports nothing wrong and stops at nothing. It leaves whatever is not plain to the job that picks one commit alone.
type series struct {
	*picker
	writer  *job           // It has the working tree open.
	tip     history.Commit // HEAD, with the tree of the last planned commit.
	chain   mirror.Chain
	rounds  []Round
	planned []git.PlannedCommit // One for each round that has work.
}

// inSeries commits as many as it can of the wanted commits from an index on. Without rounds it has changed nothing, and has no error.
func (p *picker) inSeries(ctx context.Context, from int) ([]Round, error) {
	s := &series{picker: p, writer: p.job(from, from)}
	err := s.begin()
	for next := from; err == nil && next < len(p.wanted); next++ {
		p.showProgress(next)
		err = cmp.Or(ctx.Err(), s.add(p.job(next, next+1)))
	}
	var finish func() error
	if len(s.planned) > 0 {
		s.writer.pick = p.job(from, from+len(s.rounds)).pick
		finish, err = s.prepare()
	}
	if finish == nil {
		zerolog.Ctx(ctx).Debug().AnErr("because", err).Msg("picking one commit alone")
		return nil, nil
	}
	if err := finish(); err != nil {
		return []Round{{s.writer.pick.commits, s.writer.result}}, err
	}
	return s.rounds, nil
}

// leftSeriesOf reports whether a series of some of the commits was interrupted before the branch moved.
func leftSeriesOf(pending *worktree.Pending, named []commits.Commit) bool {
	command := pending.Command()
	isOther := func(pick string) bool {
		return !slices.ContainsFunc(named, func(c commits.Commit) bool { return c.ID.String() == pick })
	}
	return command.Series > 0 && !slices.ContainsFunc(command.Picks[:command.Series], isOther)
}

// begin opens the working tree. It fails unless that is HEAD in all that a pick reads, and no program is to see it between two commits.
func (s *series) begin() (err error) {
	j := s.writer
	if isPlain, err := s.checkout.Repo.CommitsPlainly(); err != nil || !isPlain {
		return cmp.Or(err, errors.New("git has a hook to run, or signs"))
	}
	if j.result.Upstreams, err = j.open(); err != nil {
		return err
	}
	u, head := j.result.Upstreams[0], j.w.Head
	if len(u.Scope.Verify)+len(u.Scope.Generators)+len(u.Scope.Formatters) > 0 || u.Scope.SameRepository {
		return errors.New("a command or an original needs the working tree")
	}
	own := j.ownPaths()
	for _, scope := range j.w.AllScopes {
		own = append(own, scope.Baseline)
	}
	edited, err := u.pending.OwnFiles(j.w, own)
	if err != nil {
		return err
	}
	staged, err := j.w.Repo.Staged(head)
	if err != nil {
		return err
	}
	rows, err := head.File(u.Scope.Baseline)
	if err != nil {
		return err
	}
	switch {
	case len(edited)+len(j.status().Changes)+len(u.pending.Noted()) > 0, u.Downstream.Root != head.Root:
		return errors.New("some work is not committed")
	case slices.ContainsFunc(staged, func(change git.Change) bool { return change.Unmerged }):
		return errors.New("a file is unmerged")
	case head.Format.Sum("blob", u.Saved) != rows.Blob:
		return errors.New("git converts the baseline")
	}
	s.tip = head
	s.tip.Store = object.Either(head.Store, u.Upstream.Store)
	return nil
}

// add plans and judges a job's commit on the tip. It fails unless that is all that the commit needs.
func (s *series) add(j *job) error {
	j.Workspace.Planned, j.pick.chain = &s.tip, &s.chain
	if err := j.openAndPlan(j.planPick); err != nil {
		return err
	}
	d, err := j.draft()
	if err != nil {
		return err
	}
	judged, err := j.judge(d)
	if err != nil {
		return err
	}
	if j.result.stopAtNewLicence(j.AcceptLicence) || !j.result.Done() {
		return errors.New("it needs a person")
	}
	if !d.isEmpty {
		next, err := s.commitOf(j, d, judged)
		if err != nil {
			return err
		}
		s.planned, s.tip.Snapshot = append(s.planned, next), next.Tree
	}
	s.rounds = append(s.rounds, Round{j.pick.commits, j.result})
	return nil
}

// commitOf returns the commit that follows the tip: the tree that the gate has judged, with the job's baseline.
func (s *series) commitOf(j *job, d *draft, judged object.Snapshot) (next git.PlannedCommit, err error) {
	u := j.result.Upstreams[0]
	next = git.PlannedCommit{Edits: u.Plan.Edits(), Message: j.pick.message()}
	if next.Tree, err = s.tip.With(next.Edits...); err != nil {
		return next, err
	}
	if next.Tree.Root != judged.Root || len(d.own)+len(d.earlier) > 0 {
		return next, errors.New("the commit has more than its plan")
	}
	var paths []string
	for i := range u.Plan.Steps {
		step := &u.Plan.Steps[i]
		if !j.isPlainStep(step) {
			return next, errors.New(quote.Path(step.Path) + " is no plain copy")
		}
		if step.Writes && step.File.Exists() {
			paths = append(paths, step.Path)
		}
	}
	if twins, err := object.CaseTwins(next.Tree, paths); err != nil || len(twins) > 0 {
		return next, cmp.Or(err, errors.New("two names differ only in case"))
	}
	if u.Plan.Baseline != nil {
		old, err := s.tip.File(u.Scope.Baseline)
		if err != nil {
			return next, err
		}
		rows := s.tip.Put(u.Scope.Baseline, old.Mode, u.Plan.Baseline.Bytes())
		next.Edits = append(next.Edits, rows)
		if next.Tree, err = next.Tree.With(rows); err != nil {
			return next, err
		}
	}
	if next.Tree.Root == s.tip.Root {
		return next, errors.New("the commit would be empty")
	}
	return next, nil
}

// isPlainStep reports whether a step does no more than to write or delete one regular copy, on which no other file depends.
func (j *job) isPlainStep(step *mirror.Step) bool {
	switch {
	case step.Sides != nil, step.Recorded.Exists():
		return false
	case !step.Writes:
		return true
	}
	isRegular := step.File.IsRegular() || !step.File.Exists()
	return isRegular && step.From == "" && j.isCopy(step.Path) && path.Base(step.Path) != ".gitattributes"
}

// prepare guards the working tree against all the rounds, and stores their commits. It returns what writes the files and moves the branch.
func (s *series) prepare() (finish func() error, err error) {
	j, u := s.writer, s.writer.result.Upstreams[0]
	u.Plan, j.pick.isSeries = s.together(), true
	d := &draft{changes: changesOf(&u.Plan)}
	transaction, err := s.checkout.Begin(j.w.Head, d.changes)
	if err != nil {
		return nil, err
	}
	if err := j.guard(d, transaction); err != nil {
		return nil, err
	}
	// The transaction proves only the last version of each file.
	var versions []object.Edit
	for _, c := range s.planned {
		versions = append(versions, c.Edits...)
	}
	if asIs, err := j.w.Repo.StoresAsIs(s.tip.Snapshot, versions); err != nil || !asIs {
		return nil, cmp.Or(err, errors.New("git may convert a file"))
	}
	ids, err := j.w.Repo.StoreSeries(j.w.Head.ID, s.tip.Store, s.planned)
	if err != nil {
		return nil, err
	}
	return func() error { return s.finish(d, transaction, ids) }, nil
}

// together returns a plan with the last write to each path, and the last baseline.
func (s *series) together() (plan mirror.Plan) {
	last := map[string]mirror.Step{}
	for _, round := range s.rounds {
		next := &round.Upstreams[0].Plan
		plan.Baseline = cmp.Or(next.Baseline, plan.Baseline)
		for _, step := range next.Steps {
			if step.Writes {
				last[step.Path] = step
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(last)) {
		plan.Steps = append(plan.Steps, last[path])
	}
	return plan
}

func (s *series) finish(d *draft, transaction *worktree.Transaction, ids []object.ID) error {
	j, u := s.writer, s.writer.result.Upstreams[0]
	last := s.rounds[len(s.rounds)-1].Upstreams[0]
	u.Gate = last.Gate
	s.tip.ID = ids[len(ids)-1]
	if err := j.write(d, transaction, s.tip.Snapshot, nil); err != nil {
		return err
	}
	if err := transaction.Advance(s.tip.ID, "driftgate pick: "+quote.Count(len(ids), "commit")); err != nil {
		return err
	}
	j.result.Commit = s.tip.ID
	for _, round := range s.rounds {
		if round.Upstreams[0].hasWork() {
			round.Written, round.Commit, ids = true, ids[0], ids[1:]
		}
	}
	return u.pending.Finish(s.tip)
}
