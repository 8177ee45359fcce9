package main

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) auditCommand() *cli.Command {
	return &cli.Command{
		Name:  "audit",
		Usage: "say which security advisories affect our copies, by version and by content",
		Description: "Without --osv it asks OSV's API, and sends it each upstream's packages, address and commits.\nIt exits 1 if an advisory is affected or unclear.\n\n" +
			examples("driftgate audit", "driftgate audit --osv all.zip --format openvex",
				`driftgate audit --accept CVE-2022-37434 --until 2030-01-31 --reason "We never call inflateGetHeader."`),
		Flags: slices.Concat(
			append(upstreamFlags(), refFlag()),
			append(downstreamFlags(), listFlag("osv", "read OSV records from `FILE|DIR|ZIP`, not from the API")),
			append(formatFlags(report.AuditNames()),
				boolFlag("verbose", "list each advisory that is fixed or does not affect us"),
				stringFlag("product", "make OpenVEX speak of the `PURL` of what you ship, so that its scanners apply it"),
				stringFlag("accept", "let the advisory `ID` pass, until the files that it concerns change"),
				stringFlag("reason", "why it is accepted, as `TEXT`"),
				stringFlag("until", "the last `DATE` of the acceptance, as YYYY-MM-DD"))),
		Action: func(c *cli.Context) error {
			if _, err := report.AuditNamed(c.String("format")); err != nil {
				return err
			}
			if c.IsSet("product") && !strings.HasPrefix(c.String("product"), "pkg:") {
				return usageError(c, "--product takes a package URL, such as pkg:oci/app")
			}
			if c.IsSet("accept") {
				return s.accept(c)
			}
			if c.IsSet("reason") || c.IsSet("until") {
				return usageError(c, "--reason and --until go with --accept")
			}
			result, err := s.audit(c)
			if err != nil {
				return err
			}
			run := report.AuditRun{Report: result, Version: version(), Product: c.String("product"), Verbose: s.verbose}
			// Files come first: a report that cannot be written must not leave a PASS on the screen.
			if err := writeOutputs(s, report.AuditNamed, &run); err != nil {
				return err
			}
			if err := s.printAudit(run); err != nil {
				return err
			}
			return exitFor(run.Verdict())
		},
	}
}

func (s *session) auditOptions(c *cli.Context) audit.Options {
	api := osv.NewClient(cmp.Or(os.Getenv(osv.APIVariable), osv.PublicAPI))
	return audit.Options{Databases: c.StringSlice("osv"), Dir: c.String("C"), API: api, Progress: s.progress()}
}

func (s *session) audit(c *cli.Context) (result audit.Report, err error) {
	err = reading(c, s.historyOptions(c), func(w *workspace.Workspace) error {
		result = audit.Run(c.Context, w, s.auditOptions(c))
		return nil
	})
	return result, err
}

func (s *session) accept(c *cli.Context) error {
	for _, flag := range []string{"rev", "staged", "output"} {
		if c.IsSet(flag) {
			return usageError(c, "--accept writes to the working tree, and takes no --"+flag)
		}
	}
	if format := c.String("format"); format != "text" && format != "json" {
		return usageError(c, "with --accept, --format takes text or json")
	}
	return writing(c, func(checkout *task.Checkout) error {
		result, err := audit.Accept(c.Context, checkout, s.workspaceOptions(c), s.auditOptions(c),
			audit.Acceptance{ID: c.String("accept"), Reason: c.String("reason"), Until: c.String("until")})
		switch {
		case err != nil:
			return err
		case s.format == "json":
			return report.AcceptedJSON(s.stdout, &report.AuditRun{Report: result, Version: version()})
		}
		return s.print(func(p *report.Printer) { p.Accepted(&result) })
	})
}

func (s *session) printAudit(run report.AuditRun) error {
	format := stdoutFormat(s, report.AuditNamed)
	run.Colour = wantsColour(s.stdout)
	err := format(s.stdout, &run)
	personSawCause := s.format == "text" && isTerminal(s.stdout)
	if run.Cause() != nil && !personSawCause {
		s.complain(run.Cause())
	}
	return err
}
