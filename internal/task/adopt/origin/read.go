package origin

import (
	"bytes"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// Reading is what costs, so only the versions near each copy are read.
const (
	// reach is how many versions are read on each side of the nearest.
	reach = 4
	// leadFiles is how many files are sought along the whole line. The others start where those lead.
	leadFiles = 16
	// probes is how many versions, evenly spread, such a file starts with.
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
	if err := object.Prefetch(s.Side.Upstream, theirs); err != nil {
		return err
	}
	if err := object.Prefetch(s.Side.Downstream, ours); err != nil {
		return err
	}
	return parallel.Each(len(readings), func(i int) error { return s.compare(readings[i]) })
}

func (s *search) compare(r reading) error {
	content, err := s.Side.Downstream.Content(r.Downstream)
	if object.IsUnreadable(err) {
		for _, version := range r.versions {
			r.fits[version] = fit{}
		}
		return nil
	}
	if err != nil {
		return err
	}
	ours := text{path: r.Name, content: content}
	for _, version := range r.versions {
		theirs, err := s.Side.ExpectedContent(r.Name, version)
		if err == nil && r.Patches() != nil {
			if patched, _ := s.Side.Expected(r.Name, version); patched.Blob == r.Downstream.Blob {
				theirs = content
			}
		}
		switch {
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

// locate finds the nearest version of each copy, without reading them all.
//
// Equal blobs cost nothing, and say where to look first. The few files with the most versions date a copy best,
// so each of them is sampled evenly along the line, and then bisected on both sides of its nearest sample.
// The commit that they point to is where the other files start their bisection.
func (s *search) locate(l *line) error {
	open := slices.DeleteFunc(slices.Clone(l.tracks), func(t *track) bool { return t.bestFit().likeness == equal })
	slices.SortStableFunc(open, func(a, b *track) int { return len(b.versions) - len(a.versions) })
	busiest, others := open[:min(leadFiles, len(open))], open[min(leadFiles, len(open)):]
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

// has reports whether the copy shows the change that made a version. Where the change comes
// after the nearest version, that must lack it: else it only takes back what we never had.
func (s *search) has(t *track, i, nearest int) (bool, error) {
	if !t.comesNearer(i) {
		return false, nil
	}
	state, err := s.ask(t, i-1, i)
	if state != evidence.Present || i <= nearest {
		return state == evidence.Present, err
	}
	state, err = s.askOf(t, i-1, i, s.contentOf(t, nearest))
	return state != evidence.Present, err
}

// lacks reports whether the copy lacks the change that made a version, and a later version has not taken it back.
func (s *search) lacks(t *track, i, later int) (bool, error) {
	if !t.canAsk(i) || t.comesNearer(i) {
		return false, nil
	}
	state, err := s.ask(t, i-1, i)
	if err == nil && state != evidence.Present {
		state, _, err = s.askBeneath(t, i-1, i, later)
	}
	if state != evidence.Absent || i == later {
		return state == evidence.Absent, err
	}
	state, err = s.askOf(t, i-1, i, s.contentOf(t, later))
	return state != evidence.Absent, err
}

// ask says whether our copy has the change from one version to another.
func (s *search) ask(t *track, before, after int) (evidence.State, error) {
	change := [2]drift.File{t.versions[before].File, t.versions[after].File}
	if state, known := t.answers[change]; known {
		return state, nil
	}
	state, err := s.askOf(t, before, after, s.ourContent(t))
	t.answers[change] = state
	return state, err
}

// askOf is ask for any content.
func (s *search) askOf(t *track, before, after int, subject content) (evidence.State, error) {
	texts, err := textsOf(s.contentOf(t, before), s.contentOf(t, after), subject)
	if texts == nil {
		return evidence.Unclear, err
	}
	return stateOf(texts[0], texts[1], texts[2]), nil
}

// stateOf is unclear for texts that are too large to compare.
func stateOf(before, after, subject []byte) evidence.State {
	answer, _ := evidence.Of(before, after, subject)
	return answer.State
}

// conflicts reports whether the change from one version to another is known to conflict with our copy.
func (s *search) conflicts(t *track, before, after int) bool {
	texts, _ := textsOf(s.contentOf(t, before), s.ourContent(t), s.contentOf(t, after))
	if texts == nil {
		return false
	}
	_, count, _ := merge.Merge(texts[0], texts[1], texts[2], merge.Labels{})
	return count > 0
}

// content reads a file when it is needed.
type content func() ([]byte, error)

func (s *search) contentOf(t *track, i int) content {
	return func() ([]byte, error) {
		version, err := s.Side.ExpectedContent(t.Name, t.versions[i].File)
		return s.withOurIncludes(t.copied, version), err
	}
}

func (s *search) ourContent(t *track) content {
	return func() ([]byte, error) { return s.Side.Downstream.Content(t.Downstream) }
}

// textsOf returns nil if one of the files is not a text that can be read, which is just no evidence.
func textsOf(files ...content) (texts [][]byte, err error) {
	for _, read := range files {
		text, err := read()
		switch {
		case object.IsUnreadable(err), merge.IsBinary(text):
			return nil, nil
		case err != nil:
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}
