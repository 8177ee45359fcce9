package report

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/source"
)

// This file holds what the HTML report, the dashboard and the pull requests share.

var plainAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[\w.:~+%/-]{1,500}$`) })

// WebAddress returns a location that is safe as a link's target in HTML and in Markdown, without its login, or else "".
func WebAddress(location string) string { return plainAddress().FindString(git.Redact(location)) }

// CountAdvisories returns "1 advisory" or "2 advisories".
func CountAdvisories(n int) string {
	if n == 1 {
		return "1 advisory"
	}
	return fmt.Sprintf("%d advisories", n)
}

// Upgrade is what is newer than the release that a copy is.
type Upgrade struct {
	Version string // "" if none is known to be.
	Note    string // Where a sync goes, if that is elsewhere.
}

// UpgradeOf takes the versions of a copy, of a sync's target and of the newest release. Each may be "".
func UpgradeOf(held, target, newest string) Upgrade {
	best := held
	for _, version := range []string{target, newest} {
		if (source.Release{Version: best}).IsLowerThan(source.Release{Version: version}) {
			best = version
		}
	}
	switch {
	case held == "" && target != "":
		return Upgrade{Note: "a sync goes to " + target}
	case held == "" && newest != "":
		return Upgrade{Note: "the latest release is " + newest}
	case best == held:
		return Upgrade{}
	case target == "", target == best:
		return Upgrade{Version: best}
	case target == held:
		return Upgrade{best, "a sync stays at " + held}
	}
	return Upgrade{best, "a sync goes to " + target}
}
