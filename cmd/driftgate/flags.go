package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// The flags that several commands share. A cli flag holds state, so each command gets its own.

func stringFlag(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func upstreamFlags() []cli.Flag {
	return []cli.Flag{
		stringFlag("name", "only the upstream called `NAME`"),
		stringFlag("upstream", "read the upstream from `DIR|URL`, not from the config's url"),
	}
}

func refFlag() cli.Flag {
	return stringFlag("ref", "use the upstream's `REF`, not the config's ref or tags")
}

// planFlags are those of the commands that bring upstream's changes in.
func planFlags() []cli.Flag {
	return append(upstreamFlags(),
		boolFlag("accept-licence", "go on although upstream's licence becomes another one"),
		boolFlag("verbose", "list every path, hunk and proposal"))
}

// downstreamFlags choose which of the downstream's snapshots is judged.
func downstreamFlags() []cli.Flag {
	return []cli.Flag{
		stringFlag("rev", "use our commit `REV`, not the working tree"),
		boolFlag("staged", "use the index, not the working tree"),
	}
}

func snapshotFlags() []cli.Flag {
	return slices.Concat(upstreamFlags(), []cli.Flag{refFlag(), boolFlag("pinned", "use the baseline's own upstream commit")}, downstreamFlags())
}

// formatFlags are for a result that can be written in several formats at once.
func formatFlags(names []string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Value: "text", Usage: "print as `FORMAT`: " + strings.Join(names, ", ")},
		listFlag("output", "also write `FORMAT=FILE`"),
	}
}

// textOrFlag is --format for a command that prints text, or one of some other formats.
func textOrFlag(others ...string) cli.Flag {
	names := append([]string{"text"}, others...)
	choice := strings.Join(names[:len(others)], ", ") + " or " + names[len(others)]
	return &cli.StringFlag{Name: "format", Value: "text", Usage: "print as `FORMAT`: " + choice, Action: func(c *cli.Context, format string) error {
		if !slices.Contains(names, format) {
			return usageError(c, "--format takes "+choice)
		}
		return nil
	}}
}

func allowRewindFlag() cli.Flag {
	return boolFlag("allow-rewind", "move the pin even where that may drop a change in scope")
}
