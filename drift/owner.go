package drift

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Maps may overlap, also those of different upstreams, but each path has one owner. All the maps that
// cover a path are ranked by what they have for it. If any has, or had, an upstream file there, only those
// compete. The innermost wins, and among maps at one place the higher rank. Two at one place that hold the
// path from different sources are an error.

// cover is a map that covers the path being visited.
type cover struct {
	*activeMap
	rank rank
}

// rank says how much speaks for a map as the owner of a path. The greater wins.
type rank int

const (
	onlyCovers  rank = iota
	hasRow           // The row names no file of upstream's.
	hadOriginal      // The row names one.
	holdsFile
)

// covers appends the maps that cover a path, innermost first. It also returns
// one of our own that holds the path, and would cover it but for only_existing.
func (c *comparison) covers(found []cover, name string, row *baseline.Row) (covers []cover, leftOutBy *activeMap) {
	if c.Scope.isReserved(name) {
		return found, nil
	}
	for m := range c.placed.around(name) {
		if !m.matches(name) {
			continue
		}
		listed, holds := rankOf(row), m.upstream.here && !m.isFollowedLink(name, m.upstream.File)
		if m.scope != c.Scope {
			listed = c.Rivals[m.scope.Name].rankAt(name)
		} else if !holds && c.Scope.patches.Touches(name) {
			listed = max(listed, hasRow) // A patch makes it.
		}
		switch {
		case !holds && listed == onlyCovers && m.excludesOurName(name):
			// It is a file of our own, and out of scope.
		case m.OnlyExisting && listed == onlyCovers && !c.holdsAt(name, m):
			if holds && m.scope == c.Scope {
				leftOutBy = m
			}
		case holds:
			found = append(found, cover{m, holdsFile})
		default:
			found = append(found, cover{m, listed})
		}
	}
	return found, leftOutBy
}

// holdsAt reports whether we have a file at the path being visited, or the files of a map's submodule there.
func (c *comparison) holdsAt(name string, m *activeMap) bool {
	return c.downstream.here || (m.upstream.here && c.IsFilled(name, m.upstream.File))
}

func rankOf(row *baseline.Row) rank {
	switch {
	case row == nil:
		return onlyCovers
	case row.Upstream.Exists(), row.Deferral.Base.Exists():
		return hadOriginal
	}
	return hasRow
}

func (r Rival) rankAt(name string) rank {
	if r.Baseline == nil {
		return onlyCovers
	}
	row, listed := r.Baseline.Row(name)
	if !listed {
		return onlyCovers
	}
	return rankOf(&row)
}

// HasRivalOriginal reports whether the row of another upstream names an original for one of our paths.
func (in *Input) HasRivalOriginal(name string) bool {
	for _, rival := range in.Rivals {
		if rival.rankAt(name) == hadOriginal {
			return true
		}
	}
	return false
}

// ownerAmong follows the manual's "Who owns a file". It returns the zero cover if no map covers the path.
func ownerAmong(covers []cover, name string) (owner cover, err error) {
	if len(covers) == 1 {
		return covers[0], nil
	}
	// An upstream's maps share their rows, so a row speaks for none of them where another holds the file.
	hasOriginal := func(c cover) bool {
		holdsInstead := func(other cover) bool { return other.scope == c.scope && other.rank == holdsFile }
		return c.rank == holdsFile || (c.rank == hadOriginal && !slices.ContainsFunc(covers, holdsInstead))
	}
	needsOriginal := slices.ContainsFunc(covers, hasOriginal)
	for _, other := range covers {
		switch {
		case needsOriginal && !hasOriginal(other):
		case owner.activeMap == nil:
			owner = other
		case other.To != owner.To:
			// The innermost wins.
		case owner.link != nil && owner.rank == holdsFile:
			// The link stands in for the file of the map that has it.
		case other.rank == holdsFile && owner.rank == holdsFile && !other.sameSource(owner.compiledMap):
			return cover{}, other.place.Errorf("%s has two owners: %s and %s both hold it; exclude it from one", quote.Path(name), owner.compiledMap, other.compiledMap)
		case other.rank > owner.rank:
			owner = other
		}
	}
	return owner, nil
}

// Admits reports whether a file that upstream adds at source comes into scope at a downstream
// path that is vacant, whatever the other maps hold. See also [Input.Admits].
func (s *Scope) Admits(path, source string) bool {
	var innermost *compiledMap
	for m := range s.index.all.around(path) {
		if m.OnlyExisting || !m.matches(path) {
			continue
		}
		innermost = cmp.Or(innermost, m)
		if name, takes := m.placeOf(source); takes && name == path && m.To == innermost.To && m.scope == s {
			return true
		}
	}
	return false
}

// Admits is [Scope.Admits], but also for a path below a map further in that has no original for it.
func (in *Input) Admits(path, source string) bool {
	var taken *compiledMap
	for m := range in.Scope.index.all.around(path) {
		if !m.matches(path) {
			continue
		}
		if taken != nil && taken.To != m.To {
			return false
		}
		if name, takes := m.placeOf(source); takes && name == path && m.scope == in.Scope && !m.OnlyExisting {
			return true
		}
		if in.hasOriginal(m, path) {
			taken = m
		}
	}
	return false
}

// hasOriginal reports whether a map that matches a path has, or had, an upstream file for it.
func (in *Input) hasOriginal(m *compiledMap, path string) bool {
	if m.generator != nil {
		return true
	}
	rival := in.Rivals[m.scope.Name]
	if m.scope == in.Scope {
		rival = Rival{Upstream: in.Upstream}
	}
	original, err := rival.Upstream.File(m.source(path))
	return (err == nil && original.Exists()) || rival.rankAt(path) == hadOriginal
}

// SourcesOf returns the upstream paths that the scope's maps would put at a downstream path, innermost first.
func (s *Scope) SourcesOf(path string) (sources []string) {
	for m := range s.index.own.around(path) {
		if m.generator == nil && m.matches(path) && !slices.Contains(sources, m.source(path)) {
			sources = append(sources, m.source(path))
		}
	}
	return sources
}
