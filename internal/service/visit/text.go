package visit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/upkeep"
)

// A marker stands first in a body or a comment, where no cut and no quoted text can reach it.
const (
	syncMarker      = "<!-- driftgate: commit %s content %s -->"
	withdrawnMarker = "<!-- driftgate: withdrawn -->"
	heldMarker      = "<!-- driftgate: held -->"
)

// The advisories that a sync fixes stand between these lines, right after the body's marker.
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
	const footer = "\n---\nIf you push to this branch, driftgate stops updating it, so your work is safe. " +
		"Close this pull request to decline it: no other is opened until upstream's files change.\n"
	const escapes = 500 // Room for what a forge's dialect adds.
	reviewed := head.ID
	if run.Final() == gate.NotRun {
		reviewed = object.ID{} // The next visit writes the body again.
	}
	body := fmt.Sprintf(syncMarker, reviewed, head.content) + "\n" + upstreamLine(head, planned)
	plan := &planned.Plan
	if planned.NeedsAcceptance() {
		body += "## ⚠️ Upstream's licence changes\n\n" + joinWithin(limit/8, bullets(plan.Relicensed)) +
			"\nThis is a draft for that reason. Mark it as ready to accept the new licence, or close it.\n\n"
	}
	if head.undecided > 0 {
		body += openFiles(head.undecided, planned, limit/4) + stepsToFinish(branch, head, planned)
	}
	if len(plan.Notes) > 0 {
		body += "### Worth knowing\n\n" + joinWithin(limit/8, bullets(plan.Notes)) + "\n"
	}
	end := footer
	if head.undecided > 0 && head.undecided == len(plan.Open()) && run.Final() != gate.NotRun {
		// The review would name the same files again, with advice that is not meant for a draft.
		body += "<details><summary>The review of this draft</summary>\n\n"
		end = "\n</details>\n" + footer
	}
	body += report.Markdown(run, limit-len(body)-len(end)-escapes) + end
	return forge.PullText{Title: head.subject, Body: body, Draft: head.undecided > 0 || planned.NeedsAcceptance() || run.Final() != gate.Pass}
}

// upstreamLine links the upstream and, where its host is known to have such a page, its changes since the old pin.
func upstreamLine(head *syncCommit, planned *upkeep.Planned) string {
	address := report.WebAddress(source.Location(planned.Scope.Location(), planned.Archive))
	if address == "" {
		return ""
	}
	_, name, _ := strings.Cut(address, "://")
	line := fmt.Sprintf("Upstream: [%s](%s)", report.CodeSpan(name), address)
	host, _, _ := strings.Cut(name, "/")
	comparison := map[string]string{"github.com": "/compare/", "codeberg.org": "/compare/", "gitlab.com": "/-/compare/"}[host]
	if comparison != "" && planned.HasHistory() && planned.Baseline.Pin() != head.pin {
		line += fmt.Sprintf(" · [all of its changes](%s%s%s...%s)", strings.TrimSuffix(address, ".git"), comparison, planned.Baseline.Pin(), head.pin)
	}
	return line + "\n\n"
}

// withFixes puts the list of fixed advisories into a body, in place of any earlier list. The opening marker
// holds the list's digest, so that an unchanged list causes no write, however the forge has respelt it.
func withFixes(text forge.PullText, advisories []board.Advisory) forge.PullText {
	const frame = 500 // Room for the heading and the markers.
	var lines []string
	for _, a := range advisories {
		lines = append(lines, "- "+report.CodeSpan(strings.Join(append([]string{a.ID}, a.Aliases...), ", "))+" "+report.CodeSpan(cmp.Or(a.Summary, "no summary"))+"\n")
	}
	list := joinWithin(fixesLimit-frame, lines)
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
		text.Body = fmt.Sprintf("%s\n%s\n## 🛡️ Security: this sync fixes %s\n\n%s\n%s\n\n%s", first, start, report.CountAdvisories(len(advisories)), list, fixesEnd, rest)
	}
	return text
}

// joinWithin joins as many lines as fit, and says how many did not.
func joinWithin(limit int, lines []string) string {
	var text strings.Builder
	for i, line := range lines {
		if text.Len()+len(line) > limit {
			return text.String() + fmt.Sprintf("\n_Cut: %d more. `driftgate sync --dry-run` or `driftgate audit` lists them all._\n", len(lines)-i)
		}
		text.WriteString(line)
	}
	return text.String()
}

func bullets(sentences []string) (lines []string) {
	for _, sentence := range sentences {
		lines = append(lines, "- "+report.CodeSpan(sentence)+"\n")
	}
	return lines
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
		"Syncing resumes once the branch's tip is merged, or the branch is deleted.", heldMarker, report.CodeSpan(branch), why, statusContext)
}
