package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/upkeep"
)

func (s *session) pickCommand() *cli.Command {
	return &cli.Command{
		Name:      "pick",
		Usage:     "backport single upstream commits",
		ArgsUsage: "REV... | A..B",
		Description: "The baseline records the backport, until a sync goes past that commit.\nIt stops at a conflict, with exit 1. Resolve and stage that, and run sync --continue.\n\n" +
			examples("driftgate pick 724bb0f2 --commit", "driftgate pick ..v1.3.1 --commit"),
		Flags: append(planFlags(),
			boolFlag("dry-run", "print the plan, and write nothing"),
			boolFlag("commit", "make one commit for each, with its author and message"),
			stringFlag("reason", "why, as `TEXT`, in place of the commit's subject"),
			textOrFlag("json")),
		Action: func(c *cli.Context) error {
			if c.NArg() == 0 {
				return usageError(c, "pick needs an upstream commit; driftgate log lists them")
			}
			return writing(c, func(checkout *task.Checkout) error {
				request := upkeep.PickRequest{
					Workspace: s.workspaceOptions(c), Revisions: c.Args().Slice(), Reason: c.String("reason"),
					DryRun: c.Bool("dry-run"), Commit: c.Bool("commit"), AcceptLicence: c.Bool("accept-licence"), Messages: s.stderr, Progress: s.progress(),
				}
				result, failure := upkeep.Pick(c.Context, checkout, request)
				return s.picked(c, result, &request, failure)
			})
		},
	}
}

func (s *session) picked(c *cli.Context, result *upkeep.PickResult, request *upkeep.PickRequest, failure error) (err error) {
	if s.format == "json" {
		s.hasPrintedJSON = true
		err = report.PickJSON(s.stdout, result, failure)
	} else {
		err = s.print(func(p *report.Printer) { p.Pick(result, request, targetFlags(c), failure) })
	}
	return cmp.Or(failure, exitUnless(result.Done(), err))
}
