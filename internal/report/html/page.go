// Package html writes one self-contained page that shows where a tree is mirrored, diverged and drifting.
//
// The verdict is plain HTML. The files are JSON, which the page's script
// draws, and it only ever sets them as text.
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

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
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

// A checkout on Windows may add carriage returns, which a browser drops before it hashes.
func inline(parts ...string) string { return strings.ReplaceAll(strings.Join(parts, "\n"), "\r", "") }

func script() string { return inline(`"use strict";`, treemapScript, explorerScript, commitsScript) }

// Policy returns the page's Content-Security-Policy, for a server that sends it as a header too.
func Policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + hash(inline(styles)) + "; script-src " + hash(script())
}

// Write writes the page of an inventory or, if that could not be taken, of the failure. Drift is not an error.
// With any other error than the writer's, it has written the page of [WriteNotRun].
func Write(out io.Writer, taken *inspect.Inventory, failure error) error {
	var body string
	if failure == nil {
		body, failure = verdictBody(taken)
	}
	if failure != nil {
		return errors.Join(failure, WriteNotRun(out, failure))
	}
	return writePage(out, taken.Verdict, body)
}

// WriteNotRun writes a page that says why there is no verdict.
func WriteNotRun(out io.Writer, cause error) error {
	return writePage(out, gate.NotRun, banner(gate.NotRun, "No verdict was possible", report.Cause(cause)))
}

func writePage(out io.Writer, verdict gate.Verdict, body string) error {
	_, err := fmt.Fprintf(out, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>driftgate: %s</title>
<style>%s</style>
</head>
<body>
<main>
%s
</main>
</body>
</html>
`, Policy(), verdict, inline(styles), body)
	return err
}

func verdictBody(taken *inspect.Inventory) (string, error) {
	files, err := listFiles(taken)
	if err != nil {
		return "", err
	}
	files.Commits = listCommits(taken)
	data, err := json.Marshal(files) // It escapes "<", so the data cannot end its element.
	if err != nil {
		return "", err
	}
	var red, paths int
	var cards strings.Builder
	for i, copies := range taken.Judged {
		red, paths = red+copies.Errors(), paths+copies.Counts.Paths
		cards.WriteString(upstreamCard(&copies.Upstream, versionsNote(copies.Side)+commitsNote(taken, i)))
	}
	headline := fmt.Sprintf("%d of %s drifted", red, quote.Count(paths, "path"))
	if taken.Verdict == gate.Pass {
		headline = "No drift in " + quote.Count(paths, "path")
	}
	return banner(taken.Verdict, headline, "driftgate judged "+taken.Snapshot) +
		`<section class="upstreams">` + cards.String() + "</section>\n" + ungatedSection(taken) + explorer + commitsSection +
		`<script type="application/json" id="data">` + string(quote.JSON(data)) + "</script>\n<script>" + script() + "</script>", nil
}

// ungatedSection lists the copies that the verdict says nothing about.
func ungatedSection(taken *inspect.Inventory) string {
	var items string
	for _, found := range taken.Ungated {
		items += "<li><code>" + text(quote.List(found.Paths)) + "</code>: " + text(report.DescribeCopy(&found.Copy)+". "+report.Evidence(&found.Copy)) + "</li>"
	}
	if taken.ScanFailure != nil {
		items += `<li class="alarm">The scan failed: ` + text(report.Cause(taken.ScanFailure)) + "</li>"
	}
	if items == "" {
		return ""
	}
	return `<section class="upstreams"><article class="card" id="ungated"><h2>Found and not gated</h2><ul>` + items +
		"</ul><p><code>driftgate scan --adopt</code> gates those that their upstream confirms.</p></article></section>\n"
}

func text(untrusted string) string { return html.EscapeString(quote.LogLine(untrusted)) }

func banner(verdict gate.Verdict, headline, detail string) string {
	return fmt.Sprintf(`<header><span id="verdict" class="verdict %s">%s</span><div><h1>%s</h1><p>%s</p></div></header>`+"\n",
		strings.ToLower(string(verdict)), verdict, text(headline), text(detail))
}

// versionsNote says which release the copy is, and which one it is compared with.
func versionsNote(side *workspace.Side) string {
	held, compared := side.Releases.Of(side.Baseline.Pin()), side.Releases.Of(side.Commit)
	switch {
	case held.Version == "":
		return ""
	case held.IsLowerThan(compared):
		return "<p>We hold " + text(held.Version) + ", and a sync goes to " + text(compared.Version) + ".</p>"
	}
	return "<p>We hold " + text(held.Version) + ".</p>"
}

func upstreamCard(u *gate.Upstream, notes string) string {
	var red int
	for _, c := range u.Controls {
		switch c.Result {
		case controls.Red:
			red++
		case controls.Broken:
			notes += `<p class="alarm">A control is broken: ` + text(c.Detail) + "</p>"
		case controls.NotApplicable:
		}
	}
	if u.TwoColumn {
		notes += "<p>A two-column baseline misses deletions, modes and our own edits. Convert it with <code>driftgate refresh --upgrade</code>.</p>"
	}
	return fmt.Sprintf(`<article class="card"><h2>%s <span class="verdict %s">%s</span></h2><p class="origin">%s</p>`+
		`<p><code>%.12s</code> at %s · %s red as required</p>%s<div class="bar"></div></article>`+"\n",
		text(u.Name), strings.ToLower(string(u.Verdict)), u.Verdict, text(u.URL), u.Commit, text(u.Ref), quote.Count(red, "control"), notes)
}
