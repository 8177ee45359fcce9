package visit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// A marker stands first in a body or a comment, where no cut and no quoted text can reach it.
const (
	syncMarker      = "<!-- driftgate: commit %s content %s -->"
	withdrawnMarker = "<!-- driftgate: withdrawn -->"
	heldMarker      = "<!-- driftgate: held -->"
)

// The advisories that a sync mends stand between these lines, right after the body's marker.
const (
	fixesStart = "<!-- driftgate: mends "
	fixesEnd   = "<!-- driftgate: end of mends -->"
	fixesLimit = 4000 // Bytes.
)

const longestText = 1000 // Bytes of one path, cause or note.

// marker is what a pull request's body says of itself.
type marker struct {
	commit, content string
	withdrawn       bool // The service closed it, not a person.
}

func readMarker(body string) (m marker) {
	if strings.HasPrefix(body, withdrawnMarker) {
		return marker{withdrawn: true}
	}
	if _, err := fmt.Sscanf(body, syncMarker, &m.commit, &m.content); err != nil {
		return marker{}
	}
	return m
}

func pullText(branch string, head *syncCommit, planned *upkeep.Planned, run *report.Run, limit int) forge.PullText {
	const footer = "\n---\nCommits that you add or amend here are safe: driftgate then leaves the branch to you. " +
		"Close this to decline it, and no other is opened until upstream's files change.\n"
	const escapes = 500 // Room for what a forge's dialect adds.
	reviewed := head.ID
	if run.Final() == gate.NotRun {
		reviewed = object.ID{} // The next visit writes the body again.
	}
	body := fmt.Sprintf(syncMarker, reviewed, head.content) + "\n"
	plan := &planned.Plan
	if planned.NeedsAcceptance() {
		body += "## ⚠️ Upstream's licence changes\n\n" + joinWithin(limit/8, plan.Relicensed, func(sentence string) string { return "- " + code(sentence) + "\n" }) +
			"\nThis is a draft for that reason. Mark it as ready to accept the new licence, or close it.\n\n"
	}
	if head.undecided > 0 {
		body += undecidedSection(branch, head.undecided, plan.Open(), limit/4)
	}
	if len(plan.Notes) > 0 {
		body += "### Worth knowing\n\n" + joinWithin(limit/8, plan.Notes, func(note string) string { return "- " + code(note) + "\n" }) + "\n"
	}
	body += report.Markdown(run, limit-len(body)-len(footer)-escapes) + footer
	return forge.PullText{Title: head.subject, Body: body, Draft: head.undecided > 0 || planned.NeedsAcceptance() || run.Final() != gate.Pass}
}

// withFixes returns the text itself if it lists these advisories already, however the forge has respelt it.
func withFixes(text forge.PullText, advisories []board.Advisory) forge.PullText {
	const frame = 500 // Room for the heading and the markers.
	list := joinWithin(fixesLimit-frame, advisories, func(a board.Advisory) string {
		return "- " + code(strings.Join(append([]string{a.ID}, a.Aliases...), ", ")) + " " + code(cmp.Or(a.Summary, "no summary")) + "\n"
	})
	start := fixesStart + digest(list)[:12] + " -->"
	first, rest, _ := strings.Cut(text.Body, "\n")
	if strings.HasPrefix(rest, start) {
		return text
	}
	if _, after, isClosed := strings.Cut(rest, "\n"+fixesEnd); isClosed && strings.HasPrefix(rest, fixesStart) {
		rest = strings.TrimLeft(after, "\r\n")
		text.Body = first + "\n" + rest
	}
	if len(advisories) > 0 {
		text.Body = fmt.Sprintf("%s\n%s\n## 🛡️ Security: this sync mends %s\n\n%s\n%s\n\n%s", first, start, countAdvisories(len(advisories)), list, fixesEnd, rest)
	}
	return text
}

func countAdvisories(n int) string {
	if n == 1 {
		return "1 advisory"
	}
	return strconv.Itoa(n) + " advisories"
}

func undecidedSection(branch string, count int, steps []mirror.Step, limit int) string {
	text := fmt.Sprintf("## ❌ Not finished: a person must decide %s\n\n", quote.Count(count, "path"))
	proposed := slices.DeleteFunc(slices.Clone(steps), func(step mirror.Step) bool { return !step.Proposed })
	steps = slices.DeleteFunc(slices.Clone(steps), func(step mirror.Step) bool { return step.Proposed })
	if len(proposed) > 0 && len(steps) > 0 {
		limit /= 2
	}
	if len(steps) > 0 {
		text += "| Path | What happened | What to do |\n|---|---|---|\n" + joinWithin(limit, steps, func(step mirror.Step) string {
			return fmt.Sprintf("| %s | %s: %s | %s |\n", code(quote.LogPath(step.Path)), step.Action, code(step.Detail()), code(step.Next()))
		}) + "\n"
	}
	if len(proposed) > 0 {
		text += "### Proposed resolutions\n\nThese files have no markers: driftgate has guessed how both changes combine. Check each, and record it.\n\n" +
			"| Path | Proposed at line | What to do |\n|---|---|---|\n" + joinWithin(limit, proposed, proposedRow) + "\n"
	}
	return text + fmt.Sprintf("To finish the job:\n\n```sh\ngit fetch origin\ngit switch %s\ngit pull --rebase\n"+
		"# Deal with each path, then:\ndriftgate check --pinned\ngit add --all\ngit commit -m 'Finish the sync'\ngit push\n```\n\n"+
		"Then mark this pull request as ready.\n\n", quote.Shell(branch))
}

func proposedRow(step mirror.Step) string {
	lines := make([]string, len(step.Proposals))
	for i, proposal := range step.Proposals {
		lines[i] = strconv.Itoa(proposal.Line)
	}
	return fmt.Sprintf("| %s | %s | %s |\n", code(quote.LogPath(step.Path)), quote.Clip(strings.Join(lines, ", "), longestText), code(step.Next()))
}

func code(text string) string { return report.Code(quote.Clip(text, longestText)) }

// joinWithin joins as many lines as fit, and says how many did not.
func joinWithin[Item any](limit int, items []Item, line func(Item) string) string {
	var text strings.Builder
	for i, item := range items {
		next := line(item)
		if text.Len()+len(next) > limit {
			return text.String() + fmt.Sprintf("\n_Cut: %d more. `driftgate sync --dry-run` or `driftgate audit` lists them all._\n", len(items)-i)
		}
		text.WriteString(next)
	}
	return text.String()
}

func withdrawnText(text forge.PullText) forge.PullText {
	if !readMarker(text.Body).withdrawn {
		text.Body = withdrawnMarker + "\n**driftgate closed this: the default branch no longer needs it.**\n\n" + text.Body
	}
	return text
}

func heldText(branch, why string) string {
	return fmt.Sprintf("%s\ndriftgate is leaving %s alone, because %s. It no longer updates the branch or this description, "+
		"but the `%s` status still reviews each new commit.\n\nTo bring in upstream's later changes, run `driftgate sync` on the branch. "+
		"Syncing resumes once the branch's tip is merged, or the branch is deleted.", heldMarker, report.Code(branch), why, statusContext)
}
