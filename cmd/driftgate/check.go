package main

import (
	"slices"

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

// shellForm is the command that arrange chooses for the shell gate's arguments. Nobody types this name.
const shellForm = "(shell gate)"

func (s *session) shellFormCommand() *cli.Command {
	return &cli.Command{
		Name:      shellForm,
		Hidden:    true,
		ArgsUsage: "UPSTREAM_DIR UPSTREAM_REF [BASELINE]",
		Flags:     append(formatFlags(report.Names()), boolFlag("self-test", ""), boolFlag("exhaustive", ""), stringFlag("name", "")),
		Action: func(c *cli.Context) error {
			if c.NArg() < 2 || c.NArg() > 3 || slices.Contains(c.Args().Slice(), "") {
				return usageError(c, "the shell gate's form is driftgate [--self-test] "+c.Command.ArgsUsage)
			}
			run := report.Run{Command: report.Check, ShellForm: true}
			if c.Bool("self-test") {
				run.Command = report.SelfTest
			}
			options := s.gateOptions(c)
			options.Upstream, options.Ref, options.Baseline = c.Args().Get(0), c.Args().Get(1), c.Args().Get(2)
			options.Rev, options.FromDisk = "HEAD", true
			return s.check(c, run, options)
		},
	}
}
