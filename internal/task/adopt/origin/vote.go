package origin

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/parallel"
	releases "github.com/driftgate/driftgate/internal/version"
)

// mostWeight caps how many changes of one file count against a commit, so
// that one busy file which was never updated, or updated alone, cannot decide.
const mostWeight = 3

// likeliest returns the oldest commit that fits the nearest versions best, without asking for evidence.
func (l *line) likeliest() int {
	bases := make([][]int, len(l.tracks))
	for i, t := range l.tracks {
		bases[i] = t.asNearAs(t.nearest(t.last()))
	}
	return l.bestCommits(bases)[0]
}

// allPossibleBases returns the possible bases of each track.
func (s *search) allPossibleBases(l *line) ([][]int, error) {
	bases := make([][]int, len(l.tracks))
	err := parallel.Each(len(l.tracks), func(i int) (err error) {
		bases[i], err = s.possibleBases(l.tracks[i])
		return err
	})
	if !slices.ContainsFunc(bases, func(indexes []int) bool { return len(indexes) > 0 }) {
		// No version is like our file, so only the names are left to go by.
		for i, t := range l.tracks {
			bases[i] = slices.DeleteFunc(between(1, t.last()), func(v int) bool { return !t.versions[v].Exists() })
		}
	}
	return bases, err
}

// asNearAs returns the versions that fit just as well as one, in order. There are none for an unrelated one.
func (t *track) asNearAs(best int) (indexes []int) {
	wanted := t.fitAt(best)
	for i := range t.versions {
		if wanted.likeness != unrelated && t.fitAt(i) == wanted {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// possibleBases returns the versions that a copy may have been taken from, in order.
// Those of a patched copy reach back and forth over the changes that the content leaves in doubt.
func (s *search) possibleBases(t *track) ([]int, error) {
	best := t.nearest(t.last())
	if t.fitAt(best).likeness != patched {
		return t.asNearAs(best), nil
	}
	first, err := s.oldestBase(t, best)
	if err != nil {
		return nil, err
	}
	last, err := s.newestBase(t, best)
	return between(first, last), err
}

// oldestBase goes back from the nearest version, to one whose change the copy clearly has.
func (s *search) oldestBase(t *track, nearest int) (int, error) {
	back, err := s.lookBack(t, nearest, nearest)
	first := back.base
	for ; err == nil && t.canAsk(first); first-- {
		var has bool
		if has, err = s.has(t, first, nearest); has {
			break
		}
	}
	return first, err
}

// newestBase goes on from the nearest version, past the last change that the copy has, to one that it clearly lacks.
func (s *search) newestBase(t *track, nearest int) (int, error) {
	last := nearest
	for i := nearest + 1; t.canAsk(i); i++ {
		if has, err := s.has(t, i, nearest); err != nil {
			return last, err
		} else if has {
			last = i
		}
	}
	for ; t.canAsk(last + 1); last++ {
		if state, err := s.ask(t, last, last+1); err != nil || state.LacksSome() {
			return last, err
		}
	}
	return last, nil
}

// bestCommits charges each commit, for each file, the number of changes between
// its version and a possible base. It returns the cheapest, oldest first.
// A deletion alone counts half, since we may have kept the file on purpose.
// An update often leaves the old notes in place, so a README counts as one change at most.
// A licence only breaks ties, and so does a mode, which copying often loses.
//
// A file's charge changes only at the commits that change the file. So it notes those rises and falls,
// and one running sum gives the cost of every commit.
func (l *line) bestCommits(bases [][]int) (best []int) {
	rises := make([]int, len(l.commits)) // By how much each commit costs more than the one before.
	charge := func(t *track, bases []int, weight, most int) {
		before := 0
		for v := range t.versions {
			cost := 2 * min(changesApart(v, bases), most)
			if isDeletion := v > 0 && !t.versions[v].Exists(); isDeletion && cost == 2 {
				cost = 1
			}
			rises[t.versions[v].since] += weight * (cost - before)
			before = cost
		}
	}
	vote := 4 * mostWeight * len(l.tracks) // More than all that break ties.
	for i, t := range l.tracks {
		inAnyMode := bases[i]
		if t.bestFit().likeness == equal {
			inAnyMode = slices.DeleteFunc(between(1, t.last()), func(v int) bool { return t.fitAt(v).likeness != equal })
		}
		charge(t, bases[i], 1, mostWeight)
		switch {
		case pairing.RoleOf(t.Name) == pairing.Licence:
		case pairing.IsPaperwork(t.Name):
			charge(t, inAnyMode, vote, 1)
		default:
			charge(t, inAnyMode, vote, mostWeight)
		}
	}
	cost, least := 0, 0
	for commit, rise := range rises {
		switch cost += rise; {
		case best == nil, cost < least:
			best, least = []int{commit}, cost
		case cost == least:
			best = append(best, commit)
		}
	}
	return best
}

// fromRelease drops the equally good commits before a release, if nothing but version numbers lies between. That hides no fix.
func (s *search) fromRelease(l *line, best []int) ([]int, error) {
	for i, commit := range best {
		if i > 0 {
			if onlyMarks, err := s.onlyMarksRelease(l, best[i-1], commit); err != nil || !onlyMarks {
				return best, err
			}
		}
		if len(best) > 1 && s.isRelease(l.commits[commit].ID) {
			return best[i:], nil
		}
	}
	return best, nil
}

func (s *search) isRelease(commit object.ID) bool { return s.Side.Releases.Of(commit).Tag != "" }

// onlyMarksRelease reports whether the originals differ between two commits only in version numbers and dates.
func (s *search) onlyMarksRelease(l *line, older, newer int) (bool, error) {
	for _, t := range l.tracks {
		before, after := t.at(older), t.at(newer)
		if before == after {
			continue
		}
		if !t.versions[before].IsRegular() || t.versions[before].Mode != t.versions[after].Mode {
			return false, nil
		}
		texts, err := textsOf(s.contentOf(t, before), s.contentOf(t, after))
		if texts == nil || !releases.OnlyMarksRelease(string(texts[0]), string(texts[1])) {
			return false, err
		}
	}
	return true, nil
}

func changesApart(version int, bases []int) int {
	apart := mostWeight
	next, _ := slices.BinarySearch(bases, version)
	if next < len(bases) {
		apart = min(apart, bases[next]-version)
	}
	if next > 0 {
		apart = min(apart, version-bases[next-1])
	}
	return apart
}
