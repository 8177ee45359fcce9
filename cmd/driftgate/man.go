package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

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
