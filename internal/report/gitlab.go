package report

import (
	"io"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"` // GitLab shows only one issue of each.
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// writeGitLab writes a Code Quality report.
func writeGitLab(out io.Writer, run *Run) error {
	return quote.WriteJSON(out, each(problems(run), func(p problem) codeQualityIssue {
		issue := codeQualityIssue{Description: p.advised(), CheckName: p.rule, Fingerprint: p.fingerprint(), Severity: "minor"}
		if p.blamesTheGate() {
			issue.Severity = "blocker"
		} else if p.severity == drift.Error {
			issue.Severity = "major"
		}
		issue.Location.Path, issue.Location.Lines.Begin = quote.Exact(p.path), 1
		return issue
	}))
}
