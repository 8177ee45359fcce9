package scan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/vendoring"
)

// readerOf returns what reads a record that has a fixed form, or nil for any other file.
func readerOf(name string) func(*finder, *file) {
	base := path.Base(name)
	extension, isReadme := strings.CutPrefix(base, "README.")
	switch folder := object.Parent(name); {
	case isReadme && isOneOf(extension, "chromium fuchsia google android crashpad pdfium v8 webrtc angle skia openscreen"):
		return (*finder).readChromium
	case base == "moz.yaml":
		return (*finder).readMozilla
	case base == "METADATA" && strings.HasSuffix(folder, ".dist-info"):
		return (*finder).readDistInfo
	case base == "METADATA":
		return (*finder).readMetadata
	case base == "cgmanifest.json":
		return (*finder).readComponents
	case base == "vendor.txt", base == "vendored.txt":
		return (*finder).readRequirements
	}
	return nil
}

func isRecord(name string) bool {
	return readerOf(name) != nil || isOneOf(path.Base(name), "OWNERS DIR_METADATA UPSTREAM")
}

func (f *finder) readRecords() error {
	entries, err := vendoring.Read(f.snapshot, f.Messages)
	for i := range entries {
		f.addEntry(&entries[i])
	}
	for _, file := range f.files {
		if read := readerOf(file.path); read != nil && !f.isInManaged(file.path) && !isFixture(file.path) {
			read(f, file)
		}
	}
	return err
}

func (f *finder) addEntry(entry *vendoring.Entry) {
	found := clue{trust: ByRecord, says: entry.Tool + " has a record of it", upstream: cmp.Or(entry.Archive, entry.URL), record: entry}
	found.version = firstGroup(versionInText, entry.Ref)
	if entry.Archive != "" {
		found.name = path.Base(entry.To)
	}
	switch {
	case isFixture(entry.Record):
	case entry.Problem != "" && entry.To == entry.Record:
		f.unread = append(f.unread, errors.New(entry.Problem))
	case entry.To != "" && len(f.within(entry.To)) > 0:
		f.add(found, entry.To)
	}
}

// addAround gives a clue to the folder of the record that it is from.
func (f *finder) addAround(record *file, found clue) {
	found.trust, found.says = ByRecord, "its "+quote.Path(path.Base(record.path))+" describes it"
	if folder := object.Parent(record.path); folder != "" {
		f.add(found, folder)
	}
}

// addNamed gives a clue to what bears one of some names in a record's folder, or in a vendor folder there.
func (f *finder) addNamed(record *file, found clue, names ...string) (isFound bool) {
	found.trust, found.says = ByRecord, quote.Path(record.path)+" lists it"
	home := object.Parent(record.path)
	paths := f.named(home, names)
	if len(paths) > 0 {
		f.add(found, paths...)
	}
	return len(paths) > 0
}

// named returns the folder, or else the files of code, that bear one of some names: in a folder, or in a vendor folder directly within it.
func (f *finder) named(home string, names []string) (paths []string) {
	for _, folder := range f.folders[home].folders {
		if isAnyOf(nameOfPath(folder, true), names) && !strings.HasSuffix(folder, "-info") {
			return []string{folder}
		}
	}
	for _, file := range codeAmong(f.folders[home].files) {
		if isAnyOf(nameOfPath(file.path, false), names) {
			paths = append(paths, file.path)
		}
	}
	for _, folder := range f.folders[home].folders {
		if paths == nil && vendorNameOf(folder) != noVendorName {
			paths = f.named(folder, names)
		}
	}
	return paths
}

// decode reads a record in JSON or YAML, and names it if that fails.
func (f *finder) decode(record *file, into any, unmarshal func([]byte, any) error) bool {
	text, err := f.text(record)
	if err != nil {
		f.unread = append(f.unread, err)
		return false
	}
	if err = unmarshal([]byte(text), into); err == nil {
		return true
	}
	line := cmp.Or(firstGroup(lineInError, err.Error()), "1")
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		line = strconv.Itoa(1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"))
	}
	f.unread = append(f.unread, fmt.Errorf("%s:%s cannot be read: it is not in the form that its tool writes; fix it there", quote.Path(record.path), line))
	return false
}

var lineInError = pattern(`line (\d+)`)

// fieldsOf returns the first value of each key, by the key in lower case.
func fieldsOf(text, separator string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, isPair := strings.Cut(line, separator)
		if key = strings.ToLower(strings.TrimSpace(key)); isPair && values[key] == "" {
			values[key] = strings.Trim(value, " \t\n\"")
		}
	}
	return values
}

// likeliestAddress prefers what surely is a repository. A record's word is taken for any other address.
func likeliestAddress(texts ...string) string {
	if sure := repositoriesIn(strings.Join(texts, " ")); len(sure) > 0 {
		return sure[0]
	}
	address, _ := repositoryAt(strings.Join(texts, " "))
	return address
}

func (f *finder) readChromium(record *file) {
	text := f.textOrReport(record)
	values := fieldsOf(text, ":")
	found := clue{name: cmp.Or(values["short name"], values["name"]), upstream: likeliestAddress(values["url"], values["upstream git"])}
	found.version = firstGroup(versionInText, values["version"])
	found.reason = asReason(firstGroup(labelledChanges, text))
	f.addAround(record, found)
}

func (f *finder) readMozilla(record *file) {
	var document struct {
		Origin    struct{ Name, URL, Release, Revision string }
		Vendoring struct {
			URL    string
			Folder string `yaml:"vendor-directory"`
		}
	}
	if !f.decode(record, &document, yaml.Unmarshal) {
		f.addAround(record, clue{})
		return
	}
	origin := document.Origin
	found := clue{name: origin.Name, upstream: cmp.Or(likeliestAddress(document.Vendoring.URL), likeliestAddress(origin.URL)), version: firstGroup(versionInText, cmp.Or(origin.Release, origin.Revision))}
	switch folder := path.Clean(document.Vendoring.Folder); {
	case f.isFolder(folder) && !object.Within(folder, object.Parent(record.path)):
		found.trust, found.says = ByRecord, quote.Path(record.path)+" describes it"
		f.add(found, folder)
	case found != clue{}: // Without an origin, it only says who takes the folder's bugs.
		f.addAround(record, found)
	}
}

var (
	protoName    = pattern(`(?m)^name\s*:\s*"(.*)"`)
	protoVersion = pattern(`\bversion\s*:\s*"[^"\d]*(` + versionNumber + `)"`)
	protoValue   = pattern(`\bvalue\s*:\s*"[^"]*"`)
	protoGit     = pattern(`(?i)\{([^{}]*\btype\s*:\s*"?git\b[^{}]*)\}`)
	protoChanges = pattern(`\blocal_modifications\s*:\s*"(.*)"`)
)

// readMetadata reads the text format of protocol buffers, as Android has it.
func (f *finder) readMetadata(record *file) {
	text := f.textOrReport(record)
	if _, origin, isCopy := strings.Cut(text, "third_party"); isCopy && strings.Contains(origin, "{") {
		found := clue{name: firstGroup(protoName, text), version: firstGroup(protoVersion, origin), reason: firstGroup(protoChanges, origin)}
		found.upstream = likeliestAddress(protoValue().FindAllString(cmp.Or(firstGroup(protoGit, origin), origin), -1)...)
		f.addAround(record, found)
	}
}

// readComponents reads a cgmanifest.json, which names components but not where they lie.
func (f *finder) readComponents(record *file) {
	type component struct{ Name, Version, RepositoryURL, DownloadURL, Tag string }
	var document struct {
		Registrations []struct {
			Version   string
			Component struct{ Git, Other, NPM, Pip, Cargo, Go component }
		}
	}
	if !f.decode(record, &document, json.Unmarshal) {
		return
	}
	for _, registration := range document.Registrations {
		kinds := registration.Component
		c := cmp.Or(kinds.Git, kinds.Other, kinds.NPM, kinds.Pip, kinds.Cargo, kinds.Go)
		found := clue{name: c.Name, upstream: likeliestAddress(c.RepositoryURL, c.DownloadURL)}
		found.version = firstGroup(versionInText, cmp.Or(registration.Version, c.Version, c.Tag))
		home := object.Parent(record.path)
		names, isSole := []string{c.Name, repositoryName(found.upstream)}, len(document.Registrations) == 1
		if isSole && resemblesAny(path.Base(home), names) {
			f.addAround(record, found)
			continue
		}
		if f.addNamed(record, found, names...) {
			continue
		}
		if isSole && home != "" && vendorNameOf(home) == noVendorName {
			f.addAround(record, found)
		} else {
			f.mentions = append(f.mentions, mention{record, names, found})
		}
	}
}

var (
	requirement = pattern(`(?m)^\s*([A-Za-z][\w.-]*)(?:\[.*\])?[ \t]*(?:==[ \t]*([\w.]+)|@(.*)|$)`)
	eggLink     = pattern(`(?m)^(?:-e +)?(\S+)#egg=([\w.-]+).*`)
	refVersion  = pattern(`@v?(` + versionNumber + `)(?:[\s#;]|$)`)
)

// readRequirements reads the list from which pip and its like fill their vendor folder.
func (f *finder) readRequirements(record *file) {
	text := eggLink().ReplaceAllString(f.textOrReport(record), "$2 @ $1")
	for _, line := range requirement().FindAllStringSubmatch(text, -1) {
		upstream := cmp.Or(likeliestAddress(line[3]), repositoryOf(osv.Package{Ecosystem: osv.PyPI, Name: line[1]}))
		found := clue{name: line[1], version: cmp.Or(line[2], firstGroup(refVersion, line[3])), upstream: upstream}
		if !f.addNamed(record, found, line[1]) {
			f.addNamed(record, found, modulesOf(line[1])...)
		}
	}
}

// modulesOf returns the folders that the catalogue knows a Python package to install, as yaml for PyYAML.
func modulesOf(name string) (modules []string) {
	library, _ := catalogue.ByPackage(osv.Package{Ecosystem: osv.PyPI, Name: name}.PURL(""))
	for _, file := range library.Files {
		if module := firstPart(file); module != file && !isGeneric(module) {
			modules = append(modules, module)
		}
	}
	return modules
}

// readDistInfo reads what an installer leaves beside a Python package.
func (f *finder) readDistInfo(record *file) {
	head, _, _ := strings.Cut(f.textOrReport(record), "\n\n")
	info, values := object.Parent(record.path), fieldsOf(head, ":")
	found := clue{trust: ByRecord, says: quote.Path(info) + " describes it", name: values["name"], version: values["version"]}
	found.upstream = cmp.Or(declaredRepository(head), repositoryOf(osv.Package{Ecosystem: osv.PyPI, Name: found.name}))
	var installed []string
	if list := f.file(info + "/RECORD"); list != nil {
		for line := range strings.Lines(f.textOrReport(list)) {
			name, _, _ := strings.Cut(line, ",")
			if file := f.file(object.Join(object.Parent(info), name)); file != nil && strings.HasSuffix(name, ".py") {
				installed = append(installed, file.path)
			}
		}
	}
	var paths []string
	if list := f.file(info + "/top_level.txt"); list != nil {
		for module := range strings.FieldsSeq(f.textOrReport(list)) {
			if !isGeneric(module) && !isAuxiliary(module) { // A careless package lists its tests.
				paths = append(paths, f.named(object.Parent(info), []string{module})...)
			}
		}
	}
	if paths == nil {
		paths = f.named(object.Parent(info), append(modulesOf(found.name), found.name))
	}
	if len(installed) > 0 {
		paths = f.outermostOf(installed, object.Parent(info))
	}
	for _, name := range slices.Compact(paths) {
		f.add(found, name)
	}
}

// outermostOf returns, in place of some files, the largest folders below home that hold no other code.
func (f *finder) outermostOf(files []string, home string) (paths []string) {
	counts := map[string]int{}
	for _, name := range files {
		for folder := object.Parent(name); folder != home; folder = object.Parent(folder) {
			counts[folder]++
		}
	}
	for folder := range counts {
		counts[folder] -= len(slices.DeleteFunc(pathsOf(f.within(folder)), func(name string) bool { return !strings.HasSuffix(name, ".py") }))
	}
	for _, name := range files {
		for folder := object.Parent(name); folder != home && counts[folder] >= 0; folder = object.Parent(folder) {
			name = folder
		}
		paths = append(paths, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
