package adopt

import (
	"bytes"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/worktree"
)

// withInferred adopts again, under the config that a first adoption's differences suggest, if the request asks for that.
//
// The search runs again too, because a renamed or rewritten copy may show another origin. If it does,
// the rules are learned anew from that: against the wrong version, upstream's own changes look like rules.
func withInferred(checkout *task.Checkout, request Request, first Result) (Result, error) {
	if !request.Infer {
		return first, nil
	}
	config, err := first.config()
	if err != nil {
		return Result{}, err
	}
	proposals := make([]*infer.Proposal, len(first.Upstreams))
	for i := range first.Upstreams {
		if proposals[i], err = infer.Propose(first.Upstreams[i].subject); err != nil {
			return Result{}, err
		}
		first.Upstreams[i].Inferred = proposals[i]
	}
	if !slices.ContainsFunc(proposals, func(p *infer.Proposal) bool { return !p.Empty() }) {
		return first, nil
	}
	request.Parent = first.w
	if request.addsUpstream() {
		request.Name, request.Ref, request.Upstream = first.Upstreams[0].Scope.Name, "", ""
	}
	const mostRounds = 3
	learnedFrom, final := first, first
	for round := 1; ; round++ {
		extended, err := withProposals(config.Content, proposals)
		if err != nil {
			return Result{}, err
		}
		if bytes.Equal(extended, request.Config) {
			break
		}
		request.Config = extended
		if final, err = adoptConfigured(checkout, request); err != nil {
			return Result{}, err
		}
		if round == mostRounds || slices.EqualFunc(learnedFrom.Upstreams, final.Upstreams, hasSameOrigin) {
			break
		}
		if err := relearn(checkout, request, config.Content, proposals, final); err != nil {
			return Result{}, err
		}
		learnedFrom = final
	}
	for i, was := range first.Upstreams {
		a := &final.Upstreams[i]
		a.Inferred, a.Contested, a.GuessedPatterns, a.Layout = was.Inferred, was.Contested, was.GuessedPatterns, was.Layout
		a.Unrelated = slices.DeleteFunc(was.Unrelated, a.Scope.Matches)
	}
	config.Content = request.Config
	final.Files, final.LoginLeftOut = append([]worktree.File{config}, final.Files...), first.LoginLeftOut
	return final, nil
}

func withProposals(config []byte, proposals []*infer.Proposal) (_ []byte, err error) {
	for _, p := range proposals {
		if p.Empty() {
			continue
		}
		if config, err = p.AddTo(config); err != nil {
			return nil, err
		}
	}
	return config, nil
}

func hasSameOrigin(a, b Adopted) bool {
	return a.Commit == b.Commit && maps.Equal(a.Origin.Bases, b.Origin.Bases) && slices.Equal(a.subject.Distrusted, b.subject.Distrusted)
}

// relearn gives the proposals the rules that lead from an adoption's pins and bases to our copies.
func relearn(checkout *task.Checkout, request Request, config []byte, proposals []*infer.Proposal, adoption Result) (err error) {
	var onlyMaps []*infer.Proposal
	for _, p := range proposals {
		onlyMaps = append(onlyMaps, p.WithoutRules())
	}
	if request.Config, err = withProposals(config, onlyMaps); err != nil {
		return err
	}
	j := &job{Request: &request}
	if j.w, err = checkout.Workspace(request.Options); err != nil {
		return err
	}
	for _, a := range adoption.Upstreams {
		j.keep(pending{scope: a.Scope, rows: a.Baseline})
	}
	for i, a := range adoption.Upstreams {
		scope := j.w.Scopes[slices.IndexFunc(j.w.Scopes, func(s *drift.Scope) bool { return s.Name == a.Scope.Name })]
		side, err := j.load(scope)
		if err != nil {
			return err
		}
		subject := a.subject
		if subject.Input, err = side.At(a.Commit); err != nil {
			return err
		}
		subject.Baseline, subject.Scopes = a.Baseline.WithHead(a.Baseline.Pin(), scope.Digest()), j.w.AllScopes
		if err := proposals[i].Relearn(subject); err != nil {
			return err
		}
	}
	return nil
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
