package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report/html"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) reportCommand() *cli.Command {
	return &cli.Command{
		Name:  "report",
		Usage: "print one HTML page with each copy's version, patches, advisories and diffs",
		Description: "Exits 0 with a page that says PASS or FAIL, so use check to gate.\n\n" +
			examples("driftgate report > drift.html", "driftgate report --osv all.zip > drift.html", "driftgate report --pinned --rev HEAD > drift.html"),
		Flags: append(snapshotFlags(), listFlag("osv", "add the advisories in `FILE|DIR|ZIP`, as driftgate audit judges them")),
		Action: func(c *cli.Context) error {
			w, err := workspace.Open(c.Context, s.historyOptions(c))
			if err != nil {
				return errors.Join(err, s.writeNotRunPage(err))
			}
			defer w.Close()
			taken, err := inspect.TakeInventory(w)
			if err != nil {
				return errors.Join(err, html.WriteNotRun(s.stdout, err))
			}
			taken.AddCommits(w, s.progress())
			taken.AddUngated(w)
			page := html.Report{Inventory: taken, Repository: w.Repo.Name()}
			if !c.IsSet("osv") {
				return html.Write(s.stdout, page)
			}
			page.Audit = new(audit.Run(c.Context, w, s.auditOptions(c)))
			return errors.Join(html.Write(s.stdout, page), page.Audit.Cause())
		},
	}
}

// writeNotRunPage spares a person at a terminal the page, which would bury the error.
func (s *session) writeNotRunPage(cause error) error {
	if isTerminal(s.stdout) {
		return nil
	}
	return html.WriteNotRun(s.stdout, cause)
}
