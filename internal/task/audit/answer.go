package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// answerAll returns the gravest answer, since a record affects us if any of its ranges does.
func (s *audited) answerAll(questions []question) (Finding, error) {
	findings := make([]Finding, len(questions))
	for i := range questions {
		var err error
		if findings[i], err = s.answer(&questions[i]); err != nil {
			return Finding{}, err
		}
	}
	return gravest(findings), nil
}

func gravest(findings []Finding) Finding {
	found := slices.MinFunc(findings, gravestFirst)
	if found.State.Fails() {
		// An acceptance must end with a change to the files of any finding that fails.
		found.Paths = pathsOfAll(only(findings, func(f Finding) bool { return f.State.Fails() }))
	}
	return found
}

// pathsOfAll returns none if the files of some finding are not known.
func pathsOfAll(findings []Finding) (paths []string) {
	for _, f := range findings {
		if len(f.Paths) == 0 {
			return nil
		}
		paths = append(paths, f.Paths...)
	}
	return sortedSet(paths)
}

// answer weighs whether we hold the bug against whether we hold a remedy.
func (s *audited) answer(q *question) (Finding, error) {
	found, err := s.bestRemedy(q)
	if err != nil || q.start.IsZero() || found.State == NotAffected {
		return found, err
	}
	bug, err := s.holdsBug(q, found.Paths)
	switch {
	case err != nil:
		return found, err
	case found.State == Fixed && s.copy.isBehindPin(q.start):
	case bug.state == changes.Open:
		return Finding{State: NotAffected, Evidence: bug.why}, nil
	case bug.state == changes.Unclear && found.State.Fails():
		found.State, found.Evidence = Unclear, bug.why+"; "+found.Evidence
	}
	return found, nil
}

// bestRemedy returns Fixed if any branch's remedy is there, and otherwise the gravest finding.
func (s *audited) bestRemedy(q *question) (Finding, error) {
	switch {
	case len(q.remedies) > 0:
	case q.doubt != "":
		return Finding{State: Unclear, Evidence: q.doubt}, nil
	default:
		return Finding{State: Affected, Evidence: "the record calls our version affected, and upstream has no fix yet"}, nil
	}
	findings := make([]Finding, len(q.remedies))
	for i := range q.remedies {
		var err error
		if findings[i], err = s.judgeRemedy(&q.remedies[i]); err != nil || findings[i].State == Fixed {
			return findings[i], err
		}
	}
	// Of equally grave ones, the best has advice that stays on the tracked branch, and so needs no ref. The worst has none.
	cost := func(f Finding) int {
		if !f.Fix.Sync && len(f.Fix.Pick) == 0 {
			return math.MaxInt32
		}
		return len(f.Fix.Ref)
	}
	best := slices.MinFunc(findings, func(a, b Finding) int { return cmp.Or(gravestFirst(a, b), cost(a)-cost(b)) })
	switch {
	case best.State != NotAffected:
	case q.doubt != "":
		return Finding{State: Unclear, Evidence: q.doubt}, nil
	case len(s.copy.lost) > 0:
		return s.doubtOfLost(best), nil
	default:
		return s.unlessCrashIsOurs(q, best)
	}
	return best, nil
}

// unlessCrashIsOurs withdraws a finding that a fix lies elsewhere. It stands if our files are those of a commit that has the fix.
func (s *audited) unlessCrashIsOurs(q *question, safe Finding) (Finding, error) {
	path, err := s.copy.holderOfCrash(q.record)
	if err != nil || path == "" {
		return safe, err
	}
	for _, r := range q.remedies {
		last := r.release
		if r.isNamed() {
			last = r.fixes[len(r.fixes)-1]
		}
		if same, err := s.hasOurFiles(last); err != nil || same || s.copy.isBehindPin(last) {
			return safe, err
		}
	}
	return Finding{State: Unclear, Evidence: safe.Evidence + ", but the record's crash passes through code in " + quote.Path(path)}, nil
}

// doubtOfLost withdraws a safe finding while copies that have a row are missing, since we may have only renamed them.
func (s *audited) doubtOfLost(safe Finding) Finding {
	doubt := ", but we may hold " + quote.List(s.copy.lost) + " under another name; run driftgate check, and map or record that first"
	return Finding{State: Unclear, Evidence: safe.Evidence + doubt}
}

// judgeRemedy returns the gravest finding of its parts, all of which are needed.
func (s *audited) judgeRemedy(r *remedy) (Finding, error) {
	var parts []Finding
	var lacking []object.ID
	for _, fix := range r.fixes {
		part, err := s.judgeFix(fix)
		if err != nil {
			return part, err
		}
		parts = append(parts, part)
		if part.State.Fails() && s.copy.wouldGain(fix) {
			lacking = append(lacking, fix)
		}
	}
	advice := s.picking(lacking)
	if !r.isNamed() {
		part, err := s.judgeRelease(r)
		if err != nil {
			return part, err
		}
		parts = append(parts, part)
		if part.State.Fails() {
			advice = s.syncingTo(r.release)
		}
	}
	found := slices.MinFunc(parts, gravestFirst)
	found.Fix = advice
	for _, part := range parts {
		found.Paths = sortedSet(slices.Concat(found.Paths, part.Paths))
	}
	return found, nil
}

// judgeFix says how our copy stands to one commit that is known to be a fix.
func (s *audited) judgeFix(fix object.ID) (Finding, error) {
	has, name := s.copy.has(fix), "the fix "+s.name(fix)
	found := Finding{Paths: has.paths}
	switch {
	case len(has.paths) == 0:
		found.State, found.Evidence = NotAffected, "we hold none of the files that "+name+" changes"
	case has.state == changes.Carried:
		found.State, found.Evidence = Fixed, fmt.Sprintf("we have %s: %s", name, has.why)
	case has.state == changes.Open && s.copy.isBehindPin(fix):
		found.State, found.Evidence = Affected, fmt.Sprintf("we lack %s, although the pin has it: %s", name, has.why)
	case has.state == changes.Open:
		found.State, found.Evidence = Affected, fmt.Sprintf("we lack %s: %s", name, has.why)
	case has.state == changes.Partly:
		found.State, found.Evidence = Unclear, fmt.Sprintf("we have only part of %s: %s", name, has.why)
	default:
		found.State, found.Evidence = Unclear, fmt.Sprintf("the content cannot tell whether we have %s: %s", name, has.why)
	}
	if found.State.Fails() {
		return found, nil
	}
	return s.unlessMoved(found, fix)
}

// judgeRelease says how our copy stands to a fix that is one of the commits which lead to a release.
func (s *audited) judgeRelease(r *remedy) (Finding, error) {
	bound := "the record names no fix, only that " + s.name(r.release) + " has one"
	var paths []string
	var lacking, since []coverage
	for _, id := range r.candidates {
		has := s.copy.has(id)
		if len(has.paths) == 0 {
			continue
		}
		if s.copy.mayLack(has) {
			lacking = append(lacking, has)
			paths = append(paths, has.paths...)
		}
		if !s.copy.isBehindPin(id) {
			since = append(since, has)
		}
	}
	if len(lacking) == 0 {
		return s.judgeWholeRelease(r, bound, len(since) > 0)
	}
	found := Finding{State: Unclear, Paths: sortedSet(paths)}
	isOpen := func(c coverage) bool { return c.state == changes.Open }
	hasNone := slices.ContainsFunc(since, isOpen) && !slices.ContainsFunc(since, coverage.hasSome)
	if hasNone {
		found.State, found.Evidence = Affected, bound+", and we have none of the commits since the pin that could be it"
	} else {
		found.Evidence = fmt.Sprintf("%s, and of the commits that could be it we may lack %d, such as %s: %s", bound, len(lacking), s.name(lacking[0].commit), lacking[0].why)
	}
	return found, nil
}

// judgeWholeRelease is judgeRelease for a copy that lacks none of the commits which could be the fix.
func (s *audited) judgeWholeRelease(r *remedy, bound string, hasBackported bool) (found Finding, err error) {
	found = Finding{State: NotAffected, Evidence: bound + ", and none of the commits that could be it changes our files"}
	if hasBackported || s.copy.isBehindPin(r.release) {
		found = Finding{State: Fixed, Evidence: bound + ", and we have every commit that could be it"}
	}
	for _, id := range r.candidates {
		if found, err = s.unlessMoved(found, id); err != nil || found.State.Fails() {
			break
		}
	}
	return found, err
}

// Fix is how a copy gets a fix. It is zero if there is no way, or no need.
type Fix struct {
	Pick []object.ID // These commits, oldest first.
	Sync bool
	Ref  string // What to sync to, if the tracked ref lacks the fix.
}

// FixCommand returns the command that gets an advisory's fix, or "". It is safe to paste into a shell.
func (r *Report) FixCommand(u *Upstream, a *Advisory) string {
	switch advice := a.Fix; {
	case len(advice.Pick) > 0:
		command := "driftgate pick"
		for _, id := range advice.Pick {
			command += " " + object.Short(id)
		}
		return command + r.NameFlag(u)
	case advice.Ref != "":
		return "driftgate sync --ref " + quote.LogArgument(advice.Ref) + r.NameFlag(u)
	case advice.Sync:
		return "driftgate sync" + r.NameFlag(u)
	}
	return ""
}

// UpgradeCommand returns the command that goes to an upstream's Upgrade, or "".
func (r *Report) UpgradeCommand(u *Upstream) string {
	if u.Upgrade.Ref == "" {
		return ""
	}
	return "driftgate sync --ref " + quote.LogArgument(u.Upgrade.Ref) + r.NameFlag(u)
}

// NameFlag returns what a command needs after it to be about one upstream.
func (r *Report) NameFlag(u *Upstream) string {
	if !r.several {
		return ""
	}
	return " --name " + quote.LogArgument(u.Name)
}

// picking fixes a copy with the commits that it lacks. A merge cannot be picked, and nothing can for an archive, so that takes a sync.
func (s *audited) picking(lacking []object.ID) Fix {
	if slices.ContainsFunc(lacking, func(id object.ID) bool { return s.entry(id).IsMerge() || s.Scope.Archive != "" }) {
		return s.syncingTo(lacking[len(lacking)-1])
	}
	return Fix{Pick: lacking}
}

// syncingTo fixes a copy by moving the pin past a commit. That brings nothing back which the pin already has, and never goes to an older branch.
func (s *audited) syncingTo(commit object.ID) Fix {
	switch {
	case s.contains(s.pin, commit):
		return Fix{}
	case s.contains(s.Commit, commit):
		return Fix{Sync: true}
	case !s.contains(commit, s.pin) && !s.isHigherRelease(commit), s.Scope.Archive != "" && len(s.tagsOf[commit]) == 0:
		return Fix{}
	case len(s.tagsOf[commit]) > 0:
		return Fix{Sync: true, Ref: s.tagsOf[commit][0]}
	}
	return Fix{Sync: true, Ref: commit.String()}
}

func (s *audited) isHigherRelease(commit object.ID) bool {
	for _, v := range s.series {
		if len(v.ours) > 0 && slices.ContainsFunc(v.releases[v.highest()+1:], func(r release) bool { return r.commit == commit }) {
			return true
		}
	}
	return false
}

// wouldGain reports whether picking a fix could bring our files any of it. It cannot reach code that upstream has moved, or get past a transform.
func (c *ourCopy) wouldGain(fix object.ID) bool {
	has := c.has(fix)
	getsThrough := func(path string) bool { return c.undone[edit{fix, path}] == "" }
	return has.state != changes.Carried && slices.ContainsFunc(has.paths, getsThrough)
}
