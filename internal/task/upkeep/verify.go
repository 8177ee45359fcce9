package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// VerifyResult is how a verify command ended.
type VerifyResult string

// The results. Only Passed is a pass.
const (
	Passed  VerifyResult = "PASS"
	Failed  VerifyResult = "FAIL"
	Skipped VerifyResult = "SKIPPED"
	NotRun  VerifyResult = "NOT_RUN"
)

// Verification is one verify command and its result.
type Verification struct {
	Command []string     `json:"command"`
	Result  VerifyResult `json:"result"`
	Detail  string       `json:"detail"`
}

func (v Verification) failed() bool { return v.Result != Passed && v.Result != Skipped }

// verify runs the verify commands of each upstream that has something to commit.
func (j *job) verify(ctx context.Context, d *draft) error {
	due := slices.DeleteFunc(slices.Clone(j.result.Upstreams), func(u *Upstream) bool { return !u.hasWork() || len(u.Scope.Verify) == 0 })
	if slices.ContainsFunc(d.changes, func(change worktree.Change) bool { return change.Conflicted }) {
		for _, u := range due {
			j.result.Notes = append(j.result.Notes, fmt.Sprintf("The verify commands of %s were not run, because of the conflicts. Sync again once they are recorded.", u.Scope.Name))
		}
		return nil
	}
	if len(due) == 0 {
		return nil
	}
	own := j.ownContents()
	before, err := j.editedCopies()
	if err != nil {
		return err
	}
	for _, u := range due {
		for _, spec := range u.Scope.Verify {
			result, detail := runVerify(task.Command(ctx, j.w.Repo.Root, spec.Run, j.Messages), spec)
			shown := make([]string, len(spec.Run))
			for i, word := range spec.Run {
				shown[i] = git.Redact(word)
			}
			u.Verified = append(u.Verified, Verification{shown, result, detail})
			if result == NotRun {
				return fmt.Errorf("a verify command could not run: %s; the files are synced, and not committed", detail)
			}
		}
	}

	// If a command has rewritten files, as a formatter does, what it passed is not what the gate judged.
	rewritten := differing(own, j.ownContents(), func(_, a, b string) bool { return a == b })
	detail := "a command changed driftgate's own files: %s"
	if len(rewritten) == 0 {
		after, err := j.editedCopies()
		if err != nil {
			return err
		}
		committed := d.files()
		rewritten = differing(before, after, func(path string, a, b editedCopy) bool {
			// A command may write a file just as it did in an earlier run, and the commit would leave that out.
			_, isCommitted := committed[path]
			isWrittenAgain := j.Commit && !isCommitted && b.info != nil && !worktree.Untouched(a.info, b.info)
			return a.file == b.file && !isWrittenAgain
		})
		detail = "a command changed files in scope: %s; record them and sync again, or have git ignore them"
	}
	if len(rewritten) > 0 {
		last := j.result.Upstreams[len(j.result.Upstreams)-1]
		last.Verified = append(last.Verified, Verification{[]string{}, Failed, fmt.Sprintf(detail, quote.List(rewritten))})
	}
	return nil
}

func runVerify(cmd *exec.Cmd, spec drift.Verify) (result VerifyResult, detail string) {
	if _, err := exec.LookPath(cmd.Path); err != nil {
		missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
		if missing && spec.Optional {
			return Skipped, quote.Path(spec.Run[0]) + " is missing, and the command is optional"
		}
		return NotRun, quote.Line(err.Error()) + "; install it, or mark the command optional"
	}
	failure, err := task.RunFor(cmd, spec.Artifacts)
	switch {
	case err != nil:
		return NotRun, quote.Line(err.Error())
	case failure != "":
		return Failed, failure
	}
	return Passed, ""
}

// ownContents reads driftgate's own files.
func (j *job) ownContents() map[string]string {
	contents := map[string]string{}
	for _, path := range j.ownPaths() {
		content, _ := os.ReadFile(j.w.DiskPath(path)) // One that is gone differs like any other.
		contents[path] = string(content)
	}
	return contents
}

// editedCopy is a file in scope that is not on disk as HEAD has it.
type editedCopy struct {
	file object.File
	info fs.FileInfo
}

// editedCopies reads the working tree afresh.
func (j *job) editedCopies() (map[string]editedCopy, error) {
	w, err := j.checkout.Workspace(j.Workspace)
	if err != nil {
		return nil, err
	}
	copies := map[string]editedCopy{}
	for _, u := range j.result.Upstreams {
		onDisk, err := w.SnapshotFor(u.Baseline)
		if err != nil {
			return nil, err
		}
		edited, err := object.Differences(j.w.Head.Snapshot, onDisk)
		if err != nil {
			return nil, err
		}
		for _, file := range edited {
			if j.isCopy(file.Path) {
				info, _ := os.Lstat(w.DiskPath(file.Path))
				copies[file.Path] = editedCopy{file.After, info}
			}
		}
	}
	return copies, nil
}

// differing returns the paths that only one map has, or whose two values are not the same, in order.
func differing[V any](a, b map[string]V, same func(path string, a, b V) bool) (paths []string) {
	for path, value := range a {
		if other, has := b[path]; !has || !same(path, value, other) {
			paths = append(paths, path)
		}
	}
	for path := range b {
		if _, has := a[path]; !has {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
