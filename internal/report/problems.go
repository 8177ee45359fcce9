package report

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// The rules that are not kinds of finding. They point at the config.
const (
	ruleNotRun        = "not-run"
	ruleBrokenControl = "broken-control"
	ruleWeakened      = "gate-weakened"
)

// problem is one entry in the formats that CI systems show as a list.
type problem struct {
	upstream string // "" for the run as a whole.
	rule     string
	severity drift.Severity
	path     string
	message  string // One inert line.
	title    string // Says what the rule means. It holds nobody else's text.
	step     Step
	advisory *audit.Advisory // Nil unless it is one.
}

// problems lists all that is wrong, errors first. A run with no verdict has an error, so that it cannot look clean.
func problems(run *Run) (errors []problem) {
	var warnings []problem
	if run.checked() == gate.NotRun {
		errors = append(errors, notRunProblem(run.cause()))
	}
	for i := range run.Upstreams {
		u := &run.Upstreams[i]
		for _, c := range u.Controls {
			if c.Result == controls.Broken {
				errors = append(errors, problem{upstream: u.Name, rule: ruleBrokenControl, severity: drift.Error, path: drift.ConfigFile,
					message: quote.LogLine("control " + c.Name + " is broken: " + c.Detail), title: "A planted fault did not go red",
					step: Step{"See every control", "driftgate self-test"}})
			}
		}
		if reviewed := run.Audits[u.Name]; reviewed != nil {
			for _, weakening := range reviewed.Weakenings {
				warnings = append(warnings, problem{upstream: u.Name, rule: ruleWeakened, severity: drift.Warning, path: drift.ConfigFile,
					message: quote.LogLine(weakening), title: "The change weakens the gate"})
			}
		}
		for _, f := range u.Findings {
			if f.Severity == drift.Error {
				errors = append(errors, findingProblem(u, f))
			} else {
				warnings = append(warnings, findingProblem(u, f))
			}
		}
	}
	return append(errors, warnings...)
}

func notRunProblem(cause string) problem {
	return problem{rule: ruleNotRun, severity: drift.Error, path: drift.ConfigFile, message: "NOT_RUN: " + cause, title: "No verdict was possible"}
}

// isGateFailure reports whether the gate itself did not work, as opposed to finding drift.
func (p *problem) isGateFailure() bool { return p.rule == ruleNotRun || p.rule == ruleBrokenControl }

func findingProblem(u *gate.Upstream, f gate.Finding) problem {
	title, steps := categoryOf(f).advice(u, f)
	p := problem{upstream: u.Name, rule: string(f.Kind), severity: f.Severity, path: f.Path,
		message: quote.LogPath(f.Path) + ": " + quote.LogLine(f.Message), title: title}
	// There is room for one step, so skip the one that only shows the diff.
	if i := slices.IndexFunc(steps, func(s Step) bool { return s != lookAtIncoming() }); i >= 0 {
		p.step = steps[i]
	}
	return p
}

// withAdvice returns the message, and what to do about it.
func (p *problem) withAdvice() string {
	if p.step.Command == "" {
		return p.message
	}
	return p.message + ". " + p.step.Purpose + ": " + p.step.Command
}

// fingerprint identifies a problem from one run to the next.
func (p *problem) fingerprint() string {
	identity := []string{p.upstream, p.rule, p.path}
	if p.path == drift.ConfigFile {
		identity = append(identity, p.message)
	}
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// writeGitHub writes workflow commands, which GitHub Actions shows as annotations.
func writeGitHub(out io.Writer, run *Run) error {
	return Print(out, false, func(p *Printer) {
		p.annotations(problems(run))
		p.verdicts(run)
	})
}

func (p *Printer) annotations(found []problem) {
	// The values are one line already, so only the separators and the escape character are left.
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, problem := range found {
		file := problem.path
		if quote.LogLine(file) != file {
			file = quote.LogPath(file)
		}
		p.Linef("::%s file=%s,title=%s::%s", problem.severity, property.Replace(file), property.Replace("driftgate "+problem.rule), data.Replace(problem.withAdvice()))
	}
}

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
		issue := codeQualityIssue{Description: p.withAdvice(), CheckName: p.rule, Fingerprint: p.fingerprint(), Severity: "minor"}
		if p.isGateFailure() {
			issue.Severity = "blocker"
		} else if p.severity == drift.Error {
			issue.Severity = "major"
		}
		issue.Location.Path, issue.Location.Lines.Begin = quote.Exact(p.path), 1
		return issue
	}))
}
