package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/listing"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

func (s *session) recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "say why our copy differs",
		ArgsUsage: "PATH... | --all",
		Description: "Compares with the pin, so it cannot accept an upstream change that nobody saw.\nA folder or --all takes the paths with findings, and lets no upstream change go.\n\n" +
			examples(`driftgate record lib/alloc.c --reason "Uses our allocator." --keeps our_alloc`,
				`driftgate record lib/net --kind deferred --until 2030-01-31 --reason "After the release."`),
		Flags: append(upstreamFlags(),
			boolFlag("all", "every path with a finding"),
			stringFlag("kind", "`KIND`: patch, header, whitespace, omitted, local, deferred, or mirror to give a divergence up"),
			stringFlag("reason", "why it differs, as `TEXT`"),
			stringFlag("until", "the last `DATE` of a deferral, as YYYY-MM-DD"),
			stringFlag("keeps", "`TEXT` that our copy must always contain"),
			boolFlag("forget", "drop rows that are outside the scope")),
		Action: func(c *cli.Context) error {
			if c.Bool("all") == (c.NArg() > 0) {
				return usageError(c, "record takes either paths or --all")
			}
			return writing(c, func(writer *apply.Writer) error { return s.record(c, writer) })
		},
	}
}

func (s *session) record(c *cli.Context, writer *apply.Writer) error {
	options := s.workspaceOptions(c)
	options.Pinned = true
	w, err := writer.Workspace(options)
	if err != nil {
		return err
	}
	request := mirror.Request{Paths: []string{""}, Kind: baseline.Kind(c.String("kind")), Reason: c.String("reason"),
		Until: c.String("until"), Keeps: c.String("keeps"), Forget: c.Bool("forget")}
	sides, err := w.LoadAll()
	if err == nil && c.NArg() > 0 {
		if request.Paths, err = downstreamPaths(w, c.Args().Slice()); err == nil {
			sides, err = concerned(sides, &request)
		}
	}
	if err != nil {
		return err
	}
	var all mirror.Plan
	var files []apply.File
	for _, side := range sides {
		plan, err := mirror.Record(side.Input, request)
		if err != nil {
			return err
		}
		all.Steps, files = append(all.Steps, plan.Steps...), append(files, apply.Baseline(side, &plan)...)
	}
	if err := writer.Write(files...); err != nil {
		return err
	}
	return s.printed(func(p *listing.Printer) error {
		if p.Plan(&all); len(files) == 0 {
			p.Linef("The baseline is unchanged.")
		}
		if len(all.Open()) > 0 {
			return errFail
		}
		return nil
	})
}

// concerned returns the sides that a request is for. A row may be left in one
// baseline while another upstream owns its path, and only that row is to be forgotten.
func concerned(sides []*workspace.Side, request *mirror.Request) ([]*workspace.Side, error) {
	selected, err := selectPaths(sides, request.Paths)
	var stale []*workspace.Side
	for i, paths := range selected {
		if request.Forget && slices.ContainsFunc(paths, func(p drift.Path) bool { return !p.InScope() }) {
			stale = append(stale, sides[i])
		}
	}
	if len(stale) > 0 {
		return stale, nil
	}
	return sides, err
}
