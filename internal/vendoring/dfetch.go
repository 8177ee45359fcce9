package vendoring

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

const dfetch = "dfetch"

type dfetchManifest struct {
	Remotes []struct {
		Name    string
		URLBase string `yaml:"url-base"`
		Default bool
	}
	Projects []dfetchProject
}

type dfetchProject struct {
	Name, Dst, Src, URL, Remote, VCS string
	RepoPath                         string `yaml:"repo-path"`
	Branch, Tag, Revision            string
	Ignore                           []string
	Patch                            oneOrMore
	Integrity                        struct{ Hash string }
}

type oneOrMore []string

func (o *oneOrMore) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*o = strings.FieldsFunc(node.Value, func(r rune) bool { return r == '\n' })
		return nil
	}
	return node.Decode((*[]string)(o))
}

// dfetchData is the file in which dfetch notes what it last fetched into a folder.
const dfetchData = ".dfetch_data.yaml"

func (r record) dfetch() (entries []Entry, err error) {
	files, err := documents[struct{ Manifest dfetchManifest }](r)
	for _, file := range files {
		for _, project := range file.Manifest.Projects {
			entries = append(entries, project.entry(r, file.Manifest.urlOf(project)))
		}
	}
	return entries, err
}

// urlOf takes the remote that a project names, or else the default one, which is the first unless another says so.
func (m *dfetchManifest) urlOf(project dfetchProject) string {
	base := ""
	for i, remote := range m.Remotes {
		isDefault := i == 0 || remote.Default
		takesDefault := project.Remote == "" && isDefault
		if remote.Name == project.Remote || takesDefault {
			base = remote.URLBase
		}
	}
	isBareSSHHost := strings.Contains(base, "@") && !strings.ContainsAny(base, ":/")
	switch {
	case project.URL != "":
		return project.URL
	case base == "", project.RepoPath == "", strings.HasSuffix(base, ":"):
		return base + project.RepoPath
	case isBareSSHHost:
		return base + ":" + project.RepoPath
	}
	return strings.TrimSuffix(base, "/") + "/" + strings.TrimPrefix(project.RepoPath, "/")
}

func (p *dfetchProject) entry(r record, url string) Entry {
	entry := Entry{
		Map:   drift.Map{From: p.Src, To: r.beside(cmp.Or(p.Dst, p.Name)), Exclude: []string{dfetchData}},
		Legal: []string{"{LICEN[CS]E,[Ll]icen[cs]e,COPYING,[Cc]opying,COPYRIGHT,[Cc]opyright}*"},
	}
	if root := glob.Root(p.Src); strings.ContainsAny(p.Src, "*?[") {
		entry.From, entry.Include = root, []string{strings.TrimPrefix(inTree(p.Src), root+"/")}
	}
	vcs := cmp.Or(p.VCS, vcsOf(url))
	for _, pattern := range p.Ignore {
		if vcs == "archive" {
			pattern = "**/" + strings.TrimPrefix(pattern, "/") // Only there does it match at any depth.
		}
		entry.Exclude = append(entry.Exclude, pattern)
	}
	for _, name := range p.Patch {
		entry.Patches = append(entry.Patches, glob.Literal(r.beside(name)))
	}
	switch vcs {
	case "svn":
		entry.Problem = "it comes from Subversion; if there is a git mirror or an archive, add it with driftgate init"
	case "archive":
		entry.Archive = url
		if hash, isSHA256 := strings.CutPrefix(p.Integrity.Hash, "sha256:"); isSHA256 {
			entry.Origin = hash
		}
	default:
		// The note is only a hint, and the content is asked in any case.
		notes, _ := documents[struct {
			Dfetch struct{ Revision, Tag string }
		}](record{r.files, path.Join(entry.To, dfetchData)})
		fetched := ""
		for _, note := range notes {
			fetched = cmp.Or(note.Dfetch.Revision, note.Dfetch.Tag)
		}
		entry.URL = url
		entry.follow(cmp.Or(p.Tag, p.Branch), cmp.Or(fetched, p.Revision))
	}
	return entry
}

// vcsOf tells what an address shows by itself. Dfetch asks the server about any other.
func vcsOf(url string) string {
	switch {
	case regexp.MustCompile(`(?i)^[^?#]*\.(tar\.(gz|bz2|xz)|tgz|zip)([?#]|$)`).MatchString(url):
		return "archive"
	case strings.HasPrefix(url, "svn:"), strings.HasPrefix(url, "svn+"):
		return "svn"
	}
	return "git"
}

// dfetchMaps adds the licences of upstream's root, which dfetch puts beside what src names.
func (s *sides) dfetchMaps(m drift.Map, legal []string) []drift.Map {
	if len(m.Include) > 0 {
		m = s.firstFolder(m)
	}
	if m.From == "" {
		return s.withSpared([]drift.Map{m}, m, legal)
	}
	maps := s.withSpared([]drift.Map{s.pointedAtFile(m)}, m, nil)
	licences := where(s.names(s.theirs, ""), glob.SetOf(legal...).Covers)
	if !slices.ContainsFunc(licences, func(name string) bool { return s.isFile(s.ours, path.Join(m.To, name)) }) {
		return maps // There is no copy that could go stale.
	}
	for _, name := range licences {
		if object.Within(name, m.From) {
			return maps // The licences are what src names.
		}
		// The root's takes the place of one with the same name.
		for i := range maps {
			if takenBy(maps[i])(name) && s.isFile(s.theirs, path.Join(m.From, name)) {
				maps[i].Exclude = slices.Concat(maps[i].Exclude, []string{glob.Literal(name)})
			}
		}
	}
	return append(maps, drift.Map{To: m.To, Include: legal})
}

// firstFolder reads a glob as dfetch does. Its first match is the folder to copy, or a file of that folder.
func (s *sides) firstFolder(m drift.Map) drift.Map {
	pattern, first := m.Include[0], ""
	set := glob.SetOf(pattern)
	for _, name := range s.names(s.theirs, m.From) {
		for ; name != ""; name = object.Parent(name) {
			isHidden := path.Base(name)[0] == '.' && path.Base(pattern)[0] != '.'
			if set.Matches(name) && !isHidden {
				first = min(cmp.Or(first, name), name)
			}
		}
	}
	switch {
	case first == "":
	case s.isFile(s.theirs, path.Join(m.From, first)):
		m.From, m.Include = object.Join(m.From, object.Parent(first)), []string{path.Base(pattern)}
	default:
		m.From, m.Include = object.Join(m.From, first), nil
	}
	return m
}
