// Package catalogue holds facts about the libraries that projects often copy:
// where each one lives, what its packages are called, and how to tell its code.
// Start with libraries.toml, which holds the facts, and [ByRepository].
package catalogue

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Library is one entry of libraries.toml, whose head gives the rules for each field.
// Its lists are shared, and must not be changed.
type Library struct {
	Name        string   `toml:"name"`
	Repository  string   `toml:"repository"`  // An https URL that git can clone.
	Mirrors     []string `toml:"mirrors"`     // The repository's mirrors and former addresses.
	Packages    []string `toml:"packages"`    // Package URLs without a version.
	Files       []string `toml:"files"`       // Base names, or the ends of paths.
	Identifiers []string `toml:"identifiers"` // Whole tokens, each in at least one of the files.
}

//go:embed libraries.toml
var text []byte

type document struct {
	Libraries []Library `toml:"library"`
}

// libraries parses on first use, so that a command without need of it pays nothing.
var libraries = sync.OnceValue(func() []Library {
	parsed, _, err := tomlfile.Decode[document]("libraries.toml", text)
	if err != nil {
		panic(err) // The text is part of the program, and the tests parse it.
	}
	return parsed.Libraries
})

// owners lists the libraries that each package and each repository holds.
var owners = sync.OnceValue(func() map[osv.Package][]Library {
	index := map[osv.Package][]Library{}
	for _, library := range libraries() {
		for _, url := range append([]string{library.Repository}, library.Mirrors...) {
			key := repositoryKey(url)
			index[key] = append(index[key], library)
		}
		for _, purl := range library.Packages {
			key := packageKey(purl)
			index[key] = append(index[key], library)
		}
	}
	return index
})

// All returns every library, sorted by name.
func All() []Library { return slices.Clone(libraries()) }

// ByRepository returns the library at any spelling of a repository's address, or of a mirror's.
// A repository that holds several, as stb's does, is returned under its own name and without
// packages, files or identifiers, since the address does not say which of them is meant.
func ByRepository(url string) (Library, bool) { return find(repositoryKey(url)) }

// ByPackage returns the library that a package URL names, whatever its version.
// A package that holds several is returned as in [ByRepository].
func ByPackage(purl string) (Library, bool) { return find(packageKey(purl)) }

func find(key osv.Package) (Library, bool) {
	switch found := owners()[key]; len(found) {
	case 0:
		return Library{}, false
	case 1:
		return found[0], true
	default:
		first := found[0]
		return Library{Name: path.Base(osv.RepositoryName(first.Repository)), Repository: first.Repository, Mirrors: first.Mirrors}, true
	}
}

func repositoryKey(url string) osv.Package {
	return osv.Package{Ecosystem: osv.Git, Name: osv.RepositoryKey(url)}
}

// packageKey spells all names of one package alike. It is zero for what is no package URL.
func packageKey(purl string) osv.Package {
	parsed, err := osv.ParsePURL(purl)
	switch {
	case err != nil:
		return osv.Package{}
	case parsed.Ecosystem == osv.Git:
		return repositoryKey(parsed.Name)
	}
	return osv.Package{Ecosystem: parsed.Ecosystem, Name: strings.ToLower(parsed.PURL(""))}
}
