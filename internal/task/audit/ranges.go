package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// span is a record's range, with its events found in the upstream's history.
type span struct {
	starts         []object.ID // Where the bug came in. The zero ID is the start of history.
	startsAreVague bool        // Bisection only bounded the bug.
	ends           []end
	// references are the fixes that the record links to.
	references []object.ID
	// mentions are the other commits that it links to. One that lies within a bound is taken for a fix.
	mentions []object.ID
	// isMentionLost says that upstream lacks one of those, so that the rest may not be the whole fix.
	isMentionLost bool
	// linksAreWhole says that every link into the upstream's repository was found.
	linksAreWhole bool
	affected      []object.ID // The releases that the record lists as affected.
	// areAffectedOurs says that those are the releases from ours up to the fix, so they bound it from any branch.
	areAffectedOurs bool
	// lostEnd says which end of the range the upstream does not have, or is "".
	lostEnd string
}

// end is a commit that has the fix.
type end struct {
	commit object.ID
	isFix  bool      // Its own change is the fix. Otherwise it only bounds the fix.
	after  object.ID // The last commit that is affected, if the record names that.
}

// spans returns a listing's ranges of commits. Its ranges of versions count if there are none of those, or if all are asked for.
func (s *audited) spans(l *listing, withVersions bool) ([]span, error) {
	var linked span
	if err := s.readLinks(&linked, l.record); err != nil {
		return nil, err
	}
	ranges := only(l.ranges, func(r osv.Range) bool { return r.Git && s.isAbout(r) })
	if len(ranges) == 0 || withVersions {
		ranges = append(ranges, only(l.ranges, func(r osv.Range) bool { return r.HasVersionEvents() })...)
	}
	if len(ranges) == 0 {
		linked.starts, linked.lostEnd = []object.ID{{}}, "the record names no commit or version of this upstream"
		return []span{linked}, nil
	}
	spans := make([]span, len(ranges))
	for i, r := range ranges {
		spans[i] = linked
		if err := s.readRange(&spans[i], l, r); err != nil {
			return nil, err
		}
	}
	s.shareEnds(spans)
	return spans, nil
}

// shareEnds serves a record with one range for each branch: the fix of another branch does as well as a range's own.
func (s *audited) shareEnds(spans []span) {
	var ends []end
	for _, sp := range spans {
		ends = append(ends, sp.ends...)
	}
	for i := range spans {
		own := spans[i].ends
		for _, other := range ends {
			if len(own) > 0 && all(own, func(e end) bool { return s.areOnTwoBranches(e.commit, other.commit) }) {
				spans[i].ends = append(slices.Clip(spans[i].ends), other)
			}
		}
	}
}

// areOnTwoBranches reports whether two fixes are alternatives. Two that upstream has both merged may be for two flaws.
func (s *audited) areOnTwoBranches(a, b object.ID) bool {
	areMerged := s.contains(s.Commit, a) && s.contains(s.Commit, b)
	return !areMerged && !s.contains(a, b) && !s.contains(b, a)
}

// readLinks takes the FIX references, but for those that link to a release.
func (s *audited) readLinks(into *span, record *osv.Record) error {
	into.linksAreWhole = true
	for _, link := range record.Fixes {
		id, err := s.linked(link)
		if err != nil {
			return err
		}
		if id.IsZero() {
			into.linksAreWhole = into.linksAreWhole && !s.isAt(link.Repo)
			continue
		}
		isRelease, err := s.readsAsRelease(id)
		if err != nil {
			return err
		}
		if !isRelease && !slices.Contains(into.references, id) {
			into.references = append(into.references, id)
		}
	}
	return s.readMentions(into, record)
}

func (s *audited) readMentions(into *span, record *osv.Record) error {
	for _, link := range record.Mentions {
		id := s.startingWith(link.Commit)
		if id.IsZero() {
			into.isMentionLost = into.isMentionLost || s.isAt(link.Repo)
			continue
		}
		isRelease, err := s.readsAsRelease(id)
		if err != nil {
			return err
		}
		sources, err := s.changedPaths(id)
		if err != nil {
			return err
		}
		if !isRelease && !all(sources, func(source string) bool { return s.isAncillaryIn(id, source) }) {
			into.mentions = append(into.mentions, id)
		}
	}
	return nil
}

// linked returns the commit of a link, or the zero ID. It does not ask the upstream's server for the commits of other repositories.
func (s *audited) linked(link osv.Link) (object.ID, error) {
	if s.isAt(link.Repo) {
		return s.find(link.Commit)
	}
	return s.startingWith(link.Commit), nil
}

func (s *audited) readRange(into *span, l *listing, r osv.Range) error {
	for _, i := range slices.Sorted(maps.Keys(l.enumerated)) {
		into.affected = append(into.affected, l.releases[i].commit)
	}
	into.affected = slices.DeleteFunc(into.affected, object.ID.IsZero)
	for _, event := range r.Events {
		id, err := s.locate(l, event, r.Git)
		if err != nil {
			return err
		}
		if err := s.readEvent(into, event, id, r.Git); err != nil {
			return err
		}
	}
	into.startsAreVague = r.StartIsVague
	// The events then list each commit that bisection could not rule out, and not fixes.
	if bad, good := r.FixedBetween[0], r.FixedBetween[1]; s.has(bad) && s.has(good) {
		into.ends = []end{{commit: s.startingWith(good), after: s.startingWith(bad)}}
	}
	if len(r.Events) == 0 {
		into.lostEnd = "the record's range has no events"
	}
	if len(into.starts) == 0 {
		into.starts = []object.ID{{}}
	}
	return nil
}

func (s *audited) locate(l *listing, event osv.Event, isCommit bool) (id object.ID, err error) {
	if event.IsOpenEnd() {
		return id, nil
	}
	if isCommit {
		id, err = s.find(event.At)
	}
	if id.IsZero() {
		id = s.commitOf(l.series, event.At)
	}
	return id, err
}

func (s *audited) readEvent(into *span, event osv.Event, id object.ID, isCommit bool) error {
	switch {
	case event.Kind == osv.Introduced:
		// A start that cannot be found rules nothing out.
		into.starts = append(into.starts, id)
	case event.IsOpenEnd():
	case id.IsZero() && !isCommit:
		into.lostEnd = fmt.Sprintf("the record's %s is %s, and no tag of the upstream gives the commit of that", event.Kind, quote.Always(event.At))
	case id.IsZero():
		into.lostEnd = fmt.Sprintf("the record's %s is %s, which the upstream does not have", event.Kind, quote.Always(event.At))
	case event.Kind == osv.Limit:
		into.ends = append(into.ends, end{commit: id})
	case event.Kind == osv.LastAffected:
		next, err := s.changedAfter(id)
		if !next.IsZero() {
			into.ends = append(into.ends, end{commit: next, after: id})
		}
		return err
	default:
		isBound, err := s.onlyBoundsAFix(id)
		if err != nil {
			return err
		}
		if isBound && s.isOnlyCommitOfRelease(id) {
			paths, _, err := s.copy.changedBy(id)
			if err != nil {
				return err
			}
			isBound = len(paths) == 0
		} else if !isCommit {
			isBound = true
		}
		into.ends = append(into.ends, end{commit: id, isFix: !isBound || slices.Contains(into.references, id)})
	}
	return nil
}

// isOnlyCommitOfRelease reports a release that directly follows another, as each of Vim's does. If it changes code, that is its fix.
func (s *audited) isOnlyCommitOfRelease(id object.ID) bool {
	parents := s.entry(id).Parents
	return len(parents) == 1 && len(s.tagsOf[id]) > 0 && slices.ContainsFunc(s.tagsOf[parents[0]], isFinishedTag)
}

// changedAfter returns the first release after a commit in which our files have changed, or else the tracked commit if they have there.
// "Last affected" is often only the newest version when the record was written, so a later version alone is no fix.
func (s *audited) changedAfter(last object.ID) (object.ID, error) {
	then := s.entry(last).Snapshot
	for _, id := range slices.Backward(append([]object.ID{s.Commit}, s.releases()...)) {
		if !s.contains(id, last) {
			continue
		}
		sources, err := object.Changed(then, s.entry(id).Snapshot, nil)
		if err != nil || slices.ContainsFunc(sources, s.copy.holdsCodeOf) {
			return id, err
		}
	}
	return object.ID{}, nil
}

// question asks, for one place where a bug came in: do we hold the bug, and do we hold a remedy?
// It is worked out from the upstream's graph alone.
type question struct {
	record      *osv.Record
	start       object.ID // The zero ID is the start of history.
	kind        startKind
	introducers []object.ID // The bug is one of these commits: start itself, or those between the pin and it.
	remedies    []remedy    // One for each branch that was fixed. Any of them is enough.
	isLeftOut   bool        // The record leaves out our release.
	doubt       string      // Why no remedy could be found, though the record may mean one.
}

// startKind is how much a record's start says about where a bug came in.
type startKind int

const (
	// firstSeen is a commit by which the bug was there, such as one that added a fuzzer. It vouches for nothing earlier.
	firstSeen startKind = iota
	// firstRelease vouches for the releases before it, and not for the commits between them.
	firstRelease
	// origin changes our files, and is taken for the bug itself.
	origin
)

// remedy is what a copy must have to be rid of a bug: commits that are known to be the fix, or all that could be.
type remedy struct {
	fixes []object.ID // All of these, oldest first.
	// If only a release is known to have the fix, a copy needs every commit that could be the fix.
	release    object.ID
	candidates []object.ID
}

func (r *remedy) commits() []object.ID { return slices.Concat(r.fixes, r.candidates) }

// isNamed reports whether the fix is known by its commits, and not just by a release that has it.
func (r *remedy) isNamed() bool { return r.release.IsZero() }

func (s *audited) questions(l *listing, withVersions bool) (questions []question, err error) {
	spans, err := s.spans(l, withVersions)
	if err != nil {
		return nil, err
	}
	for i := range spans {
		for _, start := range spans[i].starts {
			q := question{record: l.record, start: start, remedies: s.remedies(&spans[i], start), doubt: spans[i].lostEnd}
			if err := s.findIntroducers(&q, spans[i].startsAreVague); err != nil {
				return nil, err
			}
			questions = append(questions, q)
		}
	}
	return questions, nil
}

func (s *audited) findIntroducers(q *question, isVague bool) error {
	if q.start.IsZero() {
		return nil
	}
	isRelease, err := s.isRelease(q.start)
	if err != nil {
		return err
	}
	sources, err := s.changedPaths(q.start)
	if err != nil {
		return err
	}
	switch {
	case isVague:
		q.kind = firstSeen
	case isRelease:
		q.kind = firstRelease
	case slices.ContainsFunc(sources, s.copy.holdsCodeOf):
		q.kind, q.introducers = origin, []object.ID{q.start}
		return nil
	}
	q.introducers = s.between([]object.ID{s.pin}, q.start)
	return nil
}

// want notes the commits that the content must be asked about.
func (s *audited) want(q *question) error {
	if q.kind == origin || s.copy.hasEdits() {
		s.copy.want(q.introducers...)
	}
	for i := range q.remedies {
		r := &q.remedies[i]
		var err error
		if r.candidates, err = s.copy.inDoubt(r.candidates); err != nil {
			return err
		}
		s.copy.want(r.candidates...)
		s.copy.trace(r.fixes...)
	}
	return nil
}

// remedies returns one for each end of a span that follows a start. It is the fixes that go with that end: the record's
// FIX links, the ends that are fixes themselves, and the commits that the record mentions within the bound.
// If none of those is known to be the fix, every commit between the last affected release and the end is a candidate.
func (s *audited) remedies(sp *span, start object.ID) (remedies []remedy) {
	// The bug's own commit is sometimes linked as a fix.
	references := slices.DeleteFunc(slices.Clone(sp.references), func(id object.ID) bool { return s.contains(start, id) })
	fixes, ends := slices.Clone(references), s.endsAfter(sp, start)
	for _, e := range ends {
		if e.isFix {
			fixes = append(fixes, e.commit)
		}
	}
	for _, e := range ends {
		r := remedy{fixes: s.oldestFirst(only(fixes, func(fix object.ID) bool { return s.goesWith(sp, e.commit, fix) }))}
		earlier := s.affectedBefore(sp, start, e)
		isNamed := sp.linksAreWhole && slices.ContainsFunc(r.fixes, func(fix object.ID) bool { return s.liesBetween(earlier, fix, e.commit) })
		mentioned := only(sp.mentions, func(id object.ID) bool { return s.liesBetween(earlier, id, e.commit) })
		if e.isFix || isNamed || (len(mentioned) > 0 && sp.linksAreWhole && !sp.isMentionLost) {
			r.fixes = s.oldestFirst(append(r.fixes, mentioned...))
		} else {
			r.release, r.candidates = e.commit, s.between(earlier, e.commit)
		}
		remedies = append(remedies, r)
	}
	// The links may be to the fix on the main branch, and the range to the releases of another.
	usesLinks := slices.ContainsFunc(remedies, func(r remedy) bool { return len(r.fixes) > 0 })
	if len(references) > 0 && sp.linksAreWhole && !usesLinks {
		remedies = append(remedies, remedy{fixes: s.oldestFirst(references)})
	}
	return remedies
}

// endsAfter returns the ends that descend from a start. If none does, the start is on a branch of its own, and all but the earlier ones count.
func (s *audited) endsAfter(sp *span, start object.ID) []end {
	ends := only(sp.ends, func(e end) bool { return s.contains(e.commit, start) })
	if len(ends) > 0 {
		return ends
	}
	return slices.DeleteFunc(slices.Clone(sp.ends), func(e end) bool { return s.contains(start, e.commit) })
}

// goesWith reports whether a fix is needed along with an end: it leads to it, is merged beside it, or completes it before the bug comes in anew.
func (s *audited) goesWith(sp *span, end, fix object.ID) bool {
	if s.contains(end, fix) {
		return true
	}
	if !s.contains(fix, end) {
		return s.arriveTogether(end, fix)
	}
	isAnew := func(start object.ID) bool { return s.contains(start, end) && s.contains(fix, start) }
	return !slices.ContainsFunc(sp.starts, isAnew)
}

// arriveTogether reports whether upstream has merged two commits, and released neither without the other.
func (s *audited) arriveTogether(a, b object.ID) bool {
	tips := only(append(s.releases(), s.Commit), func(tip object.ID) bool { return s.descends(tip, a) || s.descends(tip, b) })
	return len(tips) > 0 && all(tips, func(tip object.ID) bool { return s.descends(tip, a) && s.descends(tip, b) })
}

// affectedBefore returns commits that are known to lack the fix which an end has.
func (s *audited) affectedBefore(sp *span, start object.ID, e end) []object.ID {
	if !e.after.IsZero() {
		return []object.ID{e.after}
	}
	if sp.areAffectedOurs {
		return sp.affected
	}
	earlier := s.before(e.commit, sp.affected)
	if len(earlier) == 0 {
		// That the previous release lacks the fix is only likely, so it excuses no commit after the pin.
		earlier = only(s.before(e.commit, s.releases()), s.copy.isBehindPin)
	}
	if len(earlier) == 0 {
		earlier = s.releasesBeside(e.commit)
	}
	return append(earlier, s.before(e.commit, []object.ID{start})...)
}

// releasesBeside returns the earlier releases of a project that tags commits beside its branch, as far as the pin follows them.
func (s *audited) releasesBeside(later object.ID) []object.ID {
	return only(s.releases(), func(id object.ID) bool {
		parent := s.entry(id).FirstParent()
		return parent != s.entry(later).FirstParent() && s.contains(later, parent) && s.follows(id)
	})
}

func (s *audited) liesBetween(earlier []object.ID, commit, last object.ID) bool {
	return s.contains(last, commit) && !s.reach(earlier...).has(s.index[commit])
}

// oldestFirst orders commits so that each comes after its ancestors, whatever their dates say.
func (s *audited) oldestFirst(commits []object.ID) []object.ID {
	depth := func(id object.ID) int { return len(s.before(id, commits)) }
	sorted := slices.SortedFunc(slices.Values(commits), func(a, b object.ID) int {
		return cmp.Or(depth(a)-depth(b), s.index[b]-s.index[a])
	})
	return slices.Compact(sorted)
}
