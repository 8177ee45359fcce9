package html

import (
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// status is a file's colour. The script knows them in this order.
type status int

const (
	drifting status = iota
	warning
	diverged
	mirrored
)

type listing struct {
	Upstreams []string `json:"upstreams"`
	Files     []*file  `json:"files"`
	CutFiles  int      `json:"cutFiles"` // How many lack their diffs.
	Commits   []commit `json:"commits"`
}

type file struct {
	Path     string        `json:"path"`
	Upstream int           `json:"upstream"`
	Status   status        `json:"status"`
	Kind     string        `json:"kind"`
	Finding  drift.Kind    `json:"finding,omitempty"`
	Message  string        `json:"message,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Until    string        `json:"until,omitempty"`
	Held     bool          `json:"held,omitempty"` // It waits for a person, and not for a date.
	Steps    []report.Step `json:"steps,omitempty"`
	Diffs    []diff        `json:"diffs,omitempty"`
	Cut      bool          `json:"cut,omitempty"`

	compared  *drift.Path
	isPatched bool
}

func listFiles(taken *inspect.Inventory) (*listing, error) {
	list := &listing{}
	for i, copies := range taken.Judged {
		list.Upstreams = append(list.Upstreams, copies.Name)
		findings := map[string]gate.Finding{}
		for _, f := range copies.Findings {
			findings[f.Path] = f
		}
		for j := range copies.Compared.Paths {
			p := &copies.Compared.Paths[j]
			f := describe(p, copies.Side.Scope.Patches().Reasons(p.Name))
			if finding, found := findings[p.Name]; found {
				f.Message, f.Steps = quote.LogLine(finding.Message), report.Steps(&copies.Upstream, finding)
			}
			f.Upstream = i
			list.Files = append(list.Files, f)
		}
		for _, name := range copies.Compared.Unowned {
			finding := findings[name]
			list.Files = append(list.Files, &file{Path: quote.LogLine(name), Upstream: i, Status: drifting, Kind: "unrecorded", Finding: finding.Kind,
				Message: finding.Message, Steps: report.Steps(&copies.Upstream, finding), compared: &drift.Path{Name: name}})
		}
	}
	return list, list.addDiffs(taken.Judged)
}

func describe(p *drift.Path, patches []string) *file {
	row := p.Recorded()
	f := &file{Path: quote.LogLine(p.Name), Status: mirrored, Kind: string(row.Kind), Finding: p.Finding,
		Reason: quote.LogLine(row.Reason), Until: row.Deferral.Until, compared: p}
	switch {
	case p.Severity == drift.Error:
		f.Status = drifting
	case p.Finding != "":
		f.Status = warning
	case p.State() != drift.Same:
		f.Status = diverged
	}
	if record := p.Record(); record.Hold() != "" {
		f.Held, f.Kind, f.Until = true, string(record.Kind), ""
	}
	// A looser rule lets a file differ with no row that says how.
	outgrewMirrorRow := f.Status == diverged && row.Kind == baseline.Mirror
	if p.Row == nil || outgrewMirrorRow {
		f.Kind = "unrecorded"
	}
	if len(patches) > 0 {
		f.isPatched = true
		if p.Row != nil && row.Kind == baseline.Mirror {
			f.Kind, f.Status = "patch file", min(f.Status, diverged)
		}
		f.Reason = quote.LogLine(baseline.ParseReasons(strings.Join(patches, " | ")).With(baseline.ParseReasons(row.Reason)...).String())
	}
	return f
}

type commit struct {
	ID       string        `json:"id"`
	Upstream int           `json:"upstream"`
	Date     string        `json:"date"`
	Author   string        `json:"author"`
	Subject  string        `json:"subject"`
	State    changes.State `json:"state"`
	Evidence string        `json:"evidence"`
}

func listCommits(taken *inspect.Inventory) []commit {
	const longest = 1000
	clip := func(text string) string { return quote.Clip(quote.LogLine(text), longest) }
	list := []commit{}
	for upstream, triage := range taken.Triages {
		for i := range triage.Judged {
			c := &triage.Judged[i]
			list = append(list, commit{object.Short(c.ID), upstream, report.Day(c), clip(c.Author), clip(c.Subject), c.State, clip(c.Evidence)})
		}
	}
	return list
}
