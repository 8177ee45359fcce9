package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftgate/driftgate/internal/task/audit"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/survey"
)

// giveVerdict runs a judging command, writes its result in every format that was asked for, and sets the exit code.
func (s *session) giveVerdict(judge func() report.Run) error {
	if _, err := report.Named(cmp.Or(s.format, "text")); err != nil {
		return err
	}
	run := judge()
	run.Version = version()
	// Files come first: a report that cannot be written must not leave a PASS on the screen.
	if err := writeOutputs(s, report.Named, &run); err != nil {
		return err
	}
	if err := s.printRun(&run); err != nil {
		return err
	}
	return exitFor(run.Final())
}

// writeOutputs writes a result to each file that --output names, and returns the first failure.
// It goes on after one, so that no other file keeps an earlier run's verdict.
func writeOutputs[Run any, Format ~func(io.Writer, Run) error](s *session, named func(string) (Format, error), run Run) error {
	var failures []error
	for _, output := range s.outputs {
		name, path, _ := strings.Cut(output, "=")
		format, unknown := named(name)
		if path == "" || unknown != nil {
			failures = append(failures, errors.Join(errors.New("--output takes FORMAT=FILE, such as sarif=drift.sarif"), unknown))
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.dir, path)
		}
		var content bytes.Buffer
		if err := errors.Join(format(&content, run), os.WriteFile(path, content.Bytes(), 0o666)); err != nil { //nolint:gosec // A report is for others to read.
			failures = append(failures, fmt.Errorf("writing a report: %w; check the path after --output", err))
		}
	}
	return cmp.Or(failures...)
}

// stdoutFormat returns the format that --format names. An unknown name becomes text, so that the mistake can be reported.
func stdoutFormat[Format any](s *session, named func(string) (Format, error)) Format {
	format, unknown := named(s.format)
	if unknown != nil {
		s.format = "text"
		format, _ = named(s.format)
	}
	return format
}

func (s *session) printRun(run *report.Run) error {
	format := stdoutFormat(s, report.Named)
	run.Terminal, run.Colour = isTerminal(s.stdout), wantsColour(s.stdout)
	err := format(s.stdout, run)
	if s.format == "text" {
		_ = report.NextSteps(s.stderr, run) // Advice must not change the verdict.
	}
	personSawCause := s.format == "text" && run.Terminal
	if run.Final() == gate.NotRun && !personSawCause {
		s.complain(run.Err)
	}
	return err
}

// reportFailure tells of an error that no command has reported. Whoever asked
// for a document gets one, also for a mistake in the flags, so that no earlier PASS stays in its file.
func (s *session) reportFailure(err error) {
	command := report.Command(s.command)
	if command == shellForm {
		command = report.Check
	}
	switch command {
	case "audit":
		run := report.AuditRun{Report: audit.Report{Err: err}, Version: version()}
		_ = writeOutputs(s, report.AuditNamed, &run) // The exit code is 2 either way.
		_ = s.printAudit(run)
	case report.Check, report.SelfTest, report.Review:
		run := report.Run{Command: command, Err: err, Version: version()}
		_ = writeOutputs(s, report.Named, &run)
		_ = s.printRun(&run)
	default:
		s.complain(err)
		if s.format != "json" || s.hasPrintedJSON {
			return
		}
		if command == "scan" {
			_ = report.ScanJSON(s.stdout, &survey.Result{}, err)
		} else {
			_ = report.FailureJSON(s.stdout, err)
		}
	}
}

func (s *session) complain(err error) {
	fmt.Fprintln(s.stderr, "driftgate:", report.Cause(err))
}

func exitFor(verdict gate.Verdict) error {
	switch verdict {
	case gate.Pass:
		return nil
	case gate.Fail:
		return errFail
	default:
		return errNotRun
	}
}
