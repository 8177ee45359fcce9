package upkeep

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// guard returns an error that names whatever the sync must not write over, or pass over.
func (j *job) guard(d *draft, transaction *worktree.Transaction) error {
	upstreams := j.result.Upstreams
	if err := transaction.Guard(j.status(), upstreams[0].Downstream); err != nil {
		// The obstacles may be the files of an earlier sync, to another commit.
		for _, u := range upstreams {
			if pin := u.Baseline.Pin(); u.pending.IsSync && pin != u.Commit {
				return fmt.Errorf("%w; an earlier sync is not committed yet, and driftgate sync --name %s --ref %s --commit finishes it", err, u.Scope.Name, pin)
			}
		}
		return j.explainResolutions(err)
	}
	handled := map[string]bool{} // By any upstream, since their directories can be nested.
	for _, u := range upstreams {
		for i := range u.Plan.Steps {
			if step := &u.Plan.Steps[i]; step.Open || step.Writes {
				handled[step.Path] = true
			}
		}
	}
	for _, u := range upstreams {
		if err := u.refuseOldConflicts(handled); err != nil {
			return err
		}
		if err := u.refuseHalfUndone(); err != nil {
			return err
		}
	}
	return j.refuseToUnstage(d)
}

// explainResolutions rewords a refusal that is only about resolved conflicts. To stash or commit those is no cure.
func (j *job) explainResolutions(err error) error {
	inTheWay, isRefusal := errors.AsType[worktree.InTheWayError](err)
	open := map[string]*worktree.Conflict{}
	for _, u := range j.result.Upstreams {
		maps.Copy(open, u.pending.Conflicts())
	}
	if !isRefusal || j.continues || slices.ContainsFunc(inTheWay.Paths, func(path string) bool { return open[path] == nil }) {
		return err
	}
	return fmt.Errorf("the sync would replace uncommitted work on its conflicts, so it wrote nothing: %s; "+
		"git add each resolution and run driftgate sync --continue first, or give one up with git checkout HEAD -- PATH and sync again", quote.List(inTheWay.Paths))
}

// refuseUncommittedOriginals keeps a copy from being committed ahead of its original.
func (j *job) refuseUncommittedOriginals(scope *drift.Scope) error {
	originals, err := j.w.UncommittedOriginals(scope)
	if err != nil || !j.Commit {
		return err
	}
	for _, original := range originals {
		// One that a sync has written is a copy too, and is committed with its row.
		if !slices.ContainsFunc(j.w.Scopes, func(scope *drift.Scope) bool { return scope.Matches(original.Path) }) {
			return fmt.Errorf("the original %s has changes that are not committed; commit them first, or sync without --commit and commit both together", quote.Path(original.Path))
		}
	}
	return nil
}

// refuseOldConflicts stops at the markers of an earlier sync whose conflict upstream has since taken away.
// No step would name the file, and where edits are allowed, the gate would not either.
func (u *Upstream) refuseOldConflicts(handled map[string]bool) error {
	edited, err := u.pending.Edited()
	if err != nil {
		return err
	}
	var marked []string
	for _, file := range edited {
		record := u.Baseline.Record(file.Path)
		isNewOfOurs := !file.Before.Exists() && !record.Upstream().Exists() // Nothing was merged into it.
		if handled[file.Path] || !u.Scope.Matches(file.Path) || record.Ours == file.After || isNewOfOurs {
			continue
		}
		// A file may have markers by design, as a test's input does.
		if n := markersIn(u.Downstream, file.After); n > 0 && n > markersIn(u.Downstream, file.Before)+markersIn(u.Upstream, record.Upstream()) {
			marked = append(marked, file.Path)
		}
	}
	if len(marked) == 0 {
		return nil
	}
	return fmt.Errorf("there are conflict markers from an earlier merge, so the sync wrote nothing: %s; "+
		"resolve them, or restore the file from git, and sync again", quote.List(marked))
}

// markersIn counts conflict markers. A file that cannot be read as text has none, since no merge wrote it.
func markersIn(snapshot drift.Snapshot, file drift.File) int {
	content, err := snapshot.Content(file)
	if err != nil || merge.IsBinary(content) {
		return 0
	}
	return merge.Markers(content)
}

// refuseHalfUndone stops where git has undone files of an earlier sync, and not their rows.
// Where edits are allowed, the gate would pass them, and no later sync would bring those changes.
func (u *Upstream) refuseHalfUndone() error {
	if !u.Scope.AllowsEdits() {
		return nil
	}
	undone, err := u.pending.PutBack()
	if err != nil || len(undone) == 0 {
		return err
	}
	return fmt.Errorf("the baseline has an earlier sync that these files have lost again, so this one wrote nothing: %s; "+
		"run driftgate sync --abort and sync again, or keep each as it is with driftgate record PATH --reason \"why\"", quote.List(undone))
}

// refuseToUnstage protects the versions that only the index has, of files that the plans do not write.
// What an earlier sync staged can be made again, so it is no loss.
func (j *job) refuseToUnstage(d *draft) error {
	if d.isEmpty {
		return nil
	}
	replacing := map[string]object.File{}
	if j.Commit {
		for _, edit := range slices.Concat(d.earlier, d.own) {
			replacing[edit.Path] = edit.File
		}
	}
	var lost []string
	for _, change := range j.status().Changes {
		if !change.Index.Exists() || change.Index == change.Head {
			continue
		}
		file, replaced := replacing[change.Path]
		wroteIt := func(u *Upstream) bool { return slices.Contains(u.pending.Written(change.Path), change.Index) }
		var loses bool
		if u := j.ownerOf(change.Path); u != nil {
			replaced = replaced || u.Plan.Baseline != nil
			loses = replaced && u.pending.HasOnlyStagedWords()
		} else {
			loses = replaced && file != change.Index && !slices.ContainsFunc(j.result.Upstreams, wroteIt)
		}
		if loses {
			lost = append(lost, change.Path)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("the sync would replace a staged version that is in no file or commit, so it wrote nothing: %s; "+
		"commit that version, or give it up with git add, and sync again", quote.List(lost))
}
