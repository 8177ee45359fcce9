package audit

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
)

// holdsFlaw says whether our copy has the commit that brought a flaw in: Carried, Open or Unclear.
// The mended paths are those of our files that the remedy changes, if they are known.
func (s *subject) holdsFlaw(q *question, mended []string) (carriage, error) {
	if s.copy.isBehindPin(q.start) {
		return s.keptFlaw(q, mended), nil
	}
	name := s.name(q.start)
	for _, id := range q.flawed {
		if !s.copy.isJudged(id) {
			continue
		}
		if has := s.copy.has(id); s.mayHavePorted(has, q.isBound, mended) {
			return portedFlaw(q, name, has), nil
		}
	}
	if doubt, err := s.doubtOfStart(q); err != nil || doubt != "" {
		return carriage{state: changes.Unclear, why: doubt}, err
	}
	return carriage{state: changes.Open, why: "our copy predates " + name + ", with which the flaw came in"}, nil
}

// keptFlaw is for a flaw that the pin has. We are rid of it only if we left its commit out of every file that the remedy changes.
func (s *subject) keptFlaw(q *question, mended []string) carriage {
	if q.isBound {
		return carriage{state: changes.Carried}
	}
	has := s.copy.has(q.start)
	isLeftOut := func(path string) bool { return slices.Contains(has.paths, path) && !s.copy.arePlain([]string{path}) }
	if has.state == changes.Open && all(mended, isLeftOut) && !s.copy.arePlain(has.paths) {
		return carriage{state: changes.Open, why: fmt.Sprintf("we left out %s, with which the flaw came in: %s", s.name(q.start), has.why)}
	}
	return carriage{state: changes.Carried}
}

// mayHavePorted reports whether a commit that the pin lacks may be in our copy all the same.
func (s *subject) mayHavePorted(has carriage, isOneOfMany bool, mended []string) bool {
	isMended := func(path string) bool { return slices.Contains(mended, path) }
	switch {
	case len(has.paths) == 0, has.state == changes.Open:
		return false
	case s.copy.arePlain(has.paths) && s.contains(has.commit, s.pin):
		return false // These are upstream's own files from before the commit.
	case isOneOfMany:
		return has.hasSome() && (len(mended) == 0 || slices.ContainsFunc(has.paths, isMended))
	}
	return true
}

func portedFlaw(q *question, name string, has carriage) carriage {
	if has.state == changes.Carried && !q.isBound {
		return has
	}
	return carriage{state: changes.Unclear, why: fmt.Sprintf("the pin predates the flaw, which came in with %s, but we may have taken it over (%s)", name, has.why)}
}

// doubtOfStart says why a copy that predates the record's start may be flawed none the less, or is "".
//
// A record often starts where the flaw was first seen: at a release, or at the commit that
// added a fuzzer. So a start that does not show the flaw yields to a fix that fits our copy.
func (s *subject) doubtOfStart(q *question) (string, error) {
	for _, r := range q.remedies {
		for _, fix := range r.fixes {
			if s.copy.has(fix).state != changes.Open || s.explainsFlaw(q) {
				continue
			}
			if fits, err := s.copy.fits(fix); err != nil && !isTooLarge(err) {
				return "", err
			} else if fits || err != nil {
				return fmt.Sprintf("the record starts at %s, after the pin, but that does not show where the flaw came in, and we hold the code that the fix changes", s.name(q.start)), nil
			}
		}
	}
	return "", nil
}

// explainsFlaw reports whether the record's start can be taken at its word.
func (s *subject) explainsFlaw(q *question) bool {
	if !q.isBound {
		return len(s.copy.has(q.start).paths) > 0
	}
	// The record vouches for the releases before its start, and not for the commits between them.
	isVouchedFor := func(release object.ID) bool { return s.contains(release, s.pin) }
	return slices.ContainsFunc(s.before(q.start, s.releases()), isVouchedFor)
}
