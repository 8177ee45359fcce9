package apply

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/upkeep"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// SyncOptions says how far a sync goes.
type SyncOptions struct {
	DryRun      bool
	Commit      bool
	AllowRewind bool
	Choices     mirror.Choices
	Messages    io.Writer // Gets the output of verify commands and hooks.
}

// Synced is one upstream's part of a sync.
type Synced struct {
	upkeep.Sync
	Gate     gate.Upstream // On the planned working tree, or, with Commit, on the planned commit.
	Verified []Verification
	Backlog  bool // An earlier sync was written and not committed.

	backlog backlog
}

// active reports whether there is anything to verify or to commit.
func (s *Synced) active() bool { return s.Plan.Baseline != nil || len(s.Plan.Edits()) > 0 || s.Backlog }

// Outcome is what a sync planned, and how far it got.
type Outcome struct {
	Upstreams []*Synced
	Written   bool
	Commit    object.ID
	Notes     []string
}

// Done reports whether nothing is left for a person to do.
func (o *Outcome) Done() bool {
	return len(o.Upstreams) > 0 && !slices.ContainsFunc(o.Upstreams, func(s *Synced) bool {
		return s.Gate.Verdict != gate.Pass || len(s.Plan.Open()) > 0 ||
			slices.ContainsFunc(s.Verified, func(v Verification) bool { return v.Result != Passed && v.Result != Skipped })
	})
}

type syncRun struct {
	*Writer
	SyncOptions
	Outcome
	w        *workspace.Workspace
	status   gitrepo.Status
	writes   []write
	planned  object.Snapshot // The working tree after the sync.
	backlogs []object.Edit   // Uncommitted files that belong in the commit, and that the sync does not write.
}

// Sync plans, judges the planned tree, writes it, verifies it and commits it, in that order.
// The outcome says how far it got also when there is an error.
func (w *Writer) Sync(opened *workspace.Workspace, options SyncOptions) (*Outcome, error) {
	r := &syncRun{Writer: w, SyncOptions: options, w: opened}
	return &r.Outcome, r.run()
}

func (r *syncRun) run() error {
	if operation := r.Repo.Operation(); operation != "" && r.SyncOptions.Commit {
		return fmt.Errorf("a %s is in progress; finish or abort it before sync --commit", operation)
	}
	if err := r.plan(); err != nil {
		return err
	}
	guarded := make(chan error, 1)
	writes := slices.Clone(r.writes)
	go func() { guarded <- r.guard(writes, r.status, r.Upstreams[0].Downstream) }()
	if err := cmp.Or(r.judge(), r.withBacklogAdvice(<-guarded)); err != nil {
		return err
	}
	r.writes = writes // Now with what the guard saw on disk.
	if r.DryRun || !slices.ContainsFunc(r.Upstreams, (*Synced).active) {
		return nil
	}
	// The file system takes renames one at a time, which leaves a core for the history.
	message := sync.OnceValues(r.message)
	var background sync.WaitGroup
	defer background.Wait()
	written, err := r.write(func() {
		if r.SyncOptions.Commit && r.Done() {
			background.Go(func() { _, _ = message() })
		}
	})
	if err != nil {
		return err
	}
	if err := r.verifyAll(); err != nil || !r.SyncOptions.Commit || !r.Done() {
		return err
	}
	text, err := message()
	if err != nil {
		return err
	}
	return r.commitAll(written, text)
}

func (r *syncRun) plan() error {
	sides, err := r.w.LoadAll()
	if err != nil {
		return err
	}
	for _, side := range sides {
		planned, err := upkeep.PlanSync(r.w, side, r.AllowRewind, r.Choices)
		if err != nil {
			return r.w.About(side.Scope, err)
		}
		synced := &Synced{Sync: planned}
		if r.status, err = r.w.Status(); err == nil {
			synced.backlog, err = findBacklog(r.w, side, r.status)
		}
		if err != nil {
			return err
		}
		synced.Backlog = synced.backlog.sync
		r.Upstreams = append(r.Upstreams, synced)
	}
	for _, path := range slices.Concat(r.Choices.Ours, r.Choices.Theirs) {
		if !slices.ContainsFunc(r.Upstreams, func(s *Synced) bool {
			return slices.ContainsFunc(s.Plan.Steps, func(step mirror.Step) bool { return object.Within(step.Path, path) || step.From == path })
		}) {
			r.Upstreams = nil
			return fmt.Errorf("there is nothing to choose for %s; driftgate sync --dry-run lists the paths that are open", quote.Path(path))
		}
	}
	return r.collectWrites()
}

func (r *syncRun) collectWrites() (err error) {
	for _, s := range r.Upstreams {
		for i := range s.Plan.Steps {
			step := &s.Plan.Steps[i]
			for _, edit := range step.Edits() {
				w := write{Edit: edit, conflicted: step.Action == mirror.Conflict && edit.File.Exists()}
				if step.Disposable.Exists() {
					w.expendable = []object.File{step.Disposable}
				}
				if w.head, err = r.w.Head.File(edit.Path); err != nil {
					return err
				}
				r.writes = append(r.writes, w)
			}
		}
	}
	return nil
}

// judge has the real gate look at the planned tree. Red is reported; no verdict stops the sync.
func (r *syncRun) judge() error {
	edits := editsOf(r.writes)
	if err := r.findBacklogFiles(); err != nil {
		return err
	}
	for _, s := range r.Upstreams {
		in := s.Input
		before, changes := s.Downstream, edits
		if r.SyncOptions.Commit {
			before.Root, changes = r.w.Head.Root, slices.Concat(edits, r.backlogs)
		}
		var err error
		if in.Downstream, err = before.With(changes...); err != nil {
			return err
		}
		in.Rivals = maps.Clone(in.Rivals)
		for _, other := range r.Upstreams {
			in.Downstream.Store = object.Either(in.Downstream.Store, other.Upstream.Store)
			if rival, overlaps := in.Rivals[other.Scope.Name]; overlaps && other.Plan.Baseline != nil {
				rival.Baseline = other.Plan.Baseline
				in.Rivals[other.Scope.Name] = rival
			}
		}
		if s.Plan.Baseline != nil {
			in.Baseline = s.Plan.Baseline
		}
		r.planned = in.Downstream
		s.Gate, _ = gate.Judge(in)
		if i := slices.IndexFunc(s.Gate.Controls, func(c controls.Control) bool { return c.Result == controls.Broken }); i >= 0 {
			s.Gate.Err = fmt.Errorf("%w: %s", gate.ErrBrokenControl, s.Gate.Controls[i].Detail)
		}
		if s.Gate.Err != nil {
			return r.w.About(s.Scope, s.Gate.Err)
		}
	}
	return nil
}

func (r *syncRun) write(onPublish func()) (*transaction, error) {
	t := &transaction{Writer: r.Writer, onPublish: onPublish, writes: r.writes, head: r.w.Head, source: r.planned.Store, refresh: !r.SyncOptions.Commit || !r.Done()}
	for _, s := range r.Upstreams {
		t.baselines = append(t.baselines, Baseline(s.Side, &s.Plan)...)
	}
	if len(t.writes)+len(t.baselines) == 0 {
		return t, nil
	}
	var err error
	if t.governed, err = r.newlyGoverned(); err == nil {
		err = t.run()
	}
	r.Written = err == nil
	return t, err
}
