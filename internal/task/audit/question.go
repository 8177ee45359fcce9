package audit

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
)

// question asks, for one place where a flaw came in: do we hold the flaw, and do we hold a remedy?
// It is worked out from the upstream's graph alone.
type question struct {
	start    object.ID // The zero ID is the start of history.
	kind     startKind
	flawed   []object.ID // The flaw is one of these commits: start itself, or those between the pin and it.
	remedies []remedy    // One for each branch that was mended. Any of them is enough.
	doubt    string      // Why no remedy could be found, though the record may mean one.
}

// startKind is how much a record's start says about where a flaw came in.
type startKind int

const (
	// firstSeen is a commit by which the flaw was there, such as one that added a fuzzer. It vouches for nothing earlier.
	firstSeen startKind = iota
	// firstRelease vouches for the releases before it, and not for the commits between them.
	firstRelease
	// origin changes our files, and is taken for the flaw itself.
	origin
)

// remedy is what a copy must have to be rid of a flaw.
type remedy struct {
	fixes []object.ID // All of these, oldest first.
	// If only a release is known to have the fix, a copy needs every commit that could be the fix.
	release    object.ID
	candidates []object.ID
}

func fixesOf(questions []question) (fixes []object.ID) {
	for _, q := range questions {
		for _, r := range q.remedies {
			fixes = append(fixes, r.fixes...)
		}
	}
	return fixes
}

func (s *subject) questions(record *osv.Record) (questions []question, err error) {
	spans, err := s.spans(record)
	if err != nil {
		return nil, err
	}
	for i := range spans {
		for _, start := range spans[i].starts {
			q := question{start: start, remedies: s.remedies(&spans[i], start), doubt: spans[i].lostEnd}
			if err := s.placeFlaw(&q, spans[i].startsAreVague); err != nil {
				return nil, err
			}
			if err := s.want(&q); err != nil {
				return nil, err
			}
			questions = append(questions, q)
		}
	}
	return questions, nil
}

func (s *subject) placeFlaw(q *question, isVague bool) error {
	if q.start.IsZero() {
		return nil
	}
	isRelease, err := s.isRelease(q.start)
	if err != nil {
		return err
	}
	sources, err := s.changedPaths(q.start)
	switch {
	case isVague:
		q.kind = firstSeen
	case isRelease:
		q.kind = firstRelease
	case slices.ContainsFunc(sources, s.copy.holdsCodeOf):
		q.kind, q.flawed = origin, []object.ID{q.start}
		return err
	}
	q.flawed = s.between([]object.ID{s.pin}, q.start)
	return err
}

// want notes the commits that the content must be asked about.
func (s *subject) want(q *question) error {
	if q.kind == origin || !s.copy.isPlain() {
		s.copy.want(q.flawed...)
	}
	for i := range q.remedies {
		r := &q.remedies[i]
		var err error
		if r.candidates, err = s.copy.inDoubt(r.candidates); err != nil {
			return err
		}
		s.copy.want(slices.Concat(r.fixes, r.candidates)...)
	}
	return nil
}

func (s *subject) remedies(sp *span, start object.ID) (remedies []remedy) {
	// The flaw's own commit is sometimes linked as a fix.
	references := slices.DeleteFunc(slices.Clone(sp.references), func(id object.ID) bool { return s.contains(start, id) })
	fixes, ends := slices.Clone(references), s.endsAfter(sp, start)
	for _, e := range ends {
		if e.isFix {
			fixes = append(fixes, e.commit)
		}
	}
	for _, e := range ends {
		r := remedy{fixes: s.oldestFirst(slices.DeleteFunc(slices.Clone(fixes), func(fix object.ID) bool { return !s.goesWith(sp, e.commit, fix) }))}
		earlier := s.affectedBefore(sp, start, e)
		isNamed := sp.linksAreWhole && slices.ContainsFunc(r.fixes, func(fix object.ID) bool { return s.liesBetween(earlier, fix, e.commit) })
		if !e.isFix && !isNamed {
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
func (s *subject) endsAfter(sp *span, start object.ID) []end {
	ends := slices.DeleteFunc(slices.Clone(sp.ends), func(e end) bool { return !s.contains(e.commit, start) })
	if len(ends) > 0 {
		return ends
	}
	return slices.DeleteFunc(slices.Clone(sp.ends), func(e end) bool { return s.contains(start, e.commit) })
}

// goesWith reports whether a fix is needed along with an end: it leads to it, or completes it before the flaw comes in anew.
func (s *subject) goesWith(sp *span, end, fix object.ID) bool {
	if s.contains(end, fix) {
		return true
	}
	isAnew := func(start object.ID) bool { return s.contains(start, end) && s.contains(fix, start) }
	return s.contains(fix, end) && !slices.ContainsFunc(sp.starts, isAnew)
}

// affectedBefore returns commits that are known to lack the fix which an end has.
func (s *subject) affectedBefore(sp *span, start object.ID, e end) []object.ID {
	if !e.after.IsZero() {
		return []object.ID{e.after}
	}
	earlier := s.before(e.commit, sp.affected)
	if len(earlier) == 0 {
		// That the previous release lacks the fix is only likely, so it excuses no commit after the pin.
		earlier = slices.DeleteFunc(s.before(e.commit, s.releases()), func(id object.ID) bool { return !s.contains(s.pin, id) })
	}
	return append(earlier, s.before(e.commit, []object.ID{start})...)
}

func (s *subject) liesBetween(earlier []object.ID, commit, last object.ID) bool {
	return s.contains(last, commit) && !s.reach(earlier...).has(s.index[commit])
}

// oldestFirst orders commits so that each comes after its ancestors, whatever their dates say.
func (s *subject) oldestFirst(commits []object.ID) []object.ID {
	depth := func(id object.ID) int { return len(s.before(id, commits)) }
	sorted := slices.SortedFunc(slices.Values(commits), func(a, b object.ID) int {
		return cmp.Or(depth(a)-depth(b), s.index[b]-s.index[a])
	})
	return slices.Compact(sorted)
}
