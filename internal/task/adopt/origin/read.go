package origin

import (
	"bytes"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
)

// Reading is what costs, so only the versions near each copy are read.
const (
	// reach is how many versions are read on each side of the nearest.
	reach = 4
	// scouts is how many files are sought along the whole line. The others start where those lead.
	scouts = 16
	// probes is how many versions, evenly spread, a scout starts with.
	probes = 8
)

// reading is some versions that are to be compared with a copy.
type reading struct {
	*copied
	versions []drift.File
}

// read compares versions with copies. It fetches them at once, so a partial clone makes one round trip.
func (s *search) read(readings []reading) error {
	var theirs, ours []drift.File
	for _, r := range readings {
		theirs, ours = append(theirs, r.versions...), append(ours, r.Downstream)
	}
	if err := errors.Join(object.Prefetch(s.Side.Upstream, theirs), object.Prefetch(s.Side.Downstream, ours)); err != nil {
		return err
	}
	return parallel.Each(len(readings), func(i int) error { return s.compare(readings[i]) })
}

func (s *search) compare(r reading) error {
	content, ourErr := s.Side.Downstream.Content(r.Downstream)
	ours := text{path: r.Name, content: content}
	for _, version := range r.versions {
		theirs, err := s.Side.ExpectedContent(r.Name, version)
		if err == nil && r.Patches() != nil {
			if patched, _ := s.Side.Expected(r.Name, version); patched.Blob == r.Downstream.Blob {
				theirs = content
			}
		}
		switch err = errors.Join(err, ourErr); {
		case object.IsUnreadable(err):
			r.fits[version] = fit{}
		case err != nil:
			return err
		case bytes.Equal(theirs, content):
			r.fits[version] = equalFit(version.Mode == r.Downstream.Mode)
		default:
			r.fits[version] = ours.fitTo(theirs)
		}
	}
	return nil
}

// readWanted reads the versions that each track wants, until none wants one that is not known.
// A track that has found an equal version wants nothing more.
func (s *search) readWanted(tracks []*track, wanted func(*track) []int) error {
	for len(tracks) > 0 {
		var readings []reading
		var unfinished []*track
		for _, t := range tracks {
			if t.bestFit().likeness == equal {
				continue
			}
			if unknown := t.unknown(wanted(t)); len(unknown) > 0 {
				readings, unfinished = append(readings, reading{t.copied, unknown}), append(unfinished, t)
			}
		}
		if err := s.read(readings); err != nil {
			return err
		}
		tracks = unfinished
	}
	return nil
}

// unknown returns the versions, of those that are on the track, that have not been read.
func (t *track) unknown(indexes []int) (files []drift.File) {
	for _, i := range indexes {
		isOnTrack := i > 0 && i <= t.last()
		if isOnTrack && !t.isKnown(i) && !slices.Contains(files, t.versions[i].File) {
			files = append(files, t.versions[i].File)
		}
	}
	return files
}

// locate finds the nearest version of each copy. Equal blobs cost nothing, and say where to look first.
func (s *search) locate(l *line) error {
	open := slices.DeleteFunc(slices.Clone(l.tracks), func(t *track) bool { return t.bestFit().likeness == equal })
	slices.SortStableFunc(open, func(a, b *track) int { return len(b.versions) - len(a.versions) })
	busiest, others := open[:min(scouts, len(open))], open[min(scouts, len(open)):]
	if err := s.readAt(busiest, l.likeliest()); err != nil {
		return err
	}
	if err := s.readWanted(busiest, (*track).spread); err != nil {
		return err
	}
	if err := s.readWanted(busiest, (*track).towardsNearest); err != nil {
		return err
	}
	if err := s.readAt(others, l.likeliest()); err != nil {
		return err
	}
	return s.readWanted(others, (*track).towardsNearest)
}

// readAt reads the versions that a commit has. Where it lacks a file, the versions on both sides of the gap stand in.
func (s *search) readAt(tracks []*track, commit int) error {
	return s.readWanted(tracks, func(t *track) []int {
		i := t.at(commit)
		if t.versions[i].Exists() {
			return []int{i}
		}
		return []int{i - 1, i + 1}
	})
}

func (t *track) spread() (indexes []int) {
	for i := range probes + 1 {
		indexes = append(indexes, 1+i*(t.last()-1)/probes)
	}
	return indexes
}

// towardsNearest returns the middle of the unread versions on each side of the nearest so far.
// Once those are few, it returns all that are within reach.
func (t *track) towardsNearest() (indexes []int) {
	best := t.nearest(t.last())
	if best == 0 {
		return t.spread()
	}
	below, above := best-1, best+1
	for below > 0 && !t.isKnown(below) {
		below--
	}
	for above <= t.last() && !t.isKnown(above) {
		above++
	}
	if above-below > 2*reach {
		return []int{(below + best) / 2, (best + above) / 2}
	}
	// Our patch may undo one large change, and keep those after it.
	last := best + reach
	for i := best + 1; i <= min(last, t.last()); i++ {
		if t.comesNearer(i) {
			last = max(last, i+2)
		}
	}
	return between(best-reach, last)
}

func between(first, last int) (indexes []int) {
	for i := first; i <= last; i++ {
		indexes = append(indexes, i)
	}
	return indexes
}
