// Package task has a package below it for each thing that a user can ask for, and what those share.
// The command and the service both call them.
//
// A task returns a value and prints nothing: package report does that. One that only reads takes a workspace,
// and one that writes takes a [Checkout]. [Check] has the gate judge a workspace, and [JudgePlans] a tree that is only planned.
package task

import (
	"context"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Checkout is a working tree that no other driftgate writes to until Close.
type Checkout struct {
	*worktree.Writer

	ctx    context.Context //nolint:containedctx // A Checkout lives for one command.
	trees  *git.TreeCache
	dryRun bool
	opened []*workspace.Workspace
}

// Lock opens the working tree that holds dir. For a dry run it waits for nobody, and cannot write.
func Lock(ctx context.Context, dir string, dryRun bool) (*Checkout, error) {
	trees := &git.TreeCache{}
	writer, err := worktree.Open(ctx, dir, trees, dryRun)
	if err != nil {
		return nil, err
	}
	return &Checkout{Writer: writer, ctx: ctx, trees: trees, dryRun: dryRun}, nil
}

// Workspace reads the working tree. It ends with the checkout.
func (c *Checkout) Workspace(options workspace.Options) (*workspace.Workspace, error) {
	w, err := workspace.In(c.ctx, c.Repo, c.trees, options)
	if err != nil {
		return nil, err
	}
	if c.opened = append(c.opened, w); !c.dryRun {
		err = w.KeepOriginals()
	}
	return w, err
}

// Close lets the next writer in.
func (c *Checkout) Close() {
	for _, w := range c.opened {
		w.Close()
	}
	c.Writer.Close()
}

// BaselineFile returns the file that a plan writes for a side, if it writes one.
func BaselineFile(side *workspace.Side, plan *mirror.Plan) []worktree.File {
	if plan.Baseline == nil {
		return nil
	}
	return []worktree.File{{Path: side.Scope.Baseline, Content: plan.Baseline.Bytes(), Was: side.Saved}}
}
