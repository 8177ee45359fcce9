// Package branches merges the baseline when git merges two branches:
// afterwards from the index ([Resolve]), or as git's merge driver ([Drive]).
//
// It merges row by row, where a line merge would conflict on neighbours. It keeps every reason and comment,
// and never writes a row that claims more than both branches did: what they dispute is left for the gate to find red.
package branches

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Merged is one baseline that was merged.
type Merged struct {
	Path string
	Result
}

// Resolve merges each baseline that git has left in conflict, and writes it. [Stage] then tells git.
func Resolve(checkout *task.Checkout, w *workspace.Workspace) (all []Merged, err error) {
	var files []worktree.File
	for _, scope := range w.AllScopes {
		onDisk, err := w.ReadFile(scope.Baseline)
		if err != nil {
			continue // Whoever reads it next says what is wrong with it.
		}
		sides, unmerged, err := sidesOf(w.Repo, scope.Baseline)
		if err != nil {
			return nil, err
		}
		if !unmerged || isResolvedByHand(w.Repo, onDisk, sides) {
			continue
		}
		sides.Precedes = precedesIn(w, scope)
		result, err := mergeBaselines(quote.Path(scope.Baseline), sides, filesIn(w.Repo))
		if err != nil {
			return nil, err
		}
		// A person may have begun to resolve it by hand.
		result.Content = keepComments(result.Content, onDisk, sides.Base, sides.Ours, sides.Theirs)
		all, files = append(all, Merged{scope.Baseline, result}), append(files, worktree.File{Path: scope.Baseline, Content: result.Content, Was: onDisk})
	}
	return all, checkout.Write(files...)
}

// isResolvedByHand is false for what git has left, and for what [Drive] has, which could not ask the upstream.
func isResolvedByHand(repo *git.Repo, onDisk []byte, sides versions) bool {
	if merge.Markers(onDisk) > 0 {
		return false
	}
	driven, err := mergeBaselines("", sides, filesIn(repo))
	// Git may have converted the line endings.
	return err != nil || !slices.EqualFunc(bytes.Fields(onDisk), bytes.Fields(driven.Content), bytes.Equal)
}

// precedesIn asks an upstream's history. Where that cannot be had, no order is known.
func precedesIn(w *workspace.Workspace, scope *drift.Scope) func(a, b baseline.ID) bool {
	return func(a, b baseline.ID) bool {
		source, err := w.Source(scope)
		if err != nil {
			return false
		}
		if source.Reach(a) != nil || source.Reach(b) != nil {
			return false
		}
		precedes, err := source.IsAncestor(a, b)
		return precedes && err == nil
	}
}

// AgreeOnPins reports whether git has left a baseline unmerged, and the branches dispute the pin of none.
func AgreeOnPins(w *workspace.Workspace) (agree bool, err error) {
	for _, scope := range w.AllScopes {
		sides, unmerged, err := sidesOf(w.Repo, scope.Baseline)
		if err != nil {
			return false, err
		}
		if !unmerged {
			continue
		}
		result, err := mergeBaselines(quote.Path(scope.Baseline), sides, filesIn(w.Repo))
		if err != nil || result.PinsDiffer {
			return false, nil //nolint:nilerr // Resolve reports it, unless a person has resolved the file.
		}
		agree = true
	}
	return agree, nil
}

// Stage marks the merged baselines as resolved, as they are on disk by now.
func Stage(repo *git.Repo, all []Merged) (err error) {
	for _, merged := range all {
		err = errors.Join(err, repo.MarkResolved(merged.Path))
	}
	return err
}

func sidesOf(repo *git.Repo, path string) (sides versions, unmerged bool, err error) {
	sides.Copies = blobsIn(repo)
	stages, err := repo.Stages(path)
	const largest = 1 << 30
	for i, content := range []*[]byte{&sides.Base, &sides.Ours, &sides.Theirs} {
		if err == nil && stages[i].Exists() {
			*content, err = repo.Blob(stages[i].Blob, largest)
		}
	}
	return sides, stages != [3]object.File{}, err
}

// Drive merges three files as git hands them to a merge driver, and writes the result over ours.
func Drive(ctx context.Context, dir, base, ours, theirs string) (Merged, error) {
	repo, err := git.Discover(ctx, cmp.Or(dir, "."), &git.TreeCache{})
	if err != nil {
		return Merged{}, err
	}
	defer repo.Close()
	place := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	sides := versions{Copies: blobsIn(repo)}
	var errs [3]error
	sides.Base, errs[0] = os.ReadFile(place(base))
	sides.Ours, errs[1] = os.ReadFile(place(ours))
	sides.Theirs, errs[2] = os.ReadFile(place(theirs))
	if err := errors.Join(errs[:]...); err != nil {
		return Merged{}, err
	}
	result, err := mergeBaselines("the baseline", sides, filesIn(repo))
	if err != nil {
		// Git shows our file as the conflict, so it must not look resolved.
		marked, _, mergeErr := merge.Merge(sides.Base, sides.Ours, sides.Theirs, merge.Labels{Ours: "ours", Theirs: "theirs"})
		if mergeErr == nil {
			mergeErr = os.WriteFile(place(ours), marked, 0o600)
		}
		return Merged{}, errors.Join(err, mergeErr)
	}
	return Merged{Result: result}, os.WriteFile(place(ours), result.Content, 0o600)
}

func blobsIn(repo *git.Repo) object.Snapshot {
	return object.Snapshot{Store: repo, Format: repo.Format}
}

// filesIn merges our copies as git will. A version that cannot be read proves nothing.
func filesIn(repo *git.Repo) fileMerger {
	return func(base, ours, theirs baseline.File) (baseline.File, bool) {
		switch {
		case ours == base:
			return theirs, true
		case theirs == base:
			return ours, true
		}
		if !base.IsRegular() || !ours.IsRegular() || !theirs.IsRegular() {
			return baseline.File{}, false
		}
		var texts [3][]byte
		for i, file := range []baseline.File{base, ours, theirs} {
			var err error
			if texts[i], err = repo.Blob(file.Blob, object.MaxContent); err != nil || merge.IsBinary(texts[i]) {
				return baseline.File{}, false
			}
		}
		merged, conflicts, err := merge.Merge(texts[0], texts[1], texts[2], merge.Labels{})
		file := baseline.File{Blob: repo.Format.Sum("blob", merged), Mode: ours.Mode}
		if ours.Mode == base.Mode {
			file.Mode = theirs.Mode
		}
		return file, err == nil && conflicts == 0
	}
}
