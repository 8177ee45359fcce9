package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/listing"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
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
			return reading(c, options, func(w *workspace.Workspace, sides []*workspace.Side) error {
				wanted, err := downstreamPaths(w, c.Args().Slice())
				if err != nil {
					return err
				}
				selected, err := selectPaths(sides, wanted)
				return s.printed(func(p *listing.Printer) error {
					for i := 0; i < len(selected) && err == nil; i++ {
						err = printDiffs(p, &sides[i].Input, selected[i], c.Bool("incoming"), len(wanted) > 0)
					}
					return err
				})
			})
		},
	}
}

func printDiffs(p *listing.Printer, in *drift.Input, paths []drift.Path, incoming, whole bool) error {
	delta := mirror.LocalPatch
	if incoming {
		delta = mirror.Incoming
	}
	if err := mirror.Prefetch(in, paths); err != nil {
		return err
	}
	for i := range paths {
		d, err := delta(in, &paths[i])
		if err != nil {
			return err
		}
		if row := paths[i].Recorded(); !incoming && !whole && (!row.Upstream.Exists() || !paths[i].Downstream.Exists()) {
			d.Hunks = nil
		}
		p.Diff(&paths[i], d)
	}
	return nil
}
