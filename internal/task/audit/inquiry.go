package audit

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
)

// inquiry is all that must be found out about one record and one of our packages.
// It is planned first, so that the content can be asked about the commits of all inquiries at once.
type inquiry struct {
	*listing
	versionMatch versionMatch
	release      int    // The index of the one that decides the match.
	doubt        string // Why the record may be about something else.
	other        string // Why it is about something else.

	questions  []question // For content to answer. A listed release has them only if it has an acceptance.
	laterFixes []laterFix // For a listed release.
	kept       []remedy   // For a release that is left out: the fixes that our edits may have lost.
}

func (s *audited) inquiries(record *osv.Record) (inquiries []*inquiry, err error) {
	ours, err := s.entriesOf(record)
	if err != nil {
		return nil, err
	}
	listings, err := s.listingsOf(record, ours.ranges)
	if err != nil {
		return nil, err
	}
	for _, l := range listings {
		q := &inquiry{listing: l, doubt: ours.doubt, other: ours.other}
		q.versionMatch, q.release = s.matchVersion(l)
		if q.doubt != "" && q.versionMatch == leftOut && !l.endsAtOurReleases() {
			q.versionMatch = unplaced
		}
		if err := s.plan(q); err != nil {
			return nil, err
		}
		inquiries = append(inquiries, q)
	}
	return inquiries, nil
}

// endsAtOurReleases reports whether a record's numbers look like ours. Being past those of another package would mean nothing.
func (l *listing) endsAtOurReleases() bool {
	return all(l.ranges, func(r osv.Range) bool {
		return all(r.Events, func(e osv.Event) bool { return e.Kind == osv.Introduced || l.index(e.At) >= 0 })
	})
}

func (s *audited) plan(q *inquiry) (err error) {
	if !s.HasHistory() || q.other != "" {
		return nil
	}
	switch q.versionMatch {
	case leftOut:
		return s.planLeftOut(q)
	case listed:
		if q.laterFixes, err = s.laterFixesOf(q); err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Baseline.Accepted(), func(note baseline.Accepted) bool { return note.Advisory == q.record.ID }) {
			return nil
		}
	case unplaced:
	}
	if q.questions, err = s.questions(q.listing, false); err != nil {
		return err
	}
	for i := range q.questions {
		if err := s.want(&q.questions[i]); err != nil {
			return err
		}
	}
	return nil
}

// fixes returns the commits that the content is asked about, and that are known to be fixes.
func (q *inquiry) fixes() (fixes []object.ID) {
	remedies := slices.Clone(q.kept)
	for _, question := range q.questions {
		remedies = append(remedies, question.remedies...)
	}
	for _, c := range q.laterFixes {
		if c.isWorthJudging {
			remedies = append(remedies, c.remedy)
		}
	}
	for _, r := range remedies {
		fixes = append(fixes, r.fixes...)
	}
	return fixes
}

// conclude returns the gravest finding of a record's inquiries.
func (s *audited) conclude(inquiries []*inquiry) (Finding, error) {
	findings := make([]Finding, len(inquiries))
	for i, q := range inquiries {
		found, err := s.concludeOne(q)
		if err != nil {
			return found, err
		}
		if q.doubt != "" && found.State.Fails() {
			found.State, found.Evidence = Unclear, q.doubt+"; "+found.Evidence
		}
		findings[i] = found
	}
	return gravest(findings), nil
}

func (s *audited) concludeOne(q *inquiry) (Finding, error) {
	switch {
	case q.other != "":
		return Finding{State: NotAffected, Evidence: q.other}, nil
	case q.versionMatch == listed:
		return s.judgeListed(q)
	case q.versionMatch == leftOut:
		return s.judgeLeftOut(q)
	case !s.HasHistory() && len(q.ours) == 0:
		return Finding{State: Unclear, Evidence: "the archive has no version to look for in the record; set ref to its version"}, nil
	case !s.HasHistory():
		return Finding{State: Unclear, Evidence: "the record's versions do not tell, and an archive has no commits; set url to its repository"}, nil
	}
	return s.answerAll(q.questions)
}
