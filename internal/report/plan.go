package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/task/upkeep/branches"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// Recorded prints what record did.
func (p *Printer) Recorded(result *upkeep.Recorded) {
	p.plan(&result.Plan)
	if !result.Written {
		p.Linef("The baseline is unchanged.")
	}
}

// plan prints a line for each step, those that wait for a person last, and then the notes.
func (p *Printer) plan(plan *mirror.Plan) {
	for _, open := range []bool{false, true} {
		for i := range plan.Steps {
			if step := &plan.Steps[i]; step.Open == open {
				p.step(step)
			}
		}
	}
	p.notes(plan.Notes)
}

func (p *Printer) notes(notes []string) {
	for _, note := range notes {
		p.Linef("Note: %s", note)
	}
}

// stepHead is a step's action and its paths.
func stepHead(step *mirror.Step) string {
	line := fmt.Sprintf("%-9s", step.Action)
	if step.From != "" {
		line += quote.LogPath(step.From) + " -> "
	}
	return line + quote.LogPath(step.Path)
}

func stepLine(step *mirror.Step) string {
	line := stepHead(step)
	if step.Detail() != "" {
		line += " (" + step.Detail() + ")"
	}
	return line
}

func (p *Printer) step(step *mirror.Step) {
	p.Linef("%s", stepLine(step))
	p.missing(step)
	if !step.OldBranchHad.Empty() {
		p.Linef("         only the old branch has this:")
		p.delta("", step.OldBranchHad)
	}
	p.proposals(step)
	if step.Next() != "" && !isOrdinaryConflict(step) {
		p.Linef("         next: %s", step.Next())
	}
}

// missing prints the upstream hunks that our copy lacks. Long ones are only counted, unless the step skips them for good.
func (p *Printer) missing(step *mirror.Step) {
	switch {
	case step.Missing.Empty():
	case step.Open && !p.Verbose && missingLines(step) > longPlanLines:
		p.Linef("         our copy lacks %s of upstream's: see driftgate diff --incoming %s", quote.Count(len(step.Missing.Hunks), "hunk"), quote.LogArgument(cmp.Or(step.From, step.Path)))
	default:
		p.Linef("         our copy lacks this of upstream's:")
		p.delta("", step.Missing)
	}
}

// actionWords lists how a tally counts each action, in its order.
var actionWords = []struct {
	action mirror.Action
	word   string
}{
	{mirror.Copy, "copied"}, {mirror.Add, "added"}, {mirror.Delete, "deleted"}, {mirror.ChangeMode, "changed mode"}, {mirror.ChangeType, "changed type"},
	{mirror.Rename, "renamed"}, {mirror.Merge, "merged"}, {mirror.Generate, "generated"}, {mirror.Conflict, "in conflict"}, {mirror.UpdateRow, "updated in the baseline"}, {mirror.Leave, "left"},
	{toGenerate, "to generate"},
}

// toGenerate counts an output whose generator has not run.
const toGenerate mirror.Action = "to generate"

func countedAs(step *mirror.Step) mirror.Action {
	if step.Action == mirror.Generate && step.Open {
		return toGenerate
	}
	return step.Action
}

// actionCounts counts steps by action.
type actionCounts map[mirror.Action]int

// String is as in "3 copied, 1 merged".
func (counts actionCounts) String() string {
	var parts []string
	for _, kind := range actionWords {
		if counts[kind.action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind.action], kind.word))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing new")
}

// stoppedByLicence names the upstreams, since another's plan may stand below their LICENCE lines.
func (p *Printer) stoppedByLicence(result *upkeep.Result, otherwise string) {
	var names []string
	for _, u := range result.Upstreams {
		if u.Stopped {
			names = append(names, u.Gate.Name)
		}
	}
	p.Linef("Nothing was written, so the above is only the plan. If the new licence of %s is acceptable, add --accept-licence; if not, %s.", quote.List(names), otherwise)
}

const stayOrDecline = "stay at an earlier --ref, or decline the commit"

// Refreshed prints what refresh did.
func (p *Printer) Refreshed(result *upkeep.Result) {
	for _, merged := range result.Merged {
		p.Linef("Merged both branches' rows in %s, and staged it.", quote.LogPath(merged.Path))
		p.notes(merged.Notes)
	}
	for _, u := range result.Upstreams {
		p.upstreamPlan(u)
	}
	if result.Stopped() {
		p.stoppedByLicence(result, stayOrDecline)
	}
}

// Driven prints what the merge driver leaves to a person.
func (p *Printer) Driven(merged *branches.Merged) {
	p.notes(merged.Notes)
	if len(merged.Disputed) > 0 {
		p.Linef("Both branches changed the rows of %s.", quote.List(merged.Disputed))
	}
	if merged.PinsDiffer {
		p.Linef("Each branch moved the pin to another commit.")
	}
	if !merged.IsSettled() {
		p.Linef("The baseline has no markers. Run driftgate refresh, record what stays red, and git add it.")
	}
}

// upstreamPlan prints the plan of a refresh or a sync, and what is still red after it.
func (p *Printer) upstreamPlan(u *upkeep.Upstream) {
	plan, judged, shownBefore := &u.Plan, u.Gate, p.proposalsShown
	most := len(judged.Findings)
	if isLong(plan) && !p.Verbose {
		p.longPlan(plan)
		most = mostOfAKind
	} else {
		p.plan(plan)
	}
	explained := map[string]bool{}
	for _, step := range plan.Open() {
		explained[step.Path], explained[step.From] = true, true
	}
	p.unexplainedErrors(judged, func(f gate.Finding) bool { return explained[f.Path] }, most, "--verbose")
	p.otherProposals(plan, p.proposalsShown-shownBefore)
	counts := actionCounts{}
	for i := range plan.Steps {
		counts[countedAs(&plan.Steps[i])]++
	}
	tally := counts.String()
	if len(plan.Steps) == 0 && u.Finishes() {
		tally = "the files are synced already"
	}
	summary := fmt.Sprintf("%s at %.12s (%s): %s", judged.Name, judged.Commit, judged.Ref, tally)
	switch v := u.Versions; {
	case isItself(&judged):
		summary = judged.Name + ": " + tally
	case v.From.Version != "" && v.From.Version != v.To.Version:
		summary = fmt.Sprintf("%s %s (%.12s): %s", judged.Name, v, judged.Commit, tally)
	case v.To.Version != "":
		summary = fmt.Sprintf("%s at %s: %s", judged.Name, named(v.To.Version, u.Commit, unmarked), tally)
	}
	if red := judged.Errors(); red > counts[mirror.Conflict] {
		summary += "; " + quote.Count(red, "file") + " still red"
	}
	p.Linef("%s.", summary)
	p.licenceChanges(plan.Relicensed)
}

func (p *Printer) licenceChanges(sentences []string) {
	for _, sentence := range sentences {
		p.line(paint(bold+";"+red, "LICENCE: "), unpainted(sentence))
	}
}

// Sync prints how far a sync got. Target is the flags that chose its upstream, which the advice must repeat.
func (p *Printer) Sync(result *upkeep.Result, dryRun bool, target string, failure error) {
	for _, s := range result.Upstreams {
		if s.Gate.Name == "" || s.Gate.Err != nil {
			continue
		}
		p.upstreamPlan(s)
		p.verified(s.Verified)
	}
	p.notes(result.Notes)
	switch {
	case failure != nil:
	case result.Stopped():
		p.stoppedByLicence(result, stayOrDecline)
	case dryRun:
		p.Linef("This was a dry run: nothing was written.")
	case !result.Commit.IsZero():
		p.Linef("Committed as %s.", object.Short(result.Commit))
	case result.Waiting, result.HasUnmerged():
		p.howToResolve(result)
	case !result.Done() && result.Staged() && hasNextSteps(result):
		p.Linef("Nothing is committed. Take each step marked next, then run driftgate sync%s --commit.", target)
	case !result.Done() && result.Staged():
		p.Linef("Nothing is committed. Deal with what is left, then run driftgate sync%s --commit.", target)
	case result.Staged():
		p.Linef("The sync is staged. Check it with git diff --cached, then run driftgate sync%s --commit.", target)
	}
}

// hasNextSteps reports whether all that is red has a step in the plan, with advice of its own.
func hasNextSteps(result *upkeep.Result) bool {
	steps := 0
	for _, u := range result.Upstreams {
		open := u.Plan.Open()
		if u.Gate.Errors() > len(open) || slices.ContainsFunc(open, func(step mirror.Step) bool { return step.Next() == "" }) {
			return false
		}
		steps += len(open)
	}
	return steps > 0
}

func (p *Printer) verified(all []upkeep.Verification) {
	for _, v := range all {
		p.Linef("verify %s: %s", v.Result, strings.Trim(strings.Join(v.Command, " ")+": "+v.Detail, ": "))
	}
}
