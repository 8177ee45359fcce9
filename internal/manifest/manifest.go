// Package manifest reads the name and the version of a package from go.mod, package.json and their like. Start with [In].
package manifest

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/encoding"
)

// Manifest is what a project says of one of its packages.
type Manifest struct {
	osv.Package
	Dir     string // The folder that holds the file.
	Version string // "" unless the file states it.
	// IsPrivate says that the file forbids publishing. The code may still be published, under this name or another.
	IsPrivate bool
}

// declared is what one file says.
type declared struct {
	name, version string
	isPrivate     bool
}

// kind is a file that names a package. Its parser returns no name for a file that it cannot read.
type kind struct {
	file, ecosystem string
	parse           func(content []byte) declared
}

// kinds has those of one ecosystem in the order in which they count.
var kinds = []kind{
	{"go.mod", osv.Go, func(content []byte) declared { return declared{name: modfile.ModulePath(content)} }},
	{"Cargo.toml", osv.Crates, parseTOML},
	{"pyproject.toml", osv.PyPI, parseTOML},
	{"PKG-INFO", osv.PyPI, parseFields},
	{"setup.cfg", osv.PyPI, parseSetupCfg},
	{"setup.py", osv.PyPI, parseSetupPy},
	{"package.json", osv.NPM, parsePackageJSON},
}

func parseTOML(content []byte) declared {
	type table struct {
		Name    string
		Version any // In a Cargo workspace it is a table.
	}
	type flit struct {
		Module   string
		DistName string `toml:"dist-name"`
	}
	var file struct {
		Package, Project table
		Tool             struct {
			Poetry table
			Flit   struct{ Metadata flit }
		}
	}
	_ = toml.Unmarshal(content, &file)
	for _, t := range []table{file.Package, file.Project, file.Tool.Poetry} {
		if t.Name != "" {
			version, _ := t.Version.(string)
			return declared{name: t.Name, version: version}
		}
	}
	return declared{name: cmp.Or(file.Tool.Flit.Metadata.DistName, file.Tool.Flit.Metadata.Module)}
}

func parsePackageJSON(content []byte) declared {
	var file struct {
		Name, Version string
		Private       bool
	}
	_ = json.Unmarshal(content, &file)
	return declared{file.Name, file.Version, file.Private}
}

func firstGroup(expression, text string) string {
	if found := regexp.MustCompile(expression).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

func parseFields(content []byte) declared {
	text := string(content)
	return declared{name: firstGroup(`(?im)^name\s*[:=]\s*([\w.-]+)`, text), version: firstGroup(`(?im)^version\s*[:=]\s*(\d\S*)`, text)}
}

func parseSetupCfg(content []byte) declared {
	_, section, _ := strings.Cut(string(content), "[metadata]")
	section, _, _ = strings.Cut(section, "\n[")
	return parseFields([]byte(section))
}

// In returns the manifests of a folder, at most one for each ecosystem.
func In(files object.Snapshot, dir string) (found []Manifest, err error) {
	for _, kind := range kinds {
		file, err := files.File(object.Join(dir, kind.file))
		if err != nil {
			return nil, err
		}
		if !file.IsRegular() || HasEcosystem(found, kind.ecosystem) {
			continue
		}
		content, err := files.Content(file)
		if err != nil {
			return nil, err
		}
		content, _, _ = encoding.Decode(content) // What is no text names no package.
		if d := kind.parse(content); d.name != "" {
			found = append(found, Manifest{osv.Package{Ecosystem: kind.ecosystem, Name: d.name}, dir, d.version, d.isPrivate})
		}
	}
	return found, nil
}

// HasEcosystem reports whether one of some manifests is of an ecosystem.
func HasEcosystem(manifests []Manifest, ecosystem string) bool {
	return slices.ContainsFunc(manifests, func(m Manifest) bool { return m.Ecosystem == ecosystem })
}

// Is reports whether a file's name is that of a manifest.
func Is(name string) bool {
	return slices.ContainsFunc(kinds, func(k kind) bool { return k.file == path.Base(name) })
}
