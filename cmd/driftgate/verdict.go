package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
)

type outputFile struct {
	format report.Format
	path   string
}

// giveVerdict runs a judging command, writes its result in every format that was asked for, and sets the exit code.
func (s *session) giveVerdict(c *cli.Context, judge func() report.Run) error {
	name := cmp.Or(c.String("format"), "text")
	format, err := report.Named(name)
	if err != nil {
		s.format = "text"
		return err
	}
	files, err := outputFiles(c)
	if err != nil {
		return err
	}
	run := judge()
	run.Version = version()
	// Files come first: a report that cannot be written must not leave a PASS on the screen.
	for _, file := range files {
		var content bytes.Buffer
		if err := errors.Join(file.format(&content, &run), os.WriteFile(file.path, content.Bytes(), 0o666)); err != nil { //nolint:gosec // A report is for others to read.
			return fmt.Errorf("writing a report: %w; check the path after --output", err)
		}
	}
	run.Terminal, run.Colour = isTerminal(s.stdout), wantsColour(s.stdout)
	if err := format(s.stdout, &run); err != nil {
		return err
	}
	if run.Outcome() == gate.NotRun && (name != "text" || !run.Terminal) {
		fmt.Fprintln(s.stderr, "driftgate:", report.Cause(run.Err))
	}
	return exitFor(run.Outcome())
}

func outputFiles(c *cli.Context) (files []outputFile, err error) {
	for _, output := range c.StringSlice("output") {
		name, path, _ := strings.Cut(output, "=")
		if path == "" {
			return nil, usageError(c, "--output takes FORMAT=FILE, such as sarif=drift.sarif")
		}
		format, err := report.Named(name)
		if err != nil {
			return nil, err
		}
		files = append(files, outputFile{format, typedPath(c, path)})
	}
	return files, nil
}

// typedPath resolves a path on the command line against -C.
func typedPath(c *cli.Context, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.String("C"), path)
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
