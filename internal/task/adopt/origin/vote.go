package origin

import (
	"slices"

	"github.com/driftgate/driftgate/internal/parallel"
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
//
// A file's charge changes only at the commits that change the file. So it notes those rises and falls,
// and one running sum gives the cost of every commit.
func (l *line) bestCommits(bases [][]int) (best []int) {
	rises := make([]int, len(l.commits)) // By how much each commit costs more than the one before.
	for i, t := range l.tracks {
		before := 0
		for v := range t.versions {
			cost := 2 * changesApart(v, bases[i])
			if isDeletion := v > 0 && !t.versions[v].Exists(); isDeletion && cost == 2 {
				cost = 1
			}
			rises[t.versions[v].since] += cost - before
			before = cost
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
