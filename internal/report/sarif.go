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
	Automation  *sarifAutomation  `json:"automationDetails,omitempty"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

// sarifAutomation gives a run its category. GitHub takes one upload for each tool and category.
type sarifAutomation struct {
	ID string `json:"id"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string           `json:"id"`
	ShortDescription sarifMessage     `json:"shortDescription"`
	FullDescription  sarifMessage     `json:"fullDescription"`
	Help             sarifMessage     `json:"help"`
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
	return writeProblemsAsSARIF(out, problems(run), run.Version, nil)
}

// mostResults is as many as GitHub takes in one run. It rejects a file with more.
const mostResults = 25_000

// ruleOf fills in all that GitHub requires of a rule.
func ruleOf(p *problem) sarifRule {
	if p.advisory != nil {
		return advisoryRule(p)
	}
	title := sarifMessage{Text: p.title}
	help := "The alert's message says what to do. Run the same driftgate command in a checkout to see every choice."
	return sarifRule{ID: p.rule, ShortDescription: title, FullDescription: title, Help: sarifMessage{Text: help}}
}

func writeProblemsAsSARIF(out io.Writer, found []problem, version string, category *sarifAutomation) error {
	// Even in plain text, SARIF reads brackets as a link and braces as a placeholder.
	text := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	markdown := strings.NewReplacer("{", "{{", "}", "}}")
	driver := sarifDriver{Name: "driftgate", Version: version, Rules: []sarifRule{}}
	invocation := sarifInvocation{Successful: true}
	if over := len(found) - mostResults; over > 0 {
		note := sarifMessage{Text: "Left out, since GitHub would reject the file: " + quote.Count(over, "more result") + ". The JSON format has all."}
		found, invocation.Notifications = found[:mostResults], []sarifNotification{{drift.Warning, note}}
	}
	results := each(found, func(p problem) sarifResult {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == p.rule }) {
			driver.Rules = append(driver.Rules, ruleOf(&p))
		}
		message := sarifMessage{text.Replace(p.withAdvice()), markdown.Replace(span(p.message))}
		if p.step.Command != "" {
			message.Markdown += markdown.Replace(". " + p.step.Purpose + ": " + span(p.step.Command))
		}
		// A viewer may ignore notifications, so these are results as well.
		if p.isGateFailure() {
			invocation.Successful = false
			invocation.Notifications = append(invocation.Notifications, sarifNotification{p.severity, message})
		}
		var location sarifLocation
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = relativeURI(p.path), 1
		// GitHub reads only the second name, and without it goes by the text of line 1.
		fingerprints := map[string]string{"driftgate/v1": p.fingerprint(), "primaryLocationLineHash": p.fingerprint()}
		return sarifResult{p.rule, p.severity, message, []sarifLocation{location}, fingerprints}
	})
	only := sarifRun{Automation: category, Invocations: []sarifInvocation{invocation}, Results: results}
	only.Tool.Driver = driver
	return quote.WriteJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{only}})
}

func relativeURI(path string) string {
	escaped := strings.Join(each(strings.Split(path, "/"), url.PathEscape), "/")
	return strings.ReplaceAll(escaped, ":", "%3A") // Or what stands before it would be a scheme.
}
