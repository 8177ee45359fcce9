package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/review"
)

// markdownLimit is below the 65,536 characters that GitHub allows a comment.
const markdownLimit = 60_000

func writeMarkdown(out io.Writer, run *Run) error {
	_, err := io.WriteString(out, Markdown(run, markdownLimit-1))
	return err
}

// Markdown returns a run as at most limit bytes of Markdown. The verdict comes first, and it says what it cut.
func Markdown(run *Run, limit int) string {
	heading := fmt.Sprintf("## %s driftgate %s: %s\n\n", verdictMark(run.Final()), run.Command, run.Final())
	if run.checked() == gate.NotRun {
		heading += "**Error: no verdict was possible.** " + CodeSpan(run.cause()) + "\n\n"
	} else {
		heading += tally(run.Upstreams...) + " in " + prose(run.Snapshot) + "."
		if run.Command == SelfTest {
			heading += " Self-test: " + controlTally(run.Upstreams...) + "."
		}
		heading += "\n\n"
	}
	var sections []section
	for i := range run.Upstreams {
		if audit := run.Audits[run.Upstreams[i].Name]; audit != nil {
			sections = append(sections, listed("⚠️ The licence of "+pathSpan(run.Upstreams[i].Name)+" changes", audit.Relicensed, weakeningItem))
		}
	}
	shown, untouched := splitUntouched(run, pathSpan)
	for _, u := range shown {
		sections = append(sections, upstreamSections(run, u)...)
	}
	if untouched != "" {
		sections = append(sections, section{entries: []entry{{text: untouched + "\n\n"}}})
	}
	return fit(heading, sections, limit)
}

func verdictMark(verdict gate.Verdict) string {
	return map[gate.Verdict]string{gate.Pass: "✅", gate.Fail: "❌", gate.NotRun: "⛔"}[verdict]
}

func upstreamSections(run *Run, u *gate.Upstream) []section {
	audit := run.Audits[u.Name]
	sections := []section{{entries: []entry{{text: upstreamHeading(run, u, audit)}}}}
	if audit == nil {
		audit = &review.Audit{}
	}
	broken := slices.DeleteFunc(foldedControls(u), func(c controls.Control) bool { return c.Result != controls.Broken })
	sections = append(sections, listed("❌ Error: broken controls", broken, controlItem))
	for _, g := range groups(u, drift.Error, nil) {
		sections = append(sections, withSteps(listed("❌ "+g.title, g.findings, findingItem), g.steps))
	}
	doubtful, carried := splitChanges(audit)
	var picks []entry
	for _, pick := range audit.Picks {
		picks = append(picks, entry{text: span(short(pick.ID)) + " " + prose(pick.Subject) + " — **" + pickSentence(pick) + "**\n\n"})
		for _, doubt := range pick.Doubts {
			picks = append(picks, entry{text: "In " + pathSpan(doubt.Path) + ", " + doubt.Detail + ".\n\n", diff: diffBlock(doubt.Delta)})
		}
	}
	sections = append(sections,
		listed("⚠️ Upstream's files that our copies need, and that are left out", audit.LeftOut, func(need needs.Need) string {
			return pathSpan(need.Source) + ": " + prose(whyNeeded(need))
		}),
		listed("This change weakens the gate", audit.Weakenings, weakeningItem),
		section{head: fmt.Sprintf("#### Needs a look (%d)\n\n", len(doubtful)), entries: each(doubtful, changeEntry), tail: "\n"},
		section{head: fmt.Sprintf("#### Picked commits (%d)\n\n", len(audit.Picks)), entries: picks, tail: "\n"},
		listed("Commits declined", audit.Declined, func(note baseline.Declined) string {
			return span(object.Short(note.Commit)) + declinedIn(note, pathSpan) + ": " + prose(note.Reason)
		}),
		listed("Local changes added", audit.Added, rowItem),
		listed("Local changes dropped", audit.GivenUp, rowItem),
		listed("Reasons replaced", audit.Replaced, rowItem),
		listed("The base has moved in these files: merge it, and review again", audit.BaseMoved, pathSpan),
		folded("Upstream commits", audit.Commits, commitItem),
		folded("Mirrored or provably merged", carried, func(c review.Change) string { return changedPath(c) + ": " + string(c.Outcome) }))
	if audit.Adoption {
		sections = append(sections, folded("Adopted without a reason", audit.Unreviewed, pathSpan))
	}
	for _, g := range groups(u, drift.Warning, audit.Inherited) {
		sections = append(sections, withSteps(folded("Warning: "+g.title, g.findings, findingItem), g.steps))
	}
	if run.Command == SelfTest {
		sections = append(sections, listed("Controls", foldedControls(u), controlItem))
	}
	return sections
}

func upstreamHeading(run *Run, u *gate.Upstream, audit *review.Audit) string {
	text := "### " + pathSpan(u.Name)
	if u.Commit != "" && !isItself(u) {
		text += " at " + span(short(u.Commit))
	}
	text += "\n\n"
	switch {
	case run.checked() == gate.NotRun && u.Err != nil:
		return text + "Not checked: " + CodeSpan(Cause(u.Err)) + "\n\n"
	case run.checked() == gate.NotRun:
		return text + "No summary is given while any upstream lacks a verdict.\n\n"
	case audit != nil:
		text += "**" + outcomeSum(audit) + ".** " + pinMove(audit, span) + "\n\n"
	}
	return text + "Files: " + fileCounts(u) + ".\n\n"
}

func bullets[Item any](items []Item, show func(Item) string) []entry {
	return each(items, func(item Item) entry { return entry{text: "- " + show(item) + "\n"} })
}

func listed[Item any](title string, items []Item, show func(Item) string) section {
	return section{head: fmt.Sprintf("#### %s (%d)\n\n", title, len(items)), entries: bullets(items, show), tail: "\n"}
}

func folded[Item any](title string, items []Item, show func(Item) string) section {
	head := fmt.Sprintf("<details><summary>%s (%d)</summary>\n\n", title, len(items))
	return section{head: head, entries: bullets(items, show), tail: "\n</details>\n\n", routine: true}
}

func withSteps(s section, steps []Step) section {
	text := ""
	for _, step := range steps {
		text += step.Purpose + ": " + CodeSpan(step.Command) + ". "
	}
	if text != "" {
		s.tail = "\n" + text[:len(text)-1] + "\n" + s.tail
	}
	return s
}

func findingItem(f gate.Finding) string {
	return pathSpan(f.Path) + " (" + string(f.Kind) + "): " + prose(f.Message)
}

// weakeningItem puts a sign first, since [prose] must not start a line.
func weakeningItem(sentence string) string { return "⚠️ " + prose(sentence) }

func controlItem(c controls.Control) string {
	return "**" + controlOutcome(c) + "**: " + prose(c.Detail)
}

func rowItem(row baseline.Row) string {
	text := pathSpan(row.Path) + " (" + string(row.Kind) + ")"
	if row.Reason != "" {
		text += ": " + prose(row.Reason)
	}
	return text
}

func commitItem(c *history.Commit) string {
	return span(object.Short(c.ID)) + " " + prose(c.Subject) + " — " + prose(c.Author)
}

func changedPath(c review.Change) string {
	if c.From != "" {
		return pathSpan(c.Path) + " (was " + pathSpan(c.From) + ")"
	}
	return pathSpan(c.Path)
}

func changeEntry(c review.Change) entry {
	text := changedPath(c) + " is **" + string(c.Outcome) + "**: " + map[review.Outcome]string{
		review.Regenerated: "the baseline says that it was generated from upstream's new inputs, which no review verifies.",
		review.HandMerged:  "our copy changed, but may lack some of upstream's change or of our patch.",
		review.Recorded:    "upstream's change was left out on purpose.",
		review.Behind:      "it was not updated.",
		review.Unexplained: "the baseline says that it was updated, but neither our copy nor the reason changed.",
	}[c.Outcome]
	if c.Missing.Note != "" {
		text += " Note: " + prose(c.Missing.Note)
	}
	text += "\n\n"
	if c.Reason != "" {
		text += "> Reason: " + prose(c.Reason) + "\n\n"
	}
	diff := diffBlock(c.Missing)
	if diff != "" {
		diff = "Upstream's hunks that our copy lacks:\n\n" + diff
	}
	return entry{text: text, diff: diff}
}
