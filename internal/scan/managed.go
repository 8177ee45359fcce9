package scan

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/driftgate/driftgate/internal/manifest"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// findManaged finds the submodules, and the packages in the folders that a package manager fills and checks.
func (f *finder) findManaged() {
	f.findSubmodules()
	for _, file := range f.files {
		folder := object.Parent(file.path)
		switch base := path.Base(file.path); {
		case base == "modules.txt" && path.Base(folder) == "vendor":
			f.findGoModules(file)
		case base == ".cargo-checksum.json":
			f.addPackage(folder, "cargo vendor has checksums of it")
		case base == "package.json" && isNodeModule(folder):
			f.addPackage(folder, "it is a package in node_modules")
		case strings.HasSuffix("/"+file.path, "/vendor/composer/installed.json"):
			f.findComposerPackages(file)
		}
	}
}

func (f *finder) isInManaged(name string) bool {
	if p := f.around(name); p != nil && p.isManaged() {
		return true
	}
	return strings.Contains("/"+name, "/node_modules/")
}

func (f *finder) findSubmodules() {
	urls := map[string]string{}
	if list := f.file(".gitmodules"); list != nil && len(f.submodules) > 0 {
		for section := range strings.SplitSeq(f.textOrReport(list), "[submodule") {
			values := fieldsOf(section, "=")
			urls[values["path"]], _ = repositoryAt(values["url"])
		}
	}
	for _, name := range f.submodules {
		f.add(clue{trust: ByRecord, says: "it is a submodule", upstream: urls[name], managed: true}, name)
	}
}

func isNodeModule(folder string) bool {
	parent := object.Parent(folder)
	if strings.HasPrefix(path.Base(parent), "@") {
		parent = object.Parent(parent)
	}
	return path.Base(parent) == "node_modules"
}

func (f *finder) addPackage(folder, says string) {
	if folder == "" {
		return
	}
	f.add(clue{trust: ByRecord, says: says, managed: true}, folder)
	if found, isThere := f.manifestIn(folder); isThere {
		found.says = ""
		f.add(found, folder)
	}
}

// manifestIn returns what a folder's manifest says of it.
func (f *finder) manifestIn(folder string) (found clue, isThere bool) {
	manifests, _ := manifest.In(f.snapshot, folder) // One that cannot be read names nothing.
	if len(manifests) == 0 {
		return clue{}, false
	}
	m := manifests[0]
	found = clue{trust: ByNote, says: "its manifest names " + m.String(), name: m.Name, version: m.Version, upstream: repositoryOf(m.Package)}
	for _, file := range f.folders[folder].files {
		if !manifest.Is(file.path) {
			continue
		}
		text, read := f.textOrEmpty(file), declaredRepository
		if path.Base(file.path) == "package.json" {
			read = nodeRepository
		}
		if found.upstream == "" {
			found.upstream = read(text)
		}
		if m.Version != "" && strings.Contains(text, m.Version) {
			found.declaredIn = file.path
		}
	}
	return found, true
}

var (
	sourceField = pattern(`(?i)\b(?:repository|source|code|github|gitlab)["']?\s*[:=,]\s*["']?\S+`)
	otherField  = pattern(`(?i)\b(?:repository|source(?: code)?|homepage|home-page|url)\b["']?\s*[:=,][^\[\]]{0,60}?((?:https?|git|ssh)://\S+|git@\S+)`)
	shorthand   = pattern(`^(?:(github|gitlab|bitbucket):)?(\w[\w.-]*/\w[\w.-]*)(?:#.*)?$`)
)

// declaredRepository returns the address that a manifest calls its source, or else the first repository among its other addresses.
func declaredRepository(text string) string {
	for _, field := range sourceField().FindAllString(text, -1) {
		if repository := likelyRepository(field); repository != "" {
			return repository
		}
	}
	for _, found := range otherField().FindAllStringSubmatch(text, -1) {
		if repository, isSure := repositoryAt(found[1]); isSure {
			return repository
		}
	}
	return ""
}

// nodeRepository is declaredRepository for a package.json, whose other addresses are those of authors and sponsors.
func nodeRepository(text string) string {
	var fields struct{ Repository, Homepage, Bugs json.RawMessage }
	_ = json.Unmarshal([]byte(text), &fields) // One that cannot be read names nothing.
	var address struct{ URL string }
	if json.Unmarshal(fields.Repository, &address) != nil {
		_ = json.Unmarshal(fields.Repository, &address.URL) // It is a string, or is not there.
	}
	if short := shorthand().FindStringSubmatch(address.URL); short != nil {
		address.URL = "https://" + cmp.Or(map[string]string{"gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}[short[1]], "github.com") + "/" + short[2]
	}
	if repository, _ := repositoryAt(address.URL); repository != "" {
		return repository
	}
	return cmp.Or(repositoriesIn(string(fields.Homepage) + " " + string(fields.Bugs))...)
}

func (f *finder) findGoModules(list *file) {
	for line := range strings.Lines(f.textOrReport(list)) {
		// As in "# example.com/a v1.0.0", which may go on "=> example.com/b v1.1.0".
		words := strings.Fields(line)
		if len(words) < 3 || words[0] != "#" {
			continue
		}
		folder, source, version := object.Join(object.Parent(list.path), words[1]), words[len(words)-2], words[len(words)-1]
		found := clue{trust: ByRecord, says: quote.Path(list.path) + " lists it", name: words[1], managed: true}
		if source != "=>" {
			found.version, found.upstream = strings.TrimPrefix(version, "v"), repositoryOf(osv.Package{Ecosystem: osv.Go, Name: source})
		}
		if f.isFolder(folder) {
			f.add(found, folder)
		}
	}
}

func (f *finder) findComposerPackages(list *file) {
	var installed struct {
		Packages []struct {
			Name, Version string
			Source        struct{ URL string }
		}
	}
	if !f.decode(list, &installed, json.Unmarshal) {
		return
	}
	says := quote.Path(list.path) + " lists it"
	f.add(clue{trust: ByRecord, says: "it is Composer's own", managed: true}, object.Parent(list.path))
	for _, p := range installed.Packages {
		if folder := object.Join(object.Parent(object.Parent(list.path)), p.Name); p.Name != "" && f.isFolder(folder) {
			upstream, _ := repositoryAt(p.Source.URL)
			f.add(clue{trust: ByRecord, says: says, name: p.Name, version: strings.TrimPrefix(p.Version, "v"), upstream: upstream, managed: true}, folder)
		}
	}
}
