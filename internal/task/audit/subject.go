package audit

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// subject is one upstream under audit: its history, our copy, and the records that concern it.
type subject struct {
	*workspace.Side
	*graph
	copy    *copied
	pin     object.ID
	now     time.Time
	urls    []string // Those of its locations that are no paths.
	records map[string]*osv.Record
}

func open(w *workspace.Workspace, scope *drift.Scope, configuredURL string) (*subject, error) {
	side, err := w.Load(scope)
	if err != nil {
		return nil, err
	}
	if err := workspace.NeedPin(scope, side.Baseline); err != nil {
		return nil, err
	}
	s := &subject{Side: side, pin: side.Baseline.Pin(), now: w.Now(), records: map[string]*osv.Record{}}
	s.urls = slices.DeleteFunc(slices.Compact([]string{configuredURL, scope.URL}), func(location string) bool { return !git.IsURL(location) })
	if s.graph, err = readGraph(side); err != nil {
		return nil, err
	}
	if s.copy, err = readCopy(side, s.graph); err != nil {
		return nil, err
	}
	return s, nil
}

// isAt reports whether a repository's key is that of the upstream.
func (s *subject) isAt(key string) bool {
	return key != "" && slices.ContainsFunc(s.urls, func(url string) bool { return osv.RepositoryKey(url) == key })
}

// isAbout reports whether a range names the upstream's repository, or a commit that it has.
func (s *subject) isAbout(span osv.Range) bool {
	hasCommit := func(e osv.Event) bool { return s.has(e.At) }
	return s.isAt(span.Repo) || slices.ContainsFunc(span.Events, hasCommit)
}

func (s *subject) isConcernedBy(record *osv.Record) bool {
	isOurFix := func(link osv.Link) bool { return s.isAt(link.Repo) || s.has(link.Commit) }
	return slices.ContainsFunc(record.Ranges, s.isAbout) || slices.ContainsFunc(record.Homes, s.isAt) || slices.ContainsFunc(record.Fixes, isOurFix)
}

// offer keeps a record if it concerns the upstream. Of two with one id, it keeps the later.
func (s *subject) offer(record *osv.Record) (concerns bool) {
	kept, isKnown := s.records[record.ID]
	// A withdrawal may come without the ranges.
	isRetraction := isKnown && !record.Withdrawn.IsZero()
	concerns = isRetraction || s.isConcernedBy(record)
	isOutdated := isKnown && record.Modified.Before(kept.Modified)
	if concerns && !isOutdated {
		s.records[record.ID] = record
	}
	return concerns
}

// judgeAll first works out which commits each record is about, so that the content is asked about all of them at once.
func (s *subject) judgeAll(u *Upstream, progress *meter, wanted func(*osv.Record) bool) error {
	var asked []*osv.Record
	var fixes []object.ID
	questions := map[string][]question{}
	for i, id := range slices.Sorted(maps.Keys(s.records)) {
		progress.show("Finding the advisories' commits: %d/%d", i+1, len(s.records))
		record := s.records[id]
		if !wanted(record) {
			continue
		}
		if !record.Withdrawn.IsZero() && !record.Withdrawn.After(s.now) {
			u.Withdrawn++
			continue
		}
		var err error
		if questions[id], err = s.questions(record); err != nil {
			return fmt.Errorf("finding the commits of %s: %w", quote.Path(id), err)
		}
		asked, fixes = append(asked, record), append(fixes, fixesOf(questions[id])...)
	}
	progress.clear()
	if err := s.copy.lookClosely(fixes, progress.out); err != nil {
		return err
	}
	for _, record := range asked {
		finding, err := s.answerAll(questions[record.ID])
		if err != nil {
			return fmt.Errorf("judging %s: %w", quote.Path(record.ID), err)
		}
		advisory := Advisory{ID: record.ID, Aliases: record.Aliases, Summary: record.Summary, Finding: finding}
		s.applyAcceptance(&advisory)
		u.Advisories = append(u.Advisories, advisory)
	}
	slices.SortStableFunc(u.Advisories, func(a, b Advisory) int { return gravestFirst(a.Finding, b.Finding) })
	return nil
}
