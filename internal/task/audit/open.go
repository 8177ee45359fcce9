package audit

import (
	"context"
	"errors"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/version"
	"github.com/driftgate/driftgate/internal/workspace"
)

// audited is one upstream under audit: its history, our copy, and the records that concern it.
type audited struct {
	*workspace.Side // For an archive, it is the repository at the archive's tag, if there is one.
	*graph
	gathered
	configured   *workspace.Side
	copy         *ourCopy
	isAsReleased bool // Every file that we hold is upstream's own at the pin.
	pin          object.ID
	now          time.Time

	urls []string // Its repository's addresses.
	Identity
	// These are filled as they are needed.
	siblings    []Manifest
	series      map[seriesKey]*series
	formerNames map[string]string
}

var errNameless = errors.New(`no record could name this archive, since it has no manifest; set package, as in package = "pkg:pypi/requests", or set url to its repository`)

func open(ctx context.Context, w *workspace.Workspace, scope *drift.Scope, configuredURL string) (*audited, error) {
	side, err := w.Load(scope)
	if err != nil {
		return nil, err
	}
	if err := workspace.NeedPin(scope, side.Baseline); err != nil {
		return nil, err
	}
	s := &audited{configured: side, now: w.Now(), series: map[seriesKey]*series{}, formerNames: map[string]string{},
		gathered: gathered{records: map[string]*osv.Record{}, doubts: map[string]string{}}}
	if err := s.use(side); err != nil {
		return nil, err
	}
	s.isAsReleased = !s.copy.hasEdits() && len(s.copy.rewritten) == 0
	if err := s.readNames(ctx, configuredURL); err != nil {
		return nil, err
	}
	if archives, isArchive := side.Source.(*source.Archives); isArchive && archives.Repository != nil {
		if err := s.useRepository(archives); err != nil {
			return nil, err
		}
	}
	if !s.HasHistory() && len(s.Packages)+len(s.repositories) == 0 {
		return nil, errNameless
	}
	return s, nil
}

func (s *audited) use(side *workspace.Side) (err error) {
	s.Side, s.pin = side, side.Baseline.Pin()
	if s.graph, err = openGraph(side); err != nil {
		return err
	}
	s.copy, err = readCopy(side, s.graph)
	return err
}

// useRepository lets the commit of an archive's tag stand for the archive, if it has our files where the archive has them.
func (s *audited) useRepository(archives *source.Archives) error {
	repository, err := archives.Repository()
	if err != nil {
		return err
	}
	tags, err := repository.Tags()
	if err != nil {
		return err
	}
	pinTag, tipTag := tagOf(s.Baseline.Archive(), tags), tagOf(s.Archive, tags)
	if pinTag == "" {
		return nil
	}
	pin, err := repository.Resolve("refs/tags/" + pinTag)
	if err != nil || repository.IsShallow() {
		return err
	}
	tip := pin
	if tipTag != "" {
		if tip, err = repository.Resolve("refs/tags/" + tipTag); err != nil {
			return err
		}
	}
	inRepository := 0
	for _, p := range s.copy.held {
		if file, err := pin.File(p.Source); err != nil {
			return err
		} else if file.Exists() {
			inRepository++
		}
	}
	if 2*inRepository <= len(s.copy.held) || pin.Format != s.Upstream.Format {
		return nil
	}
	side := *s.Side
	side.Source, side.AllowEmpty = repository, true
	side.Baseline = s.Baseline.WithHead(pin.ID, s.Baseline.Transforms()).WithArchive(baseline.Archive{})
	if side.Input, err = side.On(tip); err != nil {
		return err
	}
	return s.use(&side)
}

// tagOf returns the tag of an archive's version, or "" unless just one fits.
func tagOf(archive baseline.Archive, tags []string) string {
	if archive.Tag != "" {
		return archive.Tag
	}
	fitting := only(tags, func(tag string) bool {
		pattern := version.PatternOf(tag)
		return tag == archive.Version || (pattern != "" && version.Dotted(version.Series{Patterns: []string{pattern}}.Text(tag)) == archive.Version)
	})
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}
