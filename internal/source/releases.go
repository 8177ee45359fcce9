package source

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/version"
)

// Release is a version that upstream has published. The zero Release is none.
type Release struct {
	Version string // With dots, and without the tag's other words: 2.8.1 for R_2_8_1.
	Tag     string
	Commit  history.Commit // The tag's, with its date. An archive has none.
}

// IsLowerThan reports whether both releases exist, and the other has the higher version.
func (r Release) IsLowerThan(other Release) bool {
	ours, isVersion := version.Parse(r.Version)
	theirs, isToo := version.Parse(other.Version)
	return isVersion && isToo && ours.Compare(theirs) < 0
}

// Releases says which release a commit is, for one scope. It reads nothing until it is asked.
//
// Tags are grouped into families by their pattern, and only those near a commit's date are read (dating.go).
// Its methods return no errors: a commit that cannot be read is no release. It is safe for concurrent use.
type Releases struct {
	source  Source
	scope   *drift.Scope
	inScope func(path string) bool

	families func() []family
	mutex    sync.Mutex
	dated    map[string]history.Commit // By tag. One that cannot be read has the zero Commit.
	known    map[object.ID]Release
}

// NewReleases returns the releases of a scope's upstream. InScope tells whether an upstream file concerns our copies.
func NewReleases(source Source, scope *drift.Scope, inScope func(path string) bool) *Releases {
	r := &Releases{source: source, scope: scope, inScope: inScope, dated: map[string]history.Commit{}, known: map[object.ID]Release{}}
	r.families = sync.OnceValue(r.readFamilies)
	return r
}

// readFamilies returns the tags that the config's patterns read, or else the likeliest families first.
func (r *Releases) readFamilies() (families []family) {
	const mostFamilies = 6
	if r.source.NeedCommits() != nil {
		return nil
	}
	tags, _ := r.source.Tags()
	for _, pattern := range r.scope.TagPattern {
		if own := (version.Series{Range: "*", Patterns: []string{pattern}}).InRange(tags); len(own) > 0 {
			families = append(families, family{pattern: pattern, tags: own})
		}
	}
	if len(r.scope.TagPattern) > 0 {
		return families
	}
	// Most copies have a licence from the root too, so the deepest map says which module they are.
	folder := slices.MaxFunc(append(r.scope.Originals(), ""), func(a, b string) int { return len(a) - len(b) })
	families = familiesOfModule(folder, familiesIn(tags, "*"))
	return families[:min(len(families), mostFamilies)]
}

func (r *Releases) release(f family, tag string) Release {
	return Release{version.Dotted(version.Series{Patterns: []string{f.pattern}}.Text(tag)), tag, r.dated[tag]}
}

// Of returns the release whose files in scope are those of a commit. If there are
// several, it is the one that has the tag on that commit, or else the first after it.
func (r *Releases) Of(id object.ID) Release {
	if archive := r.source.Release(id); archive.Version != "" {
		return Release{Version: archive.Version, Tag: archive.Tag}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	found, isKnown := r.known[id]
	if isKnown || id.IsZero() {
		return found
	}
	commit, near := r.near(id)
	for _, other := range near {
		if same, _ := HaveSameFiles(r.scope, commit.Snapshot, other.Commit.Snapshot, r.inScope); same {
			found = other
			break
		}
	}
	r.known[id] = found
	return found
}

// Containing returns the first release that has a commit in its history.
func (r *Releases) Containing(id object.ID) Release {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	commit, near := r.near(id)
	for _, other := range near {
		if !other.Commit.Date.Before(commit.Date) && precedes(r.source, commit, other.Commit) {
			return other
		}
	}
	return Release{}
}

// Near returns the releases from around a commit's date, on any branch.
func (r *Releases) Near(id object.ID) []Release {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	_, near := r.near(id)
	return near
}

// HaveSameFiles reports whether two versions of an upstream agree in those files of a scope that count.
func HaveSameFiles(scope *drift.Scope, a, b object.Snapshot, counts func(path string) bool) (bool, error) {
	paths, err := object.Changed(a, b, object.NewPlaces(scope.Originals()).Overlap)
	return err == nil && !slices.ContainsFunc(paths, counts), err
}

// near returns a commit with its date, and the releases around it: its own, then some later ones, then some earlier ones.
// Those whose tags name the copied package come before all others.
func (r *Releases) near(id object.ID) (commit history.Commit, near []Release) {
	const mostLater, mostEarlier = 16, 6
	if len(r.families()) == 0 {
		return commit, nil
	}
	commit, err := r.source.Commit(id)
	if err != nil {
		return commit, nil
	}
	listed, err := r.source.Log(history.Query{From: []object.ID{id}, Walk: history.NoWalk})
	if err != nil || len(listed) == 0 {
		return commit, nil
	}
	commit.Date = listed[0].Date
	var own, later, earlier []Release
	for _, f := range r.families() {
		r.dateAround(f, commit.Date)
		var tagged []Release
		for _, tag := range f.tags {
			switch other := r.dated[tag]; {
			case other.ID.IsZero():
			case other.ID == id:
				tagged = append(tagged, r.release(f, tag))
			case r.byAge(other, commit) < 0:
				earlier = append(earlier, r.release(f, tag))
			default:
				later = append(later, r.release(f, tag))
			}
		}
		// Of v1, v1.2 and v1.2.3 on one commit, the last says most.
		slices.Reverse(tagged)
		slices.SortStableFunc(tagged, func(a, b Release) int { return strings.Count(b.Version, ".") - strings.Count(a.Version, ".") })
		own = append(own, tagged...)
	}
	slices.SortStableFunc(later, func(a, b Release) int { return r.byAge(a.Commit, b.Commit) })
	slices.Reverse(earlier)
	slices.SortStableFunc(earlier, func(a, b Release) int { return r.byAge(b.Commit, a.Commit) })
	near = slices.Concat(own, later[:min(len(later), mostLater)], earlier[:min(len(earlier), mostEarlier)])
	if first := r.families()[0]; first.namesCopy {
		near = movedAhead(near, func(release Release) bool { return slices.Contains(first.tags, release.Tag) })
	}
	return commit, near
}

// byAge orders commits by their dates, and those of one second by their ancestry.
func (r *Releases) byAge(a, b history.Commit) int {
	const mostTags = 32 // Each question about ancestry starts a process.
	switch {
	case !a.Date.Equal(b.Date), a.ID == b.ID, len(r.dated) > mostTags:
		return a.Date.Compare(b.Date)
	case precedes(r.source, a, b):
		return -1
	case precedes(r.source, b, a):
		return 1
	}
	return 0
}

// Line is the releases that follow from one: a value for tags and one for tag_pattern, and the newest that they give.
type Line struct {
	Range    string
	Patterns []string // None where plain semver reads the tags.
	Newest   Release
}

// LineFrom returns the releases from a commit's own on, or else from the one nearest to it. It is the zero Line if there are none.
func (r *Releases) LineFrom(id object.ID) (line Line) {
	start := r.Of(id)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if start.Tag == "" {
		_, near := r.near(id)
		if len(near) == 0 {
			return line
		}
		start = near[0]
	}
	families := r.families()
	first := slices.IndexFunc(families, func(f family) bool { return slices.Contains(f.tags, start.Tag) })
	if first < 0 {
		return line
	}
	line.Range = ">=" + version.Floor(start.Version)
	own := families[first]
	if stray := r.firstStray(own, start); stray.Tag != "" {
		line.Range += ", <" + version.Floor(stray.Version)
		own.tags = own.tags[:slices.Index(own.tags, stray.Tag)]
	}
	for _, f := range families {
		r.date(f.tags[0], f.highest())
	}
	r.date(own.highest())
	chosen := []family{own}
	for {
		// A family that ran beside ours, as when a project tags each release twice, may be the only one that goes on.
		last := chosen[len(chosen)-1]
		next := slices.IndexFunc(families, func(f family) bool {
			return f.pattern != own.pattern && (f.succeeds(last, r.source, r.dated) || r.outlives(f, last))
		})
		if next < 0 {
			line.Newest = r.release(last, last.highest())
			break
		}
		chosen = append(chosen, families[next])
	}
	line.Patterns = neededPatterns(chosen, "*")
	return line
}

// outlives reports whether a family has the last release of another under its own name, and then higher ones.
func (r *Releases) outlives(f, other family) bool {
	last := r.release(other, other.highest())
	i := slices.IndexFunc(f.tags, func(tag string) bool { return r.release(f, tag).Version == last.Version })
	if i < 0 || !last.IsLowerThan(r.release(f, f.highest())) {
		return false
	}
	r.date(f.tags[i])
	return r.dated[f.tags[i]].ID == last.Commit.ID
}

// firstStray finds the tags at the top of a family that belong to an earlier way of counting, as v2011.1 does before v1.0.
// They have another first number, and are in the history of our release.
func (r *Releases) firstStray(f family, start Release) (stray Release) {
	major := func(text string) string {
		number, _, _ := strings.Cut(text, ".")
		return number
	}
	for _, tag := range slices.Backward(f.tags) {
		if major(r.release(f, tag).Version) == major(start.Version) {
			break
		}
		r.date(tag)
		commit := r.dated[tag]
		if commit.Date.After(start.Commit.Date) || commit.ID == start.Commit.ID || !precedes(r.source, commit, start.Commit) {
			break
		}
		stray = r.release(f, tag)
	}
	return stray
}

// Newest returns the release that the config follows, given the commit and the name that [Tracked] returned.
// If the config follows a branch, it is the newest release from the pin on.
func (r *Releases) Newest(pin, followed object.ID, name string) Release {
	if r.scope.Tags == "" && r.source.NeedCommits() == nil {
		return r.LineFrom(cmp.Or(pin, followed)).Newest
	}
	if archive := r.source.Release(followed); archive.Version != "" || r.scope.Tags == "" {
		return Release{Version: archive.Version, Tag: archive.Tag}
	}
	return Release{Version: versionOfTag(seriesOf(r.scope), name), Tag: name}
}

// Know says that a commit is a tag of the series that the config follows, which spares the search. It may be a pre-release.
func (r *Releases) Know(commit history.Commit, tag string) {
	if r.scope.Tags == "" || r.source.NeedCommits() != nil {
		return
	}
	if release := r.Newest(commit.ID, commit.ID, tag); release.Version != "" {
		release.Commit = commit
		r.known[commit.ID] = release
	}
}
