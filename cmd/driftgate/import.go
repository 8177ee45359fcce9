package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
)

func (s *session) importCommand() *cli.Command {
	return &cli.Command{
		Name:  "import",
		Usage: "move in from git subtree, git-subrepo, Braid, vendir or dfetch",
		Description: "Writes an upstream for each copy that those tools have recorded, and checks its origin against\nthe content. Their files stay as they are. It exits 1 if a copy is left, and says why.\n\n" +
			examples("driftgate import --dry-run", "driftgate import --url deps/hiredis=https://github.com/redis/hiredis"),
		Flags: []cli.Flag{
			listFlag("url", "the repository of a copy, as `DIR=URL`; git subtree records none"),
			boolFlag("dry-run", "show what would be imported, and write nothing"),
		},
		Action: func(c *cli.Context) error {
			request := adopt.ImportRequest{Options: s.workspaceOptions(c), URLs: map[string]string{}, DryRun: c.Bool("dry-run")}
			for _, pair := range c.StringSlice("url") {
				dir, location, _ := strings.Cut(pair, "=")
				request.URLs[dir] = location
				if location == "" {
					return usageError(c, "--url takes DIR=URL, such as deps/zlib=https://github.com/madler/zlib")
				}
			}
			return writing(c, func(checkout *task.Checkout) error {
				result, err := adopt.Import(checkout, request)
				if err != nil {
					return err
				}
				return exitUnless(result.Done(), s.print(func(p *report.Printer) { p.Imported(&result, request.DryRun) }))
			})
		},
	}
}
