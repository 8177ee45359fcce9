// Package infer proposes config that explains how the copies differ, and can write it with the
// rows that it changes. Start with [Run]. The inference itself is in package internal/infer.
package infer

import (
	"fmt"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Upstream is the proposal for one upstream, and what it does to the rows.
type Upstream struct {
	*Proposal
	Reasons []Reason
	Gate    gate.Upstream // At the pin, with the proposal applied. It is zero if that is empty.
}

// Inference is what was found, and the files that were written.
type Inference struct {
	Upstreams []Upstream
	Written   []worktree.File
}

// Run infers config for each selected upstream. With write, it changes the config and the baselines, and never a copy.
func Run(checkout *task.Checkout, options workspace.Options, write bool) (result Inference, err error) {
	w, err := checkout.Workspace(options)
	if err != nil {
		return Inference{}, err
	}
	saved, err := w.ReadFile(drift.ConfigFile)
	if err != nil {
		return Inference{}, fmt.Errorf("%w; driftgate init --upstream URL --infer writes one", err)
	}
	options.Config, options.Parent = saved, w
	j := &job{checkout: checkout, options: options}
	for _, scope := range w.Scopes {
		u, err := j.infer(scope.Name)
		if err != nil {
			return Inference{}, w.About(scope, err)
		}
		result.Upstreams = append(result.Upstreams, u)
	}
	if write && len(j.baselines) > 0 {
		// The config comes first. Stopped after it, this is a config that was edited by hand, which a sync completes.
		result.Written = append([]worktree.File{{Path: drift.ConfigFile, Content: j.options.Config, Was: saved}}, j.baselines...)
	}
	return result, checkout.Write(result.Written...)
}

// job gathers the files that change, so that they are written at once.
type job struct {
	checkout  *task.Checkout
	options   workspace.Options // With the config so far.
	baselines []worktree.File
}

// state is an upstream under one config and one baseline.
type state struct {
	Subject
	tip   drift.Input
	saved []byte
}

func (j *job) load(name string, config []byte) (*state, error) {
	options := j.options
	options.Name, options.Config = name, config
	w, err := j.checkout.Workspace(options)
	if err != nil {
		return nil, err
	}
	side, err := w.Load(w.Scopes[0])
	if err != nil {
		return nil, err
	}
	if err := workspace.NeedPin(side.Scope, side.Baseline); err != nil {
		return nil, err
	}
	pinned, err := side.At(side.Baseline.Pin())
	return &state{Subject{Input: pinned, Tip: side.Upstream, Scopes: w.AllScopes, History: side.Source}, side.Input, side.Saved}, err
}

// infer proposes config for one upstream. If a rule would change a file's verdict, it tries again without that file.
func (j *job) infer(name string) (Upstream, error) {
	const attempts = 4
	before, err := j.load(name, j.options.Config)
	if err != nil {
		return Upstream{}, err
	}
	if before.Baseline.Transforms() != before.Scope.Digest() {
		return Upstream{}, fmt.Errorf("the transforms have changed since %s was written; bring that to our files with driftgate sync first", quote.Path(before.Scope.Baseline))
	}
	for range attempts {
		proposal, err := Propose(before.Subject)
		if err != nil || proposal.Empty() {
			return Upstream{Proposal: proposal}, err
		}
		u, flipped, err := j.try(before, proposal)
		if err != nil || len(flipped) == 0 {
			return u, err
		}
		before.spared = append(before.spared, flipped...)
	}
	return Upstream{}, fmt.Errorf("the inferred rules would change the verdict on %s; get driftgate check to pass, and run this again", quote.List(before.spared))
}

// try keeps a proposal, unless it returns the paths whose verdict would change.
func (j *job) try(before *state, proposal *Proposal) (u Upstream, flipped []string, err error) {
	u.Proposal = proposal
	config, err := proposal.AddTo(j.options.Config)
	if err != nil {
		return u, nil, err
	}
	after, err := j.load(before.Scope.Name, config)
	if err != nil {
		return u, nil, err
	}
	if after.Baseline, u.Reasons, err = proposal.renew(after.Input); err != nil {
		return u, nil, err
	}
	after.tip.Baseline = after.Baseline
	if flipped, err = proposal.flipped(before, after); err != nil || len(flipped) > 0 {
		return u, flipped, err
	}
	u.Gate, _ = gate.Judge(after.Input)
	j.options.Config = config
	j.baselines = append(j.baselines, worktree.File{Path: before.Scope.Baseline, Content: after.Baseline.Bytes(), Was: before.saved})
	return u, nil, u.Gate.Err
}
