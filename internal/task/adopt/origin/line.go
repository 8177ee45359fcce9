package origin

import (
	"slices"
	"sort"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// copied is one of our files, with what is known of how upstream's versions fit it.
type copied struct {
	drift.Path
	fits     map[drift.File]fit               // Of the versions that have been read.
	answers  map[[2]drift.File]evidence.State // For the changes that have been asked about.
	includes []include                        // Nil until they have been read.
}

// fitOf returns how a version fits, and false if that takes reading it.
func (c *copied) fitOf(version drift.File) (found fit, known bool) {
	switch {
	case version.Blob == c.Downstream.Blob:
		return equalFit(version.Mode == c.Downstream.Mode), true
	case !version.IsRegular(), !c.Downstream.IsRegular():
		return fit{}, true
	}
	found, known = c.fits[version]
	return found, known
}

// line is the first-parent history of a commit, as far as it changes the originals of our files.
type line struct {
	commits          []*history.Commit // Oldest first.
	tracks           []*track          // One for each of our files.
	hasFollowedMoves bool
}

// track is the versions that one original has along a line.
type track struct {
	*copied
	line     *line
	versions []version // Oldest first, starting with the absent one.
}

type version struct {
	drift.File
	since int // The index of the commit that made it.
	// beforeMove is the commit that made it under an earlier name, if there is one. Then since is the move.
	beforeMove *history.Commit
}

func (s *search) lineOf(tip object.ID, copies []*copied) (*line, error) {
	commits, err := s.firstParents(tip, s.sources(copies))
	return newLine(commits, copies), err
}

// firstParents lists what led to a version, oldest first, at least as far as it changes some paths.
func (s *search) firstParents(tip object.ID, paths []string) ([]*history.Commit, error) {
	commits, err := s.history.Log(history.Query{
		From: []object.ID{tip}, Paths: paths, Walk: history.FirstParents, Changes: true,
		StandIns: history.TaggedReleases | history.OwnCommits,
	})
	slices.Reverse(commits)
	return commits, err
}

func newLine(commits []*history.Commit, copies []*copied) *line {
	l, bySource := &line{}, map[string][]*track{}
	for _, c := range copies {
		t := &track{copied: c, line: l, versions: []version{{}}}
		l.tracks, bySource[c.Source] = append(l.tracks, t), append(bySource[c.Source], t)
	}
	for _, step := range commits {
		concernsUs := false
		for _, change := range step.Changes {
			for _, t := range bySource[change.Path] {
				t.versions, concernsUs = append(t.versions, version{File: change.After, since: len(l.commits)}), true
			}
		}
		if concernsUs {
			l.commits = append(l.commits, step)
		}
	}
	return l
}

// sources returns the upstream paths whose history matters.
func (s *search) sources(copies []*copied) (paths []string) {
	if len(copies) > git.MaxPathspecs {
		return s.Side.Folders()
	}
	for _, c := range copies {
		paths = append(paths, c.Source)
	}
	return paths
}

func (l *line) end() int { return len(l.commits) - 1 }

// unrelated lists our files that have no original, on the line or at the tracked ref.
func (l *line) unrelated() (names []string) {
	for _, t := range l.tracks {
		if t.last() == 0 && !t.Upstream.Exists() {
			names = append(names, t.Name)
		}
	}
	return names
}

// at returns the index of the version that a commit of the line has.
func (t *track) at(commit int) int {
	return max(0, sort.Search(len(t.versions), func(i int) bool { return t.versions[i].since > commit })-1)
}

func (t *track) fitAt(i int) fit {
	found, _ := t.fitOf(t.versions[i].File)
	return found
}

func (t *track) isKnown(i int) bool {
	_, known := t.fitOf(t.versions[i].File)
	return known
}

// nearest returns the oldest of the known versions, up to the last one given, that fit best. It is 0 if none is related.
func (t *track) nearest(last int) (best int) {
	var bestFit fit
	for i := 1; i <= last; i++ {
		if found := t.fitAt(i); found.isNearerThan(bestFit) {
			best, bestFit = i, found
		}
	}
	return best
}

func (t *track) isRelated(i int) bool { return i <= t.last() && t.fitAt(i).likeness != unrelated }

// canAsk reports whether the copy is like the versions on both sides of the change that made one.
func (t *track) canAsk(i int) bool { return t.isRelated(i) && t.isRelated(i-1) }

// comesNearer reports whether the change that made a version brought it nearer to the copy.
func (t *track) comesNearer(i int) bool { return t.canAsk(i) && t.fitAt(i).isNearerThan(t.fitAt(i-1)) }

func (t *track) last() int { return len(t.versions) - 1 }

// bestFit returns the fit of the nearest version.
func (t *track) bestFit() fit { return t.fitAt(t.nearest(t.last())) }
