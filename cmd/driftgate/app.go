package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rs/zerolog"
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
)

// The exit codes.
const (
	exitPass   = 0
	exitFail   = 1
	exitNotRun = 2
)

// These end a command that has already said all there is to say.
var (
	errFail   = errors.New("exit 1")
	errNotRun = errors.New("exit 2")
)

// session is one run of the program.
type session struct {
	stdout, stderr io.Writer
	line           *progressLine // Nil unless standard error is a terminal.
	verbose        bool
	hasPrintedJSON bool // That document holds the command's failure, so reportFailure must not print another.
	invocation
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	s := &session{stdout: stdout, stderr: stderr, line: newProgressLine(stderr)}
	if s.line != nil {
		s.stdout, s.stderr = belowProgress{s.line, stdout}, belowProgress{s.line, stderr}
		defer s.line.erase()
	}
	app := s.app()
	var err error
	s.invocation, err = arrange(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, s.args...))
	}
	switch {
	case err == nil:
		return exitPass
	case errors.Is(err, errFail):
		return exitFail
	case !errors.Is(err, errNotRun):
		s.reportFailure(err)
	}
	return exitNotRun
}

func (s *session) app() *cli.App {
	groups := s.groups()
	app := &cli.App{
		Name:  "driftgate",
		Usage: "find, check and update vendored code",
		UsageText: "driftgate [-C DIR] COMMAND [flags]\n" +
			"driftgate [--self-test] UPSTREAM_DIR UPSTREAM_REF [BASELINE]",
		Description: "The baseline records which upstream commit each vendored file came from (the pin), and why it differs.\nExit codes: 0 PASS or done, 1 FAIL or something left to do, 2 NOT_RUN.\n\n" +
			examples("driftgate demo", "driftgate scan --adopt", "driftgate init https://github.com/madler/zlib deps/zlib", "driftgate check"),
		Writer:                    s.stdout,
		ErrWriter:                 s.stderr,
		Flags:                     commonFlags(),
		CustomAppHelpTemplate:     helpTemplate(groups),
		HideHelpCommand:           true,
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, group := range groups {
		app.Commands = append(app.Commands, group.commands...)
	}
	for _, command := range app.Commands {
		command.Flags = append(command.Flags, commonFlags()...)
		command.HideHelpCommand = true
		command.Before = s.before
		command.OnUsageError = func(c *cli.Context, err error, _ bool) error { return usageError(c, explainFlagError(c.Command, err)) }
	}
	return app
}

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "C", Usage: "run as if started in `DIR`"},
		&cli.StringFlag{Name: "log-level", Value: "info", Usage: "log at `LEVEL`: debug, info, warn or error"},
		&cli.StringFlag{Name: "log-format", Value: "text", Usage: "log as `FORMAT`: text or json"},
	}
}

func (s *session) before(c *cli.Context) error {
	if c.Command.ArgsUsage == "" && c.NArg() > 0 {
		return usageError(c, explainArgument(c))
	}
	for _, flag := range []string{"reason", "add-reason", "keeps"} {
		if git.Redact(c.String(flag)) != c.String(flag) {
			return usageError(c, "--"+flag+" has a URL with a login or a token, which must not be committed; take that out")
		}
	}
	s.verbose = c.Bool("verbose")
	level, err := zerolog.ParseLevel(c.String("log-level"))
	if err != nil {
		return usageError(c, "--log-level takes debug, info, warn or error")
	}
	out := s.stderr
	switch c.String("log-format") {
	case "text":
		out = zerolog.ConsoleWriter{Out: out, NoColor: !wantsColour(out), TimeFormat: "15:04:05"}
	case "json":
	default:
		return usageError(c, "--log-format takes text or json")
	}
	c.Context = zerolog.New(zerolog.SyncWriter(out)).Level(level).With().Timestamp().Logger().WithContext(c.Context)
	return nil
}

func usageError(c *cli.Context, cause string) error {
	command := "driftgate " + c.Command.Name
	if c.Command.Hidden {
		command = "driftgate"
	}
	return fmt.Errorf("%s; see %s --help", cause, command)
}

// progress returns where long work says how far it is: nowhere, unless a person is watching.
func (s *session) progress() io.Writer {
	if s.line == nil {
		return nil
	}
	return s.line
}

// workspaceOptions reads the flags that choose snapshots. A flag that the command lacks reads as unset.
func (s *session) workspaceOptions(c *cli.Context) workspace.Options {
	return workspace.Options{
		Dir: c.String("C"), Rev: c.String("rev"), Staged: c.Bool("staged"),
		Name: c.String("name"), Upstream: c.String("upstream"), Ref: c.String("ref"), Pinned: c.Bool("pinned"),
		Access: git.Access{Progress: s.progress()},
	}
}

// historyOptions is workspaceOptions for a command that looks at upstream's commits.
func (s *session) historyOptions(c *cli.Context) workspace.Options {
	options := s.workspaceOptions(c)
	options.History = true
	return options
}

// print writes text for a person on standard output.
func (s *session) print(write func(*report.Printer)) error {
	return report.Print(s.stdout, wantsColour(s.stdout), func(p *report.Printer) {
		p.Verbose = s.verbose
		write(p)
	})
}

// writing runs work with the repository locked against other driftgate processes.
func writing(c *cli.Context, work func(*task.Checkout) error) error {
	return withCheckout(c, c.Bool("dry-run"), work)
}

// withCheckout is like writing, for a command whose flags say in another way whether it writes.
func withCheckout(c *cli.Context, dryRun bool, work func(*task.Checkout) error) error {
	checkout, err := task.Lock(c.Context, c.String("C"), dryRun)
	if err != nil {
		return err
	}
	defer checkout.Close()
	return work(checkout)
}

// reading opens a workspace, runs work on it, and closes it.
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
