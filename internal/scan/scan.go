// Package scan finds the third-party code in a snapshot. It touches no disk or network. Start with [Find].
//
// Each source of evidence gives clues: the project's records and notes, its layout, the catalogue's identifiers,
// and what lies in a copy. One rule joins them: clues about the same path are about the same copy,
// and the most trusted one that knows a fact gives it.
package scan

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/vendoring"
)

// Input is a project, and what is known of it beforehand.
type Input struct {
	Files     object.Snapshot
	Messages  []string // Of the commits that git subtree made, the newest first.
	Remotes   []string // The project's own addresses.
	Libraries []catalogue.Library
	Matches   []Match
}

// Match is our files that are copies of those of a repository that the user has named.
type Match struct {
	Name, Upstream string
	Originals      map[string]string // By our path.
}

// Trust ranks a source of evidence. The lowest counts most.
type Trust int

// The ranks.
const (
	ByContent Trust = iota
	ByRecord
	ByCatalogue
	ByNote
	ByHint // Such as a folder's name, or a URL within the copy.
)

// Candidate is a repository that a copy may be from.
type Candidate struct {
	URL   string // One from another tool's record may hold a login.
	Trust Trust
}

// Copy is some third-party code. Its texts are other people's.
type Copy struct {
	Paths    []string // Its folder, or else its files.
	IsFolder bool
	// Core is the files that an upstream must have to be this copy's. They lie in no copy within it.
	Core []string
	// Beside is the code next to loose files that no upstream is named for. It may be a part of this copy.
	Beside []string

	Name, Version string
	Declared      Declaration
	Candidates    []Candidate // The likeliest first.
	Evidence      []string
	Managed       bool             // A package manager or git fills and checks it.
	Record        *vendoring.Entry // Another tool's, if there is one.
	Patches       string           // A glob of the patch files that seem to be for it.
	Reason        string           // What the notes say of our changes to it.
}

// Declaration is the version that a file of the copy itself gives, whatever our notes say.
type Declaration struct{ Version, Path string }

// Upstream returns the likeliest candidate, or "".
func (c *Copy) Upstream() string {
	if len(c.Candidates) == 0 {
		return ""
	}
	return c.Candidates[0].URL
}

// Holds reports whether a path is in the copy.
func (c *Copy) Holds(path string) bool {
	return slices.ContainsFunc(c.Paths, func(place string) bool { return object.Within(path, place) })
}

// Result is all that was found.
type Result struct {
	Copies        []Copy   // An outer one comes before those in it.
	VendorFolders []string // Those that are there to hold copies, and lie in none.
	Unread        []error  // Each names a note that could not be read.
	Foreign       []string // The code that bears only others' copyright, in order.
}

// clue is what one source of evidence says of a place. It may know only a few of the facts.
type clue struct {
	trust Trust
	says  string

	name, upstream, version, reason string
	declaredIn                      string // The copy's own file that gives the version, if one does.
	address                         string // A link that only its name makes likely. It ranks below each upstream.

	managed bool
	record  *vendoring.Entry
}

// place is a copy while its clues are gathered.
type place struct {
	paths    []string
	isFolder bool
	core     []string // Nil for all of its code.
	clues    []clue
}

// finder is one scan.
type finder struct {
	Input
	*tree
	us       project
	places   map[string]*place // By each of their paths.
	vendors  map[string]bool
	unread   []error
	mentions []mention
}

// Find lists the copies. An error means that the snapshot cannot be read.
func Find(in Input) (Result, error) {
	t, err := newTree(in.Files)
	if err != nil {
		return Result{}, err
	}
	f := &finder{Input: in, tree: t, places: map[string]*place{}, vendors: map[string]bool{}}
	f.findManaged()
	if err := f.readRecords(); err != nil {
		return Result{}, err
	}
	f.us.names = f.ourNames()
	if err := f.readCode(); err != nil {
		return Result{}, err
	}
	f.us.holders = f.holdersOf("")
	for _, name := range f.us.names {
		f.us.holders[name] = true
	}
	// Folders come first, since a library's files may only give a name to one of them.
	sightings := f.sightings()
	f.findLicensed()
	f.findVendorFolders(sightings)
	f.placeSightings(sightings)
	f.findLooseFiles()
	f.findByHeaders()
	f.readNotes()
	f.findForeignFiles()
	return f.result(), nil
}

// add gives a clue to the copy at some paths, which is new unless one of them has a clue already.
func (f *finder) add(c clue, paths ...string) *place {
	p := &place{isFolder: f.isFolder(paths[0])}
	if i := slices.IndexFunc(paths, func(path string) bool { return f.places[path] != nil }); i >= 0 {
		p = f.places[paths[i]]
	}
	for _, path := range paths {
		if f.places[path] == nil {
			f.places[path] = p
			p.paths = append(p.paths, path)
		}
	}
	slices.Sort(p.paths)
	p.clues = append(p.clues, c)
	return p
}

// around returns the innermost copy that is at a path or holds it, or nil.
func (f *finder) around(path string) *place {
	for ; path != ""; path = object.Parent(path) {
		if p := f.places[path]; p != nil {
			return p
		}
	}
	return nil
}

// all returns the copies in the order of their paths.
func (f *finder) all() (places []*place) {
	for _, path := range slices.Sorted(maps.Keys(f.places)) {
		if p := f.places[path]; p.paths[0] == path {
			places = append(places, p)
		}
	}
	return places
}

// filesOf returns a copy's files, without those of the copies within it.
func (f *finder) filesOf(p *place) (files []*file) {
	for _, path := range p.paths {
		for _, file := range f.within(path) {
			if f.around(file.path) == p {
				files = append(files, file)
			}
		}
	}
	return files
}

func (p *place) isManaged() bool {
	return slices.ContainsFunc(p.clues, func(c clue) bool { return c.managed })
}

// names returns all that the copy is called, its path's name last.
func (p *place) names() (names []string) {
	for _, c := range p.clues {
		names = append(names, c.name, repositoryName(c.upstream))
	}
	return slices.DeleteFunc(append(names, nameOfPath(p.paths[0], p.isFolder)), func(name string) bool { return name == "" })
}

func (f *finder) result() Result {
	var result Result
	patches := f.patchFiles()
	for _, p := range f.all() {
		files := f.filesOf(p)
		if !p.isManaged() {
			p.clues = append(p.clues, f.lookInside(p, files)...)
		}
		c := p.joined()
		if c.Core == nil {
			c.Core = p.corePaths(files, len(files) < len(f.within(p.paths[0])))
		}
		c.Core = slices.DeleteFunc(c.Core, func(path string) bool { return f.around(path) != p })
		// A folder may hold nothing but other copies, or only what fetches and builds one.
		if len(c.Core) > 0 || c.Managed {
			c.Patches = patches.globFor(p)
			result.Copies = append(result.Copies, c)
		}
	}
	f.noteNeighbours(result.Copies)
	for _, folder := range slices.Sorted(maps.Keys(f.vendors)) {
		isInner := slices.ContainsFunc(result.VendorFolders, func(outer string) bool { return object.Within(folder, outer) })
		if !isInner && f.around(folder) == nil {
			result.VendorFolders = append(result.VendorFolders, folder)
		}
	}
	result.Unread = f.unread
	result.Foreign = pathsOf(slices.DeleteFunc(slices.Clone(f.files), func(file *file) bool { return !f.us.isForeign(file.notice) }))
	return result
}

// noteNeighbours sets [Copy.Beside]. The copies in one folder share a list, so that the cost stays linear.
func (f *finder) noteNeighbours(copies []Copy) {
	isNamed, byFolder := map[string]bool{}, map[string][]string{}
	for _, c := range copies {
		for _, name := range c.Paths {
			isNamed[name] = len(c.Candidates) > 0
		}
	}
	for i, c := range copies {
		if c.IsFolder || c.Managed || len(c.Candidates) == 0 {
			continue
		}
		seen := map[string]bool{}
		for _, name := range c.Paths {
			folder := object.Parent(name)
			if _, isKnown := byFolder[folder]; !isKnown {
				byFolder[folder] = slices.Clip(slices.DeleteFunc(pathsOf(codeAmong(f.folders[folder].files)), func(name string) bool { return isNamed[name] }))
			}
			if copies[i].Beside == nil {
				copies[i].Beside = byFolder[folder]
			} else if !seen[folder] {
				copies[i].Beside = append(copies[i].Beside, byFolder[folder]...)
			}
			seen[folder] = true
		}
	}
}

// joined makes a copy of the clues.
func (p *place) joined() Copy {
	// One repository may hold several libraries, and the path then says which is meant.
	own := []string{nameOfPath(p.paths[0], p.isFolder)}
	slices.SortStableFunc(p.clues, func(a, b clue) int {
		if a.trust == ByCatalogue && b.trust == ByCatalogue {
			return distance(a.name, own) - distance(b.name, own)
		}
		return cmp.Compare(a.trust, b.trust)
	})
	joined := Copy{Paths: p.paths, IsFolder: p.isFolder, Core: p.core, Managed: p.isManaged()}
	for _, c := range p.clues {
		joined.Name, joined.Version = cmp.Or(joined.Name, c.name), cmp.Or(joined.Version, c.version)
		joined.Reason, joined.Record = cmp.Or(joined.Reason, c.reason), cmp.Or(joined.Record, c.record)
		if c.declaredIn != "" && c.version != "" {
			joined.Declared = cmp.Or(joined.Declared, Declaration{c.version, c.declaredIn})
		}
		joined.addCandidate(c.upstream, c.trust)
		if c.says != "" && !slices.Contains(joined.Evidence, c.says) {
			joined.Evidence = append(joined.Evidence, c.says)
		}
	}
	for _, c := range p.clues {
		joined.addCandidate(c.address, ByHint)
	}
	joined.Name = cmp.Or(joined.Name, nameOfPath(p.paths[0], p.isFolder))
	return joined
}

func (c *Copy) addCandidate(url string, trust Trust) {
	if url != "" && !slices.ContainsFunc(c.Candidates, func(known Candidate) bool { return areOneRepository(known.URL, url) }) {
		c.Candidates = append(c.Candidates, Candidate{url, trust})
	}
}

// corePaths returns the paths of a copy's code or, if it has none, of its data, or else of its scripts.
// A folder that holds other copies needs more than data or an __init__.py to be one itself.
// Scripts are often ours, which fetch and build a library, so they count only on the word of a record or of content.
func (p *place) corePaths(files []*file, holdsOthers bool) []string {
	var code, data, scripts []string
	for _, file := range files {
		switch {
		case holdsOthers && (file.role != pairing.Code || stemOf(file.path) == "__init__"), isPatch(file.path), isRecord(file.path):
		case file.role == pairing.Code:
			code = append(code, file.path)
		case isScript(file.path) && p.isFolder:
			if !isUpdateScript(file.path) && !IsWrapping(file.path) {
				scripts = append(scripts, file.path)
			}
		case file.role == pairing.Data, isScript(file.path):
			data = append(data, file.path)
		}
	}
	switch {
	case code != nil:
		return code
	case data == nil && slices.ContainsFunc(p.clues, func(c clue) bool { return c.trust <= ByRecord }):
		return scripts
	}
	return data
}

func isScript(name string) bool { return isOneOf(path.Ext(name), ".sh .bash .cmake") }
