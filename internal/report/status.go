package report

import (
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Status prints where each upstream's copies stand.
func (p *Printer) Status(all []inspect.UpstreamStatus) {
	p.overview(all)
	for i := range all {
		p.line()
		p.status(&all[i])
	}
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
		p.Linef("  commits     %s", DescribeStates(s.Judged))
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
