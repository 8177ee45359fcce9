package drift

import (
	"cmp"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Scope is one upstream's part of the config, ready for use: which downstream
// paths it governs, and what they should hold. Only [ParseConfig] makes one
// that can be compared.
type Scope struct {
	Upstream

	ownMaps  []*compiledMap
	allMaps  []*compiledMap  // Its own and those that can take a path from them, innermost first.
	links    map[string]bool // The places of the maps that follow a symlink.
	index    mapIndex
	reserved []string // The config and the baselines, in order. The scopes share it.
	frozen   glob.Set
	place    tomlfile.Place
	archive  string // As the config has it.

	steps         []step
	hasPatchSteps bool
	stepPaths     glob.Table // The positions in steps, by their paths.

	derivations map[string]Derivation // Of the paths that are not just copied.
	coverage    coverage
	allCoverage *coverage     // The first upstream's, which holds for every upstream's files.
	patches     *patch.Series // Nil until WithPatches.
	patchFiles  map[string]bool
	guessed     []*patch.File // The patches whose paths may mean other files.
}

func compile(upstream *Upstream, at tomlfile.Place, read func(string) ([]byte, error)) (*Scope, error) {
	scope := &Scope{Upstream: *upstream, place: at, archive: upstream.Archive, derivations: map[string]Derivation{}}
	if err := addGlobs(&scope.frozen, scope.Frozen, at, "frozen"); err != nil {
		return nil, err
	}
	for i := range scope.Maps {
		m := &compiledMap{Map: &scope.Maps[i], scope: scope, place: at.Item("map", i)}
		if err := m.compile(read); err != nil {
			return nil, err
		}
		scope.ownMaps = append(scope.ownMaps, m)
	}
	for i, transform := range scope.Transforms {
		compiled, err := transform.compile(at.Item("transform", i))
		if err != nil {
			return nil, err
		}
		scope.addStep(compiled)
	}
	for i := range scope.Generators {
		if err := scope.Generators[i].compile(scope, at.Item("generate", i)); err != nil {
			return nil, err
		}
	}
	for i := range scope.Formatters {
		if err := scope.Formatters[i].compile(at.Item("format", i)); err != nil {
			return nil, err
		}
	}
	return scope, nil
}

// clone returns a scope that can be compared in place of s, and changed without changing s.
func (s *Scope) clone() *Scope {
	next := *s
	next.ownMaps, next.allMaps = slices.Clone(s.ownMaps), slices.Clone(s.allMaps)
	copies := map[*compiledMap]*compiledMap{}
	for i, m := range s.ownMaps {
		copies[m] = new(*m)
		copies[m].scope, next.ownMaps[i] = &next, copies[m]
	}
	for i, m := range s.allMaps {
		next.allMaps[i] = cmp.Or(copies[m], m)
	}
	next.indexMaps()
	return &next
}

// isReserved reports whether a path is the config, a baseline or a patch, which are never in scope.
func (s *Scope) isReserved(path string) bool {
	_, found := slices.BinarySearch(s.reserved, path)
	return found || s.patchFiles[path]
}

// ErrNoScope marks an input whose scope is missing, or was not made by [ParseConfig].
var ErrNoScope = errors.New("the input needs a scope that drift.ParseConfig returned")

// isCompiled is false for a nil or a literal scope, and for a struct copy of one, whose maps still point to the first.
func (s *Scope) isCompiled() bool { return s != nil && len(s.ownMaps) > 0 && s.ownMaps[0].scope == s }

// linkScopes tells each scope of the others, because a file's owner is decided across all upstreams.
func linkScopes(scopes []*Scope) {
	reserved := []string{ConfigFile}
	var all []*compiledMap
	var placed places[*compiledMap]
	for _, scope := range scopes {
		reserved = append(reserved, scope.Baseline)
		all = append(all, scope.ownMaps...)
		for _, m := range scope.ownMaps {
			placed.add(m.To, m)
		}
	}
	slices.Sort(reserved)
	sortInnermostFirst(all)
	// Two maps concern each other's scopes if one lies at or within the other.
	concerns := map[*compiledMap][]*Scope{}
	for _, inner := range all {
		for outer := range placed.around(inner.To) {
			concerns[inner] = append(concerns[inner], outer.scope)
			if outer.To != inner.To {
				concerns[outer] = append(concerns[outer], inner.scope)
			}
		}
	}
	for _, m := range all {
		for _, scope := range concerns[m] {
			if n := len(scope.allMaps); n == 0 || scope.allMaps[n-1] != m {
				scope.allMaps = append(scope.allMaps, m)
			}
		}
	}
	for _, scope := range scopes {
		scope.reserved = reserved
		scope.indexMaps()
	}
}

func sortInnermostFirst(maps []*compiledMap) {
	slices.SortStableFunc(maps, func(a, b *compiledMap) int { return len(b.To) - len(a.To) })
}

// UseBaseline names another downstream file as the baseline, which takes it out of the scope.
func (s *Scope) UseBaseline(path string) {
	s.Baseline, s.reserved = path, append(slices.Clone(s.reserved), path)
	slices.Sort(s.reserved)
}

// Rivals names the overlapping upstreams, which [Input.Rivals] must hold: those whose
// baselines can decide who owns one of this scope's paths, and among them those whose trees can too.
func (s *Scope) Rivals() (baselines, trees []string) {
	for _, m := range s.allMaps {
		if m.scope == s {
			continue
		}
		baselines = append(baselines, m.scope.Name)
		if s.needsTreeOf(m) {
			trees = append(trees, m.scope.Name)
		}
	}
	slices.Sort(baselines)
	slices.Sort(trees)
	return slices.Compact(baselines), slices.Compact(trees)
}

// needsTreeOf reports whether a map lies at or within one of the scope's own, and can take a file from it by holding it.
// A map further out takes one only by a row.
func (s *Scope) needsTreeOf(m *compiledMap) bool {
	return s.hasMap(m.To, func(own *compiledMap) bool { return own.To == m.To || own.matches(m.To) || own.reaches(m.To) })
}

// Matches reports whether one of this upstream's maps fits a downstream path.
// Another upstream may still own it, and only_existing may leave it out.
func (s *Scope) Matches(path string) bool {
	return s.hasMap(path, func(m *compiledMap) bool { return m.matches(path) })
}

// ConfiguredArchive returns the config's archive, also if a flag has put another location in its place.
func (s *Scope) ConfiguredArchive() string { return s.archive }

// IsFrozen reports whether a sync must not write a downstream path.
func (s *Scope) IsFrozen(path string) bool { return s.frozen.Covers(path) }

func (s *Scope) reaches(folder string) bool {
	return s.index.ways[folder] || s.hasMap(folder, func(m *compiledMap) bool { return m.reaches(folder) })
}

// Copies returns the downstream folders and files in which the upstream's copies lie.
func (s *Scope) Copies() (places []string) {
	for _, m := range s.ownMaps {
		places = append(places, m.To)
	}
	return places
}

// OwnOriginals returns those of the [Scope.Originals] that are in the downstream itself.
func (s *Scope) OwnOriginals() []string {
	if !s.SameRepository {
		return nil
	}
	return s.Originals()
}

// IsOwnOriginal reports whether one of our copies comes from a path of the downstream itself.
func (s *Scope) IsOwnOriginal(path string) bool {
	return s.SameRepository && len(s.Places(path))+len(s.OutputsOf(path)) > 0
}

// Originals returns the upstream folders and files from which the copies come.
func (s *Scope) Originals() (places []string) {
	for _, m := range s.ownMaps {
		if m.generator == nil {
			places = append(places, m.From)
		}
	}
	for _, generator := range s.Generators {
		for _, pattern := range generator.Inputs {
			places = append(places, glob.Root(pattern))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(places)))
}
