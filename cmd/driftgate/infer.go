package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/infer"
)

func (s *session) inferCommand() *cli.Command {
	return &cli.Command{
		Name:  "infer",
		Usage: "work out transforms and maps from how the copies differ",
		Description: "Finds renamed identifiers, files and directories, rewritten texts, headers and line endings,\nand files that share only a name with upstream's. It never changes a copy.\n\n" +
			examples("driftgate infer", "driftgate infer --write"),
		Flags: append(upstreamFlags(), boolFlag("write", "add them to the config, and update the baseline")),
		Action: func(c *cli.Context) error {
			return withCheckout(c, !c.Bool("write"), func(checkout *task.Checkout) error {
				result, err := infer.Run(checkout, s.workspaceOptions(c), c.Bool("write"))
				if err != nil {
					return err
				}
				return s.print(func(p *report.Printer) { p.Inferred(result) })
			})
		},
	}
}
