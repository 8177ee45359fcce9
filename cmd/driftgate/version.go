package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"
)

// The release script sets these. Other builds take them from Go's build information.
var release, commit string

func (s *session) versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version and the commit it was built from",
		Description: examples("driftgate version"),
		Action: func(*cli.Context) error {
			_, err := fmt.Fprintf(s.stdout, "driftgate %s, commit %s, %s %s/%s\n", version(), builtFrom(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(release, "devel")
}

func builtFrom() string {
	if commit != "" {
		return commit
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	// go install records no revision, but a pseudo-version ends with one, and a tag names one.
	if parts := strings.Split(version(), "-"); len(parts) >= 3 {
		return parts[len(parts)-1]
	}
	if version() != "devel" {
		return "tagged " + version()
	}
	return "unknown"
}
