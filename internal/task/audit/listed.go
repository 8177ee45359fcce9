package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/pairing"
)

// This file is for a release that the record lists. It is affected, unless content shows one of two things:
// that we have a fix which the release lacks, or that we hold none of the code that the fix changes.

// laterFix is a remedy that no listed release has, so that we can have it only as a backport or through a pin past that release.
type laterFix struct {
	remedy
	paths  []string    // Our files that it changes.
	unheld []object.ID // Its commits that change none of those, and that a pick would refuse.
	// isWorthJudging is false if we cannot have it, since what it changes is as it was released.
	isWorthJudging bool
}

// firstUnlisted returns the index of the first release after ours that the record's versions leave out, or len(releases).
func (q *inquiry) firstUnlisted() int {
	i := q.release
	for i < len(q.releases) && (q.lists(i) || (!q.hasEvents && !q.releases[i].isFinished())) {
		i++
	}
	return i
}

func (s *audited) laterFixesOf(q *inquiry) (laterFixes []laterFix, err error) {
	remedies, err := s.remediesForListed(q)
	if err != nil {
		return nil, err
	}
	for _, r := range remedies {
		c := laterFix{remedy: r}
		var pending []string
		for _, commit := range r.commits() {
			paths, _, err := s.copy.changedBy(commit)
			if err != nil {
				return nil, err
			}
			c.paths = append(c.paths, paths...)
			if len(paths) == 0 {
				c.unheld = append(c.unheld, commit)
			}
			if !s.copy.isBehindPin(commit) {
				pending = append(pending, paths...)
			}
		}
		c.paths = sortedSet(c.paths)
		if c.isWorthJudging, err = s.mayHave(q, &c, pending); err != nil {
			return nil, err
		}
		if c.isWorthJudging {
			s.copy.want(r.commits()...)
			s.copy.trace(only(r.fixes, s.copy.isBehindPin)...)
		}
		laterFixes = append(laterFixes, c)
	}
	return laterFixes, nil
}

// mayHave reports whether the pin or our edits may have a remedy. Pending are our files that it changes after the pin.
func (s *audited) mayHave(q *inquiry, c *laterFix, pending []string) (bool, error) {
	isEdited := func(path string) bool { return !s.copy.isPristine(path) }
	ahead := only(c.commits(), s.copy.isAheadOfPin)
	switch {
	case q.isExact && !s.copy.hasEdits():
		return false, nil
	case !q.isExact && c.isNamed() && len(ahead) < len(c.fixes):
		return true, nil
	case !q.isExact && !c.isNamed() && (len(pending) == 0 || !s.contains(c.release, s.pin)):
		return true, nil
	case !c.isNamed() && !all(pending, isEdited):
		return false, nil
	}
	isOverlapped, err := s.copy.overlapping(c.commits())
	return len(isOverlapped) > 0, err
}

// remediesForListed pools all that the record says of the fix. What a listed release has already is no fix, whatever the record calls it.
func (s *audited) remediesForListed(q *inquiry) ([]remedy, error) {
	var pool span
	if err := s.readLinks(&pool, q.record); err != nil {
		return nil, err
	}
	spans, err := s.spans(q.listing, false)
	if err != nil {
		return nil, err
	}
	if len(q.commits) > 0 {
		for _, sp := range spans {
			pool.starts = append(pool.starts, sp.starts...)
			pool.ends = append(pool.ends, sp.ends...)
		}
	}
	unlisted := q.firstUnlisted()
	if last := q.endAt(q.release); last.Kind == osv.Fixed {
		bound := s.commitOf(q.series, last.At)
		if bound.IsZero() && unlisted < len(q.releases) {
			bound = q.releases[unlisted].commit
		}
		if s.has(bound.String()) {
			pool.ends = append(pool.ends, end{commit: bound})
		}
	}
	flawed := only(q.releases[:unlisted], func(r release) bool { return !r.commit.IsZero() })
	flawed = flawed[max(len(flawed)-max(unlisted-q.release, 1), 0):]
	// A pre-release is listed for its number, and often has the fix.
	for _, r := range flawed {
		if r.isFinished() || len(pool.affected) == 0 {
			pool.affected = append(pool.affected, r.commit)
		}
	}
	if q.isExact {
		pool.affected = append(pool.affected, s.pin)
	}
	isInFlawed := func(commit object.ID) bool {
		return slices.ContainsFunc(pool.affected, func(r object.ID) bool { return s.descends(r, commit) })
	}
	pool.ends = slices.DeleteFunc(pool.ends, func(e end) bool { return isInFlawed(e.commit) })
	pool.areAffectedOurs = true
	remedies := slices.DeleteFunc(s.remedies(&pool, object.ID{}), func(r remedy) bool { return r.isNamed() && all(r.fixes, isInFlawed) })
	if named := only(remedies, func(r remedy) bool { return r.isNamed() }); len(named) > 0 {
		return named, nil
	}
	return remedies, nil
}

// changedBy returns our files whose originals a commit changes, and the upstream paths that it changes and the pin lacks.
// What looks like a test may be code that we ship, so it counts if we hold nothing else of the commit.
func (c *ourCopy) changedBy(commit object.ID) (paths []string, notInPin []string, err error) {
	sources, err := c.graph.changedPaths(commit)
	if err != nil {
		return nil, nil, err
	}
	parent, _ := c.graph.snapshots(commit)
	var tests []string
	for _, source := range sources {
		if c.graph.isAncillaryIn(commit, source) {
			if pairing.IsCode(source) && isDocumentOrTest(source) {
				tests = append(tests, c.copiesOf(source)...)
			}
			continue
		}
		if copies := c.copiesOf(source); len(copies) > 0 {
			paths = append(paths, copies...)
			continue
		}
		pinned, err := c.atPin.Upstream.File(source)
		if err != nil {
			return nil, nil, err
		}
		before, err := parent.File(source)
		if err != nil {
			return nil, nil, err
		}
		// A file that was added before the pin may have become one of ours since.
		if !pinned.Exists() && (before.Exists() || c.isBehindPin(commit)) {
			notInPin = append(notInPin, source)
		}
	}
	if len(paths) == 0 {
		paths = tests
	}
	return paths, notInPin, nil
}

func (s *audited) judgeListed(q *inquiry) (Finding, error) {
	says := "the record lists " + q.describe(q.release)
	found := Finding{State: Affected, Evidence: says + s.fixClause(q), Fix: s.adviceForListed(q)}
	for i := range q.laterFixes {
		c := &q.laterFixes[i]
		found.Paths = sortedSet(slices.Concat(found.Paths, c.paths))
		if !c.isWorthJudging {
			continue
		}
		judged, err := s.judgeRemedy(&c.remedy)
		if err != nil {
			return found, err
		}
		switch isOurs, err := s.isBeyondRelease(q, c); {
		case err != nil:
			return found, err
		case judged.State == Fixed && isOurs:
			judged.Evidence = says + ", but our copy goes beyond it: " + judged.Evidence
			return judged, nil
		case !c.isNamed(), !judged.State.Fails(), found.State == Unclear:
		case judged.State == Unclear && (isOurs || s.editsAffect(c.fixes...)):
			found.State, found.Evidence = Unclear, says+", and "+judged.Evidence
		case judged.State == Affected:
			found.Evidence = says + ", and " + judged.Evidence
		}
	}
	if why, err := s.whyElsewhere(q); err != nil || why != "" {
		return Finding{State: NotAffected, Evidence: says + ", but " + why}, err
	}
	if len(q.questions) > 0 {
		byContent, err := s.answerAll(q.questions)
		if err != nil {
			return found, err
		}
		found.otherPaths = &byContent.Paths
	}
	return found, nil
}

// fixClause returns the clause that says where a listed release's fix is.
func (s *audited) fixClause(q *inquiry) string {
	switch last := q.endAt(q.release); {
	case last.Kind == osv.Fixed:
		return "; the fix came with " + q.spell(last.At)
	case len(q.laterFixes) > 0 && q.laterFixes[0].isNamed():
		return ", and we lack the fix " + s.name(q.laterFixes[0].fixes[0])
	case len(q.laterFixes) > 0:
		return "; the fix came by " + s.name(q.laterFixes[0].release)
	}
	return ", and names no fix"
}

// isBeyondRelease reports whether our copy has some change of a judged remedy that its release lacks.
func (s *audited) isBeyondRelease(q *inquiry, c *laterFix) (bool, error) {
	for _, commit := range c.commits() {
		for _, f := range s.copy.files(commit) {
			state, _ := s.copy.weigh(commit, f)
			switch {
			case state != changes.Carried && state != changes.Partly:
				continue
			case !q.isExact, !s.copy.held[f.Path].Upstream.Exists() && !s.copy.isPristine(f.Path):
				return true, nil
			}
			released, ours, err := s.copy.compareWithRelease(commit, f)
			if unlessTooLarge(err) != nil {
				return false, err
			}
			if released.State != evidence.Present && !slices.Equal(released.Lacking, ours.Lacking) {
				return true, nil
			}
		}
	}
	return false, nil
}

// editsAffect reports whether our files stand to some judged commits in another way than the pin's do.
func (s *audited) editsAffect(commits ...object.ID) bool {
	for _, commit := range commits {
		for _, f := range s.copy.files(commit) {
			if released, ours, err := s.copy.compareWithRelease(commit, f); err != nil || released.State != ours.State {
				return true
			}
		}
	}
	return false
}

// compareWithRelease asks whether a file has a commit's change at the pin, and whether our copy of it has.
func (c *ourCopy) compareWithRelease(commit object.ID, f changes.File) (released, ours evidence.Answer, err error) {
	before, after, text, err := c.versions(commit, f.Source, f.Path)
	if err != nil {
		return released, ours, err
	}
	pinned, err := c.expected(c.atPin.Upstream, c.held[f.Path].Source, f.Path)
	if err != nil {
		return released, ours, err
	}
	if released, err = evidence.Of(before, after, pinned); err != nil {
		return released, ours, err
	}
	ours, err = evidence.Of(before, after, text)
	return released, ours, err
}

// adviceForListed picks the fix of our own branch if it is known, and otherwise syncs to the first release that has it.
func (s *audited) adviceForListed(q *inquiry) Fix {
	var first release
	for _, r := range q.releases[q.release+1:] {
		if r.isFinished() && !s.covers(q.listing, r) {
			first = r
			break
		}
	}
	var best []object.ID
	for _, c := range q.laterFixes {
		lacking := only(c.fixes, func(fix object.ID) bool {
			return !s.copy.isBehindPin(fix) && !slices.Contains(c.unheld, fix) && (!c.isWorthJudging || s.copy.wouldGain(fix))
		})
		isMerge := func(id object.ID) bool { return s.entry(id).IsMerge() }
		if !c.isNamed() || len(c.paths) == 0 || len(lacking) == 0 || slices.ContainsFunc(lacking, isMerge) {
			continue
		}
		if best == nil || (s.descends(first.commit, lacking[0]) && !s.descends(first.commit, best[0])) {
			best = lacking
		}
	}
	switch {
	case best != nil && s.Scope.Archive == "":
		return Fix{Pick: best}
	case first.number == "" && len(q.laterFixes) > 0 && !q.laterFixes[0].isNamed():
		return s.syncingTo(q.laterFixes[0].release) // Only a pre-release or a commit has the fix.
	case first.number == "":
		return Fix{}
	case s.Scope.Archive == "" && s.descends(s.Commit, first.commit):
		return Fix{Sync: true}
	}
	return Fix{Sync: true, Ref: first.name()}
}

// whyElsewhere says how it is known that a listed release has its flaw in files that we do not hold, or is "".
func (s *audited) whyElsewhere(q *inquiry) (string, error) {
	if !s.HasHistory() || len(s.copy.lost) > 0 || s.holdsBuiltFiles() {
		return "", nil
	}
	// Where bisection found no one commit, the crash may only have been hidden.
	if slices.ContainsFunc(q.ranges, func(r osv.Range) bool { return r.FixedBetween[1] != "" }) {
		return "", nil
	}
	if path, err := s.copy.holderOfCrash(q.record); err != nil || path != "" {
		return "", err
	}
	var commits []object.ID
	for _, c := range q.laterFixes {
		if len(c.paths) > 0 {
			return "", nil
		}
		commits = append(commits, c.commits()...)
	}
	what := "the flaw came in with"
	switch {
	case len(q.laterFixes) == 0:
		var err error
		if commits, err = s.originsOf(q.listing); err != nil {
			return "", err
		}
	case q.laterFixes[0].isNamed():
		what = "the fix is"
	default:
		what = "the fix is among the commits up to"
	}
	if isElsewhere, err := s.areElsewhere(commits); err != nil || !isElsewhere {
		return "", err
	}
	named := commits[0]
	if len(q.laterFixes) > 0 {
		named = cmp.Or(q.laterFixes[0].release, named)
	}
	return fmt.Sprintf("%s %s, and we hold none of the files changed there", what, s.name(named)), nil
}

var isBuilt = pattern(`(^|/)(dist|single[-_]?(include|header)|amalgam\w*)[/.]|[.-](min|bundle)\.\w+$`)

// holdsBuiltFiles reports files that upstream makes from others, and that a fix therefore leaves alone.
func (s *audited) holdsBuiltFiles() bool {
	for _, p := range s.copy.held {
		isOnlyInArchive := s.Scope.Archive != "" && !p.Upstream.Exists() && !isPlainText(p.Source)
		if isBuilt(p.Source) || isOnlyInArchive {
			return true
		}
	}
	return false
}

// originsOf returns the commits that brought a flaw in, if the record names each one exactly.
func (s *audited) originsOf(l *listing) (origins []object.ID, err error) {
	if slices.ContainsFunc(l.ranges, func(r osv.Range) bool { return r.StartIsVague }) {
		return nil, nil
	}
	for _, span := range l.commits {
		for _, start := range span.starts {
			if start.IsZero() || len(s.entry(start).Parents) == 0 {
				return nil, nil
			}
			if isBound, err := s.onlyBoundsAFix(start); err != nil || isBound {
				return nil, err
			}
			origins = append(origins, start)
		}
	}
	return origins, nil
}

// areElsewhere reports whether some commits change code, and all of it is in files of the pin that we do without.
func (s *audited) areElsewhere(commits []object.ID) (bool, error) {
	changed := map[string]object.ID{}
	for _, commit := range commits {
		paths, notInPin, err := s.copy.changedBy(commit)
		if err != nil || len(paths) > 0 {
			return false, err
		}
		for _, source := range notInPin {
			if len(s.CopiesOf(source)) > 0 {
				return false, nil
			}
			if name, err := s.nameAtPin(commit, source); err != nil || name == "" || len(s.copy.copiesOf(name)) > 0 {
				return false, err
			}
		}
		sources, err := s.changedPaths(commit)
		if err != nil {
			return false, err
		}
		for _, source := range only(sources, func(source string) bool { return s.isCodeIn(commit, source) }) {
			changed[source] = commit
		}
	}
	// The code may also be in a file of ours, because either side has copied or moved it there.
	ours := slices.Sorted(maps.Keys(s.copy.held))
	for source, commit := range changed {
		if path, err := s.copy.holderAmong(ours, commit, source, object.Snapshot{Store: s.Upstream.Store, Format: s.Upstream.Format}); err != nil || path != "" {
			return false, err
		}
	}
	return len(changed) > 0, nil
}

// nameAtPin follows a file that a later commit changes back through upstream's renames. It is "" if the pin has no such file.
func (s *audited) nameAtPin(commit object.ID, source string) (string, error) {
	if name, isKnown := s.formerNames[source]; isKnown {
		return name, nil
	}
	const mostRenames = 10
	past, err := history.OneFile(s.Source, source, history.Query{From: []object.ID{commit}, Not: []object.ID{s.pin}}, history.Bounds{Renames: mostRenames})
	if err != nil {
		return "", err
	}
	s.formerNames[source] = ""
	for _, change := range past {
		file, err := s.copy.atPin.Upstream.File(change.OldPath())
		if err != nil {
			return "", err
		}
		if file.Exists() {
			s.formerNames[source] = change.OldPath()
			break
		}
	}
	return s.formerNames[source], nil
}
