// Package pairing finds out, from content, which of our files are copies of which of upstream's,
// and words that as the maps of a config. It touches no disk, network or clock.
//
// Start with [Matcher.Search], which pairs our files with the best of several versions of upstream.
// [Match.Maps] then turns the pairs into folders, globs and rename patterns.
//
// A copy that is taken for our own file gets no fixes, while our own file that is taken for a copy
// only gets a row that a person must look at. So doubt makes a pair.
package pairing

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Tree is some files of a snapshot, by their paths.
type Tree struct {
	object.Snapshot
	Files map[string]object.File
}

// List returns the files at and below a path.
func List(snapshot object.Snapshot, at string) (Tree, error) {
	tree := Tree{snapshot, map[string]object.File{}}
	walker := object.Walk(snapshot, at, at, nil)
	for walker.Next() {
		tree.Files[string(walker.Path)] = walker.File
	}
	return tree, walker.Err()
}

// Paths returns the files' paths, in order.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t.Files)) }

// Pair is a copy and its original.
type Pair struct {
	Ours, Theirs string
	Likeness     float64 // The share of their lines that agree, from 0 to 1.
	ByPlace      bool    // Only its neighbours show that it is a copy.
}

// Matcher pairs our files with versions of upstream. It reads each blob once.
type Matcher struct {
	ours  Tree
	place string
	texts map[textKey]*text
}

// NewMatcher takes our files, and the folder that holds them all. No map will lead out of that.
func NewMatcher(ours Tree, place string) *Matcher {
	return &Matcher{ours: ours, place: place, texts: map[textKey]*text{}}
}

// Match is how our files stand to one version of upstream.
type Match struct {
	Pairs map[string]Pair // By our path.
	// Tie names two upstream folders that fit most of the copies equally well, if there are such.
	Tie []string
	// Amalgamations holds the upstream files that a file of ours strings together, by our path.
	Amalgamations map[string][]string

	*Matcher
	theirs Tree
}

// Search pairs our files with the version of upstream that explains most of them. There must be at least one version.
//
// Reading is what costs. So each version is first compared only where names or blobs agree, and just the
// best one is searched for renamed files. If no name agrees anywhere, a few versions are searched for them.
func (m *Matcher) Search(versions []object.Snapshot) (*Match, error) {
	return m.search(versions, 1)
}

// Survey is Search for a whole repository, in which the copy is yet to be found. It takes the first version that explains
// a fair part of what the best does, so give the newest first: an old one may have bundled libraries that we hold too.
func (m *Matcher) Survey(versions []object.Snapshot) (*Match, error) {
	const fairPart = 0.25
	return m.search(versions, fairPart)
}

func (m *Matcher) search(versions []object.Snapshot, enough float64) (*Match, error) {
	const mostSearched = 4
	matches := make([]*Match, len(versions))
	for i, version := range versions {
		theirs, err := List(version, "")
		if err != nil {
			return nil, err
		}
		matches[i] = m.newMatch(theirs)
	}
	if err := m.pairByName(matches...); err != nil {
		return nil, err
	}
	byScore := func(a, b *Match) int { return cmp.Compare(a.score(), b.score()) }
	if best := slices.MaxFunc(matches, byScore); best.HasCopy() {
		first := matches[slices.IndexFunc(matches, func(match *Match) bool { return match.score() >= enough*best.score() && match.HasCopy() })]
		return first, first.complete()
	}
	matches = Spread(matches, mostSearched)
	for _, match := range matches {
		if err := match.complete(); err != nil {
			return nil, err
		}
	}
	return slices.MaxFunc(matches, byScore), nil
}

// With pairs our files with some of upstream's.
func (m *Matcher) With(theirs Tree) (*Match, error) {
	match, err := m.ByName(theirs)
	if err != nil {
		return nil, err
	}
	return match, match.complete()
}

// ByName is the cheap part of With: it finds the copies that have their original's blob, or its name but for the extension.
func (m *Matcher) ByName(theirs Tree) (*Match, error) {
	match := m.newMatch(theirs)
	return match, m.pairByName(match)
}

func (m *Matcher) newMatch(theirs Tree) *Match {
	theirs.Store = object.Either(theirs.Store, m.ours.Store) // What we hold too need not be fetched.
	return &Match{Matcher: m, theirs: theirs, Pairs: map[string]Pair{}, Amalgamations: map[string][]string{}}
}

// Spread returns at most so many items, evenly spread from the first to the last.
func Spread[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	some := make([]T, most)
	for i := range some {
		some[i] = items[i*(len(items)-1)/(most-1)]
	}
	return some
}

// IsWith reports whether a snapshot is the version of upstream that was matched.
func (m *Match) IsWith(version object.Snapshot) bool { return m.theirs.Root == version.Root }

// LacksOriginals reports whether most of the originals are not at their paths in another version.
func (m *Match) LacksOriginals(version object.Snapshot) bool {
	pairs := m.substance()
	all := len(pairs)
	pairs = slices.DeleteFunc(pairs, func(pair Pair) bool {
		file, _ := version.File(pair.Theirs) // Its trees have just been listed.
		return file.Exists()
	})
	return 2*len(pairs) > all
}

// Within returns a matcher for our files in one folder.
func (m *Matcher) Within(place string) *Matcher {
	ours := Tree{m.ours.Snapshot, maps.Clone(m.ours.Files)}
	maps.DeleteFunc(ours.Files, func(name string, _ object.File) bool { return !object.Within(name, place) })
	return &Matcher{ours, place, m.texts}
}

// AddLater pairs our unpaired code with the files that only a later version has, as if we had picked them from there.
func (m *Match) AddLater(version object.Snapshot) error {
	ours := Tree{m.ours.Snapshot, map[string]object.File{}}
	for _, name := range slices.DeleteFunc(m.Unpaired(), func(name string) bool { return !IsCode(name) }) {
		ours.Files[name] = m.ours.Files[name]
	}
	if len(ours.Files) == 0 {
		return nil
	}
	added, err := List(version, "")
	if err != nil {
		return err
	}
	folders := map[string]bool{}
	for _, pair := range m.Pairs {
		markFolders(folders, pair.Theirs)
	}
	taken := m.originals()
	maps.DeleteFunc(added.Files, func(name string, _ object.File) bool {
		return m.theirs.Files[name].Exists() || taken[name] || !folders[object.Parent(name)]
	})
	later, err := (&Matcher{ours, m.place, m.texts}).ByName(added)
	maps.Copy(m.Pairs, later.Pairs)
	return err
}

// score says how much of our files a version explains. One that has them only aside, where they may be frozen, explains less.
func (m *Match) score() (sum float64) {
	for _, pair := range m.sorted() {
		switch {
		case isChore(pair.Ours):
		case isAside(pair.Theirs):
			sum += 1 + pair.Likeness/2
		default:
			sum += 1 + pair.Likeness
		}
		// Of two versions that fit equally, ours is the one from before upstream renamed a file.
		if path.Base(pair.Ours) == path.Base(pair.Theirs) {
			sum += 1e-6
		}
	}
	return sum + float64(len(m.Amalgamations))/2 + float64(len(m.Pairs))/1000
}

// sorted returns the pairs in the order of our paths.
func (m *Match) sorted() []Pair {
	return slices.SortedFunc(maps.Values(m.Pairs), func(a, b Pair) int { return strings.Compare(a.Ours, b.Ours) })
}

// Unpaired returns our files that have no original, in order.
func (m *Match) Unpaired() []string {
	return slices.DeleteFunc(m.ours.Paths(), func(name string) bool {
		for ; name != ""; name = object.Parent(name) {
			if _, isPaired := m.Pairs[name]; isPaired {
				return true
			}
		}
		return false
	})
}

// Orphans counts our files of code that have no original, or one that may be frozen.
func (m *Match) Orphans() int {
	orphans := m.Unpaired()
	for name, pair := range m.Pairs {
		if m.mayBeFrozen(pair) {
			orphans = append(orphans, name)
		}
	}
	return len(slices.DeleteFunc(orphans, func(name string) bool { return !IsCode(name) }))
}

// LeftOutCode returns upstream's own code of which we have no copy.
func (m *Match) LeftOutCode() Tree {
	left, taken := Tree{m.theirs.Snapshot, maps.Clone(m.theirs.Files)}, m.originals()
	maps.DeleteFunc(left.Files, func(name string, _ object.File) bool { return taken[name] || !IsCode(name) || isAside(name) })
	return left
}

// HasCopy reports whether the pairs are more than what unrelated projects share. Some code is enough, and licences and READMEs never are.
// Other files are enough where one side has no code, where they are most of ours, or where they are most of upstream's, as those of a template.
func (m *Match) HasCopy() bool {
	others, hasData := 0, false
	for name, pair := range m.Pairs {
		switch own := m.textOf(m.ours.blob(name)); {
		case m.Amalgamations[name] != nil, IsPaperwork(name):
		case IsCode(name) && (len(own.lines) >= fewestLines || own.isMinified) && !pair.ByPlace:
			return true
		default:
			others, hasData = others+1, hasData || !isBuildFile(name)
		}
	}
	if others == 0 || len(m.Amalgamations) > 0 {
		return false
	}
	theirs := slices.DeleteFunc(m.theirs.Paths(), IsPaperwork)
	bothHaveCode := slices.ContainsFunc(m.ours.Paths(), IsCode) && slices.ContainsFunc(theirs, IsCode)
	return !bothHaveCode || 2*others > len(theirs) || (hasData && m.isMostlyCopies(m.place))
}

// placement says that an upstream folder stands at one of ours.
type placement struct{ from, to string }

// placementOf returns the outermost folders below which a pair's files have the same path.
func (m *Matcher) placementOf(pair Pair) placement {
	p := placement{object.Parent(pair.Theirs), object.Parent(pair.Ours)}
	for p.to != m.place && p.from != "" && path.Base(p.from) == path.Base(p.to) {
		p = placement{object.Parent(p.from), object.Parent(p.to)}
	}
	return p
}

// group is the pairs that have one placement.
type group struct {
	placement
	pairs []Pair
}

// groups returns the groups of some pairs, the largest first.
func (m *Matcher) groups(pairs []Pair) (groups []group) {
	index := map[placement]int{}
	for _, pair := range pairs {
		p := m.placementOf(pair)
		if _, known := index[p]; !known {
			index[p], groups = len(groups), append(groups, group{placement: p})
		}
		groups[index[p]].pairs = append(groups[index[p]].pairs, pair)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return len(b.pairs) - len(a.pairs) })
	return groups
}

// substance returns the pairs that are no licences, notes or build files. Without any, it returns the build files.
func (m *Match) substance() []Pair {
	if pairs := slices.DeleteFunc(m.sorted(), func(p Pair) bool { return isChore(p.Ours) }); len(pairs) > 0 {
		return pairs
	}
	return slices.DeleteFunc(m.sorted(), func(p Pair) bool { return IsPaperwork(p.Ours) })
}

// Place returns the folder of ours that holds the copy. There must be one.
//
// A copy may be split, as over src and include. Code elsewhere is a part of it if that has its original's name, and is that original's only copy.
func (m *Match) Place() string {
	place, copies := m.mainPlace(), map[string]int{}
	for _, pair := range m.Pairs {
		copies[pair.Theirs]++
	}
	whole := place
	for _, pair := range m.sorted() {
		switch {
		case object.Within(pair.Ours, place), !IsCode(pair.Ours), pair.ByPlace:
		case copies[pair.Theirs] > 1, !keepsName(pair), isAside(pair.Theirs):
			return place
		default:
			for !object.Within(pair.Ours, whole) {
				whole = object.Parent(whole)
			}
		}
	}
	return whole
}

// mainPlace returns the folder of the largest group of pairs, or one further out whose other files
// are mostly copies too. What upstream itself has vendored counts only if nothing else does.
func (m *Match) mainPlace() string {
	pairs := slices.DeleteFunc(m.substance(), func(p Pair) bool { return isAside(p.Theirs) })
	if len(pairs) == 0 {
		pairs = m.substance()
	}
	largest := m.groups(pairs)[0]
	place, inner := largest.to, largest.narrowed().to
	isOutsideInner := func(p Pair) bool { return object.Within(p.Ours, place) && !object.Within(p.Ours, inner) }
	if !m.isMostlyCopies(place) || !slices.ContainsFunc(m.sorted(), isOutsideInner) {
		place = inner
	}
	for folder := place; folder != ""; {
		folder = object.Parent(folder)
		isAdded := func(name string) bool { return object.Within(name, folder) && !object.Within(name, place) }
		files := slices.DeleteFunc(m.ours.Paths(), func(name string) bool { return !isAdded(name) || isChore(name) })
		copies := slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return !isAdded(p.Ours) })
		if 2*len(copies) < len(files) {
			break
		}
		if slices.ContainsFunc(m.sorted(), func(p Pair) bool { return isAdded(p.Ours) }) {
			place = folder
		}
	}
	return place
}

// narrowed returns the innermost placement that holds all of a group's pairs.
func (g *group) narrowed() placement {
	common, _ := object.Below(object.Parent(g.pairs[0].Theirs), g.from)
	for _, pair := range g.pairs {
		for !object.Within(object.Parent(pair.Theirs), object.Join(g.from, common)) {
			common = object.Parent(common)
		}
	}
	return placement{object.Join(g.from, common), object.Join(g.to, common)}
}

// Presumed returns, for our unpaired code, the upstream paths at which the originals of its neighbours suggest one.
// This version has no file there, but an earlier or a later one may.
func (m *Match) Presumed() (presumed []Pair) {
	var places []placement
	for _, g := range m.groups(m.substance()) {
		if p := g.narrowed(); m.isMostlyCopies(p.to) {
			places = append(places, p)
		}
	}
	for _, name := range m.Unpaired() {
		i := slices.IndexFunc(places, func(p placement) bool { return object.Within(name, p.to) })
		if i < 0 || !IsCode(name) {
			continue
		}
		rest, _ := object.Below(name, places[i].to)
		source := object.Join(places[i].from, rest)
		if _, exists := m.theirs.Files[source]; !exists {
			presumed = append(presumed, Pair{Ours: name, Theirs: source, ByPlace: true})
		}
	}
	return presumed
}
