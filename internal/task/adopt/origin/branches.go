package origin

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// findOnOtherBranch returns the oldest commit of any branch or tag that matches strictly more files
// than any commit of the line, or the zero ID. On a mere tie, a side branch could hide changes.
func (s *search) findOnOtherBranch(l *line, pin int) (object.ID, error) {
	unmatched := slices.DeleteFunc(slices.Clone(l.tracks), func(t *track) bool { return t.fitAt(t.at(pin)).isMatch() })
	if len(unmatched) == 0 {
		return object.ID{}, nil
	}
	mustRead := s.isRewritten(l)
	if !mustRead {
		var err error
		if mustRead, err = s.isNearerToOtherRelease(unmatched, l.commits[pin].ID); err != nil {
			return object.ID{}, err
		}
	}
	mayBeHeld := slices.ContainsFunc(unmatched, func(t *track) bool { return s.history.MayHold(t.Downstream.Blob) })
	if !mustRead && !mayBeHeld {
		return object.ID{}, nil
	}
	tips, err := s.history.Everything()
	if err != nil {
		return object.ID{}, err
	}
	steps, err := s.history.Log(history.Query{
		From: append(tips, s.Side.Commit), Paths: s.sources(s.copies), Walk: history.EveryCommit, Order: history.Topological, Changes: true,
	})
	if err != nil {
		return object.ID{}, err
	}
	slices.Reverse(steps)
	if mustRead {
		if err := s.readOtherBranches(unmatched, steps); err != nil {
			return object.ID{}, err
		}
	}
	best := s.mostMatching(l, steps, (*copied).matchCount)
	if best.IsZero() {
		return s.nearestRelease(l, pin, steps)
	}
	// Matches leave headers out, so one backported file could otherwise carry the pin past a change of licence.
	if nearer, further, err := s.leadOf(best, l, pin); err != nil || nearer < further {
		return object.ID{}, err
	}
	return best, nil
}

// releaseWithOurHeaders returns a release around the pin that has more of our files exactly, and none that is further, or the zero ID.
// A release commit off the line may change only the version in the files' headers, and matches leave those out.
func (s *search) releaseWithOurHeaders(l *line, pin int, found *Origin) (object.ID, error) {
	if found.Alike == 0 {
		return object.ID{}, nil
	}
	best, most := object.ID{}, found.Equal
	for _, release := range s.Side.Releases.Near(l.commits[pin].ID) {
		exact := 0
		for _, c := range s.copies {
			version, err := release.Commit.File(c.Source)
			if err != nil {
				return object.ID{}, err
			}
			if version.Blob == c.Downstream.Blob {
				exact++
			}
		}
		if exact > most {
			best, most = release.Commit.ID, exact
		}
	}
	if best.IsZero() {
		return best, nil
	}
	isOnLine, err := s.history.IsAncestor(best, s.Side.Commit)
	if err != nil || isOnLine {
		return object.ID{}, err
	}
	if _, further, err := s.leadOf(best, l, pin); err != nil || further > 0 {
		return object.ID{}, err
	}
	return best, nil
}

// isNearerToOtherRelease reports whether a release around the pin has a version that the line lacks, and that is nearer to
// a patched copy than all that it has. That is much cheaper to find out than what all branches have.
func (s *search) isNearerToOtherRelease(tracks []*track, pin object.ID) (bool, error) {
	releases := s.Side.Releases.Near(pin)
	readings := make([]reading, len(tracks))
	for i, t := range tracks {
		readings[i].copied = t.copied
		for _, release := range releases {
			file, err := release.Commit.File(t.Source)
			if err != nil {
				return false, err
			}
			isOnLine := slices.ContainsFunc(t.versions, func(v version) bool { return v.File == file })
			if file.IsRegular() && t.Downstream.IsRegular() && !isOnLine && !slices.Contains(readings[i].versions, file) {
				readings[i].versions = append(readings[i].versions, file)
			}
		}
	}
	if err := s.read(readings); err != nil {
		return false, err
	}
	for i, t := range tracks {
		best := t.bestFit()
		if slices.ContainsFunc(readings[i].versions, func(file drift.File) bool { return t.fits[file].isNearerThan(best) }) {
			return true, nil
		}
	}
	return false, nil
}

// nearestRelease is for patched copies, which match nothing. It returns a release on another branch
// that has the nearest version of more of them than any commit of the line, and is further from none.
func (s *search) nearestRelease(l *line, pin int, steps []*history.Commit) (none object.ID, err error) {
	nearest := map[*copied]fit{}
	for _, t := range l.tracks {
		nearest[t.copied] = t.bestFit()
		for _, found := range t.fits {
			if found.isNearerThan(nearest[t.copied]) {
				nearest[t.copied] = found
			}
		}
	}
	best := s.mostMatching(l, steps, func(c *copied, version drift.File) int {
		if found, _ := c.fitOf(version); found.likeness == unrelated || nearest[c].isNearerThan(found) {
			return 0
		}
		return 1
	})
	if best.IsZero() || !s.isRelease(best) {
		return none, nil
	}
	if _, further, err := s.leadOf(best, l, pin); err != nil || further > 0 {
		return none, err
	}
	return best, nil
}

// mostMatching returns the oldest commit that matches the most files, if those are more than any commit of the line does.
func (s *search) mostMatching(l *line, steps []*history.Commit, matchCount func(*copied, drift.File) int) (best object.ID) {
	matches := s.countMatches(steps, matchCount)
	most := 0
	for _, commit := range l.commits {
		most = max(most, matches[commit.ID])
	}
	for _, step := range steps {
		if matches[step.ID] > most {
			best, most = step.ID, matches[step.ID]
		}
	}
	return best
}

func (s *search) taggedUnlessFurther(l *line, pin int) (none object.ID, err error) {
	if s.Tagged.IsZero() {
		return none, nil
	}
	if nearer, further, err := s.leadOf(s.Tagged, l, pin); err != nil || nearer < further {
		return none, err
	}
	return s.Tagged, nil
}

// leadOf counts our files that are nearer to a commit than to the line's pin, and those that are further.
// Those that the pin lacks do not count: the generated files of any release would outvote the code.
func (s *search) leadOf(commit object.ID, l *line, pin int) (nearer, further int, err error) {
	if _, err := s.differingFrom(commit); err != nil {
		return 0, 0, err
	}
	in, err := s.Side.At(commit)
	if err != nil {
		return 0, 0, err
	}
	for _, t := range l.tracks {
		if !t.versions[t.at(pin)].Exists() {
			continue
		}
		version, err := in.Upstream.File(t.Source)
		if err != nil {
			return 0, 0, err
		}
		onBranch, _ := t.fitOf(version)
		if pinned := t.fitAt(t.at(pin)); pinned.isNearerThan(onBranch) {
			further++
		} else if onBranch.isNearerThan(pinned) {
			nearer++
		}
	}
	return nearer, further, nil
}

// isRewritten reports whether our copies seem to go through a transform or get a header, so that blob ids cannot find them.
func (s *search) isRewritten(l *line) bool {
	anyAlike := slices.ContainsFunc(l.tracks, func(t *track) bool { return t.bestFit().likeness == alike })
	anyEqual := slices.ContainsFunc(l.tracks, func(t *track) bool { return t.bestFit().likeness == equal && len(t.versions) > 2 })
	return len(s.Side.Scope.Transforms) > 0 || anyAlike || !anyEqual
}

// readOtherBranches follows the changes that branch off near each copy, for as long as they come nearer to it.
func (s *search) readOtherBranches(tracks []*track, steps []*history.Commit) error {
	changes := map[string][]history.Change{}
	for _, step := range steps {
		for _, change := range step.Changes {
			changes[change.Path] = append(changes[change.Path], change)
		}
	}
	var trails []trail
	for _, t := range tracks {
		if best := t.nearest(t.last()); best > 0 {
			trails = append(trails, newTrail(t, best, changes[t.Source]))
		}
	}
	for {
		var readings []reading
		for _, t := range trails {
			if next := t.next(); len(next) > 0 {
				readings = append(readings, reading{t.copied, next})
			}
		}
		if err := s.read(readings); err != nil || len(readings) == 0 {
			return err
		}
	}
}

// trail leads from the line towards a version on another branch.
type trail struct {
	*copied
	changes   []history.Change // Of all branches, parents first.
	promising map[drift.File]bool
}

func newTrail(t *track, nearest int, changes []history.Change) trail {
	promising := map[drift.File]bool{}
	for _, v := range t.versions[max(1, nearest-reach) : nearest+1] {
		promising[v.File] = true
	}
	return trail{t.copied, changes, promising}
}

// next returns the unread versions that were made from promising ones.
func (t trail) next() (unread []drift.File) {
	for _, change := range t.changes {
		if !t.promising[change.Before] {
			continue
		}
		before, _ := t.fitOf(change.Before)
		switch after, known := t.fitOf(change.After); {
		case !known && !slices.Contains(unread, change.After):
			unread = append(unread, change.After)
		case after.isNearerThan(before):
			t.promising[change.After] = true
		}
	}
	return unread
}

// countMatches returns how many of our files each commit matches.
func (s *search) countMatches(steps []*history.Commit, matchCount func(*copied, drift.File) int) map[object.ID]int {
	bySource := map[string][]*copied{}
	for _, c := range s.copies {
		bySource[c.Source] = append(bySource[c.Source], c)
	}
	matches := make(map[object.ID]int, len(steps))
	for _, step := range steps {
		count := matches[step.FirstParent()]
		for _, change := range step.Changes {
			for _, c := range bySource[change.Path] {
				count += matchCount(c, change.After) - matchCount(c, change.Before)
			}
		}
		matches[step.ID] = count
	}
	return matches
}

func (c *copied) matchCount(version drift.File) int {
	if found, _ := c.fitOf(version); found.isMatch() {
		return 1
	}
	return 0
}
