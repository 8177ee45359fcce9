package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) statusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show each upstream's pin, how far behind it is, and our divergences",
		Description: "It informs, and exits 0 also when paths are red. The gate is driftgate check.\n\n" + examples("driftgate status", "driftgate status --format json"),
		Flags:       append(upstreamFlags(), refFlag(), textOrJSONFlag()),
		Action: func(c *cli.Context) error {
			return s.show(c, inspect.Status, report.StatusJSON, (*report.Printer).Status)
		},
	}
}

func (s *session) logCommand() *cli.Command {
	return &cli.Command{
		Name:        "log",
		Usage:       "list the upstream commits to our files that are not carried yet",
		Description: examples("driftgate log", "driftgate log --ref v2.0 --format json"),
		Flags:       append(upstreamFlags(), refFlag(), textOrJSONFlag()),
		Action: func(c *cli.Context) error {
			return s.show(c, inspect.Log, report.LogJSON, (*report.Printer).Log)
		},
	}
}

// show prints the standings that a task returns, as JSON or as text.
func (s *session) show(c *cli.Context, ask func(*workspace.Workspace) ([]inspect.Standing, error),
	asJSON func(io.Writer, []inspect.Standing) error, asText func(*report.Printer, []inspect.Standing)) error {
	options := s.workspaceOptions(c)
	options.History = true
	return reading(c, options, func(w *workspace.Workspace) error {
		all, err := ask(w)
		switch {
		case err != nil:
			return err
		case s.format == "json":
			return asJSON(s.stdout, all)
		}
		return s.print(func(p *report.Printer) { asText(p, all) })
	})
}
