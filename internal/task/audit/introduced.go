package audit

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
)

// holdsBug says whether our copy has the commit that brought a bug in: Carried, Open or Unclear.
// The fixed paths are those of our files that the remedy changes, if they are known.
func (s *audited) holdsBug(q *question, fixed []string) (coverage, error) {
	if s.copy.isBehindPin(q.start) {
		return s.bugBeforePin(q, fixed), nil
	}
	name := s.name(q.start)
	for _, id := range q.introducers {
		if !s.copy.isJudged(id) {
			continue
		}
		// A release that the record leaves out may share lines with the flaw's commit, and be safe all the same.
		if q.isLeftOut && !s.editsAffect(id) {
			continue
		}
		has := s.copy.has(id)
		if !s.mayHaveBackported(has, q.kind != origin, fixed) {
			continue
		}
		if has.state == changes.Carried && q.kind == origin {
			return has, nil
		}
		return coverage{state: changes.Unclear, why: fmt.Sprintf("the pin predates the flaw, which came in with %s, but we may have taken it over (%s)", name, has.why)}, nil
	}
	if doubt, err := s.doubtOfStart(q); err != nil || doubt != "" {
		return coverage{state: changes.Unclear, why: doubt}, err
	}
	return coverage{state: changes.Open, why: "our copy predates " + name + ", with which the flaw came in"}, nil
}

// bugBeforePin is for a bug that the pin has. We are rid of it only if we left its commit out of every file that the remedy changes.
func (s *audited) bugBeforePin(q *question, fixed []string) coverage {
	if q.kind != origin {
		return coverage{state: changes.Carried}
	}
	has := s.copy.has(q.start)
	isLeftOut := func(path string) bool { return slices.Contains(has.paths, path) && !s.copy.isPristine(path) }
	if has.state == changes.Open && all(fixed, isLeftOut) && !all(has.paths, s.copy.isPristine) {
		return coverage{state: changes.Open, why: fmt.Sprintf("we left out %s, with which the flaw came in: %s", s.name(q.start), has.why)}
	}
	return coverage{state: changes.Carried}
}

// mayHaveBackported reports whether a commit that the pin lacks may be in our copy all the same.
func (s *audited) mayHaveBackported(has coverage, isOneOfMany bool, fixed []string) bool {
	isFixed := func(path string) bool { return slices.Contains(fixed, path) }
	switch {
	case len(has.paths) == 0, has.state == changes.Open:
		return false
	case all(has.paths, s.copy.isPristine) && s.contains(has.commit, s.pin):
		return false // These are upstream's own files from before the commit.
	case isOneOfMany:
		couldBeTheBug := len(fixed) == 0 || slices.ContainsFunc(has.paths, isFixed)
		return has.hasSome() && couldBeTheBug
	}
	return true
}

// doubtOfStart says why a copy that predates the record's start may be affected none the less, or is "".
// Unless the record rules our pin out, a fix that would apply to our copy is such a reason.
func (s *audited) doubtOfStart(q *question) (string, error) {
	if q.isLeftOut || q.kind == origin {
		return "", nil
	}
	hasPin := func(release object.ID) bool { return s.contains(release, s.pin) }
	if q.kind == firstRelease && slices.ContainsFunc(s.before(q.start, s.releases()), hasPin) {
		return "", nil
	}
	var fixes []object.ID
	for _, r := range q.remedies {
		fixes = append(fixes, r.fixes...)
		if q.kind == firstSeen {
			fixes = append(fixes, r.candidates...)
		}
	}
	if q.kind == firstRelease && len(fixes) == 0 {
		return "the flaw came in by " + s.name(q.start) + ", and our pin lies between that and the release before it", nil
	}
	for _, fix := range fixes {
		if s.copy.has(fix).state == changes.Carried {
			continue
		}
		if fits, err := s.copy.fits(fix); err != nil {
			return "", err
		} else if fits {
			return fmt.Sprintf("the record starts after the pin, at %s, but that need not be where the flaw came in, and we hold the code that %s changes", s.name(q.start), s.name(fix)), nil
		}
	}
	return "", nil
}

// fits reports whether a commit could be applied to one of our files as it stands, without the commits before it.
// A file that is too large to compare may fit.
func (c *ourCopy) fits(commit object.ID) (bool, error) {
	for _, f := range c.files(commit) {
		switch answer, err := c.compareDirectly(commit, f); {
		case evidence.IsTooLarge(err), answer.State == evidence.Absent:
			return true, nil
		case err != nil:
			return false, err
		}
	}
	return false, nil
}
