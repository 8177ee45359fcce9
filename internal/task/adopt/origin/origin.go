// Package origin finds the upstream commit that a copy was taken from, and
// the files that are older than it. Start with [Find].
//
// A pin that is too late hides fixes, and one that is too early only lists
// changes that we have. So content decides, never dates, and of equally good commits the oldest is taken.
//
// If the downstream shares commits with upstream, their merge base is the origin (fork.go). Otherwise each of our
// files gets a track: the versions that its original has had on upstream's line of first parents (line.go).
// A search reads a few of those, and narrows in on the one nearest to our copy (read.go, fit.go). The files then
// vote for a commit (vote.go), which a commit on another branch can still beat (branches.go). Last, each file that
// does not fit the winner gets a base of its own (bases.go, moved.go).
package origin

import (
	"cmp"
	"fmt"
	"path"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Query says whose origin to find.
type Query struct {
	Side       *workspace.Side // At the tracked ref.
	Files      []drift.Path    // Ours that are in scope.
	Downstream *git.Repo
	Head       object.ID // The downstream's commit; zero if it has none.
	Pin        object.ID // If set, only the files that are older than this commit are sought.
	// Tagged, if set, is a release on another branch that has originals which the tracked ref mostly lacks.
	// It wins unless our files are further from it, though none may match.
	Tagged object.ID
	// Recorded holds, by our path, the base that a copy is known to have had.
	Recorded map[string]drift.File
}

// Method is what chose the commit.
type Method int

// The methods.
const (
	NoMatch   Method = iota // Upstream has had nothing like our files, so the tracked ref stands in.
	Given                   // The user named it.
	MergeBase               // The two repositories share it.
	Content
	OnlyVersion // The upstream has no history to search.
)

// Origin is the commit that a copy most likely came from, and how well it fits.
type Origin struct {
	history.Commit
	Method     Method
	SideBranch bool
	Shallow    bool              // Older commits may fit better, but are cut off.
	Ties       []*history.Commit // The next few newer commits that fit as well, oldest first.
	MoreTies   int

	// Of the files that both the commit and the downstream hold, some are Equal after
	// the transforms, and some are Alike: equal but for headers and trailing space.
	Shared, Equal, Alike int

	// Bases holds, by our path, the version that a copy is or was patched from, where the commit has another.
	Bases map[string]drift.File
	// Uncarried lists the upstream paths that were added by commits which those copies lack.
	Uncarried []string
	// Doubtful lists the patched files that may lack one of upstream's changes.
	Doubtful []string
	// Unrelated lists our files at whose place upstream has never had one.
	Unrelated []string
	// Compared lists the versions of an archive that were read for the copies which differ, oldest first.
	Compared []string

	search      *search
	onceHeldPin bool
	newer       map[string]drift.File // By our path, the version from after the pin that a patched copy stems from.
}

func newOrigin(id object.ID, method Method) *Origin {
	return &Origin{Commit: history.Commit{ID: id}, Method: method, Bases: map[string]drift.File{}, newer: map[string]drift.File{}}
}

const mostTies = 10

type search struct {
	Query
	history    history.History
	copies     []*copied
	byFileName map[string][]*copied // By the last part of our path.
	// onceHeldPin is set while a commit is assessed that the downstream's own first-parent line has.
	onceHeldPin bool
}

// Find looks through the history of the side's commit, or of the given pin.
func Find(query Query) (*Origin, error) {
	s := &search{Query: query, history: query.Side.Source, byFileName: map[string][]*copied{}}
	for _, p := range query.Files {
		c := &copied{Path: p, fits: map[drift.File]fit{}, answers: map[[2]drift.File]evidence.State{}}
		s.copies = append(s.copies, c)
		s.byFileName[path.Base(p.Name)] = append(s.byFileName[path.Base(p.Name)], c)
	}
	if query.Side.Source.NeedCommits() != nil {
		return s.atNamedVersion()
	}
	found, err := s.find()
	if err != nil {
		return nil, err
	}
	if err := s.keepRecorded(found); err != nil {
		return nil, err
	}
	found.Shallow = s.history.IsShallow()
	described, err := s.history.Log(history.Query{From: []object.ID{found.ID}, Walk: history.NoWalk})
	if err != nil {
		return nil, err
	}
	found.Commit, found.search = *described[0], s
	return found, nil
}

// atNamedVersion is Find for an upstream without commits, among which a pin could be sought.
func (s *search) atNamedVersion() (*Origin, error) {
	found, err := withoutHistory(s.Query)
	if err != nil {
		return nil, err
	}
	found.search = s
	if err := s.findInStandIns(found); err != nil {
		return nil, err
	}
	return found, s.keepRecorded(found)
}

// withoutHistory takes the version that the user or the config has named, and counts how well it fits.
func withoutHistory(query Query) (*Origin, error) {
	found := newOrigin(cmp.Or(query.Pin, query.Side.Commit), OnlyVersion)
	in, err := query.Side.At(found.ID)
	if err != nil {
		return nil, err
	}
	in.All, in.AllowEmpty = true, true
	result, err := drift.Compare(in)
	found.Shared, found.Equal = result.Counts.Same+result.Counts.Differs, result.Counts.Same
	for _, p := range result.Paths {
		if p.InScope() && !p.HasOriginal() && p.Downstream.Exists() {
			found.Shared--
		}
	}
	if err == nil && query.Pin.IsZero() && query.Side.Scope.Tags != "" && found.Equal < found.Shared {
		// Taking the newest on trust would pass every later fix off as an edit of ours.
		err = fmt.Errorf("our copy differs from the newest archive, %s, and archives have no history to search; name the version that it came from with --at", query.Side.Ref)
	}
	return found, err
}

func (s *search) find() (*Origin, error) {
	if !s.Pin.IsZero() {
		return s.at(s.Pin, Given)
	}
	if len(s.copies) == 0 {
		return s.at(s.Side.Commit, NoMatch)
	}
	base, err := s.mergeBase()
	if err != nil {
		return nil, err
	}
	if !base.IsZero() {
		return s.fromMergeBase(base)
	}
	l, err := s.locatedLine()
	if err != nil {
		return nil, err
	}
	if len(l.commits) == 0 {
		found := newOrigin(s.Side.Commit, NoMatch)
		found.Unrelated = l.unrelated()
		return found, nil
	}
	found, pin, err := s.bestOn(l)
	if err != nil {
		return nil, err
	}
	onBranch, err := s.releaseWithOurHeaders(l, pin, found)
	if err == nil && onBranch.IsZero() {
		onBranch, err = s.findOnOtherBranch(l, pin)
	}
	if err == nil && onBranch.IsZero() {
		onBranch, err = s.taggedUnlessFurther(l, pin)
	}
	if err != nil || onBranch.IsZero() {
		return found, err
	}
	return s.onSideBranch(onBranch)
}

// locatedLine returns the tracked ref's line, with the nearest version of each copy read.
func (s *search) locatedLine() (*line, error) {
	l, err := s.lineOf(s.Side.Commit, s.copies)
	if err != nil || len(l.commits) == 0 {
		return l, err
	}
	return l, s.locate(l)
}

// bestOn weighs the commits of a line, and returns the best with its index.
func (s *search) bestOn(l *line) (found *Origin, pin int, err error) {
	if err := s.readAround(l, l.likeliest()); err != nil {
		return nil, 0, err
	}
	possible, err := s.allPossibleBases(l)
	if err != nil {
		return nil, 0, err
	}
	best, err := s.fromRelease(l, l.bestCommits(possible))
	if err != nil {
		return nil, 0, err
	}
	found = newOrigin(l.commits[best[0]].ID, Content)
	if err := s.assess(l, best[0], found); err != nil {
		return nil, 0, err
	}
	if err := s.findReverted(l, best[0], possible, found); err != nil {
		return nil, 0, err
	}
	s.listTies(l, best[1:], found)
	return found, best[0], nil
}

func (s *search) onSideBranch(commit object.ID) (*Origin, error) {
	found, err := s.at(commit, Content)
	if err == nil {
		found.SideBranch = true
	}
	return found, err
}

// at assesses a commit that is already chosen. Only the files that differ from it need their history.
func (s *search) at(id object.ID, method Method) (*Origin, error) {
	differing, err := s.differingFrom(id)
	if err != nil {
		return nil, err
	}
	found := newOrigin(id, method)
	found.Equal = len(s.copies) - len(differing)
	found.Shared = found.Equal
	if len(differing) == 0 {
		return found, nil
	}
	l, err := s.lineOf(id, differing)
	if err != nil {
		return nil, err
	}
	return found, s.assess(l, l.end(), found)
}

func (s *search) differingFrom(id object.ID) (differing []*copied, err error) {
	in, err := s.Side.At(id)
	if err != nil {
		return nil, err
	}
	versions := make([]drift.File, len(s.copies))
	var readings []reading
	for i, c := range s.copies {
		if versions[i], err = in.Upstream.File(c.Source); err != nil {
			return nil, err
		}
		if _, known := c.fitOf(versions[i]); !known {
			readings = append(readings, reading{c, versions[i : i+1]})
		}
	}
	if err := s.read(readings); err != nil {
		return nil, err
	}
	for i, c := range s.copies {
		if found, _ := c.fitOf(versions[i]); found != equalFit(true) {
			differing = append(differing, c)
		}
	}
	return differing, nil
}

// assess notes how the files of a line stand to one of its commits.
func (s *search) assess(l *line, pin int, found *Origin) error {
	if err := s.findOlder(l, pin, found); err != nil {
		return err
	}
	found.Unrelated = l.unrelated()
	for _, t := range l.tracks {
		if t.versions[t.at(pin)].Exists() {
			found.Shared++
		}
		switch t.fitAt(t.at(pin)).likeness {
		case equal:
			found.Equal++
		case alike:
			found.Alike++
		case patched, unrelated:
		}
	}
	return nil
}

func (s *search) listTies(l *line, ties []int, found *Origin) {
	found.MoreTies = max(0, len(ties)-mostTies)
	for _, commit := range ties[:len(ties)-found.MoreTies] {
		found.Ties = append(found.Ties, l.commits[commit])
	}
}

// findInStandIns notes the copies that are older than the one version that was named. Earlier releases,
// or for originals in the same repository our own commits, stand in for upstream's history.
func (s *search) findInStandIns(found *Origin) error {
	differing, err := s.differingFrom(found.ID)
	if err != nil || len(differing) == 0 {
		return err
	}
	commits, err := s.firstParents(found.ID, s.sources(differing))
	if err != nil {
		return err
	}
	for _, commit := range commits {
		if commit.Release != "" {
			found.Compared = append(found.Compared, commit.Release)
		}
	}
	l := newLine(commits, differing)
	if len(commits) < 2 || len(l.commits) == 0 {
		return nil
	}
	l.hasFollowedMoves = true // A stand-in's move is not followed.
	if err := s.findOlder(l, l.end(), found); err != nil {
		return err
	}
	return s.forgetMovedOriginals(l, found)
}

// forgetMovedOriginals is for originals in our own repository that are gone. Where no commit had
// both the original and the copy, the file has just moved, and is ours.
func (s *search) forgetMovedOriginals(l *line, found *Origin) error {
	for _, t := range l.tracks {
		if !s.Side.Scope.SameRepository || t.Upstream.Exists() || !found.Bases[t.Name].Exists() {
			continue
		}
		before, err := s.Downstream.Commit(l.commits[t.versions[t.last()].since].FirstParent())
		if err != nil {
			return err
		}
		copied, err := before.File(t.Name)
		if err != nil {
			return err
		}
		if !copied.Exists() {
			delete(found.Bases, t.Name)
		}
	}
	return nil
}
