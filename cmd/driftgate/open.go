package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
)

// print writes text for a person on standard output.
func (s *session) print(write func(*report.Printer)) error {
	return report.Print(s.stdout, wantsColour(s.stdout), func(p *report.Printer) {
		p.Verbose = s.verbose
		write(p)
	})
}

// writing runs work as the only driftgate that writes to the downstream.
func writing(c *cli.Context, work func(*task.Checkout) error) error {
	checkout, err := task.Lock(c.Context, c.String("C"), c.Bool("dry-run"))
	if err != nil {
		return err
	}
	defer checkout.Close()
	return work(checkout)
}

// reading runs work on a workspace, which ends with it.
func reading(c *cli.Context, options workspace.Options, work func(*workspace.Workspace) error) error {
	w, err := workspace.Open(c.Context, options)
	if err != nil {
		return err
	}
	defer w.Close()
	return work(w)
}

// exitUnless ends a command that has printed its result: with 1 if that leaves something to do.
func exitUnless(done bool, printErr error) error {
	if printErr == nil && !done {
		return errFail
	}
	return printErr
}
