package report

import (
	"cmp"
	"io"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type jsonAuditRun struct {
	Schema     int           `json:"schema"`
	Verdict    gate.Verdict  `json:"verdict"`
	Error      *string       `json:"error"`
	Command    string        `json:"command"`
	Version    string        `json:"version"`
	Snapshot   string        `json:"snapshot"`
	Records    int           `json:"records"`
	Unreadable []string      `json:"unreadable"`
	Warnings   []string      `json:"warnings"`
	Upstreams  []jsonAudited `json:"upstreams"`
}

type jsonAudited struct {
	Name       string         `json:"name"`
	URL        string         `json:"url"`
	Pin        *string        `json:"pin"`
	Error      *string        `json:"error"`
	Withdrawn  int            `json:"withdrawn"`
	Advisories []jsonAdvisory `json:"advisories"`
	Packages   []string       `json:"packages"`
	Upgrade    *jsonUpgrade   `json:"upgrade"`
}

type jsonUpgrade struct {
	Version string `json:"version"`
	Mends   int    `json:"mends"`
	Command string `json:"command"`
}

type jsonAdvisory struct {
	ID       string      `json:"id"`
	Aliases  []string    `json:"aliases"`
	Summary  string      `json:"summary"`
	State    audit.State `json:"state"`
	Evidence string      `json:"evidence"`
	Paths    []string    `json:"paths"`
	Command  *string     `json:"command"`
	Reason   *string     `json:"reason"`
	Until    *string     `json:"until"`
	Severity *string     `json:"severity"`
}

func writeAuditJSON(out io.Writer, run *AuditRun) error {
	document := jsonAuditRun{Schema: 1, Verdict: run.Verdict(), Command: "audit", Version: run.Version, Snapshot: run.Snapshot,
		Records: run.Records, Unreadable: each(run.Unreadable, Cause), Warnings: each(run.Warnings, quote.LogLine)}
	if document.Verdict == gate.NotRun {
		document.Error = new(run.cause())
	}
	document.Upstreams = auditedUpstreams(run)
	return quote.WriteJSON(out, document)
}

func auditedUpstreams(run *AuditRun) []jsonAudited {
	return each(run.Upstreams, func(u audit.Upstream) jsonAudited {
		audited := jsonAudited{Name: u.Name, URL: git.Redact(u.URL), Error: errorOrNull(u.Err), Withdrawn: u.Withdrawn}
		if !u.Pin.IsZero() {
			audited.Pin = new(u.Pin.String())
		}
		audited.Packages = each(u.Packages, func(p osv.Package) string { return cmp.Or(p.PURL(""), p.Name) })
		if u.Upgrade.Mends > 0 {
			audited.Upgrade = &jsonUpgrade{u.Upgrade.Version, u.Upgrade.Mends, run.UpgradeCommand(&u)}
		}
		audited.Advisories = each(u.Advisories, func(a audit.Advisory) jsonAdvisory {
			return jsonAdvisory{ID: a.ID, Aliases: append([]string{}, a.Aliases...), Summary: a.Summary, State: a.State, Evidence: a.Evidence,
				Paths: each(a.Paths, quote.Exact), Command: textOrNull(run.FixCommand(&u, &a)), Reason: textOrNull(a.Reason), Until: textOrNull(a.Until),
				Severity: textOrNull(a.Severity.String())}
		})
		return audited
	})
}

// AcceptedJSON writes the advisories that were accepted. It has no verdict, since the others were not judged.
func AcceptedJSON(out io.Writer, run *AuditRun) error {
	return quote.WriteJSON(out, jsonList[jsonAudited]{Schema: 1, Upstreams: auditedUpstreams(run)})
}
