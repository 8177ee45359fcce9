package report

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// listedError is an error as a CI system reads it from one of the list formats.
type listedError struct{ rule, path string }

var errorReaders = map[string]func(t *testing.T, output string) []listedError{
	"sarif": sarifErrors, "junit": junitErrors, "github": githubErrors, "gitlab": gitlabErrors,
}

func unquoted(path string) string {
	if undone, wasQuoted := quote.Undo(path); wasQuoted {
		return undone
	}
	return path
}

func sarifErrors(t *testing.T, output string) (found []listedError) {
	var log sarifLog
	must(t, json.Unmarshal([]byte(output), &log))
	for _, result := range log.Runs[0].Results {
		uri, err := url.Parse(result.Locations[0].Physical.Artifact.URI)
		must(t, err)
		if unescaped := strings.NewReplacer(`\\`, "", `\[`, "", "{{", "").Replace(result.Message.Text); strings.ContainsAny(unescaped, "[{") {
			t.Fatalf("a link or a placeholder in %q", result.Message.Text)
		}
		checkMarkdown(t, result.Message.Markdown)
		if result.Fingerprints["primaryLocationLineHash"] == "" {
			t.Fatalf("%s has no fingerprint that GitHub reads", uri)
		}
		if result.Level == "error" {
			found = append(found, listedError{result.RuleID, uri.Path})
		}
	}
	return found
}

func junitErrors(t *testing.T, output string) (found []listedError) {
	var document junitSuites
	must(t, xml.Unmarshal([]byte(output), &document))
	for _, suite := range document.Suites {
		for _, c := range suite.Cases {
			for _, detail := range []*junitDetail{c.Error, c.Failure} {
				if detail != nil {
					found = append(found, listedError{detail.Type, unquoted(c.File)})
				}
			}
		}
	}
	if document.Errors+document.Failures != len(found) {
		t.Errorf("the totals are %+v for %d errors", document.junitCounts, len(found))
	}
	return found
}

func githubErrors(t *testing.T, output string) (found []listedError) {
	command := regexp.MustCompile(`^::(error|warning) file=([^:,]+),title=driftgate ([a-z-]+)::`)
	for line := range strings.Lines(output) {
		if parts := command.FindStringSubmatch(line); parts != nil && parts[1] == "error" {
			path, err := url.PathUnescape(parts[2])
			must(t, err)
			found = append(found, listedError{parts[3], unquoted(path)})
		}
		testenv.CheckInert(t, command.ReplaceAllString(line, "annotation: "))
	}
	return found
}

func gitlabErrors(t *testing.T, output string) (found []listedError) {
	var issues []codeQualityIssue
	must(t, json.Unmarshal([]byte(output), &issues))
	for _, issue := range issues {
		if issue.Severity != "minor" {
			found = append(found, listedError{issue.CheckName, unquoted(issue.Location.Path)})
		}
	}
	return found
}

func TestListFormatsAgree(t *testing.T) {
	up, down := gittest.Pair(t)
	green, half := checked(t, Check, down), withUnjudged(checked(t, SelfTest, down), "unreachable")
	replace(down, drift.ConfigFile, `ref = "main"`, "ref = \"main\"\nwatch = [\"README\"]")
	broken, brokenSelfTest := checked(t, Check, down), checked(t, SelfTest, down)
	up.Commit(gittest.Files{"src/a.c": "new\n"})
	notRun, control := listedError{"not-run", drift.ConfigFile}, listedError{"broken-control", drift.ConfigFile}
	cases := map[string]struct {
		run  *Run
		want []listedError
	}{
		"green":                {green, nil},
		"a review":             {reviewed(t), []listedError{{"unexplained", "lib/p.c"}}},
		"red, control broken":  {checked(t, Check, down), []listedError{control, {"upstream-changed", "lib/a.c"}}},
		"control broken":       {broken, []listedError{notRun, control}},
		"self-test broken":     {brokenSelfTest, []listedError{notRun, control}},
		"one of two unjudged":  {half, []listedError{notRun}},
		"the zero run":         {&Run{}, []listedError{notRun}},
		"a pass with an error": {&Run{Command: Check, Result: green.Result, Err: errors.New("late")}, []listedError{notRun}},
	}
	for name, c := range cases {
		for format, read := range errorReaders {
			if got := read(t, rendered(t, format, c.run)); !slices.Equal(got, c.want) {
				t.Errorf("%s in %s: errors are %v, want %v", name, format, got, c.want)
			}
		}
		if c.run.Final() != gate.NotRun {
			continue
		}
		for _, format := range slices.DeleteFunc(Names(), func(format string) bool { return format == "json" }) {
			if got := rendered(t, format, c.run); !strings.Contains(got, "NOT_RUN") || strings.Contains(got, "PASS") || strings.Contains(got, "licence-header") {
				t.Errorf("%s in %s: want NOT_RUN, with no PASS and no summary:\n%s", name, format, got)
			}
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	for seed := range uint64(60) {
		hostile := testenv.HostileText(seed)
		run := filled(7, hostile)
		run.Command = []Command{Review, SelfTest}[seed%2]
		if seed%3 == 0 {
			withUnjudged(run, hostile())
		}
		for _, run.Terminal = range []bool{false, true} {
			text := rendered(t, "text", run)
			if testenv.CheckInert(t, text); strings.Count(text, "\nDRIFT-GATE:") != 1 {
				t.Fatalf("seed %d: not one verdict line in:\n%s", seed, text)
			}
		}
		for _, format := range []string{"json", "markdown", "sarif", "junit", "gitlab"} {
			testenv.CheckInert(t, rendered(t, format, run))
		}
		checkMarkdown(t, rendered(t, "markdown", run))
		for format, read := range errorReaders {
			got := read(t, rendered(t, format, run))
			for _, f := range run.Upstreams[0].Findings {
				// No path starts with a slash, and XML has no way to write U+FFFE.
				legal := !strings.HasPrefix(f.Path, "/") && (format != "junit" || !strings.Contains(f.Path, "\ufffe"))
				if legal && f.Severity == drift.Error && !slices.Contains(got, listedError{string(f.Kind), f.Path}) {
					t.Fatalf("seed %d: %s lost %q; it has %q", seed, format, f.Path, got)
				}
			}
		}
	}
}
