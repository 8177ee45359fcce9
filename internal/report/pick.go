package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Pick prints how far a pick got. Target is the flags that chose its upstream, which the advice must repeat.
func (p *Printer) Pick(result *upkeep.PickResult, request *upkeep.PickRequest, target string, failure error) {
	for i, round := range result.Rounds {
		stopped := failure != nil && i == len(result.Rounds)-1
		if !stopped || round.Written {
			p.round(round)
		}
	}
	p.notes(result.Notes)
	if failure != nil || len(result.Rounds) == 0 {
		return
	}
	again := "driftgate pick " + strings.Join(each(request.Revisions, quote.LogArgument), " ") + target + " --commit"
	switch last := result.Rounds[len(result.Rounds)-1]; {
	case last.Stopped():
		p.stoppedByLicence(last.Result, "leave that commit out")
	case request.DryRun:
		p.Linef("This was a dry run: nothing was written.")
	case last.HasUnmerged():
		p.howToResolve(last.Result)
	case !last.Done() && !last.Commit.IsZero():
		p.Linef("That commit is red. Fix it, then run %s for any that are left.", again)
	case !last.Done():
		p.Linef("That is not committed. Deal with what is left, then run %s.", again)
		if last.Staged() && !slices.ContainsFunc(last.Upstreams, needsWork) {
			p.Linef("The pick itself is whole, and staged. If it cannot wait for the red paths, git commit commits it.")
		}
	case last.Commit.IsZero() && last.Staged() && len(last.Commits) == 1:
		p.Linef("The pick is staged. Check it with git diff --cached, then run %s.", again)
	case last.Commit.IsZero() && last.Staged():
		p.Linef("The picks are staged. Check them with git diff --cached, then run git commit.")
	}
}

// needsWork reports whether a pick is held back by anything other than the gate's findings.
func needsWork(u *upkeep.Upstream) bool {
	return len(u.Plan.Open()) > 0 || len(u.Verified) > 0 || u.Gate.Errors() == 0
}

func (p *Printer) round(round upkeep.Round) {
	for i := range round.Commits {
		p.line(paint(bold, "commit "+round.Commits[i].String()))
	}
	for _, u := range round.Upstreams {
		p.upstreamPlan(u)
		p.verified(u.Verified)
	}
	p.notes(round.Notes)
	if !round.Commit.IsZero() {
		p.Linef("Committed as %s.", object.Short(round.Commit))
	}
}

// PickJSON writes a pick as the document of a sync, with an upstream's entry for each commit that was to be made.
func PickJSON(out io.Writer, result *upkeep.PickResult, failure error) error {
	all := upkeep.Result{Notes: result.Notes}
	for _, round := range result.Rounds {
		all.Upstreams = append(all.Upstreams, round.Upstreams...)
		all.Notes = append(all.Notes, round.Notes...)
		all.Written = all.Written || round.Written
		all.Commit = cmp.Or(round.Commit, all.Commit)
	}
	return writeSync(out, &all, result.Done(), failure)
}

// Declined prints what decline did.
func (p *Printer) Declined(result *upkeep.Declined, forgotten bool) {
	word, ahead := "declined", false
	if forgotten {
		word = "forgotten"
	}
	for i := range result.Commits {
		p.Linef("%-10s%s", word, &result.Commits[i])
		ahead = ahead || !result.Commits[i].InPin
	}
	p.notes(result.Notes)
	if ahead && !forgotten {
		p.Linef("The baseline has the reason. From now on, driftgate sync leaves that out.")
	}
}
