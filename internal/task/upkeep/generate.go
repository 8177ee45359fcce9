package upkeep

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// generate runs the generators that the plans ask for, on a scratch copy of the working tree that has the planned files.
// It runs none if nothing is to be written, or if a conflict may be among what they read.
func (j *job) generate() (map[string]mirror.Output, error) {
	upstreams := j.result.Upstreams
	has := func(action mirror.Action) bool {
		return slices.ContainsFunc(upstreams, func(u *Upstream) bool { return u.has(action) })
	}
	outputs := map[string]mirror.Output{}
	if j.DryRun || !has(mirror.Generate) || has(mirror.Conflict) || j.result.stopAtNewLicence(j.AcceptLicence) {
		return outputs, nil
	}
	var runs []task.Generation
	files, err := j.withoutOtherWork(upstreams)
	if err != nil {
		return nil, err
	}
	var stores object.Store
	for _, u := range upstreams {
		for i := range u.Plan.Steps {
			if step := &u.Plan.Steps[i]; needsFileOnDisk(u.Scope, step) {
				delete(files, step.Path)
			}
		}
		for _, edit := range u.Plan.Edits() {
			files[edit.Path] = edit.File
		}
		planned, err := u.Downstream.With(u.Plan.Edits()...)
		if err != nil {
			return nil, err
		}
		stores = object.Either(object.Either(stores, planned.Store), u.Upstream.Store)
		for _, generator := range u.dueGenerators() {
			run, failure := task.Generation{Generator: generator, Upstream: u.Upstream}, ""
			if j.pick != nil {
				if run.Upstream, failure, err = pickedInputs(u, generator, commits.Plain(j.pick.commits)); err != nil {
					return nil, err
				}
			}
			if failure != "" {
				maps.Copy(outputs, run.Failed(failure))
				continue
			}
			runs = append(runs, run)
		}
	}
	made, err := j.checkout.Generate(runs, stores, editsOf(files), j.Messages)
	maps.Copy(outputs, made)
	return outputs, err
}

// withoutOtherWork returns what a generator must see in place of uncommitted work, which would otherwise end up in its outputs.
// The copies are those from which the plans start. Where a commit is to follow, the other files are as that will have them.
func (j *job) withoutOtherWork(upstreams []*Upstream) (map[string]object.File, error) {
	files := map[string]object.File{}
	if j.Commit {
		status, err := j.w.Repo.Status([]string{""})
		if err != nil {
			return nil, err
		}
		for _, change := range status.Changes {
			if change.Head.Mode != object.Submodule && !j.readsFromDisk(upstreams, change.Path) {
				files[change.Path] = change.Head
			}
		}
	}
	for _, u := range upstreams {
		start, err := u.pending.Start()
		if err != nil {
			return nil, err
		}
		for path := range start.Edited {
			if _, rowMoved := start.RowMoved[path]; rowMoved || !u.Scope.Matches(path) {
				continue
			}
			if files[path], err = start.File(path); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// readsFromDisk reports whether the plans may rest on a file as it is in the working tree.
func (j *job) readsFromDisk(upstreams []*Upstream, path string) bool {
	isScript := func(g drift.Generator) bool { return slices.Contains(g.NamedFiles(), path) }
	return slices.Contains(j.w.OwnFiles(), path) || slices.ContainsFunc(upstreams, func(u *Upstream) bool {
		return u.Scope.Matches(path) || slices.Contains(u.Scope.Patches().OwnFiles(), path) || slices.ContainsFunc(u.Scope.Generators, isScript)
	})
}

func editsOf(files map[string]object.File) (edits []object.Edit) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		edits = append(edits, object.Edit{Path: path, File: files[path]})
	}
	return edits
}

// prover proves an upstream's generated files against what their rows name: our files before the job, and the inputs with the earlier picks.
// It is nil in a dry run, which runs nothing.
func (j *job) prover(u *Upstream, all []*Upstream) (mirror.Prover, error) {
	if j.DryRun || len(u.Scope.Generators) == 0 {
		return nil, nil //nolint:nilnil // A plan takes nil for no prover.
	}
	files, err := j.withoutOtherWork(all)
	if err != nil {
		return nil, err
	}
	prove := j.checkout.Prover(u.Downstream.Store, editsOf(files), j.Messages)
	return func(generator *drift.Generator, tree drift.Snapshot) (map[string]mirror.Output, error) {
		picks, err := withEarlierPicks(u, generator, nil)
		if err != nil {
			return nil, err
		}
		for i := range picks {
			picked, failure, err := withCommit(tree, generator, &picks[i])
			if err != nil {
				return nil, err
			}
			if failure == "" {
				tree = picked
			}
		}
		return prove(generator, tree)
	}, nil
}

// pastInputs returns the latest versions up to the pin in which a generator's inputs may have changed.
func pastInputs(side *workspace.Side, pinned drift.Snapshot) (versions []drift.Snapshot, err error) {
	if pinned.Format == 0 {
		return nil, nil
	}
	const most = 200
	query := history.Query{From: []object.ID{side.Baseline.Pin()}, Walk: history.FirstParents, Limit: most, StandIns: history.PinnedReleases | history.OwnCommits}
	for _, generator := range side.Scope.Generators {
		for _, pattern := range generator.Inputs {
			query.Paths = append(query.Paths, glob.Root(pattern))
		}
	}
	past, err := side.Source.Log(query)
	for _, commit := range past {
		versions = append(versions, commit.Snapshot)
	}
	return versions, err
}

// withScripts gives a plan's start the files that the generators' commands name, as they are on disk: those are what runs.
func withScripts(start drift.Snapshot, onDisk *drift.Input) (drift.Snapshot, error) {
	var edits []object.Edit
	for i := range onDisk.Scope.Generators {
		for _, path := range onDisk.Scope.Generators[i].NamedFiles() {
			file, err := onDisk.Downstream.File(path)
			if err != nil {
				return start, err
			}
			if file.Exists() && !onDisk.Scope.Matches(path) {
				edits = append(edits, object.Edit{Path: path, File: file})
			}
		}
	}
	return start.With(edits...)
}

// dueGenerators returns those that an upstream's plan asks for.
func (u *Upstream) dueGenerators() (due []*drift.Generator) {
	for i := range u.Plan.Steps {
		step := &u.Plan.Steps[i]
		if generator := u.Scope.GeneratorOf(step.Path); step.Action == mirror.Generate && !slices.Contains(due, generator) {
			due = append(due, generator)
		}
	}
	return due
}

// pickedInputs returns upstream at the pin, with what some picks and the earlier ones do to a generator's inputs.
// If those inputs cannot be had, failure says why.
func pickedInputs(u *Upstream, generator *drift.Generator, picks []mirror.Commit) (tree drift.Snapshot, failure string, err error) {
	tree = u.Upstream
	all, err := withEarlierPicks(u, generator, picks)
	if err != nil {
		return tree, "", err
	}
	for i := range all {
		if tree, failure, err = withCommit(tree, generator, &all[i]); err != nil || failure != "" {
			return tree, failure, err
		}
	}
	return tree, "", nil
}

// withEarlierPicks returns some picks and those that a generator's outputs have already, oldest first.
func withEarlierPicks(u *Upstream, generator *drift.Generator, picks []mirror.Commit) ([]mirror.Commit, error) {
	ids, unknown, err := commits.ResolvePicks(u.Side, u.Baseline.Record(generator.Outputs[0]).Why().Picks())
	if err == nil && len(unknown) > 0 {
		err = fmt.Errorf("upstream no longer has the picked %s", quote.List(unknown))
	}
	if err != nil {
		return nil, err
	}
	for _, pick := range picks {
		if !pick.InPin && !slices.Contains(ids, pick.ID) {
			ids = append(ids, pick.ID)
		}
	}
	if ids, err = commits.InOrder(u.Side, ids); err != nil {
		return nil, err
	}
	loaded, err := commits.Load(u.Side, ids)
	return commits.Plain(loaded), err
}

// withCommit merges a commit's changes to the inputs into a tree.
func withCommit(tree drift.Snapshot, generator *drift.Generator, commit *mirror.Commit) (_ drift.Snapshot, failure string, err error) {
	differences, err := object.Differences(commit.Before, commit.After)
	if err != nil {
		return tree, "", err
	}
	tree.Store = object.Either(tree.Store, commit.After.Store)
	var edits []object.Edit
	for _, d := range slices.DeleteFunc(differences, func(d object.Difference) bool { return !generator.Reads(d.Path) }) {
		held, err := tree.BlobAt(d.Path)
		if err != nil {
			return tree, "", err
		}
		change := threeway.Change{Before: tree.BlobOf(d.Path, d.Before), After: tree.BlobOf(d.Path, d.After)}
		merged, err := change.Merge(held, threeway.Options{})
		if err != nil || !merged.IsClean() {
			return tree, object.Short(commit.ID) + " does not merge into its input " + quote.Path(d.Path) + ", so pick the earlier commits too", err
		}
		edits = append(edits, merged.Edit(d.Path))
	}
	tree, err = tree.With(edits...)
	return tree, "", err
}
