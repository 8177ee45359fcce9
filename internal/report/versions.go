package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// This file speaks of upstream's commits as releases.

// named returns a commit after its version, if it has one: "1.6.58 (0123456789ab)".
func named(version string, commit object.ID, mark func(string) string) string {
	if version == "" {
		return mark(object.Short(commit))
	}
	return mark(quote.LogLine(version)) + " (" + mark(object.Short(commit)) + ")"
}

func unmarked(text string) string { return text }

func versionOrNull(release source.Release) *string {
	if release.Version == "" {
		return nil
	}
	return new(legible(release.Version))
}

// adoptedRelease says which release a copy is, and what it follows from now on.
func (p *Printer) adoptedRelease(a *adopt.Adopted) {
	if a.Release.Tag == "" {
		return
	}
	text := fmt.Sprintf("That is %s %s, by the tag %s.", a.Scope.Name, a.Release.Version, quote.Path(a.Release.Tag))
	if a.Follows != "" {
		text += " Later releases will be followed."
	}
	p.Linef("%s", text)
}

// overview prints one row for each upstream. A commit stands in where the copy is no release.
func (p *Printer) overview(all []inspect.UpstreamStatus) {
	rows := [][]string{{"UPSTREAM", "VERSION", "NEWEST", "PATCHED", "RED"}}
	for i := range all {
		s := &all[i]
		held, newest := "-", cmp.Or(s.Newest.Version, "-")
		if pin := s.Baseline.Pin(); !s.Baseline.TwoColumn() && !source.IsNoPin(pin) {
			held = cmp.Or(s.Release.Version, object.Short(pin))
		}
		rows = append(rows, []string{quote.LogLine(s.Scope.Name), quote.LogLine(held), quote.LogLine(newest), strconv.Itoa(inspect.PatchedFiles(s.Side)), strconv.Itoa(s.Red)})
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[i], cell)
		}
		p.Linef("%s", strings.TrimSpace(line.String()))
	}
}
