package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/mbox"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

func (s *session) exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write our local patches for git am in the upstream",
		ArgsUsage: "[PATH...]",
		Description: "The patches have upstream's paths, none of our transforms, and the reasons as messages.\nHeader, whitespace, omitted and local files are exported only by their own PATH.\n\n" +
			examples("driftgate export > ours.mbox", "driftgate export lib/alloc.c | git -C ../upstream am --3way"),
		Flags: upstreamFlags(),
		Action: func(c *cli.Context) error {
			options := s.workspaceOptions(c)
			options.PreferPin = true
			return reading(c, options, func(w *workspace.Workspace, sides []*workspace.Side) error { return s.export(c, w, sides) })
		},
	}
}

func (s *session) export(c *cli.Context, w *workspace.Workspace, sides []*workspace.Side) error {
	wanted, err := downstreamPaths(w, c.Args().Slice())
	if err != nil {
		return err
	}
	selected, err := selectPaths(sides, wanted)
	if err != nil {
		return err
	}
	var changes []mirror.Contribution
	for i, side := range sides {
		own, err := contributions(&side.Input, selected[i], wanted)
		switch {
		case err != nil:
			return err
		case len(own) > 0 && len(changes) > 0:
			return usageError(c, "there are patches for several upstreams, and a mailbox is for one; add --name")
		}
		changes = append(changes, own...)
	}
	if len(changes) == 0 {
		_, err := fmt.Fprintln(s.stderr, "There is no local patch to export, once the transforms are taken out.")
		return err
	}
	author, err := w.Repo.Author()
	if err != nil {
		return fmt.Errorf("the patches need an author: %w; set git's user.name and user.email", err)
	}
	return mbox.Write(s.stdout, changes, author, w.Now())
}

func contributions(in *drift.Input, paths []drift.Path, named []string) (changes []mirror.Contribution, err error) {
	paths = slices.DeleteFunc(paths, func(p drift.Path) bool {
		row := p.Recorded()
		isPatch := row.Upstream.Exists() && p.Downstream.Exists() && row.Kind != baseline.Header && row.Kind != baseline.Whitespace
		return !p.InScope() || p.State() == drift.Same || !isPatch && !slices.Contains(named, p.Name)
	})
	if err := mirror.Prefetch(in, paths); err != nil {
		return nil, err
	}
	var refusals []error
	for i := range paths {
		change, err := mirror.Contribute(in, &paths[i])
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		twin := slices.IndexFunc(changes, func(other mirror.Contribution) bool { return other.Source == change.Source })
		switch {
		case change.Before == change.After || twin >= 0 && changes[twin].After == change.After:
		case twin >= 0:
			return nil, fmt.Errorf("two of our copies patch upstream's %s differently; export one path at a time", quote.Path(change.Source))
		default:
			changes = append(changes, change)
		}
	}
	return changes, errors.Join(refusals...)
}
