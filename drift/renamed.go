package drift

import (
	"fmt"
	"path"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// placeOf returns where the map puts an upstream path, if its globs take it.
func (m *compiledMap) placeOf(source string) (name string, takes bool) {
	rest, below := object.Below(source, m.From)
	switch {
	case !below, m.generator != nil:
		return "", false
	case rest == "":
		return m.To, m.takes(path.Base(m.From))
	}
	return object.Join(m.To, m.renaming.Apply(rest)), m.takes(rest)
}

// takes applies the globs, which speak of upstream's names, to a path below from.
func (m *compiledMap) takes(rest string) bool {
	if m.link != nil {
		return m.link.isFile || m.link.within.takes(object.Join(m.link.rest, rest))
	}
	included := m.includesAll || m.include.Covers(rest)
	return included && !m.exclude.Covers(rest)
}

// takesRenamed reports whether a name below to is one that an upstream file could get, or else one that the globs take as it is.
func (m *compiledMap) takesRenamed(rest string) bool {
	origins, whole := m.renaming.Origins(rest)
	if len(origins) == 0 && whole {
		return m.takes(rest)
	}
	return !whole || slices.ContainsFunc(origins, m.takes)
}

// excludesOurName reports whether an exclude names a file of ours, although a rename could bring one of upstream's there.
func (m *compiledMap) excludesOurName(name string) bool {
	rest, _ := object.Below(name, m.To)
	return m.renaming != nil && m.exclude.Covers(rest)
}

// renamedTree returns a map's upstream files under their downstream names, and where each came from.
// A new name can sort anywhere, and the comparison needs them in order.
func (in *Input) renamedTree(m *compiledMap, upstream Snapshot) (tree Snapshot, sources map[string]string, err error) {
	var files []Edit
	sources = map[string]string{}
	walker := object.Walk(upstream, m.From, m.From, in.leadsToSources(m))
	for walker.Next() {
		source := string(walker.Path)
		name, takes := m.placeOf(source)
		switch {
		case !takes:
			continue
		case source == m.From:
			return tree, nil, m.place.Key("rename").Errorf("%s is one file, so to gives it its name; delete rename", quote.Path(source))
		case sources[name] != "":
			return tree, nil, m.collision(sources[name], source, name)
		}
		sources[name], files = source, append(files, Edit{Path: name, File: walker.File})
	}
	if err := walker.Err(); err != nil {
		return tree, nil, fmt.Errorf("reading upstream %q: %w", m.scope.Name, err)
	}
	for _, file := range files {
		for folder := object.Parent(file.Path); folder != ""; folder = object.Parent(folder) {
			if sources[folder] != "" {
				return tree, nil, m.collision(sources[folder], sources[file.Path], folder)
			}
		}
	}
	tree, err = Snapshot{Format: upstream.Format}.With(files...)
	return tree, sources, err
}

func (m *compiledMap) collision(first, second, name string) error {
	return m.place.Key("rename").Errorf("upstream's %s and %s both need the name %s; exclude one, or give it a name of its own in rename",
		quote.Path(first), quote.Path(second), quote.Path(name))
}

// leadsToSources returns the test for the upstream folders that can hold a file which the comparison wants.
func (in *Input) leadsToSources(m *compiledMap) func(folder string) bool {
	only, _ := object.Below(in.Only, m.To)
	origins, whole := m.renaming.Origins(only)
	return func(folder string) bool {
		rest, _ := object.Below(folder, m.From)
		if only != "" && whole && !slices.ContainsFunc(origins, func(origin string) bool { return object.Within(origin, rest) }) {
			return false
		}
		return m.mayTakeBelow(rest)
	}
}

// Places returns the downstream paths at which the maps put an upstream path.
// Another upstream may still own them, and only_existing may leave them out.
func (s *Scope) Places(source string) (names []string) {
	for _, m := range s.mapsFrom(source) {
		if name, takes := m.placeOf(source); takes && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
