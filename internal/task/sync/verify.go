package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"

	"github.com/driftgate/driftgate/drift"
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

func (r *run) verifyAll(ctx context.Context) error {
	due := slices.DeleteFunc(slices.Clone(r.Upstreams), func(u *Upstream) bool { return !u.hasWork() || len(u.Scope.Verify) == 0 })
	if slices.ContainsFunc(r.changes, func(change worktree.Change) bool { return change.Conflicted }) {
		for _, u := range due {
			r.Notes = append(r.Notes, fmt.Sprintf("The verify commands of %s were not run, because of the conflicts. Sync again once they are recorded.", u.Scope.Name))
		}
		return nil
	}
	if len(due) == 0 {
		return nil
	}
	before, err := r.look()
	if err != nil {
		return err
	}
	for _, u := range due {
		for _, spec := range u.Scope.Verify {
			result := r.verify(ctx, spec)
			u.Verified = append(u.Verified, result)
			if result.Result == NotRun {
				return fmt.Errorf("a verify command could not run: %s; the files are synced, and not committed", result.Detail)
			}
		}
	}
	return r.failIfVerifyRewrote(before)
}

func (r *run) verify(ctx context.Context, spec drift.Verify) Verification {
	result := func(result VerifyResult, detail string) Verification { return Verification{spec.Run, result, detail} }
	cmd := r.commandFor(ctx, spec.Run)
	if _, err := exec.LookPath(cmd.Path); err != nil {
		missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
		if missing && spec.Optional {
			return result(Skipped, quote.Path(spec.Run[0])+" is missing, and the command is optional")
		}
		return result(NotRun, fmt.Sprintf("%s; install it, or mark the command optional", quote.Line(err.Error())))
	}
	before := r.statBeforeRun(spec.Artifacts)
	if err := cmd.Run(); err != nil {
		if _, ran := errors.AsType[*exec.ExitError](err); ran {
			return result(Failed, err.Error())
		}
		return result(NotRun, quote.Line(err.Error()))
	}
	if stale := r.staleArtifact(spec.Artifacts, before); stale != "" {
		return result(Failed, stale)
	}
	return result(Passed, "")
}
