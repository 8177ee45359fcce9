package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// vendorName is how surely a folder's name says that it holds others' code.
type vendorName int

const (
	noVendorName vendorName = iota
	possibleVendorName
	likelyVendorName
	sureVendorName
)

func vendorNameOf(folder string) vendorName {
	switch name := strings.Join(wordsOf(path.Base(folder)), ""); {
	case strings.HasPrefix(name, "thirdpart"), strings.HasPrefix(name, "3rdpart"), isOneOf(name, "vendored 3party 3rd 3p"), path.Base(folder) == "_vendor":
		return sureVendorName
	case isOneOf(name, "vendor vendors deps dep dependencies depend depends external externals extlib extlibs externallibs bundled subprojects"), strings.HasSuffix(name, "extern"):
		return likelyVendorName
	case isOneOf(name, "contrib ext lib libs libraries packages modules utilities support import imported"):
		return possibleVendorName
	}
	return noVendorName
}

// IsVendored reports whether a file lies below a folder whose name says that it holds copies.
func IsVendored(name string) bool {
	for folder := range strings.SplitSeq(object.Parent(name), "/") {
		if vendorNameOf(folder) >= likelyVendorName {
			return true
		}
	}
	return false
}

// isFixture reports whether a file is a test's input, which only plays a record or a licence.
func isFixture(name string) bool {
	isInTests := false
	for folder := range strings.SplitSeq(strings.ToLower(object.Parent(name)), "/") {
		if isOneOf(folder, "testdata test-data test_data fixtures fixture __fixtures__") || (isInTests && isOneOf(folder, "data resources cases")) {
			return true
		}
		isInTests = isInTests || isOneOf(folder, "test tests testing")
	}
	return false
}

// isAuxiliary reports whether a path leads through tests, examples or the like, which often have terms of their own.
func isAuxiliary(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(folder string) bool {
		return isOneOf(folder, "test tests testsuite example examples sample samples demo demos doc docs bench benchmark benchmarks t") || strings.HasSuffix(folder, "-tests")
	})
}

// IsOwnWork reports whether a file lies where a project keeps its own code. Equal content does not show who copied from whom,
// and an upstream may itself have copied what it has only in a vendor folder, or among its examples and tests.
func IsOwnWork(name string) bool { return !IsVendored(name) && !isAuxiliary(object.Parent(name)) }

// findVendorFolders takes each folder in a vendor folder for a copy.
func (f *finder) findVendorFolders(sightings []sighting) {
	hasSign := map[string]bool{} // The paths that are, or hold, a copy by other evidence.
	mark := func(name string) {
		for ; name != "" && !hasSign[name]; name = object.Parent(name) {
			hasSign[name] = true
		}
	}
	for name := range f.places {
		mark(name)
	}
	for _, s := range sightings {
		if !s.isOurs {
			mark(s.files[0].path)
		}
	}
	for _, folder := range f.folderNames() {
		switch {
		case !f.isVendorFolder(folder, hasSign):
		case f.isOneLibrary(folder, sightings):
			f.add(clue{trust: ByHint, says: "it has a licence and a changelog of its own"}, folder)
		default:
			f.takeChildren(folder, folder)
		}
	}
}

// isOneLibrary reports whether a vendor folder is itself the root of a known library, with its licence and its changelog.
func (f *finder) isOneLibrary(folder string, sightings []sighting) bool {
	has := func(stems string) bool {
		return slices.ContainsFunc(f.folders[folder].files, func(file *file) bool { return isOneOf(strings.ToLower(stemOf(file.path)), stems) })
	}
	isAtRoot := func(s sighting) bool {
		below, isBelow := object.Below(CommonFolder(pathsOf(s.files)), folder)
		return !s.isOurs && isBelow && isAllGeneric(below)
	}
	return has("license licence copying") && has("changelog changes news") && slices.ContainsFunc(sightings, isAtRoot)
}

// isVendorFolder reports whether a folder is there to hold copies. The less its name says, the more signs of copies it needs.
func (f *finder) isVendorFolder(folder string, hasSign map[string]bool) bool {
	name := vendorNameOf(folder)
	if name == noVendorName || f.places[folder] != nil || f.isInManaged(folder+"/") || isFixture(folder+"/") {
		return false
	}
	children, signs := f.folders[folder].folders, 0
	for _, child := range children {
		code := codeAmong(f.within(child))
		if _, foreign := f.us.count(code); hasSign[child] || 2*foreign > len(code) {
			signs++
		}
	}
	if name == possibleVendorName {
		return signs >= 2 && 3*signs >= 2*len(children) && f.around(folder) == nil
	}
	_, foreign := f.us.count(f.folders[folder].files)
	isPlain := object.Parent(folder) == "" || lowerBase(folder) == "vendor"
	return name == sureVendorName || isPlain || signs > 0 || hasSign[folder] || (foreign > 0 && f.around(folder) == nil)
}

// takeChildren takes each folder in a vendor folder for a copy. It descends into those that only sort the copies:
// by language, by host and owner, or into headers and sources.
func (f *finder) takeChildren(folder, vendor string) {
	f.vendors[folder] = true
	for _, child := range f.folders[folder].folders {
		name, inside := lowerBase(child), f.folders[child]
		isHost := func(name string) bool { return isOneOf(path.Ext(name), ".com .org .in .io .net .dev") }
		isOwner := isOneOf(lowerBase(folder), forges) || strings.HasPrefix(name, "@") || (isHost(lowerBase(folder)) && name == "x")
		isSorting := isOneOf(name, "python rust go js javascript css java c cpp include src lib libs") || isOwner || isHost(name)
		holdsCopies := len(codeAmong(inside.files)) == 0 && slices.ContainsFunc(inside.folders, func(name string) bool { return f.places[name] != nil && f.places[name].isManaged() })
		switch {
		case f.isInManaged(child):
		case f.places[child] == nil && (isSorting || holdsCopies):
			f.takeChildren(child, vendor)
		case strings.HasPrefix(name, "."), strings.HasSuffix(name, "-info"), isOneOf(name, "patches licenses licences cmake __pycache__"), vendorNameOf(child) >= likelyVendorName:
		case f.places[child] != nil || !f.isMostlyOurs(child):
			f.add(clue{trust: ByHint, says: "it lies in " + quote.Path(vendor)}, child)
		}
	}
}

// isMostlyOurs reports a folder of our own code in a folder such as lib. Under a surer name, such as vendor, our other projects count as copies too.
func (f *finder) isMostlyOurs(folder string) bool {
	code := codeAmong(f.within(folder))
	own, _ := f.us.count(code)
	return vendorNameOf(object.Parent(folder)) == possibleVendorName && 2*own > len(code)
}

// findLooseFiles takes the code that lies directly in a vendor folder for copies, one for each name.
func (f *finder) findLooseFiles() {
	for _, folder := range f.folderNames() {
		if !f.vendors[folder] || (vendorNameOf(folder) == possibleVendorName && !f.vendors[object.Parent(folder)]) {
			continue
		}
		for _, loose := range codeAmong(f.folders[folder].files) {
			if f.places[loose.path] == nil && !f.isGlue(loose) {
				f.add(clue{trust: ByHint, says: "it lies in " + quote.Path(folder)}, pathsOf(f.withCompanions([]*file{loose}))...)
			}
		}
	}
}

// isGlue reports whether a file in a vendor folder is ours: it bears our copyright, or it stands for a folder, as a stub does.
func (f *finder) isGlue(loose *file) bool {
	stem := nameOfPath(loose.path, false)
	return isOneOf(stem, "__init__ index mod doc") || f.isFolder(object.Join(object.Parent(loose.path), stem)) || f.us.owns(loose.notice)
}

// IsCalledGlue reports whether a file's name says that it compiles or wraps a library.
func IsCalledGlue(name string) bool {
	return slices.ContainsFunc(wordsOf(stemOf(name)), func(word string) bool { return isOneOf(word, "impl implementation wrap wrapper glue shim") })
}

// IsWrapping reports whether a file is of the kind that a project puts at the top of a copy: a record, or what builds it.
func IsWrapping(name string) bool {
	return isRecord(name) || isOneOf(path.Base(name), "BUILD BUILD.gn BUILD.bazel BUCK Android.bp Android.mk moz.build meson.build SCsub CMakeLists.txt Makefile build.sh")
}

// withCompanions adds the code beside some files that has one of their stems, as a header has, unless it is a copy already.
func (f *finder) withCompanions(files []*file) []*file {
	all := slices.Clone(files)
	for _, file := range files {
		for _, other := range f.folders[object.Parent(file.path)].codeCalled(stemOf(file.path)) {
			if f.places[other.path] == nil {
				all = append(all, other)
			}
		}
	}
	slices.SortFunc(all, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return slices.Compact(all)
}

// extentOf returns the largest folder that some files of code nearly fill, or else their paths. It stays within a vendor folder or a copy.
func (f *finder) extentOf(files []*file) []string {
	paths := pathsOf(files)
	extent := paths
	for folder := CommonFolder(paths); f.mayBeCopy(folder); folder = object.Parent(folder) {
		others := f.folders[folder].allCode - len(files)
		if others > 0 && (isGeneric(path.Base(folder)) || 3*others > len(files)) {
			break
		}
		// A script may be the only code among a site's pages.
		isFilled := len(f.within(folder)) <= 2*len(files)+4
		hasNamedFolder := len(extent) == 1 && f.isFolder(extent[0]) && !isGeneric(path.Base(extent[0]))
		if !isFilled || hasNamedFolder {
			break
		}
		extent = []string{folder}
	}
	if name := path.Base(extent[0]); isGeneric(name) || isAuxiliary(name) || (len(files) == 1 && !resembles(name, stemOf(paths[0]))) {
		return paths
	}
	return extent
}

func (f *finder) mayBeCopy(folder string) bool {
	return folder != "" && !f.vendors[folder] && f.places[folder] == nil
}
