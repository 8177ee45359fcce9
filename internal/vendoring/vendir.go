package vendoring

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/archive"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

const vendir = "vendir"

// vendirFile is vendir.yml or its lock, which have the same outline.
type vendirFile struct {
	Directories []struct {
		Path     string
		Contents []vendirContent
	}
}

type vendirContent struct {
	Path string
	Git  *struct {
		URL, Ref, SHA string
		RefSelection  struct{ Semver *struct{ Constraints string } } `yaml:"refSelection"`
	}
	HTTP *struct {
		URL, SHA256   string
		DisableUnpack bool `yaml:"disableUnpack"`
	}
	Directory    *struct{ Path string }
	IncludePaths []string             `yaml:"includePaths"`
	ExcludePaths []string             `yaml:"excludePaths"`
	LegalPaths   *[]string            `yaml:"legalPaths"`
	NewRootPath  string               `yaml:"newRootPath"`
	Others       map[string]yaml.Node `yaml:",inline"`
}

// vendirContents returns the contents of a file by their folders.
func (r record) vendirContents() (map[string]vendirContent, error) {
	files, err := documents[vendirFile](r)
	contents := map[string]vendirContent{}
	for _, file := range files {
		for _, directory := range file.Directories {
			for _, content := range directory.Contents {
				contents[r.beside(path.Join(directory.Path, content.Path))] = content
			}
		}
	}
	return contents, err
}

func (r record) vendir() (entries []Entry, err error) {
	contents, err := r.vendirContents()
	if err != nil {
		return nil, err
	}
	locked, err := record{r.files, r.beside("vendir.lock.yml")}.vendirContents()
	if err != nil {
		return nil, err
	}
	for _, folder := range slices.Sorted(maps.Keys(contents)) {
		content := contents[folder]
		if _, isOurs := content.Others["manual"]; !isOurs {
			entries = append(entries, content.entry(r, folder, locked[folder]))
		}
	}
	return entries, nil
}

func (c *vendirContent) entry(r record, folder string, lock vendirContent) Entry {
	entry := Entry{Map: c.place(c.root(), folder), Legal: c.legal(c.root())}
	switch {
	case c.Git != nil:
		locked := ""
		if lock.Git != nil {
			locked = lock.Git.SHA
		}
		entry.URL = c.Git.URL
		entry.follow(strings.TrimPrefix(c.Git.Ref, "origin/"), locked)
		if semver := c.Git.RefSelection.Semver; semver != nil && c.Git.Ref == "" {
			entry.Tags = cmp.Or(semver.Constraints, "*")
		}
	case c.HTTP != nil && !c.keepsArchivePacked():
		entry.Archive, entry.Origin = c.HTTP.URL, c.HTTP.SHA256
		entry.BelowTop = c.placeBelowTop(r.files, folder)
		entry.Rename = c.savedName(r.files, folder)
	case c.Directory != nil:
		entry.SameRepository, entry.From = true, r.beside(path.Join(c.Directory.Path, entry.From))
	default:
		entry.Problem = "it comes from " + c.kind() + ", and not from a repository or an archive; if a tar or zip file has these files, add it with driftgate init --archive"
	}
	return entry
}

func (c *vendirContent) kind() string {
	for _, key := range []string{"githubRelease", "helmChart", "image", "imgpkgBundle", "hg", "inline"} {
		if _, is := c.Others[key]; is {
			return key
		}
	}
	return "a single download or an unknown kind of source"
}

// root returns the upstream folder that vendir makes the copy's own.
func (c *vendirContent) root() string { return strings.Trim(path.Clean("/"+c.NewRootPath), "/") }

// place turns vendir's filters, which start at upstream's root, into those of a map.
func (c *vendirContent) place(root, folder string) drift.Map {
	m := drift.Map{From: root, To: folder, Include: below(root, c.IncludePaths), Exclude: below(root, c.ExcludePaths)}
	if len(m.Include) > 0 {
		m.Include = append(m.Include, c.legal(root)...)
	}
	return m
}

func (c *vendirContent) legal(root string) []string {
	if c.LegalPaths != nil {
		return below(root, *c.LegalPaths)
	}
	return below(root, []string{"{LICENSE,LICENCE,License,Licence,COPYRIGHT,Copyright,NOTICE,Notice}{,.md,.txt,.rst}"})
}

// vendirMaps narrows the filters to files. Vendir's match nothing else, whereas a map's take all of a folder that they match.
func (s *sides) vendirMaps(m drift.Map, legal []string) []drift.Map {
	originals := s.names(s.theirs, m.From)
	included := where(originals, takenBy(drift.Map{Include: m.Include}))
	m.Exclude = excludingFiles(m.Exclude, included)

	// A pattern such as src/* is one level deep with the exclusion src/*/*, in a map of its own if that would hide another's files.
	rest := m
	var maps []drift.Map
	for _, pattern := range m.Include {
		mayMatchFolder := strings.HasSuffix(pattern, "*") || coversMore(pattern, originals)
		if !mayMatchFolder || strings.Contains(pattern, "**") {
			continue
		}
		goesDeeper := func(other string) bool {
			return strings.Contains(other, "**") || strings.Count(other, "/") > strings.Count(pattern, "/")
		}
		switch {
		case !slices.ContainsFunc(m.Include, goesDeeper):
			rest.Exclude = slices.Concat(rest.Exclude, []string{pattern + "/*"})
		case slices.ContainsFunc(originals, glob.SetOf(pattern).Covers):
			rest.Include = where(rest.Include, func(other string) bool { return other != pattern })
			maps = append(maps, drift.Map{From: m.From, To: m.To, Include: []string{pattern}, Exclude: slices.Concat(m.Exclude, []string{pattern + "/*"})})
		}
	}
	if len(maps) == 0 || len(rest.Include) > 0 {
		maps = append([]drift.Map{rest}, maps...)
	}
	// The gate refuses a map that matches nothing.
	maps = slices.DeleteFunc(maps, func(one drift.Map) bool { return !slices.ContainsFunc(originals, takenBy(one)) })
	maps = s.withSpared(maps, m, legal)
	if len(maps) == 0 {
		return []drift.Map{s.pointedAtFile(m)}
	}
	return maps
}

// excludingFiles spells out the files of each pattern that would exclude a folder too.
func excludingFiles(patterns, names []string) (exact []string) {
	for _, pattern := range patterns {
		if !coversMore(pattern, names) {
			exact = append(exact, pattern)
			continue
		}
		for _, name := range where(names, glob.SetOf(pattern).Matches) {
			exact = append(exact, glob.Literal(name))
		}
	}
	return exact
}

// coversMore reports whether a pattern takes one of the names only through a folder above it.
func coversMore(pattern string, names []string) bool {
	set := glob.SetOf(pattern)
	return slices.ContainsFunc(names, func(name string) bool { return set.Covers(name) && !set.Matches(name) })
}

// placeBelowTop is place for an archive with a single top folder, which vendir keeps and driftgate strips.
// It is nil if our copy shows that there is none.
func (c *vendirContent) placeBelowTop(files object.Snapshot, folder string) *drift.Map {
	if root := c.root(); root != "" {
		m := c.place(root, folder)
		_, m.From, _ = strings.Cut(root, "/")
		return &m
	}
	top := ""
	for walker := object.Walk(files, folder, "", nil); walker.Next(); {
		first, _, isBelow := strings.Cut(string(walker.Path), "/")
		isSecondFolder := top != "" && first != top
		if !isBelow || isSecondFolder {
			return nil
		}
		top = first
	}
	if top == "" {
		return nil
	}
	m := c.place(top, object.Join(folder, top))
	m.From = ""
	return &m
}

// savedName is for one published file. Vendir saves it under its name in the URL, which may have the version in it.
func (c *vendirContent) savedName(files object.Snapshot, folder string) map[string]string {
	location, _, _ := strings.Cut(c.HTTP.URL, "?")
	marked, _ := archive.MarkVersion(location, "", false)
	saved, lasting := path.Base(location), archive.LastingName(path.Base(marked))
	if file, _ := files.File(object.Join(folder, saved)); saved == lasting || archive.HasPackedName(saved) || !file.Exists() {
		return nil
	}
	return map[string]string{lasting: saved}
}

func (c *vendirContent) keepsArchivePacked() bool {
	return c.HTTP.DisableUnpack && archive.HasPackedName(c.HTTP.URL)
}

// below returns patterns that match, from a folder, what the given ones match there from the root.
func below(folder string, patterns []string) (kept []string) {
	for _, pattern := range patterns {
		for _, rest := range descend(folder, strings.TrimPrefix(path.Clean(pattern), "/")) {
			if rest != "" && !slices.Contains(kept, rest) {
				kept = append(kept, rest)
			}
		}
	}
	return kept
}

// descend returns what can be left of a pattern once it has matched a folder.
func descend(folder, pattern string) []string {
	if folder == "" {
		return []string{pattern}
	}
	name, deeper, _ := strings.Cut(folder, "/")
	part, rest, _ := strings.Cut(pattern, "/")
	switch {
	case part == "**":
		return append(descend(folder, rest), descend(deeper, pattern)...)
	case part != "" && glob.SetOf(part).Matches(name):
		return descend(deeper, rest)
	}
	return nil
}
