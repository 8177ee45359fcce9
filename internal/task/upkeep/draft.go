package upkeep

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// draft is all that a job is about to write and to commit.
type draft struct {
	changes []worktree.Change // What the plans write.
	// earlier holds the files of rows that are not committed yet, but for those that the plans write.
	earlier []object.Edit
	// own holds the config, its lists, the patches and the baselines, where a commit needs them and the plans do not write them.
	own []object.Edit
	// rows is the commit's baseline, if it has only a part of what the one on disk has.
	rows    *baseline.Baseline
	isEmpty bool // There is nothing to write, to verify or to commit.
}

// draft gathers what the plans write, and what else belongs in their commit.
func (j *job) draft() (*draft, error) {
	upstreams := j.result.Upstreams
	d := &draft{isEmpty: !slices.ContainsFunc(upstreams, (*Upstream).hasWork)}
	var patches task.PatchEdits
	for _, u := range upstreams {
		changes := changesOf(&u.Plan)
		for i := range changes {
			changes[i].Disposable = append(changes[i].Disposable, j.ownEarlierWork(u, changes[i].Path)...)
		}
		d.changes = append(d.changes, changes...)
		patches.Add(u.Scope, &u.Plan)
	}
	d.changes = patches.Mark(d.changes)
	if err := patches.RefuseTheft(j.w.AllScopes); err != nil {
		return nil, err
	}
	if err := patches.RefuseRivals(); err != nil {
		return nil, err
	}

	written := d.files()
	for _, u := range upstreams {
		for _, path := range u.pending.Paths {
			if _, isWritten := written[path]; isWritten {
				continue
			}
			file, err := u.Downstream.File(path)
			if err != nil {
				return nil, err
			}
			d.earlier = append(d.earlier, object.Edit{Path: path, File: file})
		}
	}
	if !j.Commit || d.isEmpty {
		return d, nil
	}

	// A commit without driftgate's own files would not be the one that the gate judged.
	written = d.files()
	unwritten := slices.DeleteFunc(j.ownPaths(), func(path string) bool {
		if u := j.ownerOf(path); u != nil {
			return u.Plan.Baseline != nil
		}
		_, isWritten := written[path]
		return isWritten
	})
	var err error
	if d.own, err = upstreams[0].pending.OwnFiles(j.w, unwritten); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(d.own, func(own object.Edit) bool { return own.Path == drift.ConfigFile }) {
		config, err := j.w.ReadFile(drift.ConfigFile)
		if err != nil {
			return nil, err
		}
		if err := git.RefuseSecrets(drift.ConfigFile, config); err != nil {
			return nil, err
		}
	}
	if j.pick != nil && !j.DryRun {
		return d, j.narrowToPick(d)
	}
	return d, nil
}

// ownEarlierWork returns the uncommitted versions of a file that the plan may replace, since they are this command's own.
func (j *job) ownEarlierWork(u *Upstream, path string) []object.File {
	written := u.pending.Written(path)
	switch {
	case len(written) == 0 && !u.pending.HadConflict(path):
		return nil
	case u.Scope.GeneratorOf(path) != nil && u.pending.Interrupted():
		return written // A generator need not give the same bytes twice.
	case j.pick == nil || !j.continues:
		return nil
	}
	// A pick that goes on was planned from its earlier files, and their recorded resolutions.
	if recorded := u.Baseline.Record(path).Ours; u.pending.HadConflict(path) || slices.Contains(written, recorded) {
		return []object.File{recorded}
	}
	return nil
}

// files returns every copy that this sync or an earlier one has written, by its path.
func (d *draft) files() map[string]object.File {
	files := make(map[string]object.File, len(d.changes)+len(d.earlier))
	for _, change := range d.changes {
		files[change.Path] = change.File
	}
	for _, edit := range d.earlier {
		files[edit.Path] = edit.File
	}
	return files
}

// ownPaths returns the config, its path lists, and the patches and the baselines of this sync.
func (j *job) ownPaths() []string {
	paths := append(j.w.OwnFiles(), j.w.PatchFiles()...)
	for _, u := range j.result.Upstreams {
		paths = append(paths, u.Scope.Baseline)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// ownerOf returns the upstream whose baseline is at a path, or nil.
func (j *job) ownerOf(path string) *Upstream {
	if i := slices.IndexFunc(j.result.Upstreams, func(u *Upstream) bool { return u.Scope.Baseline == path }); i >= 0 {
		return j.result.Upstreams[i]
	}
	return nil
}

// isCopy reports whether a path is in a scope, and is none of driftgate's own files.
func (j *job) isCopy(path string) bool {
	isOwn := slices.Contains(j.w.OwnFiles(), path) || slices.ContainsFunc(j.w.AllScopes, func(scope *drift.Scope) bool {
		return scope.Baseline == path || slices.Contains(scope.Patches().OwnFiles(), path)
	})
	return !isOwn && slices.ContainsFunc(j.result.Upstreams, func(u *Upstream) bool { return u.Scope.Matches(path) })
}

// changesOf returns what a plan does to the working tree and the index.
func changesOf(plan *mirror.Plan) []worktree.Change {
	changes := make([]worktree.Change, 0, len(plan.Steps))
	for i := range plan.Steps {
		changes = append(changes, changesOfStep(&plan.Steps[i])...)
	}
	return changes
}

func changesOfStep(step *mirror.Step) (changes []worktree.Change) {
	edits := step.Edits()
	if step.Sides != nil && !step.Writes {
		edits = []object.Edit{step.Sides.Ours.Edit(step.Path)} // The file stays, and the index changes.
	}
	for _, edit := range edits {
		change := worktree.Change{Edit: edit, Conflicted: step.Action == mirror.Conflict && edit.File.Exists()}
		if step.Disposable.Exists() {
			change.Disposable = []object.File{step.Disposable}
		}
		if sides := step.Sides; sides != nil && edit.Path == step.Path {
			change.Conflicted = step.Open
			change.Sides = &worktree.Sides{sides.Base.Edit(step.Path), sides.Ours.Edit(step.Path), sides.Theirs.Edit(step.Path)}
			if !step.Open {
				change.Disposable = append(change.Disposable, sides.Ours.File, sides.Theirs.File)
			}
		}
		changes = append(changes, change)
	}
	return changes
}
