package report

import (
	"io"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

type jsonSync struct {
	Schema    int          `json:"schema"`
	Verdict   gate.Verdict `json:"verdict"`
	Error     *string      `json:"error"`
	Written   bool         `json:"written"`
	Commit    *string      `json:"commit"`
	Notes     []string     `json:"notes"`
	Upstreams []jsonPlan   `json:"upstreams"`
}

type jsonPlan struct {
	Name       string                `json:"name"`
	From       string                `json:"from"`
	Commit     string                `json:"commit"`
	OldVersion *string               `json:"old_version"`
	NewVersion *string               `json:"new_version"`
	Steps      []jsonStep            `json:"steps"`
	Notes      []string              `json:"notes"`
	Licence    []string              `json:"licence_changes"`
	Findings   []jsonFinding         `json:"findings"`
	Verify     []upkeep.Verification `json:"verify"`
}

type jsonStep struct {
	Path      string         `json:"path"`
	From      string         `json:"from,omitempty"`
	Action    mirror.Action  `json:"action"`
	Detail    string         `json:"detail"`
	Open      bool           `json:"open"`
	Next      string         `json:"next,omitempty"`
	Proposed  bool           `json:"proposed,omitempty"`
	Proposals []jsonProposal `json:"proposals,omitempty"`
}

type jsonProposal struct {
	Line   int    `json:"line"`
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
	Text   string `json:"text"`
}

// SyncJSON writes how far a sync got, as one document.
func SyncJSON(out io.Writer, result *upkeep.Result, failure error) error {
	return writeSync(out, result, result.Done(), failure)
}

func writeSync(out io.Writer, result *upkeep.Result, done bool, failure error) error {
	document := jsonSync{Schema: 1, Verdict: gate.Fail, Written: result.Written, Notes: append([]string{}, result.Notes...)}
	if failure != nil {
		document.Verdict, document.Error = gate.NotRun, new(Cause(failure))
	} else if done {
		document.Verdict = gate.Pass
	}
	if !result.Commit.IsZero() {
		document.Commit = new(result.Commit.String())
	}
	document.Upstreams = each(result.Upstreams, func(s *upkeep.Upstream) jsonPlan {
		return jsonPlan{s.Scope.Name, s.Baseline.Pin().String(), s.Commit.String(), versionOrNull(s.Versions.From), versionOrNull(s.Versions.To), each(s.Plan.Steps, stepJSON),
			append([]string{}, s.Plan.Notes...), each(s.Plan.Relicensed, legible), each(s.Gate.Findings, findingJSON), append([]upkeep.Verification{}, s.Verified...)}
	})
	return quote.WriteJSON(out, document)
}

func stepJSON(step mirror.Step) jsonStep {
	proposals := each(step.Proposals, func(proposal merge.Proposal) jsonProposal { return jsonProposal(proposal) })
	return jsonStep{quote.Exact(step.Path), quote.Exact(step.From), step.Action, step.Detail(), step.Open, step.Next(), step.Proposed, proposals}
}
