package report

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Status prints where each upstream's copies stand.
func (p *Printer) Status(all []inspect.UpstreamStatus) {
	p.overview(all)
	for i := range all {
		p.line()
		p.status(&all[i])
	}
}

// overview prints one row for each upstream. A commit stands in where the copy is no release.
func (p *Printer) overview(all []inspect.UpstreamStatus) {
	table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "UPSTREAM\tVERSION\tNEWEST\tPATCHED\tRED")
	for i := range all {
		s := &all[i]
		held, newest := "-", cmp.Or(s.Newest.Version, "-")
		if pin := s.Baseline.Pin(); !s.Baseline.TwoColumn() && !source.IsNoPin(pin) {
			held = cmp.Or(s.Release.Version, object.Short(pin))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\n", quote.LogLine(s.Scope.Name), quote.LogLine(held), quote.LogLine(newest), inspect.PatchedFiles(s.Side), s.Red)
	}
	_ = table.Flush() // The printer keeps the error.
}

func (p *Printer) status(s *inspect.UpstreamStatus) {
	p.Linef("%s (%s)", s.Scope.Name, git.Redact(s.Scope.Location()))
	switch pinned := s.Baseline.Archive(); {
	case s.Scope.SameRepository:
		p.Linef("  pin         none: the originals are in this repository")
	case s.Baseline.TwoColumn():
		p.Linef("  pin         none: the baseline has two columns (driftgate refresh --upgrade)")
	case pinned.Version != "":
		p.Linef("  pin         %s (%s)", object.Short(pinned.SHA256), pinned.Version)
	case s.Release.Tag != "":
		p.Linef("  pin         %s (%s)", object.Short(s.Baseline.Pin()), s.Release.Tag)
	default:
		p.Linef("  pin         %s", object.Short(s.Baseline.Pin()))
	}
	if !s.Scope.SameRepository {
		p.Linef("  newest      %s (%s)", object.Short(s.Commit), s.Ref)
	}
	switch files := quote.Count(len(s.Waiting), "file"); {
	case len(s.Waiting) == 0:
		p.Linef("  behind      by nothing in our files")
	case !s.HasHistory():
		p.Linef("  behind      in %s (driftgate diff --incoming, driftgate sync)", files)
	case s.NoHistory != nil:
		p.Linef("  behind      in %s; the commits cannot be listed: %s", files, Cause(s.NoHistory))
	default:
		p.Linef("  behind      by %s in %s (driftgate log, driftgate sync)", quote.Count(s.Behind, "commit"), files)
	}
	if len(s.Judged) > 0 {
		p.Linef("  commits     %s", describeStates(s.Judged))
	}
	p.Linef("  files       %s", describeKinds(countKinds(s.Baseline)))
	if s.Red > 0 {
		p.Linef("  red         %s (driftgate check)", quote.Count(s.Red, "path"))
	}
	if len(s.Unmerged) > 0 {
		p.Linef("  conflicts   %s (resolve, git add, then driftgate sync --continue)", few(s.Unmerged))
	}
	if len(s.Unreviewed) > 0 {
		p.Linef("  unreviewed  %s (driftgate diff, driftgate record)", few(s.Unreviewed))
	}
	p.deadlines(s)
}

// deadlines prints the first few files that are deferred, or that wait for a review.
func (p *Printer) deadlines(s *inspect.UpstreamStatus) {
	for i, row := range s.Expiring {
		switch hold := row.Record().Hold(); {
		case i == aFew:
			p.Linef("              and %d more; --format json lists them all", len(s.Expiring)-i)
			return
		case hold != "":
			p.Linef("  to review   %s: %s", quote.LogPath(row.Path), hold)
		case s.Expired(&row):
			p.Linef("  expired     %s after %s: %s", quote.LogPath(row.Path), row.Deferral.Until, row.Reason)
		default:
			p.Linef("  expires     %s after %s: %s", quote.LogPath(row.Path), row.Deferral.Until, row.Reason)
		}
	}
}

type jsonPosition struct {
	Name   string  `json:"name"`
	URL    string  `json:"url"`
	Pin    *string `json:"pin"`
	Ref    string  `json:"ref"`
	Commit string  `json:"commit"`
}

func position(s *workspace.Side) jsonPosition {
	at := jsonPosition{Name: s.Scope.Name, URL: git.Redact(s.Scope.Location()), Ref: s.Ref, Commit: s.Commit.String()}
	if !s.Baseline.TwoColumn() {
		at.Pin = new(s.Baseline.Pin().String())
	}
	return at
}

type jsonStatus struct {
	jsonPosition
	Version       *string `json:"version"`
	NewestVersion *string `json:"newest_version"`
	Behind        struct {
		Commits *int `json:"commits"`
		Files   int  `json:"files"`
	} `json:"behind"`
	Kinds      map[baseline.Kind]int `json:"kinds"`
	Red        int                   `json:"red"`
	Unreviewed []string              `json:"unreviewed"`
	Expiring   []jsonDeferral        `json:"expiring"`
	States     map[changes.State]int `json:"states"`
}

type jsonDeferral struct {
	Path   string `json:"path"`
	Until  string `json:"until"`
	Reason string `json:"reason"`
}

// StatusJSON writes the status as one document.
func StatusJSON(out io.Writer, all []inspect.UpstreamStatus) error {
	document := jsonList[jsonStatus]{Schema: 1}
	for i := range all {
		s := &all[i]
		status := jsonStatus{jsonPosition: position(s.Side), Kinds: countKinds(s.Baseline), Red: s.Red, Unreviewed: each(s.Unreviewed, quote.Exact)}
		status.Version, status.NewestVersion = versionOrNull(s.Release), versionOrNull(s.Newest)
		status.Behind.Files = len(s.Waiting)
		if s.NoHistory == nil {
			status.Behind.Commits = new(s.Behind)
			status.States = changes.Count(s.Judged)
		}
		status.Expiring = each(s.Expiring, func(row baseline.Row) jsonDeferral {
			return jsonDeferral{quote.Exact(row.Path), row.Deferral.Until, row.Reason}
		})
		document.Upstreams = append(document.Upstreams, status)
	}
	return quote.WriteJSON(out, document)
}
