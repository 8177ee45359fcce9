package report

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// docs/driftgate.schema.json describes these types.

type jsonRun struct {
	Schema    int            `json:"schema"`
	Verdict   gate.Verdict   `json:"verdict"`
	Error     *string        `json:"error"`
	Command   Command        `json:"command"`
	Version   string         `json:"version"`
	Snapshot  string         `json:"snapshot"`
	Base      string         `json:"base,omitempty"`
	Upstreams []jsonUpstream `json:"upstreams"`
}

type jsonUpstream struct {
	Name      string             `json:"name"`
	URL       string             `json:"url"`
	Ref       string             `json:"ref"`
	Commit    string             `json:"commit"`
	Baseline  string             `json:"baseline"`
	TwoColumn bool               `json:"two_column"`
	Verdict   gate.Verdict       `json:"verdict"`
	Error     *string            `json:"error"`
	Counts    jsonCounts         `json:"counts"`
	Findings  []jsonFinding      `json:"findings"`
	Controls  []controls.Control `json:"controls"`
	*jsonAudit
}

type jsonCounts struct {
	drift.Counts
	HeaderOnly int `json:"header_only"`
}

type jsonFinding struct {
	Path           string         `json:"path"`
	Kind           drift.Kind     `json:"kind"`
	Severity       drift.Severity `json:"severity"`
	State          drift.State    `json:"state"`
	UpstreamBlob   *string        `json:"upstream_blob"`
	DownstreamBlob *string        `json:"downstream_blob"`
	Message        string         `json:"message"`
	Cause          gate.Cause     `json:"cause,omitempty"`
}

type jsonAudit struct {
	Adoption   bool             `json:"adoption"`
	OldPin     *string          `json:"old_pin"`
	NewPin     *string          `json:"new_pin"`
	OldVersion *string          `json:"old_version"`
	NewVersion *string          `json:"new_version"`
	Changes    []jsonChange     `json:"changes"`
	LeftOut    []jsonLeftOut    `json:"left_out"`
	Commits    []jsonCommit     `json:"commits"`
	Licence    []string         `json:"licence_changes"`
	Weakenings []string         `json:"weakenings"`
	Added      []jsonDivergence `json:"divergences_added"`
	GivenUp    []jsonDivergence `json:"divergences_given_up"`
	Replaced   []jsonDivergence `json:"reasons_replaced"`
	Picks      []jsonPick       `json:"picks"`
	Declined   []jsonDeclined   `json:"declined"`
	Unreviewed []string         `json:"unreviewed"`
	Frozen     []string         `json:"frozen"`
	Inherited  []string         `json:"inherited"`
	BaseMoved  []string         `json:"base_moved"`
}

type jsonChange struct {
	Path    string         `json:"path"`
	Outcome review.Outcome `json:"outcome"`
	From    string         `json:"from,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Hunks   []string       `json:"missing_hunks"`
	Note    string         `json:"missing_note,omitempty"`
}

type jsonLeftOut struct {
	Source   string `json:"upstream_path"`
	NeededBy string `json:"needed_by"`
	Detail   string `json:"detail"`
}

type jsonCommit struct {
	ID      string `json:"id"`
	Date    string `json:"date"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

type jsonDivergence struct {
	Path   string        `json:"path"`
	Kind   baseline.Kind `json:"kind"`
	Reason string        `json:"reason"`
}

type jsonPick struct {
	ID        string      `json:"id"`
	Subject   string      `json:"subject"`
	Confirmed bool        `json:"confirmed"`
	Doubts    []jsonDoubt `json:"doubts"`
}

type jsonDoubt struct {
	Path   string   `json:"path"`
	Detail string   `json:"detail"`
	Hunks  []string `json:"hunks"`
}

type jsonDeclined struct {
	ID     string `json:"id"`
	Source string `json:"upstream_path,omitempty"`
	Reason string `json:"reason"`
}

// writeJSON encodes the document with empty lists of findings, and splices the findings in. See [encodeFindings] for why.
func writeJSON(out io.Writer, run *Run) error {
	document := jsonRun{Schema: 1, Verdict: run.Final(), Command: run.Command, Version: run.Version, Snapshot: legible(run.Snapshot), Base: run.Base}
	if run.checked() == gate.NotRun {
		document.Error = new(run.cause())
	}
	document.Upstreams = each(run.Upstreams, func(u gate.Upstream) jsonUpstream {
		entry := upstreamJSON(&u)
		if audit := run.Audits[u.Name]; audit != nil {
			entry.jsonAudit = auditJSON(audit)
		} else if run.Command == Review {
			entry.jsonAudit = auditJSON(&review.Audit{})
		}
		return entry
	})
	var outline bytes.Buffer
	if err := quote.WriteJSON(&outline, document); err != nil {
		return err
	}
	// It occurs once for each upstream, and never within a string, where its quotes would be escaped.
	const opening = `"findings":[`
	var parts [][]byte
	for i, part := range bytes.SplitAfter(outline.Bytes(), []byte(opening)) {
		parts = append(parts, part)
		if i < len(run.Upstreams) {
			findings, err := encodeFindings(run.Upstreams[i].Findings)
			if err != nil {
				return err
			}
			parts = append(parts, findings...)
		}
	}
	for _, part := range parts {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// encodeFindings returns the inside of a JSON list, in parts. Encoding many findings can be
// most of a run's time. In parts it uses every core, and needs no single large buffer.
func encodeFindings(findings []gate.Finding) ([][]byte, error) {
	const perPart = 250
	batches := slices.Collect(slices.Chunk(findings, perPart))
	parts := make([][]byte, len(batches))
	err := parallel.Each(len(batches), func(i int) error {
		list, err := json.Marshal(each(batches[i], findingJSON))
		if err != nil {
			return err
		}
		list = quote.JSON(list)
		list[0] = ',' // In place of the bracket.
		parts[i] = list[:len(list)-1]
		return nil
	})
	if len(parts) > 0 && err == nil {
		parts[0] = parts[0][1:]
	}
	return parts, err
}

// upstreamJSON leaves the findings to [encodeFindings].
func upstreamJSON(u *gate.Upstream) jsonUpstream {
	return jsonUpstream{
		Name: u.Name, URL: legible(u.URL), Ref: legible(u.Ref), Commit: u.Commit, Baseline: quote.Exact(u.Baseline), TwoColumn: u.TwoColumn,
		Verdict: u.Verdict, Error: errorOrNull(u.Err), Counts: jsonCounts{u.Counts, u.HeaderOnly},
		Findings: []jsonFinding{},
		Controls: each(u.Controls, func(c controls.Control) controls.Control {
			c.Path, c.Detail = quote.Exact(c.Path), legible(c.Detail)
			return c
		}),
	}
}

func findingJSON(f gate.Finding) jsonFinding {
	return jsonFinding{quote.Exact(f.Path), f.Kind, f.Severity, f.State, idOrNull(f.UpstreamBlob), idOrNull(f.DownstreamBlob), legible(f.Message), f.Cause}
}

func auditJSON(audit *review.Audit) *jsonAudit {
	divergence := func(row baseline.Row) jsonDivergence {
		return jsonDivergence{quote.Exact(row.Path), row.Kind, legible(row.Reason)}
	}
	return &jsonAudit{
		Adoption: audit.Adoption, OldPin: idOrNull(audit.OldPin.String()), NewPin: idOrNull(audit.NewPin.String()),
		OldVersion: versionOrNull(audit.OldRelease), NewVersion: versionOrNull(audit.NewRelease),
		Changes: each(audit.Changes, func(c review.Change) jsonChange {
			return jsonChange{quote.Exact(c.Path), c.Outcome, quote.Exact(c.From), legible(c.Reason), each(c.Missing.Hunks, legible), legible(c.Missing.Note)}
		}),
		LeftOut: each(audit.LeftOut, func(need needs.Need) jsonLeftOut {
			return jsonLeftOut{quote.Exact(need.Source), quote.Exact(need.By), whyNeeded(need)}
		}),
		Commits: each(audit.Commits, func(c *history.Commit) jsonCommit {
			return jsonCommit{c.ID.String(), c.Date.Format(time.RFC3339), legible(c.Author), legible(c.Subject)}
		}),
		Licence:    each(audit.Relicensed, legible),
		Weakenings: each(audit.Weakenings, legible),
		Added:      each(audit.Added, divergence), GivenUp: each(audit.GivenUp, divergence),
		Replaced: each(audit.Replaced, divergence), Picks: each(audit.Picks, pickJSON), Declined: each(audit.Declined, declinedJSON),
		Unreviewed: each(audit.Unreviewed, quote.Exact), Frozen: each(audit.Frozen, quote.Exact),
		Inherited: each(audit.Inherited, quote.Exact), BaseMoved: each(audit.BaseMoved, quote.Exact),
	}
}

func pickJSON(pick review.Pick) jsonPick {
	return jsonPick{pick.ID, legible(pick.Subject), len(pick.Doubts) == 0, each(pick.Doubts, func(d review.Doubt) jsonDoubt {
		return jsonDoubt{quote.Exact(d.Path), d.Detail, each(d.Delta.Hunks, legible)}
	})}
}

func declinedJSON(note baseline.Declined) jsonDeclined {
	return jsonDeclined{note.Commit.String(), quote.Exact(note.Source), legible(note.Reason)}
}

// FailureJSON writes the document of a command that could not run.
func FailureJSON(out io.Writer, cause error) error {
	type jsonFailure struct {
		Schema    int          `json:"schema"`
		Verdict   gate.Verdict `json:"verdict"`
		Error     string       `json:"error"`
		Upstreams []struct{}   `json:"upstreams"`
	}
	return quote.WriteJSON(out, jsonFailure{1, gate.NotRun, Cause(cause), []struct{}{}})
}

// each converts a list, and never returns nil, which JSON would write as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// textOrNull makes "" null.
func textOrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func errorOrNull(err error) *string { return textOrNull(Cause(err)) }

func versionOrNull(release source.Release) *string { return textOrNull(legible(release.Version)) }

func idOrNull(id string) *string {
	if id == "" || id == "-" {
		return nil
	}
	return &id
}

// legible shows the bytes of text that is not UTF-8, which JSON would drop.
func legible(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return quote.Block(text)
}

type jsonList[Upstream any] struct {
	Schema    int        `json:"schema"`
	Error     *string    `json:"error"`
	Upstreams []Upstream `json:"upstreams"`
}
