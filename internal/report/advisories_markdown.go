package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func writeAuditMarkdown(out io.Writer, run *AuditRun) error {
	top := fmt.Sprintf("## %s driftgate audit: %s\n\n", verdictMark(run.Verdict()), run.Verdict())
	if run.Verdict() == gate.NotRun {
		top += "**Error: no verdict was possible.** " + span(quote.Clip(run.cause(), longestText)) + "\n\n"
	} else {
		top += "In " + prose(run.Snapshot) + ": " + run.tally() + ".\n\n"
	}
	sections := []section{listed("⛔ Unreadable, and perhaps about us", each(run.Unreadable, Cause), weakeningItem)}
	for i := range run.Upstreams {
		if u := &run.Upstreams[i]; u.Err == nil && run.Err == nil {
			sections = append(sections, advisorySections(run, u)...)
		}
	}
	sections = append(sections, folded("Warning: records that name no commit", run.Warnings, weakeningItem))
	_, err := io.WriteString(out, fit(top, sections, markdownLimit-1))
	return err
}

func advisorySections(run *AuditRun, u *audit.Upstream) []section {
	with := func(state audit.State) []audit.Advisory {
		return slices.DeleteFunc(slices.Clone(u.Advisories), func(a audit.Advisory) bool { return a.State != state })
	}
	item := func(a audit.Advisory) string {
		text := span(quote.Clip(rated(&a), longestText)) + ": "
		if a.Summary != "" && a.State.Fails() {
			text += prose(a.Summary) + " — "
		}
		text += prose(a.Evidence)
		if step := run.nextStep(u, &a); step.Command != "" {
			text += ". " + step.Purpose + ": " + span(quote.Clip(step.Command, longestText))
		}
		return text
	}
	top := fmt.Sprintf("### %s\n\nAt %s: %s.\n\n", pathSpan(u.Name), span(object.Short(u.Pin)), run.aboutUpstream(u))
	if step := run.upgradeStep(u); step.Command != "" {
		top += prose(step.Purpose) + ": " + span(quote.Clip(step.Command, longestText)) + "\n\n"
	}
	return []section{
		{entries: []entry{{text: top}}},
		listed("❌ Affected", with(audit.Affected), item),
		listed("❌ Unclear", with(audit.Unclear), item),
		listed("Accepted", with(audit.Accepted), item),
		folded("Fixed", with(audit.Fixed), item),
		folded("Not affected", with(audit.NotAffected), item),
	}
}
