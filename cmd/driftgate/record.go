package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/mirror"
)

func (s *session) recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "say why our copy differs",
		ArgsUsage: "PATH... | --all",
		Description: "Compares with the pin, so it cannot accept an upstream change that nobody saw.\nA directory or --all takes the files that check reports, and skips any that would lose a change.\n\n" +
			examples(`driftgate record lib/alloc.c --reason "Uses our allocator." --keeps our_alloc`,
				`driftgate record lib/net --kind deferred --until 2030-01-31 --reason "After the release."`),
		Flags: append(upstreamFlags(),
			boolFlag("all", "every file that check reports"),
			stringFlag("kind", "`KIND`: patch, header, whitespace, omitted, local, deferred, or mirror to drop our patch"),
			stringFlag("reason", "why it differs, as `TEXT`"),
			stringFlag("add-reason", "a further reason, as `TEXT`; the earlier ones stay"),
			stringFlag("until", "the last `DATE` of a deferral, as YYYY-MM-DD"),
			stringFlag("keeps", "`TEXT` that our copy must always contain"),
			boolFlag("forget", "drop files that no map covers from the baseline")),
		Action: func(c *cli.Context) error {
			if c.Bool("all") == (c.NArg() > 0) {
				return usageError(c, "record takes either paths or --all")
			}
			return writing(c, func(checkout *task.Checkout) error {
				result, err := upkeep.Record(checkout, upkeep.RecordRequest{Workspace: s.workspaceOptions(c), Request: mirror.Request{
					Paths: c.Args().Slice(), Kind: baseline.Kind(c.String("kind")), Reason: c.String("reason"), AddReason: c.String("add-reason"),
					Until: c.String("until"), Keeps: c.String("keeps"), Forget: c.Bool("forget"),
				}})
				if err != nil {
					return err
				}
				return exitUnless(len(result.Open()) == 0, s.print(func(p *report.Printer) { p.Recorded(&result) }))
			})
		},
	}
}
