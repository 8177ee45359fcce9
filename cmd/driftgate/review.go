package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) reviewCommand() *cli.Command {
	return &cli.Command{
		Name:  "review",
		Usage: "check a pull request: what became of each upstream change",
		Description: "Compares HEAD with its own pin, so upstream's newer commits turn no pull request red.\n\n" +
			examples("driftgate review --base origin/main", "driftgate review --base origin/main --output markdown=review.md"),
		Flags: append(append(upstreamFlags(), stringFlag("base", "the `REV` that the change is to be merged into"),
			&cli.StringFlag{Name: "rev", Value: "HEAD", Usage: "review the commit `REV`"}), formatFlags(report.Names())...),
		Action: func(c *cli.Context) error {
			return s.giveVerdict(func() report.Run {
				run := report.Run{Command: report.Review}
				run.Result, run.Err = s.review(c)
				return run
			})
		},
	}
}

func (s *session) review(c *cli.Context) (review.Result, error) {
	unjudged := review.Result{Result: gate.Result{Verdict: gate.NotRun}}
	if c.String("base") == "" {
		return unjudged, usageError(c, "review needs --base REV, the branch that the change is for")
	}
	options := s.workspaceOptions(c)
	options.Pinned = true
	w, err := workspace.Open(c.Context, options)
	if err != nil {
		return unjudged, err
	}
	defer w.Close()
	return review.Run(w, c.String("base"))
}
