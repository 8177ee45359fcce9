package report

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Inferred prints the config that explains the differences, and what writing it does.
func (p *Printer) Inferred(result infer.Inference) {
	for i := range result.Upstreams {
		u := &result.Upstreams[i]
		if len(result.Upstreams) > 1 {
			p.line(paint(bold, "# For the upstream "+u.Scope.Name+":"))
		}
		p.proposal(u.Proposal)
		p.formerReasons(u.Reasons)
		if len(result.Written) > 0 {
			p.errors(&u.Gate)
		}
	}
	switch {
	case len(result.Written) > 0:
		p.Linef("Wrote %s. The rules will rewrite upstream's new lines too, so read them before you commit.", listFiles(result.Written))
	case slices.ContainsFunc(result.Upstreams, func(u infer.Upstream) bool { return !u.Empty() }):
		p.Linef("# driftgate infer --write adds this to the config, and updates the baseline.")
	}
}

// proposal prints inferred config. Its sentences are TOML comments, so that all of it can be pasted.
func (p *Printer) proposal(found *infer.Proposal) {
	for line := range strings.Lines(found.Config()) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "#") {
			p.line(paint(dim, line))
		} else {
			p.line(unpainted(line))
		}
	}
	switch before, after := found.Before, found.After; {
	case len(found.Rules) > 0:
		p.Linef("# The transforms explain %d of %s wholly, and leave %d of %s.",
			before.Files-after.Files, quote.Count(before.Files, "differing file"), after.Lines, quote.Count(before.Lines, "differing line"))
	case found.Empty():
		p.Linef("# No rule explains several differences without making an equal line unequal.")
	}
	if len(found.Unrecorded) > 0 {
		p.Linef("# No rule is learned from an unrecorded edit. To have %s count, run driftgate record first.", quote.List(found.Unrecorded))
	}
	if len(found.Waiting) > 0 {
		p.Linef("# What is red stays in the scope, though ours shares only the name: %s.", quote.List(found.Waiting))
	}
}

func (p *Printer) formerReasons(reasons []infer.Reason) {
	for _, reason := range reasons {
		fate := "stays as a remark, and excuses nothing"
		if reason.Dropped {
			fate = "goes with its row"
		}
		p.Linef("# %s: the reason %s %s.", quote.Path(reason.Path), quote.Always(reason.Text), fate)
	}
}
