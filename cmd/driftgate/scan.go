package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/survey"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func (s *session) scanCommand() *cli.Command {
	return &cli.Command{
		Name:      "scan",
		Usage:     "find vendored code, and with --adopt start tracking it",
		ArgsUsage: "[PATH]...",
		Description: "Without flags it needs no config, writes nothing and contacts nobody.\nIt exits 1 if a copy is left that neither driftgate nor a package manager tracks.\n\n" +
			examples("driftgate scan", "driftgate scan --adopt", "driftgate scan src --against ../our-library"),
		Flags: []cli.Flag{
			listFlag("against", "also look, by content, for the code of the repository at `DIR|URL`"),
			boolFlag("adopt", "fetch each upstream, and adopt the copies that its content confirms"),
			textOrFlag("json"),
		},
		Action: func(c *cli.Context) error {
			return withCheckout(c, !c.Bool("adopt"), func(checkout *task.Checkout) error { return s.scan(c, checkout) })
		},
	}
}

func (s *session) scan(c *cli.Context, checkout *task.Checkout) error {
	request := survey.Request{Options: s.workspaceOptions(c), Paths: c.Args().Slice(), Against: c.StringSlice("against"), Adopt: c.Bool("adopt")}
	request.Announce = func(url string) { fmt.Fprintln(s.stderr, "Fetching", quote.LogPath(url)) }
	result, err := survey.Run(checkout, request)
	if err != nil {
		return err
	}
	if s.format == "json" {
		err = report.ScanJSON(s.stdout, &result, result.Unreached)
	} else {
		err = s.print(func(p *report.Printer) { p.Scanned(&result, request.Adopt) })
	}
	if result.Unreached != nil {
		s.complain(result.Unreached)
		return errNotRun
	}
	return exitUnless(len(result.Open()) == 0, err)
}
