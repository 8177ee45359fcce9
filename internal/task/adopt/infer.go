package adopt

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/worktree"
)

// withInferred adopts again, under the config that a first adoption's differences suggest.
// The search runs again too, because a renamed or rewritten copy may show another origin.
func withInferred(checkout *task.Checkout, request Request, first Result) (Result, error) {
	config, err := first.config()
	if err != nil {
		return Result{}, err
	}
	isExtended := false
	for i := range first.Upstreams {
		a := &first.Upstreams[i]
		if a.Inferred, err = infer.Propose(a.subject); err != nil {
			return Result{}, err
		}
		if a.Inferred.Empty() {
			continue
		}
		if config.Content, err = a.Inferred.AddTo(config.Content); err != nil {
			return Result{}, err
		}
		isExtended = true
	}
	if !isExtended {
		return first, nil
	}
	request.Config, request.Parent = config.Content, first.w
	if request.addsUpstream() {
		request.Name, request.Ref, request.Upstream = first.Upstreams[0].Scope.Name, "", ""
	}
	second, err := adoptConfigured(checkout, request)
	if err != nil {
		return Result{}, err
	}
	for i, was := range first.Upstreams {
		a := &second.Upstreams[i]
		a.Inferred, a.Contested, a.GuessedPatterns = was.Inferred, was.Contested, was.GuessedPatterns
		a.Layout = was.Layout
		a.Unrelated = slices.DeleteFunc(was.Unrelated, a.Scope.Matches)
	}
	second.Files, second.LoginLeftOut = append([]worktree.File{config}, second.Files...), first.LoginLeftOut
	return second, nil
}

// config returns the one that the result writes, or else the one that it was planned under.
func (r *Result) config() (worktree.File, error) {
	if r.Files[0].Path == drift.ConfigFile {
		return r.Files[0], nil
	}
	saved, err := r.w.ReadFile(drift.ConfigFile)
	return worktree.File{Path: drift.ConfigFile, Content: saved, Was: saved}, err
}

// noteWhereInferHelps is for a first init. Its steps are the copies that we seem to have renamed.
func (r *Result) noteWhereInferHelps() {
	for i := range r.Upstreams {
		a := &r.Upstreams[i]
		if a.InferWouldHelp = len(a.Steps) > 0; !a.InferWouldHelp {
			a.InferWouldHelp, _ = infer.WouldHelp(a.subject) // Advice is not worth failing for.
		}
	}
}
