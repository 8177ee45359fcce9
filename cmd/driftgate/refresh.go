package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/upkeep"
)

func (s *session) refreshCommand() *cli.Command {
	return &cli.Command{
		Name:  "refresh",
		Usage: "update the baseline after applying upstream's changes by hand",
		Description: "Moves the pin, and marks a file as updated only if it provably has upstream's change.\nIt exits 1 while anything is red.\n\n" +
			examples("driftgate refresh", "driftgate refresh --upgrade --upstream ../upstream --baseline ci/drift.tsv"),
		Flags: append(planFlags(), refFlag(), allowRewindFlag(),
			boolFlag("upgrade", "convert a two-column baseline, and write a config if there is none"),
			stringFlag("baseline", "with --upgrade: the baseline's `FILE`")),
		Action: func(c *cli.Context) error {
			if c.IsSet("baseline") && !c.Bool("upgrade") {
				return usageError(c, "--baseline goes only with --upgrade")
			}
			return writing(c, func(checkout *task.Checkout) error {
				if c.Bool("upgrade") {
					return s.upgrade(c, checkout)
				}
				return s.refresh(c, checkout)
			})
		},
	}
}

func (s *session) refresh(c *cli.Context, checkout *task.Checkout) error {
	result, err := upkeep.Refresh(checkout, s.workspaceOptions(c), c.Bool("allow-rewind"), c.Bool("accept-licence"))
	if err != nil {
		return err
	}
	return exitUnless(result.Done(), s.print(func(p *report.Printer) { p.Refreshed(result) }))
}

func (s *session) upgrade(c *cli.Context, checkout *task.Checkout) error {
	options := s.workspaceOptions(c)
	options.Baseline = c.String("baseline")
	result, err := adopt.Upgrade(checkout, options)
	if err != nil {
		return err
	}
	return exitUnless(result.Green(), s.print(func(p *report.Printer) { p.Upgraded(result) }))
}
