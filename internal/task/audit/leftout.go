package audit

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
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
			question.isLeftOut = true
			if err := s.planEarlyFlaw(q, question); err != nil {
				return err
			}
			continue
		}
		for _, r := range question.remedies {
			r.fixes, r.candidates = only(r.fixes, s.copy.isBehindPin), only(r.candidates, s.copy.isBehindPin)
			switch {
			case r.isNamed() && len(r.fixes) > 0:
				q.kept = append(q.kept, r)
			case !r.isNamed() && s.follows(r.release):
				bounds = append(bounds, r)
			}
		}
	}
	if len(q.kept) == 0 {
		q.kept = bounds
	}
	for i := range q.kept {
		if err := s.wantAtRisk(&q.kept[i]); err != nil {
			return err
		}
	}
	return nil
}

// wantAtRisk asks the content about a remedy that the pin has, as far as our edits may have undone it.
func (s *audited) wantAtRisk(r *remedy) (err error) {
	if r.candidates, err = s.copy.undoing(r.candidates); err != nil {
		return err
	}
	atRisk, err := s.copy.commitsPassing(r.fixes, s.copy.mayRevert)
	if len(atRisk)+len(r.candidates) > 0 {
		s.copy.want(r.commits()...)
	}
	return err
}

// planEarlyFlaw asks about a flaw that came in after our release, if it changed a file that we edited.
func (s *audited) planEarlyFlaw(q *inquiry, later question) (err error) {
	clean, test := s.pin, s.copy.asking((*evidence.Edited).Follows)
	if later.kind != origin {
		clean, test = s.lastClean(q, later.start), s.copy.asking((*evidence.Edited).Borrows)
		later.introducers = s.between([]object.ID{s.pin, clean}, later.start)
	}
	if leadsThere, err := s.copy.editsAnticipate(clean, later.start, test); err != nil || !leadsThere {
		return err
	}
	if later.introducers, err = s.copy.commitsPassing(later.introducers, test); err != nil || len(later.introducers) == 0 {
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

// lastClean returns the last release that leads to a record's start and is left out, or else the pin. The flaw came in after it.
func (s *audited) lastClean(q *inquiry, start object.ID) object.ID {
	for _, r := range slices.Backward(q.releases[q.release+1:]) {
		isBefore := r.commit != start && s.has(r.commit.String()) && s.contains(start, r.commit)
		if isBefore && r.isFinished() && !s.covers(q.listing, r) {
			return r.commit
		}
	}
	return s.pin
}

// editsAnticipate reports whether our edits have some of what upstream did on its way from one commit to another.
func (c *ourCopy) editsAnticipate(from, to object.ID, test lineTest) (bool, error) {
	earlier, later := c.graph.entry(from).Snapshot, c.graph.entry(to).Snapshot
	var fileChanges []fileChange
	for path, p := range c.held {
		if !c.differs(p.Source) {
			continue
		}
		versions, err := changeBetween(earlier, later, p.Source)
		// The file may have another name there.
		if err != nil || !versions.after.Exists() {
			return true, err
		}
		fileChanges = append(fileChanges, fileChange{versions, path, to})
	}
	if err := c.fetchFor(fileChanges); err != nil {
		return false, err
	}
	return c.anyPasses(fileChanges, test)
}

func (s *audited) judgeLeftOut(q *inquiry) (Finding, error) {
	findings := []Finding{s.safeByVersion(q.listing, q.release)}
	if !s.isAsReleased && !s.HasHistory() {
		findings[0].Evidence += "; without a url, our edits were not looked at"
	}
	for i := range q.questions {
		// Judging the remedy is costly, and means nothing without the flaw.
		if bug, err := s.holdsBug(&q.questions[i], nil); err != nil {
			return Finding{}, err
		} else if bug.state == changes.Open {
			continue
		}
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
	for _, commit := range r.commits() {
		isFix := slices.Contains(r.fixes, commit)
		isLost, err := s.copy.mayHaveLost(commit, isFix)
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

// mayHaveLost reports whether our edits may have undone one of the pin's commits.
// A weaker sign is enough for a known fix than for one of many candidates.
func (c *ourCopy) mayHaveLost(commit object.ID, isFix bool) (bool, error) {
	for _, f := range c.files(commit) {
		if c.undone[edit{commit, f.Path}] != "" {
			return true, nil
		}
		if state, _ := c.weigh(commit, f); state == changes.Carried || c.isPristine(f.Path) {
			continue
		}
		versions, err := c.changeIn(commit, f.Source)
		if err != nil {
			return true, err
		}
		test := c.undoes
		if isFix {
			test = c.mayRevert
		}
		if isLost, err := test(fileChange{versions, f.Path, commit}); err != nil || isLost {
			return true, unlessTooLarge(err)
		}
	}
	return false, nil
}

// revertsNothing reports whether a copy has every line that a file gained since an earlier version, and none that it lost.
func revertsNothing(earlier, now, copied []byte) bool {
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
	changesSomeCount := false // A fix that only reorders lines changes none, so the counts say nothing of it.
	for _, n := range counts {
		upstreams, ours := n[1]-n[0], n[2]-n[1]
		if upstreams*ours < 0 {
			return false
		}
		changesSomeCount = changesSomeCount || upstreams != 0
	}
	return changesSomeCount
}
