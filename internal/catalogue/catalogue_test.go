package catalogue

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

var (
	nameForm       = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.+/-]*$`)
	urlForm        = regexp.MustCompile(`^https://[a-z0-9.-]+(/[A-Za-z0-9_.~+-]+)+$`)
	identifierForm = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$]{7,}$`)
)

func TestNamesAreSortedAndDistinct(t *testing.T) {
	previous := ""
	for _, library := range All() {
		name := strings.ToLower(library.Name)
		if !nameForm.MatchString(name) {
			t.Errorf("%q is no name", library.Name)
		}
		if name <= previous {
			t.Errorf("%s stands after %s; sort by name, and give each name once", library.Name, previous)
		}
		previous = name
	}
}

func TestEachIdentifierBelongsToOneLibrary(t *testing.T) {
	owner := map[string]string{}
	for _, library := range All() {
		if n := len(library.Identifiers); n < 3 || n > 5 {
			t.Errorf("%s has %d identifiers, want 3 to 5", library.Name, n)
		}
		for _, identifier := range library.Identifiers {
			if !identifierForm.MatchString(identifier) {
				t.Errorf("%s: %q is not one token of 8 characters or more", library.Name, identifier)
			}
			if other, taken := owner[identifier]; taken {
				t.Errorf("%s stands in both %s and %s", identifier, other, library.Name)
			}
			owner[identifier] = library.Name
		}
	}
}

func TestFilesAreEndsOfPaths(t *testing.T) {
	for _, library := range All() {
		if n := len(library.Files); n < 1 || n > 4 {
			t.Errorf("%s has %d files, want 1 to 4", library.Name, n)
		}
		for _, file := range library.Files {
			if !fs.ValidPath(file) || strings.ContainsAny(file, `\*? `) {
				t.Errorf("%s: %q is not the end of a path", library.Name, file)
			}
		}
	}
}

// An address or a package may hold several libraries, but only of one repository.
func TestAddressesAndPackagesLeadToTheirRepository(t *testing.T) {
	for _, library := range All() {
		seen := map[osv.Package]bool{}
		check := func(name string, key osv.Package) {
			if found, _ := find(key); found.Repository != library.Repository || seen[key] {
				t.Errorf("%s: %s also stands for %s", library.Name, name, found.Repository)
			}
			seen[key] = true
		}
		for _, url := range append([]string{library.Repository}, library.Mirrors...) {
			if !urlForm.MatchString(url) {
				t.Errorf("%s: %q is no plain https URL", library.Name, url)
			}
			check(url, repositoryKey(url))
		}
		for _, purl := range library.Packages {
			if parsed, err := osv.ParsePURL(purl); err != nil || !strings.EqualFold(parsed.PURL(""), purl) {
				t.Errorf("%s: %q is no package URL in its plain form, without a version", library.Name, purl)
			}
			check(purl, packageKey(purl))
		}
	}
}

func TestByRepository(t *testing.T) {
	for url, want := range map[string]string{
		"https://github.com/madler/zlib":      "zlib",
		"http://GitHub.com/Madler/ZLIB.git/":  "zlib",
		"git@github.com:madler/zlib.git":      "zlib",
		"https://github.com/glennrp/libpng":   "libpng",
		"https://github.com/nothings/stb.git": "stb",
		"https://github.com/madler/zlib-fork": "",
		"https://example.com/madler/zlib":     "",
		"":                                    "",
	} {
		if got, found := ByRepository(url); got.Name != want || found != (want != "") {
			t.Errorf("ByRepository(%q) = %q, %t, want %q", url, got.Name, found, want)
		}
	}
}

func TestByPackage(t *testing.T) {
	for purl, want := range map[string]string{
		"pkg:pypi/requests":                "requests",
		"pkg:pypi/Typing_Extensions@4.9.0": "typing_extensions",
		"pkg:npm/jquery@3.7.1":             "jquery",
		"pkg:github/Madler/zlib@v1.3":      "zlib",
		"pkg:conan/stb":                    "stb",
		"pkg:npm/requests":                 "",
		"requests":                         "",
		"":                                 "",
	} {
		if got, found := ByPackage(purl); got.Name != want || found != (want != "") {
			t.Errorf("ByPackage(%q) = %q, %t, want %q", purl, got.Name, found, want)
		}
	}
}

func TestASharedRepositoryClaimsNoneOfItsLibraries(t *testing.T) {
	got, _ := ByRepository("https://github.com/nothings/stb")
	if len(got.Packages)+len(got.Files)+len(got.Identifiers) > 0 {
		t.Errorf("got %+v, want only a name and an address", got)
	}
}

// The first use of the catalogue pays this.
func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, _, err := tomlfile.Decode[document]("libraries.toml", text); err != nil {
			b.Fatal(err)
		}
	}
}
