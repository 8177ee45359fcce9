// Package html writes one self-contained page about a repository's vendored code. Start with [Write].
//
// The verdicts, the versions and the advisories are plain HTML (summary.go). The files are JSON,
// which the page's script draws, and it only ever sets them as text.
package html

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var (
	//go:embed page.css
	styles string
	//go:embed explorer.html
	explorer string
	//go:embed treemap.js
	treemapScript string
	//go:embed explorer.js
	explorerScript string
	//go:embed commits.html
	commitsSection string
	//go:embed commits.js
	commitsScript string
)

// inline joins embedded files without the carriage returns that a checkout on Windows may add.
// A browser drops those before it hashes, so the policy's hash would not match.
func inline(parts ...string) string { return strings.ReplaceAll(strings.Join(parts, "\n"), "\r", "") }

func script() string { return inline(`"use strict";`, treemapScript, explorerScript, commitsScript) }

// Policy returns the page's Content-Security-Policy, for a server that sends it as a header too.
func Policy() string {
	return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + Allow(inline(styles)) + "; script-src " + Allow(script())
}

// Allow returns the source by which a Content-Security-Policy allows one inline style or script.
func Allow(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Report is what a page shows.
type Report struct {
	*inspect.Inventory
	Repository string        // Its name, for people.
	Audit      *audit.Report // Nil if no advisories were read.
}

// Write writes the page of a report. Drift is not an error.
// With any other error than the writer's, it has written the page of [WriteNotRun].
func Write(out io.Writer, r Report) error {
	body, err := r.body()
	if err != nil {
		return errors.Join(err, WriteNotRun(out, err))
	}
	return writePage(out, r.Repository+" · driftgate: "+string(r.Verdict), body)
}

// WriteNotRun writes a page that says why there is no verdict.
func WriteNotRun(out io.Writer, cause error) error {
	return writePage(out, "driftgate: "+string(gate.NotRun), fmt.Sprintf(
		`<header><h1><span id="verdict" class="verdict">%s</span> No verdict was possible</h1><p>%s</p></header>`, gate.NotRun, text(report.Cause(cause))))
}

func writePage(out io.Writer, title, body string) error {
	_, err := fmt.Fprintf(out, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>%s</title>
<style>%s</style>
</head>
<body>
<main>
%s
</main>
</body>
</html>
`, Policy(), text(title), inline(styles), body)
	return err
}

func (r Report) body() (string, error) {
	files, err := listFiles(r.Inventory)
	if err != nil {
		return "", err
	}
	files.Commits = listCommits(r.Inventory)
	data, err := json.Marshal(files) // It escapes "<", so the data cannot end its element.
	if err != nil {
		return "", err
	}
	summary, err := r.summary()
	return summary + inline(explorer, commitsSection) +
		`<script type="application/json" id="data">` + string(quote.JSON(data)) + "</script>\n<script>" + script() + "</script>", err
}

func text(untrusted string) string { return html.EscapeString(quote.LogLine(untrusted)) }
