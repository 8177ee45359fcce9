package audit

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
)

// This file is for a release that the record leaves out. Upstream's own files are then safe, whatever
// became of the fix's lines. Only our edits can have lost the fix, or brought the flaw in early.

func (s *audited) planLeftOut(q *inquiry) error {
	if s.isAsReleased {
		return nil
	}
	questions, err := s.questions(q.listing, true)
	if err != nil {
		return err
	}
	var bounds []remedy
	for _, question := range questions {
		if !s.follows(question.start) {
			question.isVouchedFor = true
			if err := s.planEarlyFlaw(q, question); err != nil {
				return err
			}
			continue
		}
		for _, r := range question.remedies {
			r.fixes, r.candidates = only(r.fixes, s.copy.isBehindPin), only(r.candidates, s.copy.isBehindPin)
			switch {
			case r.release.IsZero() && len(r.fixes) > 0:
				q.kept = append(q.kept, r)
			case !r.release.IsZero() && s.follows(r.release):
				bounds = append(bounds, r)
			}
		}
	}
	if len(q.kept) == 0 {
		q.kept = bounds
	}
	for i := range q.kept {
		r := &q.kept[i]
		if r.candidates, err = s.copy.inDoubt(r.candidates); err != nil {
			return err
		}
		s.copy.want(slices.Concat(r.fixes, r.candidates)...)
	}
	return nil
}

// planEarlyFlaw asks about a flaw that came in after our release, if it changed a file that we edited.
func (s *audited) planEarlyFlaw(q *inquiry, later question) (err error) {
	if leadsThere, err := s.copy.editsLeadTo(later.start); err != nil || !leadsThere {
		return err
	}
	if later.introducers, err = s.copy.touchingEdits(later.introducers); err != nil || len(later.introducers) == 0 {
		return err
	}
	// A later release has thousands of commits, and a copy that took the flaw early cannot have them all.
	later.remedies = only(later.remedies, func(r remedy) bool { return r.isNamed() })
	if len(later.remedies) == 0 {
		later.doubt = "the record names no commit that fixes it"
	}
	err = s.want(&later)
	q.questions = append(q.questions, later)
	return err
}

// editsLeadTo reports whether we added or removed some line as upstream did on its way from the pin to a later commit.
func (c *ourCopy) editsLeadTo(commit object.ID) (bool, error) {
	_, later := c.graph.snapshots(commit)
	for path, p := range c.held {
		if !c.edited[p.Source] && !c.rewritten[p.Source] {
			continue
		}
		pinned, err := c.expected(c.atPin.Upstream, p.Source, path)
		if err != nil {
			return true, unlessTooLarge(err)
		}
		then, err := c.expected(later, p.Source, path)
		if err != nil || pinned != nil && then == nil || !p.HasOriginal() {
			return true, unlessTooLarge(err)
		}
		ours, err := c.side.Downstream.Content(p.Downstream)
		// Going back from the later version to the pin is what such an edit would undo.
		if err != nil || !bytes.Equal(then, pinned) && !goesNoStepBack(then, pinned, ours) {
			return true, unlessTooLarge(err)
		}
	}
	return false, nil
}

func (s *audited) judgeLeftOut(q *inquiry) (Finding, error) {
	findings := []Finding{s.safeByVersion(q.listing, q.release)}
	if !s.isAsReleased && !s.HasHistory() {
		findings[0].Evidence += "; without a url, our edits were not looked at"
	}
	for i := range q.questions {
		found, err := s.answer(&q.questions[i])
		if err != nil {
			return found, err
		}
		if found.State.Fails() {
			findings = append(findings, found)
		}
	}
	for i := range q.kept {
		found, err := s.lossOf(&q.kept[i])
		if err != nil {
			return found, err
		}
		if found.State.Fails() {
			findings = append(findings, found)
		}
	}
	return gravest(findings), nil
}

// lossOf returns a failing finding if our edits may have undone a remedy that the pin has.
func (s *audited) lossOf(r *remedy) (found Finding, err error) {
	for _, commit := range slices.Concat(r.fixes, r.candidates) {
		isFix := slices.Contains(r.fixes, commit)
		isLost, err := s.copy.mayHaveLost(commit)
		switch has := s.copy.has(commit); {
		case err != nil:
			return found, err
		case isLost && isFix:
			return s.judgeRemedy(r)
		case isLost && s.copy.mayLack(has):
			says := "the record names no fix, only that %s has one, and our edits may have undone %s, which could be it: %s"
			return Finding{State: Unclear, Paths: has.paths, Evidence: fmt.Sprintf(says, s.name(r.release), s.name(commit), has.why)}, nil
		case isFix:
			if found, err = s.unlessMoved(Finding{State: Fixed}, commit); err != nil || found.State.Fails() {
				return found, err
			}
		}
	}
	return found, nil
}

// mayHaveLost reports whether we differ from the pin in a way that bears on one of its commits.
func (c *ourCopy) mayHaveLost(commit object.ID) (bool, error) {
	for _, f := range c.files(commit) {
		if c.undone[edit{commit, f.Path}] != "" {
			return true, nil
		}
		if state, _ := c.weigh(commit, f); state == changes.Carried || c.arePlain([]string{f.Path}) {
			continue
		}
		if keeps, err := c.keepsAllSince(commit, f.Source, f.Path); err != nil || !keeps {
			return true, unlessTooLarge(err)
		}
	}
	return false, nil
}

// keepsAllSince reports whether our edits to a file leave alone all that upstream did to it from a commit up to the pin.
func (c *ourCopy) keepsAllSince(commit object.ID, source, path string) (bool, error) {
	before, _, ours, err := c.versions(commit, source, path)
	if err != nil {
		return false, err
	}
	pinned, err := c.expected(c.atPin.Upstream, c.held[path].Source, path)
	return err == nil && pinned != nil && goesNoStepBack(before, pinned, ours), err
}

// goesNoStepBack reports whether a copy has every line that a file gained since an earlier version, and none that it lost.
func goesNoStepBack(earlier, now, copied []byte) bool {
	counts := map[string]*[3]int{}
	for i, text := range [][]byte{earlier, now, copied} {
		for line := range bytes.Lines(text) {
			key := string(bytes.TrimSpace(line))
			if counts[key] == nil {
				counts[key] = new([3]int)
			}
			counts[key][i]++
		}
	}
	delete(counts, "")
	for _, n := range counts {
		upstreams, ours := n[1]-n[0], n[2]-n[1]
		if upstreams*ours < 0 {
			return false
		}
	}
	// A fix that only reorders lines leaves every count as it is.
	changesSomeCount := false
	for _, n := range counts {
		changesSomeCount = changesSomeCount || n[1] != n[0]
	}
	return changesSomeCount
}
