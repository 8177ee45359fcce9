package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task/demo"
)

func (s *session) demoCommand() *cli.Command {
	return &cli.Command{
		Name:        "demo",
		Usage:       "walk through scan, check, sync and audit on two small repositories",
		Description: "It builds them in a temporary directory, and leaves them there to play with.\n\n" + examples("driftgate demo"),
		Action: func(c *cli.Context) error {
			dir, err := git.TempFolder("driftgate-demo-")
			if err != nil {
				return err
			}
			return demo.Run(c.Context, dir, s.stdout, func(args ...string) int { return run(c.Context, args, s.stdout, s.stderr) })
		},
	}
}
