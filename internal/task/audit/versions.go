package audit

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/version"
)

// listing is what a record says of the releases of one of our packages.
type listing struct {
	*series
	record     *osv.Record
	ranges     []osv.Range
	enumerated map[int]bool // The releases that it names one by one.
	hasEvents  bool         // Some range is one of versions.
	// commits are its ranges in our repository.
	commits []commitRange
}

// commitRange is a GIT range, found in the graph.
type commitRange struct {
	starts, fixed []object.ID
	// isLoose says that an end is unknown, or is no fix. Then only content can clear a later commit.
	isLoose bool
}

// listingsOf returns one for each of our packages that the ranges are about, and at least one.
func (s *audited) listingsOf(record *osv.Record, ranges []osv.Range) (listings []*listing, err error) {
	isNamed := func(r osv.Range) bool { return r.Package.Name != "" && r.Package.Ecosystem != osv.Git }
	var keys []seriesKey
	for _, r := range only(ranges, isNamed) {
		if key := s.keyOf(r.Package); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		keys = []seriesKey{s.keyOf(osv.Package{})}
	}
	for _, key := range keys {
		l := &listing{record: record, enumerated: map[int]bool{}}
		l.ranges = only(ranges, func(r osv.Range) bool { return !isNamed(r) || s.keyOf(r.Package) == key })
		if l.series, err = s.seriesOf(key); err != nil {
			return nil, err
		}
		for _, r := range l.ranges {
			if err := s.addRange(l, r); err != nil {
				return nil, err
			}
		}
		s.shareFixes(l.commits)
		listings = append(listings, l)
	}
	return listings, nil
}

// shareFixes is [audited.shareEnds] for releases: one with the fix of its own branch needs none of another's.
func (s *audited) shareFixes(spans []commitRange) {
	var fixes []object.ID
	for _, span := range spans {
		fixes = append(fixes, span.fixed...)
	}
	for i, span := range spans {
		isAlternative := func(other object.ID) bool {
			return len(span.fixed) > 0 && all(span.fixed, func(own object.ID) bool { return s.areOnTwoBranches(own, other) })
		}
		spans[i].fixed = slices.Concat(span.fixed, only(fixes, isAlternative))
	}
}

func (s *audited) addRange(l *listing, r osv.Range) error {
	l.hasEvents = l.hasEvents || r.HasVersionEvents()
	for _, text := range r.Versions {
		if pattern := version.PatternOf(text); !s.HasHistory() && pattern != "" {
			text = version.Dotted(version.Series{Patterns: []string{pattern}}.Text(text))
		}
		if i := l.index(text); i >= 0 {
			l.enumerated[i] = true
		}
	}
	if !r.Git || !s.isAbout(r) || !s.HasHistory() {
		return nil
	}
	found := commitRange{isLoose: len(r.Events) == 0}
	for _, event := range r.Events {
		id, err := s.locate(l, event, true)
		switch {
		case err != nil:
			return err
		case event.Kind == osv.Introduced:
			found.starts = append(found.starts, id)
		case event.Kind == osv.Fixed && !id.IsZero():
			found.fixed = append(found.fixed, id)
		default:
			found.isLoose = true
		}
	}
	// Bisection has left a stretch of commits, and only its last is known to have the fix.
	if good := s.startingWith(r.FixedBetween[1]); !good.IsZero() {
		found.fixed = []object.ID{good}
	}
	if len(found.starts) == 0 {
		found.starts = []object.ID{{}}
	}
	l.commits = append(l.commits, found)
	return nil
}

// lists reports whether the record's versions call a release affected. By the schema, any one match is enough.
func (l *listing) lists(i int) bool {
	return l.enumerated[i] || slices.ContainsFunc(l.ranges, func(r osv.Range) bool {
		isInside, _ := r.Spans(l.releases[i].number)
		return isInside
	})
}

// endAt returns the event that ends the stretch of a listed release, or the last one before an unlisted release.
func (l *listing) endAt(i int) (end osv.Event) {
	isListed := l.lists(i)
	for _, r := range l.ranges {
		isInside, own := r.Spans(l.releases[i].number)
		switch {
		case isInside != isListed, !r.HasVersionEvents():
		case isInside && own.At == "":
			return own // It never ends.
		case own.At != "" && (end.At == "" || l.order.Compare(own.At, end.At) > 0):
			end = own
		}
	}
	return end
}

// mayInclude reports whether the record's commit ranges may call a commit affected.
// Beside a range of versions, one that starts at 0 says only where the fix is.
func (s *audited) mayInclude(l *listing, r release) bool {
	for _, span := range l.commits {
		for _, start := range span.starts {
			if start.IsZero() && l.hasEvents {
				continue
			}
			// Of fixes that follow each other, the last is needed.
			fixes := only(span.fixed, func(fix object.ID) bool { return s.descends(fix, start) })
			isCompleted := func(fix object.ID) bool {
				return all(fixes, func(later object.ID) bool {
					return !s.descends(later, fix) || s.descends(r.commit, later) || s.startsAnew(span, fix, later)
				})
			}
			isFixed := slices.ContainsFunc(fixes, func(fix object.ID) bool { return s.descends(r.commit, fix) && isCompleted(fix) })
			if !isFixed && !s.predates(l, r, start) {
				return true
			}
		}
	}
	return false
}

func (s *audited) startsAnew(span commitRange, fix, later object.ID) bool {
	return slices.ContainsFunc(span.starts, func(start object.ID) bool {
		return !start.IsZero() && s.descends(start, fix) && s.descends(later, start)
	})
}

// predates reports whether a release is older than a commit. One on a branch of its own may have had it ported.
func (s *audited) predates(l *listing, r release, start object.ID) bool {
	if r.commit.IsZero() || s.descends(r.commit, start) {
		return false
	}
	for _, tag := range s.tagsOf[start] {
		if i := l.index(tag); i >= 0 {
			return l.compare(l.releases[i], r.number) > 0
		}
	}
	return s.contains(start, r.commit) || s.entry(r.commit).Date.Before(s.entry(start).Date)
}

// versionMatch is what a record's versions say of the release that we hold, before our own files are looked at.
type versionMatch int

const (
	unplaced versionMatch = iota // The versions cannot tell, so content must.
	listed                       // The record calls our release affected.
	leftOut                      // It does not.
)

// matchVersion holds our release against a listing. It also returns the index of the release that decides.
func (s *audited) matchVersion(l *listing) (versionMatch, int) {
	if i := slices.IndexFunc(l.ours, l.lists); i >= 0 {
		return listed, l.ours[i]
	}
	isOrdered := all(l.ranges, func(r osv.Range) bool { return r.Git || r.IsOrdered() })
	hasCommits := slices.ContainsFunc(l.ranges, func(r osv.Range) bool { return r.Git })
	hasVersions := slices.ContainsFunc(l.ranges, func(r osv.Range) bool { return len(r.Versions) > 0 })
	namesRelease := len(l.enumerated) > 0 || (!s.HasHistory() && hasVersions)
	saysEnough := l.hasEvents || len(l.commits) > 0 || (!hasCommits && namesRelease)
	if len(l.ours) == 0 || !isOrdered || !saysEnough {
		return unplaced, -1
	}
	if !l.isExact && !l.leavesOutPin() {
		return unplaced, -1
	}
	for _, i := range l.ours {
		r := l.releases[i]
		if !l.isExact {
			r.commit = s.pin
		}
		if s.mayInclude(l, r) {
			return unplaced, -1
		}
	}
	return leftOut, l.highest()
}

// leavesOutPin reports whether the record also clears a pin that lies after an unlisted release. The flaw may have come in since.
func (l *listing) leavesOutPin() bool {
	base := l.releases[l.highest()]
	if end := l.endAt(l.highest()); !l.hasEvents || (l.isClaimed && end.At != "" && l.compare(base, end.At) == 0) {
		return false
	}
	startsSince := func(e osv.Event) bool {
		isLater := e.Kind == osv.Introduced && !e.IsOpenEnd() && l.compare(base, e.At) < 0
		return isLater && (l.next == len(l.releases) || l.compare(l.releases[l.next], e.At) >= 0)
	}
	return !l.enumerated[l.next] && !slices.ContainsFunc(l.ranges, func(r osv.Range) bool { return !r.Git && slices.ContainsFunc(r.Events, startsSince) })
}

// spell returns a version as its tag has it.
func (l *listing) spell(number string) string {
	if i := l.index(number); i >= 0 {
		number = l.releases[i].name()
	}
	return quote.Path(number)
}

// describe names our version in a sentence.
func (l *listing) describe(i int) string {
	r := l.releases[i]
	switch {
	case l.isExact, r.tag == "" && r.number != "0":
		return "our version, " + quote.Path(r.number)
	case r.tag == "":
		return "every version from the start"
	}
	return quote.Path(r.number) + ", the last release before our pin"
}

// safeByVersion is the finding for a copy of a release that the record leaves out.
func (s *audited) safeByVersion(l *listing, i int) Finding {
	says := "the record leaves out " + l.describe(i)
	if end := l.endAt(i); end.Kind == osv.Fixed {
		return Finding{State: Fixed, Evidence: fmt.Sprintf("%s: the fix came with %s", says, l.spell(end.At))}
	}
	for _, span := range l.commits {
		for _, fix := range span.fixed {
			if s.contains(s.pin, fix) {
				return Finding{State: Fixed, Evidence: says + ", which comes after " + s.name(fix)}
			}
		}
	}
	for _, r := range l.ranges {
		for _, e := range r.Events {
			if e.Kind != osv.Introduced || e.IsOpenEnd() {
				continue
			}
			if r.HasVersionEvents() && l.compare(l.releases[i], e.At) < 0 {
				return Finding{State: NotAffected, Evidence: says + ", which predates " + l.spell(e.At)}
			}
			if start := s.startingWith(e.At); r.Git && !l.hasEvents && !start.IsZero() {
				return Finding{State: NotAffected, Evidence: says + ", which predates " + s.name(start)}
			}
		}
	}
	return Finding{State: NotAffected, Evidence: says}
}

// covers reports whether a record calls a release affected, or cannot say.
func (s *audited) covers(l *listing, r release) bool {
	i := l.index(r.name())
	if i < 0 || (!l.hasEvents && len(l.commits) == 0) {
		return true
	}
	return l.lists(i) || s.mayInclude(l, l.releases[i])
}

// Upgrade is the lowest release that is rid of every advisory which any release fixes.
type Upgrade struct {
	Version string // "" if no later release fixes anything.
	Ref     string // What to sync to.
	Mends   int    // How many of the failing advisories.
}

// upgrade looks among the releases after ours. It passes over one that brings in a flaw which a later one fixes.
func (s *audited) upgrade(inquiries []*inquiry, fails func(*osv.Record) bool) Upgrade {
	failing := only(inquiries, func(q *inquiry) bool { return fails(q.record) && q.versionMatch != leftOut })
	if len(failing) == 0 {
		return Upgrade{}
	}
	v := failing[0].series
	later := only(v.releases[v.highest()+1:], func(r release) bool {
		return r.isFinished() && (len(v.ours) > 0 || (!r.commit.IsZero() && s.descends(r.commit, s.pin)))
	})
	if len(later) == 0 {
		return Upgrade{}
	}
	fixable := only(inquiries, func(q *inquiry) bool { return !s.covers(q.listing, later[len(later)-1]) })
	fixed := map[string]bool{}
	for _, q := range failing {
		// No release fixes a fix that we lost.
		isInPin := q.versionMatch == listed || len(q.commits) == 0 || s.mayInclude(q.listing, release{commit: s.pin})
		if isInPin && slices.Contains(fixable, q) {
			fixed[q.record.ID] = true
		}
	}
	if len(fixed) == 0 {
		return Upgrade{}
	}
	blocker := 0
	for _, r := range later {
		// The record that ruled out one release likely rules out the next.
		if s.covers(fixable[blocker].listing, r) {
			continue
		}
		blocker = slices.IndexFunc(fixable, func(q *inquiry) bool { return s.covers(q.listing, r) })
		if blocker < 0 {
			return Upgrade{Version: r.number, Ref: r.name(), Mends: len(fixed)}
		}
	}
	return Upgrade{}
}
