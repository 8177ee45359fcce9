package audit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/manifest"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/pairing"
)

// Manifest is what upstream says of one of its packages.
type Manifest = manifest.Manifest

// isSample reports a directory whose manifests name no package that anybody publishes.
var isSample = pattern(`(^|/)(tests?|testdata|__tests__|(__)?fixtures(__)?|examples?|samples?|docs?|website|bench(es|marks?)?|fuzz|\.\w+)(/|$)`)

// Identity is the packages that a copy is part of.
type Identity struct {
	Packages []Manifest // The outermost first.
	// IsWhole says that the config or upstream's manifests account for all of our code. Only then do they rule a record out.
	IsWhole bool
	// unnamed is the ecosystem of most of our code, if no manifest names that.
	unnamed string
	// isForeign says that no manifest is of the language of most of our code. Those that there are may be of tools or bindings.
	isForeign bool
	// renamed holds the names that upstream has since given to our packages.
	renamed []osv.Package
}

// identify returns the config's packages or else, for each file, the nearest above it in each ecosystem.
// Code that has none in one version of upstream is looked up in the next, and at last in the catalogue, by the addresses.
func identify(scope *drift.Scope, paths []drift.Path, addresses []string, versions ...object.Snapshot) (id Identity, err error) {
	sources := heldSources(paths)
	language := mainExtension(sources)
	for i, upstream := range versions {
		found, orphans, err := governingManifests(scope, upstream, sources, language)
		if err != nil {
			return id, err
		}
		for _, m := range found {
			if i > 0 {
				m.Version = "" // It is not that of our files.
			}
			if !slices.ContainsFunc(id.Packages, func(known Manifest) bool { return known.Is(m.Package) && known.Dir == m.Dir }) {
				id.Packages = append(id.Packages, m)
			}
		}
		if len(id.Packages) == 0 {
			continue
		}
		if len(orphans) == 0 {
			id.IsWhole = true
			break
		}
		sources = orphans
	}
	if len(scope.Package) > 0 {
		return configured(scope.Package, id.Packages)
	}
	if !id.IsWhole {
		isNew := func(m Manifest) bool {
			return !slices.ContainsFunc(id.Packages, func(known Manifest) bool { return known.Is(m.Package) })
		}
		id.Packages = append(only(catalogued(paths, addresses), isNew), id.Packages...)
		id.unnamed = ecosystemByExtension[language]
	}
	id.isForeign = ecosystemByExtension[language] == ""
	slices.SortStableFunc(id.Packages, func(a, b Manifest) int { return len(a.Dir) - len(b.Dir) })
	id.renamed, err = laterNames(id.Packages, versions[len(versions)-1])
	return id, err
}

// laterNames returns the other names that a later version of upstream has in the manifests of some packages.
func laterNames(packages []Manifest, later object.Snapshot) (names []osv.Package, err error) {
	for _, ours := range packages {
		there, err := manifest.In(later, ours.Dir)
		if err != nil {
			return nil, err
		}
		for _, m := range there {
			isKnown := slices.ContainsFunc(packages, func(known Manifest) bool { return known.Is(m.Package) })
			if m.Ecosystem == ours.Ecosystem && !m.IsPrivate && !isKnown {
				names = append(names, m.Package)
			}
		}
	}
	return names, nil
}

// rulesOut reports whether our code would be known by a package's name, if it were part of that.
func (id Identity) rulesOut(named osv.Package) bool {
	isNamedThere := func(m Manifest) bool { return m.Ecosystem == named.Ecosystem && !m.IsPrivate }
	return id.IsWhole && (!id.isForeign || named.Name == "" || slices.ContainsFunc(id.Packages, isNamedThere))
}

// Main returns the package that stands for the copy. One that is only nested in it, as a binding is, does not.
func (id Identity) Main() (Manifest, bool) {
	if len(id.Packages) == 0 || (!id.IsWhole && id.Packages[0].Dir != "") {
		return Manifest{}, false
	}
	return id.Packages[0], true
}

func configured(purls []string, governing []Manifest) (id Identity, err error) {
	id = Identity{Packages: make([]Manifest, len(purls)), IsWhole: true}
	for i, text := range purls {
		if id.Packages[i].Package, err = osv.ParsePURL(text); err != nil {
			return id, err
		}
		if same := slices.IndexFunc(governing, func(m Manifest) bool { return m.Is(id.Packages[i].Package) }); same >= 0 {
			id.Packages[i] = governing[same]
			id.Packages[i].IsPrivate = false
		}
	}
	return id, nil
}

var ecosystemByExtension = map[string]string{".go": osv.Go, ".py": osv.PyPI, ".rs": osv.Crates,
	".js": osv.NPM, ".mjs": osv.NPM, ".cjs": osv.NPM, ".jsx": osv.NPM, ".ts": osv.NPM, ".tsx": osv.NPM}

func isShipped(source string) bool {
	return pairing.IsCode(source) && !isDocumentOrTest(source) && !isSample(object.Parent(source))
}

func mainExtension(sources []string) (main string) {
	counts := map[string]int{}
	for _, source := range only(sources, isShipped) {
		extension := path.Ext(source)
		counts[extension]++
		if counts[extension] > counts[main] {
			main = extension
		}
	}
	return main
}

// catalogued returns the packages of the well-known library at one of some addresses.
func catalogued(paths []drift.Path, addresses []string) (found []Manifest) {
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

// governingManifests returns, for each source, the nearest manifest above it in each ecosystem. The orphans are the
// code that has none. Code in the main language needs one of that language's ecosystem. A private one is returned, and governs nothing.
func governingManifests(scope *drift.Scope, upstream object.Snapshot, sources []string, language string) (found []Manifest, orphans []string, err error) {
	dirs := map[string][]string{}
	for _, source := range sources {
		dirs[object.Parent(source)] = append(dirs[object.Parent(source)], source)
	}
	if len(sources) == 0 { // Generated files have no originals of their own.
		for _, from := range scope.Originals() {
			dirs[from] = nil
		}
	}
	isMapped := func(dir string) bool {
		return slices.ContainsFunc(scope.Originals(), func(from string) bool { return object.Within(from, dir) })
	}
	read := map[string][]Manifest{}
	for _, start := range slices.Sorted(maps.Keys(dirs)) {
		var nearest []Manifest
		for dir, isPastRoot := start, false; !isPastRoot; dir, isPastRoot = object.Parent(dir), dir == "" {
			if _, isRead := read[dir]; !isRead && (isMapped(dir) || !isSample(dir)) {
				if read[dir], err = manifest.In(upstream, dir); err != nil {
					return nil, nil, err
				}
			}
			for _, m := range read[dir] {
				switch {
				case manifest.HasEcosystem(nearest, m.Ecosystem):
				case m.IsPrivate:
					found = append(found, m)
				default:
					nearest = append(nearest, m)
				}
			}
		}
		for _, source := range only(dirs[start], isShipped) {
			ecosystem := ecosystemByExtension[language]
			lacksOwnEcosystem := ecosystem != "" && path.Ext(source) == language && !manifest.HasEcosystem(nearest, ecosystem)
			if len(nearest) == 0 || lacksOwnEcosystem {
				orphans = append(orphans, source)
			}
		}
		found = append(found, nearest...)
	}
	return found, orphans, nil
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
