package osv

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"deps.dev/util/semver"
	purl "github.com/package-url/packageurl-go"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Package is a name in an ecosystem, both as OSV spells them. The zero Package is none.
type Package struct{ Ecosystem, Name string }

// The ecosystems that have rules of their own.
const (
	Go     = "Go"
	PyPI   = "PyPI"
	NPM    = "npm"
	Crates = "crates.io"
	// Git has repositories for packages.
	Git = "GIT"

	maven = "Maven"
)

// ecosystem is a registry in which projects publish their own releases.
type ecosystem struct {
	purlType string
	order    semver.System // The default stands for no order of its own.
}

var ecosystems = map[string]ecosystem{
	Go: {"golang", semver.Go}, PyPI: {"pypi", semver.PyPI}, NPM: {"npm", semver.NPM}, Crates: {"cargo", semver.Cargo},
	maven: {"maven", semver.Maven}, "NuGet": {"nuget", semver.NuGet}, "RubyGems": {"gem", semver.RubyGems},
	"Packagist": {purlType: "composer"}, "Hex": {purlType: "hex"}, "Pub": {purlType: "pub"}, "Hackage": {purlType: "hackage"},
	"CRAN": {purlType: "cran"}, "ConanCenter": {purlType: "conan"}, "SwiftURL": {purlType: "swift"}, "OSS-Fuzz": {purlType: "generic"},
}

// ParsePURL returns the package that a package URL names. Its version does not count.
func ParsePURL(text string) (Package, error) {
	parsed, err := purl.FromString(text)
	if err != nil {
		return Package{}, fmt.Errorf(`%s is no package URL; write one such as "pkg:pypi/requests"`, quote.Always(text))
	}
	name := path.Join(parsed.Namespace, parsed.Name)
	switch parsed.Type {
	case "github":
		return Package{Git, "https://github.com/" + name}, nil
	case "maven":
		name = parsed.Namespace + ":" + parsed.Name
	case "golang":
		// The library lowers the case, and OSV's API minds it.
		if at := strings.Index(strings.ToLower(text), name); at >= 0 && at+len(name) <= len(text) {
			name = text[at : at+len(name)]
		}
	}
	for known, e := range ecosystems {
		if e.purlType == parsed.Type {
			return Package{known, name}, nil
		}
	}
	return Package{}, fmt.Errorf("%s is of a type that the audit does not know; name the project's own package, and not a distribution's", quote.Always(text))
}

// PURL returns the package URL of a version, which may be "". It is "" for a package outside the registries.
func (p Package) PURL(version string) string {
	e, isKnown := ecosystems[p.Ecosystem]
	if !isKnown {
		return ""
	}
	name := p.Name
	switch {
	case p.Ecosystem == maven:
		name = strings.Replace(name, ":", "/", 1)
	case p.Ecosystem == PyPI:
		name = p.key()
	case p.Ecosystem == Go && version != "":
		version = "v" + version
	}
	namespace, base := path.Split(name)
	return purl.NewPackageURL(e.purlType, strings.TrimSuffix(namespace, "/"), base, version, nil, "").ToString()
}

func (p Package) String() string { return quote.Path(p.Name) + " (" + quote.Path(p.Ecosystem) + ")" }

// Is reports whether two names stand for one package, by the rules of their ecosystem.
func (p Package) Is(other Package) bool {
	return p.Name != "" && strings.EqualFold(p.Ecosystem, other.Ecosystem) && p.key() == Package{p.Ecosystem, other.Name}.key()
}

func (p Package) key() string {
	switch p.Ecosystem {
	case PyPI:
		return strings.Join(strings.FieldsFunc(strings.ToLower(p.Name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
	case Crates:
		return strings.ReplaceAll(strings.ToLower(p.Name), "_", "-")
	case Git:
		return RepositoryKey(p.Name)
	}
	// Go and npm mind the case, but records often do not.
	return strings.ToLower(p.Name)
}

// IsDistribution reports somebody's build of a project, such as Debian's. Its versions and its fixes are not the project's.
func (p Package) IsDistribution() bool {
	name, _, _ := strings.Cut(p.Ecosystem, ":")
	return slices.Contains([]string{"AlmaLinux", "Alpaquita", "Alpine", "Android", "Azure Linux", "BellSoft Hardened Containers", "Bitnami",
		"Chainguard", "CleanStart", "Debian", "Docker Hardened Images", "Echo", "Mageia", "MinimOS", "openEuler", "openSUSE", "Photon OS",
		"Red Hat", "Rocky Linux", "Root", "SUSE", "Ubuntu", "Wolfi"}, name)
}
