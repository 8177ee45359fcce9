package visit

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/internal/report"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// This file writes the part of a draft's description that says what is left to do.

// openFiles lists the files that wait for a person, with the proposed resolutions apart.
func openFiles(count int, planned *upkeep.Planned, limit int) string {
	var unresolved, proposed []mirror.Step
	for _, step := range planned.Plan.Open() {
		if step.Proposed {
			proposed = append(proposed, step)
		} else {
			unresolved = append(unresolved, step)
		}
	}
	text := fmt.Sprintf("## ❌ Not finished: a person must decide %s\n", quote.Count(count, "path"))
	text += joinWithin(limit/2, byAdvice(planned.Baseline, unresolved, conflictItem))
	if len(proposed) > 0 {
		text += "\n### Proposed resolutions\n\nThese files have no conflict markers: driftgate has guessed how the two changes combine.\n"
		text += joinWithin(limit/2, byAdvice(planned.Baseline, proposed, proposalItem))
	}
	return text + "\n"
}

// byAdvice returns lines that give each piece of advice once, above the files that it is for.
func byAdvice(rows *baseline.Baseline, steps []mirror.Step, item func(*mirror.Step) string) (lines []string) {
	var order []string
	groups := map[string][]*mirror.Step{}
	for i := range steps {
		shared := advice(rows, &steps[i], "PATH")
		if groups[shared] == nil {
			order = append(order, shared)
		}
		groups[shared] = append(groups[shared], &steps[i])
	}
	for _, shared := range order {
		group := groups[shared]
		if len(group) == 1 {
			lines = append(lines, "\nFor this file: "+advice(rows, group[0], quote.LogArgument(group[0].Path))+"\n\n")
		} else {
			lines = append(lines, fmt.Sprintf("\nFor each of these %d files: %s\n\n", len(group), shared))
		}
		for _, step := range group {
			lines = append(lines, "- "+report.CodeSpan(quote.LogPath(step.Path))+item(step)+"\n")
		}
	}
	return lines
}

// advice says what to do with a file, which its commands call by a name.
func advice(rows *baseline.Baseline, step *mirror.Step, name string) string {
	subject := step.Subject()
	subject.Placeholder = name
	_, next := subject.Words(step.Causes...)
	text := report.CodeSpan(cmp.Or(next, "driftgate diff "+name)) + "."
	// A sync lets a patch without a reason pass, but the review of a person's edit does not.
	if rows.Record(step.Path).Kind == baseline.Unreviewed && !strings.Contains(next, "--reason") {
		text += " Our patch has no reason yet, so if it stays, also run " + report.CodeSpan("driftgate record "+name+` --reason "why it differs"`) + "."
	}
	return text
}

func conflictItem(step *mirror.Step) string {
	return fmt.Sprintf(" (%s): %s", step.Action, report.CodeSpan(step.Detail()))
}

func proposalItem(step *mirror.Step) string {
	lines := make([]string, len(step.Proposals))
	for i, proposal := range step.Proposals {
		lines[i] = strconv.Itoa(proposal.Line)
	}
	return ", at line " + quote.Clip(strings.Join(lines, ", "), longestText)
}

// stepsToFinish has a person repeat the sync, and put that in place of the draft's commit. A commit cannot hold
// git's sides of a conflict or the sync's journal, and each file's advice counts on them. No markers stay in the history either.
func stepsToFinish(branch string, head *syncCommit, planned *upkeep.Planned) string {
	sync := "driftgate sync --name " + quote.LogArgument(planned.Scope.Name)
	switch {
	case planned.Scope.SameRepository:
	case planned.Scope.Archive != "":
		sync += " --ref " + quote.LogArgument(planned.Ref)
	default:
		sync += " --ref " + head.pin.String()
	}
	if planned.NeedsAcceptance() {
		sync += " --accept-licence"
	}
	start := fmt.Sprintf("git fetch origin &&\ngit switch --create finish-%s %s &&\n%s", object.Short(head.ID), head.parent, sync)
	finish := fmt.Sprintf("driftgate sync --continue --commit &&\ngit push --force-with-lease=%s origin %s",
		quote.LogArgument(branch+":"+head.ID.String()), quote.LogArgument("HEAD:"+branch))
	return "### How to finish it\n\n" +
		"First repeat the sync in your clone, where git's merge tools work:\n\n```sh\n" + start + "\n```\n\n" +
		"Deal with each file as above. Then commit the result in place of this draft's commit. " +
		"If driftgate stops, do what it says and repeat this step. The push is refused if the branch has moved meanwhile.\n\n" +
		"```sh\n" + finish + "\n```\n\nLast, mark this pull request as ready.\n\n"
}
