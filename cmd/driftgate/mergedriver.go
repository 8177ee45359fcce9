package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/upkeep/branches"
)

func (s *session) mergeDriverCommand() *cli.Command {
	return &cli.Command{
		Name:      "merge-driver",
		Usage:     "merge two branches' baselines row by row, for git",
		ArgsUsage: "BASE OURS THEIRS",
		Description: "Git calls it, and finds the result in OURS. It exits 1 if the branches dispute a row or the pin.\nWithout it, driftgate refresh does the same after the conflict.\n\n" +
			examples(`git config merge.driftgate.driver "driftgate merge-driver %O %A %B"`, `echo "drift-baseline*.tsv merge=driftgate" >> .gitattributes`),
		Action: func(c *cli.Context) error {
			if c.NArg() != 3 {
				return usageError(c, "merge-driver takes three files")
			}
			merged, err := branches.Drive(c.Context, c.String("C"), c.Args().Get(0), c.Args().Get(1), c.Args().Get(2))
			if err != nil {
				return err
			}
			return exitUnless(merged.IsSettled(), s.print(func(p *report.Printer) { p.Driven(&merged) }))
		},
	}
}
