package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/repin"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// job is one init. It gathers the baselines that change, so that they are written at once.
type job struct {
	*Request
	checkout *task.Checkout
	w        *workspace.Workspace
	pending  pendings
	// sources holds each copy's original, by our path, where the content has shown it. The maps may leave that open
	// for a file that the tracked ref no longer has.
	sources  map[string]string
	tagged   object.ID // The release on another branch that the maps were drafted from, if they were.
	searched string    // The upstream whose search was announced last.
}

// pending is a baseline that is yet to be written.
type pending struct {
	scope *drift.Scope
	rows  *baseline.Baseline
	saved []byte // The file as it was read; nil if there is none.
}

// pendings has at most one for each upstream.
type pendings []*pending

// of returns an upstream's, or nil.
func (all pendings) of(name string) *pending {
	if i := slices.IndexFunc(all, func(p *pending) bool { return p.scope.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (j *job) keep(next pending) {
	if earlier := j.pending.of(next.scope.Name); earlier != nil {
		earlier.rows = next.rows
	} else {
		j.pending = append(j.pending, &next)
	}
}

func (all pendings) files() (files []worktree.File) {
	for _, p := range all {
		files = append(files, worktree.File{Path: p.scope.Baseline, Content: p.rows.Bytes(), Was: p.saved})
	}
	return files
}

// load reads an upstream at its tracked ref, and sees the baselines that are not written yet.
func (j *job) load(scope *drift.Scope) (side *workspace.Side, err error) {
	if j.Redo {
		side, err = j.w.Load(scope)
	} else {
		side, err = j.w.LoadWith(scope, baseline.New(j.w.Repo.Format.Sum("commit", nil)))
	}
	if err != nil {
		return nil, err
	}
	if unmerged := slices.IndexFunc(side.Unmerged, scope.Matches); j.Redo && unmerged >= 0 {
		return nil, fmt.Errorf("%s is in conflict, so its content shows no origin; finish that with driftgate sync --continue, or undo it with driftgate sync --abort", quote.Path(side.Unmerged[unmerged]))
	}
	if own := j.pending.of(scope.Name); own != nil {
		side.Baseline = own.rows
	}
	for name, rival := range side.Rivals {
		if p := j.pending.of(name); p != nil {
			rival.Baseline = p.rows
			side.Rivals[name] = rival
		}
	}
	return side, workspace.NeedPin(scope, side.Baseline)
}

// search loads an upstream, and finds where our copies came from.
func (j *job) search(scope *drift.Scope) (*workspace.Side, *origin.Origin, error) {
	side, err := j.load(scope)
	if err != nil {
		return nil, nil, err
	}
	query := origin.Query{Side: side, Downstream: j.w.Repo, Head: j.w.Head.ID, Tagged: j.tagged}
	if j.At != "" {
		pin, err := side.Source.Resolve(j.At)
		if err != nil {
			return nil, nil, err
		}
		query.Pin = pin.ID
	} else if side.HasHistory() {
		j.showProgress(scope)
	}
	in := side.Input
	in.All, in.AllowEmpty = true, true
	result, err := drift.Compare(in)
	if err != nil {
		return nil, nil, err
	}
	query.Files = slices.DeleteFunc(result.Paths, func(p drift.Path) bool { return !p.HasOriginal() || !p.Downstream.Exists() })
	for i, p := range query.Files {
		query.Files[i].Source = cmp.Or(j.sources[p.Name], p.Source)
	}
	query.Recorded = j.recordedBases(query.Files)
	if err := leaveSideBranch(&query); err != nil {
		return nil, nil, err
	}
	found, err := origin.Find(query)
	if err == nil && !j.Redo {
		err = forgetNamesakes(side, found)
	}
	return side, found, err
}

func (j *job) showProgress(scope *drift.Scope) {
	if progress := j.Access.Progress; progress != nil && j.searched != scope.Name {
		fmt.Fprintf(progress, "Searching the history of %s for the commit that the copy came from...\n", scope.Name)
	}
	j.searched = scope.Name
}

// recordedBases returns the merge bases that a redo may leave only on evidence.
func (j *job) recordedBases(files []drift.Path) map[string]drift.File {
	bases := map[string]drift.File{}
	for _, p := range files {
		switch row := p.Recorded(); {
		case p.Row == nil:
		case row.Kind == baseline.Unreviewed && j.At != "":
			// That base was a guess, and the user knows better.
		default:
			bases[p.Name] = row.Record().Base
		}
	}
	return bases
}

// adopt plans an upstream's baseline, and what other baselines give up to it.
func (j *job) adopt(side *workspace.Side, found *origin.Origin) (adopted Adopted, err error) {
	adopted = Adopted{Tip: side.Commit, Origin: found}
	if adopted.Input, err = side.At(found.ID); err != nil {
		return adopted, err
	}
	if found.Shared > 0 && side.HasHistory() {
		adopted.Release = side.Releases.Of(found.ID)
	}
	if err := needUpstreamFiles(adopted.Input, side.Upstream); err != nil {
		return adopted, err
	}
	if j.Redo {
		old := side.Baseline.Archive()
		adopted.OldPin, adopted.OtherBytes = side.Baseline.Pin(), old.Version == adopted.Archive.Version && !old.HasFilesOf(adopted.Archive)
	} else {
		adopted.Baseline = nil
	}
	bases, err := basesOf(side, found)
	if err != nil {
		return adopted, err
	}
	plan, err := repin.Plan(adopted.Input, bases)
	if err != nil {
		return adopted, err
	}
	// An ignored copy comes into the snapshot only once a row lists it.
	if adopted.Downstream, err = j.w.SnapshotFor(plan.Baseline); err == nil && adopted.Downstream.Root != side.Downstream.Root {
		plan, err = repin.Plan(adopted.Input, bases)
	}
	if err != nil {
		return adopted, err
	}
	adopted.Baseline, adopted.Steps = plan.Baseline, plan.Steps
	j.keep(pending{side.Scope, adopted.Baseline, side.Saved})
	if err := j.takeOver(&adopted); err != nil {
		return adopted, err
	}
	if err := j.proveOutputs(&adopted); err != nil {
		return adopted, err
	}
	if adopted.Missing, err = found.MissingCommits(); err != nil {
		return adopted, err
	}
	missing := slices.Sorted(maps.Keys(adopted.Missing))
	j.holdDoubtful(&adopted, slices.Concat(found.Doubtful, missing), side.Baseline)
	adopted.subject = infer.Subject{Distrusted: missing, Input: adopted.Input, Tip: side.Upstream, Scopes: j.w.AllScopes, History: side.Source, Adopting: true}
	adopted.Gate, _ = gate.Judge(adopted.Input)
	return adopted, adopted.Gate.Err
}

// proveOutputs runs the generators on the pin. A file that they do not make has an edit or is out of date.
func (j *job) proveOutputs(adopted *Adopted) error {
	plan, err := mirror.ProveOutputs(adopted.Input, j.checkout.Prover(nil, nil, j.Messages))
	if plan.Baseline != nil {
		adopted.Baseline = plan.Baseline
	}
	adopted.Unproved = plan.Open()
	return err
}

// holdDoubtful lets each row wait for a person whose copy may lack a change of upstream's.
// A redo asks only where the base has moved, since the row may have been settled.
func (j *job) holdDoubtful(adopted *Adopted, doubtful []string, old *baseline.Baseline) {
	var held []baseline.Record
	for _, name := range slices.Compact(slices.Sorted(slices.Values(doubtful))) {
		record := adopted.Baseline.Record(name)
		isNew := !j.Redo || old.Record(name).Base != record.Base
		if isNew && record.Kind != baseline.Mirror && record.Deferred == nil {
			held, adopted.Doubtful = append(held, record.Held(baseline.HoldOrigin)), append(adopted.Doubtful, name)
		}
	}
	adopted.Baseline, _ = adopted.Baseline.WithRecords(held...)
	j.keep(pending{scope: adopted.Scope, rows: adopted.Baseline})
}

// basesOf returns, by our path, the bases that are not the pin's. A new file that is yet to be carried has an absent one.
func basesOf(side *workspace.Side, found *origin.Origin) (map[string]drift.File, error) {
	bases := maps.Clone(found.Bases)
	for _, source := range found.Uncarried {
		for _, name := range side.Scope.Places(source) {
			if _, hasRow := side.Baseline.Row(name); hasRow {
				continue
			}
			if ours, err := side.Downstream.File(name); err != nil {
				return nil, err
			} else if !ours.Exists() {
				bases[name] = drift.File{}
			}
		}
	}
	return bases, nil
}

// needUpstreamFiles catches a mistyped --from, which would otherwise adopt every copy as our own.
// One of several maps may start at something that upstream gets only after the pin.
func needUpstreamFiles(in drift.Input, tip drift.Snapshot) error {
	for _, m := range in.Scope.Maps {
		if later, _ := tip.Entry(m.From); later.Exists() && len(in.Scope.Maps) > 1 {
			continue
		}
		if entry, err := in.Upstream.Entry(m.From); err != nil || !entry.Exists() {
			return errors.Join(err, fmt.Errorf("upstream %q has no %s at %s; check from", in.Scope.Name, quote.Always(m.From), object.Short(in.Commit)))
		}
	}
	return needSameShape(in)
}
