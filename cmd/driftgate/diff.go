package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "show our local patches with their reasons, or what upstream changed",
		ArgsUsage: "[PATH...]",
		Description: "A file that only one side holds is shown whole only if a PATH is given.\n\n" +
			examples("driftgate diff lib/alloc.c", "driftgate diff --incoming"),
		Flags: append(upstreamFlags(), refFlag(), boolFlag("incoming", "show what upstream changed since the baseline")),
		Action: func(c *cli.Context) error {
			options := s.workspaceOptions(c)
			options.PreferPin = !c.Bool("incoming")
			return reading(c, options, func(w *workspace.Workspace) error {
				diffs, err := inspect.Diff(w, c.Args().Slice(), c.Bool("incoming"))
				return cmp.Or(s.print(func(p *report.Printer) { p.Diffs(diffs) }), err)
			})
		},
	}
}
