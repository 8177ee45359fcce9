package html

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/report/sbom"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

//go:embed summary.html
var summaryTemplate string

// summary is the top of the page: the verdicts, a row for each upstream, the advisories, and the copies that are not gated.
type summary struct {
	Report
	Copies         []copyRow // The vulnerable ones first.
	Drifted, Files int
	AuditHeadline  string
	HasAdvisories  bool     // Some are listed.
	TwoColumn      []string // The upstreams with such a baseline.
}

// copyRow is how our copy of one upstream stands.
type copyRow struct {
	*task.Judged
	Index        int // In the page's list of upstreams.
	Address      string
	Version, Pin string
	Upgrade      report.Upgrade
	IsNewest     bool // No later release was found.
	Behind       int  // Files.
	Patched      int
	Triage       inspect.Triage

	Audited                     *audit.Upstream  // Nil if it was not.
	Open                        []audit.Advisory // Those that the copy is not known to be safe from.
	Affected, Unclear, Accepted int
}

// urgency is lowest for the copy that most needs a look.
func (c *copyRow) urgency() int {
	isUnaudited := c.Audited != nil && c.Audited.Err != nil
	return slices.Index([]bool{c.Affected > 0, c.Unclear > 0, isUnaudited, c.Verdict != gate.Pass, c.Upgrade.Version != "", true}, true)
}

// highestSeverity is that of the advisories that fail the audit.
func (c *copyRow) highestSeverity() (severity float64) {
	for i := range c.Open {
		if c.Open[i].State.Fails() {
			severity = max(severity, float64(c.Open[i].Severity))
		}
	}
	return severity
}

func (r Report) copyRow(i int) copyRow {
	judged := r.Judged[i]
	side, pin := judged.Side, judged.Side.Baseline.Pin()
	row := copyRow{
		Judged: judged, Index: i, Address: report.WebAddress(source.Location(cmp.Or(r.URLs[judged.Name], judged.URL), side.Archive)),
		Behind: len(workspace.Waiting(judged.Compared)), Patched: inspect.PatchedFiles(side),
	}
	if !judged.TwoColumn && !source.IsNoPin(pin) {
		row.Version, row.Pin = side.Releases.Of(pin).Version, object.Short(pin)
		newest := side.Releases.Newest(pin, side.Commit, side.Ref).Version
		row.Upgrade = report.UpgradeOf(row.Version, side.Releases.Of(side.Commit).Version, newest)
		row.IsNewest = newest != "" && newest == row.Version
	}
	if i < len(r.Triages) {
		row.Triage = r.Triages[i]
	}
	if r.Audit == nil || r.Audit.Err != nil {
		return row
	}
	place := slices.IndexFunc(r.Audit.Upstreams, func(u audit.Upstream) bool { return u.Name == judged.Name })
	if place < 0 {
		return row
	}
	row.Audited = &r.Audit.Upstreams[place]
	for _, advisory := range row.Audited.Advisories {
		switch advisory.State {
		case audit.Affected:
			row.Affected++
		case audit.Unclear:
			row.Unclear++
		case audit.Accepted:
			row.Accepted++
		case audit.Fixed, audit.NotAffected:
			continue
		}
		row.Open = append(row.Open, advisory)
	}
	return row
}

func (r Report) summary() (string, error) {
	s := summary{Report: r}
	vulnerable := 0
	for i := range r.Judged {
		row := r.copyRow(i)
		s.Copies = append(s.Copies, row)
		s.Drifted += row.Errors()
		s.Files += row.Counts.Paths + len(row.Compared.Unowned)
		s.HasAdvisories = s.HasAdvisories || len(row.Open) > 0
		if row.Affected+row.Unclear > 0 {
			vulnerable++
		}
		if row.TwoColumn {
			s.TwoColumn = append(s.TwoColumn, row.Name)
		}
	}
	slices.SortStableFunc(s.Copies, func(a, b copyRow) int {
		return cmp.Or(a.urgency()-b.urgency(), cmp.Compare(b.highestSeverity(), a.highestSeverity()))
	})
	if r.Audit != nil {
		s.AuditHeadline = auditHeadline(r.Audit, vulnerable)
	}
	page, err := template.New("summary").Funcs(template.FuncMap{
		"text": quote.LogLine, "count": quote.Count, "list": quote.List, "cause": report.Cause, "advisories": report.CountAdvisories,
		"advisoryURL": sbom.AdvisoryURL, "describeCopy": report.DescribeCopy, "evidence": report.Evidence, "shortAddress": osv.RepositoryName,
	}).Parse(inline(summaryTemplate))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = page.Execute(&out, &s)
	return out.String(), err
}

func auditHeadline(audited *audit.Report, vulnerable int) string {
	if audited.Verdict() == gate.NotRun {
		return "The audit is incomplete"
	}
	var counts []string
	for _, state := range []audit.State{audit.Affected, audit.Unclear, audit.Accepted} {
		if n := audited.Count(state); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, state))
		}
	}
	headline := "No known vulnerability"
	if vulnerable > 0 {
		headline = fmt.Sprintf("Open advisories in %d of %s", vulnerable, quote.Count(len(audited.Upstreams), "upstream"))
	} else if len(counts) > 0 {
		headline = "No open advisory"
	}
	if len(counts) > 0 {
		headline += " (" + strings.Join(counts, ", ") + ")"
	}
	return headline
}
