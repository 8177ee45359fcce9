package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// passage is a part of a note that may be about one copy: a section, an item of a list, a row of a table, or a whole script.
type passage struct{ title, text string }

// mention is what a record says of a copy that does not lie beside it.
type mention struct {
	record *file
	names  []string
	clue
}

// readNotes reads the notes that have no fixed form: a vendor folder's README, a list of third parties, and the scripts that update copies.
func (f *finder) readNotes() {
	byKey := map[string][]*place{}
	for _, p := range f.all() {
		for _, name := range p.names() {
			if key := keyOf(name); !p.isManaged() && !slices.Contains(byKey[key], p) {
				byKey[key] = append(byKey[key], p)
			}
		}
	}
	describeFrom := func(note *file, name string, found clue) (isKnown bool) {
		// A note speaks of the copies of its own project, which may be a copy itself.
		home := f.around(note.path)
		for _, p := range byKey[keyOf(name)] {
			if p == home || f.around(object.Parent(p.paths[0])) == home {
				found.trust, found.says = ByNote, quote.Path(note.path)+" names it"
				p.clues = append(p.clues, found)
				isKnown = true
			}
		}
		return isKnown
	}
	for _, m := range f.mentions {
		for _, name := range m.names {
			describeFrom(m.record, name, m.clue)
		}
	}
	for _, note := range f.files {
		isScript := isUpdateScript(note.path)
		if (!isScript && !f.isVendorNote(note)) || f.isInManaged(note.path) || isFixture(note.path) {
			continue
		}
		text := f.textOrReport(note)
		passages := []passage{{title: stemOf(note.path), text: text}}
		if !isScript {
			passages = passagesOf(text)
		}
		describe := func(name string, found clue) bool { return describeFrom(note, name, found) }
		for _, part := range passages {
			f.readPassage(note, part, isScript, describe)
		}
		for _, repository := range f.othersIn(text) {
			describe(repositoryName(repository), clue{upstream: repository})
		}
	}
	f.readCredits(byKey)
}

// readCredits reads the links in the project's licence.
func (f *finder) readCredits(byKey map[string][]*place) {
	for _, licence := range f.licencesIn("") {
		for _, repository := range f.othersIn(f.textOrEmpty(licence)) {
			for _, p := range byKey[keyOf(repositoryName(repository))] {
				p.clues = append(p.clues, clue{trust: ByHint, says: quote.Path(licence.path) + " links to it", upstream: repository})
			}
		}
	}
}

func (f *finder) readPassage(note *file, part passage, isScript bool, describe func(name string, found clue) bool) {
	subjects := subjectsOf(part.title)
	repositories := f.othersIn(part.text)
	var found clue
	if i := slices.IndexFunc(repositories, func(r string) bool { return resemblesAny(repositoryName(r), subjects) }); i >= 0 {
		found.upstream = repositories[i]
	} else if len(repositories) == 1 {
		found.upstream = repositories[0]
	}
	if !isScript {
		found.version, found.reason, found.address = versionIn(part), reasonIn(part.text), namesakeLinkIn(part.text, subjects)
	} else if found.upstream == "" {
		return
	}
	isKnown := false
	for _, subject := range subjects {
		isKnown = describe(subject, found) || isKnown
	}
	if isKnown {
		return
	}
	// A path that the passage gives is a copy only if it has the name of what the passage is about.
	subjects = append(subjects, repositoryName(found.upstream))
	found.trust, found.says = ByNote, quote.Path(note.path)+" names it"
	var loose []string
	for _, name := range f.pathsIn(note, part.text) {
		isNamesake := resemblesAny(nameOfPath(name, f.isFolder(name)), subjects) && !f.us.isCalled(path.Base(name)) && !isGeneric(path.Base(name))
		switch {
		case !isNamesake, f.around(name) != nil, vendorNameOf(name) != noVendorName, object.Within(note.path, name):
		case f.isFolder(name):
			f.add(found, name)
		default:
			loose = append(loose, name)
		}
	}
	if loose != nil {
		f.add(found, loose...)
	}
}

// namesakeLinkIn returns the first address that may be a repository with one of some names, or "".
func namesakeLinkIn(text string, names []string) string {
	for _, link := range urlInText().FindAllString(text, -1) {
		if address, _ := repositoryAt(link); mayBeRepository(address) && isAnyOf(path.Base(address), names) {
			return address
		}
	}
	return ""
}

// othersIn returns the repositories that a text links to, but for the project's own.
func (f *finder) othersIn(text string) []string {
	return slices.DeleteFunc(repositoriesIn(text), func(repository string) bool { return f.us.isCalled(repositoryName(repository)) })
}

func isUpdateScript(name string) bool {
	if !isOneOf(path.Ext(name), " .sh .bash .py .ps1 .pl .bat") {
		return false
	}
	return slices.ContainsFunc(wordsOf(path.Base(name)), func(word string) bool { return isOneOf(word, scriptVerbs) })
}

const scriptVerbs = "update upgrade vendor revendor sync import fetch pull bump"

func (f *finder) isVendorNote(note *file) bool {
	if note.role == pairing.Code || !isOneOf(path.Ext(lowerBase(note.path)), " .md .txt .rst .adoc") {
		return false
	}
	name := strings.Join(wordsOf(stemOf(note.path)), "")
	isList := strings.Contains(name, "thirdparty") || strings.Contains(name, "3rdparty") || isOneOf(name, "vendoring vendored")
	isVendorReadme := f.vendors[object.Parent(note.path)] && isOneOf(name, "readme versions")
	return (isList && readerOf(note.path) == nil) || isVendorReadme
}

var (
	itemMark  = pattern(`^(?:[-*+]|\d+\.)\s+`)
	underline = pattern(`^(?:={3,}|-{3,}|~{3,})\s*$`)
	itemTitle = pattern(`^[\W_]*([\w.+/-]*\w)`)
)

// passagesOf splits Markdown or plain text. A list's items are passages, and so is the section that holds them.
func passagesOf(text string) (passages []passage) {
	lines := strings.Split(text, "\n")
	isHeading := func(i int) bool {
		return strings.HasPrefix(lines[i], "#") || (i+1 < len(lines) && lines[i] != "" && underline().MatchString(lines[i+1]))
	}
	until := func(start int, isEnd func(i int) bool) string {
		end := start + 1
		for end < len(lines) && !isEnd(end) {
			end++
		}
		return strings.Join(lines[start:end], "\n")
	}
	isIndented := func(i int) bool { return strings.HasPrefix(lines[i], " ") || strings.HasPrefix(lines[i], "\t") }
	hasLink := func(i int) bool {
		return strings.Contains(lines[i], "://") || (i+1 < len(lines) && isIndented(i+1) && strings.Contains(lines[i+1], "://"))
	}
	for i, line := range lines {
		switch {
		case isHeading(i):
			passages = append(passages, passage{strings.TrimLeft(line, "# "), until(i, isHeading)})
		case strings.HasPrefix(line, "|"):
			title, _, _ := strings.Cut(line[1:], "|")
			passages = append(passages, passage{title, line})
		case strings.HasPrefix(line, "Name:"):
			passages = append(passages, passage{line[len("Name:"):], until(i, func(i int) bool { return lines[i] == "" || strings.HasPrefix(lines[i], "Name:") })})
		case itemMark().MatchString(line), line != "" && !isIndented(i) && hasLink(i):
			title := firstGroup(itemTitle, itemMark().ReplaceAllString(line, ""))
			passages = append(passages, passage{title, until(i, func(i int) bool { return !isIndented(i) })})
		}
	}
	return passages
}

// subjectsOf returns the names that a title may give: all of it, and each of its words if they are few.
func subjectsOf(title string) (subjects []string) {
	const mostWords = 4
	title, _, _ = strings.Cut(title, "](")
	words := strings.FieldsFunc(title, func(r rune) bool { return strings.ContainsRune(" \t[]()*`:,", r) })
	if parts := wordsOf(title); len(words) == 1 && slices.ContainsFunc(parts, func(part string) bool { return isOneOf(part, scriptVerbs) }) {
		words = []string{strings.Join(slices.DeleteFunc(parts, func(part string) bool { return isOneOf(part, scriptVerbs) }), "-")}
	}
	if len(words) > mostWords {
		return nil
	}
	for _, word := range words {
		subjects = append(subjects, nameOfPath(word, !pairing.IsCode(word)))
	}
	return slices.Compact(append(subjects, strings.Join(words, " ")))
}

var (
	labelledVersion = pattern(`(?i)\b(?:(?:version|release|tag)\b\W{0,4}v?|at v)(` + versionNumber + `)`)
	versionCell     = pattern(`\|\s*v?(` + versionNumber + `)\s*\|`)
	changeSentence  = pattern(`(?i)(?:^|[.|] )((?:[^.|]|\.\S){0,200}\b(?:is modified|are modified|was modified|is patched|are patched|was patched|we patch|we modif|local (?:changes|modifications|patches))(?:[^.|]|\.\S)*\.?)`)
	changeClause    = pattern(`(?i)\b((?:patched|modified) (?:to|for|so)\b(?:[^.|]|\.\S)*\.?)`)
	labelledChanges = pattern(`(?ims)^[ \t*-]*(?:local (?:changes|modifications|patches)|modifications|patches)[ *]*:\**(.*)`)
	// What ends a sentence though it has no full stop: a heading, a field, and the start of an item or a paragraph.
	sentenceBreak = pattern(`(?m)^#.*|^[ \t*-]*\w+: +\S+$|^[ \t]*[-*+] |^$`)
	// What stands between a name and its version, or passes for that: a link's target, and a licence's version.
	besideVersion = pattern(`(?i)\]\([^)]*\)|(?:licen[cs]e|\b[al]?gpl|\bmpl|\bapache)[ ,(]+(?:version |v)[\d.]+`)
	pathInText    = pattern(`[\w.+-]+(?:/[\w.+-]+)+|[\w.+-]+/`)
)

// reasonIn returns what a passage says of our changes: the paragraph after a label, or else a sentence.
func reasonIn(text string) string {
	if labelled := firstGroup(labelledChanges, text); labelled != "" {
		paragraph, _, _ := strings.Cut(strings.TrimSpace(labelled), "\n\n")
		return asReason(paragraph)
	}
	text = strings.Join(strings.Fields(sentenceBreak().ReplaceAllString(text, " | ")), " ")
	return asReason(cmp.Or(firstGroup(changeSentence, text), firstGroup(changeClause, text)))
}

// asReason puts a text on one line. It is "" for one that says that there are no changes.
func asReason(text string) string {
	if isOneOf(strings.Join(wordsOf(text), ""), "none na no") {
		return ""
	}
	return strings.TrimLeft(strings.Join(strings.Fields(text), " "), "-* ")
}

// versionIn takes only a number that is called a version, or that follows the name.
func versionIn(part passage) string {
	part = passage{besideVersion().ReplaceAllString(part.title, ""), besideVersion().ReplaceAllString(part.text, "")}
	_, afterTitle, _ := strings.Cut(part.text, part.title)
	// The opening runs a few bytes past the title, and then to the end of that word.
	end := min(len(afterTitle), 4)
	end += strings.IndexAny(afterTitle[end:]+" ", " \n")
	opening := firstGroup(versionInText, part.title+afterTitle[:end])
	if strings.Count(part.text, "\n|") > 0 {
		return opening // The rows of a table are about others.
	}
	return cmp.Or(opening, firstGroup(versionCell, part.text), firstGroup(labelledVersion, part.text))
}

// pathsIn returns the folders and the files of code that a text names, from the root or from the note's folder.
func (f *finder) pathsIn(note *file, text string) (paths []string) {
	for _, word := range pathInText().FindAllString(urlInText().ReplaceAllString(text, ""), -1) {
		word = strings.TrimRight(word, "./")
		_, withoutVariable, _ := strings.Cut(word, "/") // As in $ROOT/lib/foo.
		for _, name := range []string{path.Clean(word), path.Join(object.Parent(note.path), word), withoutVariable} {
			if file := f.file(name); (name != "" && f.isFolder(name)) || (file != nil && file.role == pairing.Code) {
				paths = append(paths, name)
				break
			}
		}
	}
	return paths
}
