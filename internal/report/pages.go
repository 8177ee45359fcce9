package report

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/driftgate/driftgate/internal/git"
)

// This file holds what the HTML report, the dashboard and the pull requests share.

var plainAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[\w.:~+%/-]{1,500}$`) })

// WebAddress returns a location that is safe as a link's target in HTML and in Markdown, without its login, or else "".
func WebAddress(location string) string { return plainAddress().FindString(git.Redact(location)) }

// CodeSpan returns Markdown inline code that keeps any text inert outside a table.
func CodeSpan(text string) string { return span(text) }

// CountAdvisories returns "1 advisory" or "2 advisories".
func CountAdvisories(n int) string {
	if n == 1 {
		return "1 advisory"
	}
	return fmt.Sprintf("%d advisories", n)
}
