package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/upkeep"
)

func (s *session) declineCommand() *cli.Command {
	return &cli.Command{
		Name:      "decline",
		Usage:     "say that an upstream commit is not wanted, and why",
		ArgsUsage: "REV... | A..B",
		Description: "The next sync merges everything else, and leaves that change out.\ndriftgate log --all keeps listing it, with the reason.\n\n" +
			examples(`driftgate decline 0b343969 --reason "We stay under the old licence."`, "driftgate decline 0b343969 --forget"),
		Flags: append(upstreamFlags(), stringFlag("reason", "why it is not wanted, as `TEXT`"), boolFlag("forget", "take the decline back")),
		Action: func(c *cli.Context) error {
			switch {
			case c.NArg() == 0:
				return usageError(c, "decline needs an upstream commit; driftgate log lists them")
			case c.Bool("forget") == (strings.TrimSpace(c.String("reason")) != ""):
				return usageError(c, "decline takes either --reason TEXT or --forget")
			}
			return writing(c, func(checkout *task.Checkout) error {
				request := upkeep.DeclineRequest{Workspace: s.workspaceOptions(c), Revisions: c.Args().Slice(), Reason: c.String("reason"), Forget: c.Bool("forget")}
				result, err := upkeep.Decline(checkout, request)
				if err != nil {
					return err
				}
				return s.print(func(p *report.Printer) { p.Declined(&result, request.Forget) })
			})
		},
	}
}
