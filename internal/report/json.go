package report

import (
	"encoding/json"
	"io"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
)

type jsonRun struct {
	Schema    int            `json:"schema"`
	Verdict   gate.Verdict   `json:"verdict"`
	Error     *string        `json:"error"`
	Snapshot  string         `json:"snapshot"`
	Upstreams []jsonUpstream `json:"upstreams"`
}

type jsonUpstream struct {
	Name     string             `json:"name"`
	Commit   string             `json:"commit"`
	Verdict  gate.Verdict       `json:"verdict"`
	Counts   drift.Counts       `json:"counts"`
	Findings []jsonFinding      `json:"findings"`
	Controls []controls.Control `json:"controls"`
}

type jsonFinding struct {
	Path     string         `json:"path"`
	Kind     drift.Kind     `json:"kind"`
	Severity drift.Severity `json:"severity"`
}

func writeJSON(out io.Writer, run *Run) error {
	document := jsonRun{Schema: 1, Verdict: run.Outcome(), Snapshot: run.Snapshot, Upstreams: []jsonUpstream{}}
	if run.Err != nil {
		document.Error = new(Cause(run.Err))
	}
	for _, u := range run.Upstreams {
		entry := jsonUpstream{u.Name, u.Commit, u.Verdict, u.Counts, []jsonFinding{}, append([]controls.Control{}, u.Controls...)}
		for _, f := range u.Findings {
			entry.Findings = append(entry.Findings, jsonFinding{f.Path, f.Kind, f.Severity})
		}
		document.Upstreams = append(document.Upstreams, entry)
	}
	return json.NewEncoder(out).Encode(document)
}
