package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) logCommand() *cli.Command {
	return &cli.Command{
		Name:      "log",
		Usage:     "list the upstream commits that our copy lacks, or say whether it has some",
		ArgsUsage: "[REV...]",
		Description: "Each commit is open, partly, unclear, carried or declined, by the content of our files. " +
			"A state is evidence, not proof, and the exit code is 0 for any.\n\n" +
			examples("driftgate log", "driftgate log --all --format markdown", "driftgate log 724bb0f v1.2.0..v1.2.1"),
		Flags: append(upstreamFlags(), refFlag(), boolFlag("all", "list the carried and declined commits too"), textOrFlag("json", "markdown")),
		Action: func(c *cli.Context) error {
			request := inspect.LogRequest{Revisions: c.Args().Slice(), All: c.Bool("all"), Progress: s.progress()}
			return reading(c, s.historyOptions(c), func(w *workspace.Workspace) error {
				all, err := inspect.Log(w, request)
				switch {
				case err != nil:
					return err
				case s.format == "json":
					return report.LogJSON(s.stdout, all)
				case s.format == "markdown":
					return report.LogMarkdown(s.stdout, all)
				}
				return s.print(func(p *report.Printer) { p.Log(all) })
			})
		},
	}
}
