package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
)

func (s *session) checkCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "fail if upstream or our copy has changed since the baseline",
		Description: "With --pinned, upstream's newer commits are ignored, as a pull request needs.\nIt passes only after catching faults that it plants in memory; self-test shows them.\n\n" +
			examples("driftgate check", "driftgate check --pinned --staged", "driftgate check --output sarif=drift.sarif"),
		Flags:  append(snapshotFlags(), formatFlags(report.Names())...),
		Action: func(c *cli.Context) error { return s.check(c, report.Run{Command: report.Check}, s.gateOptions(c)) },
	}
}

func (s *session) selfTestCommand() *cli.Command {
	return &cli.Command{
		Name:  "self-test",
		Usage: "check, and show that each planted fault is caught",
		Description: "Passes only if every planted fault is caught and the real check passes.\n\n" +
			examples("driftgate self-test", "driftgate self-test --pinned --exhaustive"),
		Flags:  append(append(snapshotFlags(), boolFlag("exhaustive", "also plant an upstream edit in every path")), formatFlags(report.Names())...),
		Action: func(c *cli.Context) error { return s.check(c, report.Run{Command: report.SelfTest}, s.gateOptions(c)) },
	}
}

func (s *session) gateOptions(c *cli.Context) gate.Options {
	chosen := s.workspaceOptions(c)
	return gate.Options{
		Dir: chosen.Dir, Rev: chosen.Rev, Staged: chosen.Staged,
		Name: chosen.Name, Upstream: chosen.Upstream, Ref: chosen.Ref, Pinned: chosen.Pinned,
		Exhaustive: c.Bool("exhaustive"), Progress: s.progress(),
	}
}

func (s *session) check(c *cli.Context, run report.Run, options gate.Options) error {
	return s.giveVerdict(func() report.Run {
		run.Result.Result, run.Err = gate.Check(c.Context, options)
		return run
	})
}
