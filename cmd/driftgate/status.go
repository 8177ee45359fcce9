package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) statusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show each copy's version, what is newer, and how many files we have patched",
		Description: "It exits 0 whatever it finds. To fail a build, use driftgate check.\n\n" + examples("driftgate status", "driftgate status --format json"),
		Flags:       append(upstreamFlags(), refFlag(), textOrFlag("json")),
		Action: func(c *cli.Context) error {
			return reading(c, s.historyOptions(c), func(w *workspace.Workspace) error {
				all, err := inspect.Status(w, s.progress())
				switch {
				case err != nil:
					return err
				case s.format == "json":
					return report.StatusJSON(s.stdout, all)
				}
				return s.print(func(p *report.Printer) { p.Status(all) })
			})
		},
	}
}
