package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/listing"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// printed runs work with a printer on standard output.
func (s *session) printed(work func(*listing.Printer) error) error {
	printer := listing.NewPrinter(s.stdout, wantsColour(s.stdout))
	err := work(printer)
	if flushErr := printer.Flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// writing runs work as the only driftgate that writes to the downstream.
func writing(c *cli.Context, work func(*apply.Writer) error) error {
	writer, err := apply.Open(c.Context, c.String("C"), c.Bool("dry-run"))
	if err != nil {
		return err
	}
	defer writer.Close()
	return work(writer)
}

// reading runs work on every selected upstream, loaded.
func reading(c *cli.Context, options workspace.Options, work func(*workspace.Workspace, []*workspace.Side) error) error {
	w, err := workspace.Open(c.Context, options)
	if err != nil {
		return err
	}
	defer w.Close()
	sides, err := w.LoadAll()
	if err != nil {
		return err
	}
	return work(w, sides)
}

// downstreamPaths resolves paths that the user typed.
func downstreamPaths(w *workspace.Workspace, typed []string) (paths []string, err error) {
	paths = make([]string, len(typed))
	for i := range typed {
		if typed[i] == "" {
			return nil, fmt.Errorf("path %d is empty; write . for the current folder", i+1)
		}
		if paths[i], err = w.Path(typed[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// selectPaths returns, for each side, its paths at or below those given; with none given, all but the plain mirrors.
// A path that matches nothing is an error, so that a typo does not read as "no difference".
func selectPaths(sides []*workspace.Side, wanted []string) ([][]drift.Path, error) {
	selected, matched := make([][]drift.Path, len(sides)), map[string]bool{}
	for i, side := range sides {
		in := side.Input
		in.All = len(wanted) > 0
		result, err := drift.Compare(in)
		if err != nil {
			return nil, err
		}
		selected[i] = slices.DeleteFunc(result.Paths, func(p drift.Path) bool {
			keep := len(wanted) == 0
			for _, path := range wanted {
				if object.Within(p.Name, path) {
					keep, matched[path] = true, true
				}
			}
			return !keep
		})
	}
	for _, path := range wanted {
		if !matched[path] {
			return nil, fmt.Errorf("%s is neither in the scope nor in a baseline; check the path, which starts at the current folder, and the maps in %s", quote.Path(path), drift.ConfigFile)
		}
	}
	return selected, nil
}
