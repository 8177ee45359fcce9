package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/listing"
	"github.com/driftgate/driftgate/internal/upkeep"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) statusCommand() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show each upstream's pin, how far behind it is, and our divergences",
		Description: "It informs, and exits 0 also when paths are red. The gate is driftgate check.\n\n" + examples("driftgate status", "driftgate status --format json"),
		Flags:       append(upstreamFlags(), refFlag(), textOrJSONFlag()),
		Action: func(c *cli.Context) error {
			return s.standings(c, func(all []upkeep.Standing) error {
				if s.format == "json" {
					return listing.StatusJSON(s.stdout, all)
				}
				return s.printEach(all, (*listing.Printer).Status)
			})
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
			return s.standings(c, func(all []upkeep.Standing) error {
				for i := range all {
					if err := all[i].NoHistory; err != nil {
						return err
					}
				}
				if s.format == "json" {
					return listing.LogJSON(s.stdout, all)
				}
				return s.printEach(all, (*listing.Printer).Log)
			})
		},
	}
}

func (s *session) standings(c *cli.Context, show func([]upkeep.Standing) error) error {
	options := s.workspaceOptions(c)
	options.History = true
	return reading(c, options, func(w *workspace.Workspace, sides []*workspace.Side) (err error) {
		all := make([]upkeep.Standing, len(sides))
		for i, side := range sides {
			if all[i], err = upkeep.Stand(side, w.Now()); err != nil {
				return err
			}
		}
		return show(all)
	})
}

func (s *session) printEach(all []upkeep.Standing, show func(*listing.Printer, *upkeep.Standing)) error {
	return s.printed(func(p *listing.Printer) error {
		for i := range all {
			show(p, &all[i])
		}
		return nil
	})
}
