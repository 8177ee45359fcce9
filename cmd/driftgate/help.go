package main

import (
	"fmt"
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
