package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write our local patches for git am in the upstream",
		ArgsUsage: "[PATH...]",
		Description: "The patches have upstream's paths, none of our transforms, and the reasons as messages.\nHeader, whitespace, omitted and local files are exported only by their own PATH.\n\n" +
			examples("driftgate export > ours.mbox", "driftgate export lib/alloc.c | git -C ../upstream am --3way", "driftgate export --series patches/zlib"),
		Flags: append(upstreamFlags(), stringFlag("series", "write patch files for a patches transform into `DIR`, at our paths, and no mailbox")),
		Action: func(c *cli.Context) error {
			options := s.workspaceOptions(c)
			if c.IsSet("series") {
				return writing(c, func(checkout *task.Checkout) error {
					result, err := upkeep.ExportSeries(checkout, upkeep.SeriesRequest{Workspace: options, Folder: c.String("series"), Paths: c.Args().Slice()})
					if err != nil {
						return err
					}
					return s.print(func(p *report.Printer) { p.Series(&result) })
				})
			}
			options.PreferPin = true
			return reading(c, options, func(w *workspace.Workspace) error { return s.export(c, w) })
		},
	}
}

func (s *session) export(c *cli.Context, w *workspace.Workspace) error {
	offer, err := inspect.Export(w, c.Args().Slice())
	if len(offer.Withheld) > 0 {
		fmt.Fprintln(s.stderr, "Left out, because they would also revert a declined commit: some of our edits in", quote.LogLine(quote.List(offer.Withheld))+".")
	}
	switch {
	case errors.Is(err, inspect.ErrSeveralUpstreams):
		return usageError(c, err.Error())
	case err != nil:
		return err
	case len(offer.Changes) == 0:
		_, err := fmt.Fprintln(s.stderr, "There is no local patch to export, once the transforms and the picked and declined commits are taken out.")
		return err
	}
	return report.Mailbox(s.stdout, offer.Changes, offer.Author, offer.Date)
}
