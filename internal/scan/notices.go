package scan

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/manifest"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// notice is what the top of a file says of its authors and its terms.
type notice struct {
	holders     []string // The words in their names.
	grant       string   // A phrase of the licence, if it is spelled out.
	isGenerated bool     // A tool has written the file.
	namesUs     bool     // It speaks of the project.
	hasLink     bool     // It gives a repository.
	origin      string   // The repository that it says that the file is copied from.
}

// signer returns the first two words of the holders, which are enough to tell the first holder from others.
func (n notice) signer() string { return strings.Join(n.holders[:min(2, len(n.holders))], " ") }

// grants has a phrase of each common licence.
var grants = []string{
	"permission is hereby granted", "redistribution and use in source", "permission to use, copy", "provided 'as-is'", "public domain",
	"general public license", "apache license", "boost software license", "mozilla public", "use of this source code is governed", "licensed under",
}

func noticeIn(content []byte, ourNames []string) (n notice) {
	const top = 2500
	head := bytes.ToLower(content[:min(len(content), top)])
	for line := range bytes.Lines(head) {
		n.holders = append(n.holders, holdersIn(line)...)
	}
	if i := slices.IndexFunc(grants, func(phrase string) bool { return bytes.Contains(head, []byte(phrase)) }); i >= 0 {
		n.grant = grants[i]
	}
	n.isGenerated = bytes.Contains(head, []byte("generated ")) || bytes.Contains(head, []byte("made by gnu"))
	// A copy that we have adapted includes our headers, so only what comes before them counts.
	comment, _, _ := bytes.Cut(head, []byte("\n#include"))
	n.namesUs = slices.ContainsFunc(ourNames, func(name string) bool { return hasWord(comment, name) })
	n.hasLink = n.grant != "" && bytes.Contains(head, []byte("://git"))
	if bytes.Contains(head, []byte("d from")) && bytes.Contains(head, []byte("://")) {
		n.origin = likelyRepository(firstGroup(copiedFrom, string(content[:min(len(content), top)])))
	}
	return n
}

// copiedFrom allows only comments before it. Further down, the words are about one function.
var copiedFrom = pattern(`(?i)\A\x{feff}?(?:[ \t]*(?:(?://|/?\*|#[ !]).*|#)?\r?\n)*[ \t/*#]+(?:this file (?:is|was) )?(?:copied|vendored|imported) from:?[\s/*#<]+(\S+)`)

// findByHeaders finds the files whose first comment says where they are copied from. One within a folder that is a copy came with that.
func (f *finder) findByHeaders() {
	groups := map[string][]*file{}
	for _, file := range f.files {
		origin := file.notice.origin
		if origin == "" || isFixture(file.path) || f.us.isCalled(repositoryName(origin)) || f.around(object.Parent(file.path)) != nil {
			continue
		}
		key := object.Parent(file.path) + "\x00" + origin
		groups[key] = append(groups[key], file)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		first := groups[key][0]
		says := quote.Path(path.Base(first.path)) + " says where it is copied from"
		f.add(clue{trust: ByNote, says: says, upstream: first.notice.origin}, pathsOf(groups[key])...)
	}
}

func hasWord(text []byte, word string) bool {
	for {
		before, after, isThere := bytes.Cut(text, []byte(word))
		if !isThere {
			return false
		}
		startsWord, endsWord := len(before) == 0 || isNoLetterOrDigit(rune(before[len(before)-1])), len(after) == 0 || isNoLetterOrDigit(rune(after[0]))
		if startsWord && endsWord {
			return true
		}
		text = after
	}
}

const noHolder = "copyright c by the and all rights reserved inc ltd llc gmbh corp corporation co authors author contributors developers " +
	"project team present current others other its of for software foundation free notice holder holders owner year yyyy name com org net www http https"

// holdersIn returns the words of the names in a copyright line, which is in lower case.
func holdersIn(line []byte) (words []string) {
	_, rest, isNotice := bytes.Cut(line, []byte("copyright"))
	if !isNotice {
		_, rest, isNotice = bytes.Cut(line, []byte("(c) 20"))
	}
	if !isNotice {
		return nil
	}
	// The word alone is part of many a licence's terms.
	text := string(rest[:min(len(rest), 120)])
	isOpening := len(bytes.TrimLeft(line, " \t/*#;-@!")) == len("copyright")+len(rest) && !strings.ContainsAny(text, ",;") && strings.Count(text, " ") < 7
	if !isOpening && !strings.ContainsAny(text, "0123456789©") && !strings.Contains(text, "(c)") {
		return nil
	}
	text, _, _ = strings.Cut(text, "<")
	for _, word := range wordsOf(strings.ReplaceAll(text, "©", " ")) {
		if len(word) > 2 && word[0] > '9' && !isOneOf(word, noHolder) {
			words = append(words, word)
		}
	}
	return words
}

// project is the owner of a tree of code: its names, and the words in the names of its copyright holders.
type project struct {
	names   []string
	holders map[string]bool
}

func (p project) owns(n notice) bool {
	return slices.ContainsFunc(n.holders, func(word string) bool { return p.holders[word] })
}

func (p project) isForeign(n notice) bool { return len(n.holders) > 0 && !p.owns(n) }

var (
	buildName = pattern(`(?im)^\s*(?:project|AC_INIT)\s*\(\s*([\["'][\w .+-]+|[\w.+-]+)`)
	// A README gives the name as its title, or in a sentence such as "Foo is a ...".
	titleWord = pattern(`(?i)\A(?:[\[<!\s].*\n|\n)*(?:#+ *)?(?:welcome to |about |what is |the )?([a-z][\w.+-]*)(?: project| library)?\??(?: *(?:\n|\z)|[:,] | [-–—\[])`)
	subject   = pattern(`(?im)^[*\[]*([a-z][\w.+-]*)\S* is (?:an?|the) `)
	ciBadge   = pattern(`github\.com/[\w-]+/([\w.-]+)/(?:actions/)?workflows/`)
)

// projectFiles are the build files that name a C or C++ project.
const projectFiles = "CMakeLists.txt configure.ac meson.build"

// ourNames returns what the project calls itself, in lower case.
func (f *finder) ourNames() (names []string) {
	for _, remote := range f.Remotes {
		names = append(names, repositoryName(remote))
	}
	manifests, _ := manifest.In(f.snapshot, "") // One that cannot be read names nothing.
	for _, m := range manifests {
		names = append(names, path.Base(m.Name))
	}
	for _, file := range f.folders[""].files {
		if isOneOf(file.path, projectFiles) {
			names = append(names, strings.TrimLeft(firstGroup(buildName, f.textOrEmpty(file)), `["'`))
		} else if stemOf(file.path) == "readme" {
			text := f.textOrEmpty(file)
			top := text[:min(len(text), 2000)]
			names = append(names, firstGroup(titleWord, text), firstGroup(subject, top), firstGroup(ciBadge, top))
		}
	}
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return isOneOf(name, " this it here there readme introduction overview about") })
}

// isCalled reports whether a name is the project's own.
func (p project) isCalled(name string) bool { return isAnyOf(name, p.names) }

// holdersOf returns the copyright holders of a folder's code: the first holder in its licence, and those whom many of its files name.
func (f *finder) holdersOf(folder string) map[string]bool {
	holders := map[string]bool{}
	for _, licence := range f.ownLicencesIn(folder) {
		for _, word := range f.licenceHolders(licence) {
			holders[word] = true
		}
	}
	counts, all, signed := map[string]int{}, 0, 0
	for _, file := range codeAmong(f.within(folder)) {
		if below, _ := object.Below(file.path, folder); IsVendored(below) || f.isLicensedApart(file.path, folder) {
			continue
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(file.notice.holders))) {
			counts[word]++
		}
		all, signed = all+1, signed+min(len(file.notice.holders), 1)
	}
	for word, count := range counts {
		holders[word] = holders[word] || (count > 2 && 4*count >= signed && 6*count >= all)
	}
	return holders
}

// isLicensedApart reports whether a file has a licence that is nearer than a folder's.
func (f *finder) isLicensedApart(name, folder string) bool {
	for name = object.Parent(name); name != folder; name = object.Parent(name) {
		if len(f.licencesIn(name)) > 0 {
			return true
		}
	}
	return false
}

func (t *tree) licencesIn(folder string) []*file { return t.folders[folder].licences }

// ownLicencesIn leaves out those that are named after what the project bundles, such as LICENSE.zlib, if there is a plain one.
func (t *tree) ownLicencesIn(folder string) []*file {
	isThirdParty := func(word string) bool {
		return !isOneOf(word, "license licence copying copyright txt md rst mit apache bsd lesser")
	}
	own := slices.DeleteFunc(slices.Clone(t.licencesIn(folder)), func(licence *file) bool {
		return slices.ContainsFunc(wordsOf(path.Base(licence.path)), isThirdParty)
	})
	if len(own) == 0 {
		return t.licencesIn(folder)
	}
	return own
}

// licenceHolders returns those of the first copyright lines. Later ones are often for bundled code.
func (f *finder) licenceHolders(licence *file) (holders []string) {
	text := f.textOrEmpty(licence)
	for line := range strings.Lines(strings.ToLower(text[:min(len(text), 1500)])) {
		found := holdersIn([]byte(line))
		if len(found) == 0 && len(holders) > 0 {
			break
		}
		holders = append(holders, found...)
	}
	return holders
}

// findLicensed finds the folders of code whose licence is not that of the project around them.
func (f *finder) findLicensed() {
	holders, hasParts := map[string]project{"": f.us}, map[string]bool{}
	for _, folder := range f.folderNames() {
		licences := f.licencesIn(folder)
		if len(licences) == 0 {
			licences = f.licencesOfParts(folder)
			hasParts[folder] = licences != nil
		}
		isPart := hasParts[object.Parent(folder)] && f.places[object.Parent(folder)] != nil
		if len(licences) == 0 || isPart || !f.mayBeLicensedCopy(folder) {
			continue
		}
		code := codeAmong(f.within(folder))
		outer := object.Parent(folder)
		for holders[outer].holders == nil {
			outer = object.Parent(outer)
		}
		if f.isThirdParty(licences, code, holders[outer], outer) {
			f.add(clue{trust: ByHint, says: "it has a licence of its own"}, folder)
			holders[folder] = project{holders: f.holdersOf(folder)}
		}
	}
}

// licencesOfParts returns the licence that each subfolder with code repeats, if one of those is such as src, and no code lies beside them.
func (f *finder) licencesOfParts(folder string) (licences []*file) {
	if folder == "" || vendorNameOf(folder) != noVendorName {
		return nil
	}
	parts := f.folders[folder].folders
	i := slices.IndexFunc(parts, func(part string) bool { return isGeneric(path.Base(part)) && len(f.licencesIn(part)) > 0 })
	if i < 0 || len(codeAmong(f.folders[folder].files)) > 0 {
		return nil
	}
	licences = f.licencesIn(parts[i])
	for _, part := range parts {
		isAlike := slices.ContainsFunc(f.licencesIn(part), func(other *file) bool { return other.Blob == licences[0].Blob })
		if !isAlike && f.folders[part].allCode > 0 {
			return nil
		}
	}
	return licences
}

// mayBeLicensedCopy rules out the folders that have a licence for another reason: assets, examples, and our own bindings.
func (f *finder) mayBeLicensedCopy(folder string) bool {
	const mostFilesForOneOfCode = 8
	files := f.within(folder)
	switch {
	case folder == "", isFixture(folder + "/"), f.isInManaged(folder), vendorNameOf(folder) >= likelyVendorName:
		return false
	case isAuxiliary(path.Base(folder)), isOneOf(lowerBase(folder), "resources assets data licenses licences"), mostFilesForOneOfCode*len(codeAmong(files)) < len(files):
		return false
	case IsVendored(folder):
		return true
	}
	described, _ := f.manifestIn(folder)
	return !resemblesAny(path.Base(folder), f.us.names) && !f.us.isCalled(repositoryName(described.upstream))
}

// isThirdParty reports whether a licensed folder belongs to someone other than the project around it.
// It goes by the licence's holders or, since the GPL and Apache's licence name none, by those of the code.
func (f *finder) isThirdParty(licences, code []*file, outer project, outerFolder string) bool {
	var terms notice
	for _, licence := range licences {
		terms.holders = append(terms.holders, f.licenceHolders(licence)...)
	}
	own, foreign := outer.count(code)
	switch {
	case 2*own > len(code):
		return false
	case isAuxiliary(object.Parent(licences[0].path)) && !IsVendored(licences[0].path):
		return foreign > own // A licence there is often that of the data.
	case len(terms.holders) > 0:
		return !outer.owns(terms)
	case own+foreign > 0:
		return foreign > own
	}
	opening := func(licence *file) string {
		words := wordsOf(f.textOrEmpty(licence))
		return strings.Join(words[:min(len(words), 8)], " ")
	}
	return !slices.ContainsFunc(f.licencesIn(outerFolder), func(ours *file) bool { return opening(ours) == opening(licences[0]) })
}

// count says how many files name the project as a holder, and how many name only others.
func (p project) count(files []*file) (own, foreign int) {
	for _, file := range files {
		if p.owns(file.notice) {
			own++
		} else if p.isForeign(file.notice) {
			foreign++
		}
	}
	return own, foreign
}

// findForeignFiles finds single files among our own. Another's copyright is weak evidence, since contributors sign too.
// So a file must also be minified, or spell out terms that ours seldom do. It must then give its repository, not be alone,
// or have terms that we never use.
func (f *finder) findForeignFiles() {
	const seldom = 10 // One in so many.
	code := slices.DeleteFunc(codeAmong(f.files), func(file *file) bool {
		return f.around(file.path) != nil || f.isInManaged(file.path) || isFixture(file.path)
	})
	granted, signed := map[string]int{}, map[string][]*file{}
	for _, file := range code {
		granted[file.notice.grant]++
		signed[file.notice.signer()] = append(signed[file.notice.signer()], file)
	}
	ourGrants := f.ourGrants(code)
	groups := map[string][]*file{}
	var order []string
	for _, file := range code {
		n := file.notice
		hasOtherTerms := n.grant != "" && granted[n.grant] <= max(len(code)/seldom, 2) && !n.isGenerated
		if !f.us.isForeign(n) || n.namesUs || (!hasOtherTerms && !isMinified(file)) {
			continue
		}
		key := object.Parent(file.path) + "\x00" + n.signer()
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], file)
	}
	for _, key := range order {
		first, files := groups[key][0], f.withCompanions(groups[key])
		isLibrary := (len(groups[key]) > 1 || (len(ourGrants) > 0 && !ourGrants[first.notice.grant])) && !isAuxiliary(object.Parent(first.path))
		if !isLibrary && !slices.ContainsFunc(groups[key], func(file *file) bool { return isMinified(file) || file.notice.hasLink }) {
			continue
		}
		if f.around(first.path) == nil { // Or else it has come with an earlier group's folder.
			says := quote.Path(path.Base(first.path)) + " has another's copyright and terms"
			f.add(clue{trust: ByHint, says: says}, f.extentOf(f.withSameHolder(files, signed[first.notice.signer()]))...)
		}
	}
}

// withSameHolder widens some files to all that the same holder has signed, in the largest folder around them that holds little other code.
func (f *finder) withSameHolder(files, signed []*file) []*file {
	const mostOthers = 10 // One in so many.
	for folder := CommonFolder(pathsOf(files)); f.mayBeCopy(folder) && vendorNameOf(folder) == noVendorName; folder = object.Parent(folder) {
		there, all := filesBelow(signed, folder), f.folders[folder].allCode
		if mostOthers*(all-len(there)) > all {
			break
		}
		if len(there) > len(files) {
			files = f.withCompanions(there)
		}
	}
	return files
}

// ourGrants returns the licence phrases of the project's licence, and of the code that it has signed.
func (f *finder) ourGrants(code []*file) map[string]bool {
	ours := map[string]bool{}
	for _, licence := range f.ownLicencesIn("") {
		text := strings.ToLower(f.textOrEmpty(licence))
		for _, phrase := range grants {
			ours[phrase] = ours[phrase] || strings.Contains(text, phrase)
		}
	}
	for _, file := range code {
		if f.us.owns(file.notice) {
			ours[file.notice.grant] = true
		}
	}
	return ours
}

func isMinified(f *file) bool { return strings.Contains(lowerBase(f.path), ".min.") }
