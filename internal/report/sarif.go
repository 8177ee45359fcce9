package report

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string           `json:"id"`
	ShortDescription sarifMessage     `json:"shortDescription"`
	FullDescription  *sarifMessage    `json:"fullDescription,omitempty"`
	Help             *sarifMessage    `json:"help,omitempty"`
	HelpURI          string           `json:"helpUri,omitempty"`
	Properties       *sarifProperties `json:"properties,omitempty"`
}

type sarifProperties struct {
	Tags     []string `json:"tags"`
	Severity string   `json:"security-severity,omitempty"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   drift.Severity `json:"level"`
	Message sarifMessage   `json:"message"`
}

type sarifMessage struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	Level        drift.Severity    `json:"level"`
	Message      sarifMessage      `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

func writeSARIF(out io.Writer, run *Run) error {
	return writeProblemsAsSARIF(out, problems(run), run.Version)
}

func writeProblemsAsSARIF(out io.Writer, found []problem, version string) error {
	// Even in plain text, SARIF reads brackets as a link and braces as a placeholder.
	text := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	markdown := strings.NewReplacer("{", "{{", "}", "}}")
	driver := sarifDriver{Name: "driftgate", Version: version, Rules: []sarifRule{}}
	invocation := sarifInvocation{Successful: true}
	results := each(found, func(p problem) sarifResult {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == p.rule }) {
			rule := sarifRule{ID: p.rule, ShortDescription: sarifMessage{Text: p.title}}
			if p.advisory != nil {
				rule = advisoryRule(&p)
			}
			driver.Rules = append(driver.Rules, rule)
		}
		message := sarifMessage{text.Replace(p.advised()), markdown.Replace(span(p.message))}
		if p.step.Command != "" {
			message.Markdown += markdown.Replace(". " + p.step.Purpose + ": " + span(p.step.Command))
		}
		// A viewer may ignore notifications, so these are results as well.
		if p.blamesTheGate() {
			invocation.Successful = false
			invocation.Notifications = append(invocation.Notifications, sarifNotification{p.severity, message})
		}
		var location sarifLocation
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = relativeURI(p.path), 1
		// GitHub reads only the second name, and without it goes by the text of line 1.
		fingerprints := map[string]string{"driftgate/v1": p.fingerprint(), "primaryLocationLineHash": p.fingerprint()}
		return sarifResult{p.rule, p.severity, message, []sarifLocation{location}, fingerprints}
	})
	only := sarifRun{Invocations: []sarifInvocation{invocation}, Results: results}
	only.Tool.Driver = driver
	return quote.WriteJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{only}})
}

func relativeURI(path string) string {
	escaped := strings.Join(each(strings.Split(path, "/"), url.PathEscape), "/")
	return strings.ReplaceAll(escaped, ":", "%3A") // Or what stands before it would be a scheme.
}
