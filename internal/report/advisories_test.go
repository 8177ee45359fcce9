package report

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/openvex/go-vex/pkg/vex"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

// audited returns a run with an advisory of each state, whose texts come from a function.
func audited(text func() string) *AuditRun {
	pin, _ := object.ParseID(strings.Repeat("ab", 20))
	u := audit.Upstream{Name: "core", URL: "https://me:secret@github.com/o/core.git", Pin: pin, Files: "f11e5",
		Upgrade: audit.Upgrade{Version: text(), Ref: text(), Mends: 1}}
	for _, state := range audit.States() {
		a := audit.Advisory{ID: text(), Aliases: []string{text()}, Summary: text(), Severity: 9.8,
			Finding: audit.Finding{State: state, Evidence: text(), Paths: []string{text()}}}
		switch state {
		case audit.Affected:
			a.Fix.Ref = text()
		case audit.Accepted:
			a.Unaccepted, a.Reason = audit.Affected, text()
		default:
		}
		u.Advisories = append(u.Advisories, a)
	}
	return &AuditRun{Version: "1.0.0", Report: audit.Report{Snapshot: "the index", Time: time.Unix(1e9, 0), Upstreams: []audit.Upstream{u},
		Databases: []string{text()}, Warnings: []string{text()}}}
}

func renderedAudit(t *testing.T, name string, run *AuditRun) string {
	t.Helper()
	format, err := AuditNamed(name)
	must(t, err)
	var out strings.Builder
	must(t, format(&out, run))
	return out.String()
}

func TestARecordsTextStaysText(t *testing.T) {
	for seed := range uint64(30) {
		for _, name := range AuditNames() {
			output := renderedAudit(t, name, audited(testenv.HostileText(seed)))
			if name == "github" {
				output = strings.ReplaceAll("\n"+output, "\n::error file=", "\nours ")
			}
			if testenv.CheckInert(t, output); strings.Contains(output, "me:secret") {
				t.Errorf("%s shows the password", name)
			}
		}
	}
}

func TestEveryFormatOfAnAuditSaysNotRun(t *testing.T) {
	run := audited(func() string { return "text" })
	run.Upstreams = append(run.Upstreams, audit.Upstream{Name: "other", Err: errors.New("it is gone")})
	for _, name := range AuditNames() {
		if output := renderedAudit(t, name, run); name != "openvex" {
			says(t, output, "NOT_RUN", "it is gone")
		} else if output != "" {
			t.Errorf("an incomplete audit has the document %s", output)
		}
	}
}

func TestOpenVEXIsValidAndClaimsNoMoreThanTheContent(t *testing.T) {
	var document vex.VEX
	must(t, json.Unmarshal([]byte(renderedAudit(t, "openvex", audited(func() string { return "text" }))), &document))
	var statuses []string
	for _, statement := range document.Statements {
		must(t, statement.Validate())
		statuses = append(statuses, string(statement.Status))
		says(t, statement.Products[0].ID, "pkg:generic/vendored/core@f11e5")
		says(t, statement.Products[0].Subcomponents[0].ID, "pkg:github/o/core@abab")
	}
	says(t, strings.Join(statuses, " "), "affected under_investigation affected fixed not_affected")
	says(t, document.ID+" "+document.Context, "https://openvex.dev/docs/public/vex-", "https://openvex.dev/ns/v0.2.0")
}

func TestOpenVEXHasAStatementWhenThereIsNothingToSay(t *testing.T) {
	run := audited(func() string { return "text" })
	run.Upstreams[0].Advisories = nil
	var document vex.VEX
	must(t, json.Unmarshal([]byte(renderedAudit(t, "openvex", run)), &document))
	if len(document.Statements) != 1 {
		t.Fatalf("the statements are %v", document.Statements)
	}
	must(t, document.Statements[0].Validate())
	says(t, renderedAudit(t, "text", run), "no record was found for 1 of 1 upstream")
}

func TestSeverityAndTheUpgradeAreShown(t *testing.T) {
	run := audited(func() string { return "text" })
	says(t, renderedAudit(t, "text", run), "[critical]", "fixes 1 of the 2 that fail is text: driftgate sync --ref text")
	says(t, renderedAudit(t, "json", run), `"severity":"critical"`, `"upgrade":{"version":"text"`)
	says(t, renderedAudit(t, "sarif", run), `"fullDescription"`, `"help"`, `"security-severity":"9.8"`)
}

func TestAScannerOfTheProductFindsItsStatement(t *testing.T) {
	run := audited(func() string { return "text" })
	run.Product, run.Upstreams[0].Releases = "pkg:oci/app", []string{"pkg:pypi/core@1.2.0"}
	var document vex.VEX
	must(t, json.Unmarshal([]byte(renderedAudit(t, "openvex", run)), &document))
	for product, want := range map[string]bool{"pkg:oci/app@sha256:abab": true, "pkg:oci/other": false, "pkg:pypi/core@1.2.0": false} {
		if got := len(document.Matches("text", product, []string{"pkg:pypi/core@1.2.0"})) > 0; got != want {
			t.Errorf("a statement applies to %s: %t", product, got)
		}
	}
}

func TestSARIFKeepsToGitHubsRules(t *testing.T) {
	found := slices.Repeat([]problem{{rule: "edited", title: "A copy was edited", path: "lib/a.c"}}, mostResults+2)
	var out strings.Builder
	must(t, writeProblemsAsSARIF(&out, found, "1.0.0", nil))
	var log sarifLog
	must(t, json.Unmarshal([]byte(out.String()), &log))
	only := log.Runs[0]
	if rule := only.Tool.Driver.Rules[0]; len(only.Results) != mostResults || rule.FullDescription.Text == "" || rule.Help.Text == "" {
		t.Errorf("there are %d results of the rule %+v", len(only.Results), rule)
	}
	says(t, only.Invocations[0].Notifications[0].Message.Text, "2 more results")
	says(t, renderedAudit(t, "sarif", audited(func() string { return "text" })), `"automationDetails":{"id":"driftgate-audit/"}`)
}
