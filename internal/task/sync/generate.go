package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// withGenerators makes two rounds where a generator is due, since it may read our copies. The first
// writes those. The generators run, and the second writes their outputs like any other file, verifies and commits.
func withGenerators(ctx context.Context, round func(earlier *run) (*run, error)) (*Result, error) {
	first, err := round(nil)
	if err != nil || !first.awaitsGenerators() || first.Stopped() {
		return &first.Result, err
	}
	if err := first.generateAll(ctx); err != nil || first.outputs == nil {
		return &first.Result, err
	}
	second, err := round(first)
	if len(second.Upstreams) != len(first.Upstreams) {
		return &first.Result, err
	}
	for i, u := range second.Upstreams {
		done := first.Upstreams[i].Plan
		isRepeated := func(step mirror.Step) bool {
			return step.Action != mirror.Generate && slices.ContainsFunc(done.Steps, func(s mirror.Step) bool { return s.Path == step.Path })
		}
		later := slices.DeleteFunc(u.Plan.Steps, isRepeated)
		u.Plan.Steps = append(slices.DeleteFunc(done.Steps, isGenerate), later...)
		u.Plan.Notes, u.Plan.Relicensed, u.Baseline = done.Notes, done.Relicensed, first.Upstreams[i].Baseline
	}
	second.Written = second.Written || first.Written
	return &second.Result, err
}

func isGenerate(step mirror.Step) bool { return step.Action == mirror.Generate }

// awaitsGenerators reports whether this is a first round, after which generators are to run. An open conflict may be among what they read.
func (r *run) awaitsGenerators() bool {
	has := func(test func(mirror.Step) bool) bool {
		return slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return slices.ContainsFunc(u.Plan.Steps, test) })
	}
	return r.before == nil && !r.DryRun && has(isGenerate) && !has(func(step mirror.Step) bool { return step.Action == mirror.Conflict })
}

// holdCommitForGenerators leaves the commit to the second round.
func (r *run) holdCommitForGenerators() {
	if r.awaitsGenerators() {
		r.commitsLater, r.Request.Commit = r.Request.Commit, false
	}
}

// tools gives a plan the formatter and, in a second round, what the generators have made.
func (r *run) tools() mirror.Move {
	move := mirror.Move{Format: r.format}
	if r.before != nil {
		move.Outputs = r.before.outputs
	}
	return move
}

// dueGenerators returns those that an upstream's plan asks for.
func (u *Upstream) dueGenerators() (due []*drift.Generator) {
	for _, step := range u.Plan.Steps {
		if generator := u.Scope.GeneratorOf(step.Path); isGenerate(step) && !slices.Contains(due, generator) {
			due = append(due, generator)
		}
	}
	return due
}

// guardOutputs refuses to run a generator over content that git does not have.
func (r *run) guardOutputs() error {
	var changes []worktree.Change
	for _, u := range r.Upstreams {
		for _, step := range u.Plan.Steps {
			if row, _ := u.Baseline.Row(step.Path); isGenerate(step) && step.Open {
				change := worktree.Change{Disposable: []drift.File{row.Downstream}}
				change.Path, change.File = step.Path, row.Downstream
				changes = append(changes, change)
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	probe, err := r.checkout.Begin(r.w.Head, changes)
	if err != nil {
		return err
	}
	return probe.Guard(r.status, r.Upstreams[0].Downstream)
}

// generateAll sets outputs, unless a generator fails. The files on disk stay as they were.
func (r *run) generateAll(ctx context.Context) error {
	outputs := map[string]mirror.Output{}
	for _, u := range r.Upstreams {
		for _, generator := range u.dueGenerators() {
			made, failure, err := r.generate(ctx, u, generator)
			command := quote.Always(strings.Join(generator.Run, " "))
			if err != nil {
				return fmt.Errorf("the generator %s could not run: %w; the other files are synced, and not committed", command, err)
			}
			if failure != "" {
				u.failGenerator(generator, "the generator "+command+" failed: "+failure)
				return nil
			}
			maps.Copy(outputs, made)
		}
	}
	r.outputs = outputs
	return nil
}

func (u *Upstream) failGenerator(generator *drift.Generator, why string) {
	for i := range u.Plan.Steps {
		if step := &u.Plan.Steps[i]; u.Scope.GeneratorOf(step.Path) == generator {
			step.Action, step.Causes = mirror.Leave, []cause.Cause{cause.GeneratorFailed{Err: errors.New(why)}}
		}
	}
}

func (r *run) generate(ctx context.Context, u *Upstream, generator *drift.Generator) (made map[string]mirror.Output, failure string, err error) {
	folder, err := git.TempFolder("driftgate-upstream-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(folder)
	if failure, err = r.layOutInputs(u, generator, folder); err != nil || failure != "" {
		return nil, failure, err
	}
	restore, err := r.checkout.Borrow(generator.Outputs)
	if err != nil {
		return nil, "", err
	}
	defer func() { err = cmp.Or(err, restore()) }()

	before := r.statBeforeRun(generator.Outputs)
	runErr := r.commandFor(ctx, generator.Run, "DRIFTGATE_UPSTREAM="+folder).Run()
	if _, ran := errors.AsType[*exec.ExitError](runErr); ran {
		return nil, runErr.Error(), nil
	} else if runErr != nil {
		return nil, "", runErr
	}
	if stale := r.staleArtifact(generator.Outputs, before); stale != "" {
		return nil, stale, nil
	}
	made, err = r.readOutputs(u, generator.Outputs)
	return made, "", err
}

// readOutputs returns the files as git would store them.
func (r *run) readOutputs(u *Upstream, paths []string) (map[string]mirror.Output, error) {
	changes := make([]git.Change, len(paths))
	for i, path := range paths {
		row, _ := u.Baseline.Row(path)
		changes[i] = git.Change{Path: path, Index: row.Downstream, Unstaged: true}
	}
	edits, err := r.w.Repo.AsAdded(changes)
	made := map[string]mirror.Output{}
	for _, edit := range edits {
		if !edit.File.IsRegular() {
			return nil, fmt.Errorf("%s %w as a regular file", quote.Path(edit.Path), fs.ErrNotExist)
		}
		made[edit.Path] = mirror.Output{Blob: drift.Blob{File: edit.File}}
	}
	return made, cmp.Or(err, r.w.Repo.StoreBlobs(r.w.Repo, edits))
}
