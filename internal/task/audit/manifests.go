package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
)

// Manifest is what upstream says of one of its packages.
type Manifest struct {
	osv.Package
	Dir     string // Where it lies in the upstream.
	Version string // "" unless the file states it.
}

// manifestKind is a file that names a package. Its parser returns no name for a file that it cannot read.
type manifestKind struct {
	file, ecosystem string
	parse           func(content []byte) (name, version string)
}

// manifestKinds has those of one ecosystem in the order in which they count.
var manifestKinds = []manifestKind{
	{"go.mod", osv.Go, func(content []byte) (string, string) { return modfile.ModulePath(content), "" }},
	{"Cargo.toml", osv.Crates, parseTOML},
	{"pyproject.toml", osv.PyPI, parseTOML},
	{"PKG-INFO", osv.PyPI, parseFields},
	{"setup.cfg", osv.PyPI, parseSetupCfg},
	{"setup.py", osv.PyPI, parseSetupPy},
	{"package.json", osv.NPM, parsePackageJSON},
}

func parseTOML(content []byte) (name, version string) {
	type table struct {
		Name    string
		Version any // In a Cargo workspace it is a table.
	}
	var file struct {
		Package, Project table
		Tool             struct{ Poetry table }
	}
	_ = toml.Unmarshal(content, &file)
	for _, t := range []table{file.Package, file.Project, file.Tool.Poetry} {
		if t.Name != "" {
			version, _ = t.Version.(string)
			return t.Name, version
		}
	}
	return "", ""
}

func parsePackageJSON(content []byte) (name, version string) {
	var file struct{ Name, Version string }
	_ = json.Unmarshal(content, &file)
	return file.Name, file.Version
}

func firstGroup(expression, text string) string {
	if found := regexp.MustCompile(expression).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

func parseFields(content []byte) (name, version string) {
	return firstGroup(`(?im)^name\s*[:=]\s*([\w.-]+)`, string(content)), firstGroup(`(?im)^version\s*[:=]\s*(\d\S*)`, string(content))
}

func parseSetupCfg(content []byte) (name, version string) {
	_, section, _ := strings.Cut(string(content), "[metadata]")
	section, _, _ = strings.Cut(section, "\n[")
	return parseFields([]byte(section))
}

// parseSetupPy runs nothing. It finds a name that is a literal, or a constant that holds one.
func parseSetupPy(content []byte) (name, version string) {
	const literal = `\s*=\s*['"]([\w.-]+)['"]`
	script := string(content)
	call := cmp.Or(firstGroup(`(?s)\bsetup\s*\((.*)`, script), script)
	if constant := firstGroup(`\bname\s*=\s*([A-Za-z_]\w*)\s*[,)]`, call); constant != "" {
		name = firstGroup(`(?m)^\s*`+constant+literal, script)
	}
	return cmp.Or(name, firstGroup(`\bname`+literal, call), firstGroup(`(?i)\bname`+literal, script)), ""
}

// manifestsIn returns at most one for each ecosystem.
func manifestsIn(upstream object.Snapshot, dir string) (found []Manifest, err error) {
	for _, kind := range manifestKinds {
		file, err := upstream.File(object.Join(dir, kind.file))
		if err != nil {
			return nil, err
		}
		if !file.IsRegular() || hasEcosystem(found, kind.ecosystem) {
			continue
		}
		content, err := upstream.Content(file)
		if err != nil {
			return nil, err
		}
		if name, version := kind.parse(content); name != "" {
			found = append(found, Manifest{osv.Package{Ecosystem: kind.ecosystem, Name: name}, dir, version})
		}
	}
	return found, nil
}

func hasEcosystem(manifests []Manifest, ecosystem string) bool {
	return slices.ContainsFunc(manifests, func(m Manifest) bool { return m.Ecosystem == ecosystem })
}

// isSample reports a directory whose manifests name no package that anybody publishes.
var isSample = pattern(`(^|/)(tests?|testdata|__tests__|(__)?fixtures(__)?|examples?|samples?|docs?|website|bench(es|marks?)?|fuzz|\.\w+)(/|$)`)

// Packages returns those that our copy of some upstream files is part of, the outermost first.
// They are the config's or else, for each file, the nearest above it in each ecosystem.
func Packages(scope *drift.Scope, upstream object.Snapshot, paths []drift.Path) ([]Manifest, error) {
	var sources []string
	for i := range paths {
		if p := &paths[i]; p.HasOriginal() && p.Downstream.Exists() {
			sources = append(sources, p.Source)
		}
	}
	governing, err := governingManifests(scope, upstream, sources)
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
				if read[dir], err = manifestsIn(upstream, dir); err != nil {
					return nil, err
				}
			}
			for _, m := range read[dir] {
				if !hasEcosystem(nearest, m.Ecosystem) {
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
		name := path.Base(string(walker.Path))
		if slices.ContainsFunc(manifestKinds, func(kind manifestKind) bool { return kind.file == name }) {
			dirs[object.Parent(string(walker.Path))] = true
		}
	}
	for dir := range dirs {
		here, err := manifestsIn(upstream, dir)
		if err != nil {
			return nil, err
		}
		found = append(found, here...)
	}
	return found, walker.Err()
}
