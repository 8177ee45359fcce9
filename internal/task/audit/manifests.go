package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/manifest"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
)

// Manifest is what upstream says of one of its packages.
type Manifest = manifest.Manifest

// isSample reports a directory whose manifests name no package that anybody publishes.
var isSample = pattern(`(^|/)(tests?|testdata|__tests__|(__)?fixtures(__)?|examples?|samples?|docs?|website|bench(es|marks?)?|fuzz|\.\w+)(/|$)`)

// Packages returns those that our copy of some upstream files is part of, the outermost first.
// They are the config's or else, for each file, the nearest above it in each ecosystem.
func Packages(scope *drift.Scope, upstream object.Snapshot, paths []drift.Path) ([]Manifest, error) {
	governing, err := governingManifests(scope, upstream, heldSources(paths))
	if err != nil || len(scope.Package) == 0 {
		return governing, err
	}
	configured := make([]Manifest, len(scope.Package))
	for i, text := range scope.Package {
		if configured[i].Package, err = osv.ParsePURL(text); err != nil {
			return nil, err
		}
		if same := slices.IndexFunc(governing, func(m Manifest) bool { return m.Is(configured[i].Package) }); same >= 0 {
			configured[i] = governing[same]
		}
	}
	return configured, nil
}

// Catalogued returns the packages of the well-known library at one of some addresses. They serve an upstream that has no manifest.
func Catalogued(paths []drift.Path, addresses ...string) (found []Manifest) {
	for _, address := range addresses {
		library, isKnown := catalogue.ByRepository(address)
		purls := library.Packages
		if isKnown && len(library.Files) == 0 {
			purls = packagesAmong(library.Repository, heldSources(paths))
		}
		for _, purl := range purls {
			if p, err := osv.ParsePURL(purl); err == nil && !slices.Contains(found, Manifest{Package: p}) {
				found = append(found, Manifest{Package: p})
			}
		}
	}
	return found
}

// packagesAmong is for a repository of several libraries. It takes those of which we hold a file, the outermost first.
func packagesAmong(repository string, sources []string) (purls []string) {
	libraries := only(catalogue.All(), func(l catalogue.Library) bool { return l.Repository == repository })
	slices.SortStableFunc(sources, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, source := range sources {
		for _, library := range libraries {
			if slices.ContainsFunc(library.Files, func(end string) bool { return strings.HasSuffix("/"+source, "/"+end) }) {
				purls = append(purls, library.Packages...)
			}
		}
	}
	return purls
}

func heldSources(paths []drift.Path) (sources []string) {
	for i := range paths {
		if p := &paths[i]; p.HasOriginal() && p.Downstream.Exists() {
			sources = append(sources, p.Source)
		}
	}
	return sortedSet(sources)
}

func governingManifests(scope *drift.Scope, upstream object.Snapshot, sources []string) (found []Manifest, err error) {
	dirs := map[string]bool{}
	for _, source := range sources {
		dirs[object.Parent(source)] = true
	}
	// Generated files have no originals of their own.
	for _, from := range scope.Originals() {
		dirs[from] = dirs[from] || len(sources) == 0
	}
	maps.DeleteFunc(dirs, func(_ string, counts bool) bool { return !counts })
	isMapped := func(dir string) bool {
		return slices.ContainsFunc(scope.Originals(), func(from string) bool { return object.Within(from, dir) })
	}
	read := map[string][]Manifest{}
	for _, start := range slices.Sorted(maps.Keys(dirs)) {
		var nearest []Manifest
		for dir, isPastRoot := start, false; !isPastRoot; dir, isPastRoot = object.Parent(dir), dir == "" {
			if _, isRead := read[dir]; !isRead && (isMapped(dir) || !isSample(dir)) {
				if read[dir], err = manifest.In(upstream, dir); err != nil {
					return nil, err
				}
			}
			for _, m := range read[dir] {
				if !manifest.HasEcosystem(nearest, m.Ecosystem) {
					nearest = append(nearest, m)
				}
			}
		}
		found = append(found, slices.DeleteFunc(nearest, func(m Manifest) bool { return slices.Contains(found, m) })...)
	}
	slices.SortStableFunc(found, func(a, b Manifest) int { return len(a.Dir) - len(b.Dir) })
	return found, nil
}

// allManifests returns every package of an upstream, ours or not.
func allManifests(upstream object.Snapshot) (found []Manifest, err error) {
	dirs := map[string]bool{}
	walker := object.Walk(upstream, "", "", func(dir string) bool { return !isSample(dir) })
	for walker.Next() {
		if manifest.Is(string(walker.Path)) {
			dirs[object.Parent(string(walker.Path))] = true
		}
	}
	for dir := range dirs {
		here, err := manifest.In(upstream, dir)
		if err != nil {
			return nil, err
		}
		found = append(found, here...)
	}
	return found, walker.Err()
}
