package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/listing"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func (s *session) syncCommand() *cli.Command {
	return &cli.Command{
		Name:  "sync",
		Usage: "merge upstream's changes in, and keep every local patch",
		Description: "Writes and stages the files and the baseline. It exits 1 on a conflict, a failed verify\ncommand or a red gate, and then makes no commit. After an interruption, run it again.\n\n" +
			examples("driftgate sync --dry-run", "driftgate sync --ref v1.3.1 --commit", `driftgate sync --ours lib/logo.png --reason "Our own logo."`),
		Flags: append(upstreamFlags(), refFlag(), allowRewindFlag(),
			boolFlag("dry-run", "print the plan, and write nothing"),
			boolFlag("commit", "commit the sync's paths, and no others"),
			listFlag("ours", "keep our `PATH`, and record that upstream's change was passed over"),
			listFlag("theirs", "take upstream's `PATH`, and give our divergence up"),
			stringFlag("reason", "with --ours: why, as `TEXT`"),
			textOrJSONFlag()),
		Action: func(c *cli.Context) error {
			if c.IsSet("reason") && !c.IsSet("ours") {
				return usageError(c, "--reason goes only with --ours")
			}
			return writing(c, func(writer *apply.Writer) error { return s.sync(c, writer) })
		},
	}
}

func (s *session) sync(c *cli.Context, writer *apply.Writer) error {
	chosen := s.workspaceOptions(c)
	chosen.History = true
	w, err := writer.Workspace(chosen)
	if err != nil {
		return err
	}
	options := apply.SyncOptions{DryRun: c.Bool("dry-run"), Commit: c.Bool("commit"), AllowRewind: c.Bool("allow-rewind"), Messages: s.stderr}
	options.Choices.Reason = c.String("reason")
	if options.Choices.Ours, err = downstreamPaths(w, c.StringSlice("ours")); err != nil {
		return err
	}
	if options.Choices.Theirs, err = downstreamPaths(w, c.StringSlice("theirs")); err != nil {
		return err
	}

	outcome, failure := writer.Sync(w, options)
	switch {
	case s.format == "json":
		s.format, err = "", listing.SyncJSON(s.stdout, outcome, failure) // That was the one document.
	case failure == nil || outcome.Written || options.DryRun:
		err = s.printed(func(p *listing.Printer) error {
			p.Sync(outcome, options, targetFlags(c), failure)
			return nil
		})
	}
	switch {
	case failure != nil:
		return failure
	case err == nil && !outcome.Done():
		return errFail
	}
	return err
}

// targetFlags repeats the flags without which the next sync would have another target.
func targetFlags(c *cli.Context) (flags string) {
	for _, name := range []string{"name", "upstream", "ref"} {
		if c.IsSet(name) {
			flags += " --" + name + " " + quote.Shell(gitrepo.Redact(c.String(name)))
		}
	}
	return flags
}
