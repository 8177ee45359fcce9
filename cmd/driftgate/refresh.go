package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/listing"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/upkeep"
	"github.com/driftgate/driftgate/mirror"
)

func allowRewindFlag() cli.Flag {
	return boolFlag("allow-rewind", "move the pin even to a commit that does not descend from it")
}

func (s *session) refreshCommand() *cli.Command {
	return &cli.Command{
		Name:  "refresh",
		Usage: "update the baseline after carrying upstream's changes by hand",
		Description: "Moves the pin, and advances a row only with proof that our copy has upstream's change.\nIt exits 1 while anything is red.\n\n" +
			examples("driftgate refresh", "driftgate refresh --upgrade --upstream ../upstream --baseline ci/drift.tsv"),
		Flags: append(upstreamFlags(), refFlag(), allowRewindFlag(),
			boolFlag("upgrade", "convert a two-column baseline, and write a config if there is none"),
			stringFlag("baseline", "with --upgrade: the baseline's `FILE`")),
		Action: func(c *cli.Context) error {
			if c.IsSet("baseline") && !c.Bool("upgrade") {
				return usageError(c, "--baseline goes only with --upgrade")
			}
			return writing(c, func(writer *apply.Writer) error {
				return s.printed(func(p *listing.Printer) error {
					if c.Bool("upgrade") {
						return s.upgrade(c, writer, p)
					}
					return s.refresh(c, writer, p)
				})
			})
		},
	}
}

func (s *session) refresh(c *cli.Context, writer *apply.Writer, p *listing.Printer) error {
	options := s.workspaceOptions(c)
	options.History = true
	w, err := writer.Workspace(options)
	if err != nil {
		return err
	}
	sides, err := w.LoadAll()
	if err != nil {
		return err
	}
	plans, judged := make([]mirror.Plan, len(sides)), make([]gate.Upstream, len(sides))
	var files []apply.File
	for i, side := range sides {
		if plans[i], err = upkeep.PlanRefresh(side, c.Bool("allow-rewind")); err != nil {
			return err
		}
		outcome, err := plans[i].Outcome(side.Input)
		if err != nil {
			return err
		}
		judged[i], _ = gate.Judge(outcome)
		files = append(files, apply.Baseline(side, &plans[i])...)
	}
	result, err := gate.Conclude(w.Label, judged)
	if err == nil {
		err = writer.Write(files...)
	}
	if err != nil {
		return err
	}
	for i := range plans {
		if p.Advanced(&plans[i], judged[i]); len(plans[i].Open()) > 0 {
			result.Verdict = gate.Fail
		}
	}
	return exitFor(result.Verdict)
}

func (s *session) upgrade(c *cli.Context, writer *apply.Writer, p *listing.Printer) error {
	options := s.workspaceOptions(c)
	options.Baseline = c.String("baseline")
	result, err := adopt.Upgrade(writer, options)
	if err != nil {
		return err
	}
	if p.Adopted(result); len(result.Upstreams) == 0 {
		p.Linef("No baseline has two columns, so there is nothing to upgrade.")
	}
	for _, upgraded := range result.Upstreams {
		if err := exitFor(upgraded.Gate.Verdict); err != nil {
			return err
		}
	}
	return nil
}
