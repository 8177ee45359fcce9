package report

import (
	"crypto/sha256"
	"encoding/hex"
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

// blamesTheGate reports whether the gate itself did not work, as opposed to finding drift.
func (p *problem) blamesTheGate() bool { return p.rule == ruleNotRun || p.rule == ruleBrokenControl }

func findingProblem(u *gate.Upstream, f gate.Finding) problem {
	title, steps := troubleOf(f).advice(f.Path, u.TwoColumn)
	p := problem{upstream: u.Name, rule: string(f.Kind), severity: f.Severity, path: f.Path,
		message: quote.LogPath(f.Path) + ": " + quote.LogLine(f.Message), title: title}
	// There is room for one step, and looking mends nothing.
	if i := slices.IndexFunc(steps, func(s Step) bool { return s != lookAtIncoming() }); i >= 0 {
		p.step = steps[i]
	}
	return p
}

// advised returns the message, and what to do about it.
func (p *problem) advised() string {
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
