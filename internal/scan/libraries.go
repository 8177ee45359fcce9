package scan

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/manifest"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// sighting is some files of one library that lie together.
type sighting struct {
	clue
	library catalogue.Library
	files   []*file
	isOurs  bool // The library is the project itself.
}

func (s *sighting) names() []string { return []string{s.name, repositoryName(s.upstream)} }

// sightings finds the files of the repositories that the user has named, and then those of the catalogue's libraries.
func (f *finder) sightings() (all []sighting) {
	for _, m := range f.Matches {
		all = append(all, f.sightingsOf(m)...)
	}
	suspects := f.suspects()
	for _, i := range slices.Sorted(maps.Keys(suspects)) {
		for _, cluster := range clustersOf(suspects[i]) {
			if s, isSure := f.judge(f.Libraries[i], cluster); isSure {
				all = append(all, s)
			}
		}
	}
	return all
}

func (f *finder) sightingsOf(m Match) (all []sighting) {
	var files, others []*file
	for _, name := range slices.Sorted(maps.Keys(m.Originals)) {
		switch file := f.file(name); {
		case file == nil, f.isInManaged(name), IsVendored(m.Originals[name]):
		case file.role == pairing.Code:
			files = append(files, file)
		case file.role == pairing.Data, isScript(name):
			others = append(others, file)
		}
	}
	if files == nil {
		files = others
	}
	for _, cluster := range clustersOf(files) {
		if slices.ContainsFunc(cluster, func(file *file) bool { return IsOwnWork(m.Originals[file.path]) }) {
			says := fmt.Sprintf("%s has the originals of %s", quote.Path(m.Upstream), quote.Count(len(cluster), "file"))
			all = append(all, sighting{clue: clue{trust: ByContent, says: says, name: m.Name, upstream: m.Upstream}, files: cluster})
		}
	}
	return all
}

// suspects returns, by a library's position, the files that hold an identifier of it.
// Libraries bundle each other, so a file counts only for those that it is most like.
func (f *finder) suspects() map[int][]*file {
	owners := map[string][]int{}
	for i, library := range f.Libraries {
		for _, identifier := range library.Identifiers {
			owners[identifier] = append(owners[identifier], i)
		}
	}
	suspects := map[int][]*file{}
	for _, file := range f.files {
		scores, best := map[int]int{}, 0
		for _, identifier := range file.identifiers {
			for _, i := range owners[identifier] {
				scores[i]++
			}
		}
		for i := range scores {
			switch library := f.Libraries[i]; {
			case !isInLanguageOf(library, file.path):
				delete(scores, i) // It is a binding, or a port.
			case hasNameOf(library, file.path):
				scores[i] += 2
			}
			best = max(best, scores[i])
		}
		for i, score := range scores {
			if score == best {
				suspects[i] = append(suspects[i], file)
			}
		}
	}
	return suspects
}

func isInLanguageOf(library catalogue.Library, name string) bool {
	return slices.ContainsFunc(library.Files, func(theirs string) bool { return pairing.HaveOneLanguage(theirs, name) })
}

// hasNameOf reports whether a file is called as one of a library's, but for a prefix, a version or the extension.
func hasNameOf(library catalogue.Library, name string) bool {
	ours := "_" + strings.Join(wordsOf(nameOfPath(name, false)), "_")
	return slices.ContainsFunc(library.Files, func(theirs string) bool {
		return strings.HasSuffix(ours, "_"+strings.Join(wordsOf(stemOf(theirs)), "_"))
	})
}

// clustersOf splits a library's files, which are in order, into copies.
//
// It goes folder by folder. A folder joins the copy before it, unless it lies far from that one, the two are
// neighbours in a vendor folder or at the root, or most of its file names are repeats.
func clustersOf(files []*file) (clusters [][]*file) {
	const farthest = 3
	byFolder := map[string][]*file{}
	for _, file := range files {
		byFolder[object.Parent(file.path)] = append(byFolder[object.Parent(file.path)], file)
	}
	var root string
	var names map[string]bool
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		next, repeated := byFolder[folder], 0
		for _, file := range next {
			if names[path.Base(file.path)] {
				repeated++
			}
		}
		common := CommonFolder([]string{object.Join(root, "x"), next[0].path})
		here, _ := object.Below(folder, common)
		there, _ := object.Below(root, common)
		isNear := strings.Count(here, "/") < farthest && strings.Count(there, "/") < farthest && !IsVendored(here+"/") && !IsVendored(there+"/")
		areSiblings := (vendorNameOf(common) != noVendorName && !isGeneric(path.Base(common))) || common == ""
		isSplit := isGeneric(firstPart(here)) && isGeneric(firstPart(there)) // As into include and src.
		isSecondCopy := 2*repeated > len(next) && (there != "" || len(names) <= 2*repeated)
		if clusters == nil || !isNear || (areSiblings && !isSplit) || isSecondCopy {
			clusters = append(clusters, nil)
			common = folder
			names = map[string]bool{}
		}
		root = common
		clusters[len(clusters)-1] = append(clusters[len(clusters)-1], next...)
		for _, file := range next {
			names[path.Base(file.path)] = true
		}
	}
	return clusters
}

func firstPart(name string) string {
	first, _, _ := strings.Cut(name, "/")
	return first
}

// judge says whether a cluster is a copy of a library. It scores a point for each of the library's identifiers, one if a file
// with an identifier has one of the library's file names, and one if such a name stands in a vendor folder or under the library's name.
// Three make a copy: code that only calls a library may use an identifier or two, but does not have its file names as well.
func (f *finder) judge(library catalogue.Library, cluster []*file) (s sighting, isSure bool) {
	const enough = 3
	var held, inNamed []string
	identifiersOf := func(file *file) []string {
		return slices.DeleteFunc(slices.Clone(file.identifiers), func(id string) bool { return !slices.Contains(library.Identifiers, id) })
	}
	for _, file := range cluster {
		if hasNameOf(library, file.path) {
			inNamed = append(inNamed, identifiersOf(file)...)
		}
	}
	s = sighting{clue: clue{trust: ByCatalogue, name: library.Name, upstream: library.Repository}, library: library}
	isNamed, isPlaced := len(inNamed) > 0, false
	for _, file := range cluster {
		own := identifiersOf(file)
		held = append(held, own...)
		switch {
		case hasNameOf(library, file.path):
			s.files = append(s.files, file)
			isPlaced = isPlaced || IsVendored(file.path) || resemblesAny(library.Name, append(strings.Split(object.Parent(file.path), "/"), stemOf(file.path)))
		case len(own) > 1 && slices.ContainsFunc(own, func(id string) bool { return !slices.Contains(inNamed, id) }):
			s.files = append(s.files, file) // It is renamed. With nothing new, it would only have borrowed from its neighbour.
		}
	}
	if s.files == nil {
		s.files = cluster
	}
	held = slices.Compact(slices.Sorted(slices.Values(held)))
	weight := len(held)
	if isNamed {
		weight++
	}
	if isPlaced {
		weight++
	}
	s.says = fmt.Sprintf("it holds %s of %s, such as %s", quote.Count(len(held), "identifier"), library.Name, held[0])
	first := s.files[0]
	isAtHome := isAllGeneric(object.Parent(first.path))
	hasOurName := slices.ContainsFunc(s.names(), f.us.isCalled) && !IsVendored(first.path) && (isAtHome || !f.isBindingOf(library))
	// One identifier may be the include guard of our wrapper, which is called as the library is.
	mayWrap := len(held) == 1 && !IsVendored(first.path)
	isSignedByUs := (isAtHome || mayWrap) && f.us.owns(first.notice) && !f.isSignedByOthers(first)
	s.isOurs = hasOurName || isSignedByUs
	return s, weight >= enough
}

// isBindingOf reports whether the project is only a package of another language than a library's.
// Such a package often has the name of the library that it wraps, as python-lz4 is lz4 on PyPI.
func (f *finder) isBindingOf(library catalogue.Library) bool {
	extensions := map[string]string{osv.Go: ".go", osv.Crates: ".rs", osv.PyPI: ".py", osv.NPM: ".js"}
	manifests, _ := manifest.In(f.snapshot, "") // One that cannot be read says nothing.
	isPackaged := slices.ContainsFunc(manifests, func(m manifest.Manifest) bool { return isInLanguageOf(library, extensions[m.Ecosystem]) })
	isBuilt := slices.ContainsFunc(f.folders[""].files, func(file *file) bool { return isOneOf(file.path, projectFiles) })
	return len(manifests) > 0 && !isPackaged && !isBuilt
}

// isSignedByOthers reports whether a file's notice has names beside ours, as when we have signed a copy that we changed.
func (f *finder) isSignedByOthers(file *file) bool {
	others := slices.DeleteFunc(slices.Clone(file.notice.holders), func(word string) bool { return f.us.holders[word] })
	return len(others) > 1
}

// placeSightings lets each sighting name the copy that it lies in, or else makes it a copy of its own.
func (f *finder) placeSightings(sightings []sighting) {
	sightings = slices.DeleteFunc(sightings, func(s sighting) bool { return s.isOurs })
	// A library that is in a folder of its name comes first, so that the others in that folder are seen to be within it.
	var rest []sighting
	for _, s := range sightings {
		if folder := f.namesakeFolder(&s); folder != "" {
			f.addSighting(&s, s.files, folder)
		} else {
			rest = append(rest, s)
		}
	}
	slices.SortStableFunc(rest, func(a, b sighting) int { return len(b.files) - len(a.files) })
	for _, s := range rest {
		files := s.files
		if s.trust == ByCatalogue {
			files = f.withCompanions(slices.Concat(files, f.neighboursOf(&s)))
		}
		if outer := f.around(CommonFolder(pathsOf(files))); outer != nil && f.isMainLibrary(outer, &s, files) {
			f.add(s.clue, outer.paths...)
		} else {
			f.addSighting(&s, files, f.extentOfSighting(&s, files)...)
		}
	}
	f.placeOtherHalves(sightings)
}

// placeOtherHalves finds the sources of a library whose identifiers are in headers that lie elsewhere.
// They are in a folder of its name, and most bear the same copyright.
func (f *finder) placeOtherHalves(sightings []sighting) {
	byName := map[string][]string{}
	for _, folder := range f.folderNames() {
		byName[keyOf(path.Base(folder))] = append(byName[keyOf(path.Base(folder))], folder)
	}
	for _, s := range sightings {
		theirs := s.files[0].notice
		for _, folder := range byName[keyOf(s.name)] {
			if len(theirs.holders) == 0 || f.around(folder) != nil || f.isInManaged(folder+"/") || object.Within(s.files[0].path, folder) {
				continue
			}
			code := codeAmong(f.within(folder))
			signed := slices.DeleteFunc(slices.Clone(code), func(file *file) bool { return !slices.Equal(file.notice.holders, theirs.holders) })
			if 2*len(signed) > len(code) {
				half := s.clue
				half.says = "it has the name and the copyright of " + s.name
				f.add(half, folder)
			}
		}
	}
}

// extentOfSighting takes even a folder such as lib for the copy, if content shows that it holds no other code.
func (f *finder) extentOfSighting(s *sighting, files []*file) []string {
	extent := f.extentOf(files)
	if folder := CommonFolder(extent); s.trust == ByContent && len(extent) > 1 && f.mayBeCopy(folder) && f.folders[folder].allCode == len(files) {
		return []string{folder}
	}
	return extent
}

func (f *finder) addSighting(s *sighting, core []*file, paths ...string) {
	if p := f.add(s.clue, paths...); p.isFolder && len(p.clues) == 1 {
		p.core = pathsOf(core) // Our own code may lie beside it.
	}
}

// namesakeFolder returns the folder around a sighting that is called as the library is, or "". It prefers a copy, and then the outermost.
func (f *finder) namesakeFolder(s *sighting) (namesake string) {
	for folder := CommonFolder(pathsOf(s.files)); folder != "" && !f.vendors[folder]; folder = object.Parent(folder) {
		if p := f.places[folder]; p != nil {
			isAlike := resemblesAny
			if namesake != "" {
				isAlike = isAnyOf
			}
			if slices.ContainsFunc(p.names(), func(name string) bool { return isAlike(name, s.names()) }) {
				return folder
			}
			break
		}
		// Our code that uses a library often lies beside it, in a folder of its name.
		const mostFilesForOneOfOurs = 8
		code := codeAmong(f.within(folder))
		own, _ := f.us.count(code)
		if resemblesAny(nameOfPath(folder, true), s.names()) && (mostFilesForOneOfOurs*own <= len(code) || f.us.owns(s.files[0].notice)) {
			namesake = folder
		}
	}
	return namesake
}

// neighboursOf returns the code beside a sighting that is the library's too, though it holds none of the identifiers.
func (f *finder) neighboursOf(s *sighting) (neighbours []*file) {
	seen := map[string]bool{}
	for _, file := range s.files {
		if folder := object.Parent(file.path); !seen[folder] {
			seen[folder] = true
			neighbours = append(neighbours, codeAmong(f.folders[folder].files)...)
		}
	}
	return slices.DeleteFunc(neighbours, func(other *file) bool { return f.places[other.path] != nil || !f.belongs(other, s) })
}

func (f *finder) belongs(other *file, s *sighting) bool {
	if len(other.identifiers) > 0 && !slices.ContainsFunc(other.identifiers, func(id string) bool { return slices.Contains(s.library.Identifiers, id) }) {
		return false
	}
	isListed := slices.ContainsFunc(s.library.Files, func(name string) bool { return path.Base(name) == path.Base(other.path) })
	hasPrefix := func(name string) bool { return strings.HasPrefix(stemOf(name), strings.ToLower(s.name)) }
	theirs := s.files[0].notice
	switch {
	case isListed && stemOf(other.path) != "__init__": // Each package has one, and so has ours.
		return true
	case !slices.Equal(theirs.holders, other.notice.holders):
		return false
	case f.us.owns(other.notice): // Where a copy is most of the code, its holder passes for ours.
		return hasPrefix(other.path) && hasPrefix(object.Parent(other.path))
	case hasPrefix(other.path):
		return true
	}
	// In a vendor folder, one author's files are often several libraries.
	return len(theirs.holders) > 0 && !f.vendors[object.Parent(other.path)]
}

// isMainLibrary reports whether a folder of another name is a copy of the sighted library, and does not just hold one.
func (f *finder) isMainLibrary(outer *place, s *sighting, files []*file) bool {
	folder := outer.paths[0]
	below, _ := object.Below(CommonFolder(pathsOf(files)), folder)
	var named []string
	for _, c := range outer.clues {
		if c.upstream != "" && c.trust == s.trust {
			named = append(named, c.upstream)
		}
	}
	isMost := 2*len(files) > f.folders[folder].allCode
	switch {
	case slices.Contains(named, s.upstream), isMost:
		return true
	case len(named) > 0, s.trust == ByContent, IsVendored(below + "/"):
		return false
	}
	hasItsName := slices.ContainsFunc(s.files, func(file *file) bool { return resembles(nameOfPath(folder, true), stemOf(file.path)) })
	hasOwnNamesake := slices.ContainsFunc(codeAmong(f.within(folder)), func(file *file) bool { return resembles(nameOfPath(folder, true), stemOf(file.path)) })
	isAtTop := isAllGeneric(below) && len(s.files) > 1 && !hasOwnNamesake
	return hasItsName || isAtTop
}

// isAllGeneric reports whether a path leads only through folders such as src and include.
func isAllGeneric(folder string) bool {
	return folder == "" || !slices.ContainsFunc(strings.Split(folder, "/"), func(part string) bool { return !isGeneric(part) })
}
