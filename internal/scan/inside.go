package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// lookInside returns what a copy says of itself.
func (f *finder) lookInside(p *place, files []*file) (clues []clue) {
	if p.isFolder {
		clues = f.labelsOf(p.paths[0])
	}
	names := p.names()
	declared := clue{trust: ByHint}
	var links []string
	for _, file := range mostInformative(files, names) {
		text := f.textOrEmpty(file)
		if file.role == pairing.Code && declared.version == "" {
			declared.version, declared.declaredIn = declaredVersion(text, names), file.path
		}
		const top = 16 << 10
		text = text[:min(len(text), top)]
		for _, repository := range append(f.othersIn(text), f.shortLinksIn(text)...) {
			// An add-on links to its host too, whose name is a part of its own.
			key := keyOf(repositoryName(repository))
			if slices.ContainsFunc(names, func(name string) bool { return resembles(key, name) && len(key) >= len(keyOf(name)) }) {
				links = append(links, repository)
			}
		}
	}
	clues = append(clues, clue{trust: ByHint, version: firstGroup(versionInName, path.Base(p.paths[0]))}, declared)
	for _, library := range f.Libraries {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, library.Name) }) {
			continue
		}
		isNamed := slices.ContainsFunc(p.clues, func(c clue) bool { return c.trust == ByCatalogue })
		isItsFile := func(file *file) bool {
			return isInLanguageOf(library, file.path) && (hasNameOf(library, file.path) || (p.isFolder && resembles(stemOf(file.path), library.Name)))
		}
		if !isNamed && slices.ContainsFunc(files, isItsFile) {
			clues = append(clues, clue{trust: ByHint, says: "its name and a file's are those of " + library.Name, upstream: library.Repository})
		}
	}
	if len(links) > 0 {
		link := slices.MinFunc(links, func(a, b string) int { return distance(repositoryName(a), names) - distance(repositoryName(b), names) })
		clues = append(clues, clue{trust: ByHint, says: "it links to " + quote.Path(link), upstream: link})
	}
	return clues
}

var loneAddress = pattern(`(?im)^(?:url:)?\s*(\S+://\S+)\s*$`)

// labelsOf returns what a folder's manifest, its UPSTREAM file and its path say of it.
func (f *finder) labelsOf(folder string) (clues []clue) {
	for _, note := range f.folders[folder].files {
		if isOneOf(lowerBase(note.path), "upstream upstream.md upstream.txt") {
			text := f.textOrEmpty(note)
			found := clue{trust: ByNote, says: "its " + path.Base(note.path) + " describes it", reason: reasonIn(text)}
			found.upstream = cmp.Or(cmp.Or(repositoriesIn(text)...), likeliestAddress(firstGroup(loneAddress, text)), likelyRepository(text))
			found.version = versionIn(passage{text: urlInText().ReplaceAllString(text, "")})
			clues = append(clues, found)
		}
	}
	if found, isThere := f.manifestIn(folder); isThere {
		clues = append(clues, found)
	}
	if parts := strings.Split(folder, "/"); len(parts) > 2 && isOneOf(parts[len(parts)-3], forges) {
		upstream, _ := repositoryAt("https://" + path.Join(parts[len(parts)-3:]...))
		clues = append(clues, clue{trust: ByHint, says: "its path is an address", upstream: upstream})
	}
	return clues
}

// distance is 0 for one of some names, 1 for another spelling of one, and else 2.
func distance(name string, names []string) int {
	switch {
	case slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) }):
		return 0
	case isAnyOf(name, names):
		return 1
	}
	return 2
}

var (
	shortLink = pattern(`(?:\bgithub(?:\.com)?|\btravis-ci\.\w+|/gh)[/:=>'" ]{1,6}(\w[\w-]*/\w[\w.-]*)`)
	pagesLink = pattern(`\b(\w[\w-]*)\.github\.(?:io|com)/(\w[\w.-]*)`)
)

// shortLinksIn returns the repositories on GitHub that a text gives without their address: in a badge, a line of set-up, or a link to their pages.
func (f *finder) shortLinksIn(text string) (repositories []string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "github") && !strings.Contains(line, "travis") && !strings.Contains(line, "/gh/") {
			continue
		}
		for _, found := range slices.Concat(shortLink().FindAllStringSubmatch(line, -1), pagesLink().FindAllStringSubmatch(line, -1)) {
			address := "https://github.com/" + strings.TrimSuffix(strings.TrimSuffix(path.Join(found[1:]...), ".svg"), ".png")
			repositories = append(repositories, f.othersIn(address)...)
		}
	}
	return repositories
}

// mostInformative returns the few files of a copy that are likeliest to say what it is.
func mostInformative(files []*file, names []string) []*file {
	const most = 8
	rank := func(file *file) int {
		stem := stemOf(file.path)
		switch {
		case stem == "readme":
			return 0
		case file.role != pairing.Code:
			return 4
		case strings.Contains(stem, "version"), resemblesAny(stem, names):
			return 1
		case stem == "__init__":
			return 2
		}
		return 3
	}
	type ranked struct {
		*file
		rank int
	}
	var all []ranked
	for _, file := range files {
		if r := rank(file); r < 4 {
			all = append(all, ranked{file, 100*r + strings.Count(file.path, "/")})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return a.rank - b.rank })
	files = nil
	for _, r := range all[:min(most, len(all))] {
		files = append(files, r.file)
	}
	return files
}

var (
	versionMacro  = pattern(`^\s*#\s*define\s+(\w+?)_(?:LIB_)?VERSION(?:_STRING|_STR)?\s+"?v?(` + versionNumber + `)`)
	versionPart   = pattern(`^\s*#\s*define\s+(\w+?)_(?:VERSION_)?(MAJOR|MINOR|PATCH|MICRO|RELEASE|REVISION)(?:_VERSION|LEVEL)?\s+\(?(\d+)\b`)
	pythonVersion = pattern(`^__version__\b[^"']*["'](` + versionNumber + `)["']`)
	banner        = pattern(`^[\s/*!#]*([\w.+-]+)[\s,-]+(?:v|[Vv]ersion )(` + versionNumber + `)`)
)

// declaredVersion returns the version that a file of code gives under one of the copy's names, or "".
func declaredVersion(text string, names []string) string {
	const bannerLines = 12
	parts, number := map[string]string{}, 0
	for line := range strings.Lines(text) {
		var found []string
		number++
		if number <= bannerLines {
			found = banner().FindStringSubmatch(line[:min(len(line), 200)])
		}
		if strings.HasPrefix(line, "__version__") {
			return firstGroup(pythonVersion, line)
		}
		mayDeclare := strings.Contains(line, "define") && slices.ContainsFunc([]string{"VERSION", "MAJOR", "MINOR", "PATCH"}, func(word string) bool { return strings.Contains(line, word) })
		if found == nil && mayDeclare {
			found = versionMacro().FindStringSubmatch(line)
			if part := versionPart().FindStringSubmatch(line); part != nil && resemblesAny(part[1], names) {
				parts[part[2]] = cmp.Or(parts[part[2]], part[3])
			}
		}
		if found != nil && resemblesAny(strings.TrimSuffix(found[1], path.Ext(found[1])), names) {
			return found[2]
		}
	}
	if third := cmp.Or(parts["PATCH"], parts["MICRO"], parts["RELEASE"], parts["REVISION"]); parts["MAJOR"] != "" && parts["MINOR"] != "" && third != "" {
		return parts["MAJOR"] + "." + parts["MINOR"] + "." + third
	}
	return ""
}

func isPatch(name string) bool { return isOneOf(path.Ext(name), ".patch .diff") }

// patchFiles is a project's patch files.
type patchFiles struct {
	paths    []string
	byTarget map[*place]string // One that changes a file of the copy, by that file's path from the root.
}

func (f *finder) patchFiles() patchFiles {
	all := patchFiles{byTarget: map[*place]string{}}
	for _, file := range f.files {
		if !isPatch(file.path) || isFixture(file.path) {
			continue
		}
		all.paths = append(all.paths, file.path)
		for line := range strings.Lines(f.textOrEmpty(file)) {
			if target, isHeader := strings.CutPrefix(line, "+++ "); isHeader {
				target, _, _ = strings.Cut(strings.TrimSpace(target), "\t")
				if changed := f.file(strings.TrimPrefix(target, "b/")); changed != nil {
					all.byTarget[f.around(changed.path)] = file.path
				}
			}
		}
	}
	return all
}

// globFor returns a glob of the patch files that are in a copy's folder, in a folder of its name, that have its name, or that change its files. It may be "".
func (all patchFiles) globFor(p *place) string {
	own := nameOfPath(p.paths[0], p.isFolder)
	for _, name := range all.paths {
		if !strings.Contains(name, own) {
			continue
		}
		folder, base := object.Parent(name), path.Base(name)
		isBeside := folder == p.paths[0] || (object.Parent(folder) == p.paths[0] && strings.Contains(lowerBase(folder), "patch"))
		folderName := strings.Trim(strings.ReplaceAll(lowerBase(folder), "patches", ""), "-_.")
		rest, hasName := strings.CutPrefix(base, own)
		switch {
		case isBeside, keyOf(folderName) == keyOf(own) && strings.Contains(strings.ToLower(folder), "patch"):
			return glob.Literal(folder) + "/*" + path.Ext(name)
		case hasName && strings.ContainsAny(rest[:min(1, len(rest))], "-."):
			return glob.Literal(object.Join(folder, own)) + "{,-*}" + path.Ext(name)
		}
	}
	if name := all.byTarget[p]; name != "" {
		return object.Join(glob.Literal(object.Parent(name)), "*"+path.Ext(name))
	}
	return ""
}
