package main

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

func (s *session) syncCommand() *cli.Command {
	return &cli.Command{
		Name:  "sync",
		Usage: "update to a newer upstream version, and keep every local patch",
		Description: "Writes and stages the files and the baseline. It exits 1 on a conflict, a failed verify\ncommand or a red gate, and then makes no commit. After an interruption, run it again.\n\n" +
			examples("driftgate sync --dry-run", "driftgate sync --ref v1.3.1 --commit", "driftgate sync --continue --commit",
				`driftgate sync --ours lib/logo.png --reason "Our own logo."`),
		Flags: append(planFlags(), refFlag(), allowRewindFlag(),
			boolFlag("dry-run", "print the plan, and write nothing"),
			boolFlag("commit", "commit the sync's paths, and no others"),
			listFlag("ours", "keep our `PATH`, and record that upstream's change was skipped"),
			listFlag("theirs", "take upstream's `PATH`, and drop our patch"),
			boolFlag("continue", "record the resolutions that are staged, and go on with the sync or the pick"),
			boolFlag("abort", "undo the sync or the pick that is not committed, and keep all other work"),
			stringFlag("reason", "with --ours or --continue: why, as `TEXT`"),
			textOrFlag("json")),
		Action: func(c *cli.Context) error {
			if err := checkSyncFlags(c); err != nil {
				return err
			}
			return writing(c, func(checkout *task.Checkout) error { return s.sync(c, checkout) })
		},
	}
}

func checkSyncFlags(c *cli.Context) error {
	if c.IsSet("reason") && !c.IsSet("ours") && !c.Bool("continue") {
		return usageError(c, "--reason goes only with --ours or --continue")
	}
	mode, others := "continue", []string{"ref", "allow-rewind", "dry-run", "ours", "theirs"}
	if c.Bool("abort") {
		mode, others = "abort", append(others, "continue", "commit", "accept-licence")
	}
	if i := slices.IndexFunc(others, c.IsSet); i >= 0 && c.Bool(mode) {
		return usageError(c, "--"+mode+" is for the sync in progress, and does not go with --"+others[i])
	}
	return nil
}

func (s *session) sync(c *cli.Context, checkout *task.Checkout) error {
	request := upkeep.SyncRequest{
		Workspace: s.workspaceOptions(c), DryRun: c.Bool("dry-run"), Commit: c.Bool("commit"), AllowRewind: c.Bool("allow-rewind"),
		Choices:       mirror.Choices{Ours: c.StringSlice("ours"), Theirs: c.StringSlice("theirs"), Reason: c.String("reason")},
		AcceptLicence: c.Bool("accept-licence"), Messages: s.stderr,
	}
	switch {
	case c.Bool("abort"):
		return s.abort(c, checkout)
	case c.Bool("continue"):
		result, failure := upkeep.Continue(c.Context, checkout, request)
		if len(result.Recorded) > 0 && s.format != "json" {
			failure = cmp.Or(failure, s.print(func(p *report.Printer) {
				for i := range result.Recorded {
					p.Recorded(&result.Recorded[i])
				}
			}))
		}
		if result.Pick != nil {
			return s.picked(c, result.Pick, &result.PickRequest, failure)
		}
		return s.synced(c, result.Sync, failure)
	}
	result, failure := upkeep.Sync(c.Context, checkout, request)
	return s.synced(c, result, failure)
}

func (s *session) abort(c *cli.Context, checkout *task.Checkout) (err error) {
	result, failure := upkeep.Abort(checkout, c.String("name"))
	if s.format == "json" {
		s.hasPrintedJSON = true
		err = report.AbortedJSON(s.stdout, &result, failure)
	} else {
		err = s.print(func(p *report.Printer) { p.Aborted(&result) })
	}
	return cmp.Or(failure, err)
}

func (s *session) synced(c *cli.Context, result *upkeep.Result, failure error) (err error) {
	switch {
	case s.format == "json":
		s.hasPrintedJSON = true
		err = report.SyncJSON(s.stdout, result, failure)
	case failure == nil || result.Written || c.Bool("dry-run"):
		err = s.print(func(p *report.Printer) { p.Sync(result, c.Bool("dry-run"), finishingFlags(c), failure) })
	}
	return cmp.Or(failure, exitUnless(result.Done(), err))
}

// finishingFlags returns the flags that limit a suggested command to the sync in progress.
// --continue, --ours and --theirs need no --name, but a bare sync after them would start on all the other upstreams.
func finishingFlags(c *cli.Context) string {
	if flags := targetFlags(c); flags != "" || !slices.ContainsFunc([]string{"continue", "ours", "theirs"}, c.IsSet) {
		return flags
	}
	return " --continue"
}

// targetFlags repeats the flags that chose the upstream. It leaves out --ref, since a sync in progress keeps its commit.
func targetFlags(c *cli.Context) (flags string) {
	for _, name := range []string{"name", "upstream"} {
		if c.IsSet(name) {
			flags += " --" + name + " " + quote.Shell(git.Redact(c.String(name)))
		}
	}
	return flags
}
