package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/sync"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

func (s *session) syncCommand() *cli.Command {
	return &cli.Command{
		Name:  "sync",
		Usage: "merge upstream's changes in, and keep every local patch",
		Description: "Writes and stages the files and the baseline. It exits 1 on a conflict, a failed verify\ncommand or a red gate, and then makes no commit. After an interruption, run it again.\n\n" +
			examples("driftgate sync --dry-run", "driftgate sync --ref v1.3.1 --commit", `driftgate sync --ours lib/logo.png --reason "Our own logo."`),
		Flags: append(planFlags(), refFlag(), allowRewindFlag(),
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
			return writing(c, func(checkout *task.Checkout) error { return s.sync(c, checkout) })
		},
	}
}

func (s *session) sync(c *cli.Context, checkout *task.Checkout) (err error) {
	request := sync.Request{
		Workspace: s.workspaceOptions(c), DryRun: c.Bool("dry-run"), Commit: c.Bool("commit"), AllowRewind: c.Bool("allow-rewind"),
		Choices:       mirror.Choices{Ours: c.StringSlice("ours"), Theirs: c.StringSlice("theirs"), Reason: c.String("reason")},
		AcceptLicence: c.Bool("accept-licence"), Messages: s.stderr,
	}
	result, failure := sync.Run(c.Context, checkout, request)
	switch {
	case s.format == "json":
		s.format, err = "", report.SyncJSON(s.stdout, result, failure) // That was the one document.
	case failure == nil || result.Written || request.DryRun:
		err = s.print(func(p *report.Printer) { p.Sync(result, request.DryRun, targetFlags(c), failure) })
	}
	return cmp.Or(failure, exitUnless(result.Done(), err))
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
