package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/sbom"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// AuditRun is the result of the audit command.
type AuditRun struct {
	audit.Report
	Version string
	Product string // The package URL of what holds our copies, or "".
	Colour  bool
	Verbose bool // The text lists each advisory that does not affect us.
}

// AuditFormat writes an audit.
type AuditFormat func(out io.Writer, run *AuditRun) error

var auditFormats = map[string]AuditFormat{
	"text":     writeAuditText,
	"json":     writeAuditJSON,
	"markdown": writeAuditMarkdown,
	"sarif":    writeAuditSARIF,
	"openvex":  writeOpenVEX,
	"github":   writeAuditGitHub,
}

// AuditNames returns the names of an audit's formats.
func AuditNames() []string { return slices.Sorted(maps.Keys(auditFormats)) }

// AuditNamed returns a format of an audit.
func AuditNamed(name string) (AuditFormat, error) { return formatNamed(auditFormats, name) }

func (r *AuditRun) cause() string { return cmp.Or(Cause(r.Cause()), "no verdict was reached") }

// tally sums the advisories up by state.
func (r *AuditRun) tally() string {
	counts := map[audit.State]int{}
	for _, state := range audit.States() {
		counts[state] = r.Count(state)
	}
	text := cmp.Or(strings.Join(counted(audit.States(), counts), ", "), "no advisory") + ", from " + quote.Count(r.Records, "record")
	if n := r.Uncovered(); n > 0 {
		text += fmt.Sprintf("; no record was found for %d of %s", n, quote.Count(len(r.Upstreams), "upstream"))
	}
	return text
}

// upgradeStep is zero if no release fixes anything.
func (r *AuditRun) upgradeStep(u *audit.Upstream) Step {
	if u.Upgrade.Mends == 0 {
		return Step{}
	}
	failing, fixed := 0, "all of these"
	for i := range u.Advisories {
		if u.Advisories[i].State.Fails() {
			failing++
		}
	}
	if u.Upgrade.Mends < failing {
		fixed = fmt.Sprintf("%d of the %d that fail", u.Upgrade.Mends, failing)
	}
	return Step{fmt.Sprintf("The lowest release that fixes %s is %s", fixed, quote.LogPath(u.Upgrade.Version)), r.UpgradeCommand(u)}
}

// rated is a heading with the severity, if the record gives one.
func rated(a *audit.Advisory) string {
	if a.Severity == 0 {
		return heading(a)
	}
	return heading(a) + " [" + a.Severity.String() + "]"
}

// nextStep is the first thing to do about an advisory that fails.
func (r *AuditRun) nextStep(u *audit.Upstream, a *audit.Advisory) Step {
	switch {
	case !a.State.Fails():
		return Step{}
	case r.FixCommand(u, a) != "":
		return Step{"Get the fix", r.FixCommand(u, a)}
	}
	return r.acceptStep(u, a)
}

func (r *AuditRun) acceptStep(u *audit.Upstream, a *audit.Advisory) Step {
	command := "driftgate audit" + r.NameFlag(u)
	for _, database := range r.Databases {
		command += " --osv " + quote.LogArgument(database)
	}
	return Step{"If it is harmless", command + " --accept " + quote.LogArgument(a.ID) + ` --reason "..."`}
}

func heading(a *audit.Advisory) string {
	if len(a.Aliases) == 0 {
		return quote.LogPath(a.ID)
	}
	return quote.LogPath(a.ID) + " (" + quote.List(a.Aliases) + ")"
}

func writeAuditText(out io.Writer, run *AuditRun) error {
	return Print(out, run.Colour, func(p *Printer) {
		for i := range run.Upstreams {
			if u := &run.Upstreams[i]; u.Err == nil && run.Err == nil {
				p.advisories(run, u)
			}
		}
		note := func(text string) []piece { return []piece{unpainted("- " + text)} }
		paragraph(p, yellow, "Warning: records that name no commit", run.Warnings, len(run.Warnings), note)
		paragraph(p, red, "Unreadable, and perhaps about us", each(run.Unreadable, Cause), len(run.Unreadable), note)
		p.auditVerdict(run)
	})
}

func (p *Printer) auditVerdict(run *AuditRun) {
	if run.Verdict() == gate.NotRun {
		p.verdict("AUDIT", gate.NotRun, run.cause())
	} else {
		p.verdict("AUDIT", run.Verdict(), run.tally())
	}
}

// aboutUpstream ends the line that names an upstream.
func (r *AuditRun) aboutUpstream(u *audit.Upstream) string {
	text := "no advisory names its package, its repository or its commits"
	if len(u.Advisories) > 0 {
		text = CountAdvisories(len(u.Advisories))
	}
	if u.Withdrawn > 0 {
		text += fmt.Sprintf(", beside %d withdrawn", u.Withdrawn)
	}
	someDidNotMatch := r.Records > len(u.Advisories)+u.Withdrawn
	if u.IsNameless && someDidNotMatch {
		text += ". Its url is a path, so a record that gives only versions goes unseen; set package, or put the address in url, and pass the path as --upstream"
	}
	if u.IsPrivate {
		text += ". It is private, so OSV was asked only about its commits; set package to ask by name"
	}
	return text
}

// advisories prints those that fail last, next to the verdict.
func (p *Printer) advisories(run *AuditRun, u *audit.Upstream) {
	p.line(paint(bold, quote.LogPath(u.Name)), unpainted(" at "+object.Short(u.Pin)+": "+run.aboutUpstream(u)))
	styles := map[audit.State]style{audit.Affected: red, audit.Unclear: yellow, audit.Accepted: cyan, audit.Fixed: green, audit.NotAffected: green}
	for _, state := range slices.Backward(audit.States()) {
		label := paint(styles[state], fmt.Sprintf("%-12s  ", state))
		alike := withState(u, state)
		if isHarmless := state == audit.Fixed || state == audit.NotAffected; isHarmless && len(alike) > aFew && !run.Verbose {
			p.indented("  ", label, unpainted(CountAdvisories(len(alike))+"  "), paint(dim, "--verbose lists them"))
			continue
		}
		for i := range alike {
			p.advisory(run, u, &alike[i], label)
		}
	}
	if step := run.upgradeStep(u); step.Command != "" {
		p.steps("  ", step)
	}
	p.line()
}

func withState(u *audit.Upstream, state audit.State) []audit.Advisory {
	return slices.DeleteFunc(slices.Clone(u.Advisories), func(a audit.Advisory) bool { return a.State != state })
}

func (p *Printer) advisory(run *AuditRun, u *audit.Upstream, a *audit.Advisory, state piece) {
	if !a.State.Fails() {
		p.indented("  ", state, unpainted(heading(a)+"  "), paint(dim, a.Evidence))
		return
	}
	p.indented("  ", state, paint(bold, rated(a)), unpainted(strings.TrimRight("  "+a.Summary, " ")))
	p.indented("    ", unpainted("Why: "+a.Evidence))
	if len(a.Paths) > 0 {
		p.indented("    ", unpainted("In: "+shortList(a.Paths)))
	}
	steps := []Step{run.nextStep(u, a)}
	if a.State == audit.Unclear {
		steps = append(steps, run.acceptStep(u, a))
	}
	p.steps("    ", slices.Compact(steps)...)
}

// Accepted prints the acceptances that were written.
func (p *Printer) Accepted(result *audit.Report) {
	for _, u := range result.Upstreams {
		for _, a := range u.Advisories {
			files := "any of our files changes"
			if len(a.Paths) > 0 {
				files = "there is a change to " + quote.List(a.Paths)
			}
			if a.Until != "" {
				files = a.Until + " has passed, or " + files
			}
			p.Linef("Accepted %s in %s, until %s.", quote.LogPath(a.ID), u.Name, files)
		}
	}
	p.Linef("Commit the baseline; driftgate review shows the acceptance as a weakening.")
}

// auditProblems lists what fails. An audit that is incomplete has an error, so that it cannot look clean.
func auditProblems(run *AuditRun) (found []problem) {
	if run.Cause() != nil || run.Verdict() == gate.NotRun {
		found = append(found, notRunProblem(run.cause()))
	}
	for i := range run.Upstreams {
		u := &run.Upstreams[i]
		for j := range u.Advisories {
			a := &u.Advisories[j]
			if !a.State.Fails() {
				continue
			}
			found = append(found, problem{upstream: u.Name, rule: quote.LogPath(a.ID), severity: drift.Error, path: cmp.Or(cmp.Or(a.Paths...), drift.ConfigFile),
				message: quote.LogLine(fmt.Sprintf("%s in %s is %s: %s", heading(a), u.Name, a.State, a.Evidence)),
				title:   "A security advisory about a copy", step: run.nextStep(u, a), advisory: a})
		}
	}
	return found
}

// advisoryRule has what GitHub needs to show a security alert.
func advisoryRule(p *problem) sarifRule {
	a := p.advisory
	title := quote.LogLine(cmp.Or(a.Summary, p.title))
	help := "Run driftgate audit to see why our copy fails, and the command that gets the fix. If the flaw cannot be reached, accept it with --accept and a reason."
	rule := sarifRule{ID: p.rule, ShortDescription: sarifMessage{Text: quote.Clip(p.rule+": "+title, longestText)},
		FullDescription: sarifMessage{Text: quote.Clip(rated(a)+": "+title, longestText)}, Help: sarifMessage{Text: help},
		HelpURI: sbom.AdvisoryURL(a.ID), Properties: &sarifProperties{Tags: []string{"security"}}}
	if a.Severity > 0 {
		rule.Properties.Severity = fmt.Sprintf("%.1f", float64(a.Severity))
	}
	return rule
}

func writeAuditSARIF(out io.Writer, run *AuditRun) error {
	return writeProblemsAsSARIF(out, auditProblems(run), run.Version, &sarifAutomation{"driftgate-audit/"})
}

func writeAuditGitHub(out io.Writer, run *AuditRun) error {
	return Print(out, false, func(p *Printer) {
		p.annotations(auditProblems(run))
		p.auditVerdict(run)
	})
}

func writeAuditMarkdown(out io.Writer, run *AuditRun) error {
	top := fmt.Sprintf("## %s driftgate audit: %s\n\n", verdictMark(run.Verdict()), run.Verdict())
	if run.Verdict() == gate.NotRun {
		top += "**Error: no verdict was possible.** " + CodeSpan(run.cause()) + "\n\n"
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
	item := func(a audit.Advisory) string {
		text := CodeSpan(rated(&a)) + ": "
		if a.Summary != "" && a.State.Fails() {
			text += prose(a.Summary) + " — "
		}
		text += prose(a.Evidence)
		if step := run.nextStep(u, &a); step.Command != "" {
			text += ". " + step.Purpose + ": " + CodeSpan(step.Command)
		}
		return text
	}
	top := fmt.Sprintf("### %s\n\nAt %s: %s.\n\n", pathSpan(u.Name), span(object.Short(u.Pin)), run.aboutUpstream(u))
	if step := run.upgradeStep(u); step.Command != "" {
		top += prose(step.Purpose) + ": " + CodeSpan(step.Command) + "\n\n"
	}
	return []section{
		{entries: []entry{{text: top}}},
		listed("❌ Affected", withState(u, audit.Affected), item),
		listed("❌ Unclear", withState(u, audit.Unclear), item),
		listed("Accepted", withState(u, audit.Accepted), item),
		folded("Fixed", withState(u, audit.Fixed), item),
		folded("Not affected", withState(u, audit.NotAffected), item),
	}
}
