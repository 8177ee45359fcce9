package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

// group is the commands for one task.
type group struct {
	heading  string
	commands []*cli.Command
}

// groups returns every command, in the order of --help.
func (s *session) groups() []group {
	return []group{
		{"START HERE", []*cli.Command{s.scanCommand(), s.initCommand(), s.statusCommand(), s.auditCommand(), s.syncCommand()}},
		{"CHECK AND EXPLAIN PATCHES", []*cli.Command{s.checkCommand(), s.diffCommand(), s.recordCommand(), s.reviewCommand()}},
		{"SET UP", []*cli.Command{s.demoCommand(), s.importCommand(), s.inferCommand(), s.selfTestCommand(), s.mergeDriverCommand()}},
		{"FOLLOW SINGLE COMMITS", []*cli.Command{s.logCommand(), s.pickCommand(), s.declineCommand(), s.refreshCommand()}},
		{"TELL OTHERS", []*cli.Command{s.reportCommand(), s.sbomCommand(), s.exportCommand()}},
		{"WATCH MANY REPOSITORIES", []*cli.Command{s.serveCommand()}},
		{"THE PROGRAM", []*cli.Command{s.completionCommand(), s.manCommand(), s.versionCommand(), s.shellFormCommand()}},
	}
}

// helpTemplate takes the place of the library's own, which would sort the groups by name.
func helpTemplate(groups []group) string {
	var text strings.Builder
	text.WriteString("NAME:\n   {{.Name}} - {{.Usage}}\n\nUSAGE:\n   {{wrap .UsageText 3}}\n\nDESCRIPTION:\n   {{wrap .Description 3}}\n")
	for _, group := range groups {
		fmt.Fprintf(&text, "\n%s:\n", group.heading)
		for _, command := range group.commands {
			if !command.Hidden {
				fmt.Fprintf(&text, "   %-13s %s\n", command.Name, command.Usage)
			}
		}
	}
	return text.String() + "\nGLOBAL OPTIONS:{{range .VisibleFlags}}\n   {{.}}{{end}}\n"
}

func (s *session) manCommand() *cli.Command {
	return &cli.Command{
		Name:        "man",
		Usage:       "print the manual page",
		Description: examples("driftgate man | man -l -"),
		Action: func(c *cli.Context) error {
			var page strings.Builder
			fmt.Fprintf(&page, ".TH DRIFTGATE 1 \"\" \"driftgate %s\"\n.SH NAME\ndriftgate \\- %s\n", version(), c.App.Usage)
			for _, topic := range helpTopics(c.Context) {
				// Roff reads a backslash anywhere, and a dot or a quote at the start of a line.
				text := strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n.", "\n\\&.", "\n'", "\n\\&'").Replace(topic.text)
				fmt.Fprintf(&page, ".SH %s\n.nf\n%s\n.fi\n", strings.ToUpper(topic.name), text)
			}
			_, err := io.WriteString(s.stdout, page.String())
			return err
		},
	}
}

type helpTopic struct{ name, text string }

// helpTopics returns what --help prints for the program and for each command, so that the manuals cannot differ from it.
func helpTopics(ctx context.Context) []helpTopic {
	topic := func(command ...string) helpTopic {
		var text bytes.Buffer
		run(ctx, append(command, "--help"), &text, &text)
		_, afterName, _ := strings.Cut(text.String(), "NAME:\n")
		return helpTopic{strings.Join(append([]string{"driftgate"}, command...), " "), strings.TrimSpace(afterName)}
	}
	topics := []helpTopic{topic()}
	for _, command := range (&session{}).app().VisibleCommands() {
		topics = append(topics, topic(command.Name))
	}
	return topics
}

func examples(commands ...string) string { return "Examples:\n   " + strings.Join(commands, "\n   ") }
