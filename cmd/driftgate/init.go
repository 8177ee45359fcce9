package main

import (
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func (s *session) initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start tracking one vendored copy: write the config and the baseline",
		ArgsUsage: "[URL [PATH]]",
		Description: "Finds which of upstream's files we hold at PATH, and the commit that they came from.\nWithout PATH, it finds the copy too. Without URL, it writes the missing baseline of\nan existing config. Only --redo changes one that exists.\n\n" +
			examples("driftgate init https://github.com/madler/zlib deps/zlib", "driftgate init --upstream https://github.com/git/git --from xdiff --to src/xdiff", "driftgate init --at v1.2.13", "driftgate init --redo"),
		Flags: []cli.Flag{
			stringFlag("upstream", "add the upstream at `DIR|URL` to the config"),
			stringFlag("archive", "add the tar or zip file at `FILE|URL`; {version} in it stands for --ref, or for the highest of --tags"),
			boolFlag("same-repository", "add copies whose originals are in this repository, at --from"),
			stringFlag("name", "call it `NAME`, and not after its URL"),
			stringFlag("ref", "follow `REF`, and not its default branch"),
			stringFlag("tags", "follow the highest tag in the semver `RANGE`"),
			listFlag("tag-pattern", "read versions from tags like `PATTERN`, such as R_{version}; the default is worked out"),
			stringFlag("from", "the upstream's directory or file `PATH`; the default is where the content is"),
			stringFlag("to", "our directory or file `PATH`, from the root; the default is that of --from, or else where the copy is"),
			listFlag("include", "only files that match `GLOB`, below --from"),
			listFlag("exclude", "no files that match `GLOB`, below --from"),
			boolFlag("only-existing", "only the files that we hold"),
			stringFlag("patches", "the copy is upstream's with the patch files of `GLOB`, or of that quilt series"),
			stringFlag("baseline", "write the baseline to `FILE`"),
			stringFlag("at", "pin the upstream's commit `REV`, and do not search"),
			boolFlag("infer", "add the transforms and maps that explain how the copies differ"),
			boolFlag("redo", "pin an existing baseline again, and keep its reasons"),
		},
		Action: func(c *cli.Context) error {
			if err := operandsAsFlags(c, "upstream", "to"); err != nil {
				return err
			}
			request := adopt.Request{Options: s.workspaceOptions(c), Tags: c.String("tags"), TagPattern: c.StringSlice("tag-pattern"), At: c.String("at"), Redo: c.Bool("redo"), Infer: c.Bool("infer"), Map: drift.Map{
				From: c.String("from"), To: c.String("to"), Include: c.StringSlice("include"), Exclude: c.StringSlice("exclude"), OnlyExisting: c.Bool("only-existing"),
			}}
			request.Archive, request.SameRepository = c.String("archive"), c.Bool("same-repository")
			request.Messages = s.stderr
			if patches := c.String("patches"); patches != "" {
				request.Transforms = []drift.Transform{{Patches: patches}}
			}
			return writing(c, func(checkout *task.Checkout) error {
				result, err := adopt.Init(checkout, request)
				if err != nil {
					return err
				}
				return s.print(func(p *report.Printer) { p.Adopted(result) })
			})
		},
	}
}

// operandsAsFlags gives the command's arguments to the flags that they are short for, in order.
func operandsAsFlags(c *cli.Context, flags ...string) error {
	for i, operand := range c.Args().Slice() {
		switch {
		case i >= len(flags):
			return usageError(c, "unexpected argument "+quote.Always(operand))
		case operand == "":
			return usageError(c, "the argument for --"+flags[i]+" is empty")
		case c.IsSet(flags[i]):
			return usageError(c, "the argument "+quote.Always(git.Redact(operand))+" stands for --"+flags[i]+", which is given too; keep one")
		}
		if err := c.Set(flags[i], operand); err != nil {
			return err
		}
	}
	return nil
}
